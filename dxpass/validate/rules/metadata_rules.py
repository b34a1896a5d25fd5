"""Versions, the triple, named metadata and the shader flags."""

from __future__ import annotations

from dxpass.analysis.shader_flags import shader_flags
from dxpass.dxil.flags import FLAGS, OPTION_FLAGS, Flag
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.semantics import (
    Role,
)
from dxpass.dxil.model.target import DXIL_TRIPLE, NEWEST_MODEL, version_text
from dxpass.ir.intrinsics import DEBUG_PREFIX
from dxpass.ir.module import Module
from dxpass.validate.annotations import untagged_lists
from dxpass.validate.rule import WARNING, Faults, on_module
from dxpass.validate.shader import Shader

_KNOWN_NAMES = {
    *("dx.version", "dx.valver", "dx.shaderModel", "dx.entryPoints", "dx.resources"),
    *("dx.typeAnnotations", "dx.viewIdState", "dx.dxrPayloadAnnotations", "dx.targetTypes"),
    *("llvm.ident", "llvm.module.flags"),
}
# Writing a container moves these out of the module that the validator sees.
_MOVED_PREFIXES = (DEBUG_PREFIX, "dx.source.", "dx.binding.table", "dx.rootSignature", "dx.subobj")
_UNCOMPARED_FLAGS = (
    OPTION_FLAGS & ~Flag.ResMayNotAlias | Flag.ROVs | Flag.Level9ComparisonFiltering | Flag.Reserved
)
_SIGNATURE_FLAGS = (
    Flag.InnerCoverage
    | Flag.StencilRef
    | Flag.ViewportAndRTArrayIndex
    | Flag.ShadingRate
    | Flag.Barycentrics
)


@on_module
def versions_are_supported(module: Module, shader: Shader) -> Faults:
    newest = NEWEST_MODEL[1]
    for name in ("dx.valver", "dx.version"):
        record = Record.named(module, name)
        if record and (record.number(0) != 1 or record.number(1) > newest):
            stated = version_text((record.number(0), record.number(1)))
            message = f"!{name} is {stated}; make it 1.0 to 1.{newest}"
            yield "Meta.VersionSupported", message, record.node


@on_module
def dxil_version_fits_the_model(module: Module, shader: Shader) -> Faults:
    wanted = shader.target.dxil_version
    if shader.module_version != wanted:
        message = f"{shader.target.profile} is DXIL {version_text(wanted)}; put that in !dx.version"
        yield "Sm.DxilVersion", message, module.named_metadata["dx.version"][0]


@on_module
def triple_is_dxil(module: Module, shader: Shader) -> Faults:
    if module.triple != DXIL_TRIPLE:
        yield "Meta.Target", f"the target triple is '{module.triple}'; make it '{DXIL_TRIPLE}'"


@on_module
def named_metadata_is_known(module: Module, shader: Shader) -> Faults:
    for name, nodes in module.named_metadata.items():
        if name not in _KNOWN_NAMES and not name.startswith(_MOVED_PREFIXES):
            yield "Meta.Known", f"DXIL has no !{name}; remove it", nodes[0] if nodes else module


@on_module
def type_annotations_are_tagged(module: Module, shader: Shader) -> Faults:
    if shader.target.model < (6, 2):
        return
    for node in untagged_lists(module):
        message = "start type annotations with 0 (structs) or 1 (functions), then one or more"
        yield WARNING if shader.is_debug else "Meta.WellFormed", message, node


@on_module
def flags_match_the_code(module: Module, shader: Shader) -> Faults:
    computed = shader.cx.get(shader_flags, module).mask
    if (1, 5) <= shader.target.validator < (1, 8):
        # These validators set it for subobjects too, which the module no longer has.
        computed |= shader.flags & Flag.Raytracing_1_1
    wrong = (computed ^ shader.flags) & ~_UNCOMPARED_FLAGS
    if shader.module_version != shader.target.dxil_version:
        # This flag depends on the DXIL version, which has an error of its own.
        wrong &= ~Flag.ResMayNotAlias
    if any(map(_has_misplaced_semantic, shader.entries.values())):
        wrong &= ~_SIGNATURE_FLAGS
    changes = [
        f"{'lacks' if computed & flag.mask else 'needlessly has'} {flag.key}"
        for flag in FLAGS
        if wrong & flag.mask
    ]
    if changes:
        message = f"the flag mask {', '.join(changes)}; run shader-flags to recompute it"
        yield "Meta.FlagsUsage", message, module.named_metadata["dx.entryPoints"][0]


def _has_misplaced_semantic(entry: EntryPoint) -> bool:
    """That is an error of its own, and leaves open which flags the signatures ask for."""
    return any(
        element.role is Role.forbidden for elements in entry.signatures for element in elements
    )
