"""Finds the faults in a shader's resources that lowering would otherwise hide."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import FROM_BINDING, FROM_HEAP, FROM_IMPLICIT_BINDING
from dxpass.dxil.clang.buffer_layout import BufferLayout
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.ir.diagnostics import Place
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import TargetType


@module_pass("check-resources")
def check_resources(module: Module, cx: Context) -> None:
    """Refuse registers that overlap, counters that do not exist or that step both ways, and
    structured buffers whose bit-fields clang's IR does not place."""
    resources = cx.get(resource_map, module)

    def place(resource: Resource) -> Place:
        makers = [each for each in resources.handles(resource) if isinstance(each, Instruction)]
        return makers[0] if makers else resource.node

    for earlier, later in resources.overlaps:
        cx.error(
            place(later),
            f"the registers of {later.label} overlap those of {earlier.label}; move one of them",
        )
    for call in module.intrinsic_calls("llvm.dx.resource.updatecounter"):
        owner = resources.properties_of(call.args[0]) if call.args else None
        if owner and not (owner.is_uav and owner.kind is ResourceKind.StructuredBuffer):
            cx.error(call, "only a writable structured buffer has a counter")
    layout = BufferLayout.of(module)
    bindings = module.intrinsic_calls(FROM_BINDING, FROM_IMPLICIT_BINDING, FROM_HEAP)
    for type, call in {call.type: call for call in reversed(bindings)}.items():
        is_raw = isinstance(type, TargetType) and type.name == "dx.RawBuffer" and type.types
        if is_raw and (doubt := layout.ambiguity(type.parts[0])):
            cx.error(call, f"this buffer's layout is unknown: {doubt}; use whole words and masks")
    for resource in resources.resources:
        if resource.upper_bound > UNBOUNDED:
            cx.error(place(resource), f"{resource.label} reaches past the last register")
        steps = resources.counter_steps(resource) if resource.has_counter else {}
        if len(steps) > 1:
            cx.error(
                steps[-1],
                f"the counter of {resource.label} is both incremented and decremented; a shader "
                "may do only one of the two",
            )
