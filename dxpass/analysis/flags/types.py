"""The shader flags that follow from the types in a function's instructions."""

from typing import NamedTuple

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.flags import Flag
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import DEBUG_PREFIX
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function
from dxpass.ir.types import DOUBLE, HALF, I16, I64, PointerType, Type

_TYPE_FLAGS: dict[Type, int] = {
    DOUBLE: Flag.Doubles,
    I64: Flag.Int64Ops,
    HALF: Flag.LowPrecisionPresent,
    I16: Flag.LowPrecisionPresent,
}
# What an instruction adds when one of its types sets the first flag.
_EXTENSIONS = {
    **dict.fromkeys(
        ["fdiv", "uitofp", "sitofp", "fptoui", "fptosi", "llvm.fma"],
        (Flag.Doubles, Flag.DoubleExtensions),
    ),
    **dict.fromkeys(["atomicrmw", "cmpxchg"], (Flag.Int64Ops, Flag.AtomicInt64OnGroupShared)),
}
# Their 64-bit operands are sizes, which no device ever computes with.
_SIZED_INTRINSICS = ("llvm.lifetime.", "llvm.mem", DEBUG_PREFIX)
# A type's flags are shifted up this far when it is a vector's element.
_IN_VECTOR = 64


class Scan(NamedTuple):
    """`hidden` has the features that occur in vectors, which DXC does not count."""

    causes: list[tuple[int, Instruction]]
    hidden: list[tuple[int, Instruction]]
    calls: list[Instruction]


class _FlagsOfTypes(dict[Type, int]):
    def __missing__(self, type: Type) -> int:
        if isinstance(type, PointerType):
            flags = Flag.RequiresGroup * (type.addrspace == GROUPSHARED_ADDRSPACE)
        else:
            flags = _TYPE_FLAGS.get(type.scalar, 0) << _IN_VECTOR * bool(type.lanes)
        self[type] = flags
        return flags


def scan_function(function: Function, *, vectors_count: bool = False) -> Scan:
    """As DXC does, it skips element accesses and calls of the module's own functions."""
    scan = Scan([], [], [])
    flags_of = _FlagsOfTypes()
    modern = not function.module.typed_pointers
    code = inventory_of(function)
    has_flags = any(flags_of[type] for type in code.types())
    for inst in code.instructions if has_flags else code.calls:
        opcode = inst.opcode
        if inst.callee is not None:
            opcode = inst.callee.intrinsic
            lowered_later = modern and opcode and not opcode.startswith(_SIZED_INTRINSICS)
            if not lowered_later and not inst.callee.name.startswith("dx.op."):
                continue
            scan.calls.append(inst)
        if not has_flags:
            continue
        flags = flags_of[inst.type]
        for operand in inst.operands:
            flags |= flags_of[operand.type]
        if not flags or opcode in ("extractelement", "insertelement"):
            continue
        if modern and opcode == "getelementptr":
            flags &= Flag.RequiresGroup
        in_vectors, flags = divmod(flags, 1 << _IN_VECTOR)
        if vectors_count:
            in_vectors, flags = 0, flags | in_vectors
        needed, added = _EXTENSIONS.get(opcode, (0, 0))
        # In clang's IR, an atomic outside groupshared memory will become a resource's.
        if modern and not flags & Flag.RequiresGroup:
            added &= ~Flag.AtomicInt64OnGroupShared
        for found, mask in ((scan.causes, flags), (scan.hidden, in_vectors)):
            if mask:
                found.append((mask | added if mask & needed else mask, inst))
    return scan
