"""Says where each access goes, exactly enough to tell which ones may overlap."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from dxpass.analysis.memory_effects import Memory, memory_behind
from dxpass.analysis.pointers import ADDRESSING, derivation, step_offset
from dxpass.ir.constants import ConstantExpr, ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function, GlobalVariable
from dxpass.ir.types import I32, ArrayType, Type
from dxpass.ir.values import Argument, Value

# A variable, or all of one kind of memory.
Region = Value | Memory
# The family of a variable's accesses at constant offsets, if no two of those overlap in part.
FIXED = "fixed"


class Location(NamedTuple):
    """A place in a variable, as a `type`. Two of one `family` overlap only if they are equal.

    The elements `i`, `i + 1` and so on of an array are a family too. Any other address is its own.
    """

    variable: Value
    family: object
    offset: int
    type: Type


class Locations:
    """Of plain loads and stores of locals, statics, groupshared memory and `inout` arguments."""

    def __init__(self, function: Function) -> None:
        self._layout = DataLayout.of(function.module)
        # Each pointer's base, and its distance from that in bytes if it is constant.
        self._origins: dict[Value, tuple[Value, int | None]] = {}
        self._is_sealed: dict[Value, bool] = {}
        self._found: dict[Instruction, Location] = {}
        for inst in function.instructions():
            if inst.opcode in ("load", "store") and not inst.flags:
                self._locate(inst)
        self._separate_partial_overlaps()

    def of(self, inst: Instruction) -> Location | None:
        return self._found.get(inst)

    def base_of(self, pointer: Value) -> Value:
        return self._origin(pointer)[0]

    def is_sealed(self, variable: Value) -> bool:
        """Whether it is a local that nothing but plain loads and stores can reach."""
        if variable not in self._is_sealed:
            self._is_sealed[variable] = _is_alloca(variable) and not _escapes(variable)
        return self._is_sealed[variable]

    def _origin(self, pointer: Value) -> tuple[Value, int | None]:
        start, steps = derivation(pointer, known=self._origins)
        base, offset = self._origins.get(start, (start, 0))
        for step in reversed(steps):
            distance = step_offset(step, self._layout)
            offset = None if offset is None or distance is None else offset + distance
            self._origins[step] = base, offset
        return base, offset

    def _locate(self, access: Instruction) -> None:
        pointer = access.operands[-1]
        type = access.type if access.opcode == "load" else access.operands[0].type
        variable, offset = self._origin(pointer)
        if not _is_variable(variable):
            return
        family: object = FIXED
        if offset is None:
            index, offset = _element(pointer, variable, type) or (pointer, 0)
            family = index, type
        self._found[access] = Location(variable, family, offset, type)

    def _separate_partial_overlaps(self) -> None:
        places: dict[Value, set[tuple[int, Type]]] = {}
        for variable, family, offset, type in self._found.values():
            if family is FIXED:
                places.setdefault(variable, set()).add((offset, type))
        irregular = {
            variable
            for variable, found in places.items()
            for (start, type), (following, _) in pairwise(sorted(found, key=lambda x: x[0]))
            if start + self._layout.size_of(type) > following
        }
        for access, location in self._found.items():
            if location.family is FIXED and location.variable in irregular:
                self._found[access] = location._replace(family=(location.offset, location.type))


def _is_alloca(value: Value) -> bool:
    return isinstance(value, Instruction) and value.opcode == "alloca"


def _is_variable(base: Value) -> bool:
    if isinstance(base, Argument):
        marks = base.function.attributes.params[base.index : base.index + 1]
        return any("noalias" in words for words in marks) and memory_behind(base) is Memory.Private
    is_named = isinstance(base, GlobalVariable) or _is_alloca(base)
    return is_named and memory_behind(base) in (Memory.Private, Memory.GroupShared)


def _element(pointer: Value, variable: Value, type: Type) -> tuple[Value, int] | None:
    """The `i` and the 3 of `variable[i + 3]`."""
    if not isinstance(pointer, Instruction | ConstantExpr) or pointer.opcode != "getelementptr":
        return None
    array = pointer.value_type
    if not isinstance(array, ArrayType) or array.element is not type or len(pointer.operands) != 3:
        return None
    base, first, index = pointer.operands
    if base is not variable or int_value(first) != 0 or index.type is not I32:
        return None
    is_sum = isinstance(index, Instruction) and index.opcode == "add"
    if is_sum and isinstance(index, Instruction) and isinstance(index.operands[1], ConstantInt):
        return index.operands[0], index.operands[1].value
    return index, 0


def _escapes(variable: Value) -> bool:
    pointers = [variable]
    for pointer in pointers:
        for user in pointer.users:
            if user.opcode in ADDRESSING:
                pointers.append(user)
            elif user.opcode in ("load", "store"):
                if user.flags or (user.opcode == "store" and user.operands[0] is pointer):
                    return True
            elif user.intrinsic not in LIFETIME_MARKERS:
                return True
    return False
