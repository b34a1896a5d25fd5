"""Splits each kind of vector instruction into one for each lane."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.vector_forms import LANE_MIXING_OPS
from dxpass.ir.attributes import NO_ATTRIBUTES, Attributes
from dxpass.ir.builder import Builder
from dxpass.ir.constants import (
    Constant,
    Undef,
    const_aggregate,
    constant_members,
    int_value,
    zero,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import mangled_name
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function
from dxpass.ir.types import Type, function_type, scalar_bits
from dxpass.ir.values import LocalValue, Value
from dxpass.rewrite.expansions.emitter import Emitter, lane_index
from dxpass.rewrite.splitting.splitter import Splitter

_REDUCTIONS = {Op.VectorReduceAnd: "and", Op.VectorReduceOr: "or"}


class LaneSplitter(Splitter):
    def __init__(self, function: Function, target: Target, names_parts: bool = True) -> None:
        super().__init__(function, names_parts)
        self.target = target
        self._scalar_callees: dict[Function, Function] = {}

    @cached_property
    def _layout(self) -> DataLayout:
        return DataLayout.of(self.module)

    def part_types(self, type: Type) -> Sequence[Type]:
        return [type.scalar] * type.lanes

    def constant_parts(self, constant: Constant) -> Sequence[Value]:
        return constant_members(constant)

    def extractions(self, value: Value) -> list[Instruction]:
        made = []
        for lane in range(value.type.lanes):
            index = lane_index(self.module, lane)
            made.append(Instruction("extractelement", value.type.scalar, (value, index)))
            if value.name and self.names_parts:
                made[-1].name = f"{value.name}.i{lane}"
        return made

    def assemble(self, builder: Builder, type: Type, parts: Sequence[Value]) -> Value:
        blank = builder.unspecified(type.scalar)
        first = parts[0]
        is_splat = isinstance(first, LocalValue) and parts.count(first) == len(parts) > 1
        if is_splat and self.target.has_native_vectors:
            nothing = builder.unspecified(type)
            seed = builder.insert_element(nothing, first, lane_index(self.module, 0))
            return builder.shuffle(seed, nothing, [0] * len(parts))
        whole: Value = const_aggregate(
            type, [part if isinstance(part, Constant) else blank for part in parts]
        )
        for lane, part in enumerate(parts):
            if not isinstance(part, Constant):
                whole = builder.insert_element(whole, part, lane_index(self.module, lane))
        return whole

    def keep_debug_values(self) -> None:
        if "llvm.dbg.value" in self.module.functions:
            from dxpass.passes.legalize.instructions.split_vectors.lane_debug_values import (
                describe_lanes,
            )

            describe_lanes(self)

    def split(self, inst: Instruction) -> None:
        _BY_OPCODE.get(inst.opcode, LaneSplitter._split_elementwise)(self, inst)

    def _defined(self, value: Value) -> list[Value]:
        """The lanes, with zero for those that are undefined: the validator refuses to read them."""
        lanes = self.parts(value) if value.type.lanes else [value]
        return [zero(lane.type) if isinstance(lane, Undef) else lane for lane in lanes]

    def _split_elementwise(self, inst: Instruction, callee: Function | None = None) -> None:
        count = inst.type.lanes
        columns = [self._defined(x) if x.type.lanes else [x] * count for x in inst.args]
        type = inst.type.scalar
        if callee is None:
            parts = [inst.clone(operands, type) for operands in zip(*columns)]
        else:
            parts = [Instruction("call", type, row, inst.flags, callee) for row in zip(*columns)]
            shared = inst.attributes.function
            attributes = Attributes(shared) if shared else NO_ATTRIBUTES
            for part in parts:
                part.attributes, part.metadata, part.line = attributes, inst.metadata, inst.line
        self.define(inst, parts)

    def _split_extract(self, inst: Instruction) -> None:
        vector, index = inst.operands
        lane = int_value(index)
        if lane is not None and lane < vector.type.lanes:
            found = self.parts(vector)[lane]
            inst.replace_uses_with(zero(inst.type) if isinstance(found, Undef) else found)
            return
        builder = Builder.before(inst)
        found, *others = self._defined(vector)
        for hit, other in zip(self._hits(builder, index, vector.type.lanes, 1), others):
            found = builder.select(hit, other, found)
            self.optional.append(found)
        inst.replace_uses_with(found)

    def _split_insert(self, inst: Instruction) -> None:
        vector, element, index = inst.operands
        lane = int_value(index)
        if lane is None:
            builder = Builder.before(inst)
            lanes = self._defined(vector)
            [element] = self._defined(element)
            for lane, hit in enumerate(self._hits(builder, index, len(lanes), 0)):
                lanes[lane] = chosen = builder.select(hit, element, lanes[lane])
                self.optional.append(chosen)
        else:
            lanes = self.parts_to_change(vector)
            if lane < len(lanes):
                lanes[lane] = element
        self.known[inst] = lanes

    def _hits(self, builder: Builder, index: Value, lanes: int, first: int) -> list[Instruction]:
        """For each lane from `first` that the index can reach, whether it does."""
        if isinstance(index, Constant):
            return []
        end = min(lanes, 1 << min(scalar_bits(index.type), 32))
        made = [builder.compare("eq", index, lane) for lane in range(first, end)]
        self.optional += made
        return made

    def _split_shuffle(self, inst: Instruction) -> None:
        left, right, mask = inst.operands
        assert isinstance(mask, Constant)
        lanes = self.parts(left) + self.parts(right)
        blank = Builder.before(inst).unspecified(inst.type.scalar)
        picks = map(int_value, constant_members(mask))
        self.known[inst] = [
            blank if pick is None or pick >= len(lanes) else lanes[pick] for pick in picks
        ]

    def _split_bitcast(self, inst: Instruction) -> None:
        if inst.type.lanes == inst.operands[0].type.lanes:
            self._split_elementwise(inst)
            return
        from dxpass.passes.legalize.instructions.split_vectors.bit_regrouping import regroup

        previous = inst.prev
        lanes = regroup(Emitter(inst, self.target), self._defined(inst.operands[0]), inst.type)
        made = inst.prev
        while made is not previous and made is not None:
            self.optional.append(made)
            made = made.prev
        if inst.type.lanes:
            self.known[inst] = lanes
        else:
            inst.replace_uses_with(lanes[0])

    def _split_memory_access(self, inst: Instruction) -> None:
        *stored, base = inst.operands
        type = stored[0].type if stored else inst.type
        builder = Builder.before(inst)
        size = self._layout.size_of(type.scalar)
        parts = []
        for lane in range(type.lanes):
            pointer = builder.gep(type, base, (0, lane), ("inbounds",))
            self.optional.append(pointer)
            values = [self.parts(value)[lane] for value in stored]
            part = inst.clone([*values, pointer], inst.type.scalar)
            offset = lane * size | inst.align
            part.align = inst.align and offset & -offset
            parts.append(part)
        if stored or inst.flags:
            self.known[inst] = [builder.insert(part) for part in parts]
        else:
            self.define(inst, parts)

    def _split_call(self, inst: Instruction) -> None:
        op = op_of(inst)
        if op not in LANE_MIXING_OPS:
            self._split_elementwise(inst, self._scalar_callee(inst))
            return
        e = Emitter(inst, self.target)
        columns = [self._defined(operand) for operand in inst.operands[1:]]
        if op is Op.FDot:
            inst.replace_uses_with(e.dot(columns[0], columns[1]))
        elif op is Op.WaveMatch:
            # Two threads match if they do in every lane.
            masks = [e.op(op, lane) for lane in columns[0]]
            e.replace_struct(
                [e.fold("and", (e.extract_value(m, word) for m in masks)) for word in range(4)]
            )
        elif op is not None:
            inst.replace_uses_with(e.fold(_REDUCTIONS[op], iter(columns[0])))

    def _scalar_callee(self, call: Instruction) -> Function:
        callee = call.callee
        assert callee is not None
        if callee not in self._scalar_callees:
            params = [param.scalar for param in callee.value_type.params]
            op = op_of(call)
            name = op.callee_name(params[1:2]) if op else mangled_name(callee.intrinsic, params[0])
            type = function_type(call.type.scalar, params)
            attributes = Attributes(callee.attributes.function)
            self._scalar_callees[callee] = self.module.declare(name, type, attributes)
        return self._scalar_callees[callee]


_BY_OPCODE: dict[str, Callable[[LaneSplitter, Instruction], None]] = {
    "extractelement": LaneSplitter._split_extract,
    "insertelement": LaneSplitter._split_insert,
    "shufflevector": LaneSplitter._split_shuffle,
    "bitcast": LaneSplitter._split_bitcast,
    "load": LaneSplitter._split_memory_access,
    "store": LaneSplitter._split_memory_access,
    "call": LaneSplitter._split_call,
}
