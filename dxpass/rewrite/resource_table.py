"""Enters the resources that clang's handle intrinsics bind in `!dx.resources`."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.model.annotations import annotated_symbol_type
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import Resource
from dxpass.ir.module import Module

_WIDE_COMPONENTS = (ComponentType.I64, ComponentType.U64, ComponentType.F64)


def as_stored(resource: Resource) -> Resource:
    """No format has 64-bit components: a typed resource holds them as pairs of words."""
    wide = resource.component in _WIDE_COMPONENTS
    return resource._replace(component=ComponentType.U32) if wide else resource


def declare_bound_resources(module: Module, cx: Context, *, wide_components: bool = False) -> None:
    """Does nothing if the table lists them all already."""
    found = cx.get(resource_map, module)
    for call in found.declarations.unknown:
        cx.error(call, "a resource's space, register and count must be constants")
    if any(resource.symbol is None and resource.node is None for resource in found.resources):
        stored = found.resources if wide_components else map(as_stored, found.resources)
        write_resources(module, [_with_symbol(module, resource) for resource in stored])


def _with_symbol(module: Module, resource: Resource) -> Resource:
    if resource.symbol is not None:
        return resource
    symbol = module.add_variable(resource.name, annotated_symbol_type(module, resource))
    symbol.is_constant = True
    return resource._replace(symbol=symbol)
