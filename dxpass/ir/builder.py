"""Makes instructions at an insertion point."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from dxpass.ir.constants import (
    Constant,
    ConstantInt,
    const_aggregate,
    const_int,
    const_number,
    i32,
    int_value,
    poison,
    undef,
)
from dxpass.ir.instructions import NO_METADATA, Instruction
from dxpass.ir.intrinsics import mangled_name
from dxpass.ir.module import Block, Function
from dxpass.ir.types import (
    I1,
    I32,
    VOID,
    FloatType,
    PointerType,
    Type,
    function_type,
    member_type,
    scalar_bits,
    shaped_like,
    struct_type,
    vector_type,
)
from dxpass.ir.values import Value

T = TypeVar("T")


def indexed_type(source: Type, indices: Sequence[Value]) -> Type:
    """What a `getelementptr` with these indices points to. Raises IndexError if nothing."""
    for index in indices[1:]:
        number = int_value(index)
        source = member_type(source, -1 if number is None else number)
    return source


def _index(index: Value | int) -> Value:
    return i32(index) if isinstance(index, int) else index


class Builder:
    """Makes instructions at an insertion point, with the debug location of the one it stands by.

    Where an operand may be a Python number, it becomes a constant of the fitting type. `when`,
    `if_else` and `loop` add blocks, so walk `function.instructions()` or a copy of
    `function.blocks` while you use them.
    """

    __slots__ = ("_made", "_resume_at", "block", "following", "line", "metadata", "module")

    def __init__(
        self, block: Block, following: Instruction | None = None, like: Instruction | None = None
    ) -> None:
        """At the end of `block`, or before `following`."""
        self.block = block
        self.following = following
        self.module = block.function.module
        self._made: dict[Hashable, Any] = {}
        # For each loop that is being built, the instruction that follows it.
        self._resume_at: tuple[Instruction | None, ...] = ()
        self.line = 0
        self.metadata = NO_METADATA
        if like is not None:
            self.line = like.line
            if "dbg" in like.metadata:
                self.metadata = {"dbg": like.metadata["dbg"]}

    @classmethod
    def before(cls, inst: Instruction) -> Builder:
        """A builder that writes just before `inst`."""
        return cls(inst.parent, inst, inst)

    @classmethod
    def after(cls, inst: Instruction) -> Builder:
        """After `inst`, and after the phis that follow it."""
        following = inst.next
        while following is not None and following.opcode == "phi":
            following = following.next
        return cls(inst.parent, following, inst)

    @classmethod
    def at_start(cls, block: Block) -> Builder:
        """Before the first instruction that is no phi."""
        phis = block.phis()
        following = phis[-1].next if phis else block.first
        return cls(block, following, following)

    def insert(self, inst: Instruction, name: str = "") -> Instruction:
        """Place an unattached instruction here."""
        inst.name = name
        if not inst.line:
            inst.line = self.line
        if inst.metadata is NO_METADATA:
            inst.metadata = self.metadata
        following = self.following
        if following is not None and following.block is not None:
            # Another builder may have split the block since.
            self.block = following.block
        return self.block.insert(inst, following)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` builds, shared by later calls with an equal key until a block ends."""
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def binary(
        self, opcode: str, left: Value, right: Value | float, flags: tuple[str, ...] = ()
    ) -> Instruction:
        """An arithmetic or bitwise instruction, by its opcode, such as `add` or `fmul`."""
        if not isinstance(right, Value):
            right = const_number(left.type, right)
        return self.insert(Instruction(opcode, left.type, (left, right), flags))

    def offset(self, base: Value, amount: Value | int) -> Value:
        """An integer `add` that folds constants and zeros, for address arithmetic."""
        if isinstance(amount, int):
            amount = const_int(base.type, amount)
        if isinstance(base, ConstantInt):
            base, amount = amount, base
        if isinstance(base, ConstantInt) and isinstance(amount, ConstantInt):
            return const_int(base.type, base.value + amount.value)
        return base if int_value(amount) == 0 else self.binary("add", base, amount)

    def scale(self, index: Value, factor: int) -> Value:
        """An integer `mul` that folds constants and ones, for address arithmetic."""
        if isinstance(index, ConstantInt):
            return const_int(index.type, index.value * factor)
        return index if factor == 1 else self.binary("mul", index, factor)

    def compare(
        self, predicate: str, left: Value, right: Value | float, flags: tuple[str, ...] = ()
    ) -> Instruction:
        """`icmp` or `fcmp`, by the operands' type."""
        if not isinstance(right, Value):
            right = const_number(left.type, right)
        opcode = "fcmp" if isinstance(left.type.scalar, FloatType) else "icmp"
        inst = Instruction(opcode, shaped_like(left.type, I1), (left, right), flags)
        inst.predicate = predicate
        return self.insert(inst)

    def cast(self, opcode: str, value: Value, to: Type) -> Value:
        """`value` itself if it has the type already."""
        return value if value.type is to else self.insert(Instruction(opcode, to, (value,)))

    def resize(self, value: Value, to: Type, *, signed: bool = False) -> Value:
        """An integer, or a vector of them, extended or truncated."""
        if isinstance(value, ConstantInt):
            return const_int(to, value.signed if signed else value.value)
        if scalar_bits(to) < scalar_bits(value.type):
            return self.cast("trunc", value, to)
        return self.cast("sext" if signed else "zext", value, to)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Instruction:
        """`if_true` where the condition holds, and else `if_false`."""
        return self.insert(Instruction("select", if_true.type, (condition, if_true, if_false)))

    def phi(self, type: Type, incoming: Iterable[tuple[Value, Block]] = ()) -> Instruction:
        """Always placed at the top of the block."""
        inst = Instruction("phi", type)
        inst.set_incoming(incoming)
        inst.line = self.line
        return self.block.insert(inst, self.block.first)

    def extract_element(self, vector: Value, index: Value | int) -> Instruction:
        """One lane of a vector."""
        operands = (vector, _index(index))
        return self.insert(Instruction("extractelement", vector.type.scalar, operands))

    def insert_element(self, vector: Value, element: Value, index: Value | int) -> Instruction:
        """The vector with one lane replaced."""
        operands = (vector, element, _index(index))
        return self.insert(Instruction("insertelement", vector.type, operands))

    def shuffle(self, left: Value, right: Value, lanes: Sequence[int]) -> Instruction:
        """A vector of these lanes, which count through `left` and then `right`."""
        mask = const_aggregate(vector_type(I32, len(lanes)), map(i32, lanes))
        type = vector_type(left.type.scalar, len(lanes))
        return self.insert(Instruction("shufflevector", type, (left, right, mask)))

    def vector(self, elements: Sequence[Value]) -> Value:
        """A vector of these values: a constant if they all are."""
        type = vector_type(elements[0].type, len(elements))
        constants = [element for element in elements if isinstance(element, Constant)]
        if len(constants) == len(elements):
            return const_aggregate(type, constants)
        vector: Value = self.unspecified(type)
        for index, element in enumerate(elements):
            vector = self.insert_element(vector, element, index)
        return vector

    def unspecified(self, type: Type) -> Constant:
        """`poison` in modern IR, `undef` in DXIL."""
        return undef(type) if self.module.typed_pointers else poison(type)

    def extract_value(self, aggregate: Value, *indices: int) -> Instruction:
        """A member of a struct or array value."""
        type = aggregate.type
        for index in indices:
            type = member_type(type, index)
        inst = Instruction("extractvalue", type, (aggregate,))
        inst.indices = indices
        return self.insert(inst)

    def insert_value(self, aggregate: Value, member: Value, *indices: int) -> Instruction:
        """The struct or array value with one member replaced."""
        inst = Instruction("insertvalue", aggregate.type, (aggregate, member))
        inst.indices = indices
        return self.insert(inst)

    def alloca(self, type: Type, align: int = 0, name: str = "") -> Instruction:
        """Always placed at the top of the function."""
        inst = Instruction("alloca", self.module.pointer_to(type))
        inst.value_type, inst.align, inst.name, inst.line = type, align, name, self.line
        entry = self.block.function.blocks[0]
        return entry.insert(inst, entry.first)

    def gep(
        self,
        source: Type,
        pointer: Value,
        indices: Iterable[Value | int],
        flags: tuple[str, ...] = (),
    ) -> Instruction:
        """A `getelementptr` from a pointer to a `source`."""
        assert isinstance(pointer.type, PointerType)
        steps = [_index(index) for index in indices]
        type = self.module.pointer_to(indexed_type(source, steps), pointer.type.addrspace)
        inst = Instruction("getelementptr", type, (pointer, *steps), flags)
        inst.value_type = source
        return self.insert(inst)

    def load(self, type: Type, pointer: Value, align: int = 0) -> Instruction:
        """Read a value of this type."""
        inst = Instruction("load", type, (pointer,))
        inst.align = align
        return self.insert(inst)

    def store(self, value: Value, pointer: Value, align: int = 0) -> Instruction:
        """Write a value."""
        inst = Instruction("store", VOID, (value, pointer))
        inst.align = align
        return self.insert(inst)

    def atomic_rmw(self, operation: str, pointer: Value, value: Value) -> Instruction:
        """An atomic update such as `add` or `umax`, which gives the old value."""
        inst = Instruction("atomicrmw", value.type, (pointer, value))
        inst.predicate, inst.ordering = operation, ("seq_cst",)
        return self.insert(inst)

    def cmpxchg(self, pointer: Value, expected: Value, new: Value) -> Instruction:
        """An atomic compare-and-exchange, which gives the old value and whether it matched."""
        inst = Instruction("cmpxchg", struct_type((new.type, I1)), (pointer, expected, new))
        inst.ordering = ("seq_cst", "seq_cst")
        return self.insert(inst)

    def call(
        self, callee: Function, args: Iterable[Value], flags: tuple[str, ...] = ()
    ) -> Instruction:
        """Call a function. `dxpass.dxil.emit` calls a DXIL operation."""
        return self.insert(
            Instruction("call", callee.value_type.result, tuple(args), flags, callee)
        )

    def intrinsic(
        self, base: str, result: Type, args: Sequence[Value], overloads: Sequence[Type] = ()
    ) -> Instruction:
        """A call of an LLVM intrinsic, which is declared with `overloads` in its name."""
        type = function_type(result, [arg.type for arg in args])
        return self.call(self.module.declare(mangled_name(base, *overloads), type), args)

    def jump(self, target: Block) -> Instruction:
        """End the block with an unconditional branch."""
        return self._terminate("br", (), (target,))

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> Instruction:
        """End the block with a conditional branch."""
        return self._terminate("br", (condition,), (if_true, if_false))

    def switch(
        self, value: Value, default: Block, cases: Sequence[tuple[Value, Block]]
    ) -> Instruction:
        """End the block with a `switch`. Each case is a constant and its block."""
        operands = (value, *[case for case, _ in cases])
        return self._terminate("switch", operands, (default, *[block for _, block in cases]))

    def ret(self, value: Value | None = None) -> Instruction:
        """End the block with a return."""
        return self._terminate("ret", () if value is None else (value,), ())

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        """An `if`: what is built inside `with builder.when(c):` runs only where `c` holds."""
        following = self._end_block_here()
        before, body = self.block, self._go_to_new_block("then")
        yield
        join = self._block_of(following, "join")
        self.jump(join)
        self.block = before
        self.branch(condition, body, join)
        self.block, self.following = join, following

    def if_else(
        self,
        condition: Value,
        if_true: Callable[[], Value | None],
        if_false: Callable[[], Value | None],
    ) -> Value | None:
        """Build each arm by calling its function. If both give a value, the result is their phi."""
        following = self._end_block_here()
        before = self.block
        starts, results = [], []
        for name, build in ("then", if_true), ("else", if_false):
            starts.append(self._go_to_new_block(name))
            results.append((build(), self.block))
        join = self._block_of(following, "join")
        for _, self.block in results:
            self.jump(join)
        self.block = before
        self.branch(condition, *starts)
        self.block, self.following = join, following
        given = [(value, end) for value, end in results if value and value.type is not VOID]
        return self.phi(given[0][0].type, given) if len(given) == 2 else None

    @contextmanager
    def loop(self, count: Value | int, *, at_least_once: bool = False) -> Iterator[Value]:
        """A `for`: `with builder.loop(n) as index:` repeats its body, counting from 0.

        `at_least_once` promises that `count` is not zero, which spares a test before the loop.
        """
        count = _index(count)
        if not (at_least_once or int_value(count)):
            with self.when(self.compare("ne", count, 0)), self.loop(count, at_least_once=True) as n:
                yield n
        elif int_value(count) == 1:
            yield const_int(count.type, 0)
        else:
            index = self.begin_loop(const_int(count.type, 0))
            yield index
            following = self.binary("add", index, 1)
            self.end_loop(index, following, self.compare("ult", following, count))

    def begin_loop(self, initial: Value) -> Instruction:
        """Open a `do`-`while` loop, and return its variable. `end_loop` closes it."""
        self._resume_at += (self._end_block_here(),)
        before, body = self.block, self.block.function.add_block("loop", after=self.block)
        self.jump(body)
        self.block = body
        return self.phi(initial.type, [(initial, before)])

    def end_loop(self, variable: Instruction, following: Value, again: Value) -> None:
        """Where `again` holds, repeat the loop with `following` as the variable's value."""
        resume_at, self._resume_at = self._resume_at[-1], self._resume_at[:-1]
        variable.set_incoming([*variable.incoming, (following, self.block)])
        done = self._block_of(resume_at, "done")
        self.branch(again, variable.parent, done)
        self.block, self.following = done, resume_at

    def _end_block_here(self) -> Instruction | None:
        """Stand at the end of an open block. Returns the instruction that was next, if any."""
        following, self.following = self.following, None
        # Phis keep their predecessors, and variables stay in the entry block.
        while following is not None and following.opcode in ("phi", "alloca"):
            following = following.next
        if following is not None:
            self.block = following.parent.split_off_head(following)
        return following

    def _go_to_new_block(self, name: str) -> Block:
        self.block = self.block.function.add_block(name, after=self.block)
        self._made.clear()
        return self.block

    def _block_of(self, following: Instruction | None, name: str) -> Block:
        if following is not None:
            return following.parent
        return self.block.function.add_block(name, after=self.block)

    def _terminate(
        self, opcode: str, operands: tuple[Value, ...], targets: tuple[Block, ...]
    ) -> Instruction:
        inst = self.insert(Instruction(opcode, VOID, operands))
        inst.set_targets(targets)
        self._made.clear()
        return inst
