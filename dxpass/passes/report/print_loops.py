"""Prints each function's loop forest."""

from dxpass.analysis.loop_forest import loops
from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.module import Function
from dxpass.ir.text.printer import Printer
from dxpass.ir.text.spelling import spell_name


@function_pass("print<loops>")
def print_loops(function: Function, cx: Context) -> None:
    """Print the loops, nested, with their blocks, latches, exits and trip counts."""
    forest = cx.get(loops, function)
    name = Printer(function.module, numbered_metadata=False).block_name
    cx.print(f"Loop info for function '{spell_name(function.name)}':")
    for loop in forest:
        exiting = {source for source, _ in loop.exits}
        roles = {"<header>": {loop.header}, "<latch>": set(loop.latches), "<exiting>": exiting}
        blocks = [
            name(block) + "".join(role for role in roles if block in roles[role])
            for block in loop.blocks
        ]
        indent = "    " * (loop.depth - 1)
        cx.print(f"{indent}Loop at depth {loop.depth} containing: {','.join(blocks)}")
        if count := loop.max_trip_count:
            cx.print(f"{indent}  trip count: {count if loop.trip_count else f'at most {count}'}")
    if not forest.is_reducible:
        cx.print("A cycle has several entrances, and is not listed.")
