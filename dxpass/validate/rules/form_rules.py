"""The shape of the metadata. Until it is right, no other rule can be checked."""

from __future__ import annotations

from collections.abc import Container

from dxpass.dxil.enums import PROFILE_PREFIXES, ResourceClass, Stage
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.nodes import PortTag, RecordTag
from dxpass.dxil.model.properties import PROPERTY_FORMS, Tag, property_node
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.signatures import ELEMENT_FORM, ELEMENT_TAGS
from dxpass.dxil.model.target import NEWEST_MODEL, STAGE_MODELS, version_text
from dxpass.ir.constants import ConstantInt
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.ir.types import I32, ArrayType, PointerType
from dxpass.ir.values import Value
from dxpass.validate.annotations import check_annotations
from dxpass.validate.rule import WARNING, Faults, on_module
from dxpass.validate.shader import Shader

OFFLINE_MODEL = (6, 15)
# DXC's validator still knows the experimental libraries of 6.1 and 6.2.
_FIRST_MODELS = STAGE_MODELS | {Stage.library: (6, 1)}
_REQUIRED = ("dx.version", "dx.shaderModel", "dx.entryPoints")
_NAMED_FORMS = {"dx.version": "ii", "dx.valver": "ii", "dx.shaderModel": "sii"}
_WAVE_SIZE_FIELDS = {
    Tag.WaveSize: (1, "Sm.WaveSizeExpectsOneParam"),
    Tag.RangedWaveSize: (3, "Sm.WaveSizeRangeExpectsThreeParams"),
}
_RESOURCE_TAGS = {
    ResourceClass.SRV: range(2),
    ResourceClass.UAV: range(5),
    ResourceClass.CBV: range(1),
}


@on_module
def versions_are_stated(module: Module, shader: Shader) -> Faults:
    for name in _REQUIRED:
        if not module.named_metadata.get(name):
            yield "Meta.Required", f"!{name} is missing; every DXIL module needs it"
    for name, form in _NAMED_FORMS.items():
        if record := Record.named(module, name):
            record.require(form)
            if len(module.named_metadata[name]) > 1:
                raise record.malformed("it lists several nodes; keep one")


@on_module
def shader_model_exists(module: Module, shader: Shader) -> Faults:
    record = Record.named(module, "dx.shaderModel", 3)
    if record is None:
        return
    target = shader.target
    first = _FIRST_MODELS.get(target.stage, (6, 0))
    if target.stage is Stage.invalid:
        prefixes = ", ".join(PROFILE_PREFIXES.values())
        yield "Sm.Name", f"'{record.text(0)}' is not a profile; use one of {prefixes}", record.node
    elif not first <= target.model <= NEWEST_MODEL and not (
        target.is_library and target.model == OFFLINE_MODEL
    ):
        models = f"{version_text(first)} to {version_text(NEWEST_MODEL)}"
        yield "Sm.Name", f"there is no {target.profile}; use shader model {models}", record.node


def _wave_size_faults(module: Module) -> Faults:
    for node in module.named_metadata.get("dx.entryPoints", ()):
        properties = Record(module, node, "an entry point", 5).child(4)
        for tag, index in properties.tags().items():
            if tag not in _WAVE_SIZE_FIELDS:
                continue
            sizes = properties.child(index, "a wave size")
            count, name = _WAVE_SIZE_FIELDS[tag]
            if len(sizes) != count:
                yield name, f"tag {tag} takes {count} numbers, not {len(sizes)}", sizes.node
            elif not all(isinstance(size, ConstantInt) for size in sizes.node.operands):
                yield "Sm.WaveSizeNeedsConstantOperands", "give wave sizes as integers", sizes.node


@on_module
def entry_points_are_readable(module: Module, shader: Shader) -> Faults:
    if unreadable := list(_wave_size_faults(module)):
        yield from unreadable
        return
    entries = entry_points(module)
    if len(entries) > 1 and not shader.target.is_library:
        raise entries[1].record.malformed("only a library may have several; keep one")
    for entry in entries[shader.target.is_library :]:
        if entry.function is None:
            yield "Meta.NoEntryPropsForEntry", "name the entry's function", entry.record.node
    for entry in entries:
        yield from _tag_faults(entry.properties, PROPERTY_FORMS, shader)
        tags = entry.properties.tags()
        for tag in filter(tags.__contains__, PROPERTY_FORMS):
            _require_property(entry.properties, tags[tag], PROPERTY_FORMS[tag])
        if Tag.GroupSharedLimit in tags and shader.target.model < (6, 10):
            raise entry.properties.malformed("a group-shared limit needs shader model 6.10")
        for element in (element for signature in entry.signatures for element in signature):
            assert element.node is not None
            record = Record(module, element.node, "a signature element").require(ELEMENT_FORM)
            yield from _tag_faults(record.child(10), ELEMENT_TAGS, shader)
        for tag in (Tag.NodeInputs, Tag.NodeOutputs):
            if ports := property_node(entry.properties, tag):
                for port in ports.require("n" * len(ports)).children("a node's input or output"):
                    yield from _tag_faults(port, PortTag.ALL, shader)
                    record_type = port.tagged_child(PortTag.RecordType)
                    yield from _tag_faults(record_type, RecordTag.ALL, shader)


@on_module
def resources_are_readable(module: Module, shader: Shader) -> Faults:
    for resource in shader.resources:
        assert resource.node is not None
        record = Record(module, resource.node, "a resource record")
        if resource.symbol is None or not isinstance(resource.symbol.type, PointerType):
            yield "Meta.WellFormed", "field 1 of a resource record must be a pointer", record.node
        if resource.resource_class in _RESOURCE_TAGS:
            known = _RESOURCE_TAGS[resource.resource_class]
            yield from _tag_faults(record.child(len(record) - 1), known, shader)


@on_module
def side_tables_are_readable(module: Module, shader: Shader) -> Faults:
    check_annotations(module)
    if record := Record.named(module, "dx.viewIdState", 1):
        state = record.field(0)
        type = state.type if isinstance(state, Value) else None
        if not isinstance(type, ArrayType) or type.element is not I32:
            yield "Meta.WellFormed", "make !dx.viewIdState an array of i32", record.node


def _require_property(properties: Record, index: int, form: str | None) -> None:
    if form is None:
        properties.number(index)
    elif not isinstance(properties.field(index), MDNode):
        raise properties.malformed(f"field {index} must be a node")
    elif form:
        properties.child(index, "an entry property").require(form)


def _tag_faults(record: Record, known: Container[int], shader: Shader) -> Faults:
    for tag, index in record.tags().items():
        if record.field(index) is None:
            raise record.malformed(f"tag {tag} has no value; give it one, or remove it")
        if tag not in known:
            name = WARNING if shader.is_debug else "Meta.WellFormed"
            yield name, f"tag {tag} means nothing in {record.what}; remove it", record.node
