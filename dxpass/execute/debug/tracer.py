"""Follows the lanes that a `Trace` asks for. It only looks on, so the run is the same."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dxpass.analysis.handles import loaded_variable
from dxpass.analysis.pointers import base_of
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.signature_access import SIGNATURE_OF, STORES
from dxpass.execute.debug.source_variables import Field, Piece, described, global_pieces
from dxpass.execute.debug.trace import Recorder, TraceStep
from dxpass.execute.debug.values import of_lane, spelled
from dxpass.execute.engine.lanes import is_object
from dxpass.execute.engine.layout import Layout
from dxpass.execute.engine.threads import Threads
from dxpass.execute.resources.views import Slot
from dxpass.execute.stages.registers import row_semantics
from dxpass.ir.constants import Constant, ConstantExpr, Undef
from dxpass.ir.diagnostics import Location, source_chain
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, GlobalVariable, Module
from dxpass.ir.text.operand_printer import OperandPrinter
from dxpass.ir.types import VOID, PointerType, Type
from dxpass.ir.values import Value

_RESOURCE_STORES = (
    *(Op.BufferStore, Op.RawBufferStore, Op.RawBufferVectorStore),
    *(Op.TextureStore, Op.TextureStoreSample),
)
_ATOMICS = (Op.AtomicBinOp, Op.AtomicCompareExchange, Op.BufferUpdateCounter)
# With -Od, DXC loads from this to mark a statement that left no code of its own.
_MARKER = "dx.nothing"


class _Assignment(NamedTuple):
    location: Location
    value: Value
    piece: Piece


class _Lane:
    """One traced thread. `known` has the values that it has computed."""

    def __init__(self, number: int, name: str, steps: list[TraceStep]) -> None:
        self.number, self.name, self.steps = number, name, steps
        self.known: dict[Value, Any] = {}


class _Lanes(list[_Lane]):
    pass


class Tracer:
    """With debug info it shows variables and effects, and without it every instruction."""

    def __init__(self, recorder: Recorder, module: Module, entry: EntryPoint, layout: Layout):
        self._recorder, self._module, self._entry, self._layout = recorder, module, entry, layout
        self._has_variables = any(module.intrinsic_calls("llvm.dbg.value", "llvm.dbg.declare"))
        self._assignments: dict[Block, dict[Instruction | None, list[_Assignment]]] = {}
        self._memory = global_pieces(module)
        for call in module.intrinsic_calls("llvm.dbg.declare"):
            if found := described(call):
                self._memory.setdefault(*found)

    @cached_property
    def _names(self) -> OperandPrinter:
        """As the module prints them."""
        names = OperandPrinter(self._module, {})
        for function in self._module.definitions():
            names.enter(function)
        return names

    def enter(self, threads: Threads, block: Block, values: dict[Value, Any]) -> bool:
        """Whether a traced thread is about to run this block."""
        lanes = self._running(threads)
        for lane in lanes:
            for value in (*block.function.args, *block.phis()):
                lane.known[value] = of_lane(values[value], lane.number)
            for phi in () if self._has_variables else block.phis():
                self._show_result(lane, phi, "")
            self._show_assignments(lane, block, None)
        return bool(lanes)

    def before(self, threads: Threads, operands: Sequence[Any]) -> None:
        """An effect shows first, as it may fail, end the thread or run other shaders."""
        inst = threads.inst
        if inst.opcode != "store" and not (inst.type is VOID and op_of(inst)):
            return
        for lane in self._running(threads):
            given = [of_lane(each, lane.number) for each in operands]
            if op := op_of(inst):
                self._show_effect(threads, lane, op, given)
            else:
                self._show_store(lane, inst, *given)

    def after(
        self, threads: Threads, inst: Instruction, operands: Sequence[Any], result: Any
    ) -> None:
        for lane in self._running(threads):
            if inst.type is not VOID:
                lane.known[inst] = of_lane(result, lane.number)
                if not self._has_variables or op_of(inst) in _ATOMICS:
                    given = [of_lane(each, lane.number) for each in operands]
                    self._show_result(lane, inst, f"{self._call(threads, inst, given)} = ")
            self._show_assignments(lane, inst.parent, inst)

    def _running(self, threads: Threads) -> list[_Lane]:
        """A helper lane is not the pixel itself, and a discarded pixel is done."""
        if self._recorder.is_full:
            return []
        if not threads.has(_Lanes):
            threads.attach(self._select(threads))
        helper = threads.helper
        return [
            lane
            for lane in threads.state(_Lanes)
            if threads.mask[lane.number] and (helper is None or not helper[lane.number])
        ]

    def _select(self, threads: Threads) -> _Lanes:
        lanes, roster = np.flatnonzero(threads.real), threads.roster
        for ids, wanted in zip((*roster.ids(lanes), 0, 0), self._recorder.ids):
            lanes = np.where(ids == wanted, lanes, -1)
        resumes = roster.numbers is not None
        return _Lanes(
            _Lane(lane, threads.name(lane), self._recorder.begin(resumes=resumes))
            for lane in lanes[lanes >= 0].tolist()
        )

    def _add(self, lane: _Lane, at: Location, name: str, value: Any, text: str = "") -> None:
        step = TraceStep(lane.name, at, name, value, text or f"{name} = {spelled(value)}")
        self._recorder.add(lane.steps, step)

    def _place(self, inst: Instruction) -> Location:
        """Its line of HLSL, or else its line of IR if the module was text."""
        if chain := source_chain(inst):
            return chain[0]._replace(column=0)
        has_line = inst.line and self._module.source_lines
        return Location(self._module.origin, inst.line) if has_line else Location()

    def _show_result(self, lane: _Lane, inst: Instruction, how: str) -> None:
        is_resource = any(op_of(user) is Op.CreateHandleForLib for user in inst.users)
        if not (isinstance(inst.type, PointerType) or is_object(inst.type) or is_resource):
            name, value = self._names[inst], lane.known[inst]
            text = f"{name} = {how}{spelled(value)}"
            shown = text.removeprefix(f"{name} = ") if self._has_variables else text
            self._add(lane, self._place(inst), name, value, shown)

    def _call(self, threads: Threads, inst: Instruction, given: list[Any]) -> str:
        op = op_of(inst)
        name = str(op or (inst.callee.name if inst.callee else f"{inst.opcode} {inst.predicate}"))
        if inst.opcode == "extractvalue":
            return f"extractvalue({', '.join(map(str, inst.indices))})"
        words = [
            self._operand(threads, operand, value)
            for operand, value in zip(inst.operands[1:] if op else inst.operands, given)
            if not isinstance(operand, Undef)
        ]
        return f"{name.rstrip()}({', '.join(words)})"

    def _operand(self, threads: Threads, operand: Value, value: Any) -> str:
        if isinstance(operand.type, PointerType):
            return self._base_name(base_of(operand))
        if str(operand.type) != "%dx.types.Handle":
            return "..." if is_object(operand.type) else spelled(value)
        known = threads.launch.descriptors.known
        descriptor = known[value] if 0 <= value < len(known) else None
        if descriptor is None:
            return "undef"
        slot, resource, _ = descriptor
        for declared in threads.launch.descriptors.declared:
            if resource and resource.name and declared.name == resource.name:
                index = slot.number - Slot.first_of(declared).number
                return declared.name if declared.size == 1 else f"{declared.name}[{index}]"
        return str(slot)

    def _base_name(self, base: Value) -> str:
        if base in self._memory:
            return self._memory[base].name
        return "..." if isinstance(base, ConstantExpr) else self._names[base]

    def _show_effect(self, threads: Threads, lane: _Lane, op: OpInfo, given: list[Any]) -> None:
        inst, at = threads.inst, self._place(threads.inst)
        if op in STORES:
            id, row, column, value, *index = given
            for element in self._entry.signatures[SIGNATURE_OF[op]]:
                if element.id == id and 0 <= row < element.rows and 0 <= column < element.columns:
                    name = row_semantics(element)[row] + "".join(f"[{each}]" for each in index)
                    axis = f".{'xyzw'[column]}" if element.columns > 1 else ""
                    self._add(lane, at, name + axis, value)
        elif op in _RESOURCE_STORES:
            defined = [
                (parameter.name, value)
                for parameter, operand, value in zip(op.parameters, inst.operands[1:], given)
                if not isinstance(operand, Undef) and parameter.name not in ("mask", "alignment")
            ]
            values = tuple(value for name, value in defined if name.startswith("value"))
            place = [str(value) for name, value in defined[1:] if not name.startswith("value")]
            is_buffer = op not in (Op.TextureStore, Op.TextureStoreSample)
            offset = place.pop() if is_buffer and len(place) > 1 else "0"
            name = f"{self._operand(threads, inst.operands[1], given[0])}[{', '.join(place)}]"
            name += f"+{offset}" if offset != "0" else ""
            self._add(lane, at, name, values[0] if len(values) == 1 else values)
        else:
            self._add(lane, at, str(op), tuple(given), self._call(threads, inst, given))

    def _show_store(self, lane: _Lane, inst: Instruction, value: Any, address: Any) -> None:
        base, type = base_of(inst.operands[1]), inst.operands[0].type
        start = self._known(lane, base)
        if start is None or is_object(type):
            return
        piece = self._memory.get(base)
        if piece is None and (not self._has_variables or not isinstance(base, Instruction)):
            piece = Piece(self._base_name(base), None)
        if piece is not None:
            self._show_value(lane, self._place(inst), piece, 8 * int(address - start), type, value)

    def _show_assignments(self, lane: _Lane, block: Block, inst: Instruction | None) -> None:
        if block not in self._assignments:
            self._assignments[block] = _assignments(block)
        for location, value, piece in self._assignments[block].get(inst, ()):
            if (known := self._known(lane, value)) is not None:
                self._show_value(lane, location, piece, 0, value.type, known)

    def _known(self, lane: _Lane, value: Value) -> Any:
        if isinstance(value, GlobalVariable):
            return self._layout.address(value)[0]
        if isinstance(value, Constant) and not isinstance(value, ConstantExpr):
            return of_lane(self._layout.value(value, self._module), 0)
        return lane.known.get(value)

    def _show_value(
        self, lane: _Lane, at: Location, piece: Piece, offset: int, type: Type, value: Any
    ) -> None:
        for start, bits, scalar in self._scalars(offset, type, value):
            for field in piece.fields(start, bits):
                self._add(lane, at, field.name, _as_declared(field, scalar))

    def _scalars(self, offset: int, type: Type, value: Any) -> Iterator[tuple[int, int, Any]]:
        """Each scalar's offset and size in bits. A load's last member is its status."""
        if not isinstance(value, tuple):
            yield offset, 8 * self._layout.sizes.size_of(type), value
        elif not is_object(type):
            members = value[:-1] if str(type).startswith("%dx.types.ResRet") else value
            for (at, part), member in zip(self._layout.members(type), members):
                yield from self._scalars(offset + 8 * at, part, member)


def _as_declared(field: Field, value: Any) -> Any:
    if value.dtype.kind != "i":
        return value
    if field.encoding == "DW_ATE_boolean":
        return value != 0
    if field.width:
        value = value << 8 * value.itemsize - field.shift - field.width
    if field.encoding.startswith("DW_ATE_unsigned"):
        value = value.view(f"u{value.itemsize}")
    return value >> 8 * value.itemsize - field.width if field.width else value


def _assignments(block: Block) -> dict[Instruction | None, list[_Assignment]]:
    """The calls of `llvm.dbg.value`, by the instruction that each follows. None is the start."""
    found: dict[Instruction | None, list[_Assignment]] = {}
    pending = {inst for inst in block if inst.opcode != "phi"}
    latest: dict[object, Value] = {}
    previous: Instruction | None = None
    for inst in block:
        pending.discard(inst)
        if not inst.intrinsic.startswith("llvm."):
            previous = None if inst.opcode == "phi" else inst
        elif inst.intrinsic == "llvm.dbg.value" and (named := described(inst)):
            value, piece = named
            if isinstance(value, Undef) or isinstance(value.type, PointerType):
                continue
            # DXC says the same thing several times.
            key = piece, source_chain(inst)
            if latest.get(key) is not value and not is_object(value.type):
                latest[key] = value
                after = value if isinstance(value, Instruction) and value in pending else previous
                assignment = _Assignment(_line_of(inst, value, after), value, piece)
                found.setdefault(after, []).append(assignment)
    return found


def _line_of(call: Instruction, value: Value, after: Instruction | None) -> Location:
    """The call itself stands at the variable's declaration, so the code before it may say more."""
    declared = source_chain(call)
    symbol = loaded_variable(after) if after else None
    places: tuple[Location, ...] = ()
    if after and symbol is not None and symbol.name.startswith(_MARKER):
        places = source_chain(after)
    elif isinstance(value, Instruction) and not _is_input(value):
        # Its line in the variable's own function. An earlier one shows that it is only copied.
        own = source_chain(value)[-len(declared) :]
        is_later = declared and len(own) == len(declared) and own[0].file == declared[0].file
        places = own if is_later and own[0].line >= declared[0].line else ()
    return (*places, *declared, Location())[0]._replace(column=0)


def _is_input(inst: Instruction) -> bool:
    """DXC gives the read of an input or a system value the line of its first use."""
    return op_of(inst) is not None and all(isinstance(each, Constant) for each in inst.operands)
