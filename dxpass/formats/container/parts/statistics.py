"""STAT: the module without its code, for Direct3D's reflection interfaces."""

from collections.abc import Mapping, Sequence

from dxpass.dxil.model.annotations import OF_FUNCTIONS
from dxpass.dxil.model.entry_points import with_field
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.resource_edits import NAME_FIELD, edit_resource_records
from dxpass.dxil.model.target import set_validator_version
from dxpass.formats.container.parts.versions import UNVALIDATED, format_version
from dxpass.formats.container.reflection import named_resources, reflection_of, type_annotations
from dxpass.ir.constants import Constant, int_value, map_constant
from dxpass.ir.metadata import MDNode, MDOperand, reachable_nodes
from dxpass.ir.module import Function, Global, Module

_COPIED = (
    *("llvm.ident", "dx.version", "dx.valver", "dx.shaderModel", "dx.resources"),
    *("dx.typeAnnotations", "dx.viewIdState", "dx.dxrPayloadAnnotations", "dx.entryPoints"),
)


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
        "dx.typeAnnotations": _live_annotations(module),
        "dx.entryPoints": _entry_records(module),
    }
    wanted = {name: metadata[name] for name in _COPIED if metadata.get(name)}
    copies = _copy_nodes(wanted, statistics)
    for name, nodes in wanted.items():
        statistics.set_metadata(name, [copies[node] for node in nodes])
    names = {copies[r.node]: {NAME_FIELD: r.name} for r in resources if r.node}
    edit_resource_records(statistics, names)
    set_validator_version(statistics, UNVALIDATED)
    if "dx.counters" in reflection_of(module).metadata:
        from dxpass.formats.container.parts.counters import instruction_counters

        statistics.set_metadata("dx.counters", [instruction_counters(module)])
    return statistics


def _entry_records(module: Module) -> tuple[MDNode, ...]:
    """Before validator 1.5, only STAT's signatures say which components are used."""
    records = module.named_metadata["dx.entryPoints"]
    old = reflection_of(module).metadata.get("dx.entryPoints", ())
    if format_version(module) >= (1, 5):
        return records
    known = {r.text(1): r.field(2) for r in [Record(module, node, "an entry") for node in old]}
    return tuple(with_field(n, 2, known.get(str(n.operands[1]), n.operands[2])) for n in records)


def _live_annotations(module: Module) -> tuple[MDNode, ...]:
    """Without those of functions that have since been removed, or have changed their type."""

    def is_live(subject: MDOperand) -> bool:
        return (
            isinstance(subject, Function)
            and subject.name in module.functions
            and module.functions[subject.name].value_type is subject.value_type
        )

    kept = []
    for node in type_annotations(module):
        items = node.operands
        if items and int_value(items[0]) == OF_FUNCTIONS:
            pairs = [pair for pair in zip(items[1::2], items[2::2]) if is_live(pair[0])]
            node = MDNode([items[0], *[item for pair in pairs for item in pair]])
        if len(node.operands) > 1:
            kept.append(node)
    return tuple(kept)


def _copy_nodes(named: Mapping[str, Sequence[MDNode]], into: Module) -> dict[MDNode, MDNode]:
    """Copies that refer to the globals of `into`, which are declared where they are missing."""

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
    return copies
