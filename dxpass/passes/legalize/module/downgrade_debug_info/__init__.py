"""Rewrites modern debug info in the form of LLVM 3.7."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module


@module_pass("downgrade-debug-info")
def downgrade_debug_info(module: Module, cx: Context) -> None:
    """Rewrite today's debug info in the form of LLVM 3.7, which DXC and PIX read.

    Lines, scopes, types and variables are kept. Labels, macros and checksums are dropped, and a
    variable that 3.7's expressions cannot describe is marked as having no value there.
    """
    units = module.named_metadata.get("llvm.dbg.cu", ())
    if not module.typed_pointers and not all(map(_is_downgraded, units)):
        from dxpass.passes.legalize.module.downgrade_debug_info.attachments import downgrade_module

        downgrade_module(module, cx)


def _is_downgraded(unit: MDNode) -> bool:
    """Today's LLVM spells the emission kind as a word."""
    return isinstance(unit.get("emissionKind"), int)
