"""The resource map."""

from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.handles import HandleTracer
from dxpass.ir.module import Module


@analysis_pass
def resource_map(module: Module, cx: Context) -> HandleTracer:
    """Each resource's class, kind, type, binding, name and counter, with its handles and uses."""
    return HandleTracer(module)
