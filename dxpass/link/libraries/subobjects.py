"""Merges subobjects, and keeps each library's defaults with that library's shaders.

A subobject that no association names applies to every shader of its library that has no other of
its kind. So does one whose association lists no exports.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.subobjects import Subobject, SubobjectKind, subobjects_of
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.ir.diagnostics import Diagnostic, diagnose
from dxpass.ir.module import Global
from dxpass.link.inputs import Warn, settle
from dxpass.link.libraries.library import Library

_ASSOCIATION = SubobjectKind.SubobjectToExportsAssociation
# The kinds that apply to shaders. A shader has one subobject from each group.
_GROUPS = (
    (SubobjectKind.GlobalRootSignature,),
    (SubobjectKind.LocalRootSignature,),
    (SubobjectKind.RaytracingShaderConfig,),
    (SubobjectKind.RaytracingPipelineConfig, SubobjectKind.RaytracingPipelineConfig1),
)


def merged_subobjects(
    libraries: Sequence[Library], needed: Collection[Global], warn: Warn
) -> list[Subobject]:
    """A header that several libraries include may declare the same one in each."""
    merged: dict[str, Subobject] = {}
    owners: dict[str, Library] = {}
    findings = []
    for library in libraries:
        for subobject in subobjects_of(library.module):
            owner = owners.setdefault(subobject.name, library)
            if merged.setdefault(subobject.name, subobject) != subobject:
                message = f"the subobject '{subobject.name}' differs from the one in {owner}"
                findings.append(diagnose("error", library.module, message))
    if not findings:
        for kinds in _GROUPS:
            findings += _confine_defaults(merged, kinds, libraries, needed)
    settle(findings, warn)
    return list(merged.values())


def _confine_defaults(
    merged: dict[str, Subobject],
    kinds: Collection[SubobjectKind],
    libraries: Sequence[Library],
    needed: Collection[Global],
) -> Iterator[Diagnostic]:
    """Defaults that would clash become explicit. A sole one stays, and gains shaders."""
    group = {name for name, each in merged.items() if each.kind in kinds}
    settled = _explicitly_associated(merged, group)
    shaders = {
        library: [
            name
            for function, entry in library.entries.items()
            if function in needed and entry.stage in RAY_STAGES
            if (name := unmangled(function.name)) not in settled and function.name not in settled
        ]
        for library in libraries
    }
    defaults = {x: _defaults(subobjects_of(x.module), group) for x in libraries}
    names = dict.fromkeys(name for each in defaults.values() for name in each)
    is_clash = len({merged[name].values for name in names}) > 1
    for name in names:
        holders = [library for library in libraries if name in defaults[library]]
        exports = tuple(shader for library in holders for shader in shaders[library])
        is_explicit = name not in _defaults(merged.values(), group)
        if exports and (is_clash or is_explicit):
            for each in [x for x in merged.values() if x.association == (name, ())]:
                del merged[each.name]
            label = f"{name}_exports"
            while label in merged:
                label += "_"
            merged[label] = Subobject(label, _ASSOCIATION, (name, exports))
        elif not is_explicit:
            for library in [x for x in libraries if shaders[x] and not defaults[x]]:
                message = (
                    f"the {merged[name].kind.name} '{name}' is a default for its library, so it "
                    f"now applies to the shaders of {library} too"
                )
                yield diagnose("warning", holders[0].module, message)


def _defaults(subobjects: Collection[Subobject], group: set[str]) -> list[str]:
    associations = [each.association for each in subobjects if each.association]
    named = {name for name, _ in associations}
    found = [each.name for each in subobjects if each.name not in named]
    found += [name for name, exports in associations if not exports]
    return [name for name in found if name in group]


def _explicitly_associated(merged: dict[str, Subobject], group: set[str]) -> set[object]:
    """What applies to a hit group applies to its shaders."""
    associations = [each.association for each in merged.values() if each.association]
    listed = {export for name, exports in associations if name in group for export in exports}
    hit_groups = [x for x in merged.values() if x.kind is SubobjectKind.HitGroup]
    return {*listed, *[value for x in hit_groups if x.name in listed for value in x.values]}
