"""Removes what a shipped shader does not need. Code that stays the same keeps its hash."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.container_state import forget_pdb, leaving_shipped_code, parts_of, set_part
from dxpass.dxil.model.reflection import drop_reflection, leave_reflection_to_pdb, ships_reflection
from dxpass.dxil.model.root_signature.storage import remove_root_signatures
from dxpass.dxil.model.stripping import (
    has_debug_info,
    set_reflection_aside,
    strip_debug_info,
    strip_reflection,
)
from dxpass.formats.files import PDB_MAGIC
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

_DEBUG_PARTS = ("ILDB", "ILDN", "SRCI", "PDBI")


@module_pass("strip")
def strip(
    module: Module,
    cx: Context,
    *,
    debug: bool = False,
    reflection: bool = False,
    rootsignature: bool = False,
) -> None:
    """Remove debug info, reflection or the root signature: strip<debug;reflection;rootsignature>.

    `debug` is source text, variables, lines, the PDB's name and a PDB in the private data.
    `reflection` is the STAT part, resource names and type annotations; a library keeps what
    linking needs. `rootsignature` includes those of a library's entry points.
    """
    if not (debug or reflection or rootsignature):
        raise error_at(module, "say what to remove, as in strip<debug;reflection;rootsignature>")
    if reflection and not module.typed_pointers:
        raise error_at(module, "strip<reflection> works on DXIL; run legalize before it")
    part_count = len(parts_of(module))
    if debug:
        _strip_debug(module, cx)
    if reflection and not leave_reflection_to_pdb(module):
        drop_reflection(module)
        strip_reflection(module)
    if rootsignature:
        remove_root_signatures(module)
    if removed := part_count - len(parts_of(module)):
        cx.count("parts removed", removed)


def _strip_debug(module: Module, cx: Context) -> None:
    with leaving_shipped_code(module):
        # The debug module has every name. The one that ships leaves them to STAT.
        if has_debug_info(module) and not ships_reflection(module):
            set_reflection_aside(module)
        strip_debug_info(module)
    forget_pdb(module)
    for part in parts_of(module):
        if part.name in _DEBUG_PARTS or part.data.startswith(PDB_MAGIC):
            set_part(module, part.name, None)
        elif PDB_MAGIC in part.data:
            message = f"part {part.name} has a PDB among other data, so it stays in the container"
            cx.warning(module, message)
