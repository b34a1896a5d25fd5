"""Which resources a module has, and which instructions reach each."""

from dxpass.analysis.handles import HandleTracer
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.ir.module import Module


@analysis_pass(reads="metadata")
def resource_table(module: Module, cx: Context) -> list[Resource]:
    """The records of the module's resource table, with their names."""
    table = read_resources(module)
    if module.typed_pointers and not all(resource.name for resource in table):
        # DXC strips the names from the module, and keeps them beside it.
        from dxpass.dxil.model.reflection import named_resources

        return named_resources(module)
    return table


@analysis_pass
def resource_map(module: Module, cx: Context) -> HandleTracer:
    """Each resource's class, kind, type, binding, name and counter, with its handles and uses.

    Asking again after an edit traces only the functions that have changed.
    """
    return HandleTracer(module, cx.get(resource_table, module))


resource_map.update = lambda tracer, cx: tracer._catch_up(cx.get(resource_table, cx.module))
