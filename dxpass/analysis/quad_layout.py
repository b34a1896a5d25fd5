"""The quad operations whose meaning differs on the two sides of shader model 6.6.

From 6.6, a quad in a group with even X and Y is a 2x2 square of thread IDs. Before, it is any four
consecutive lanes, and nothing says which threads those are.
"""

from dxpass.analysis.calls import reached_from
from dxpass.core.context import Context
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.operations.calls import Op, calls
from dxpass.dxil.operations.families import DISPATCHED_STAGES
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module

FIRST_WITH_SQUARE_QUADS = (6, 6)


def square_quad_calls(module: Module, cx: Context) -> list[Instruction]:
    """The quad operations that an entry point reaches whose squares are not runs of threads."""
    found = calls(module, Op.QuadOp, Op.QuadReadLaneAt, Op.QuadVote)
    if not found:
        return []
    roots = [each.function for each in entry_points(module) if each.function and _has_squares(each)]
    reached = set(reached_from(roots, cx))
    return [call for call in found if call.function in reached]


def _has_squares(entry: EntryPoint) -> bool:
    """In a group that is two wide, each square is four consecutive threads anyway."""
    x, y, _ = entry.num_threads or (1, 1, 1)
    return entry.stage in DISPATCHED_STAGES and x > 2 and x % 2 == y % 2 == 0
