"""The `lower-resource-symbols` pass."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.op_types import HANDLE
from dxpass.dxil.ops import Op, emit, op_of
from dxpass.dxil.resources import Resource, write_resources
from dxpass.dxil.target import target_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, Constant, const_expr, undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType, array_type
from dxpass.ir.values import Value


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
                as_handle = target.model >= Op.AnnotateHandle.min_model
                symbol = _load_handles_from_global(variable, resource, makers, as_handle)
            resource = resource._replace(symbol=symbol)
        resources.append(resource)
    if resources != found.resources:
        write_resources(module, resources)


def _load_handles_from_global(
    old: GlobalVariable, resource: Resource, makers: list[Instruction], as_handle: bool
) -> Constant:
    """From 6.6 the global holds handles, and the table casts it to the HLSL type."""
    type = old.value_type
    if as_handle:
        type = array_type(HANDLE, type.count) if isinstance(type, ArrayType) else HANDLE
    variable = old.module.add_variable(old.name, type)
    variable.is_constant, variable.align = True, 4
    for maker in makers:
        builder = Builder.before(maker)
        register, non_uniform = maker.operands[-2:]
        pointer: Value = variable
        if isinstance(type, ArrayType):
            index = builder.offset(register, -resource.lower_bound)
            pointer = element = builder.gep(type, variable, [0, index], ("inbounds",))
            if non_uniform is TRUE:
                element.set_metadata("dx.nonuniform", md_tuple(1))
        loaded = builder.load(type.element if isinstance(type, ArrayType) else type, pointer, 4)
        maker.replace_with(emit(builder, Op.CreateHandleForLib, loaded))
    return const_expr("bitcast", old.type, [variable]) if as_handle else variable
