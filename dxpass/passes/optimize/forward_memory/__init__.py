"""Removes the loads and stores that other accesses make needless."""

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.ir.module import Function
from dxpass.passes.optimize.forward_memory.dead_stores import remove_dead_stores
from dxpass.passes.optimize.forward_memory.locations import Locations
from dxpass.passes.optimize.forward_memory.redundant_loads import remove_redundant_loads
from dxpass.rewrite.simplification import simplify_function


@function_pass("forward-memory")
def forward_memory(function: Function, cx: Context) -> None:
    """Give a load the value that was stored or loaded before it, and delete stores that none sees.

    It follows each local array, static, groupshared variable and payload apart, across branches.
    What it knows of memory that other threads write ends at a barrier, a wave operation or a loop.
    """
    locations = Locations(function)
    loads = remove_redundant_loads(function, locations, cx)
    stores = remove_dead_stores(function, locations, cx)
    cx.count("accesses replaced", loads)
    cx.count("stores deleted", stores)
    if loads or stores:
        simplify_function(function, cx)
