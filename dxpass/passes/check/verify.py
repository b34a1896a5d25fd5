"""The `verify` pass."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir import verifier
from dxpass.ir.module import Module


@module_pass("verify")
def verify(module: Module, cx: Context) -> None:
    """Check that the IR is well formed: types, dominance, phis and terminators."""
    verifier.verify(module)
