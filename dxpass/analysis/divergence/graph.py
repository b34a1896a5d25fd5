"""A graph along which differences between threads spread, and the record of how they did."""

from __future__ import annotations

from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeAlias

from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.values import Argument, Value


class Scope(IntEnum):
    """The threads that agree on something. Each scope lies inside the one before it."""

    DISPATCH = 0
    GROUP = 1
    WAVE = 2
    QUAD = 3
    LANE = 4

    @property
    def unit(self) -> str:
        """What the things that differ are called, as in "differs between waves"."""
        return ("dispatches", "groups", "waves", "quads", "lanes")[self]


class Reason(NamedTuple):
    """One step of an explanation: a sentence, and the value or block that it speaks of."""

    place: Value
    text: str


class Fact:
    """A node that is no value, such as the contents of a variable. Its reason may be left out."""

    __slots__ = ("reason",)

    def __init__(self, reason: Reason | None = None) -> None:
        self.reason = reason


# A block stands for whether it runs, and a branch for which way it goes.
Node: TypeAlias = Value | Fact


class Source(NamedTuple):
    node: Node
    scope: Scope
    reason: Reason
    is_doubt: bool = False


class Graph:
    """A node is no more uniform than those with an edge to it, unless it has a `limit`.

    Doubts are the sources and edges that stand for what might differ, though nothing shows it.
    """

    def __init__(self) -> None:
        self.sources: list[Source] = []
        self.edges: defaultdict[Node, list[Node]] = defaultdict(list)
        self.doubtful_edges: defaultdict[Node, list[Node]] = defaultdict(list)
        self.limits: dict[Node, Scope] = {}

    def solve(self, *, doubts: bool) -> Solution:
        """The narrowest scope spreads first, so each node is settled once, by a shortest path."""
        waiting: dict[Scope, list[tuple[Node, Node | Reason]]] = {scope: [] for scope in Scope}
        for source in self.sources:
            if doubts or not source.is_doubt:
                waiting[source.scope].append((source.node, source.reason))
        solution = Solution()
        for scope in (Scope.LANE, Scope.QUAD, Scope.WAVE, Scope.GROUP):
            # The list grows as it is read.
            for node, cause in waiting[scope]:
                if node in solution.scopes:
                    continue
                solution.scopes[node], solution.causes[node] = scope, cause
                for edges in (self.edges, self.doubtful_edges) if doubts else (self.edges,):
                    for target in edges.get(node, ()):
                        waiting[min(scope, self.limits.get(target, scope))].append((target, node))
        return solution


class _Trail(NamedTuple):
    """Where a difference starts, and the last step worth telling, with the node before it."""

    start: Reason
    step: tuple[Reason, Node] | None


class Solution:
    """It lists only the nodes that differ within a dispatch."""

    def __init__(self) -> None:
        self.scopes: dict[Node, Scope] = {}
        self.causes: dict[Node, Node | Reason] = {}

    def scope_of(self, node: Node) -> Scope:
        return self.scopes.get(node, Scope.DISPATCH)

    def reasons(self, node: Node, most: int | None) -> list[Reason]:
        if node not in self.causes:
            return []
        found: list[Reason] = []
        step = self._trails[node].step
        while step and (most is None or len(found) + 1 < most):
            found.append(step[0])
            step = self._trails[step[1]].step
        return [*found, self._trails[node].start]

    def nearest_reason(self, node: Node) -> Reason | None:
        trail = self._trails.get(node)
        return trail and (trail.step[0] if trail.step else trail.start)

    @cached_property
    def _trails(self) -> dict[Node, _Trail]:
        found: dict[Node, _Trail] = {}
        # A cause was settled before its effects, so it is listed before them.
        for node, cause in self.causes.items():
            if isinstance(cause, Reason):
                found[node] = _Trail(cause, None)
            elif reason := self._step(cause, node):
                found[node] = _Trail(found[cause].start, (reason, cause))
            else:
                found[node] = found[cause]
        return found

    def _step(self, cause: Node, effect: Node) -> Reason | None:
        """What is worth saying about an edge. Plain arithmetic is not."""
        unit = self.scopes[cause].unit
        if isinstance(cause, Fact):
            return cause.reason
        if isinstance(cause, Instruction):
            if cause.opcode in ("br", "switch"):
                return Reason(cause, f"{unit} may go different ways at this branch")
            if cause.opcode == "store":
                return Reason(cause, f"this store leaves {unit} with different values")
        if isinstance(cause, Argument) and not isinstance(self.causes[cause], Reason):
            return Reason(cause, f"a caller passes an argument that differs between {unit}")
        if isinstance(cause, Block) and isinstance(effect, Instruction):
            return Reason(effect, f"only some {unit} get here")
        return None
