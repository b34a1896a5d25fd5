"""Checks clang's root signatures, which nothing before the back end has checked."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.target import target_of
from dxpass.ir.module import Module
from dxpass.validate.root_faults import coverage_faults, sound_clang_signatures


@module_pass("check-root-signature")
def check_root_signature(module: Module, cx: Context) -> None:
    """Refuse a root signature in clang's IR that is unsound or leaves a resource unbound."""
    target, stated = target_of(module), sound_clang_signatures(module)
    for signature, node in () if target.is_library else stated.values():
        resources = cx.get(resource_map, module).resources
        for fault in coverage_faults(signature, target.stage, resources):
            cx.error(node, fault)
