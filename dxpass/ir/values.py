"""Values and their use lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dxpass.ir.types import METADATA, Type

if TYPE_CHECKING:
    from dxpass.ir.instructions import Instruction
    from dxpass.ir.metadata import MDNode
    from dxpass.ir.module import Function

# Shared by the values that track no users, such as literals. It stays empty.
UNTRACKED: dict[Instruction, None] = {}


class Value:
    """`users` holds each instruction that uses the value, once, in the order they came."""

    __slots__ = ("name", "type", "users")

    def __init__(self, type: Type, name: str = "") -> None:
        self.type = type
        self.name = name
        self.users: dict[Instruction, None] = {}

    def replace_uses_with(self, new: Value) -> None:
        """Make every user use `new` instead."""
        for user in list(self.users):
            user.set_operands([new if old is self else old for old in user.operands])


class LocalValue(Value):
    """An argument or instruction. Debug intrinsics follow it without counting as users.

    Names need not be unique: writers add suffixes.
    """

    __slots__ = ("debug_uses",)
    debug_uses: list[MetadataValue] | None

    def replace_uses_with(self, new: Value) -> None:
        """Make every user, and every debug intrinsic, use `new` instead."""
        # This is faster than `set_operands`, which would register every other operand again.
        if self.debug_uses:
            self.move_debug_uses(new)
        if new is self or not self.users:
            return
        for user in self.users:
            user.swap_operand(self, new)
        if new.users is not UNTRACKED:
            new.users.update(self.users)
        self.users.clear()

    def move_debug_uses(self, new: Value) -> None:
        moved, self.debug_uses = self.debug_uses or [], None
        for wrapper in moved:
            wrapper.wrap(new)


class Argument(LocalValue):
    __slots__ = ("function", "index")

    def __init__(self, type: Type, function: Function, index: int) -> None:
        super().__init__(type)
        self.debug_uses = None
        self.function = function
        self.index = index


class MetadataValue(Value):
    """Metadata as a call's argument: a node, a string or a wrapped value."""

    __slots__ = ("content",)
    content: MDNode | str | Value

    def __init__(self, content: MDNode | str | Value) -> None:
        self.type = METADATA
        self.name = ""
        self.users = UNTRACKED
        self.wrap(content)

    def wrap(self, content: MDNode | str | Value) -> None:
        self.content = content
        if isinstance(content, LocalValue):
            if content.debug_uses is None:
                content.debug_uses = []
            content.debug_uses.append(self)
