"""The check-linalg pass."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.linalg.ops import matrix_op_functions
from dxpass.ir.module import Module


@module_pass("check-linalg")
def check_linalg(module: Module, cx: Context) -> None:
    """Refuse a module that breaks the rules of LinAlg or of cooperative vectors."""
    if matrix_op_functions(module):
        from dxpass.validate.linalg.faults import linalg_faults
        from dxpass.validate.linalg.stages import stage_faults

        faults = cx.get(linalg_faults, module) + stage_faults(module)
        cx.diagnostics += [fault for fault in faults if fault.severity == "error"]
