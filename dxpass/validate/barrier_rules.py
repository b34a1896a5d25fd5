"""Barriers."""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.dxil.op_table import Op
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import Faults, on_call
from dxpass.validate.shader import GROUP_STAGES, Shader

_DEVICE_FENCE, _GROUP_FENCE, _GROUPSHARED_FENCE = 2, 4, 8
_GROUPSHARED, _NODE_RECORDS, _ALL_MEMORY = 2, 12, 15
_GROUP_SEMANTICS, _SEMANTICS_BEFORE_REORDERING, _ALL_SEMANTICS = 3, 7, 15
_MAY_HAVE_A_GROUP = (*GROUP_STAGES, Stage.library)
_FLAGGED = (Op.BarrierByMemoryType, Op.BarrierByMemoryHandle, Op.BarrierByNodeRecordHandle)


@on_call(Op.Barrier)
def barrier_mode_makes_sense(call: Call, shader: Shader) -> Faults:
    mode = call.number("barrierMode")
    if mode is None:
        yield "Instr.OpConst", "make the barrier's mode a constant"
    elif call.stage not in _MAY_HAVE_A_GROUP:
        if mode != _DEVICE_FENCE:
            yield "Instr.BarrierModeForNonCS", _no_group(call)
    elif mode & _DEVICE_FENCE and mode & _GROUP_FENCE:
        yield "Instr.BarrierModeUselessUGroup", "the device fence covers the group's; clear bit 4"
    elif not mode & (_DEVICE_FENCE | _GROUP_FENCE | _GROUPSHARED_FENCE):
        yield "Instr.BarrierModeNoMemory", "this barrier fences no memory; set bit 2, 4 or 8"


@on_call(*_FLAGGED)
def barrier_flags_are_known(call: Call, shader: Shader) -> Faults:
    semantics = _ALL_SEMANTICS if shader.target.model >= (6, 9) else _SEMANTICS_BEFORE_REORDERING
    for parameter, known in (("MemoryTypeFlags", _ALL_MEMORY), ("SemanticFlags", semantics)):
        flags = call.number(parameter) if parameter in call.op.positions else 0
        if flags is None:
            yield "Instr.BarrierNonConstantFlagArgument", f"make {parameter} a constant"
        elif flags & ~known:
            yield "Instr.BarrierFlagInvalid", f"keep {parameter} within the mask {known}"


@on_call(*_FLAGGED)
def barrier_fits_the_stage(call: Call, shader: Shader) -> Faults:
    memory = call.number("MemoryTypeFlags") or 0 if call.op is Op.BarrierByMemoryType else 0
    # All memory means whatever the stage has.
    named = 0 if memory == _ALL_MEMORY else memory
    if named & _NODE_RECORDS and call.stage not in (Stage.node, Stage.library):
        yield "Instr.BarrierRequiresNode", "only a node has records; drop them from the barrier"
    needs_group = named & _GROUPSHARED or (call.number("SemanticFlags") or 0) & _GROUP_SEMANTICS
    if needs_group and call.stage not in _MAY_HAVE_A_GROUP:
        yield "Instr.BarrierModeForNonCS", _no_group(call)


def _no_group(call: Call) -> str:
    return f"a {call.stage.name} shader has no thread group; fence only device memory"
