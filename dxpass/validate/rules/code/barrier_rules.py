"""Barriers."""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.barriers import (
    ALL_MEMORY,
    DEVICE_SCOPE,
    FENCE_DEVICE,
    FENCE_GROUP_UAV,
    FENCE_GROUPSHARED,
    GROUP_SEMANTICS,
    GROUPSHARED_MEMORY,
    NODE_RECORD_MEMORY,
    REORDER_SCOPE,
)
from dxpass.dxil.operations.families import GROUP_STAGES, NEWER_BARRIERS
from dxpass.dxil.operations.table import Op
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import Faults, on_call
from dxpass.validate.shader import Shader

_MAY_HAVE_A_GROUP = (*GROUP_STAGES, Stage.library)


@on_call(Op.Barrier)
def barrier_mode_makes_sense(call: Call, shader: Shader) -> Faults:
    mode = call.number("barrierMode")
    if mode is None:
        yield "Instr.OpConst", "make the barrier's mode a constant"
    elif call.stage not in _MAY_HAVE_A_GROUP:
        if mode != FENCE_DEVICE:
            yield "Instr.BarrierModeForNonCS", _no_group(call)
    elif mode & FENCE_DEVICE and mode & FENCE_GROUP_UAV:
        yield "Instr.BarrierModeUselessUGroup", "the device fence covers the group's; clear bit 4"
    elif not mode & (FENCE_DEVICE | FENCE_GROUP_UAV | FENCE_GROUPSHARED):
        yield "Instr.BarrierModeNoMemory", "this barrier fences no memory; set bit 2, 4 or 8"


@on_call(*NEWER_BARRIERS)
def barrier_flags_are_known(call: Call, shader: Shader) -> Faults:
    semantics = GROUP_SEMANTICS | DEVICE_SCOPE | REORDER_SCOPE * (shader.target.model >= (6, 9))
    for parameter, known in (("MemoryTypeFlags", ALL_MEMORY), ("SemanticFlags", semantics)):
        flags = call.number(parameter) if parameter in call.op.positions else 0
        if flags is None:
            yield "Instr.BarrierNonConstantFlagArgument", f"make {parameter} a constant"
        elif flags & ~known:
            yield "Instr.BarrierFlagInvalid", f"keep {parameter} within the mask {known}"


@on_call(*NEWER_BARRIERS)
def barrier_fits_the_stage(call: Call, shader: Shader) -> Faults:
    memory = call.number("MemoryTypeFlags") or 0 if call.op is Op.BarrierByMemoryType else 0
    # All memory means whatever the stage has.
    named = 0 if memory == ALL_MEMORY else memory
    if named & NODE_RECORD_MEMORY and call.stage not in (Stage.node, Stage.library):
        yield "Instr.BarrierRequiresNode", "only a node has records; drop them from the barrier"
    needs_group = (
        named & GROUPSHARED_MEMORY or (call.number("SemanticFlags") or 0) & GROUP_SEMANTICS
    )
    if needs_group and call.stage not in _MAY_HAVE_A_GROUP:
        yield "Instr.BarrierModeForNonCS", _no_group(call)


def _no_group(call: Call) -> str:
    return f"a {call.stage.name} shader has no thread group; fence only device memory"
