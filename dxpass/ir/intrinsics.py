"""The names of LLVM's overloaded intrinsics."""

import re

from dxpass.ir.types import (
    VOID,
    ArrayType,
    FloatType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)

# The start of the names of the intrinsics, and of the named metadata, that hold debug info.
DEBUG_PREFIX = "llvm.dbg."
# Modern IR writes calls of these as debug records. The number is their operand count there.
DEBUG_RECORDS = {
    "llvm.dbg.declare": 3,
    "llvm.dbg.value": 3,
    "llvm.dbg.assign": 6,
    "llvm.dbg.label": 1,
}
LIFETIME_MARKERS = ("llvm.lifetime.start", "llvm.lifetime.end")
# The starts of the names of intrinsics that give no result.
VOID_INTRINSICS = (
    *(DEBUG_PREFIX, "llvm.lifetime.", "llvm.assume", "llvm.donothing"),
    *("llvm.memcpy.", "llvm.memmove.", "llvm.memset."),
)
# The start of the names of the intrinsics that give convergence tokens.
CONVERGENCE_TOKENS = "llvm.experimental.convergence."
_FIRST_TYPE_SUFFIX = re.compile(r"\.(?:[if]\d+(?:\.|$)|[vap]\d|tdx\.|sl?_|isVoid)").search


def is_debug_intrinsic(name: str) -> bool:
    return name.startswith(DEBUG_PREFIX)


def is_bookkeeping(name: str) -> bool:
    """Debug intrinsics and lifetime markers compute nothing. DXIL has no other intrinsics."""
    return name.startswith((DEBUG_PREFIX, "llvm.lifetime."))


def base_name(name: str) -> str:
    """`llvm.fabs` for `llvm.fabs.v4f32`; empty for a function that is no intrinsic."""
    if not name.startswith("llvm."):
        return ""
    suffix = _FIRST_TYPE_SUFFIX(name)
    return name[: suffix.start()] if suffix else name


def mangled_name(base: str, *overloads: Type) -> str:
    return ".".join([base, *map(_mangle, overloads)])


def _mangle(type: Type) -> str:
    if isinstance(type, FloatType):
        return f"f{type.bits}"
    if isinstance(type, PointerType):
        return f"p{type.addrspace}{_mangle(type.pointee) if type.pointee else ''}"
    if isinstance(type, VectorType | ArrayType):
        return f"{'v' if type.lanes else 'a'}{type.count}{_mangle(type.element)}"
    if isinstance(type, StructType):
        return f"s_{type.name}s" if type.name else f"sl_{''.join(map(_mangle, type.fields))}s"
    if isinstance(type, TargetType):
        return "_".join([f"t{type.name}", *map(_mangle, type.types), *map(str, type.ints)]) + "t"
    return "isVoid" if type is VOID else type.text
