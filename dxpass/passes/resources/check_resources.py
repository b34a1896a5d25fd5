"""The `check-resources` pass."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.resources import UNBOUNDED, Resource
from dxpass.ir.diagnostics import Place
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module


@module_pass("check-resources")
def check_resources(module: Module, cx: Context) -> None:
    """Refuse registers that overlap, and counters that are both incremented and decremented."""
    resources = cx.get(resource_map, module)

    def place(resource: Resource) -> Place:
        makers = [each for each in resources.handles(resource) if isinstance(each, Instruction)]
        return makers[0] if makers else resource.node

    for earlier, later in resources.overlaps:
        cx.error(
            place(later),
            f"the registers of {later.label} overlap those of {earlier.label}; move one of them",
        )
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
