"""Where a LinAlg operation is used in a stage that lacks it."""

from __future__ import annotations

from dxpass.dxil.linalg.ops import matrix_op_calls
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import op_of
from dxpass.ir.diagnostics import Diagnostic, diagnose
from dxpass.ir.module import Module


def stage_faults(module: Module) -> list[Diagnostic]:
    """Apart from `linalg_faults`, because the validator checks the stages of all operations."""
    stages = {entry.function: entry.stage for entry in entry_points(module)}
    otherwise = target_of(module).stage
    found = []
    for call in matrix_op_calls(module):
        op, stage = op_of(call), stages.get(call.function, otherwise)
        if op is not None and stage not in op.stages:
            allowed = " or ".join(each.name for each in sorted(op.stages))
            message = (
                f"{op} is not available in a {stage.name} function; use it in a {allowed} shader"
            )
            found.append(diagnose("error", call, message, code="Sm.Opcode"))
    return found
