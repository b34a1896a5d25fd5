"""Checks for the indices of buffers, of arrays of resources, and of arrays in memory.

Each check stands at the access. A compiler may compute an address or make a handle ahead of the
branch that guards it, and that alone does no harm.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from dxpass import Block, Builder, Context, Instruction
from dxpass.analysis import resource_map
from dxpass.dxil import (
    Op,
    Resource,
    ResourceKind,
    RootDescriptor,
    all_root_signatures,
    emit,
    op_of,
)
from dxpass.ir import I32, ArrayType, PointerType, Value, VectorType, int_value, scalar_bits
from dxpass.passes.instrument.log_layout import UNKNOWN, Fault, resource_subject
from dxpass.passes.instrument.log_writer import Check

_Test = tuple[Value, Callable[[Builder], Sequence[Value | int]]]
_UNBOUNDED = 0xFFFFFFFF
_GROUPSHARED = 3
_CBUFFER_ROW = 16
# The parameter that holds the index or the byte address.
_BUFFER_ACCESSES = {
    **dict.fromkeys((Op.BufferLoad, Op.RawBufferLoad, Op.RawBufferVectorLoad), "index"),
    **dict.fromkeys((Op.RawBufferStore, Op.RawBufferVectorStore), "index"),
    **dict.fromkeys((Op.AtomicBinOp, Op.AtomicCompareExchange), "offset0"),
    Op.BufferStore: "coord0",
}
_POINTER_OPERANDS = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}


def bounds_checks(code: list[Instruction], cx: Context) -> Iterator[Check]:
    finder = _Finder(cx)
    for inst in code:
        if inst.opcode in _POINTER_OPERANDS:
            yield from finder.array_checks(inst)
        elif (op := op_of(inst)) and op is not Op.AnnotateHandle:
            yield from finder.descriptor_checks(inst)
            if op in _BUFFER_ACCESSES:
                yield from finder.buffer_checks(inst, op.arg(inst, _BUFFER_ACCESSES[op]))
            elif op is Op.CBufferLoadLegacy:
                yield from finder.cbuffer_checks(inst)
    for label, inst in finder.unchecked.items():
        cx.warning(inst, f"accesses to {label}, are not checked")


class _Finder:
    def __init__(self, cx: Context) -> None:
        self._resources = cx.get(resource_map, cx.module)
        self._arrays: dict[object, Resource] = {
            each.variable: each for each in self._resources.resources
        }
        self._root_descriptors = {
            (parameter.resource_class, parameter.space, parameter.register)
            for stored in all_root_signatures(cx.module)
            for parameter in stored.signature.parameters
            if isinstance(parameter, RootDescriptor)
        }
        self._seen: set[tuple[Value, Block]] = set()
        self.unchecked: dict[str, Instruction] = {}

    def buffer_checks(self, access: Instruction, index: Value) -> Iterator[Check]:
        handle = access.operands[1]
        buffer, bound = self._resources.properties_of(handle), self._resources.resource_of(handle)
        if buffer is None:
            self.unchecked.setdefault("this resource, whose kind is not known", access)
        elif bound and self._is_root_descriptor(bound):
            self.unchecked.setdefault(f"{bound.label}, a root descriptor with no size", access)
        elif buffer.kind is ResourceKind.RawBuffer:
            test = partial(_past_the_bytes, handle, index, _bytes_accessed(access))
            yield Check(access, Fault.BYTE, _subject(bound), test)
        elif buffer.kind in (ResourceKind.StructuredBuffer, ResourceKind.TypedBuffer):
            yield Check(
                access, Fault.ELEMENT, _subject(bound), partial(_past_the_end, handle, index)
            )

    def cbuffer_checks(self, access: Instruction) -> Iterator[Check]:
        _, handle, row = access.operands
        if buffer := self._resources.properties_of(handle):
            rows = -(-buffer.byte_size // _CBUFFER_ROW)
            bound = self._resources.resource_of(handle)
            yield from _index_checks(access, Fault.CBUFFER_ROW, bound, row, rows)

    def descriptor_checks(self, user: Instruction) -> Iterator[Check]:
        """A handle is checked at its first use in each block."""
        for handle in user.operands:
            while isinstance(handle, Instruction) and op_of(handle) is Op.AnnotateHandle:
                handle = handle.operands[1]
            op, array = op_of(handle), self._resources.resource_of(handle)
            if op not in (Op.CreateHandle, Op.CreateHandleFromBinding) or array is None:
                continue
            assert op and isinstance(handle, Instruction)
            if array.size != _UNBOUNDED and (handle, user.parent) not in self._seen:
                self._seen.add((handle, user.parent))
                register, first = op.arg(handle, "index"), array.lower_bound
                yield from _index_checks(user, Fault.DESCRIPTOR, array, register, array.size, first)

    def array_checks(self, access: Instruction) -> Iterator[Check]:
        """This covers a library's arrays of resources too, which are arrays in memory."""
        pointer = access.operands[_POINTER_OPERANDS[access.opcode]]
        is_shared = isinstance(pointer.type, PointerType) and pointer.type.addrspace == _GROUPSHARED
        steps: dict[Instruction, None] = {}
        while isinstance(pointer, Instruction) and pointer not in steps:
            if pointer.opcode not in ("getelementptr", "bitcast", "addrspacecast"):
                break
            steps[pointer] = None
            pointer = pointer.operands[0]
        resource = self._arrays.get(pointer)
        fault = Fault.GROUPSHARED_ARRAY if is_shared else Fault.LOCAL_ARRAY
        fault = Fault.DESCRIPTOR if resource else fault
        for step in steps:
            type = step.value_type
            for index in step.operands[2:]:
                if isinstance(type, ArrayType | VectorType):
                    yield from _index_checks(access, fault, resource, index, type.count)
                    type = type.element
                else:
                    type = type.parts[int_value(index) or 0]

    def _is_root_descriptor(self, resource: Resource) -> bool:
        binding = resource.resource_class, resource.space, resource.lower_bound
        return binding in self._root_descriptors


def _subject(resource: Resource | None) -> int:
    return resource_subject(resource.resource_class, resource.id) if resource else UNKNOWN


def _index_checks(
    access: Instruction,
    fault: Fault,
    resource: Resource | None,
    index: Value,
    count: int,
    first: int = 0,
) -> Iterator[Check]:
    """Against a fixed `count`, where 0 means that there is no bound."""

    def test(b: Builder) -> _Test:
        wide = b.resize(index, I32, signed=True) if scalar_bits(index.type) < 32 else index
        relative = b.offset(wide, -first)
        return b.compare("uge", relative, count), lambda b: [b.resize(relative, I32), count]

    known = int_value(index)
    if count and (known is None or not 0 <= known - first < count):
        yield Check(access, fault, _subject(resource), test)


def _size(b: Builder, handle: Value) -> Value:
    """In bytes for a byte-address buffer, and else in elements."""
    return b.extract_value(emit(b, Op.GetDimensions, handle, None), 0)


def _past_the_end(handle: Value, index: Value, b: Builder) -> _Test:
    size = _size(b, handle)
    return b.compare("uge", index, size), lambda _: [index, size]


def _past_the_bytes(handle: Value, address: Value, length: int, b: Builder) -> _Test:
    size = _size(b, handle)
    # Adding the length to the address could wrap around.
    ends_outside = b.compare("ult", b.binary("sub", size, address), length)
    failed = b.binary("or", b.compare("ugt", address, size), ends_outside)
    return failed, lambda _: [address, size, length]


def _bytes_accessed(access: Instruction) -> int:
    op = op_of(access)
    assert op is not None
    if op in (Op.AtomicBinOp, Op.AtomicCompareExchange):
        return scalar_bits(access.type) // 8
    is_store = "value0" in op.positions
    type = op.arg(access, "value0").type if is_store else access.type.parts[0]
    if "mask" in op.positions:
        count = (int_value(op.arg(access, "mask")) or 0).bit_length()
    else:
        # The oldest load has no mask. What is taken from its result says how much it reads.
        taken = [user.indices[0] for user in access.users if user.indices and user.indices[0] < 4]
        count = type.lanes or max(taken, default=0) + 1
    return count * scalar_bits(type) // 8
