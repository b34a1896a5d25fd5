"""Asks for the output to be validated when it is written, after any later pass."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module


@module_pass("require-valid")
def require_valid(module: Module, cx: Context) -> None:
    """Make it an error to write the module unless it is valid DXIL. `legalize` ends with this.

    Unlike `validate`, the check waits until the module is written, so it covers later passes too.
    """
    module.must_be_valid = True
