"""Facts about a function's blocks and edges."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.ir.dominance import BlockDominators, PostDominators, dominator_tree, reverse_postorder
from dxpass.ir.module import Block, Function

if TYPE_CHECKING:
    import networkx


@analysis_pass(cfg_only=True)
def dominators(function: Function, cx: Context) -> BlockDominators:
    """The dominator tree of the reachable blocks."""
    return dominator_tree(function)


@analysis_pass(cfg_only=True)
def block_order(function: Function, cx: Context) -> list[Block]:
    """The reachable blocks in reverse postorder: each comes after its dominators."""
    return reverse_postorder(function)


@analysis_pass(cfg_only=True)
def post_dominators(function: Function, cx: Context) -> PostDominators:
    """The post-dominator tree: which blocks every path from a block to the exit must pass."""
    return PostDominators(cx.get(block_order, function))


@analysis_pass(cfg_only=True)
def control_dependence(function: Function, cx: Context) -> dict[Block, list[Block]]:
    """For each reachable block, the blocks whose branch directly decides whether it runs."""
    return cx.get(post_dominators, function).frontiers()


@analysis_pass(cfg_only=True)
def cfg_graph(function: Function, cx: Context) -> networkx.DiGraph[Block]:
    """The blocks and their edges, as a networkx graph."""
    import networkx

    graph: networkx.DiGraph[Block] = networkx.DiGraph()
    graph.add_nodes_from(function.blocks)
    graph.add_edges_from((block, to) for block in function.blocks for to in block.successors)
    return graph
