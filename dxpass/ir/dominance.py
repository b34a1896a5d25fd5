"""Graph orders and dominator trees. Nothing here recurses, so depth is no limit."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Generic, TypeVar

from dxpass.ir.instructions import Instruction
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
        self._successors = successors
        self.parent: dict[N, N] = {nodes[n]: nodes[idom[n]] for n in range(1, len(nodes))}
        self.children: dict[N, list[N]] = {node: [] for node in nodes}
        for node, dominator in self.parent.items():
            self.children[dominator].append(node)
        self._preorder: list[N] = []
        pending = [root]
        while pending:
            node = pending.pop()
            self._preorder.append(node)
            pending += self.children[node][::-1]
        self._first = {node: index for index, node in enumerate(self._preorder)}
        self._last = dict(self._first)
        for node in reversed(self._preorder):
            if children := self.children[node]:
                self._last[node] = self._last[children[-1]]

    def __contains__(self, node: N) -> bool:
        return node in self._first

    def preorder(self) -> list[N]:
        """The nodes, each before those that it dominates."""
        return self._preorder

    def span(self, node: N) -> range:
        """The positions in `preorder` of the nodes that this one dominates."""
        return range(self._first[node], self._last[node] + 1)

    def frontiers(self) -> dict[N, list[N]]:
        """Each node's dominance frontier: where paths from it first meet paths that avoid it."""
        found: dict[N, dict[N, None]] = {node: {} for node in self._preorder}
        for source in self._preorder:
            for join in self._successors(source):
                runner = source
                while runner != self.parent[join] and join not in found[runner]:
                    found[runner][join] = None
                    runner = self.parent[runner]
        return {node: list(joins) for node, joins in found.items()}

    @cached_property
    def sparse_frontiers(self) -> dict[N, list[N]]:
        """Enough of each frontier to give the iterated frontiers, by following it to the end.

        The whole frontiers of nested loops are quadratic. Here a node whose frontier has the
        header of its loop leaves the joins further out to that header.
        """
        sources: dict[N, list[N]] = {node: [] for node in self._preorder}
        for source in self._preorder:
            for join in self._successors(source):
                sources[join].append(source)
        found: dict[N, list[N]] = {node: [] for node in self._preorder}
        headers: dict[N, N] = {}
        for join in self._preorder[:0:-1]:
            for source in sources[join]:
                passed, runner = [], source
                is_back_edge = DominatorTree.dominates(self, join, source)
                while runner != self.parent[join]:
                    runner = _last_in_chain(runner, headers)
                    if found[runner][-1:] == [join]:
                        break
                    found[runner].append(join)
                    passed.append(runner)
                    runner = self.parent[runner]
                if is_back_edge:
                    headers.update({node: join for node in passed if node != join})
        return found

    def dominates(self, above: N, below: N) -> bool:
        """A node dominates itself. As in LLVM, every node dominates an unreachable one."""
        position = self._first.get(below)
        if position is None:
            return True
        return above in self._first and self._first[above] <= position <= self._last[above]


class BlockDominators(DominatorTree[Block]):
    """The dominator tree of a function. `parent` maps a block to its immediate dominator."""

    def __init__(self, function: Function) -> None:
        super().__init__(function.blocks[0], lambda block: block.successors)
        self._places = _PlacesInBlocks()

    def dominates(self, above: Block | Instruction, below: Block | Instruction) -> bool:
        """Whether every path to `below` passes `above`. A block stands for its start.

        Everything dominates itself and, as in LLVM, whatever is unreachable.
        """
        first = above if isinstance(above, Block) else _block_of(above)
        second = below if isinstance(below, Block) else _block_of(below)
        if first is second and first in self:
            return self._places.index(above) <= self._places.index(below)
        return super().dominates(first, second)


class PostDominators:
    """`parent` maps a reachable block to its immediate post-dominator, or to None for the exit.

    As in LLVM, a loop that never ends is taken to have an edge to the exit.
    """

    def __init__(self, order: list[Block]) -> None:
        reachable = set(order)
        ends = [block for block in order if not block.successors]

        def sources(block: Block | None) -> list[Block]:
            return ends if block is None else [b for b in block.predecessors if b in reachable]

        can_end = set(postorder(ends, sources))
        for block in reversed(order):
            if block not in can_end:
                ends.append(block)
                can_end.update(postorder([block], lambda b: set(sources(b)) - can_end))
        self._tree: DominatorTree[Block | None] = DominatorTree(None, sources)
        self._places = _PlacesInBlocks()
        self.parent = {block: self._tree.parent[block] for block in order}

    def post_dominates(self, later: Block | Instruction, earlier: Block | Instruction) -> bool:
        """Whether every path from `earlier` to the exit passes `later`."""
        first, second = _block_of(earlier), _block_of(later)
        if first is second:
            return self._places.index(earlier) <= self._places.index(later)
        return self._tree.dominates(second, first)

    def frontiers(self) -> dict[Block, list[Block]]:
        """For each block, those whose branch decides whether it runs."""
        found = self._tree.frontiers()
        return {block: [each for each in found[block] if each] for block in self.parent}


def _last_in_chain(node: N, links: dict[N, N]) -> N:
    passed = []
    while node in links:
        passed.append(node)
        node = links[node]
    for each in passed:
        links[each] = node
    return node


def _block_of(place: Block | Instruction) -> Block:
    if isinstance(place, Block):
        return place
    if not isinstance(place, Instruction):
        raise TypeError(f"expected a block or an instruction, not {type(place).__name__}")
    return place.parent


class _PlacesInBlocks:
    """Numbers a block's instructions on demand. A tree outlives edits that leave edges alone."""

    def __init__(self) -> None:
        self._numbered: dict[Block, tuple[int, dict[Instruction, int]]] = {}

    def index(self, place: Block | Instruction) -> int:
        if isinstance(place, Block):
            return -1
        block, version = place.parent, place.function.version
        if block not in self._numbered or self._numbered[block][0] != version:
            self._numbered[block] = version, {inst: n for n, inst in enumerate(block)}
        return self._numbered[block][1][place]


def dominator_tree(function: Function) -> BlockDominators:
    return BlockDominators(function)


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
            if source < best:
                best = source
        semi[node] = lowest[node] = best
    idom = parent[:]
    for node in range(1, len(parent)):
        while idom[node] > semi[node]:
            idom[node] = idom[idom[node]]
    return idom
