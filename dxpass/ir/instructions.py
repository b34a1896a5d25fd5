"""The one instruction class."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING

from dxpass.ir.attributes import NO_ATTRIBUTES, Attributes
from dxpass.ir.constants import undef
from dxpass.ir.metadata import MDNode
from dxpass.ir.opcodes import TERMINATORS
from dxpass.ir.types import VOID, Type
from dxpass.ir.values import UNTRACKED, LocalValue, Value

if TYPE_CHECKING:
    from dxpass.ir.module import Block, Function

NO_METADATA: Mapping[str, MDNode] = MappingProxyType({})
_FEW_OPERANDS = 64


class Instruction(LocalValue):
    """Operands are in the order of the text. What is not a value has a field of its own:

    - `callee`, `attributes`: of a call, whose operands are its arguments
    - `targets`: a terminator's successors (a switch's default first), or a phi's incoming blocks
    - `flags`: words such as `nsw`, `fast`, `inbounds`, `tail`, `volatile`
    - `predicate`: of `icmp` and `fcmp`; the operation of `atomicrmw`
    - `value_type`: what an `alloca` holds; the source type of a `getelementptr`
    - `indices`: of `extractvalue` and `insertvalue`
    - `ordering`: an atomic's scope and orderings, as words

    Once it is in a block, change it through its methods only, so that analyses notice.
    """

    __slots__ = (
        *("_swaps", "align", "attributes", "block", "callee", "flags", "indices", "line"),
        *("metadata", "next", "opcode", "operands", "ordering", "predicate", "prev", "targets"),
        "value_type",
    )

    _swaps: list[tuple[Value, Value]]

    def __init__(
        self,
        opcode: str,
        type: Type,
        operands: tuple[Value, ...] = (),
        flags: tuple[str, ...] = (),
        callee: Function | None = None,
    ) -> None:
        self.type = type
        self.name = ""
        self.users = {}
        self.debug_uses = None
        self.opcode = opcode
        self.operands = operands
        self.flags = flags
        self.callee = callee
        self.attributes: Attributes = NO_ATTRIBUTES
        self.targets: tuple[Block, ...] = ()
        self.predicate = ""
        self.value_type: Type = VOID
        self.align = 0
        self.indices: tuple[int, ...] = ()
        self.ordering: tuple[str, ...] = ()
        self.metadata = NO_METADATA
        self.line = 0
        self.block: Block | None = None
        self.prev: Instruction | None = None
        self.next: Instruction | None = None
        for operand in operands:
            if operand.users is not UNTRACKED:
                operand.users[self] = None
        if callee is not None:
            callee.users[self] = None

    def __repr__(self) -> str:
        from dxpass.ir.text.printer import instruction_text

        return instruction_text(self)

    @property
    def parent(self) -> Block:
        """The block, for an instruction that is known to be in one."""
        assert self.block is not None, f"this {self.opcode} is in no block"
        return self.block

    @property
    def function(self) -> Function:
        """The function that it is in."""
        assert self.block is not None, f"this {self.opcode} is in no block"
        return self.block.function

    @property
    def args(self) -> tuple[Value, ...]:
        """A call's operands, less those of its operand bundles."""
        if not self.attributes.bundles:
            return self.operands
        bundled = sum(count for _, count in self.attributes.bundles)
        return self.operands[: len(self.operands) - bundled]

    @property
    def intrinsic(self) -> str:
        """The callee's name less its type suffixes, such as `llvm.fabs`; else empty."""
        return self.callee.intrinsic if self.callee is not None else ""

    @property
    def incoming(self) -> list[tuple[Value, Block]]:
        """A phi's values, with one entry for each edge."""
        return list(zip(self.operands, self.targets))

    def touch(self) -> None:
        """Record a change, which invalidates the analyses that could have read it."""
        if self.block is not None:
            function = self.block.function
            module = function.module
            function.version += 1
            module.version += 1
            if module._last_edited is not function:
                module._note_edit(function, self)

    def set_operands(self, operands: Iterable[Value]) -> None:
        """Replace all operands."""
        new = tuple(operands)
        for operand in self.operands:
            operand.users.pop(self, None)
        self.operands = new
        for operand in new:
            if operand.users is not UNTRACKED:
                operand.users[self] = None
        if self.callee is not None:
            self.callee.users[self] = None
        self.touch()

    def set_operand(self, index: int, value: Value) -> None:
        """Replace one operand."""
        operands = list(self.operands)
        operands[index] = value
        self.set_operands(operands)

    def swap_operand(self, old: Value, new: Value) -> None:
        """The half of `replace_uses_with` that edits a user. It leaves the use lists alone."""
        if len(self.operands) > _FEW_OPERANDS:
            self._swaps = []
            self.__class__ = _AwaitingSwaps
            self.swap_operand(old, new)
            return
        operands = list(self.operands)
        for _ in range(operands.count(old)):
            operands[operands.index(old)] = new
        self.operands = tuple(operands)
        self.touch()

    def set_callee(self, callee: Function) -> None:
        """Make a call go to another function."""
        if self.callee is not None and self.callee not in self.operands:
            del self.callee.users[self]
        self.callee = callee
        callee.users[self] = None
        self.touch()

    def set_targets(self, targets: Iterable[Block]) -> None:
        """Give a terminator new successors. Their phis are the caller's to mend."""
        for target in self.targets:
            target.users.pop(self, None)
        self.targets = tuple(targets)
        for target in self.targets:
            target.users[self] = None
        if self.block is not None:
            self.block.function.cfg_version += 1
            self.touch()

    def set_incoming(self, incoming: Iterable[tuple[Value, Block]]) -> None:
        """Replace a phi's entries, each a value and the block that it comes from."""
        pairs = list(incoming)
        self.targets = tuple([block for _, block in pairs])
        self.set_operands([value for value, _ in pairs])

    def set_metadata(self, kind: str, node: MDNode | None) -> None:
        """Attach a metadata node, or with None remove it."""
        attached = {**self.metadata, kind: node}
        self.update(metadata={key: item for key, item in attached.items() if item is not None})

    def update(self, **fields: object) -> None:
        """Set plain fields, as in `update(flags=(), align=4)`."""
        assert not fields.keys() & {"operands", "targets", "callee"}, "these have their own setters"
        for field, value in fields.items():
            setattr(self, field, value)
        self.touch()

    def clone(self, operands: Iterable[Value], type: Type | None = None) -> Instruction:
        """An unattached, unnamed copy with other operands. Its `targets` are left to set."""
        copy = Instruction(self.opcode, type or self.type, tuple(operands), self.flags, self.callee)
        copy.attributes = self.attributes
        copy.predicate = self.predicate
        copy.value_type = self.value_type
        copy.align = self.align
        copy.indices = self.indices
        copy.ordering = self.ordering
        copy.metadata = self.metadata
        copy.line = self.line
        return copy

    def detach(self) -> None:
        """Take it out of its block, with its uses intact, to insert it elsewhere."""
        block = self.block
        assert block is not None, f"this {self.opcode} is in no block"
        before, after = self.prev, self.next
        if before is None:
            block.first = after
        else:
            before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        self.block = self.prev = self.next = None
        block.function.touch()
        if self.opcode in TERMINATORS:
            block.function.cfg_version += 1

    def erase(self) -> None:
        """Delete an instruction that nothing uses. See `erase_all` for groups."""
        assert not self.users, f"erasing a {self.opcode} that is still used"
        for operand in self.operands:
            operand.users.pop(self, None)
        self.operands = ()
        if self.callee is not None:
            self.callee.users.pop(self, None)
        elif self.targets:
            for target in self.targets:
                target.users.pop(self, None)
            self.targets = ()
        if self.debug_uses:
            self.move_debug_uses(undef(self.type))
        if self.block is not None:
            self.detach()

    def replace_with(self, value: Value) -> None:
        """Send every use to `value`, and erase this."""
        self.replace_uses_with(value)
        self.erase()


class _AwaitingSwaps(Instruction):
    """An instruction with many operands, until someone looks at them.

    A pass may replace each input of a wide phi in turn. Copying the operands every time would be
    quadratic, so the swaps collect here and are applied together.
    """

    __slots__ = ()

    def swap_operand(self, old: Value, new: Value) -> None:
        self._swaps.append((old, new))
        self.touch()

    @property
    def operands(self) -> tuple[Value, ...]:
        final: dict[Value, Value] = {}
        for old, new in reversed(self._swaps):
            final[old] = final.get(new, new)
        settled = self._settled()
        settled.operands = tuple([final.get(each, each) for each in settled.operands])
        return settled.operands

    @operands.setter
    def operands(self, operands: tuple[Value, ...]) -> None:
        self._settled().operands = operands

    def _settled(self) -> Instruction:
        plain: Instruction = self
        del plain._swaps
        plain.__class__ = Instruction
        return plain


def erase_all(instructions: Iterable[Instruction]) -> None:
    """Delete instructions that are used by none but each other, in any order."""
    doomed = list(instructions)
    for instruction in doomed:
        for operand in instruction.operands:
            operand.users.pop(instruction, None)
        instruction.operands = ()
    for instruction in doomed:
        instruction.erase()
