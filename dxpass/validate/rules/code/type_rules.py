"""The types that values and memory may have."""

from __future__ import annotations

from dxpass.dxil.operations.types import HANDLE, LINALG_MATRIX_PREFIX
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import Inventory
from dxpass.ir.types import (
    I8,
    ArrayType,
    FloatType,
    IntType,
    PointerType,
    StructType,
    Type,
    innermost,
)
from dxpass.validate.rule import Faults, on_instruction
from dxpass.validate.rules.code.instruction_set import ORDINARY, is_allowed
from dxpass.validate.shader import Shader

_WIDTHS = (1, 8, 16, 32, 64)
_STORABLE_OBJECTS = (HANDLE.name, "dx.types.HitObject")
_RESULT_STRUCTS = tuple(
    f"dx.types.{name}"
    for name in (
        *("i32c", "twoi32", "fouri32", "fouri16", "Dimensions", "SamplePos", "splitdouble"),
        *("Handle", "ResRet.", "CBufRet."),
    )
)


def is_operation_result(type: Type) -> bool:
    return isinstance(type, StructType) and type.name.startswith(_RESULT_STRUCTS)


def type_faults(type: Type, shader: Shader) -> Faults:
    """Why memory cannot hold this type. A pointer stands for what it points to."""
    if isinstance(type, PointerType):
        type = type.parts[0]
    if isinstance(type, ArrayType) and isinstance(type.element, ArrayType):
        yield "Types.NoMultiDim", f"{type} has several dimensions; flatten it, as legalize does"
        return
    pending, seen = [type], {type}
    while pending:
        part = pending.pop()
        name = part.name if isinstance(part, StructType) else ""
        if name in _STORABLE_OBJECTS or name.startswith(LINALG_MATRIX_PREFIX):
            continue
        yield from _own_faults(part, shader)
        if isinstance(part, StructType | ArrayType):
            pending += [inner for inner in dict.fromkeys(part.parts) if inner not in seen]
            seen.update(part.parts)


def _own_faults(type: Type, shader: Shader) -> Faults:
    if isinstance(type, PointerType):
        yield "Types.NoPtrToPtr", f"memory cannot hold the pointer {type}; keep an index instead"
    elif isinstance(type, IntType):
        if type.bits not in _WIDTHS:
            yield "Types.IntWidth", f"DXIL has no {type}; use i1, i16, i32 or i64"
    elif isinstance(type, StructType):
        if is_operation_result(type):
            yield "Instr.DxilStructUser", f"{type} cannot be stored; extract its members"
        if type.name.startswith("dx."):
            yield "Decl.DxilNsReserved", f"names in 'dx.' are reserved; keep no {type} in memory"
    elif isinstance(type, FloatType | ArrayType) or shader.target.is_library:
        return
    elif not type.lanes:
        yield "Types.Defined", f"DXIL has no {type}; use numbers, arrays and structs"
    elif type.lanes == 1 or not shader.target.has_native_vectors:
        yield "Types.NoVector", f"{shader.target.profile} has no {type}; run scalarize-vectors"


def _held(type: Type) -> Type:
    return innermost(type.parts[0] if isinstance(type, PointerType) else type)


def _has_odd_integers(code: Inventory) -> bool:
    types = {*map(_held, code.result_types), *[leaf.type for leaf in code.other_leaves]}
    return any(
        type is I8 or (isinstance(type, IntType) and type.bits not in _WIDTHS) for type in types
    )


@on_instruction(*ORDINARY, when=_has_odd_integers)
def integers_have_a_usable_width(inst: Instruction, shader: Shader) -> Faults:
    result = _held(inst.type)
    types = [operand.type for operand in inst.operands]
    if result is not I8 or not _is_for_lifetime_markers(inst, shader):
        types.append(result)
    for type in types:
        if type is I8 and is_allowed(inst, shader):
            yield "Types.I8", "only operations take i8; compute in i16 or i32"
        elif isinstance(type, IntType) and type.bits not in _WIDTHS and is_allowed(inst, shader):
            yield from _own_faults(type, shader)


def _is_for_lifetime_markers(inst: Instruction, shader: Shader) -> bool:
    only_marks = all(user.intrinsic.startswith("llvm.lifetime.") for user in inst.users)
    return inst.opcode == "bitcast" and shader.target.model >= (6, 6) and only_marks


@on_instruction("alloca", "load", "store", "getelementptr")
def memory_holds_plain_data(inst: Instruction, shader: Shader) -> Faults:
    type = inst.operands[0].type if inst.opcode == "store" else inst.type
    if inst.opcode in ("alloca", "getelementptr") and isinstance(type, PointerType):
        type = type.parts[0]
    if not isinstance(type, FloatType | IntType):
        yield from type_faults(type, shader)
