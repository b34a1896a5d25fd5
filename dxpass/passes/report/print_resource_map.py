"""Shows what the `resource_map` analysis found."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer
from dxpass.ir.text.spelling import printable


@module_pass("print<resource-map>")
def print_resource_map(module: Module, cx: Context) -> None:
    """Print each resource with its handles and uses, then any overlaps."""
    found, printer = cx.get(resource_map, module), Printer(module)
    for resource in found.resources:
        facts = [resource.resource_class.name, resource.kind.name, resource.element_text]
        facts += [f"count {resource.count_text}", "counter" * resource.has_counter]
        cx.print(printable(f"Resource {resource.label}: {', '.join(filter(None, facts))}"))
        for role, values in (("handle", found.handles(resource)), ("use", found.uses(resource))):
            for value in values:
                if isinstance(value, Instruction):
                    cx.print(f"  {role}: {printer.instruction_text(value)}")
    for resource in found.declarations.unplaced:
        cx.print(printable(f"No room: '{resource.name}' in space {resource.space}"))
    for earlier, later in found.overlaps:
        cx.print(printable(f"Overlap: {earlier.label} and {later.label}"))
