"""Turns the attributes and hints of clang into the metadata of DXIL."""

from dxpass.analysis.flags.rules import option_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.properties import Tag
from dxpass.dxil.model.records import tagged_list
from dxpass.dxil.model.target import Target, target_of, write_versions
from dxpass.ir.constants import const_int
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import Module
from dxpass.ir.types import I64
from dxpass.passes.legalize.module.emit_metadata.loop_hints import translate_hints
from dxpass.passes.legalize.module.prune_metadata import prune_named_metadata


@module_pass("emit-metadata", applies_to="modern")
def emit_metadata(module: Module, cx: Context) -> None:
    """Describe the target and the entry points of clang's IR in `!dx.*` metadata.

    Loop and branch hints take DXIL's form, and named metadata that DXIL forbids is dropped. The
    mask holds only the compiler's options until `update-flags` runs.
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
        module.set_metadata("dx.entryPoints", _records(module, entries, target))
    prune_named_metadata(module)
    loops: dict[MDNode, MDNode | None] = {}
    for function in module.definitions():
        for block in function.blocks:
            if block.terminator.metadata:
                translate_hints(block.terminator, loops, cx)


def _records(module: Module, entries: list[EntryPoint], target: Target) -> list[MDNode]:
    """The first record speaks for the module. In a library it has no function."""
    resources = next(iter(module.named_metadata.get("dx.resources", ())), None)
    options: dict[int, MDOperand] = {Tag.ShaderFlags: const_int(I64, option_flags(module))}
    if entries and not target.is_library:
        entry = entries[0]
        properties = tagged_list(options | _properties(entry, target))
        return [md_tuple(entry.function, entry.name, None, resources, properties)]
    return [md_tuple(None, "", None, resources, tagged_list(options))] + [
        md_tuple(entry.function, entry.name, None, None, tagged_list(_properties(entry, target)))
        for entry in entries
    ]


def _properties(entry: EntryPoint, target: Target) -> dict[int, MDOperand]:
    found: dict[int, MDOperand] = {Tag.ShaderKind: int(entry.stage)} if target.is_library else {}
    if entry.num_threads:
        found[Tag.NumThreads] = md_tuple(*entry.num_threads)
    if any(entry.wave_size) and target.model >= (6, 8):
        found[Tag.RangedWaveSize] = md_tuple(*entry.wave_size)
    elif any(entry.wave_size):
        found[Tag.WaveSize] = md_tuple(entry.wave_size[0])
    return found
