"""Writes a sum of terms in few instructions."""

from __future__ import annotations

from collections import Counter

from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_number
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import FloatType
from dxpass.ir.values import Value
from dxpass.passes.optimize.reassociate.polynomials import Term
from dxpass.rewrite.folding.arithmetic import normal_number

# Taking out a factor looks at all the terms, and then at what is left of them.
_MOST_TERMS_FACTORED = 32
_MOST_NESTED_FACTORS = 4
# A value, and whether it is to be subtracted.
_Signed = tuple[Value, bool]


class Emitter:
    """Builds before `root`. `is_faithful` turns false if a constant overflows or underflows."""

    def __init__(self, root: Instruction) -> None:
        self.built: list[Instruction] = []
        self.is_faithful = True
        self._builder = Builder.before(root)
        self._type = root.type
        self._is_float = isinstance(root.type.scalar, FloatType)
        self._flags = root.flags if self._is_float else ()

    def emit(self, terms: list[Term]) -> Value:
        value, is_negative = self._sum(terms, 0)
        zero = const_number(self._type, -0.0)
        return self._binary("sub", zero, value) if is_negative else value

    def _sum(self, terms: list[Term], depth: int) -> _Signed:
        parts: list[_Signed] = []
        while depth < _MOST_NESTED_FACTORS and (factor := _common_factor(terms)):
            sharing = [_without(term, factor) for term in terms if factor in term.factors]
            terms = [term for term in terms if factor not in term.factors]
            value, is_negative = self._sum(sharing, depth + 1)
            parts.append((self._binary("mul", value, factor), is_negative))
        by_size: dict[float, list[_Signed]] = {}
        for coefficient, factors in terms:
            if factors:
                product = self._product(factors)
                by_size.setdefault(abs(coefficient), []).append((product, coefficient < 0))
        for size, products in by_size.items():
            if size == 1:
                parts += products
            else:
                value, is_negative = self._total(products)
                parts.append((self._scaled(value, -size if is_negative else size), False))
        parts += [(self._constant(term.coefficient), False) for term in terms if not term.factors]
        return self._total(parts) if parts else (const_number(self._type, 0), False)

    def _total(self, parts: list[_Signed]) -> _Signed:
        """Start from a part that is added, so that none has to be negated."""
        first = next((index for index, part in enumerate(parts) if not part[1]), 0)
        total, is_negative = parts[first]
        for value, sign in (*parts[:first], *parts[first + 1 :]):
            total = self._binary("add" if sign == is_negative else "sub", total, value)
        return total, is_negative

    def _product(self, factors: tuple[Value, ...]) -> Value:
        product = factors[0]
        for factor in factors[1:]:
            product = self._binary("mul", product, factor)
        return product

    def _scaled(self, value: Value, number: float) -> Value:
        return self._binary("mul", value, self._constant(number))

    def _constant(self, number: float) -> Value:
        constant = normal_number(self._type, number) if self._is_float else None
        if self._is_float and constant is None:
            self.is_faithful = False
        return constant or const_number(self._type, 0 if self._is_float else number)

    def _binary(self, opcode: str, left: Value, right: Value) -> Value:
        prefix = "f" if self._is_float else ""
        self.built.append(self._builder.binary(prefix + opcode, left, right, self._flags))
        return self.built[-1]


def _common_factor(terms: list[Term]) -> Value | None:
    """The value that the most terms share, if several do."""
    if not 1 < len(terms) <= _MOST_TERMS_FACTORED:
        return None
    counts = Counter(factor for term in terms for factor in dict.fromkeys(term.factors))
    return next((factor for factor, count in counts.most_common(1) if count > 1), None)


def _without(term: Term, factor: Value) -> Term:
    position = term.factors.index(factor)
    return Term(term.coefficient, term.factors[:position] + term.factors[position + 1 :])
