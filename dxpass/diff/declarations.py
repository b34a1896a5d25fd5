"""Everything about a shader but its code, as lines of text that do not depend on its numbering."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum

from dxpass.analysis.shader_reflection import ShaderReflection
from dxpass.diff.spelling import Operands, semantic_label
from dxpass.dxil.flags import FLAGS
from dxpass.dxil.layout.cbuffer import Member
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, has_entry_records, stored_flags
from dxpass.dxil.model.properties import Tag
from dxpass.dxil.model.resources import Resource, declared_type
from dxpass.dxil.model.root_signature.storage import all_root_signatures
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.subobjects import subobjects_of
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Global, Module
from dxpass.ir.text.numbering import named_structs
from dxpass.ir.text.spelling import quote, spell_metadata_name

_TAG_NAMES = {number: name for name, number in vars(Tag).items() if name[0] != "_"}
# These are the numbering, or are spelled in other ways.
_HIDDEN_RESOURCE_FIELDS = (
    *("resource_class", "kind", "id", "name", "space", "lower_bound"),
    *("element_type", "symbol", "node"),
)
_HIDDEN_ELEMENT_FIELDS = ("id", "name", "semantic_indices", "stream", "role", "node")


def target_lines(module: Module) -> list[str]:
    return [f"triple {quote(module.triple)}", f"datalayout {quote(module.datalayout)}"]


def flag_lines(module: Module) -> list[str]:
    mask = stored_flags(module)
    names = {info.mask: info.key for info in FLAGS}
    return [
        names.get(1 << bit, f"bit {bit}") for bit in range(mask.bit_length()) if mask >> bit & 1
    ]


def entry_lines(module: Module, operands: Operands) -> Iterator[str]:
    entries = _entries(module)
    for entry in entries:
        name = entry.name or "the library"
        yield f"{name}: {entry.stage.name} {operands[entry.function] if entry.function else ''}"
        # The first entry point's flags are the shader's. Both of these have their own sections.
        apart = [Tag.RootSignature, Tag.ShaderFlags] if entry is entries[0] else [Tag.RootSignature]
        for tag, index in sorted(entry.properties.tags().items()):
            if tag not in apart:
                value = operands.metadata(entry.properties.field(index))
                yield f"{name}: {_TAG_NAMES.get(tag, f'property {tag}')} {value}"


def signature_lines(module: Module) -> Iterator[str]:
    for entry in _entries(module):
        for kind, elements in zip(("input", "output", "patch constant"), entry.signatures):
            for element in sorted(elements, key=semantic_label):
                fields = _fields(element, _HIDDEN_ELEMENT_FIELDS)
                yield f"{entry.name}: {kind} {semantic_label(element)}: {fields}"


def _entries(module: Module) -> list[EntryPoint]:
    """clang's IR states its entry points in attributes, which are compared with the functions."""
    listed = entry_points(module) if has_entry_records(module) else []
    return listed[:1] + sorted(listed[1:], key=lambda entry: entry.name)


def resource_lines(
    reflected: ShaderReflection, operands: Operands, with_names: bool
) -> Iterator[str]:
    for resource in sorted(reflected.resources, key=_place):
        words = [resource.register, resource.name if with_names else "", resource.kind.name]
        words.append(_fields(resource, _HIDDEN_RESOURCE_FIELDS))
        if resource.variable:
            words.append(f"in {operands[resource.variable]}")
        if type := declared_type(resource.symbol):
            words.append(f"as {type.text}")
        yield " ".join(filter(None, words))


def member_lines(reflected: ShaderReflection) -> Iterator[str]:
    for buffer in sorted(reflected.constant_buffers, key=lambda each: _place(each.resource)):
        yield from _members(buffer.members, f"{buffer.resource.register} ", 0)


def _members(members: Iterable[Member], prefix: str, base: int) -> Iterator[str]:
    for member in members:
        yield f"{prefix}at {base + member.offset}: {member.declaration}"
        yield from _members(member.members, f"{prefix}{member.name}: ", base + member.offset)


def _place(resource: Resource) -> tuple[object, ...]:
    return resource.resource_class, resource.space, resource.lower_bound, resource.name


def _fields(record: Resource | SignatureElement, hidden: tuple[str, ...]) -> str:
    """The fields that are not at their defaults. A newly added field is compared as well."""
    return " ".join(
        f"{name}={value.name if isinstance(value, Enum) else value}"
        for name, value in record._asdict().items()
        if name not in hidden and value != record._field_defaults.get(name)
    )


def root_signature_lines(module: Module) -> Iterator[str]:
    for stored in sorted(all_root_signatures(module), key=lambda each: each.label):
        owner = "" if stored.entry is None and stored.subobject is None else f"{stored.label}: "
        yield f"{owner}version {'.'.join(map(str, stored.signature.version))}"
        yield from (owner + line.rstrip(", ") for line in str(stored.signature).splitlines())


def subobject_lines(module: Module) -> list[str]:
    return sorted(
        f"{each.kind.name} {each.name} {'' if each.root_signature else each.fields}"
        for each in subobjects_of(module)
    )


def metadata_lines(named: Mapping[str, Iterable[MDNode]], operands: Operands) -> list[str]:
    return sorted(
        f"!{spell_metadata_name(name)}: {operands.metadata(node)}"
        for name, nodes in named.items()
        for node in nodes
    )


def global_lines(module: Module, operands: Operands) -> list[str]:
    lines = [f"{type.text} = type {type.body}" for type in named_structs(module)]
    for variable in module.variables.values():
        words = [operands[variable], "=", f"addrspace({variable.type.addrspace})"]
        words += ["constant" if variable.is_constant else "global", variable.value_type.text]
        words.append(operands[variable.initializer] if variable.initializer else "")
        lines.append(" ".join(filter(None, [*words, *_traits(variable, operands)])))
    lines += [heading(each, operands) for each in module.functions.values() if not each.blocks]
    return sorted(lines)


def heading(function: Function, operands: Operands) -> str:
    attributes = function.attributes
    params = [" ".join([arg.type.text, *attributes.param(arg.index)]) for arg in function.args]
    if function.value_type.variadic:
        params.append("...")
    words = ["define" if function.blocks else "declare", attributes.convention, *attributes.result]
    words += [function.value_type.result.text, f"{operands[function]}({', '.join(params)})"]
    words += [*sorted(attributes.function), *_traits(function, operands)]
    return " ".join(filter(None, words))


def _traits(symbol: Global, operands: Operands) -> list[str]:
    return [
        "" if symbol.linkage == "external" else symbol.linkage,
        *symbol.qualifiers,
        f"section {quote(symbol.section)}" if symbol.section else "",
        f"align {symbol.align}" if symbol.align else "",
        *sorted(f"!{kind} {operands.metadata(node)}" for kind, node in symbol.metadata.items()),
    ]
