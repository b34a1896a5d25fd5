"""Tables for a walk down the dominator tree, whose entries last while their block dominates."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from dxpass.ir.dominance import BlockDominators
from dxpass.ir.module import Block

K = TypeVar("K")
V = TypeVar("V")


class ScopedWalk:
    """Iterate over it for the blocks in preorder. What `set` writes is undone after the subtree."""

    def __init__(self, tree: BlockDominators) -> None:
        self._tree = tree
        self._scopes: list[tuple[Block, list[Callable[[], object]]]] = []

    def __iter__(self) -> Iterator[Block]:
        for block in self._tree.preorder():
            while self._scopes and self._scopes[-1][0] is not self._tree.parent[block]:
                for undo in reversed(self._scopes.pop()[1]):
                    undo()
            self._scopes.append((block, []))
            yield block

    def set(self, table: dict[K, V], key: K, value: V) -> None:
        undo: Callable[[], object] = partial(table.__delitem__, key)
        if key in table:
            undo = partial(table.__setitem__, key, table[key])
        self._scopes[-1][1].append(undo)
        table[key] = value
