"""The shader flags."""

from dxpass.analysis.flags.rules import ShaderFlags
from dxpass.analysis.flags.types import Scan, scan_function
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.ir.module import Function, Module


@analysis_pass(reads="body")
def type_usage(function: Function, cx: Context) -> Scan:
    """The costly half of `shader_flags`, kept apart so that a change of metadata spares it."""
    return scan_function(function)


@analysis_pass
def shader_flags(module: Module, cx: Context) -> ShaderFlags:
    """The module's mask, each function's, and the instruction or resource behind each bit."""
    handles = cx.get(resource_map, module)
    return ShaderFlags(module, handles, lambda function: cx.get(type_usage, function))
