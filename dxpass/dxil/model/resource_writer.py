"""Writes the resource table."""

from collections.abc import Iterable

from dxpass.dxil.model.entry_points import with_field
from dxpass.dxil.model.records import (
    ENTRY_FIELDS,
    ENTRY_POINTS,
    RESOURCE_TABLE,
    TABLE_FIELD,
    Record,
)
from dxpass.dxil.model.reflection import named_resources, reflection_of, set_reflection
from dxpass.dxil.model.resources import Resource, read_resources, resource_record
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module


def write_resources(module: Module, resources: Iterable[Resource]) -> None:
    """Replace the resource table. Handles in the code are not changed.

    A resource that was read from the table keeps its record, apart from the fields that differ.
    A name that the shader keeps in its reflection stays there, and follows its resource.
    """
    resources = list(resources)
    stored = {resource.node: resource for resource in read_resources(module)}
    stripped = {node for node, resource in stored.items() if not resource.name}
    reflection = reflection_of(module) if stripped else None
    if reflection and reflection.resources:
        names = {resource.node: resource.name for resource in named_resources(module)}
        named = [r._replace(name=r.name or names.get(r.node, ""), symbol=None) for r in resources]
        set_reflection(module, reflection._replace(resources=tuple(r for r in named if r.name)))
        resources = [r._replace(name="") if r.node in stripped else r for r in resources]
    lists: list[list[MDNode]] = [[], [], [], []]
    for resource in resources:
        lists[resource.resource_class].append(resource_record(resource, stored.get(resource.node)))
    table = MDNode([MDNode(nodes) if nodes else None for nodes in lists]) if resources else None
    module.set_metadata(RESOURCE_TABLE, [table] if table else None)
    # The first entry point refers to the table too, and that is where the validator looks.
    if first := Record.named(module, ENTRY_POINTS, ENTRY_FIELDS):
        others = module.named_metadata[ENTRY_POINTS][1:]
        module.set_metadata(ENTRY_POINTS, [with_field(first.node, TABLE_FIELD, table), *others])
