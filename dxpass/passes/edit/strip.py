"""The pass `strip`."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.stripping import strip_debug_info, strip_reflection
from dxpass.formats.container.contents import container_of, edit_container
from dxpass.formats.container.reflection import Reflection, reflection_of, ships_reflection
from dxpass.formats.container.root_signature import set_root_signature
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

    `debug` is source text, variables, lines and the PDB's name. `reflection` is the STAT part,
    resource names and type annotations; a library keeps what linking needs.
    """
    if not (debug or reflection or rootsignature):
        raise error_at(module, "say what to remove, as in strip<debug;reflection;rootsignature>")
    if reflection and not module.typed_pointers:
        raise error_at(module, "strip<reflection> works on DXIL; run legalize before it")
    container = container_of(module)
    if debug:
        strip_debug_info(module)
        # The debug module has every name. The one that ships leaves them to STAT.
        if container.part("ILDB") and not ships_reflection(module):
            strip_reflection(module)
        _drop_parts(module, cx, _DEBUG_PARTS)
    if reflection:
        strip_reflection(module)
        if container.part("STAT") or reflection_of(module).resources:
            _drop_parts(module, cx, ("STAT",))
            edit_container(module).reflection = Reflection([])
    if rootsignature:
        set_root_signature(module, None)
        module.set_metadata("dx.rootsignatures", None)


def _drop_parts(module: Module, cx: Context, names: tuple[str, ...]) -> None:
    parts = container_of(module).parts
    kept = [part for part in parts if part.name not in names]
    if len(kept) < len(parts):
        edit_container(module).parts = kept
        cx.count("parts removed", len(parts) - len(kept))
