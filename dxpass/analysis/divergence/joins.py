"""Where threads that part at a branch meet again, and which branches decide what runs.

Both questions are asked of a copy of the control-flow graph that has no cycles. In it, a loop's
back edges lead to a `Repeat`. That and all the loop's exits lead to one `Leave`, which branches to
the places where the exits went. So threads that part inside a loop meet by its `Leave` at the
latest, and if they meet only there, they left in different iterations.

Control dependence on the real graph grows with the square of the loops' depth. Here it does not.
"""

from __future__ import annotations

from heapq import heappop, heappush
from typing import NamedTuple, TypeAlias

from dxpass.analysis.loop_forest import Loop, LoopForest
from dxpass.ir.dominance import DominatorTree, postorder
from dxpass.ir.module import Block, Function


class Repeat(NamedTuple):
    header: Block


class Leave(NamedTuple):
    loop: Loop


# The function itself stands for its exit.
Point: TypeAlias = Block | Repeat | Leave | Function


class AcyclicFlow:
    """For a function whose cycles are all loops."""

    def __init__(self, function: Function, forest: LoopForest) -> None:
        self._forest = forest
        self.successors: dict[Point, dict[Point, None]] = {function: {}}
        for loop in forest:
            self.successors[Repeat(loop.header)] = {Leave(loop): None}
            self.successors[Leave(loop)] = {}
        for block in forest.order:
            self.successors[block] = {}
            for target in block.successors:
                self._add_edge(block, target)
        for point, targets in self.successors.items():
            if not (targets or point is function or _is_never_run(point)):
                targets[function] = None
        entry: Point = function.blocks[0]
        self.order = postorder([entry], self.successors.__getitem__)[::-1]
        self._position = {point: index for index, point in enumerate(self.order)}
        self._frontiers = DominatorTree(entry, self.successors.__getitem__).frontiers()
        self.controllers = self._find_controllers(function)

    def joins(self, branch: Point) -> list[Point]:
        """The points that two paths from the branch reach without having met before.

        Each path carries a label, and a point that gets two is a join and starts a new one. A path
        skips what its last point dominates, since no other path can enter there.
        """
        labels = {target: target for target in self.successors[branch]}
        pending = sorted(self._position[target] for target in labels)
        found: dict[Point, None] = {}
        while len(pending) > 1:
            point = self.order[heappop(pending)]
            for reached in self._frontiers[point]:
                if reached not in labels:
                    labels[reached] = labels[point]
                    heappush(pending, self._position[reached])
                elif labels[reached] != labels[point]:
                    labels[reached] = reached
                    found[reached] = None
        return list(found)

    def _add_edge(self, block: Block, target: Block) -> None:
        source: Point = block
        loop = self._forest.loop_of(block)
        while loop and target not in loop and not _is_never_run(target):
            self.successors[source][Leave(loop)] = None
            source, loop = Leave(loop), loop.parent
        self.successors[source][Repeat(target) if loop and loop.header is target else target] = None

    def _find_controllers(self, end: Point) -> dict[Point, list[Point]]:
        sources: dict[Point, list[Point]] = {point: [] for point in self.successors}
        for point in self.order:
            for target in self.successors[point]:
                sources[target].append(point)
        # A point that cannot reach the exit is taken to depend on all that lead to it.
        return sources | DominatorTree(end, sources.__getitem__).frontiers()


def _is_never_run(point: Point) -> bool:
    """Such as the default of a `switch` that covers every value."""
    return isinstance(point, Block) and bool(point.first and point.first.opcode == "unreachable")
