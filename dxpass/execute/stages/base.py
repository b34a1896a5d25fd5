"""What the stages share: inputs by semantic, system values and batching."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar, NamedTuple

import numpy as np

from dxpass.dxil.enums import Semantic
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.execute.engine.instructions import Maker
from dxpass.execute.engine.lanes import Array, DType, dtype_of
from dxpass.execute.engine.threads import Handler, Threads
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Bindings
from dxpass.execute.stages.registers import (
    Registers,
    Values,
    as_type,
    can_hold,
    element_dtype,
    keyed_rows,
    semantic_key,
    signature_bytes,
    slot_within,
)
from dxpass.execute.stages.runner import Runner, batches
from dxpass.ir.constants import int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, Module

# What a key starts with if it names a patch constant, or a mesh shader's per-primitive output.
PATCH, PRIMITIVE = "patch.", "primitive."
# The system values that an operation reads, with no signature element in between.
_READ_BY_OPERATION = {
    Op.ViewID: Semantic.ViewID,
    Op.PrimitiveID: Semantic.PrimitiveID,
    Op.DomainLocation: Semantic.DomainLocation,
    Op.SampleIndex: Semantic.SampleIndex,
    Op.Coverage: Semantic.Coverage,
    Op.InnerCoverage: Semantic.InnerCoverage,
    Op.StartVertexLocation: Semantic.StartVertexLocation,
    Op.StartInstanceLocation: Semantic.StartInstanceLocation,
}
_COUNTED = (Semantic.VertexID, Semantic.PrimitiveID)
TRUE = 0xFFFFFFFF
_DEFAULTS = {Semantic.IsFrontFace: TRUE, Semantic.Coverage: 1, Semantic.InnerCoverage: 1}
ELEMENT_READS = (
    *(Op.LoadInput, Op.AttributeAtVertex),
    *(Op.EvalCentroid, Op.EvalSampleIndex, Op.EvalSnapped),
)


def system_key(semantic: Semantic) -> str:
    return semantic_key(f"SV_{semantic.name}")


class Input(NamedTuple):
    """One array that a stage takes. `shape` is what follows the axis of invocations.

    `system_value` is `Arbitrary` unless the pipeline would generate the value. `last_read` is
    the last column that the shader reads, as far as that is known.
    """

    key: str
    shape: tuple[int, ...]
    dtype: DType
    system_value: Semantic = Semantic.Arbitrary
    is_read: bool = True
    last_read: int = 0

    def default(self, items: range) -> Array:
        """An ID counts the invocations. A pixel is covered and faces front. The rest is zero."""
        if self.system_value is Semantic.GroupID:
            return (np.arange(items.start, items.stop)[:, None] * [1, 0, 0]).astype(self.dtype)
        if self.system_value in _COUNTED:
            numbers = np.arange(items.start, items.stop).astype(self.dtype)
            return np.broadcast_to(numbers[:, None], (len(items), *self.shape))
        value = np.array(_DEFAULTS.get(self.system_value, 0)).astype(self.dtype)
        return np.broadcast_to(value, (len(items), *self.shape))


class Invocations(NamedTuple):
    """What the lanes of a batch work on. `items` has each lane's row in `values`.

    Where an item is a patch or primitive, it takes `points` slots of `inputs`.
    """

    values: Values
    items: Array
    inputs: Registers | None = None
    points: int | None = None


class Outputs(Registers):
    """The output signature, with a slot for each lane."""


class ShaderStage(ABC):
    """A shader that is ready to run on arrays.

    An invocation is a vertex, pixel, patch, primitive or group. `run` takes an array for each of
    `inputs` and gives one for all that the stage writes, with invocations along the first axis.
    """

    handlers: ClassVar[Mapping[OpInfo, Handler]]

    def __init__(
        self,
        module: Module,
        entry: EntryPoint,
        bindings: Bindings,
        options: Options,
        stand_in: Maker | None = None,
    ) -> None:
        self.entry = entry
        for element in (element for signature in entry.signatures for element in signature):
            if not can_hold(element):
                shape = f"{element.rows} x {element.columns} {element.component.name}"
                raise error_at(entry.function, f"{element.name} cannot be {shape}")
        self.runner = Runner(
            module, entry, bindings, options, self.handlers, self._others(), stand_in
        )
        self.inputs = list({each.key: each for each in self._inputs()}.values())

    def run(self, values: Values, count: int, first: int = 0) -> Values:
        """A first axis of length 1 stands for all. `first` is the first invocation's number."""
        parts = []
        for batch in batches(count, self.batch_size()):
            items = range(first + batch.start, first + batch.stop)
            given = {each.key: _rows(values, each, batch, items) for each in self.inputs}
            parts.append(self._run_batch(given, items))
        return concatenated(parts)

    def batch_size(self) -> int:
        """How many invocations run at once."""
        return self.runner.batch_size(*self._footprint())

    def calls(self, *ops: OpInfo) -> Iterator[Instruction]:
        if not self.runner.program.operations.isdisjoint(ops):
            for block in self.runner.program.blocks:
                yield from (inst for inst in block.instructions() if op_of(inst) in ops)

    @abstractmethod
    def _run_batch(self, values: Values, items: range) -> Values: ...

    def _others(self) -> list[Function]:
        """The functions that the stage calls besides the entry point."""
        return []

    def _footprint(self) -> tuple[int, int]:
        """The threads that one invocation takes, and the bytes of its inputs and outputs."""
        return 1, sum(map(signature_bytes, self.entry.signatures))

    def _inputs(self) -> list[Input]:
        return [*self._element_inputs(self.entry.signatures.inputs), *self.system_inputs()]

    def _element_inputs(
        self, elements: Iterable[SignatureElement], *points: int, prefix: str = ""
    ) -> Iterator[Input]:
        """`points` is given where an invocation has several vertices, which are never generated."""
        reads = self.calls(Op.LoadPatchConstant) if prefix else self.calls(*ELEMENT_READS)
        read: dict[int | None, int] = {}
        for call in reads:
            id, _, column = map(int_value, call.operands[1:4])
            read[id] = max(read.get(id, 0), column or 0)
        for key, element, _ in keyed_rows(elements):
            system_value = Semantic.Arbitrary if points or prefix else element.system_value
            shape, dtype = (*points, element.columns), element_dtype(element)
            yield Input(
                prefix + key,
                shape,
                dtype,
                system_value,
                element.id in read,
                read.get(element.id, 0),
            )

    def system_inputs(self) -> Iterator[Input]:
        for op, semantic in _READ_BY_OPERATION.items():
            if op in self.runner.program.operations:
                columns, dtype = (3, "f4") if op is Op.DomainLocation else (1, "u4")
                yield Input(system_key(semantic), (columns,), np.dtype(dtype), semantic)

    def _require(self, what: str, number: int, least: int, most: int) -> None:
        if not least <= number <= most:
            message = f"the {what} is {number}, but must be from {least} to {most}"
            raise error_at(self.entry.function, message)


def _rows(values: Values, wanted: Input, batch: range, items: range) -> Array:
    value = values.get(wanted.key)
    if value is None:
        return wanted.default(items)
    if len(value) == 1:
        return np.broadcast_to(value, (len(batch), *value.shape[1:]))
    return value[batch.start : batch.stop]


def concatenated(parts: list[Values]) -> Values:
    if len(parts) < 2:
        return parts[0] if parts else {}
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def lane_items(threads: Threads, count: int, lanes_each: int = 1) -> Array:
    """Which of `count` items each lane works on. Padding counts as the last."""
    return np.minimum(np.arange(threads.count) // lanes_each, count - 1)


def system_handlers(*ops: OpInfo) -> dict[OpInfo, Handler]:
    def reader(key: str) -> Handler:
        def read(threads: Threads, *component: Array) -> Array:
            values, items, _, _ = threads.state(Invocations)
            column = threads.choice(component[0], range(3), "component") if component else 0
            return as_type(values[key][items, column], dtype_of(threads.inst.type))

        return read

    return {op: reader(system_key(_READ_BY_OPERATION[op])) for op in ops}


def _load_input(threads: Threads, id: Array, row: Array, column: Array, point: Array) -> Array:
    _, items, inputs, points = threads.state(Invocations)
    assert inputs is not None
    slots = None if points is None else slot_within(items, point, points)
    return inputs.load(threads, id, row, column, slots)


SIGNATURE_HANDLERS: dict[OpInfo, Handler] = {
    Op.LoadInput: _load_input,
    Op.StoreOutput: lambda threads, *operands: threads.state(Outputs).store(threads, *operands),
    **system_handlers(Op.ViewID),
}
