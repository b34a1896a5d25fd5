"""A builder for structured code: loops, conditions, and arrays indexed at run time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt, i32, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.types import Type, array_type, scalar_bits
from dxpass.ir.values import Value

ZERO = i32(0)


class Array(NamedTuple):
    """Scalars in a variable. Indices count from `start`."""

    pointer: Value
    element: Type
    length: int
    start: Value = ZERO


class LoopBuilder(Builder):
    """Appends to a block that has no terminator yet, and moves on to the blocks that it adds."""

    __slots__ = ()

    def next_block(self, name: str) -> Block:
        return self.block.function.add_block(name, after=self.block)

    def begin_loop(self, initial: Value) -> Instruction:
        """The loop's variable. The body runs at least once."""
        before, body = self.block, self.next_block("loop")
        self.jump(body)
        self.block = body
        return self.phi(initial.type, [(initial, before)])

    def end_loop(self, variable: Instruction, following: Value, again: Value) -> None:
        variable.set_incoming([*variable.incoming, (following, self.block)])
        done = self.next_block("done")
        self.branch(again, variable.parent, done)
        self.block = done

    @contextmanager
    def loop(self, count: Value | int) -> Iterator[Value]:
        """Counts from 0. `count` is not zero."""
        count = i32(count) if isinstance(count, int) else count
        if int_value(count) == 1:
            yield ZERO
            return
        index = self.begin_loop(ZERO)
        yield index
        following = self.binary("add", index, 1)
        self.end_loop(index, following, self.compare("ult", following, count))

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        before, body = self.block, self.next_block("then")
        self.block = body
        yield
        join = self.next_block("join")
        self.jump(join)
        self.block = before
        self.branch(condition, body, join)
        self.block = join

    def times(self, left: Value, right: Value) -> Value:
        if isinstance(left, ConstantInt):
            left, right = right, left
        if isinstance(right, ConstantInt):
            return self.scale(left, right.value) if right.value else right
        return self.binary("mul", left, right)

    def quotient(self, value: Value, divisor: Value) -> Value:
        if isinstance(value, ConstantInt) and isinstance(divisor, ConstantInt):
            return i32(value.value // divisor.value)
        return value if int_value(divisor) == 1 else self.binary("udiv", value, divisor)

    def divide(self, value: Value, divisor: Value) -> tuple[Value, Value]:
        """The quotient and the remainder."""
        rest = ZERO if int_value(divisor) == 1 else self.binary("urem", value, divisor)
        return self.quotient(value, divisor), rest

    def array(self, element: Type, length: int) -> Array:
        pointer = self.alloca(array_type(element, length), scalar_bits(element) // 8)
        return Array(pointer, element, length)

    def get(self, array: Array, index: Value | int) -> Value:
        pointer = self._member(array, index)
        return self.load(array.element, pointer, scalar_bits(array.element) // 8)

    def put(self, array: Array, index: Value | int, value: Value) -> None:
        self.store(value, self._member(array, index), scalar_bits(array.element) // 8)

    def _member(self, array: Array, index: Value | int) -> Value:
        steps = [ZERO, self.offset(array.start, index)]
        return self.gep(array_type(array.element, array.length), array.pointer, steps)


def make_room(anchors: Iterable[Instruction]) -> None:
    """Start a block at each instruction, given in layout order, for `code_before`."""
    # From the last one back, so that no instruction moves twice.
    for anchor in reversed(list(anchors)):
        head = anchor.parent
        tail = head.split_before(anchor)
        Builder(head, like=anchor).jump(tail)


@contextmanager
def code_before(anchor: Instruction) -> Iterator[LoopBuilder]:
    (head,) = anchor.parent.predecessors
    head.terminator.erase()
    builder = LoopBuilder(head, like=anchor)
    yield builder
    builder.jump(anchor.parent)
