"""One row of the operation table."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.traits import Trait, Varies
from dxpass.dxil.operations.types import (
    DERIVED_TYPES,
    FIXED_TYPES,
    OVERLOAD_LETTERS,
    OVERLOAD_SOURCES,
    overload_name,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32, FunctionType, PointerType, StructType, Type, function_type
from dxpass.ir.values import Value

_EFFECT_ATTRIBUTES = {
    "": ("nounwind",),
    "rn": ("nounwind", "readnone"),
    "ro": ("nounwind", "readonly"),
    "amo": ("argmemonly", "nounwind"),
    "nd": ("noduplicate", "nounwind"),
    "nr": ("noreturn", "nounwind"),
}


class Parameter(NamedTuple):
    name: str
    type: str
    constant: bool


class OpInfo:
    """A DXIL operation. Its call takes the opcode first, then `parameters`.

    - `overloads`: `h f d` half, float, double; `1 8 w i l` i1 to i64; `u` a user struct; `o` an
      object; `v` none. Letters after `<` may be a vector's element. `,` starts another dimension.
    - `effect`: `rn` readnone, `ro` readonly, `amo` argmemonly, `nd` noduplicate, `nr` noreturn.
    - Types are keys of FIXED_TYPES or DERIVED_TYPES; `!` marks an operand that must be constant.
    - `varies` says how the result differs between threads, and `traits` is a set of `Trait`.
    """

    def __init__(
        self,
        code: int,
        function: str,
        overloads: str,
        effect: str,
        min_minor: int,
        stages: str,
        result: str,
        parameters: str,
        varies: Varies = Varies.UNKNOWN,
        traits: Trait = Trait.none,
    ) -> None:
        self.code = code
        self.function = function
        self.overloads = overloads
        self.effect = effect
        self.min_model = (6, min_minor)
        self.result = result
        self.varies = varies
        self.traits = traits
        self._stages = stages
        self._parameters = parameters

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return self.name

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        pairs = [item.split(":") for item in self._parameters.split()]
        return tuple(Parameter(name, type.rstrip("!"), type[-1] == "!") for name, type in pairs)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each parameter's index among a call's operands."""
        return {parameter.name: index for index, parameter in enumerate(self.parameters, 1)}

    @cached_property
    def stages(self) -> frozenset[Stage]:
        listed = [Stage[name] for name in self._stages.split(",") if name]
        return frozenset(listed or Stage)

    @cached_property
    def dimensions(self) -> list[str]:
        return [] if self.overloads == "v" else self.overloads.split(",")

    @cached_property
    def is_lane_dependent(self) -> bool:
        """Whether its result depends on which other threads run it too."""
        return bool(self.traits & (Trait.wave | Trait.gradient | Trait.barrier)) or (
            self.function.startswith("linAlg") and self._stages != ""
        )

    @property
    def attributes(self) -> tuple[str, ...]:
        return _EFFECT_ATTRIBUTES[self.effect]

    def arg(self, call: Instruction, parameter: str) -> Value:
        return call.operands[self.positions[parameter]]

    def allows(self, overloads: Sequence[Type]) -> bool:
        """Whether the operation has this overload in some shader model."""
        return len(overloads) == len(self.dimensions) and all(
            map(_is_among, overloads, self.dimensions)
        )

    def overloads_from(self, result: Type | None, args: Sequence[Type | None]) -> tuple[Type, ...]:
        """The overloads that these types imply. Fewer than `dimensions` if some are unknown."""
        found: dict[int, Type] = {}
        codes = [*[parameter.type for parameter in self.parameters[: len(args)]], self.result]
        for code, type in zip(codes, [*args[: len(self.parameters)], result]):
            if type is not None and code in OVERLOAD_SOURCES:
                found.setdefault(DERIVED_TYPES[code][0], OVERLOAD_SOURCES[code](type))
        if not found and self.overloads in _SOLE_OVERLOADS:
            return (_SOLE_OVERLOADS[self.overloads],)
        return tuple([found[dimension] for dimension in sorted(found)])

    def overloads_of(self, call: Instruction) -> tuple[Type, ...]:
        return self.overloads_from(call.type, [operand.type for operand in call.operands[1:]])

    def has_types_of(self, call: Instruction) -> bool:
        """Whether a call is of one of its overloads. The IR's verifier does not know them."""
        overloads = self.overloads_of(call)
        if call.callee is None or not self.allows(overloads):
            return False
        return call.callee.value_type is self.signature(overloads)

    def callee_name(self, overloads: Sequence[Type]) -> str:
        return ".".join(["dx.op", self.function, *map(overload_name, overloads)])

    def signature(self, overloads: Sequence[Type]) -> FunctionType:
        def resolve(code: str) -> Type:
            if code in FIXED_TYPES:
                return FIXED_TYPES[code]
            dimension, derive = DERIVED_TYPES[code]
            return derive(overloads[dimension])

        params = [resolve(parameter.type) for parameter in self.parameters]
        return function_type(resolve(self.result), [I32, *params])


_SOLE_OVERLOADS = {letter: type for type, letter in OVERLOAD_LETTERS.items()}


def _is_among(type: Type, dimension: str) -> bool:
    letters = dimension.partition("<")[2 if type.lanes else 0]
    if letter := OVERLOAD_LETTERS.get(type.scalar):
        return letter in letters
    if isinstance(type, StructType) and "o" in letters:
        return True
    return "u" in letters and isinstance(type.scalar, (PointerType, StructType))
