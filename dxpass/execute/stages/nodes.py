"""Runs one node of a work graph by itself. The records that it sends on are its outputs.

A handle has a port's number in its top byte. Below that is a node's index in an array of nodes, or
the place of the first of some records.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dxpass.dxil.model.nodes import Launch, NodePort
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.execute.engine.lanes import Array, uniform
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.engine.variables import Variable
from dxpass.execute.ops.thread_ops import barrier
from dxpass.execute.stages import groups
from dxpass.execute.stages.base import Input
from dxpass.execute.stages.groups import GROUP_ID, Groups, GroupStage
from dxpass.execute.stages.registers import Values
from dxpass.execute.stages.structs import Struct
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I8, PointerType, Type, array_type
from dxpass.ir.values import Value

INPUT = "input"
_PORT_SHIFT, _INPUT_PORT = 24, 0xFF
_LOW = (1 << _PORT_SHIFT) - 1
_MAX_RECORDS, _MAX_RECORD_BYTES, _MAX_PORT_BYTES = 256, 1 << 15, 1 << 19
# Each group gets one word for each of these, as an input of the operation's name.
_QUESTIONS = (
    *(Op.GetInputRecordCount, Op.GetRemainingRecursionLevels),
    *(Op.FinishedCrossGroupSharing, Op.NodeOutputIsValid),
)
_PASSING_OPS = (
    *(Op.AnnotateNodeHandle, Op.AnnotateNodeRecordHandle),
    *(Op.IndexNodeHandle, Op.AllocateNodeOutputRecords),
)


class _Records:
    """One port's, with `room` for each group.

    `lengths` has at the first record of each allocation how many it took. `owners` has the thread
    that asked for each, from 1, or 0 for the whole group.
    """

    def __init__(self, threads: Threads, struct: Struct, room: int, given: Array | None) -> None:
        self.struct, self.room, shape = struct, room, (threads.group_count, room + 1)
        unit = int(np.gcd.reduce([4, struct.size, *[x.dtype.itemsize for x in struct.members]]))
        variable = Variable("a node's records", "group", room * struct.size, unit, given, True)
        self.address = threads.variables.add(variable)
        self.counts, self.increments = np.zeros((2, threads.group_count), np.int64)
        self.lengths, self.nodes, self.completed = np.zeros((3, *shape), np.uint32)
        self.owners = np.full(shape, np.iinfo(np.int64).max)

    def outputs(self, threads: Threads, name: str) -> Values:
        """Records have no order, so they are put in that of their threads."""
        order = np.argsort(self.owners[:, : self.room], axis=1, kind="stable")
        at = np.arange(len(order))[:, None], order
        found: dict[str, Array] = {
            f"{name}.count": self.counts[:, None].astype(np.uint32),
            f"{name}.increments": self.increments[:, None],
            f"{name}.node": self.nodes[at],
            f"{name}.completed": self.completed[at],
        }
        if self.struct.size:
            rows = threads.variables.contents(self.address).reshape(len(order), self.room, -1)[at]
            rows[np.arange(self.room) >= self.counts[:, None]] = 0
            found |= self.struct.unpacked(rows)
        return found


class _Node:
    def __init__(self, ports: dict[int, _Records], values: Values) -> None:
        self.ports, self.values = ports, values


def _ports(threads: Threads, handles: Array) -> Iterator[_Records]:
    """Meanwhile `mask` has the threads whose handle is of that port."""
    for port in threads.each(handles >> _PORT_SHIFT):
        if (records := threads.state(_Node).ports.get(port)) is None:
            raise threads.error("the handle is of no input or output of this node")
        yield records


def _askers(threads: Threads, per_thread: Array) -> Array:
    return np.flatnonzero(threads.mask) if per_thread[0] else groups.leaders(threads)


def _allocate(threads: Threads, node: Array, count: Array, per_thread: Array) -> Array:
    firsts = np.zeros(threads.count, np.uint32)
    for records in _ports(threads, node):
        lanes = _askers(threads, per_thread)
        owners, wanted = threads.group[lanes], threads.spread(count)[lanes].astype(np.int64)
        before = wanted.cumsum() - wanted
        starts = records.counts[owners] + before - before[np.searchsorted(owners, owners)]
        if (starts + wanted > records.room).any():
            raise threads.error(f"its group makes over {records.room} records for one output")
        np.add.at(records.counts, owners, wanted)
        each = np.repeat(np.arange(len(lanes)), wanted)
        made = owners[each], starts[each] + np.arange(len(each)) - before[each]
        records.nodes[made] = threads.spread(node)[lanes[each]] & _LOW
        records.owners[made] = (threads.index_in_group[lanes[each]] + 1) * per_thread[0]
        # A handle of no records points past them all.
        starts[wanted == 0] = records.room
        records.lengths[owners, starts] = wanted
        sharers = np.flatnonzero(threads.mask)
        firsts[sharers] = starts[np.searchsorted(lanes, sharers, side="right") - 1]
    return np.asarray(node >> _PORT_SHIFT << _PORT_SHIFT | firsts)


def _record_pointer(threads: Threads, handle: Array, index: Array) -> Array:
    """A record that the handle does not have is outside the variable."""
    pointers = np.zeros(threads.count, np.int64)
    for records in _ports(threads, handle):
        first = np.minimum(handle & _LOW, records.room).astype(np.int64)
        place = np.where(index < records.lengths[threads.group, first], first + index, records.room)
        np.copyto(pointers, records.address + place * records.struct.size, where=threads.mask)
    return pointers


def _complete(threads: Threads, handle: Array) -> None:
    for records in _ports(threads, handle):
        first = threads.spread(np.minimum(handle & _LOW, records.room))
        records.completed[threads.group[threads.mask], first[threads.mask]] = 1


def _increment(threads: Threads, node: Array, count: Array, per_thread: Array) -> None:
    """The low word is the total, and the high one weighs each count by its node's index."""
    for records in _ports(threads, node):
        lanes = _askers(threads, per_thread)
        amounts = count.astype(np.int64) * (1 + ((node & _LOW).astype(np.int64) << 32))
        np.add.at(records.increments, threads.group[lanes], threads.spread(amounts)[lanes])


def _answer(threads: Threads, op: OpInfo) -> Array:
    return np.asarray(threads.state(_Node).values[op.name][threads.group, 0])


def _is_valid(threads: Threads, node: Array) -> Array:
    bit = ((node >> _PORT_SHIFT) + node) % 4
    return np.asarray(_answer(threads, Op.NodeOutputIsValid) >> bit & 1 == 0)


HANDLERS: dict[OpInfo, Handler] = {
    Op.CreateNodeOutputHandle: lambda threads, port: port << _PORT_SHIFT,
    Op.CreateNodeInputRecordHandle: lambda threads, _: uniform(_INPUT_PORT << _PORT_SHIFT),
    Op.IndexNodeHandle: lambda threads, node, index: node & ~np.uint32(_LOW) | node + index & _LOW,
    Op.AnnotateNodeHandle: lambda threads, handle, _: handle,
    Op.AnnotateNodeRecordHandle: lambda threads, handle, _: handle,
    Op.AllocateNodeOutputRecords: _allocate,
    Op.GetNodeRecordPtr: _record_pointer,
    Op.OutputComplete: _complete,
    Op.IncrementOutputCount: _increment,
    Op.NodeOutputIsValid: _is_valid,
    Op.GetInputRecordCount: lambda threads, handle: next(_ports(threads, handle[:1])).lengths[
        threads.group, 0
    ],
    Op.GetRemainingRecursionLevels: lambda threads: _answer(
        threads, Op.GetRemainingRecursionLevels
    ),
    Op.FinishedCrossGroupSharing: lambda threads, _: (
        _answer(threads, Op.FinishedCrossGroupSharing) & 1 == 1
    ),
    Op.BarrierByNodeRecordHandle: lambda threads, _, flags: barrier(threads, flags, True, False),
}


class NodeStage(GroupStage):
    """An invocation is a group, with input records of its own.

    `input.N` is a member of those, as (groups, records, columns). For each output there are
    `output0.count`, `output0.N` and so on. A record that may be written is an output too.
    """

    handlers = groups.HANDLERS | HANDLERS

    def _inputs(self) -> list[Input]:
        state, operations = self.entry.node, self.runner.program.operations
        self._require("number of outputs", len(state.outputs), 0, _INPUT_PORT)
        types: dict[int | None, Type] = {
            _port_of(call.operands[1]): call.type.pointee
            for call in self.calls(Op.GetNodeRecordPtr)
            if isinstance(call.type, PointerType) and call.type.pointee
        }
        ports = dict(enumerate(state.outputs)) | dict(zip([_INPUT_PORT], state.inputs))
        self._layouts = {at: self._layout(at, port, types.get(at)) for at, port in ports.items()}
        inputs = super()._inputs()
        inputs += [Input(op.name, (1,), np.dtype("u4")) for op in _QUESTIONS if op in operations]
        if _INPUT_PORT in ports:
            struct, room = self._layouts[_INPUT_PORT]
            inputs += [Input(x.key, (room, *x.shape), x.dtype) for x in struct.members]
        return inputs

    def _layout(self, number: int, port: NodePort, type: Type | None) -> tuple[Struct, int]:
        """The port's record, and how many of them a group has room for."""
        self._require("size of a record", port.record.size, 0, _MAX_RECORD_BYTES)
        type = type or array_type(I8, port.record.size)
        layout = self.runner.program.layout
        self._require(f"size of {type}", layout.sizes.size_of(type), 0, _MAX_RECORD_BYTES)
        struct = Struct(layout, type, _port_name(number))
        if number == _INPUT_PORT:
            room = port.max_records if self.entry.node.launch is Launch.coalescing else 1
        else:
            # Generated inputs may ask for more records than the node declares.
            room = max(_MAX_RECORDS, 4 * self.runner.launch.group_size)
        return struct, max(1, min(room, _MAX_PORT_BYTES // max(1, struct.size), 16 * _MAX_RECORDS))

    def _footprint(self) -> tuple[int, int]:
        sizes = [room * (8 * struct.size + 32) for struct, room in self._layouts.values()]
        return self.runner.launch.group_size, sum(sizes)

    def _run_batch(self, values: Values, items: range) -> Values:
        ids = Groups(self.runner, values[GROUP_ID])
        with self.runner.start(ids.thread_count, ids.roster, ids) as threads:
            ports = {
                number: self._input_records(threads, values)
                if number == _INPUT_PORT
                else _Records(threads, struct, room, None)
                for number, (struct, room) in self._layouts.items()
            }
            threads.attach(_Node(ports, values))
            self.runner.call(threads, self.runner.function)
            outputs: Values = {}
            for number, records in ports.items():
                outputs |= records.outputs(threads, _port_name(number))
        return outputs

    def _input_records(self, threads: Threads, values: Values) -> _Records:
        (struct, room), count = self._layouts[_INPUT_PORT], threads.group_count
        given = {x.key: values[x.key].reshape(count * room, *x.shape) for x in struct.members}
        rows = struct.packed(given, count * room).reshape(count, room * struct.size)
        records = _Records(threads, struct, room, rows)
        missing = values.get(Op.GetInputRecordCount.name, np.zeros((1, 1), np.uint32))[:, 0]
        records.lengths[:, 0] = records.counts[:] = room - missing % room
        return records


def _port_name(number: int) -> str:
    return INPUT if number == _INPUT_PORT else f"output{number}"


def _port_of(handle: Value) -> int | None:
    while isinstance(handle, Instruction) and op_of(handle) in _PASSING_OPS:
        handle = handle.operands[1]
    if isinstance(handle, Instruction) and op_of(handle) is Op.CreateNodeOutputHandle:
        return int_value(handle.operands[1])
    return _INPUT_PORT if op_of(handle) is Op.CreateNodeInputRecordHandle else None
