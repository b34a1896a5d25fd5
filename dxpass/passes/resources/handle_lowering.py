"""Makes a DXIL handle for each of clang's."""

from dxpass.dxil.bindings import FROM_BINDING, FROM_HEAP, FROM_IMPLICIT_BINDING, INDEX_OPERAND
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.handles import HandleTracer
from dxpass.dxil.ops import Op, emit
from dxpass.dxil.resources import Resource, binding_constant, properties_constant
from dxpass.dxil.target import Target, version_text
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, Constant
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.opcodes import PURE
from dxpass.ir.types import I32
from dxpass.ir.values import Value
from dxpass.passes.resources.declare_resources import as_stored

NON_UNIFORM_INDEX = "llvm.dx.resource.nonuniformindex"
HANDLE_INTRINSICS = (FROM_BINDING, FROM_IMPLICIT_BINDING, FROM_HEAP)


class HandleLowering:
    """The new handle stands right before clang's, which is left for its other users."""

    def __init__(self, module: Module, target: Target, resources: HandleTracer) -> None:
        self._target = target
        self._resources = resources
        self._lowered: dict[Value, tuple[Value, Resource]] = {}
        self._non_uniform = _computed_from(module.intrinsic_calls(NON_UNIFORM_INDEX))

    def lower(self, handle: Value, user: Instruction) -> tuple[Value, Resource]:
        found = self._lowered.get(handle)
        if found is None:
            resource = self._resources.properties_of(handle)
            if resource is None or resource.kind is ResourceKind.Invalid:
                raise error_at(user, f"expected a resource's handle, not {handle.type}")
            if not isinstance(handle, Instruction) or handle.intrinsic not in HANDLE_INTRINSICS:
                raise error_at(user, _why_untraceable(handle))
            found = self._lowered[handle] = self._create(handle, as_stored(resource)), resource
        return found

    def _create(self, call: Instruction, resource: Resource) -> Value:
        builder = Builder.before(call)
        annotated = self._target.model >= Op.AnnotateHandle.min_model
        if call.intrinsic == FROM_HEAP:
            if not annotated:
                model = version_text(self._target.model)
                raise error_at(call, f"a descriptor heap needs shader model 6.6, not {model}")
            if not call.args or call.args[0].type is not I32:
                raise error_at(call, f"{FROM_HEAP} takes an i32 index")
            index = call.args[0]
            is_sampler = resource.resource_class is ResourceClass.Sampler
            varies = index in self._non_uniform or TRUE in call.args[1:]
            handle = emit(builder, Op.CreateHandleFromHeap, index, is_sampler, varies)
        else:
            index = call.args[INDEX_OPERAND]
            varies = resource.size != 1 and (index in self._non_uniform or TRUE in call.args)
            register = builder.offset(index, resource.lower_bound)
            if not annotated:
                identity = (resource.resource_class, resource.id)
                return emit(builder, Op.CreateHandle, *identity, register, varies)
            binding = binding_constant(resource)
            handle = emit(builder, Op.CreateHandleFromBinding, binding, register, varies)
        return emit(builder, Op.AnnotateHandle, handle, properties_constant(resource))


def _why_untraceable(handle: Value) -> str:
    if isinstance(handle, Constant):
        return "this resource is used before anything is assigned to it"
    source = f"a {handle.opcode}" if isinstance(handle, Instruction) else "a parameter"
    return (
        f"this handle comes from {source}, and DXIL needs each to come from a unique binding; "
        "run forward-handles and lower-pointer-access first"
    )


def _computed_from(sources: list[Instruction]) -> set[Value]:
    found: set[Value] = set(sources)
    pending = list(sources)
    while pending:
        for user in pending.pop().users:
            computes = user.opcode in PURE or user.opcode == "phi" or user.intrinsic
            if computes and user not in found and not user.intrinsic.startswith("llvm.dx.resource"):
                found.add(user)
                pending.append(user)
    return found
