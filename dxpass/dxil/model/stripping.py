"""Takes out of a module what Direct3D does not need in order to run it."""

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.annotations import ANNOTATIONS, OF_STRUCTS
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.resource_edits import NAME_FIELD, edit_resource_records
from dxpass.dxil.model.resources import declared_type, read_resources
from dxpass.dxil.model.target import target_of
from dxpass.ir.constants import int_value
from dxpass.ir.metadata import MDNode, reachable_nodes
from dxpass.ir.module import Module
from dxpass.ir.references import globals_in
from dxpass.ir.types import StructType, Type, scalar_bits

_DEBUG_METADATA = ("llvm.dbg.", "dx.source.", "dx.binding.table")
_DEBUG_FLAGS = (("Dwarf Version",), ("Debug Info Version",))
_LAID_OUT_KINDS = (ResourceKind.CBuffer, ResourceKind.TBuffer, ResourceKind.StructuredBuffer)


def strip_debug_info(module: Module) -> None:
    """Source text, variables, locations, and the globals that only they referred to."""
    for function in list(module.functions.values()):
        if function.name.startswith("llvm.dbg."):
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
    if not target.is_library:
        named = [resource.node for resource in read_resources(module) if resource.name]
        edit_resource_records(module, {node: {NAME_FIELD: ""} for node in named if node})
    links_by_layout = target.is_library and not has_native_16bit(module)
    needed = _structs_laid_out_at_link(module) if links_by_layout else set()
    old = module.named_metadata.get(ANNOTATIONS, ())
    kept = []
    for node in old:
        items = node.operands
        if items and int_value(items[0]) == OF_STRUCTS:
            pairs = zip(items[1::2], items[2::2])
            rest = [x for pair in pairs if getattr(pair[0], "type", None) in needed for x in pair]
            kept += [MDNode([items[0], *rest])] if rest else []
        elif links_by_layout or (1, 0) <= target.validator < (1, 5):
            kept.append(node)
    if [node.operands for node in kept] != [node.operands for node in old]:
        module.set_metadata(ANNOTATIONS, kept or None)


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
        if any(_is_matrix(type) or 0 < scalar_bits(type) < 32 for type in inside):
            needed |= inside
    return needed


def _is_matrix(type: Type) -> bool:
    return isinstance(type, StructType) and type.name.startswith("class.matrix.")
