"""Constant buffers: their size, their layout and the loads from them."""

from __future__ import annotations

from collections.abc import Generator
from itertools import pairwise

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.layout.rows import array_size, element_stride, matrix_size, scalar_size
from dxpass.dxil.model.annotations import FieldAnnotation, annotation_lists, struct_annotations
from dxpass.dxil.operations.table import Op
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.ir.types import ArrayType, StructType, Type
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Fault, Faults, at_most, on_call, on_module
from dxpass.validate.shader import Shader
from dxpass.validate.views import is_array

_MAX_ROWS = 4096
# Where a run of bytes starts and stops, and whose it is.
_Span = tuple[int, int, FieldAnnotation]


@on_module
def constant_buffers_are_laid_out(module: Module, shader: Shader) -> Faults:
    layouts = _Layouts(shader)
    for resource in shader.table[ResourceClass.CBV]:
        struct, most = resource.element_type, _MAX_ROWS * ROW_BYTES
        is_many = resource.size != 1
        if not isinstance(struct, StructType) or (is_many and not is_array(resource)):
            wanted = "an array of structs" if is_many else "a struct"
            message = f"make the type of {resource.label} {wanted}"
            yield "Sm.CBufferTemplateTypeMustBeStruct", message, resource.node
        elif resource.byte_size > most:
            what = f"the size of {resource.label}"
            for name, message, *_ in at_most("Sm.CBufferSize", what, resource.byte_size, most):
                yield name, message, resource.node
        else:
            yield from layouts.check(struct)


class _Layouts:
    def __init__(self, shader: Shader) -> None:
        self._min_precision = shader.min_precision
        self._annotations = struct_annotations(shader.module, annotation_lists(shader.module))
        self._spans: dict[Type, list[_Span]] = {}

    def check(self, struct: Type) -> Faults:
        """Each annotated struct is checked once, which leaves the bytes that it fills."""
        annotation = self._annotations.get(struct)
        if annotation is None or struct in self._spans:
            return
        spans: list[_Span] = []
        for type, member in zip(struct.parts, annotation.fields):
            spans += yield from self._place(type, member, annotation.size)
        spans.sort(key=lambda span: span[:2])
        for (_, stop, first), (start, _, second) in pairwise(spans):
            if start < stop:
                message = f"'{first.name}' and '{second.name}' share byte {start}; move one"
                yield "Sm.CBufferOffsetOverlap", message, _node(second)
                spans = []
                break
        self._spans[struct] = spans[: _MAX_ROWS * ROW_BYTES]

    def _place(
        self, type: Type, member: FieldAnnotation, room: int
    ) -> Generator[Fault, None, list[_Span]]:
        element, count, start = type, 1, member.offset or 0
        while isinstance(element, ArrayType):
            count *= element.count
            element = element.element
        size = self._size(member, element)
        stride, stop = element_stride(size), start + array_size(count, size)
        if element is not type and start % ROW_BYTES:
            message = f"'{member.name}' is an array; start it at a multiple of 16, not {start}"
            yield "Sm.CBufferArrayOffsetAlignment", message, _node(member)
            return []
        if stop > room:
            message = f"'{member.name}' ends at byte {stop} of {room}; move it, or raise the size"
            yield "Sm.CBufferElementOverflow", message, _node(member)
            return []
        if element not in self._annotations:
            return [(start, stop, member)] if size > 0 else []
        yield from self.check(element)
        starts = [start + index * stride for index in range(min(count, _MAX_ROWS))]
        inner = self._spans[element]
        return [(at + low, at + high, member) for at in starts for low, high, _ in inner]

    def _size(self, member: FieldAnnotation, element: Type) -> int:
        if element in self._annotations:
            return self._annotations[element].size
        if isinstance(element, StructType):
            # The validator takes every matrix to have four-byte elements.
            return matrix_size(*member.matrix, 4) if member.matrix else 0
        bits = next((n for n in (16, 64) if member.component.name.endswith(str(n))), 32)
        return scalar_size(bits, not self._min_precision) * (element.lanes or 1)


def _node(member: FieldAnnotation) -> MDNode | None:
    return None if member.record is None else member.record.node


@on_call(Op.CBufferLoad, Op.CBufferLoadLegacy)
def constant_load_is_in_bounds(call: Call, shader: Shader) -> Faults:
    view, by_row = shader.accessed(call), call.op is Op.CBufferLoadLegacy
    index = call.number("regIndex" if by_row else "byteOffset")
    if view.resource_class is not ResourceClass.CBV:
        name = WARNING if index is None else "Instr.CBufferClassForCBufferHandle"
        yield name, f"{call.op} is given {view}; pass a constant buffer"
    elif index is not None and view.byte_size:
        offset = index * (ROW_BYTES if by_row else 1)
        if offset >= view.byte_size:
            # DXC's validator compares signed 32-bit numbers.
            caught = view.byte_size <= offset % 2**32 < 2**31
            name = "Instr.CBufferOutOfBound" if caught else WARNING
            yield name, f"byte {offset} is past the buffer's {view.byte_size}; read within it"
