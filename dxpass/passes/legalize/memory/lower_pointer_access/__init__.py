"""Turns accesses through pointers into resources into calls on their handles."""

from __future__ import annotations

from dxpass.analysis.handles import POINTER_INTRINSICS
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.buffer_layout import BufferLayout
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.constants import int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.inventory import instructions_in
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Module
from dxpass.ir.types import (
    I8,
    I32,
    VOID,
    ArrayType,
    PointerType,
    StructType,
    TargetType,
    Type,
    scalar_bits,
)
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.addresses import (
    CHOICES,
    Addresses,
    Uses,
    accessed_pointer,
)
from dxpass.passes.legalize.memory._storage.buffer_storage import (
    PackedShapes,
    RawBuffer,
    StructuredElement,
    TypedBuffer,
)
from dxpass.passes.legalize.memory._storage.cbuffer_storage import (
    ConstantBuffer,
    RowShapes,
    placed_members,
)
from dxpass.passes.legalize.memory._storage.interlocked import lower_interlocked
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.pointer_uses import simplify_uses
from dxpass.passes.legalize.memory._storage.resource_roots import handle_locals, is_target
from dxpass.passes.legalize.memory._storage.shapes import Shape, Shapes
from dxpass.passes.legalize.memory._storage.transfers import Transfers

_WIDEST_ACCESS = 4


@module_pass("lower-pointer-access", applies_to="modern")
def lower_pointer_access(module: Module, cx: Context) -> None:
    """Turn loads, stores, copies and atomics through a resource's pointer into resource calls.

    Offsets move from clang's data layout to the buffer's own. A choice among handles becomes a
    choice of the index in one binding call; a choice among different resources is an error.
    """
    for call in module.intrinsic_calls(*POINTER_INTRINSICS):
        if not isinstance(call.type, PointerType):
            raise error_at(call, f"{call.intrinsic} gives a pointer, not {call.type}")
    lower_interlocked(module)
    _resolve_handles(module, cx)
    for load in module.intrinsic_calls("llvm.dx.resource.load.rawbuffer"):
        is_addressed = [arg.type for arg in load.args[1:]] == [I32, I32]
        if is_addressed and isinstance((*load.type.parts, VOID)[0], ArrayType | StructType):
            from dxpass.passes.legalize.memory.lower_pointer_access.aggregate_loads import (
                split_aggregate_load,
            )

            split_aggregate_load(load)
    if not module.intrinsic_calls(*POINTER_INTRINSICS):
        return
    resources = _Resources(module)
    simplify_uses(
        module,
        module.intrinsic_calls(*POINTER_INTRINSICS),
        resources.shape,
        _WIDEST_ACCESS,
        keeps_gaps=False,
    )
    _resolve_handles(module, cx)

    addresses = Addresses(module)
    transfers = Transfers(addresses.layout)
    leftovers: list[Value] = []
    for pointer in module.intrinsic_calls(*POINTER_INTRINSICS):
        storage, base = resources.storage(pointer)
        uses = Uses(pointer)
        leftovers += [pointer, *uses.steps]
        for end in uses.ends:
            address = accessed_pointer(end)
            root, offset = addresses.trace(address) if address else (None, base)
            if root is pointer:
                transfers.add(end, storage, base + offset)
            elif end.intrinsic in LIFETIME_MARKERS:
                end.erase()
            else:
                user = f"@{end.callee.name}" if end.callee else f"this {end.opcode}"
                cx.error(end, f"{user} takes a pointer into a resource, which DXIL does not have")
    cx.raise_errors()
    cx.count("accesses lowered", transfers.rewrite())
    for type, pointer in resources.unexplained_bytes():
        cx.warning(
            pointer,
            f"the byte members of {type} are laid out as bit-fields; if one stands for an empty "
            "struct, remove that member, since DXC gives it no room",
        )
    erase_if_dead(*leftovers)
    module.erase_uncalled(
        [f for f in module.functions.values() if f.intrinsic in POINTER_INTRINSICS]
    )


def _resolve_handles(module: Module, cx: Context) -> None:
    locals = handle_locals(module)
    if locals:
        shapes = Shapes(DataLayout.of(module))
        known: dict[Value, Shape] = {local: shapes.of(local.value_type) for local in locals}
        simplify_uses(module, locals, known.get)
    choices = [i for i in instructions_in(module, *CHOICES) if isinstance(i.type, TargetType)]
    if choices or locals:
        from dxpass.passes.legalize.memory.lower_pointer_access.handle_choices import (
            resolve_handle_choices,
        )

        resolve_handle_choices(module, cx, choices, locals)


class _Resources:
    def __init__(self, module: Module) -> None:
        self._layout = DataLayout.of(module)
        self._plain = Shapes(self._layout)
        self._packed = PackedShapes(self._layout, BufferLayout.of(module))
        self._rows = RowShapes(self._layout)
        # Each element type of a structured buffer, with the first pointer into one.
        self._elements: dict[Type, tuple[StructuredElement, Instruction]] = {}

    def shape(self, root: Value) -> Shape | None:
        if not isinstance(root, Instruction) or root.intrinsic not in POINTER_INTRINSICS:
            return None
        storage, base = self.storage(root)
        if isinstance(storage, TypedBuffer):
            return self._plain.of(storage.element)
        return None if base.constant or base.terms else storage.shape

    def storage(
        self, pointer: Instruction
    ) -> tuple[RawBuffer | TypedBuffer | ConstantBuffer, Offset]:
        """What a pointer call leads to, and how far into that it points."""
        handle = pointer.args[0].type if pointer.args else VOID
        if not isinstance(handle, TargetType) or not handle.types:
            raise error_at(pointer, f"{handle} has no contents to point to")
        contents, indices = handle.types[0], [arg.type for arg in pointer.args[1:]]
        if handle.name == "dx.CBuffer" and indices in ([], [I32]):
            return self._cbuffer(pointer, handle)
        if handle.name == "dx.RawBuffer" and indices == [I32]:
            element = None if contents in (I8, VOID) else self._element(pointer, contents)
            return RawBuffer(pointer, element), Offset()
        if [index.scalar for index in indices] != [I32] or scalar_bits(contents) < 16:
            raise error_at(pointer, f"{pointer.intrinsic} cannot address an element of {handle}")
        return TypedBuffer(pointer, contents), Offset()

    def _element(self, pointer: Instruction, type: Type) -> StructuredElement:
        if type not in self._elements:
            self._elements[type] = StructuredElement(type, self._packed), pointer
        return self._elements[type][0]

    def unexplained_bytes(self) -> list[tuple[Type, Instruction]]:
        """The element types whose byte members no access has shown to be bit-fields."""
        return [
            (type, pointer)
            for type, (element, pointer) in self._elements.items()
            if self._packed.packed.has_bytes(type) and not element.uses_bit_fields
        ]

    def _cbuffer(self, pointer: Instruction, handle: TargetType) -> tuple[ConstantBuffer, Offset]:
        """A second argument is the byte offset of a member."""
        contents, given = handle.types[0], pointer.args[1:]
        start = int_value(given[0]) if given else 0
        if not is_target(contents, "dx.Layout"):
            base = Offset(0, ((given[0], 1),), True) if start is None else Offset(start)
            return ConstantBuffer(pointer, self._plain.of(contents), Offset()), base
        member = dict(placed_members(contents, self._layout)).get(start or 0) if given else contents
        if start is None or member is None:
            raise error_at(pointer, "no member of the constant buffer starts at this offset")
        return ConstantBuffer(pointer, self._rows.of(member), Offset(start)), Offset()
