"""Makes a DXIL handle for each of clang's."""

from dxpass.analysis.handles import HandleTracer
from dxpass.analysis.non_uniform import marked_non_uniform
from dxpass.dxil.clang.bindings import (
    FROM_BINDING,
    FROM_HEAP,
    FROM_IMPLICIT_BINDING,
    INDEX_OPERAND,
)
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.handle_builder import annotated, bound_handle
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target import Target, version_text
from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import TRUE, Constant
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import I32
from dxpass.ir.values import Value
from dxpass.rewrite.resource_table import as_stored

HANDLE_INTRINSICS = (FROM_BINDING, FROM_IMPLICIT_BINDING, FROM_HEAP)


class HandleLowering:
    """The new handle stands right before clang's, which is left for its other users."""

    def __init__(self, module: Module, target: Target, resources: HandleTracer) -> None:
        self._target = target
        self._resources = resources
        self._lowered: dict[Value, tuple[Value, Resource]] = {}
        self._non_uniform = marked_non_uniform(module)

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
        builder, model = Builder.before(call), self._target.model
        # Up to clang 21, an i1 argument says whether the index is non-uniform.
        is_array = call.intrinsic == FROM_HEAP or resource.size != 1
        varies = TRUE in call.args or (is_array and not self._non_uniform.isdisjoint(call.args))
        if call.intrinsic != FROM_HEAP:
            handle = bound_handle(builder, model, resource, call.args[INDEX_OPERAND], varies)
        elif model < Op.CreateHandleFromHeap.min_model:
            raise error_at(
                call, f"a descriptor heap needs shader model 6.6, not {version_text(model)}"
            )
        elif not call.args or call.args[0].type is not I32:
            raise error_at(call, f"{FROM_HEAP} takes an i32 index")
        else:
            is_sampler = resource.resource_class is ResourceClass.Sampler
            handle = emit(builder, Op.CreateHandleFromHeap, call.args[0], is_sampler, varies)
        ready = annotated(builder, model, handle, resource)
        if call.name:
            ready.name, handle.name = f"{call.name}_annot", call.name
        return ready


def _why_untraceable(handle: Value) -> str:
    if isinstance(handle, Constant):
        return "this resource is used before anything is assigned to it"
    source = f"a {handle.opcode}" if isinstance(handle, Instruction) else "a parameter"
    return (
        f"this handle comes from {source}, and DXIL needs each to come from a unique binding; "
        "run forward-handles and lower-pointer-access first"
    )
