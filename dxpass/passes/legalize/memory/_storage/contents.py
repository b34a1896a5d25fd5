"""What a type is made of."""

from __future__ import annotations

from dxpass.ir.dominance import postorder
from dxpass.ir.types import ArrayType, StructType, TargetType, Type, array_type


def _members(type: Type) -> tuple[Type, ...]:
    return type.parts if isinstance(type, ArrayType | StructType) else ()


def leaf_types(type: Type) -> list[Type]:
    """Each type within it that is no struct or array, once."""
    if not isinstance(type, ArrayType | StructType):
        return [type]
    found: list[Type] = postorder([type], _members)
    return [part for part in found if not isinstance(part, ArrayType | StructType)]


def holds_handles(type: Type) -> bool:
    names = [leaf.name for leaf in leaf_types(type) if isinstance(leaf, TargetType)]
    return any(name not in ("dx.Padding", "dx.Layout") for name in names)


def collapsed(type: Type) -> Type:
    """An array of arrays as an array of one dimension. Other types stay."""
    while isinstance(type, ArrayType) and isinstance(type.element, ArrayType):
        type = array_type(type.element.element, type.count * type.element.count)
    return type
