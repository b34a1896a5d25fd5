"""Which of a module's own functions call which."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Function, Module

if TYPE_CHECKING:
    import networkx


@analysis_pass
def callees(module: Module, cx: Context) -> dict[Function, list[Function]]:
    """For each function with a body, the functions with a body that it calls."""
    found: dict[Function, list[Function]] = {function: [] for function in module.definitions()}
    for callee in found:
        for caller in dict.fromkeys(call.function for call in callee.calls()):
            found[caller].append(callee)
    return found


def reached_from(roots: Iterable[Function], cx: Context) -> list[Function]:
    """The roots and the functions with a body that they call, callees first."""
    edges = cx.get(callees, cx.module)
    return postorder(roots, lambda function: edges.get(function, ()))


@analysis_pass
def call_graph(module: Module, cx: Context) -> networkx.DiGraph[Function]:
    """The functions with a body and the calls among them, as a networkx graph."""
    import networkx

    edges = cx.get(callees, module)
    graph: networkx.DiGraph[Function] = networkx.DiGraph()
    graph.add_nodes_from(edges)
    graph.add_edges_from((caller, callee) for caller in edges for callee in edges[caller])
    return graph


@analysis_pass
def bottom_up_order(module: Module, cx: Context) -> list[list[Function]]:
    """Groups of functions, callees before callers. Mutually recursive functions share a group."""
    edges = cx.get(callees, module)
    order = postorder(edges, edges.__getitem__)
    position = {function: index for index, function in enumerate(order)}
    if all(position[callee] <= position[caller] for caller in order for callee in edges[caller]):
        return [[function] for function in order]
    import networkx

    cycles = networkx.strongly_connected_components(cx.get(call_graph, module))
    groups = [sorted(cycle, key=position.__getitem__) for cycle in cycles]
    return sorted(groups, key=lambda group: position[group[-1]])
