"""What a pointer is derived from, and how many bytes from there it points."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from dxpass.ir.constants import ConstantExpr, ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import StructType, Type, member_type
from dxpass.ir.values import Value

ADDRESSING = ("getelementptr", "bitcast", "addrspacecast")
Step = Instruction | ConstantExpr


def derivation(
    pointer: Value, through: Collection[str] = ADDRESSING, known: Collection[Value] = ()
) -> tuple[Value, list[Step]]:
    """A pointer's base, and the steps that lead from the pointer back to it.

    The walk follows the opcodes in `through`, and stops early at a value in `known`.
    """
    steps: dict[Step, None] = {}
    while isinstance(pointer, Step) and pointer.opcode in through and pointer not in known:
        if pointer in steps:
            # Unreachable code may compute an address from itself.
            break
        steps[pointer] = None
        pointer = pointer.operands[0]
    return pointer, list(steps)


def base_of(pointer: Value) -> Value:
    """What an address is computed from."""
    return derivation(pointer)[0]


class Bases:
    """`base_of` for many pointers, in time linear in their steps however long the chains are.

    It stays right while steps give way only to equal values, and a base that is replaced is erased.
    """

    def __init__(self) -> None:
        self._known: dict[Value, Value] = {}

    def of(self, pointer: Value) -> Value:
        last, steps = derivation(pointer, known=self._known)
        base = self._known.get(last, last)
        if isinstance(base, Instruction) and base.block is None:
            base, steps = derivation(pointer)
        self._known.update(dict.fromkeys(steps, base))
        return base


def variable_behind(pointer: Value) -> GlobalVariable | None:
    """The global that a pointer leads into without leaving its address space."""
    base, _ = derivation(pointer, ("getelementptr", "bitcast"))
    return base if isinstance(base, GlobalVariable) else None


def gep_offset(
    type: Type,
    indices: Sequence[Value],
    layout: DataLayout,
    size_of: Callable[[Type], int] | None = None,
) -> tuple[int, dict[int, int]]:
    """A `getelementptr` as a fixed offset, and by position the stride of each index that varies.

    `size_of` overrides the layout's strides.
    """
    size_of = size_of or layout.size_of
    fixed, strides = 0, {}
    for position, index in enumerate(indices):
        if position and isinstance(type, StructType):
            field = int_value(index) or 0
            fixed += layout.field_offsets(type)[field]
            type = type.fields[field]
            continue
        type = member_type(type, 0) if position else type
        if isinstance(index, ConstantInt):
            fixed += index.signed * size_of(type)
        else:
            strides[position] = size_of(type)
    return fixed, strides


def step_offset(step: Step, layout: DataLayout) -> int | None:
    """The bytes that one of the ADDRESSING operations adds; None if that varies."""
    if step.opcode != "getelementptr" or step.value_type is None:
        return 0
    fixed, strides = gep_offset(step.value_type, step.operands[1:], layout)
    return None if strides else fixed


def constant_offset(pointer: Value, layout: DataLayout) -> int | None:
    """How far an address lies from its base; None if that varies."""
    offsets = [step_offset(step, layout) for step in derivation(pointer)[1]]
    return None if None in offsets else sum(filter(None, offsets))
