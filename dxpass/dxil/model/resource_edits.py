"""Changes single fields of resource records, and leaves the rest exactly as it was written."""

from collections.abc import Mapping

from dxpass.dxil.model.entry_points import with_field
from dxpass.dxil.model.records import Record
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Module

NAME_FIELD, SPACE_FIELD, LOWER_BOUND_FIELD = 2, 3, 4
_ENTRY_RESOURCES_FIELD = 3


def edit_resource_records(module: Module, edits: Mapping[MDNode, Mapping[int, MDOperand]]) -> None:
    """`edits` gives, for a resource's `node`, the new values by field number."""
    old = Record.named(module, "dx.resources", 4)
    if old is None or not edits:
        return

    def edited(record: Record) -> MDNode:
        node = record.node
        for index, value in edits.get(record.node, {}).items():
            node = with_field(node, index, value)
        return node

    table = MDNode(
        MDNode(map(edited, listed.children("a resource record"))) if len(listed) else None
        for listed in old.children("a resource list")
    )
    module.set_metadata("dx.resources", [table])
    if first := Record.named(module, "dx.entryPoints", 5):
        entry = with_field(first.node, _ENTRY_RESOURCES_FIELD, table)
        module.set_metadata("dx.entryPoints", [entry, *module.named_metadata["dx.entryPoints"][1:]])
