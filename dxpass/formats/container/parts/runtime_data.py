"""RDAT: a library's resources, functions and subobjects, for the runtime's linker."""

from collections.abc import Sequence

from dxpass.analysis.groupshared import groupshared_use
from dxpass.dxil.binary import Fields
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag, feature_mask
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.signatures import SignatureElement, Signatures
from dxpass.dxil.model.subobjects import subobjects_of
from dxpass.dxil.model.target import NEWEST_RELEASED_MODEL, target_of
from dxpass.dxil.operations.families import HIT_STAGES, PAYLOAD_STAGES
from dxpass.formats.container.envelope import encode_version
from dxpass.formats.container.parts.runtime_nodes import add_node
from dxpass.formats.container.parts.runtime_tables import (
    ELEMENTS,
    FUNCTIONS,
    NULL,
    OLD_FUNCTIONS,
    RESOURCES,
    STAGE_TABLES,
    TableWriter,
)
from dxpass.formats.container.parts.stage_state import runtime_resources, stage_fields
from dxpass.formats.container.parts.subobjects import add_subobject
from dxpass.formats.container.parts.versions import UNVALIDATED, format_version
from dxpass.formats.container.requirements import imported_functions, library_functions
from dxpass.ir.module import Module

_UAV_FLAGS = {
    "globally_coherent": 0x1,
    "has_counter": 0x2,
    "rasterizer_ordered": 0x4,
    "atomic64": 0x10,
    "reorder_coherent": 0x20,
}
_PROGRAM_ENTRY, _USES_VIEW_ID = 0x1, 0x10
# Each fact's flag, and the stages that report it.
_SIGNATURE_FLAGS = {
    "has_position": (0x2, (Stage.vertex, Stage.geometry, Stage.domain, Stage.mesh)),
    "has_depth": (0x4, (Stage.pixel,)),
    "per_sample": (0x8, (Stage.pixel,)),
}


def runtime_data_part(module: Module) -> bytes:
    """Offsets depend on the order in which things are added, so that order is DXC's."""
    version = format_version(module)
    tables = TableWriter(share_records=version >= (1, 7))
    subobjects = subobjects_of(module) if version >= (1, 4) else []
    rows = _add_resources(tables, module)
    names = {callee: tables.string(callee.name) for callee in imported_functions(module)}
    groupshared = groupshared_use(module)
    for each in library_functions(module):
        function, entry, stage = each.function, each.entry, each.stage
        resources = [rows[resource] for resource in each.resources]
        imports = [names[callee] for callee in each.imports]
        row: Fields = {
            "name": tables.string(function.name),
            "unmangled": tables.string(unmangled(function.name)),
            "resources": tables.array(resources) if resources else NULL,
            "dependencies": tables.array(imports) if imports else NULL,
            "stage": stage,
            "features": feature_mask(each.flags),
            "stages": each.needs.stages,
            "min_target": encode_version(stage, each.needs.model),
            "details": NULL,
        }
        if entry:
            row["payload"] = entry.ray.payload_bytes if stage in PAYLOAD_STAGES else 0
            row["attributes"] = entry.ray.attribute_bytes if stage in HIT_STAGES else 0
        if entry and version >= (1, 8):
            row.update(zip(("min_lanes", "max_lanes"), entry.wave_range or ()))
            row |= _add_details(tables, module, entry, each.flags, groupshared[function])
        tables.record(FUNCTIONS if version >= (1, 8) else OLD_FUNCTIONS, **row)
    for subobject in subobjects:
        add_subobject(tables, subobject)
    return tables.pack()


def _add_resources(tables: TableWriter, module: Module) -> dict[Resource, int]:
    rows = {}
    for index, resource in enumerate(runtime_resources(module)):
        traits = [flag for trait, flag in _UAV_FLAGS.items() if getattr(resource, trait)]
        tables.record(
            RESOURCES,
            resource_class=resource.resource_class,
            kind=resource.kind,
            id=resource.id,
            space=resource.space,
            lower=resource.lower_bound,
            upper=resource.upper_bound,
            name=tables.string(resource.name),
            flags=sum(traits) * resource.is_uav,
        )
        rows[resource] = index
    return rows


def _add_details(
    tables: TableWriter, module: Module, entry: EntryPoint, flags: int, groupshared: int
) -> Fields:
    if entry.stage is Stage.node:
        details = add_node(tables, entry, groupshared)
        return {"flags": _PROGRAM_ENTRY if entry.node.is_program_entry else 0, "details": details}
    target = target_of(module)
    is_preview = target.model > NEWEST_RELEASED_MODEL and target.validator > (1, 9)
    if not is_preview and target.validator != UNVALIDATED:
        return {}
    state = stage_fields(entry)
    found = [
        flag
        for fact, (flag, stages) in _SIGNATURE_FLAGS.items()
        if state[fact] and entry.stage in stages
    ]
    row = {"flags": sum(found) | _USES_VIEW_ID * (flags & Flag.ViewID != 0)}
    if table := STAGE_TABLES.get(entry.stage.name):
        for name, elements in zip(Signatures._fields, entry.signatures):
            if name in table.layout.names:
                state[name] = _add_elements(tables, elements)
        if "threads" in table.layout.names:
            state["threads"] = tables.array(entry.num_threads or (0, 0, 0))
        streams = sum({1 << (item.stream & 3) for item in entry.signatures.outputs})
        row["details"] = tables.record(
            table, **state, groupshared=groupshared, output_streams=streams
        )
    return row


def _add_elements(tables: TableWriter, elements: Sequence[SignatureElement]) -> int:
    return tables.array(
        tables.record(
            ELEMENTS,
            name=tables.string(item.canonical_name.rstrip("0123456789")),
            indices=tables.array(item.semantic_indices),
            semantic=item.system_value,
            component=item.component,
            interpolation=item.interpolation,
            start_row=item.start_row,
            columns=item.columns - 1 & 3 | (item.start_column & 3) << 2 | (item.stream & 3) << 4,
            masks=item.usage_mask & 0xF | item.dynamic_mask << 4,
        )
        for item in elements
    )
