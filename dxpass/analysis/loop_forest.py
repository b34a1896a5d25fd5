"""The natural loops of a function, and how they nest."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from dxpass.analysis.control_flow import block_order, dominators
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.ir.dominance import BlockDominators
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function


class Loop:
    """A header, and the blocks that lead back to it. `block in loop` takes constant time.

    `latches` are the blocks that branch back to `header`. `parent` is the loop around this one,
    `children` are those directly inside it, and an outermost loop has `depth` 1. An innermost
    loop has `height` 1.
    """

    def __init__(self, forest: LoopForest, header: Block, latches: list[Block]) -> None:
        self._forest = forest
        self.header = header
        self.latches = latches
        self.parent: Loop | None = None
        self.children: list[Loop] = []
        self.depth = self.height = 1
        self._span = range(0)

    def __contains__(self, item: object) -> bool:
        block = item.block if isinstance(item, Instruction) else item
        return isinstance(block, Block) and self._forest.position.get(block, -1) in self._span

    @property
    def blocks(self) -> list[Block]:
        """Its blocks and its inner loops', the header first and each after its dominators."""
        return self._forest.order[self._span.start : self._span.stop]

    @cached_property
    def exits(self) -> list[tuple[Block, Block]]:
        """Each edge that leaves it, as a block inside and a block outside."""
        edges = [(block, to) for block in self.blocks for to in block.successors if to not in self]
        return list(dict.fromkeys(edges))

    @property
    def preheader(self) -> Block | None:
        """The only block that enters it, if that block leads nowhere else."""
        outside = [block for block in self.header.predecessors if block not in self]
        return outside[0] if len(outside) == 1 and len(outside[0].successors) == 1 else None

    @property
    def trip_count(self) -> int | None:
        """How often the header runs each time the loop is entered, if that is a known constant."""
        return self.max_trip_count if len({source for source, _ in self.exits}) == 1 else None

    @property
    def max_trip_count(self) -> int | None:
        """A known bound on `trip_count`, for a loop that may also be left early."""
        from dxpass.analysis.trip_counts import iterations_until_exit

        # The forest outlives edits of instructions, so a count is never kept.
        tree = self._forest.dominators
        counts = [
            iterations_until_exit(self, source.terminator)
            for source, _ in self.exits
            if all(tree.dominates(source, latch) for latch in self.latches)
        ]
        return min((count for count in counts if count is not None), default=None)


class LoopForest:
    """Iterate over it for every loop, outer ones first, or use `reversed` for inner ones first.

    `top_level` lists the outermost loops. `order` lists the reachable blocks so that a loop's
    blocks stand together and only a branch back to a header goes backwards; `position` is each
    block's index in it. A cycle with two entrances is no loop, and makes `is_reducible` false.
    """

    def __init__(self, blocks: list[Block], tree: BlockDominators) -> None:
        self.dominators = tree
        self.top_level: list[Loop] = []
        self.order: list[Block] = []
        self._innermost: dict[Block, Loop] = {}
        self._loops: list[Loop] = []
        self._find_loops(blocks)
        self._lay_out(blocks)
        self.position = {block: index for index, block in enumerate(self.order)}
        self.is_reducible = all(
            self.position[target] > index or tree.dominates(target, block)
            for index, block in enumerate(self.order)
            for target in block.successors
        )

    def __getitem__(self, index: int) -> Loop:
        return self._loops[index]

    def __len__(self) -> int:
        return len(self._loops)

    def __iter__(self) -> Iterator[Loop]:
        return iter(self._loops)

    def loop_of(self, block: Block) -> Loop | None:
        """The innermost loop that holds the block."""
        return self._innermost.get(block)

    def _find_loops(self, blocks: list[Block]) -> None:
        """Walk backwards from each header's latches. Inner loops come first, and union-find then
        lets one step pass over all the blocks of an inner loop."""
        tree = self.dominators
        merged: dict[Block, Block] = {}

        def outermost_header(block: Block) -> Block:
            path = []
            while block in merged:
                path.append(block)
                block = merged[block]
            merged.update(dict.fromkeys(path, block))
            return block

        for header in reversed(blocks):
            latches = [b for b in header.predecessors if b in tree and tree.dominates(header, b)]
            if not latches:
                continue
            loop = self._innermost[header] = Loop(self, header, latches)
            pending = latches.copy()
            while pending:
                block = outermost_header(pending.pop())
                if block is header:
                    continue
                merged[block] = header
                if self._innermost.setdefault(block, loop) is not loop:
                    self._innermost[block].parent = loop
                pending += [source for source in block.predecessors if source in tree]

    def _lay_out(self, blocks: list[Block]) -> None:
        members: dict[Loop | None, list[Block | Loop]] = {None: []}
        for block in blocks:
            loop = self._innermost.get(block)
            if loop is not None and loop.header is block:
                members[loop.parent].append(loop)
            members.setdefault(loop, []).append(block)
        # A loop is pushed twice: to open it, and to close it once its members are placed.
        pending = members[None][::-1]
        starts: dict[Loop, int] = {}
        while pending:
            item = pending.pop()
            if isinstance(item, Block):
                self.order.append(item)
            elif item in starts:
                item._span = range(starts[item], len(self.order))
                item.height += max((child.height for child in item.children), default=0)
            else:
                starts[item] = len(self.order)
                self._loops.append(item)
                (item.parent.children if item.parent else self.top_level).append(item)
                item.depth = item.parent.depth + 1 if item.parent else 1
                pending += [item, *members[item][::-1]]


@analysis_pass(cfg_only=True)
def loops(function: Function, cx: Context) -> LoopForest:
    """The function's loops, with their nesting, latches, exits and trip counts."""
    return LoopForest(cx.get(block_order, function), cx.get(dominators, function))
