"""Graph orders and dominator trees. Nothing here recurses, so depth is no limit."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from dxpass.ir.module import Block, Function

N = TypeVar("N", bound=Hashable)


def postorder(roots: Iterable[N], successors: Callable[[N], Iterable[N]]) -> list[N]:
    """What the roots reach, each node after its successors unless a cycle forbids it."""
    order: list[N] = []
    seen: set[N] = set()
    for root in roots:
        if root in seen:
            continue
        seen.add(root)
        stack = [(root, iter(successors(root)))]
        while stack:
            for child in stack[-1][1]:
                if child not in seen:
                    seen.add(child)
                    stack.append((child, iter(successors(child))))
                    break
            else:
                order.append(stack.pop()[0])
    return order


def reverse_postorder(function: Function) -> list[Block]:
    """The reachable blocks, each after its dominators."""
    return postorder(function.blocks[:1], lambda block: block.successors[::-1])[::-1]


def erase_unreachable_blocks(function: Function) -> list[Block]:
    """Returns the others, in reverse postorder."""
    order = reverse_postorder(function)
    if len(order) < len(function.blocks):
        reached = set(order)
        function.erase_blocks([block for block in function.blocks if block not in reached])
    return order


class DominatorTree(Generic[N]):
    """Of any graph, by the semi-NCA algorithm. Nodes that the root does not reach are left out."""

    def __init__(self, root: N, successors: Callable[[N], Iterable[N]]) -> None:
        nodes, parent, sources = _number_depth_first(root, successors)
        idom = _immediate_dominators(parent, sources)
        self.root = root
        self.parent: dict[N, N] = {nodes[n]: nodes[idom[n]] for n in range(1, len(nodes))}
        self.children: dict[N, list[N]] = {node: [] for node in nodes}
        for node, dominator in self.parent.items():
            self.children[dominator].append(node)
        self._preorder: list[N] = []
        pending = [root]
        while pending:
            self._preorder.append(pending.pop())
            pending += self.children[self._preorder[-1]][::-1]
        self._first = {node: index for index, node in enumerate(self._preorder)}
        self._last = dict(self._first)
        for node in reversed(self._preorder):
            if self.children[node]:
                self._last[node] = self._last[self.children[node][-1]]

    def __contains__(self, node: N) -> bool:
        return node in self._first

    def preorder(self) -> list[N]:
        return self._preorder

    def dominates(self, above: N, below: N) -> bool:
        """A node dominates itself. As in LLVM, every node dominates an unreachable one."""
        position = self._first.get(below)
        if position is None:
            return True
        return above in self._first and self._first[above] <= position <= self._last[above]


def dominator_tree(function: Function) -> DominatorTree[Block]:
    return DominatorTree(function.blocks[0], lambda block: block.successors)


def _number_depth_first(
    root: N, successors: Callable[[N], Iterable[N]]
) -> tuple[list[N], list[int], list[list[int]]]:
    """The nodes in preorder; by that number, each one's tree parent and predecessors."""
    number = {root: 0}
    parent = [0]
    sources: list[list[int]] = [[]]
    stack = [(0, iter(successors(root)))]
    while stack:
        current, children = stack[-1]
        for child in children:
            if child in number:
                sources[number[child]].append(current)
                continue
            number[child] = len(parent)
            stack.append((len(parent), iter(successors(child))))
            parent.append(current)
            sources.append([current])
            break
        else:
            stack.pop()
    return list(number), parent, sources


def _immediate_dominators(parent: list[int], sources: list[list[int]]) -> list[int]:
    semi = list(range(len(parent)))
    ancestor = parent[:]
    lowest = semi[:]
    for node in range(len(parent) - 1, 0, -1):
        best = node
        for source in sources[node]:
            if source > node:
                path = [source]
                while ancestor[path[-1]] > node:
                    path.append(ancestor[path[-1]])
                top = path.pop()
                for step in reversed(path):
                    lowest[step] = min(lowest[step], lowest[top])
                    ancestor[step] = ancestor[top]
                    top = step
                source = lowest[source]
            best = min(best, source)
        semi[node] = lowest[node] = best
    idom = parent[:]
    for node in range(1, len(parent)):
        while idom[node] > semi[node]:
            idom[node] = idom[idom[node]]
    return idom
