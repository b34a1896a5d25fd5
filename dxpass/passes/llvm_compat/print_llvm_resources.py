"""Prints the resources as LLVM's tests expect them."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.resources import Resource
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer
from dxpass.ir.text.spelling import printable

_DIRECTIONS = {(): "Unknown", (1,): "Increment", (-1,): "Decrement"}
_SAMPLER_KINDS = {0: "Default", 1: "Comparison", 2: "Mono"}


@module_pass("print<llvm-resources>")
def print_llvm_resources(module: Module, cx: Context) -> None:
    """Print the resources in the format of LLVM's `print<dxil-resources>`."""
    found, printer = cx.get(resource_map, module), Printer(module)
    for number, resource in enumerate(found.resources):
        direction = _DIRECTIONS.get(tuple(found.counter_steps(resource)), "Invalid")
        lines = [f"Name: {printable(resource.name)}"] if resource.name else []
        lines += [
            "Binding:",
            f"  Record ID: {resource.id}",
            f"  Space: {resource.space}",
            f"  Lower Bound: {resource.lower_bound}",
            f"  Size: {resource.size}",
            f"Globally Coherent: {resource.globally_coherent:d}",
            f"Has Atomic64 Use: {resource.atomic64:d}",
            f"Counter Direction: {direction}",
            f"Class: {resource.resource_class.name}",
            f"Kind: {resource.kind.name.removeprefix('Typed')}",
            *_details(resource),
        ]
        cx.print(f"Resource {number}:", *[f"  {line}" for line in lines], "")
    for number, resource in enumerate(found.resources):
        for handle in found.handles(resource):
            if isinstance(handle, Instruction) and handle.callee is not None:
                cx.print(f"Call bound to {number}:  {printer.instruction_text(handle)}")


def _details(resource: Resource) -> list[str]:
    kind = resource.kind
    shown = {
        f"CBuffer size: {resource.byte_size}": kind is ResourceKind.CBuffer,
        f"Sampler Type: {_SAMPLER_KINDS.get(resource.sampler_kind)}": kind is ResourceKind.Sampler,
        f"IsROV: {resource.rasterizer_ordered:d}": resource.is_uav,
        f"Sample Count: {resource.sample_count}": kind.is_multisampled,
        f"Buffer Stride: {resource.stride}": kind is ResourceKind.StructuredBuffer,
        f"Alignment: {resource.align_log2}": kind is ResourceKind.StructuredBuffer,
        f"Element Type: {resource.component.name.lower()}": kind.is_typed,
        f"Element Count: {resource.component_count}": kind.is_typed,
        f"Feedback Type: {resource.feedback_type}": kind.is_feedback,
    }
    return [line for line, applies in shown.items() if applies]
