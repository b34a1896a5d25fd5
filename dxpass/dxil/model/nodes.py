"""The state of a work graph's node: how it is launched, and the records it takes and gives."""

from typing import NamedTuple

from dxpass.dxil.model.properties import Tag, property_node
from dxpass.dxil.model.records import OpenEnum, Record, tagged_list
from dxpass.ir.constants import const_int
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.types import I1

# An index of -1 says that there is none.
NO_INDEX = 0xFFFFFFFF


class Launch(OpenEnum):
    """How a node's records are spread over its threads."""

    unspecified = 0
    broadcasting = 1
    coalescing = 2
    thread = 3


class PortTag:
    """The tags of a node's input or output."""

    Id, Flags, RecordType, MaxRecords, SharedWith, ArraySize, Sparse = ALL = range(7)


class RecordTag:
    """The tags of a port's record type."""

    Size, DispatchGrid, Alignment = ALL = range(3)


class PortFlag:
    """The bits of `NodePort.flags`. The two bits of `Granularity` hold one of the last three."""

    Input, Output, ReadWrite, Empty, Array = 0x1, 0x2, 0x4, 0x8, 0x10
    Granularity = 0x60
    ThreadRecord, GroupRecord, DispatchRecord = 0x20, 0x40, 0x60


class NodeId(NamedTuple):
    """A node's name, and its position in an array of nodes of that name."""

    name: str
    array_index: int = 0


class RecordType(NamedTuple):
    """`dispatch_grid` is SV_DispatchGrid's byte offset, component type and count, or empty."""

    size: int = 0
    dispatch_grid: tuple[int, ...] = ()
    alignment: int = 0


class NodePort(NamedTuple):
    """An input or output of a node. `shared_with` is the output whose `max_records` it shares."""

    flags: int
    record: RecordType = RecordType()
    max_records: int = 0
    id: NodeId | None = None
    array_size: int = 0
    shared_with: int | None = None
    allows_sparse_nodes: bool = False
    node: MDNode | None = None

    @property
    def is_output(self) -> bool:
        """Whether it is an output node or an array of them, rather than records."""
        return self.flags & (PortFlag.Output | PortFlag.Granularity) == PortFlag.Output


class NodeState(NamedTuple):
    """A work graph's node. A grid that is not stated is empty."""

    launch: Launch = Launch.unspecified
    is_program_entry: bool = False
    id: NodeId | None = None
    local_root_index: int | None = None
    shares_input_of: NodeId | None = None
    dispatch_grid: tuple[int, ...] = ()
    max_dispatch_grid: tuple[int, ...] = ()
    max_recursion_depth: int = 0
    inputs: tuple[NodePort, ...] = ()
    outputs: tuple[NodePort, ...] = ()


def read_node(properties: Record) -> NodeState:
    def grid(tag: int) -> tuple[int, ...]:
        record = property_node(properties, tag)
        return record.numbers() if record and any(record.numbers()) else ()

    def ports(tag: int) -> tuple[NodePort, ...]:
        listed = property_node(properties, tag)
        return tuple(map(_port, listed.children("a node's input or output"))) if listed else ()

    return NodeState(
        Launch(properties.tagged_number(Tag.NodeLaunchType)),
        properties.tagged_number(Tag.NodeIsProgramEntry) != 0,
        _id(property_node(properties, Tag.NodeId)),
        _index(properties, Tag.NodeLocalRootArgumentsTableIndex),
        _id(property_node(properties, Tag.NodeShareInputOf)),
        grid(Tag.NodeDispatchGrid),
        grid(Tag.NodeMaxDispatchGrid),
        properties.tagged_number(Tag.NodeMaxRecursionDepth),
        ports(Tag.NodeInputs),
        ports(Tag.NodeOutputs),
    )


def _id(record: Record | None) -> NodeId | None:
    return NodeId(record.text(0), record.number(1)) if record and record.text(0) else None


def _index(record: Record, tag: int) -> int | None:
    number = record.tagged_number(tag) if tag in record.tags() else NO_INDEX
    return None if number == NO_INDEX else number


def _port(port: Record) -> NodePort:
    type = port.tagged_child(PortTag.RecordType)
    grid = type.tagged_child(RecordTag.DispatchGrid)
    return NodePort(
        port.tagged_number(PortTag.Flags),
        RecordType(
            type.tagged_number(RecordTag.Size),
            tuple(map(grid.number, range(3))) if grid else (),
            type.tagged_number(RecordTag.Alignment),
        ),
        port.tagged_number(PortTag.MaxRecords),
        _id(port.tagged_child(PortTag.Id)),
        port.tagged_number(PortTag.ArraySize),
        _index(port, PortTag.SharedWith),
        port.tagged_number(PortTag.Sparse) != 0,
        port.node,
    )


def node_properties(state: NodeState) -> dict[int, MDOperand]:
    """The entry point's properties for this state, in DXC's order. None is one to leave out."""
    return {
        Tag.NodeLaunchType: int(state.launch),
        Tag.NodeIsProgramEntry: const_int(I1, 1) if state.is_program_entry else None,
        Tag.NodeId: md_tuple(*state.id) if state.id else None,
        Tag.NodeLocalRootArgumentsTableIndex: (
            NO_INDEX if state.local_root_index is None else state.local_root_index
        ),
        Tag.NodeShareInputOf: md_tuple(*state.shares_input_of) if state.shares_input_of else None,
        Tag.NodeDispatchGrid: _node_or_null(*state.dispatch_grid),
        Tag.NodeMaxDispatchGrid: _node_or_null(*state.max_dispatch_grid),
        Tag.NodeMaxRecursionDepth: state.max_recursion_depth or None,
        Tag.NodeInputs: _node_or_null(*map(_port_node, state.inputs)),
        Tag.NodeOutputs: _node_or_null(*map(_port_node, state.outputs)),
    }


def _port_node(port: NodePort) -> MDNode | None:
    record: dict[int, MDOperand] = {
        RecordTag.Size: port.record.size,
        RecordTag.DispatchGrid: _node_or_null(*port.record.dispatch_grid),
        RecordTag.Alignment: port.record.alignment or None,
    }
    return tagged_list(
        {
            PortTag.Flags: port.flags,
            PortTag.RecordType: tagged_list(record) if port.record.size else None,
            PortTag.MaxRecords: port.max_records if port.max_records or port.is_output else None,
            PortTag.ArraySize: port.array_size or None,
            PortTag.SharedWith: port.shared_with,
            PortTag.Sparse: const_int(I1, 1) if port.allows_sparse_nodes else None,
            PortTag.Id: md_tuple(*port.id) if port.id else None,
        }
    )


def _node_or_null(*operands: MDOperand) -> MDNode | None:
    return md_tuple(*operands) if operands else None
