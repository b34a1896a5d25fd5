"""Opcodes and overloads, and the operations on numbers and thread IDs."""

from __future__ import annotations

import math

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.nodes import Launch
from dxpass.dxil.operations.families import DERIVATIVES, GROUP_STAGES
from dxpass.dxil.operations.table import Op
from dxpass.ir.constants import ConstantFloat
from dxpass.ir.module import Module
from dxpass.ir.types import HALF
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import Faults, on_call, on_module
from dxpass.validate.shader import Shader

_FINITE_ONLY = {
    Op.Asin: "Instr.NoIndefiniteAsin",
    Op.Acos: "Instr.NoIndefiniteAcos",
    Op.Log: "Instr.NoIndefiniteLog",
    **dict.fromkeys(DERIVATIVES, "Instr.NoIndefiniteDsxy"),
}
_LAUNCHES = {
    **dict.fromkeys([Op.ThreadId, Op.GroupId], (Launch.broadcasting,)),
    **dict.fromkeys(
        [Op.ThreadIdInGroup, Op.FlattenedThreadIdInGroup], (Launch.broadcasting, Launch.coalescing)
    ),
}


@on_module
def calls_match_their_operations(module: Module, shader: Shader) -> Faults:
    yield from shader.uses.faults


@on_call(*_FINITE_ONLY)
def constant_is_finite(call: Call, shader: Shader) -> Faults:
    value = call.arg("value")
    if isinstance(value, ConstantFloat) and math.isinf(value.value):
        yield _FINITE_ONLY[call.op], f"{call.op} of infinity is undefined; pass a finite number"


@on_call(*DERIVATIVES, Op.CalculateLOD, Op.Sample, Op.SampleBias, Op.SampleCmp, Op.SampleCmpBias)
def derivatives_have_quads(call: Call, shader: Shader) -> Faults:
    if shader.target.stage in GROUP_STAGES and shader.target.model < (6, 6):
        yield (
            "Sm.OpcodeInInvalidFunction",
            f"{call.op} takes derivatives; in a {call.stage.name} shader, target shader model 6.6",
        )


@on_call(Op.IsInf, Op.IsNaN, Op.IsFinite, Op.IsNormal)
def half_is_classified_from_6_9(call: Call, shader: Shader) -> Faults:
    if call.arg("value").type.scalar is HALF and shader.target.model < (6, 9):
        yield "Sm.IsSpecialFloat", f"{call.op} of a half needs shader model 6.9; extend it to float"


@on_call(*_LAUNCHES)
def thread_id_fits_the_launch(call: Call, shader: Shader) -> Faults:
    entry, launches = shader.entry_of(call), _LAUNCHES[call.op]
    if entry and call.stage is Stage.node and entry.node.launch not in launches:
        names = " or ".join(launch.name for launch in launches)
        yield "Instr.SVConflictingLaunchMode", f"for {call.op}, make the node's launch {names}"
