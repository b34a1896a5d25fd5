"""Runs the validator as a step of a pipeline."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.module import Module
from dxpass.validate.validator import validation


@module_pass("validate", requires="dxil")
def validate(module: Module, cx: Context) -> None:
    """Check DXIL against the rules of Microsoft's validator.

    Each error ends in DXC's name for its rule. Warnings point out mistakes that Microsoft's
    validator lets through. The module is not changed, and nothing is signed.
    """
    found = cx.get(validation, module)
    cx.diagnostics += found
