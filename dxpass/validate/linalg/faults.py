"""Where a module breaks the rules of LinAlg or of cooperative vectors."""

from __future__ import annotations

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.linalg.matrix_types import read_matrix_types
from dxpass.dxil.linalg.ops import COOPVEC_OPS, matrix_op_calls
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.ir.constants import int_value
from dxpass.ir.diagnostics import Diagnostic, diagnose
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.validate.linalg.coopvec_rules import coopvec_faults
from dxpass.validate.linalg.linalg_rules import CallCheck

_OPERAND_ORDER_RULE = "Instr.CallOload"
_VECTOR_FIRST = (
    "this vector accumulation has the obsolete operand order, with the vector first; "
    "it now takes the handle, offset, alignment and vector, so compile the shader again"
)
_RETIRED = (
    "cooperative vectors have been removed from DXIL, and current validators reject them; "
    "coopvec-upgrade rewrites them to LinAlg"
)


@analysis_pass
def linalg_faults(module: Module, cx: Context) -> list[Diagnostic]:
    """Errors that carry DXC's rule names, and warnings about likely mistakes."""
    calls = matrix_op_calls(module)
    if not calls:
        return []
    types = read_matrix_types(module)
    resources = cx.get(resource_map, module)
    found: list[Diagnostic] = []
    retired = []
    for call in calls:
        op = op_of(call)
        if _has_vector_first(call):
            found.append(diagnose("error", call, _VECTOR_FIRST, code=_OPERAND_ORDER_RULE))
        elif op in COOPVEC_OPS:
            retired.append(call)
            found += [
                diagnose("error", call, text, code=rule) for rule, text in coopvec_faults(call)
            ]
        elif op is not None:
            found += CallCheck(call, op, types, resources.properties_of).run()
    return found + [diagnose("warning", call, _RETIRED) for call in retired[:1]]


def _has_vector_first(call: Instruction) -> bool:
    if len(call.operands) < 2:
        return False
    code, first = call.operands[:2]
    return int_value(code) == Op.LinAlgVectorAccumulateToDescriptor.code and first.type.lanes > 0
