"""Keeps the shader flags in the metadata in step with the code."""

from dxpass.analysis.flags.rules import option_flags
from dxpass.analysis.resource_map import resource_map
from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import has_entry_records, store_flags, stored_flags
from dxpass.dxil.model.target import target_of
from dxpass.ir.module import Module


def refresh_flags(module: Module, cx: Context) -> None:
    """Store the shader flags that the code needs in the first entry point's record.

    A graphics shader's usage masks and dependency tables follow, if this run has edited the module
    or they do not fit its code. One of the flags decides how the tables are laid out.
    """
    if not has_entry_records(module):
        return
    was_edited = module.version != cx.first_version
    mask = cx.get(shader_flags, module).mask
    if mask == 0 and _lets_uavs_alias(module, cx):
        cx.error(
            module,
            "the UAVs may alias and the shader needs no other flag, but Microsoft's validator "
            "reads an empty mask as forbidding that; use shader model 6.6, or forbid aliasing",
        )
    store_flags(module, mask)
    if target_of(module).stage not in (Stage.compute, Stage.library):
        from dxpass.rewrite.signatures import signatures_understate_the_code, update_signatures

        if was_edited or signatures_understate_the_code(module, cx):
            update_signatures(module, cx)


def allow_optimizations(module: Module, cx: Context) -> None:
    """Clear DisableOptimizations, unless the mask must not be empty."""
    stored = stored_flags(module)
    mask = stored & ~Flag.DisableOptimizations
    if mask != stored and (mask or not _lets_uavs_alias(module, cx)):
        store_flags(module, mask)


def _lets_uavs_alias(module: Module, cx: Context) -> bool:
    if target_of(module).dxil_version < (1, 7) or option_flags(module) & Flag.ResMayNotAlias:
        return False
    resources = cx.get(resource_map, module)
    return any(each.is_uav and resources.handles(each) for each in resources.resources)
