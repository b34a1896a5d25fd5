"""Makes handles for the resources in a module's table, in the way its target asks for."""

from dxpass.dxil.model.resources import Resource, binding_constant, properties_constant
from dxpass.dxil.model.target import Version, target_of
from dxpass.dxil.operations.calls import Op, emit
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, const_expr, i32
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType, Type, array_type, innermost
from dxpass.ir.values import Value

FIRST_ANNOTATED_MODEL = Op.AnnotateHandle.min_model


def create_handle(
    builder: Builder, resource: Resource, index: Value | int = 0, *, non_uniform: bool = False
) -> Value:
    """A handle, ready for use, of a bound resource or of element `index` of a resource array."""
    target = target_of(builder.module)
    index = i32(index) if isinstance(index, int) else index
    if target.is_library and resource.variable is not None:
        handle = library_handle(builder, resource.variable, index, non_uniform)
    else:
        handle = bound_handle(builder, target.model, resource, index, non_uniform)
    return annotated(builder, target.model, handle, resource)


def bound_handle(
    builder: Builder, model: Version, resource: Resource, index: Value, non_uniform: bool
) -> Value:
    register = builder.offset(index, resource.lower_bound)
    if model < FIRST_ANNOTATED_MODEL:
        identity = (resource.resource_class, resource.id)
        return emit(builder, Op.CreateHandle, *identity, register, non_uniform)
    binding = binding_constant(resource)
    return emit(builder, Op.CreateHandleFromBinding, binding, register, non_uniform)


def annotated(builder: Builder, model: Version, handle: Value, resource: Resource) -> Value:
    if model < FIRST_ANNOTATED_MODEL:
        return handle
    return emit(builder, Op.AnnotateHandle, handle, properties_constant(resource))


def library_handle(
    builder: Builder, variable: GlobalVariable, index: Value, non_uniform: bool
) -> Value:
    type = variable.value_type
    pointer: Value = variable
    if isinstance(type, ArrayType):
        indices = _indices(builder, type, index)
        pointer = element = builder.gep(type, variable, [0, *indices], ("inbounds",))
        type = innermost(type)
        if non_uniform:
            element.set_metadata("dx.nonuniform", md_tuple(1))
    return emit(builder, Op.CreateHandleForLib, builder.load(type, pointer, 4))


def _indices(builder: Builder, type: Type, flat: Value) -> list[Value]:
    """An index for each dimension of an array, from one that counts all its elements."""
    counts = []
    while isinstance(type := type.parts[0], ArrayType):
        counts.append(type.count)
    indices: list[Value] = []
    for count in reversed(counts):
        indices.insert(0, builder.binary("urem", flat, count))
        flat = builder.binary("udiv", flat, count)
    return [flat, *indices]


def library_symbol(module: Module, name: str, hlsl_type: Type) -> Constant:
    """A new global for a library's resource. From 6.6 it holds handles and the table casts it."""
    type = hlsl_type
    if target_of(module).model >= FIRST_ANNOTATED_MODEL:
        type = array_type(HANDLE, type.count) if isinstance(type, ArrayType) else HANDLE
    variable = module.add_variable(name, type)
    variable.is_constant, variable.align = True, 4
    if type is hlsl_type:
        return variable
    return const_expr("bitcast", module.pointer_to(hlsl_type), [variable])
