"""Completes the head of a DXIL module."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.target import DXIL_TRIPLE
from dxpass.ir.module import Module


@module_pass("set-triple", applies_to="dxil")
def set_triple(module: Module, cx: Context) -> None:
    """Give DXIL that names no target triple, such as the DXBC converter's, the triple of DXIL."""
    if not module.triple:
        module.update(triple=DXIL_TRIPLE)
