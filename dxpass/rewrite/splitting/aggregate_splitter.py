"""Splits struct and array values into their leaves. DXIL has no `insertvalue`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, nested_member
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.module import Function
from dxpass.ir.types import ArrayType, PointerType, StructType, Type, member_count, member_type
from dxpass.ir.values import Value
from dxpass.rewrite.splitting.splitter import Splitter

_Leaf = tuple[tuple[int, ...], Type]
_CARRIERS = frozenset({"insertvalue", "phi", "select", "freeze"})
_READERS = _CARRIERS | {"extractvalue", "store"}


def is_aggregate(type: Type) -> bool:
    """Handles and other opaque objects are structs in name only."""
    if isinstance(type, StructType) and type.name.startswith("dx.types."):
        return not any(isinstance(field, PointerType) for field in type.fields)
    return isinstance(type, StructType | ArrayType)


def split_aggregates(function: Function) -> int:
    return _AggregateSplitter(function).run(_is_splittable)


def _is_splittable(inst: Instruction) -> bool:
    opcode = inst.opcode
    if opcode in _CARRIERS:
        return is_aggregate(inst.type)
    if opcode == "load":
        return is_aggregate(inst.type) and all(user.opcode in _READERS for user in inst.users)
    if opcode not in _READERS or not is_aggregate(inst.operands[0].type):
        return False
    whole = inst.operands[0]
    is_result = isinstance(whole, Instruction) and whole.opcode in ("call", "cmpxchg")
    return opcode == "store" or not is_result or is_aggregate(inst.type)


class _AggregateSplitter(Splitter):
    def __init__(self, function: Function) -> None:
        super().__init__(function)
        self._leaves: dict[Type, list[_Leaf]] = {}
        self._starts: dict[Type, list[int]] = {}

    def leaves(self, type: Type) -> list[_Leaf]:
        """The path to each leaf, and its type."""
        if not is_aggregate(type):
            return [((), type)]
        if type not in self._leaves:
            found: list[_Leaf] = []
            for index in range(min(member_count(type), MAX_EXPANSION + 1)):
                inner = self.leaves(member_type(type, index))
                found += [((index, *path), leaf) for path, leaf in inner]
                if len(found) > MAX_EXPANSION:
                    raise error_at(self.function, f"a value of type {type} is too large to split")
            self._leaves[type] = found
        return self._leaves[type]

    def part_types(self, type: Type) -> Sequence[Type]:
        return [leaf for _, leaf in self.leaves(type)]

    def constant_parts(self, constant: Constant) -> Sequence[Value]:
        return [nested_member(constant, path) for path, _ in self.leaves(constant.type)]

    def extractions(self, value: Value) -> list[Instruction]:
        made = []
        for path, type in self.leaves(value.type):
            made.append(Instruction("extractvalue", type, (value,)))
            made[-1].indices = path
        return made

    def assemble(self, builder: Builder, type: Type, parts: Sequence[Value]) -> Value:
        whole: Value = builder.unspecified(type)
        for (path, _), part in zip(self.leaves(type), parts):
            whole = builder.insert_value(whole, part, *path)
        return whole

    def split(self, inst: Instruction) -> None:
        first = inst.operands[0]
        if inst.opcode == "freeze":
            self.define(inst, [inst.clone([part], part.type) for part in self.parts(first)])
        elif inst.opcode == "select":
            pairs = zip(*map(self.parts, inst.operands[1:]))
            self.define(inst, [inst.clone([first, a, b], a.type) for a, b in pairs])
        elif inst.opcode == "load":
            types = self.part_types(inst.type)
            pointers = self._pointers(inst, inst.type, first)
            self.define(inst, [_access(inst, [at], type) for at, type in zip(pointers, types)])
        elif inst.opcode == "store":
            pointers = self._pointers(inst, first.type, inst.operands[1])
            for part, at in zip(self.parts(first), pointers):
                inst.parent.insert(_access(inst, [part, at], inst.type), inst)
        else:
            self._split_member_access(inst)

    def _split_member_access(self, inst: Instruction) -> None:
        whole, start = inst.operands[0], 0
        type = whole.type
        for index in inst.indices:
            if isinstance(type, ArrayType):
                start += index * len(self.leaves(type.element))
            else:
                start += self._field_starts(type)[index]
            type = member_type(type, index)
        span = slice(start, start + len(self.leaves(type)))
        if inst.opcode == "insertvalue":
            member = inst.operands[1]
            self.known[inst] = parts = self.parts_to_change(whole)
            parts[span] = self.parts(member) if is_aggregate(type) else [member]
        elif is_aggregate(type):
            self.known[inst] = self.parts(whole)[span]
        else:
            inst.replace_uses_with(self.parts(whole)[start])

    def _field_starts(self, type: Type) -> list[int]:
        """For each field of a struct, how many leaves come before it."""
        if type not in self._starts:
            counts = [len(self.leaves(field)) for field in type.parts]
            self._starts[type] = list(accumulate(counts, initial=0))
        return self._starts[type]

    def _pointers(self, inst: Instruction, type: Type, base: Value) -> list[Instruction]:
        builder = Builder.before(inst)
        made = [builder.gep(type, base, (0, *path), ("inbounds",)) for path, _ in self.leaves(type)]
        self.optional += made
        return made


def _access(like: Instruction, operands: list[Value], type: Type) -> Instruction:
    """A load or store of one leaf, at its natural alignment."""
    made = like.clone(operands, type)
    made.align = 0
    return made
