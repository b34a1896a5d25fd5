"""Offsets that are a constant plus multiples of run-time values."""

from __future__ import annotations

from math import gcd

from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.types import I32
from dxpass.ir.values import Value

Terms = tuple[tuple[Value, int], ...]


class Offset:
    """`terms` pairs signed integers with their strides.

    `chosen` says that a term may pick among unrelated places, rather than index one array.
    """

    __slots__ = ("chosen", "constant", "terms")

    def __init__(self, constant: int = 0, terms: Terms = (), chosen: bool = False) -> None:
        self.constant = constant
        self.terms = terms
        self.chosen = chosen

    def __add__(self, other: Offset | int) -> Offset:
        if isinstance(other, int):
            return Offset(self.constant + other, self.terms, self.chosen)
        if not (self.terms or other.terms):
            return Offset(self.constant + other.constant, (), self.chosen or other.chosen)
        strides = dict(self.terms)
        for value, stride in other.terms:
            strides[value] = strides.get(value, 0) + stride
        terms = tuple([term for term in strides.items() if term[1]])
        return Offset(self.constant + other.constant, terms, self.chosen or other.chosen)

    def __mul__(self, factor: int) -> Offset:
        terms = tuple([(value, stride * factor) for value, stride in self.terms if factor])
        return Offset(self.constant * factor, terms, self.chosen)

    @property
    def period(self) -> int:
        """Every value that it can take is this far, or a multiple, from the next; 0 if constant."""
        return gcd(*[stride for _, stride in self.terms])

    def steps(self, size: int) -> Offset:
        """How many whole steps of `size` it holds. `size` must divide the period."""
        terms = tuple([(value, stride // size) for value, stride in self.terms])
        return Offset(self.constant // size, terms, self.chosen)

    def divide(self, size: int, site: Builder) -> tuple[Offset, Offset]:
        """Quotient and remainder, worked out at run time only if the strides do not tell."""
        unit = gcd(self.period, size)
        if unit == size:
            return self.steps(size), Offset(self.constant % size)
        units, per_step = self.steps(unit).value(site), size // unit
        if per_step & (per_step - 1):
            operations = ("udiv", per_step), ("urem", per_step)
        else:
            operations = ("lshr", per_step.bit_length() - 1), ("and", per_step - 1)
        quotient, remainder = site.once(
            (units, per_step), lambda: [site.binary(op, units, by) for op, by in operations]
        )
        inside = Offset(self.constant % unit, ((remainder, unit),), self.chosen)
        return Offset(0, ((quotient, 1),)), inside

    def summed(self, site: Builder) -> Offset:
        """The same offset with a single term."""
        steps = Offset(0, self.terms).steps(self.period).value(site)
        return Offset(self.constant, ((steps, self.period),), self.chosen)

    def value(self, site: Builder) -> Value:
        """As an `i32`."""
        if not self.terms:
            return i32(self.constant)
        varying = site.once(self.terms, lambda: self._sum(site))
        return site.once((varying, "+", self.constant), lambda: site.offset(varying, self.constant))

    def _sum(self, site: Builder) -> Value:
        total: Value = i32(0)
        for value, stride in self.terms:
            total = site.offset(total, site.scale(site.resize(value, I32, signed=True), stride))
        return total
