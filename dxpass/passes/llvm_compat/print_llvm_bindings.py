"""Prints the table of bindings as LLVM's tests expect it."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.formats.listing.binding_table import binding_table
from dxpass.ir.module import Module


@module_pass("print<llvm-bindings>")
def print_llvm_bindings(module: Module, cx: Context) -> None:
    """Print the table of bindings in the format of LLVM's `dxil-pretty-printer`."""
    lines = ["", *binding_table(cx.get(resource_map, module).resources), ""]
    cx.print(*[f"; {line}".rstrip() for line in lines])
