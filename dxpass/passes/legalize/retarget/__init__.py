"""The pass that makes compiled DXIL fit the shader model it is labelled with."""

from __future__ import annotations

from dxpass.analysis.required_model import ATTRIBUTE_MODELS, Requirement, requirements
from dxpass.analysis.resource_map import resource_map
from dxpass.analysis.shader_flags import shader_flags
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.flags import Flag
from dxpass.dxil.linalg.ops import matrix_op_functions
from dxpass.dxil.model.annotations import drop_payload_qualifiers
from dxpass.dxil.model.entry_edits import respell_wave_sizes
from dxpass.dxil.model.entry_points import (
    has_entry_records,
    store_flags,
    stored_flags,
)
from dxpass.dxil.model.resources import Resource, declared_type
from dxpass.dxil.model.target import (
    NEWEST_MODEL,
    OLDEST_MODEL,
    Target,
    set_validator_version,
    target_of,
    version_text,
)
from dxpass.dxil.operations.calls import Op, calls
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.constants import ConstantExpr
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import MIN_PRECISION_LAYOUT
from dxpass.ir.module import Function, Module


@module_pass("retarget", applies_to="dxil")
def retarget(module: Module, cx: Context) -> None:
    """Make DXIL's operations, handles and metadata fit the shader model that it is labelled with.

    Everything that the model cannot express is reported, with the lowest model that can. Vectors,
    raw-buffer operations and lifetime markers have passes of their own.
    """
    target = target_of(module)
    if not OLDEST_MODEL <= target.model <= NEWEST_MODEL:
        return
    too_new = requirements(module, cx, target.model)
    blockers = [each for each in too_new if each.floor > target.model]
    if blockers:
        _report(blockers, target, cx)
        return
    _convert_handles(module, target, cx)
    if too_new:
        from dxpass.rewrite.expansions.older_operations import replace_with_older

        for place in [each.place for each in too_new]:
            if isinstance(place, Instruction) and replace_with_older(place, target):
                cx.count("operations rewritten")
            elif isinstance(place, Function):
                _drop_newer_attributes(place, target)
    if (0, 0) < target.validator < target.dxil_version:
        set_validator_version(module, target.dxil_version)
    if target.model < (6, 6):
        # They only tell the driver what it may leave out.
        drop_payload_qualifiers(module)
    respell_wave_sizes(module)
    _fit_option_flags(module, target, cx)


def _report(blockers: list[Requirement], target: Target, cx: Context) -> None:
    lowest = version_text(max(each.floor for each in blockers))
    matrix_functions = matrix_op_functions(cx.module)
    ordered = sorted(blockers, key=lambda each: getattr(each.place, "line", 0))
    for each in ordered:
        notes = []
        if isinstance(each.place, Instruction) and each.place.callee in matrix_functions:
            notes.append("linalg-emulate turns it into ordinary operations")
        if each is ordered[-1]:
            notes.append(f"the lowest shader model for this module is {lowest}")
        needed, wanted = version_text(each.floor), version_text(target.model)
        message = f"{each.reason} needs shader model {needed}, but the target is {wanted}"
        cx.error(each.place, message, notes=notes)


def _convert_handles(module: Module, target: Target, cx: Context) -> None:
    is_new = target.model >= Op.AnnotateHandle.min_model
    foreign = (Op.CreateHandle,) if is_new else (Op.CreateHandleFromBinding, Op.AnnotateHandle)
    handles = cx.get(resource_map, module)
    symbols = [each for each in handles.resources if _has_foreign_symbol(each, target)]
    if symbols or calls(module, *foreign):
        from dxpass.passes.legalize.retarget.handle_creation import convert_handles

        cx.count("handles converted", convert_handles(module, target, handles, symbols))


def _has_foreign_symbol(resource: Resource, target: Target) -> bool:
    """From 6.6, a library's resource globals hold handles. Before, they have the HLSL type."""
    if resource.variable is None:
        return False
    holds_handles = declared_type(resource.variable) is HANDLE
    if target.model < Op.AnnotateHandle.min_model:
        return holds_handles and isinstance(resource.symbol, ConstantExpr)
    return target.is_library and not holds_handles


def _drop_newer_attributes(function: Function, target: Target) -> None:
    """Those that matter have been refused by now."""
    keys = [key for key, first in ATTRIBUTE_MODELS.items() if target.model < first]
    old = function.attributes
    kept = [each for each in old.function if not each.startswith(tuple(f'"{k}"' for k in keys))]
    function.update(attributes=old._replace(function=tuple(kept)))


def _fit_option_flags(module: Module, target: Target, cx: Context) -> None:
    if not has_entry_records(module):
        return
    flags = stored_flags(module)
    if target.model < (6, 2) and flags & Flag.NativeLowPrecisionMode:
        flags &= ~Flag.NativeLowPrecisionMode
        module.update(datalayout=MIN_PRECISION_LAYOUT)
    if target.model < (6, 7):
        flags &= ~Flag.ResMayNotAlias
    elif not flags & Flag.ResMayNotAlias and _must_forbid_aliasing(module, cx):
        flags |= Flag.ResMayNotAlias
    # A stated mask of 0 lets UAVs alias, and no mask at all does not: leave it for update-flags.
    if flags != stored_flags(module):
        store_flags(module, flags)


def _must_forbid_aliasing(module: Module, cx: Context) -> bool:
    """From 6.7, the validator reads an empty mask as a promise that UAVs do not alias."""
    handles = cx.get(resource_map, module)
    uavs = [each for each in handles.resources if each.is_uav and handles.handles(each)]
    if not uavs or cx.get(shader_flags, module).mask:
        return False
    if sum(uav.size for uav in uavs) > 1:
        cx.warning(
            module,
            "from shader model 6.7, a shader that needs no other flag must promise that its UAVs "
            "do not alias; if they do, use shader model 6.6",
        )
    return True
