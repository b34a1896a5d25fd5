"""The part of the graph that follows from one function's control flow."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.divergence.graph import Fact, Graph, Node, Reason
from dxpass.analysis.divergence.joins import AcyclicFlow, Leave, Point, Repeat
from dxpass.analysis.loop_forest import Loop, loops
from dxpass.core.context import Context
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.values import Value

# A search for the branches around a store gives up after this many steps, and takes them all.
_LONGEST_SEARCH = 32


class Control:
    """`called` differs if only some threads call the function. `result` is what it returns.

    `tangle` is set if a cycle has several entrances. DXIL forbids that, so little effort is spent:
    any branch that differs is taken to affect everything in the function.
    """

    def __init__(self, function: Function, graph: Graph, cx: Context) -> None:
        self.forest = cx.get(loops, function)
        self.called, self.result = Fact(), Fact()
        self.tangle: Fact | None = None
        self._edges = graph.edges
        self._edges[self.called] += self.forest.order
        # These differ if threads arrive by different paths, or if some have left a loop.
        self._joins: dict[Point, Fact] = {function: self.result}
        self._thinned: dict[Loop, Fact] = {}
        self._left: dict[tuple[Loop, Loop | None], Fact] = {}
        self._nests: dict[tuple[Loop, int], tuple[Fact, Loop]] = {}
        if self.forest.is_reducible:
            self._flow = AcyclicFlow(function, self.forest)
            self._add_loops()
            self._add_branches()
        else:
            self.tangle = Fact(Reason(function, "this function has a cycle with two entrances"))
            self._edges[self.tangle] += self.forest.order
            for block in self.forest.order:
                if block.successors:
                    self._edges[block.terminator].append(self.tangle)

    def choices(self, phi: Instruction) -> Iterator[tuple[Fact, list[Value]]]:
        """The joins at a phi, each with the values among which it chooses."""
        block = phi.parent
        loop = self.forest.loop_of(block)
        repeats = loop if loop and loop.header is block else ()
        for point, is_back_edge in ((block, False), (Repeat(block), True)):
            if join := self._joins.get(point):
                yield join, [v for v, source in phi.incoming if (source in repeats) == is_back_edge]
        # Exits from a loop are one edge in the acyclic graph, so their choice is made at `Leave`.
        exits: dict[Loop, list[Value]] = {}
        for value, source in phi.incoming:
            inner = self.forest.loop_of(source)
            while inner and block not in inner:
                exits.setdefault(inner, []).append(value)
                inner = inner.parent
        for inner, values in exits.items():
            yield self._join(Leave(inner)), values

    def left(self, loop: Loop, user: Block) -> Fact:
        """Differs if threads reach `user` from different iterations of `loop` or an outer one."""
        key = loop, self.forest.loop_of(user)
        if key not in self._left:
            fact = self._left[key] = Fact()
            current: Loop | None = loop
            for power in reversed(range(loop.depth.bit_length())):
                if current and current.depth >> power:
                    any_left, last = self._nest(current, power)
                    if user not in last:
                        self._edges[any_left].append(fact)
                        current = last.parent
        return self._left[key]

    def _nest(self, loop: Loop, power: int) -> tuple[Fact, Loop]:
        """Whether threads part in any of `2**power` loops from this one outwards, and the last.

        A few of these cover any stretch of a deep nest, where a fact for each would be quadratic.
        """
        if not power:
            return self._join(Leave(loop)), loop
        if (loop, power) not in self._nests:
            inner, middle = self._nest(loop, power - 1)
            assert middle.parent is not None
            outer, last = self._nest(middle.parent, power - 1)
            fact = Fact()
            self._nests[loop, power] = fact, last
            self._edges[inner].append(fact)
            self._edges[outer].append(fact)
        return self._nests[loop, power]

    def add_local_writes(self, writes: list[Instruction], reads: list[Instruction]) -> None:
        """Make the writes of a local variable depend on the branches around them.

        A branch around every access does not count: threads that skip it never read the variable.
        """
        tree = self.forest.dominators
        home = None if self.tangle else self._home([each.parent for each in (*writes, *reads)])
        for write in writes:
            if home is None:
                self._edges[write.parent].append(write)
                continue
            found: list[Point] = [write.parent]
            for point in found:
                for branch in self._flow.controllers[point][:_LONGEST_SEARCH]:
                    if branch not in found and tree.dominates(home, _block_of(branch)):
                        found.append(branch)
                if max(len(found), len(self._flow.controllers[point])) > _LONGEST_SEARCH:
                    self._edges[write.parent].append(write)
                    break
            for branch in found[1:]:
                self._edges[self._decision(branch)].append(write)
            if loop := self.forest.loop_of(write.parent):
                self._edges[self._thinned[loop]].append(write)

    def _home(self, blocks: list[Block]) -> Block | None:
        """A block that dominates these, and that no thread comes back to from outside its loop."""
        tree = self.forest.dominators
        home = min(blocks, key=lambda block: tree.span(block).start)
        last = max(blocks, key=lambda block: tree.span(block).start)
        for _ in range(_LONGEST_SEARCH):
            loop = self.forest.loop_of(home)
            if loop and (loop.parent or loop.header is not home):
                home = loop.parent.header if loop.parent else loop.header
            elif tree.dominates(home, last):
                return home
            else:
                home = tree.parent[home]
        return None

    def _add_loops(self) -> None:
        for loop in self.forest:
            thinned = self._thinned[loop] = Fact()
            self._edges[self._join(Leave(loop))].append(thinned)
            if loop.parent:
                self._edges[self._thinned[loop.parent]].append(thinned)
        for block in self.forest.order:
            if inner := self.forest.loop_of(block):
                self._edges[self._thinned[inner]].append(block)

    def _add_branches(self) -> None:
        flow = self._flow
        runs: dict[Point, Node] = {p: p if isinstance(p, Block) else Fact() for p in flow.order}
        for point in flow.order:
            if len(flow.successors[point]) > 1:
                self._edges[self._decision(point)] += map(self._join, flow.joins(point))
            for branch in flow.controllers[point]:
                self._edges[self._decision(branch)].append(runs[point])
                self._edges[runs[branch]].append(runs[point])

    def _decision(self, branch: Point) -> Node:
        return branch.terminator if isinstance(branch, Block) else self._join(branch)

    def _join(self, point: Point) -> Fact:
        if point not in self._joins:
            block = _block_of(point)
            if isinstance(point, Leave):
                text = "threads may leave this loop in different iterations"
                reason = Reason(point.loop.latches[0].terminator, text)
            else:
                reason = Reason(block, "paths that bring different values meet here")
            self._joins[point] = Fact(reason)
        return self._joins[point]


def _block_of(point: Point) -> Block:
    if isinstance(point, Function):
        return point.blocks[0]
    if isinstance(point, Leave):
        return point.loop.header
    return point.header if isinstance(point, Repeat) else point
