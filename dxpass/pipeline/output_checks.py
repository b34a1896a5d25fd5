"""Warns when a pipeline has left out a step, so that the validator would refuse its result."""

from collections.abc import Iterator

from dxpass.analysis.required_model import requirements
from dxpass.analysis.resource_map import resource_map
from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.dxil.model.entry_points import entry_points, stored_flags
from dxpass.dxil.model.target import target_of, version_text
from dxpass.formats.container.root_signature import embedded_root_signature, unpack_root_signature
from dxpass.ir.module import Module
from dxpass.validate.root_faults import coverage_faults


def warn_of_omissions(module: Module, cx: Context) -> None:
    """For DXIL that passes have changed, before it is written for Direct3D."""
    if entry_points(module):
        for omission in _omissions(module, cx):
            cx.warning(module, f"the validator will reject this shader: {omission}")


def _omissions(module: Module, cx: Context) -> Iterator[str]:
    target = target_of(module)
    if too_new := requirements(module, cx, target.model):
        newest = max(too_new, key=lambda each: each.model)
        reason, model = newest.reason, version_text(newest.model)
        yield f"{reason} needs shader model {model}; add legalize to the passes"
    elif cx.get(shader_flags, module).mask != stored_flags(module):
        yield "its flags do not match its code; end the passes with shader-flags"
    if not target.is_library and (part := embedded_root_signature(module)):
        resources = cx.get(resource_map, module).resources
        for fault in coverage_faults(unpack_root_signature(part), target.stage, resources):
            yield f"{fault}, or run strip<rootsignature>"
