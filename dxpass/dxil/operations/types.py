"""The types that DXIL operations take and give."""

from collections.abc import Callable

from dxpass.ir.types import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    VOID,
    FloatType,
    PointerType,
    StructType,
    Type,
    pointer_type,
    scalar_bits,
    shaped_like,
    struct_type,
    vector_type,
)

LINALG_MATRIX_PREFIX = "dx.types.LinAlgMatrix"
OVERLOAD_LETTERS: dict[Type, str] = {
    **{HALF: "h", FLOAT: "f", DOUBLE: "d"},
    **{I1: "1", I8: "8", I16: "w", I32: "i", I64: "l"},
}


def _struct(name: str, *fields: Type) -> StructType:
    return struct_type(fields, f"dx.types.{name}")


HANDLE = _struct("Handle", pointer_type(I8))
RES_BIND = _struct("ResBind", I32, I32, I32, I8)
RESOURCE_PROPERTIES = _struct("ResourceProperties", I32, I32)


def overload_name(type: Type) -> str:
    """The suffix that a type gives an operation's name: `f32`, `v7i16`, `struct.Payload`."""
    if type.lanes:
        return f"v{type.lanes}{overload_name(type.scalar)}"
    if isinstance(type, PointerType) and type.pointee is not None:
        return overload_name(type.pointee)
    if isinstance(type, StructType) and type.name.startswith(LINALG_MATRIX_PREFIX):
        return "m" + type.name.removeprefix(LINALG_MATRIX_PREFIX)
    if isinstance(type, StructType):
        return type.name
    return f"f{type.bits}" if isinstance(type, FloatType) else type.text


def resource_return(type: Type) -> StructType:
    """Four scalars or one vector, then the status."""
    return _struct(f"ResRet.{overload_name(type)}", *[type] * (1 if type.lanes else 4), I32)


def cbuffer_return(type: Type, *, min_precision: bool = False) -> StructType:
    """One 16-byte row. A minimum-precision value takes 32 bits in it."""
    count = 4 if min_precision and scalar_bits(type) == 16 else 128 // max(16, scalar_bits(type))
    return _struct(f"CBufRet.{overload_name(type)}{'.8' if count == 8 else ''}", *[type] * count)


FIXED_TYPES: dict[str, Type] = {
    **{"v": VOID, "h": HALF, "f": FLOAT, "d": DOUBLE, "pf32": pointer_type(FLOAT)},
    **{"i1": I1, "i8": I8, "u8": I8, "i16": I16, "i32": I32, "u32": I32, "i64": I64},
    "int2": vector_type(I32, 2),
    "res": HANDLE,
    "resbind": RES_BIND,
    "resproperty": RESOURCE_PROPERTIES,
    "dims": _struct("Dimensions", I32, I32, I32, I32),
    "fouri32": _struct("fouri32", I32, I32, I32, I32),
    "twoi32": _struct("twoi32", I32, I32),
    "i32c": _struct("i32c", I32, I1),
    "splitdouble": _struct("splitdouble", I32, I32),
    "SamplePos": _struct("SamplePos", FLOAT, FLOAT),
    "hit_object": _struct("HitObject", pointer_type(I8)),
    "nodehandle": _struct("NodeHandle", pointer_type(I8)),
    "noderecordhandle": _struct("NodeRecordHandle", pointer_type(I8)),
    "nodeproperty": _struct("NodeInfo", I32, I32),
    "noderecordproperty": _struct("NodeRecordInfo", I32, I32),
}

# For each type that follows an overload: the overload's dimension, and how it follows.
DERIVED_TYPES: dict[str, tuple[int, Callable[[Type], Type]]] = {
    **dict.fromkeys(["$o", "$udt", "$obj", "$x0"], (0, lambda type: type)),
    **{f"$x{dimension}": (dimension, lambda type: type) for dimension in (1, 2, 3)},
    "$r": (0, resource_return),
    "$cb": (0, cbuffer_return),
    "$elt": (0, lambda type: type.scalar),
    "$o_i1": (0, lambda type: shaped_like(type, I1)),
    "$o_i32": (0, lambda type: shaped_like(type, I32)),
    "$vec4": (0, lambda type: _struct(f"four{overload_name(type)}", *[type] * 4)),
    "$vec9": (0, lambda type: vector_type(type, 9)),
    "$x_gs1": (1, lambda type: pointer_type(type, 3)),
}

# How the overload is recovered from a type that holds all of it.
OVERLOAD_SOURCES: dict[str, Callable[[Type], Type]] = {
    **dict.fromkeys(["$o", "$udt", "$obj", "$x0", "$x1", "$x2", "$x3"], lambda type: type),
    **dict.fromkeys(
        ["$r", "$cb", "$vec4", "$vec9", "$x_gs1"],
        lambda type: type.parts[0] if type.parts else type,
    ),
}
