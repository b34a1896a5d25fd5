"""Takes out of a module what Direct3D does not need in order to run it."""

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.annotations import annotation_lists, drop_annotations
from dxpass.dxil.model.container_state import has_container_state
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.reflection import (
    has_reflection,
    named_resources,
    reflection_of,
    set_reflection,
)
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import declared_type, read_resources
from dxpass.dxil.model.target import module_flag, target_of
from dxpass.ir.intrinsics import DEBUG_PREFIX, is_debug_intrinsic
from dxpass.ir.metadata import MDNode, reachable_nodes
from dxpass.ir.module import Function, Module
from dxpass.ir.references import globals_in
from dxpass.ir.types import StructType, Type, scalar_bits

_DEBUG_METADATA = (DEBUG_PREFIX, "dx.source.", "dx.binding.table")
_DEBUG_FLAGS = (("Dwarf Version",), ("Debug Info Version",))
_LAID_OUT_KINDS = (ResourceKind.CBuffer, ResourceKind.TBuffer, ResourceKind.StructuredBuffer)


def has_debug_info(module: Module) -> bool:
    return "llvm.dbg.cu" in module.named_metadata or module_flag(module, "Debug Info Version") != 0


def strip_debug_info(module: Module) -> None:
    """Source text, variables, locations, and the globals that only they referred to."""
    for function in list(module.functions.values()):
        if is_debug_intrinsic(function.name):
            for call in function.calls():
                call.erase()
            module.erase(function)
    for symbol in [*module.variables.values(), *module.functions.values()]:
        if "dbg" in symbol.metadata:
            symbol.update(metadata={k: node for k, node in symbol.metadata.items() if k != "dbg"})
    for inst in [inst for function in module.definitions() for inst in function.instructions()]:
        for kind, node in inst.metadata.items():
            if node.kind:
                inst.set_metadata(kind, None)
            elif kind == "llvm.loop" and any(map(_is_debug_node, node.operands)):
                # The node refers to itself, and other branches may share it.
                node.operands = tuple([x for x in node.operands if not _is_debug_node(x)])
                inst.touch()
    for name in [name for name in module.named_metadata if name.startswith(_DEBUG_METADATA)]:
        module.set_metadata(name, None)
    flags = module.named_metadata.get("llvm.module.flags", ())
    kept = [flag for flag in flags if flag.operands[1:2] not in _DEBUG_FLAGS]
    if len(kept) < len(flags):
        module.set_metadata("llvm.module.flags", kept or None)
        _erase_unused_variables(module)


def strip_reflection(module: Module) -> None:
    """Names and type annotations. A library keeps those that linking needs."""
    for function in module.definitions():
        for value in [*function.blocks, *function.instructions()]:
            if value.name:
                value.name = ""
                function.touch()
    target = target_of(module)
    resources = [] if target.is_library else read_resources(module)
    if any(resource.name for resource in resources):
        write_resources(module, [resource._replace(name="") for resource in resources])
    links_by_layout = target.is_library and not has_native_16bit(module)
    needed = _structs_laid_out_at_link(module) if links_by_layout else set()
    keeps_functions = links_by_layout or (1, 0) <= target.validator < (1, 5)
    drop_annotations(
        module,
        lambda subject: (
            not (keeps_functions if isinstance(subject, Function) else subject in needed)
        ),
    )


def set_reflection_aside(module: Module) -> None:
    """Strip a module that has container state, which keeps the names and annotations for STAT."""
    if not has_container_state(module):
        return
    resources, kept = named_resources(module), reflection_of(module)
    wanted = kept._replace(annotations=kept.annotations or annotation_lists(module))
    if [r.name for r in resources] != [r.name for r in kept.resources]:
        wanted = wanted._replace(resources=tuple(r._replace(symbol=None) for r in resources))
    if wanted != kept and has_reflection(module):
        set_reflection(module, wanted)
    strip_reflection(module)


def _is_debug_node(item: object) -> bool:
    return isinstance(item, MDNode) and item.kind != ""


def _erase_unused_variables(module: Module) -> None:
    mentioned = {
        *globals_in(variable.initializer for variable in module.variables.values()),
        *globals_in(x for node in reachable_nodes(module.metadata_roots()) for x in node.operands),
    }
    for variable in list(module.variables.values()):
        if not (variable.users or variable in mentioned or variable.name.startswith("llvm.")):
            module.erase(variable)


def _structs_laid_out_at_link(module: Module) -> set[Type]:
    """The types in buffers that hold matrices or minimum-precision numbers."""
    needed: set[Type] = set()
    for resource in read_resources(module):
        if resource.kind not in _LAID_OUT_KINDS:
            continue
        inside: set[Type] = set()
        pending = [declared_type(resource.symbol)]
        while pending:
            type = pending.pop()
            if type is not None and type not in inside:
                inside.add(type)
                pending += type.parts
        if any(_is_hlsl_matrix(type) or 0 < scalar_bits(type) < 32 for type in inside):
            needed |= inside
    return needed


def _is_hlsl_matrix(type: Type) -> bool:
    return isinstance(type, StructType) and type.name.startswith("class.matrix.")
