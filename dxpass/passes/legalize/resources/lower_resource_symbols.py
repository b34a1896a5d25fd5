"""Makes the globals that stand for resources in the resource table."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.handle_builder import library_handle, library_symbol
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, Constant, undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module


@module_pass("lower-resource-symbols")
def lower_resource_symbols(module: Module, cx: Context) -> None:
    """Give the resources' globals the role they have in DXC's output.

    A library makes its handles from them, by `createHandleForLib`. Any other shader drops them.
    """
    found, target = cx.get(resource_map, module), target_of(module)
    resources = []
    for resource in found.resources:
        variable = resource.variable
        if variable is not None and not variable.users:
            makers = [
                handle
                for handle in (found.handles(resource) if target.is_library else ())
                if isinstance(handle, Instruction)
                and op_of(handle) in (Op.CreateHandle, Op.CreateHandleFromBinding)
            ]
            module.erase(variable)
            symbol: Constant = undef(variable.type)
            if makers:
                symbol = library_symbol(module, variable.name, variable.value_type)
            resource = resource._replace(symbol=symbol)
            for maker in makers:
                _load_from_global(maker, resource)
        resources.append(resource)
    if resources != found.resources:
        write_resources(module, resources)


def _load_from_global(maker: Instruction, resource: Resource) -> None:
    assert resource.variable is not None
    builder = Builder.before(maker)
    register, non_uniform = maker.operands[-2:]
    index = builder.offset(register, -resource.lower_bound)
    maker.replace_with(library_handle(builder, resource.variable, index, non_uniform is TRUE))
