"""Constant buffers: their size, their layout and the loads from them."""

from __future__ import annotations

from collections.abc import Generator
from itertools import pairwise

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.operations.table import Op
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.layout import align_up
from dxpass.ir.module import Module
from dxpass.ir.types import ArrayType, StructType, Type
from dxpass.validate.annotations import Member, struct_annotations
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Fault, Faults, at_most, on_call, on_module
from dxpass.validate.shader import Shader
from dxpass.validate.views import is_array

_MAX_ROWS = 4096
# Where a run of bytes starts and stops, and whose it is.
_Span = tuple[int, int, Member]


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
        self._annotations = struct_annotations(shader.module)
        self._spans: dict[Type, list[_Span]] = {}

    def check(self, struct: Type) -> Faults:
        """Each annotated struct is checked once, which leaves the bytes that it fills."""
        annotation = self._annotations.get(struct)
        if annotation is None or struct in self._spans:
            return
        spans: list[_Span] = []
        for member in annotation.members:
            spans += yield from self._place(member, annotation.size)
        spans.sort(key=lambda span: span[:2])
        for (_, stop, first), (start, _, second) in pairwise(spans):
            if start < stop:
                message = f"'{first.name}' and '{second.name}' share byte {start}; move one"
                yield "Sm.CBufferOffsetOverlap", message, second.node
                spans = []
                break
        self._spans[struct] = spans[: _MAX_ROWS * ROW_BYTES]

    def _place(self, member: Member, room: int) -> Generator[Fault, None, list[_Span]]:
        element, count, start = member.type, 1, member.offset
        while isinstance(element, ArrayType):
            count *= element.count
            element = element.element
        size = self._size(member, element)
        stride = align_up(size, ROW_BYTES)
        stop = start + (count - 1) * stride + size
        if element is not member.type and start % ROW_BYTES:
            message = f"'{member.name}' is an array; start it at a multiple of 16, not {start}"
            yield "Sm.CBufferArrayOffsetAlignment", message, member.node
            return []
        if stop > room:
            message = f"'{member.name}' ends at byte {stop} of {room}; move it, or raise the size"
            yield "Sm.CBufferElementOverflow", message, member.node
            return []
        if element not in self._annotations:
            return [(start, stop, member)] * (size > 0)
        yield from self.check(element)
        starts = [start + index * stride for index in range(min(count, _MAX_ROWS))]
        inner = self._spans[element]
        return [(at + low, at + high, member) for at in starts for low, high, _ in inner]

    def _size(self, member: Member, element: Type) -> int:
        if element in self._annotations:
            return self._annotations[element].size
        if isinstance(element, StructType):
            return (member.matrix[0] - 1) * ROW_BYTES + member.matrix[1] * 4 if member.matrix else 0
        name = member.component.name
        is_half = name.endswith("16") and not self._min_precision
        return (8 if name.endswith("64") else 2 if is_half else 4) * (element.lanes or 1)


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
