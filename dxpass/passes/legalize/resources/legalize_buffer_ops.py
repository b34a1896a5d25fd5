"""Keeps buffer accesses within what the target's shader model has."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.target import Version, target_of
from dxpass.dxil.operations.calls import Op, OpInfo, calls, op_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.dxil.operations.families import RAW_LOADS
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef, int_value, undef
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import Type, scalar_bits
from dxpass.passes.legalize.resources._lanes import from_lanes, lanes_of
from dxpass.passes.legalize.resources._raw_access import FIRST_WIDE_MODEL, RawAccess, all_mapped

_VECTOR_OPS = (Op.RawBufferVectorLoad, Op.RawBufferVectorStore)


@module_pass("legalize-buffer-ops")
def legalize_buffer_ops(module: Module, cx: Context) -> None:
    """Rewrite the raw-buffer operations that the shader model lacks.

    Below 6.9 a vector access becomes pieces of four, below 6.3 a 64-bit value becomes two words,
    and below 6.2 the pieces are `bufferLoad` and `bufferStore`.
    """
    model = target_of(module).model
    scalar_ops = (Op.RawBufferLoad, Op.RawBufferStore) if model < FIRST_WIDE_MODEL else ()
    for call in calls(module, *_VECTOR_OPS, *scalar_ops):
        op = op_of(call)
        assert op is not None
        if not op.has_types_of(call):
            raise error_at(call, f"this call does not have the types that {op} takes")
        type = op.overloads_of(call)[0]
        too_wide = scalar_bits(type) == 64 and model < FIRST_WIDE_MODEL
        if model < op.min_model or too_wide or type.lanes == 1:
            _rewrite(call, op, type, model)
            cx.count("accesses rewritten")


def _rewrite(call: Instruction, op: OpInfo, type: Type, model: Version) -> None:
    builder = Builder.before(call)
    handle, index, offset = call.operands[1:4]
    alignment = int_value(op.arg(call, "alignment")) or scalar_bits(type) // 8
    structured_offset = None if isinstance(offset, Undef) else offset
    access = RawAccess(builder, model, handle, index, structured_offset, alignment)
    count = type.lanes or 1
    if op not in _VECTOR_OPS:
        mask = int_value(op.arg(call, "mask"))
        if op not in RAW_LOADS and mask not in (1, 3, 7, 15):
            raise error_at(call, "a store's mask must be the constant 1, 3, 7 or 15")
        count = (mask or 15).bit_length()
    operands = call.operands
    if op in RAW_LOADS:
        _replace_load(builder, call, access, type, min(count, type.lanes or 4))
    else:
        data = operands[4 : 4 + min(count, 4)]
        access.store(lanes_of(builder, data[0]) if op in _VECTOR_OPS else data)
    call.erase()
    erase_if_dead(*operands)


def _replace_load(
    builder: Builder, call: Instruction, access: RawAccess, type: Type, count: int
) -> None:
    loaded = access.load(type.scalar, count)
    members = [from_lanes(builder, loaded, type)] if type.lanes else loaded
    for user in list(call.users):
        if user.opcode != "extractvalue":
            raise error_at(user, "a buffer load's result may only be taken apart by extractvalue")
        member = user.indices[0]
        if member < len(call.type.parts) - 1:
            user.replace_with(members[member] if member < len(members) else undef(user.type))
            continue
        for check in list(user.users):
            if op_of(check) is not Op.CheckAccessFullyMapped:
                raise error_at(check, "a load's status may only go to checkAccessFullyMapped")
            check.replace_with(all_mapped(builder, access.pieces))
        user.erase()
    erase_if_dead(*members)
