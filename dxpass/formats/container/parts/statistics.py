"""STAT: the module without its code, for Direct3D's reflection interfaces."""

from collections.abc import Mapping, Sequence

from dxpass.dxil.model.annotations import ANNOTATIONS, annotation_lists, filter_annotations
from dxpass.dxil.model.container_state import Reflection
from dxpass.dxil.model.entry_points import with_field
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.reflection import named_resources, reflection_of, type_annotations
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.target import set_validator_version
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
    metadata = statistics.named_metadata
    return Reflection(
        tuple(read_resources(statistics)),
        annotation_lists(statistics),
        metadata.get("dx.entryPoints", ()),
        "dx.counters" in metadata,
    )


def annotations_module(module: Module, reflection: Reflection | None) -> Module:
    """The least module from which `reflection_in` gives what STAT needs besides the names.

    With None for the reflection, it has what the module itself would contribute.
    """
    lists = (reflection and reflection.annotations) or annotation_lists(module)
    wanted = {ANNOTATIONS: _live_annotations(module, lists)}
    if format_version(module) < (1, 5):
        own = module.named_metadata.get("dx.entryPoints", ())
        records = _entry_records(module) if reflection and own else own
        # Only the names and signatures are read back.
        wanted["dx.entryPoints"] = tuple(
            MDNode([None, *n.operands[1:3], None, None]) for n in records
        )
    holder = Module(typed_pointers=True, origin=module.origin)
    _copy_metadata({name: nodes for name, nodes in wanted.items() if nodes}, holder)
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
    metadata = module.named_metadata | {
        "dx.typeAnnotations": _live_annotations(module, type_annotations(module)),
        "dx.entryPoints": _entry_records(module),
    }
    _copy_metadata({name: metadata[name] for name in _COPIED if metadata.get(name)}, statistics)
    if resources:
        copies = zip(read_resources(statistics), resources)
        write_resources(statistics, [copy._replace(name=named.name) for copy, named in copies])
    set_validator_version(statistics, UNVALIDATED)
    if reflection_of(module).has_instruction_counts:
        from dxpass.formats.container.parts.counters import instruction_counters

        statistics.set_metadata("dx.counters", [instruction_counters(module)])
    return statistics


def _entry_records(module: Module) -> tuple[MDNode, ...]:
    """Before validator 1.5, only STAT's signatures say which components are used."""
    records = module.named_metadata["dx.entryPoints"]
    old = reflection_of(module).entry_points
    if format_version(module) >= (1, 5):
        return records
    known = {r.text(1): r.field(2) for r in [Record(module, node, "an entry") for node in old]}
    return tuple(with_field(n, 2, known.get(str(n.operands[1]), n.operands[2])) for n in records)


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
