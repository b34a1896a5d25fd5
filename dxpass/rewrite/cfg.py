"""Edits of the control-flow graph that keep the phis right."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from dxpass.ir.builder import Builder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block

if TYPE_CHECKING:
    from dxpass.analysis.loop_forest import Loop


def split_block(inst: Instruction, name: str = "") -> Block:
    """Start a new block at `inst`, and return it. The old block ends in a jump there."""
    head = inst.parent
    tail = head.split_before(inst, name)
    Builder(head, like=inst).jump(tail)
    return tail


def split_edge(source: Block, target: Block, name: str = "") -> Block:
    """Put a new block on the way from `source` to `target`, and return it."""
    return split_predecessors(target, [source], name)


def split_predecessors(block: Block, sources: Iterable[Block], name: str = "") -> Block:
    """Send the edges from these predecessors through one new block, and return it."""
    chosen = dict.fromkeys(sources)
    if not chosen or any(source.terminator not in block.users for source in chosen):
        raise ValueError("each source must be a predecessor of the block")
    last = next(reversed(chosen))
    between = block.function.add_block(name, after=last)
    builder = Builder(between, like=last.terminator)
    for phi in block.phis():
        moved = [pair for pair in phi.incoming if pair[1] in chosen]
        kept = [pair for pair in phi.incoming if pair[1] not in chosen]
        differs = any(value is not moved[0][0] for value, _ in moved)
        phi.set_incoming(
            [*kept, (builder.phi(phi.type, moved) if differs else moved[0][0], between)]
        )
    for source in chosen:
        end = source.terminator
        end.set_targets([between if target is block else target for target in end.targets])
    builder.jump(block)
    return between


def ensure_preheader(loop: Loop) -> Block:
    """The loop's preheader, added if it has none. Adding one makes the loop forest stale."""
    outside = [block for block in loop.header.predecessors if block not in loop.latches]
    if len(outside) == 1 and len(outside[0].successors) == 1:
        return outside[0]
    return split_predecessors(loop.header, outside)
