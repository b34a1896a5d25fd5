"""Gives each variable a legal form, and rewrites what uses it."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.dxil.enums import MAX_NATIVE_LANES
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Global, GlobalVariable, Module
from dxpass.ir.types import (
    I8,
    I16,
    ArrayType,
    PointerType,
    Type,
    array_type,
    innermost,
    scalar_bits,
)
from dxpass.ir.values import Argument, Value
from dxpass.passes.legalize.memory._storage.addresses import Addresses, Uses, accessed_pointer
from dxpass.passes.legalize.memory._storage.contents import collapsed, holds_handles
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.pieces import lane_starts
from dxpass.passes.legalize.memory._storage.pointees import attribute_type
from dxpass.passes.legalize.memory._storage.pointer_uses import simplify_uses
from dxpass.passes.legalize.memory._storage.shapes import Shape, Shapes, width_of
from dxpass.passes.legalize.memory._storage.transfers import (
    Storage,
    Transfers,
    parts_of,
    stored_type,
)
from dxpass.passes.legalize.memory.flatten_memory.columns import Columns
from dxpass.passes.legalize.memory.flatten_memory.parameters import parameter_type
from dxpass.passes.legalize.memory.flatten_memory.replacements import (
    Variable,
    collapsed_initializer,
    move_declaration,
    move_lifetime_marker,
    new_variable,
    part_initializer,
)
from dxpass.passes.legalize.memory.flatten_memory.variable_storage import TypedVariable
from dxpass.rewrite.locals.debug_info import find_declarations
from dxpass.rewrite.symbols import erase_symbols


class _Usage:
    """The uses of one root, by kind. An escape hands the pointer itself on, as to a function."""

    def __init__(self, root: Value, addresses: Addresses) -> None:
        uses = Uses(root)
        self.steps = uses.steps
        self.accesses: list[tuple[Instruction, Offset]] = []
        self.markers: list[Instruction] = []
        self.escapes: list[Instruction] = []
        for end in uses.ends:
            pointer = accessed_pointer(end)
            source, offset = addresses.trace(pointer) if pointer else (None, Offset())
            if source is root:
                self.accesses.append((end, offset))
            else:
                (self.markers if end.intrinsic in LIFETIME_MARKERS else self.escapes).append(end)


class Flattening:
    def __init__(self, module: Module, cx: Context) -> None:
        self._module = module
        self._cx = cx
        self._addresses = Addresses(module)
        self._layout = self._addresses.layout
        self._shapes = Shapes(self._layout)
        self._transfers = Transfers(self._layout)
        self._native_vectors = target_of(module).has_native_vectors
        self._native_16bit = module.typed_pointers or has_native_16bit(module)
        self._declarations = find_declarations(module)
        self._leftovers: list[Value] = []
        self._padding_stores: list[Instruction] = []
        self._replaced: dict[Variable, list[Variable]] = {}

    def run(self, roots: list[Value]) -> None:
        if self._module.typed_pointers:
            roots = [root for root in roots if not self._is_shared_as_it_is(root)]
        for root in dict.fromkeys([*roots, *simplify_uses(self._module, roots, self._shape)]):
            usage = _Usage(root, self._addresses)
            self._leftovers += usage.steps
            if isinstance(root, Argument):
                self._check_parameter(root, usage)
                spans = self._spans(usage)
                self._keep_type(root, parameter_type(root, spans, self._layout), usage)
            elif isinstance(root, GlobalVariable | Instruction) and self._type_of(root):
                self._flatten(root, usage)
        self._cx.count("accesses rewritten", self._transfers.rewrite())
        self._leftovers += [item for store in self._padding_stores for item in store.operands]
        erase_all(self._padding_stores)
        erase_if_dead(*self._leftovers)
        self._retire()

    def _is_shared_as_it_is(self, root: Value) -> bool:
        """DXIL that passes a variable on relies on its type."""
        ends = Uses(root).ends
        return any(end.callee and end.intrinsic not in LIFETIME_MARKERS for end in ends)

    def _check_parameter(self, parameter: Argument, usage: _Usage) -> None:
        for access, _ in usage.accesses:
            if access.opcode == "load" and holds_handles(access.type):
                message = f"@{parameter.function.name} takes a resource as a parameter"
                raise error_at(access, f"{message}, which an exported function cannot do in DXIL")

    def _type_of(self, root: Value) -> Type | None:
        if isinstance(root, GlobalVariable):
            return root.value_type
        if not isinstance(root, Instruction) or root.opcode != "alloca":
            return attribute_type(root) if isinstance(root, Argument) else None
        count = int_value(root.operands[0]) if root.operands else 1
        if count is None:
            raise error_at(root, "DXIL has no alloca whose size is known only at run time")
        return root.value_type if count == 1 else array_type(root.value_type, count)

    def _shape(self, root: Value) -> Shape | None:
        """An array of bytes says nothing about what it holds."""
        type = self._type_of(root)
        return self._shapes.of(type) if type and innermost(type) is not I8 else None

    def _spans(self, usage: _Usage) -> list[tuple[Offset, Type]]:
        return [
            (offset + start, stored_type(type, self._layout))
            for access, offset in usage.accesses
            for start, type, _ in parts_of(access, self._layout)
        ]

    def _flatten(self, old: Variable, usage: _Usage) -> None:
        type = self._type_of(old)
        assert type is not None
        if isinstance(old, GlobalVariable) and not old.type.addrspace and old.initializer:
            old.update(linkage="internal")
        element = innermost(type)
        is_foreign = isinstance(old, GlobalVariable) and not (old.type.addrspace or old.initializer)
        if is_foreign:
            self._keep_type(old, type, usage)
        elif usage.escapes or self._stays_whole(element, usage):
            self._collapse(old, type, usage)
        else:
            self._split(old, type, usage)

    def _stays_whole(self, element: Type, usage: _Usage) -> bool:
        """A vector does if the target has it, and no run-time offset may fall inside a lane."""
        if not (self._native_vectors and 1 < element.lanes <= MAX_NATIVE_LANES and usage.accesses):
            return False
        if scalar_bits(element) not in (16, 32, 64):
            return False
        by_lane = all(offset.period % width_of(element) == 0 for _, offset in usage.accesses)
        return by_lane and (self._native_16bit or element.scalar is not I16)

    def _collapse(self, old: Variable, type: Type, usage: _Usage) -> None:
        """Keep the elements, but in an array of one dimension at most."""
        element, type, new = innermost(type), collapsed(type), old
        if type is not old.value_type:
            new = new_variable(old, type, old.name)
            if isinstance(old, GlobalVariable):
                new.update(initializer=collapsed_initializer(old, type))
            size = self._layout.size_of(type)
            self._replace(old, usage, [(new, 0, size)], size)
        elif scalar_bits(element) and old.align != width_of(element):
            old.update(align=width_of(element))
        self._keep_type(new, type, usage, old)

    def _keep_type(self, root: Value, type: Type, usage: _Usage, old: Value | None = None) -> None:
        storage = TypedVariable(root, type, self._shapes.of(type))
        self._add(usage, storage)
        for escape in usage.escapes:
            site, operands = Builder.before(escape), list(escape.operands)
            for index, operand in enumerate(operands):
                source, offset = self._addresses.trace(operand)
                if isinstance(operand.type, PointerType) and source is (old or root):
                    pointer = storage.outermost_pointer(site, offset)
                    if pointer.type is not operand.type and not self._module.typed_pointers:
                        pointer = site.cast("addrspacecast", pointer, operand.type)
                    operands[index] = site.cast("bitcast", pointer, operand.type)
            escape.set_operands(operands)

    def _drop_unread_padding(self, variable: Variable, usage: _Usage) -> None:
        """Copies move the bytes between members too. Those need no room if nothing reads them."""
        type = self._type_of(variable)
        if type is None or not self._has_padding(type):
            return
        shape, padding_stores = self._shapes.of(type), dict[Instruction, None]()
        for access, offset in usage.accesses:
            holders = {
                holder
                for start, part, _ in parts_of(access, self._layout)
                for lane in lane_starts(offset.constant + start, part, self._layout)
                for at in range(lane, lane + width_of(part))
                for holder, _, _ in shape.hits(at, offset.period)
            }
            if None in holders and access.opcode != "store":
                return
            if holders == {None}:
                padding_stores[access] = None
        usage.accesses = [pair for pair in usage.accesses if pair[0] not in padding_stores]
        self._padding_stores += padding_stores

    def _has_padding(self, type: Type) -> bool:
        element = innermost(type)
        if scalar_bits(element) and element.lanes != 3:
            return False
        return any(holder is None for holder, _, _ in self._shapes.of(type).hits(0, 1))

    def _split(self, old: Variable, type: Type, usage: _Usage) -> None:
        self._drop_unread_padding(old, usage)
        size, element = self._layout.size_of(type), innermost(type).scalar
        count = _scalar_count(collapsed(type))
        dense = (
            scalar_bits(element) in (16, 32, 64) and count * self._layout.size_of(element) == size
        )
        has_atomics = any(end.opcode not in ("load", "store") for end, _ in usage.accesses)
        spans = self._spans(usage)
        if has_atomics and any(type.scalar is not element for _, type in spans):
            dense = False
        columns = Columns(
            size, element if dense else None, spans, self._layout, native_16bit=self._native_16bit
        )
        self._add(usage, columns)
        parts = columns.parts
        if dense and [part.type for part in parts] == [old.value_type]:
            parts[0].variable = old
            if old.align < width_of(element):
                old.update(align=width_of(element))
            return
        pieces = []
        for number, part in enumerate(parts):
            name = old.name if len(parts) == 1 else f"{old.name}.{number}"
            part.variable = new = new_variable(old, part.type, name)
            if isinstance(old, GlobalVariable):
                new.update(initializer=part_initializer(old, columns, part, self._layout))
            length = part.count * self._layout.size_of(part.held)
            last = (part.rows - 1) * columns.period + part.starts[-1]
            in_order = last + self._layout.size_of(part.scalar) - part.starts[0] == length
            pieces.append((new, part.starts[0], length if in_order else 0))
        self._replace(old, usage, pieces, size)

    def _add(self, usage: _Usage, storage: Storage) -> None:
        for access, offset in usage.accesses:
            self._transfers.add(access, storage, offset)

    def _replace(
        self, old: Variable, usage: _Usage, pieces: list[tuple[Variable, int, int]], size: int
    ) -> None:
        """Each piece is a new variable, and which bytes it holds if they are still in order."""
        self._replaced[old] = [variable for variable, _, _ in pieces]
        for marker in usage.markers:
            move_lifetime_marker(marker, self._replaced[old], self._layout)
        for declaration in self._declarations.get(old, ()):
            move_declaration(declaration, [piece for piece in pieces if piece[2]], size)
        self._cx.count("variables replaced")

    def _retire(self) -> None:
        heirs: dict[GlobalVariable, GlobalVariable] = {}
        unheired: list[Global] = []
        for old, new in self._replaced.items():
            if isinstance(old, Instruction):
                erase_if_dead(old)
            elif len(new) == 1 and isinstance(new[0], GlobalVariable):
                new[0].update(metadata=old.metadata)
                heirs[old] = new[0]
            else:
                unheired.append(old)
        if heirs:
            self._module.replace_globals(dict(heirs.items()))
        for variable, heir in heirs.items():
            self._module.erase(variable)
            self._module.rename(heir, variable.name)
        if unheired:
            erase_symbols(self._module, unheired)


def _scalar_count(type: Type) -> int:
    return (type.count if isinstance(type, ArrayType) else 1) * (innermost(type).lanes or 1)
