"""Facts about a function's blocks and edges."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.ir.dominance import DominatorTree, dominator_tree, reverse_postorder
from dxpass.ir.module import Block, Function

if TYPE_CHECKING:
    import networkx


@analysis_pass(cfg_only=True)
def dominators(function: Function, cx: Context) -> DominatorTree[Block]:
    """The dominator tree of the reachable blocks."""
    return dominator_tree(function)


@analysis_pass(cfg_only=True)
def block_order(function: Function, cx: Context) -> list[Block]:
    """The reachable blocks in reverse postorder: each comes after its dominators."""
    return reverse_postorder(function)


@analysis_pass(cfg_only=True)
def cfg_graph(function: Function, cx: Context) -> networkx.DiGraph[Block]:
    """The blocks and their edges, as a networkx graph."""
    import networkx

    graph: networkx.DiGraph[Block] = networkx.DiGraph()
    graph.add_nodes_from(function.blocks)
    graph.add_edges_from((block, to) for block in function.blocks for to in block.successors)
    return graph
