"""Draws the call graph, in Graphviz's language."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.operations.calls import is_op_function
from dxpass.ir.module import Module
from dxpass.passes.report._graphviz import label, write_graph


@module_pass("dot-callgraph")
def dot_callgraph(
    module: Module, cx: Context, *, file: str = "callgraph.dot", operations: bool = False
) -> None:
    """Write the call graph to FILE, with the functions that have no body dashed.

    `operations` also shows DXIL operations and intrinsics.
    """
    functions = [
        function
        for function in module.functions.values()
        if function.blocks or operations or not (function.intrinsic or is_op_function(function))
    ]
    numbers = {function: number for number, function in enumerate(functions)}
    statements = []
    for function, number in numbers.items():
        style = "" if function.blocks else ", style=dashed"
        statements.append(f"f{number} [label={label(unmangled(function.name))}{style}]")
        callers = dict.fromkeys(call.function for call in function.calls())
        statements += [f"f{numbers[caller]} -> f{number}" for caller in callers]
    write_graph(file, "Call graph", statements, cx)
