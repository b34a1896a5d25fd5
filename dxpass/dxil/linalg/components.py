"""The number formats of matrix elements, and the formats that arithmetic on them is done in."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import ComponentType
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I16, I32, I64, FloatType, Type, scalar_bits


class Component(NamedTuple):
    """`native` is None for a format that DXIL has no type for. Those are packed into `i32`s."""

    code: ComponentType
    bits: int
    native: Type | None
    signed: bool = True
    exponent_bits: int = 0
    has_infinity: bool = True

    @property
    def is_float(self) -> bool:
        return self.exponent_bits != 0

    @property
    def size(self) -> int:
        return self.bits // 8

    @property
    def per_lane(self) -> int:
        return 1 if self.native else 32 // self.bits

    @property
    def lane_type(self) -> Type:
        return self.native or I32

    def count_in(self, vector: Type) -> int:
        """How many elements a vector has room for."""
        return vector.lanes * (self.per_lane if vector.scalar is I32 else 1)

    def lanes_for(self, count: int) -> int:
        return -(-count // self.per_lane)

    @property
    def limits(self) -> tuple[int, int]:
        """An integer format's least and greatest value."""
        least = -(1 << self.bits - 1) if self.signed else 0
        return least, least + (1 << self.bits) - 1

    @property
    def fraction_bits(self) -> int:
        return self.bits - 1 - self.exponent_bits

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def nan_code(self) -> int:
        return (1 << self.bits - 1) - 1

    @property
    def overflow_code(self) -> int:
        """What too large a magnitude becomes: infinity, or else the largest number."""
        infinity = (1 << self.exponent_bits) - 1 << self.fraction_bits
        return infinity if self.has_infinity else self.nan_code - 1


COMPONENTS: dict[int, Component] = {
    component.code: component
    for component in (
        Component(ComponentType.I8, 8, None),
        Component(ComponentType.U8, 8, None, signed=False),
        Component(ComponentType.I16, 16, I16),
        Component(ComponentType.U16, 16, I16, signed=False),
        Component(ComponentType.I32, 32, I32),
        Component(ComponentType.U32, 32, I32, signed=False),
        Component(ComponentType.I64, 64, I64),
        Component(ComponentType.U64, 64, I64, signed=False),
        Component(ComponentType.F8_E4M3FN, 8, None, exponent_bits=4, has_infinity=False),
        Component(ComponentType.F8_E5M2, 8, None, exponent_bits=5),
        Component(ComponentType.BFloat16, 16, None, exponent_bits=8),
        Component(ComponentType.F16, 16, HALF, exponent_bits=5),
        Component(ComponentType.F32, 32, FLOAT, exponent_bits=8),
        Component(ComponentType.F64, 64, DOUBLE, exponent_bits=11),
    )
}
_BY_TRAITS = {(c.is_float, c.bits, c.signed): c for c in COMPONENTS.values() if c.native}


def component_of(type: Type, signed: bool = True) -> Component:
    """The format of a number or of a vector's lanes. DXIL's integers do not tell their sign."""
    is_float = isinstance(type.scalar, FloatType)
    return _BY_TRAITS[is_float, scalar_bits(type), signed or is_float]


def sum_component(result: Component, *inputs: Component) -> Component:
    """What sums and products are formed in, to be converted to `result` once. Integers wrap."""
    everything = (result, *inputs)
    is_float = any(component.is_float for component in everything)
    bits = max(32, *[c.bits for c in everything if c.is_float == is_float])
    if is_float or result.bits == bits:
        return _BY_TRAITS[is_float, bits, result.signed or is_float]
    return _BY_TRAITS[False, bits, any(component.signed for component in everything)]


def is_packed(vector: Type, interpretation: Component, count: int) -> bool:
    """Whether a vector holds `count` elements as bits in words, rather than as one to a lane."""
    in_words = interpretation.native is None and vector.scalar is I32
    return in_words and vector.lanes == interpretation.lanes_for(count)
