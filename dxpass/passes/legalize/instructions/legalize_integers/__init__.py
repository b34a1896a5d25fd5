"""The pass that leaves only the integer widths that DXIL has."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function
from dxpass.ir.types import I1, I16, I32, I64, IntType, Type, scalar_bits
from dxpass.ir.values import Argument, Value

_INDEX_OPERANDS = {"getelementptr": 1, "extractelement": 1, "insertelement": 2}
# The low half of their result follows from the low halves of their operands.
_MODULAR = ("add", "sub", "mul", "and", "or", "xor")
_NARROWING_DEPTH = 8


@function_pass("legalize-integers")
def legalize_integers(function: Function, cx: Context) -> None:
    """Compute integers of widths that DXIL lacks, such as i8 and i33, in the widths that it has.

    In modern IR, indices become 32-bit as well. So does `i16` arithmetic if 16-bit types are not
    native and the function neither takes nor stores any, since it would mean minimum precision.
    """
    module = function.module
    if not module.typed_pointers:
        for inst in inventory_of(function).having(*_INDEX_OPERANDS):
            if inst.block is not None:
                _narrow_indices(inst, cx)
    found = inventory_of(function)
    if not _odd_integers(found.result_types | {leaf.type for leaf in found.other_leaves}):
        return
    instructions = found.instructions
    read = {inst.operands[0].type for inst in instructions if _reads_own_type(inst)}
    illegal = _odd_integers(found.result_types | read)
    if I16 in illegal and (
        module.typed_pointers or has_native_16bit(module) or any(map(_shares_i16, instructions))
    ):
        illegal.remove(I16)
    if illegal:
        from dxpass.passes.legalize.instructions.legalize_integers.integer_promotion import (
            promote_integers,
        )

        cx.count("instructions widened", promote_integers(function, illegal))


def _odd_integers(types: set[Type]) -> set[IntType]:
    return {type.scalar for type in types if isinstance(type.scalar, IntType)} - {I1, I32, I64}


def _reads_own_type(inst: Instruction) -> bool:
    return inst.callee is None and bool(inst.operands)


def _shares_i16(inst: Instruction) -> bool:
    """Whether an `i16` enters or leaves the function here, so that its author meant the type."""
    values = [value for value in (inst, *inst.operands) if value.type.scalar is I16]
    if not values:
        return False
    if inst.callee is not None:
        op = op_of(inst)
        return op is None or "<" not in op.overloads or op.parameters[0].type != "$o"
    is_crossing = inst.opcode in ("load", "store", "ret", "extractvalue", "atomicrmw", "cmpxchg")
    return is_crossing or any(isinstance(value, Argument) for value in values)


def _narrow_indices(inst: Instruction, cx: Context) -> None:
    """Pointers have 32 bits, so the rest of an index is never read."""
    first = _INDEX_OPERANDS[inst.opcode]
    indices = inst.operands[first:]
    if all(index.type is I32 or index.type.lanes for index in indices):
        return
    builder, signed = Builder.before(inst), inst.opcode == "getelementptr"
    narrowed = [_as_i32(builder, index, signed, _NARROWING_DEPTH) for index in indices]
    inst.set_operands([*inst.operands[:first], *narrowed])
    erase_if_dead(*indices)
    cx.count("indices narrowed")


def _as_i32(builder: Builder, index: Value, signed: bool, depth: int) -> Value:
    if isinstance(index, Instruction) and scalar_bits(index.type) > 32 and depth:
        if index.opcode in ("zext", "sext"):
            return builder.resize(index.operands[0], I32, signed=index.opcode == "sext")
        amount = index.operands[-1] if index.opcode == "shl" else None
        is_modular = index.opcode in _MODULAR or (
            isinstance(amount, ConstantInt) and amount.value < 32
        )
        if is_modular and len(index.users) == 1:
            left, right = (_as_i32(builder, side, signed, depth - 1) for side in index.operands)
            return builder.binary(index.opcode, left, right)
    return builder.resize(index, I32, signed=signed)
