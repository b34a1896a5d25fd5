"""Which values and blocks are the same for all the threads of a dispatch, group, wave or quad.

`dependences` builds a graph of what can make what differ, from the `sources` of difference, the
`joins` of control flow and the `regions` of memory. `graph` spreads the differences along it.
"""

from __future__ import annotations

from functools import cached_property

from dxpass.analysis.divergence.dependences import Dependences
from dxpass.analysis.divergence.graph import Graph, Reason, Scope, Solution
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.ir.module import Module
from dxpass.ir.values import Value

__all__ = ["Reason", "Scope", "Uniformity", "uniformity"]


class Uniformity:
    """Answers for any value or block of the module, and for a branch.

    A value is uniform across a scope if those of the scope's threads that compute it together, in
    the same call and the same iteration of each loop, get the same result. A block is uniform if
    the scope's threads all run it or all pass it by. The shader is taken to have no data races.
    """

    def __init__(self, graph: Graph, *, doubts: bool = True) -> None:
        self._graph = graph
        self._doubts = doubts

    @cached_property
    def _solution(self) -> Solution:
        return self._graph.solve(doubts=self._doubts)

    @cached_property
    def evident(self) -> Uniformity:
        """The same, but what the module cannot tell, such as an export's arguments, is uniform.

        It is for warnings. A change to the code must not rely on it.
        """
        return Uniformity(self._graph, doubts=False)

    def scope_of(self, value: Value) -> Scope:
        """The widest scope across which it is uniform; `Scope.LANE` if it varies."""
        return self._solution.scope_of(value)

    def is_uniform(self, value: Value, scope: Scope = Scope.WAVE) -> bool:
        """Whether it is the same for all the threads of one such scope."""
        return self.scope_of(value) <= scope

    def why(self, value: Value, most: int | None = None) -> list[Reason]:
        """The steps from it back to where the difference starts; empty if there is none.

        If there are more than `most`, those before the last are left out.
        """
        return self._solution.reasons(value, most)

    def cause_of(self, value: Value) -> Reason | None:
        """What directly makes it differ, in constant time."""
        return self._solution.nearest_reason(value)


@analysis_pass
def uniformity(module: Module, cx: Context) -> Uniformity:
    """Whether each value and block is uniform across the dispatch, group, wave or quad, and why."""
    return Uniformity(Dependences(module, cx).graph)
