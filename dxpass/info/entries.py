"""Entry points with their signatures and stage state, and a library's functions."""

from collections import defaultdict
from collections.abc import Sequence

from dxpass.analysis.groupshared import groupshared_use
from dxpass.analysis.signature_usage import with_usage_masks
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import feature_mask, features_of
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.target import target_of, version_text
from dxpass.dxil.operations.families import PAYLOAD_STAGES
from dxpass.dxil.operations.signature_access import access_of
from dxpass.formats.container.requirements import library_functions
from dxpass.info.plain import Data, plain
from dxpass.info.root_signatures import root_signature_data
from dxpass.ir.module import Module

# The property of an entry point that holds each stage's state.
_STATES = {
    **dict.fromkeys(PAYLOAD_STAGES, "ray"),
    **{
        Stage[name]: name
        for name in ("pixel", "geometry", "hull", "domain", "mesh", "amplification", "node")
    },
}


def entries_data(module: Module) -> list[Data]:
    groupshared = groupshared_use(module)
    return [
        {
            "name": unmangled(entry.name),
            "symbol": entry.name,
            "stage": entry.stage.name,
            "thread_group_size": list(entry.num_threads) or None,
            "wave_size": list(entry.wave_size) or None,
            "groupshared_bytes": groupshared[entry.function] if entry.function.blocks else None,
            "state": plain(getattr(entry, _STATES[entry.stage])) if entry.stage in _STATES else {},
            "root_signature": root_signature_data(root_signature_of(module, entry.name)),
            **_signatures(module, entry),
        }
        for entry in entry_points(module)
        if entry.function
    ]


def _signatures(module: Module, entry: EntryPoint) -> Data:
    # Records for older validators do not say which components are used.
    is_stated = not (1, 0) <= target_of(module).validator < (1, 5)
    signatures = entry.signatures if is_stated else with_usage_masks(entry)
    accessed = defaultdict(set)
    for function in entry.functions if any(signatures) else ():
        for inst in function.instructions():
            if access := access_of(inst, signatures):
                accessed[access.signature].add(access.position)
    return {
        name: [_element(element, at in accessed[kind]) for at, element in enumerate(elements)]
        for kind, (name, elements) in enumerate(signatures._asdict().items())
    }


def _element(element: SignatureElement, is_accessed: bool) -> Data:
    first = max(element.start_column, 0)
    return {
        "name": element.name,
        "indices": list(element.semantic_indices),
        "system_value": element.semantic.name if element.semantic else None,
        "type": element.component.name.lower(),
        "components": element.columns,
        "register": None if element.start_row < 0 else element.start_row,
        "first_component": None if element.start_column < 0 else element.start_column,
        "interpolation": element.interpolation.name if element.interpolation else None,
        "stream": element.stream,
        "mask": (1 << min(element.columns, 4)) - 1 << first,
        "used_mask": element.usage_mask << first,
        "indexed_mask": element.dynamic_mask << first,
        "used": is_accessed or element.usage_mask != 0,
    }


def functions_data(module: Module, resources: Sequence[Resource]) -> list[Data]:
    """What the library tells Direct3D about each function. Other shaders have none."""
    if not target_of(module).is_library:
        return []
    places = {(each.resource_class, each.id): at for at, each in enumerate(resources)}
    return [
        {
            "name": unmangled(each.function.name),
            "symbol": each.function.name,
            "stage": each.stage.name,
            "resources": sorted(places[used.resource_class, used.id] for used in each.resources),
            "imports": [callee.name for callee in each.imports],
            "features": [info.key for info in features_of(each.flags)],
            "feature_mask": feature_mask(each.flags),
            "lowest_shader_model": version_text(each.needs.model),
            "stages": [stage.name for stage in Stage if each.needs.stages >> stage & 1],
        }
        for each in library_functions(module)
    ]
