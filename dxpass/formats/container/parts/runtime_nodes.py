"""RDAT's description of a work graph's node."""

from collections.abc import Iterable

from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.nodes import NodeId, NodePort, PortFlag
from dxpass.formats.container.parts.runtime_tables import (
    NODE_ATTRIBUTES,
    NODE_IDS,
    NODE_PORT_ATTRIBUTES,
    NODE_PORTS,
    NODES,
    TableWriter,
)


class _NodeKind:
    """The kinds of attribute that a node has in RDAT."""

    Id, Threads, SharesInput, Grid, RecursionDepth, LocalRootIndex, MaxGrid = range(1, 8)


class _PortKind:
    """The kinds of attribute that an input or output has in RDAT."""

    Id, MaxRecords, SharedWith, Size, Grid, ArraySize, Sparse, Alignment = range(1, 9)


def add_node(tables: TableWriter, entry: EntryPoint, groupshared: int) -> int:
    node = entry.node
    stated: dict[int, NodeId | tuple[int, ...] | int | None] = {
        _NodeKind.Id: node.id,
        _NodeKind.Threads: entry.num_threads if any(entry.num_threads) else None,
        _NodeKind.LocalRootIndex: node.local_root_index,
        _NodeKind.SharesInput: node.shares_input_of,
        _NodeKind.Grid: node.dispatch_grid or None,
        _NodeKind.RecursionDepth: node.max_recursion_depth or None,
        _NodeKind.MaxGrid: node.max_dispatch_grid or None,
    }
    attributes = [
        tables.record(NODE_ATTRIBUTES, kind=kind, value=_add_value(tables, value))
        for kind, value in stated.items()
        if value is not None
    ]
    return tables.record(
        NODES,
        launch=node.launch,
        groupshared=groupshared,
        attributes=tables.array(attributes),
        inputs=_add_ports(tables, node.inputs),
        outputs=_add_ports(tables, node.outputs),
    )


def _add_value(tables: TableWriter, value: NodeId | tuple[int, ...] | int) -> int:
    if isinstance(value, int):
        return value
    if isinstance(value, NodeId):
        return tables.record(NODE_IDS, name=tables.string(value.name), index=value.array_index)
    return tables.array(value)


def _add_ports(tables: TableWriter, ports: Iterable[NodePort]) -> int:
    references = []
    for port in ports:
        attributes = [
            tables.record(NODE_PORT_ATTRIBUTES, kind=kind, value=value)
            for kind, value in _port_attributes(tables, port).items()
        ]
        references.append(
            tables.record(NODE_PORTS, flags=port.flags, attributes=tables.array(attributes))
        )
    return tables.array(references)


def _port_attributes(tables: TableWriter, port: NodePort) -> dict[int, int]:
    found = {}
    if port.is_output:
        found[_PortKind.Id] = _add_value(tables, port.id or NodeId(""))
        found[_PortKind.ArraySize] = port.array_size
    if port.max_records and (port.is_output or port.flags & PortFlag.Input):
        found[_PortKind.MaxRecords] = port.max_records
    elif port.is_output and port.shared_with is not None:
        found[_PortKind.SharedWith] = port.shared_with
    if port.is_output and port.allows_sparse_nodes:
        found[_PortKind.Sparse] = 1
    if port.record.size:
        found[_PortKind.Size] = port.record.size
        if port.record.dispatch_grid:
            offset, component, count = port.record.dispatch_grid
            found[_PortKind.Grid] = offset & 0xFFFF | (component << 2 | count & 3) << 16
        if port.record.alignment:
            found[_PortKind.Alignment] = port.record.alignment
    return found
