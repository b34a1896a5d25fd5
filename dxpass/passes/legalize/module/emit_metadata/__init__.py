"""Turns the attributes and hints of clang into the metadata of DXIL."""

from dxpass.analysis.flags.rules import option_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.root_signatures import has_clang_root_signatures
from dxpass.dxil.model.entry_edits import write_entry_points
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.named_metadata import prune_named_metadata
from dxpass.dxil.model.target import target_of, write_versions
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.passes.legalize.module.emit_metadata.loop_hints import translate_hints


@module_pass("emit-metadata", applies_to="modern")
def emit_metadata(module: Module, cx: Context) -> None:
    """Describe the target and the entry points of clang's IR in `!dx.*` metadata.

    Loop and branch hints take DXIL's form, and named metadata that DXIL forbids is dropped. The
    mask holds only the compiler's options until `update-flags` runs. Signatures get DXC's default
    interpolation and packing.
    """
    target = target_of(module)
    entries = [entry for entry in entry_points(module) if entry.function is not None]
    if not target.is_library:
        for extra in entries[1:]:
            cx.error(extra.function, "only a library may have more than one entry point")
        if entries and entries[0].stage is not target.stage:
            stages = f"a {entries[0].stage.name} shader, but the target is {target.stage.name}"
            cx.error(entries[0].function, f"the entry point is {stages}")
    for entry in entries:
        if any(entry.wave_size) and target.model < ((6, 8) if entry.wave_size[1] else (6, 6)):
            cx.error(entry.function, "a wave size needs shader model 6.6, and a range of them 6.8")
    write_versions(module, target)
    if not any(entry.record for entry in entries):
        write_entry_points(module, _with_signatures(module, entries), option_flags(module))
    if target.is_library and has_clang_root_signatures(module):
        from dxpass.dxil.model.root_signature.storage import move_clang_signatures_to_entries

        move_clang_signatures_to_entries(module)
    prune_named_metadata(module)
    loops: dict[MDNode, MDNode | None] = {}
    for function in module.definitions():
        for block in function.blocks:
            if block.terminator.metadata:
                translate_hints(block.terminator, loops, cx)


def _with_signatures(module: Module, entries: list[EntryPoint]) -> list[EntryPoint]:
    if not any(element for entry in entries for element in entry.signatures):
        return entries
    from dxpass.passes.legalize.module.emit_metadata.signatures import completed_signatures

    return [entry._replace(signatures=completed_signatures(module, entry)) for entry in entries]
