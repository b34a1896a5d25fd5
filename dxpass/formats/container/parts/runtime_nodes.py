"""RDAT's description of a work graph's node."""

from dxpass.dxil.model.entry_points import EntryPoint, Tag
from dxpass.dxil.model.records import Record
from dxpass.formats.container.parts.runtime_tables import (
    NODE_ATTRIBUTES,
    NODE_IDS,
    NODE_PORT_ATTRIBUTES,
    NODE_PORTS,
    NODES,
    NULL,
    TableWriter,
)

# For each property, in RDAT's order: its kind of attribute, and the value that means "not given".
_NODE_ATTRIBUTES: dict[int, tuple[int, object]] = {
    Tag.NodeId: (1, ""),
    Tag.NumThreads: (2, (0, 0, 0)),
    Tag.NodeLocalRootArgumentsTableIndex: (6, NULL),
    Tag.NodeShareInputOf: (3, ""),
    Tag.NodeDispatchGrid: (4, (0, 0, 0)),
    Tag.NodeMaxRecursionDepth: (5, 0),
    Tag.NodeMaxDispatchGrid: (7, (0, 0, 0)),
}
# The tags of an input or output, then those of its record type.
_ID, _FLAGS, _RECORD_TYPE, _MAX_RECORDS, _SHARED_WITH, _ARRAY_SIZE, _SPARSE = range(7)
_SIZE, _GRID, _ALIGNMENT = range(3)
_IS_INPUT, _IS_OUTPUT, _GRANULARITY = 0x1, 0x2, 0x60


class _Kind:
    """The kinds of attribute that an input or output has in RDAT."""

    Id, MaxRecords, SharedWith, Size, Grid, ArraySize, Sparse, Alignment = range(1, 9)


def add_node(tables: TableWriter, entry: EntryPoint, groupshared: int) -> int:
    properties = entry.properties
    attributes = []
    for tag, (kind, absent) in _NODE_ATTRIBUTES.items():
        at = properties.tags().get(tag)
        if at is None:
            continue
        if isinstance(absent, str):
            value = _add_id(tables, properties.child(at))
        elif isinstance(absent, tuple):
            numbers = properties.child(at, size=3).numbers()
            value = None if numbers == absent else tables.array(numbers)
        else:
            value = None if properties.number(at) == absent else properties.number(at)
        if value is not None:
            attributes.append(tables.record(NODE_ATTRIBUTES, kind=kind, value=value))
    return tables.record(
        NODES,
        launch=properties.tagged_number(Tag.NodeLaunchType),
        groupshared=groupshared,
        attributes=tables.array(attributes),
        inputs=_add_ports(tables, entry.tagged(Tag.NodeInputs)),
        outputs=_add_ports(tables, entry.tagged(Tag.NodeOutputs)),
    )


def _add_id(tables: TableWriter, record: Record) -> int | None:
    if not len(record) or not record.text(0):
        return None
    return tables.record(NODE_IDS, name=tables.string(record.text(0)), index=record.number(1))


def _add_ports(tables: TableWriter, listed: Record | None) -> int:
    references = []
    for port in listed.children("a node's input or output") if listed else []:
        attributes = [
            tables.record(NODE_PORT_ATTRIBUTES, kind=kind, value=value)
            for kind, value in _port_attributes(tables, port).items()
        ]
        flags = port.tagged_number(_FLAGS)
        references.append(
            tables.record(NODE_PORTS, flags=flags, attributes=tables.array(attributes))
        )
    return tables.array(references)


def _port_attributes(tables: TableWriter, port: Record) -> dict[int, int]:
    flags, tags = port.tagged_number(_FLAGS), port.tags()
    is_output = flags & (_IS_OUTPUT | _GRANULARITY) == _IS_OUTPUT
    found = {}
    if is_output:
        named = _add_id(tables, port.child(tags[_ID])) if _ID in tags else None
        found[_Kind.Id] = tables.record(NODE_IDS) if named is None else named
        found[_Kind.ArraySize] = port.tagged_number(_ARRAY_SIZE)
    if port.tagged_number(_MAX_RECORDS) and (is_output or flags & _IS_INPUT):
        found[_Kind.MaxRecords] = port.tagged_number(_MAX_RECORDS)
    elif is_output and _SHARED_WITH in tags and port.tagged_number(_SHARED_WITH) != NULL:
        found[_Kind.SharedWith] = port.tagged_number(_SHARED_WITH)
    if is_output and port.tagged_number(_SPARSE):
        found[_Kind.Sparse] = 1
    record = port.child(tags[_RECORD_TYPE]) if _RECORD_TYPE in tags else None
    if record and record.tagged_number(_SIZE):
        found[_Kind.Size] = record.tagged_number(_SIZE)
        if _GRID in record.tags():
            grid = record.child(record.tags()[_GRID])
            offset, component, count = map(grid.number, range(3))
            found[_Kind.Grid] = offset & 0xFFFF | (component << 2 | count & 3) << 16
        if record.tagged_number(_ALIGNMENT):
            found[_Kind.Alignment] = record.tagged_number(_ALIGNMENT)
    return found
