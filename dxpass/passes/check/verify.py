"""Runs the IR verifier as a step of a pipeline."""

from dxpass import Context, Module, ir, module_pass


@module_pass("verify")
def verify(module: Module, cx: Context) -> None:
    """Check that the IR is well formed: types, dominance, phis and terminators."""
    ir.verify(module)
