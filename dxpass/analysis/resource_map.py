"""The resource map."""

from dxpass.analysis.handles import HandleTracer
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.model.resources import read_resources
from dxpass.ir.module import Module


@analysis_pass
def resource_map(module: Module, cx: Context) -> HandleTracer:
    """Each resource's class, kind, type, binding, name and counter, with its handles and uses."""
    table = read_resources(module)
    if module.typed_pointers and not all(resource.name for resource in table):
        # DXC strips the names from the module, and keeps them beside it.
        from dxpass.dxil.model.reflection import named_resources

        table = named_resources(module)
    return HandleTracer(module, table)
