"""Gives every cycle one entrance and an exit, as the validator demands."""

from __future__ import annotations

from dxpass.analysis.control_flow import block_order
from dxpass.analysis.loop_forest import loops
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, undef
from dxpass.ir.dominance import erase_unreachable_blocks
from dxpass.ir.module import Block, Function
from dxpass.ir.types import I32
from dxpass.rewrite.endless_loops import give_loops_exits


@function_pass("legalize-loops")
def legalize_loops(function: Function, cx: Context) -> None:
    """Make irreducible loops reducible, and give an endless loop an exit that is never taken.

    A cycle with several entrances gets one header, which switches to the entrance that was meant.
    No code is copied. An endless loop stays endless, and gets a warning.
    """
    if not cx.get(loops, function).is_reducible:
        cx.count("irreducible loops rewritten", _make_reducible(function))
    for branch in give_loops_exits(function, cx.get(block_order, function)):
        cx.warning(branch, "this loop never ends")


def _make_reducible(function: Function) -> int:
    """Work inwards: without its header, a loop falls apart into the cycles inside it."""
    count = 0
    regions = [erase_unreachable_blocks(function)]
    while regions:
        for cycle in _cycles(regions.pop()):
            members = set(cycle)
            entrances = [block for block in cycle if not members.issuperset(block.predecessors)]
            if len(entrances) > 1:
                _join_entrances(entrances)
                count += 1
            regions.append([block for block in cycle if block not in entrances])
    return count


def _cycles(region: list[Block]) -> list[list[Block]]:
    """The strongly connected components of more than one block, in the region's order."""
    import networkx

    position = {block: index for index, block in enumerate(region)}
    edges = [(position[b], position[to]) for b in region for to in b.successors if to in position]
    components = networkx.strongly_connected_components(networkx.DiGraph(edges))
    ordered = sorted(sorted(each) for each in components if len(each) > 1)
    return [[region[index] for index in each] for each in ordered]


def _join_entrances(entrances: list[Block]) -> None:
    """Send every edge that leads to one of them through a new header.

    Each entrance can be reached from outside the cycle, so no definition loses its dominance
    over a use. Only the entrances' phis must move.
    """
    function = entrances[0].function
    header = function.add_block()
    # For each edge into the header: the block it comes from now, came from before, and led to.
    edges: list[tuple[Block, Block, int]] = []
    for number, entrance in enumerate(entrances):
        for source in entrance.predecessors:
            end = source.terminator
            if len(end.targets) == 1:
                end.set_targets([header])
                edges.append((source, source, number))
                continue
            step = function.add_block()
            Builder(step, like=end).jump(header)
            end.set_targets([step if target is entrance else target for target in end.targets])
            edges.append((step, source, number))
    builder = Builder(header, like=entrances[0].terminator)
    choice = builder.phi(I32, [(i32(number), block) for block, _, number in edges])
    for own, entrance in enumerate(entrances):
        for phi in entrance.phis():
            values = dict(zip(phi.targets, phi.operands))
            phi.set_incoming(
                (values[source] if number == own else undef(phi.type), block)
                for block, source, number in edges
            )
            phi.detach()
            header.insert(phi)
    builder.switch(choice, entrances[0], [(i32(n), to) for n, to in enumerate(entrances) if n])
