"""Chooses registers for the resources whose HLSL names none."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import FROM_BINDING, FROM_IMPLICIT_BINDING
from dxpass.dxil.model.resources import UNBOUNDED
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.module import Module


@module_pass("place-bindings")
def place_bindings(module: Module, cx: Context) -> None:
    """Give each resource that names no register the lowest free ones of its space."""
    implicit = module.intrinsic_calls(FROM_IMPLICIT_BINDING)
    if not implicit:
        return
    declarations = cx.get(resource_map, module).declarations
    for resource, calls in declarations.unplaced.items():
        needed = "an unbounded range" if resource.size == UNBOUNDED else f"{resource.size} in a row"
        cx.error(
            calls[0],
            f"there is no room for the resource '{resource.name}': it needs {needed} of the "
            f"'{resource.resource_class.letter}' registers in space {resource.space}; give it "
            "another space",
        )
    for resource, calls in declarations.placed.items():
        for call in calls:
            if call.intrinsic == FROM_IMPLICIT_BINDING:
                args = [i32(resource.space), i32(resource.lower_bound), *call.args[2:]]
                placed = Builder.before(call).intrinsic(FROM_BINDING, call.type, args, [call.type])
                placed.name = call.name
                call.replace_with(placed)
                cx.count("handles placed")
    module.erase_uncalled(call.callee for call in implicit)
