"""STAT: the module without its code, for Direct3D's reflection interfaces."""

from collections.abc import Mapping, Sequence

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.annotations import (
    ANNOTATIONS,
    annotation_lists,
    filter_annotations,
    struct_annotations,
    with_members_used,
)
from dxpass.dxil.model.container_state import Reflection
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.reflection import named_resources, reflection_of, type_annotations
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.signatures import Signatures
from dxpass.dxil.model.target import set_validator_version, target_of
from dxpass.formats.container.parts.versions import UNVALIDATED, format_version
from dxpass.ir.constants import Constant, map_constant
from dxpass.ir.metadata import MDNode, MDOperand, reachable_nodes
from dxpass.ir.module import Function, Global, Module
from dxpass.ir.types import Type

_COPIED = (
    *("llvm.ident", "dx.version", "dx.valver", "dx.shaderModel", "dx.resources"),
    *("dx.typeAnnotations", "dx.viewIdState", "dx.dxrPayloadAnnotations", "dx.entryPoints"),
)


def reflection_in(statistics: Module) -> Reflection:
    """The reflection in the module of a STAT part."""
    has_counts = "dx.counters" in statistics.named_metadata
    return Reflection(tuple(read_resources(statistics)), annotation_lists(statistics), has_counts)


def annotations_module(module: Module, lists: Sequence[MDNode]) -> Module:
    """A module that holds only these annotations, less those that `module` has outgrown."""
    holder = Module(typed_pointers=True, origin=module.origin)
    if live := _live_annotations(module, lists):
        _copy_metadata({ANNOTATIONS: live}, holder)
    return holder


def statistics_module(module: Module) -> Module:
    """Built from the module as it is now, with the names and annotations of its old STAT."""
    statistics = Module(typed_pointers=True, origin=module.origin)
    statistics.update(triple=module.triple, datalayout=module.datalayout)
    resources = named_resources(module)
    for variable in filter(None, [resource.variable for resource in resources]):
        declared = statistics.add_variable(
            variable.name, variable.value_type, variable.type.addrspace
        )
        declared.update(is_constant=variable.is_constant, align=variable.align)
    for function in module.definitions():
        statistics.add_function(function.name, function.value_type, function.attributes)
    annotations = _with_new_uses(module, _live_annotations(module, type_annotations(module)))
    metadata = module.named_metadata | {ANNOTATIONS: annotations}
    _copy_metadata({name: metadata[name] for name in _COPIED if metadata.get(name)}, statistics)
    if resources:
        copies = zip(read_resources(statistics), resources)
        write_resources(statistics, [copy._replace(name=named.name) for copy, named in copies])
    if format_version(module) < (1, 5) and not target_of(module).is_library:
        _add_usage_masks(statistics, module)
    set_validator_version(statistics, UNVALIDATED)
    if reflection_of(module).has_instruction_counts:
        from dxpass.formats.container.parts.counters import instruction_counters

        statistics.set_metadata("dx.counters", [instruction_counters(module)])
    return statistics


def _with_new_uses(module: Module, lists: tuple[MDNode, ...]) -> tuple[MDNode, ...]:
    """An edit may read a constant that the compiler marked unused, and an engine would not set."""
    kinds = (ResourceKind.CBuffer, ResourceKind.TBuffer)
    types = [r.element_type for r in read_resources(module) if r.kind in kinds and r.element_type]
    known = struct_annotations(module, lists) if types else {}
    unused = {
        type: {field.offset for field in known[type].fields if not field.is_used}
        for type in types
        if type in known and len(known[type].fields) > 1
    }
    if not any(unused.values()):
        return lists
    from dxpass.analysis.shader_reflection import reflection
    from dxpass.core.context import Context

    now_used: dict[Type, set[int | None]] = {}
    for buffer in Context(module).get(reflection, module).constant_buffers:
        if (type := buffer.resource.element_type) and type in unused:
            used = {member.offset for member in buffer.members if member.is_used}
            now_used.setdefault(type, set()).update(unused[type] & used)
    return with_members_used(module, lists, now_used) if any(now_used.values()) else lists


def _add_usage_masks(statistics: Module, module: Module) -> None:
    """Before validator 1.5, only STAT's signatures say which components are used."""
    from dxpass.analysis.signature_usage import with_usage_masks
    from dxpass.dxil.model.entry_edits import set_signatures

    for entry, copy in zip(entry_points(module), entry_points(statistics)):
        marked = [
            tuple(old._replace(usage_mask=new.usage_mask) for old, new in zip(stored, used))
            for stored, used in zip(copy.signatures, with_usage_masks(entry))
        ]
        set_signatures(statistics, copy, Signatures(*marked))


def _live_annotations(module: Module, lists: Sequence[MDNode]) -> tuple[MDNode, ...]:
    """Without those of functions that have since been removed, or have changed their type."""

    def is_live(subject: Function | Type) -> bool:
        if not isinstance(subject, Function):
            return True
        current = module.functions.get(subject.name)
        return current is not None and current.value_type is subject.value_type

    return filter_annotations(lists, is_live)


def _copy_metadata(named: Mapping[str, Sequence[MDNode]], into: Module) -> None:
    """The copies refer to the globals of `into`, which are declared where they are missing."""

    def own(leaf: Constant) -> Constant:
        if isinstance(leaf, Function):
            return into.declare(leaf.name, leaf.value_type, leaf.attributes)
        if isinstance(leaf, Global) and leaf.type.pointee is not None:
            return into.variables.get(leaf.name) or into.add_variable(
                leaf.name, leaf.type.pointee, leaf.type.addrspace
            )
        return leaf

    def copied(item: MDOperand) -> MDOperand:
        if isinstance(item, MDNode):
            return copies[item]
        return map_constant(item, own) if isinstance(item, Constant) else item

    roots = [node for nodes in named.values() for node in nodes]
    copies = {old: MDNode((), old.kind, old.fields, old.distinct) for old in reachable_nodes(roots)}
    for old, new in copies.items():
        new.operands = tuple(map(copied, old.operands))
    for name, nodes in named.items():
        into.set_metadata(name, [copies[node] for node in nodes])
