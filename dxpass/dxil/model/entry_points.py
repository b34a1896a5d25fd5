"""Entry points: `!dx.entryPoints` in DXIL, `"hlsl.*"` function attributes in clang's IR."""

from typing import NamedTuple

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model import stage_state
from dxpass.dxil.model.clang_signatures import clang_signatures
from dxpass.dxil.model.nodes import NodeState, read_node
from dxpass.dxil.model.properties import Tag
from dxpass.dxil.model.records import ENTRY_FIELDS, ENTRY_POINTS, Record, enum_member, tagged_list
from dxpass.dxil.model.signatures import Signatures, read_signatures
from dxpass.dxil.model.stage_state import (
    AmplificationState,
    DomainState,
    GeometryState,
    HullState,
    MeshState,
    PixelState,
    RayState,
)
from dxpass.dxil.model.target import module_flag, target_of
from dxpass.dxil.operations.families import DEPTHS
from dxpass.ir.constants import const_int
from dxpass.ir.diagnostics import error_at
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Function, Module
from dxpass.ir.types import I64


class EntryPoint(NamedTuple):
    """A function that the runtime calls, with what DXIL states about it.

    A library's first entry point stands for the library and has no function. `wave_size` is
    (minimum, maximum, preferred), with 0 for what is not stated. `record` and `properties` are
    the metadata behind the rest, and are empty in clang's IR. The state of a stage other than the
    entry point's own is all zeros.
    """

    function: Function | None
    name: str
    stage: Stage
    num_threads: tuple[int, ...]
    wave_size: tuple[int, ...]
    signatures: Signatures
    record: Record
    properties: Record

    @property
    def flags(self) -> int:
        """The shader flags as stored."""
        return self.properties.tagged_number(Tag.ShaderFlags)

    @property
    def hull(self) -> HullState:
        """The state of a hull shader."""
        return stage_state.read_hull(self.properties)

    @property
    def domain(self) -> DomainState:
        """The state of a domain shader."""
        return stage_state.read_domain(self.properties)

    @property
    def patch(self) -> HullState | DomainState:
        """Whichever of the two states this stage has. Both have `domain` and `input_points`."""
        return self.hull if self.stage is Stage.hull else self.domain

    @property
    def geometry(self) -> GeometryState:
        """The state of a geometry shader."""
        return stage_state.read_geometry(self.properties)

    @property
    def mesh(self) -> MeshState:
        """The state of a mesh shader."""
        return stage_state.read_mesh(self.properties)

    @property
    def amplification(self) -> AmplificationState:
        """The state of an amplification shader."""
        return stage_state.read_amplification(self.properties)

    @property
    def ray(self) -> RayState:
        """The state of a hit, miss or callable shader."""
        return stage_state.read_ray(self.properties)

    @property
    def node(self) -> NodeState:
        """The state of a work graph's node."""
        return read_node(self.properties)

    @property
    def pixel(self) -> PixelState:
        """The state of a pixel shader."""
        inputs, outputs, _ = self.signatures if self.stage is Stage.pixel else Signatures()
        return PixelState(
            bool(self.flags & Flag.EarlyDepthStencil),
            any(
                x.interpolation.is_per_sample or x.semantic is Semantic.SampleIndex for x in inputs
            ),
            next((x.semantic for x in outputs if x.semantic in DEPTHS), None),
        )

    @property
    def is_node(self) -> bool:
        """Whether it is a node, or has a launch type like one."""
        return self.stage is Stage.node or self.properties.tagged_number(Tag.NodeLaunchType) != 0

    @property
    def has_position(self) -> bool:
        """Whether it outputs SV_Position."""
        return any(each.system_value is Semantic.Position for each in self.signatures.outputs)

    @property
    def wave_range(self) -> tuple[int, int] | None:
        """The smallest and the largest wave size that it accepts; None if any will do."""
        smallest, largest, _ = self.wave_size or (0, 0, 0)
        return (smallest, largest or smallest) if smallest else None

    @property
    def groupshared_limit(self) -> int | None:
        """The bytes of groupshared memory that it asks for, in place of its stage's limit."""
        is_stated = Tag.GroupSharedLimit in self.properties.tags()
        return self.properties.tagged_number(Tag.GroupSharedLimit) if is_stated else None

    @property
    def functions(self) -> list[Function]:
        """Its function, and after it a hull shader's patch-constant function."""
        return [each for each in (self.function, self.hull.patch_constant_function) if each]


def entry_points(module: Module) -> list[EntryPoint]:
    """The module's entry points, in DXIL or in clang's IR. They do not follow later edits."""
    if not module.typed_pointers and (marked := _marked_entries(module)):
        return marked
    nodes = module.named_metadata.get(ENTRY_POINTS, ())
    source = module.metadata_version, nodes
    known, entries = module.decoded.get(ENTRY_POINTS, (None, []))
    if known != source:
        stage = target_of(module).stage
        entries = [_read(Record(module, node, "an entry point", 5), stage) for node in nodes]
        module.decoded[ENTRY_POINTS] = source, entries
    return list(entries)


def has_entry_records(module: Module) -> bool:
    """Whether the entry points are in metadata. clang's IR has them in attributes instead."""
    return bool(module.named_metadata.get(ENTRY_POINTS))


def entry_functions(module: Module) -> list[Function]:
    """The functions that the runtime calls, a hull shader's patch-constant function included."""
    return [function for entry in entry_points(module) for function in entry.functions]


def exported_functions(module: Module) -> list[EntryPoint]:
    """What a library offers beside its shaders, as entry points of the stage `library`."""
    if target_of(module).stage is not Stage.library:
        return []
    entries, empty = set(entry_functions(module)), Record(module, MDNode(), "an entry point")
    return [
        EntryPoint(function, function.name, Stage.library, (), (), Signatures(), empty, empty)
        for function in module.definitions()
        if function not in entries and not function.is_internal
    ]


def stored_flags(module: Module) -> int:
    """The mask in the first entry point's record; 0 if there is none."""
    return stored_flags_or_none(module) or 0


def stored_flags_or_none(module: Module) -> int | None:
    record = Record.named(module, ENTRY_POINTS, ENTRY_FIELDS)
    index = record.child(4).tags().get(Tag.ShaderFlags) if record else None
    return record.child(4).number(index) if record and index else None


def store_flags(module: Module, mask: int) -> None:
    """An empty mask is left out, as DXC leaves it."""
    if stored_flags_or_none(module) != (mask or None):
        set_property(module, 0, Tag.ShaderFlags, const_int(I64, mask) if mask else None)


def has_native_16bit(module: Module) -> bool:
    """Whether `half` and `i16` are 16 bits wide, rather than minimum-precision hints."""
    if stored_flags(module) & Flag.NativeLowPrecisionMode:
        return True
    return module_flag(module, "dx.nativelowprec") != 0 and target_of(module).model >= (6, 2)


def set_property(module: Module, entry: int, tag: int, value: MDOperand) -> None:
    """Set one property of the entry point with this index, or with None remove it."""
    nodes = list(module.named_metadata[ENTRY_POINTS])
    old = Record(module, nodes[entry], "an entry point", 5).child(4)
    values = {key: old.field(index) for key, index in old.tags().items()}
    # DXC puts the flags first.
    values = {tag: None, **values} if tag == Tag.ShaderFlags else values
    values[tag] = value
    nodes[entry] = with_field(nodes[entry], 4, tagged_list(values))
    module.set_metadata(ENTRY_POINTS, nodes)


def with_field(node: MDNode, index: int, value: MDOperand) -> MDNode:
    changed = MDNode((*node.operands[:index], value, *node.operands[index + 1 :]))
    changed.line = node.line
    return changed


def _read(record: Record, module_stage: Stage) -> EntryPoint:
    function = record.field(0)
    if function is not None and not isinstance(function, Function):
        raise record.malformed("field 0 must be a function or null")
    properties = record.child(4, "an entry point's property list")
    tags = properties.tags()
    stage = module_stage
    if Tag.ShaderKind in tags:
        stage = enum_member(Stage, properties.number(tags[Tag.ShaderKind]), Stage.invalid)
    return EntryPoint(
        function,
        record.text(1),
        stage,
        stage_state.read_num_threads(properties),
        stage_state.read_wave_size(properties),
        read_signatures(record.child(2, "a list of signatures", 3), stage),
        record,
        properties,
    )


def _marked_entries(module: Module) -> list[EntryPoint]:
    found = []
    empty = Record(module, MDNode(), "an entry point")
    for function in module.definitions():
        name = function.attributes.string("hlsl.shader")
        if name is None:
            continue
        if name not in Stage.__members__:
            raise error_at(function, f"'{name}' is not a shader stage")
        threads, wave = _triple(function, "hlsl.numthreads"), _triple(function, "hlsl.wavesize")
        stage = Stage[name]
        signatures = clang_signatures(module, function, stage) or _recorded(module, function, stage)
        found.append(
            EntryPoint(function, function.name, stage, threads, wave, signatures, empty, empty)
        )
    return found


def _recorded(module: Module, function: Function, stage: Stage) -> Signatures:
    """While clang's IR is lowered, its signatures move into DXIL's records."""
    for node in module.named_metadata.get(ENTRY_POINTS, ()):
        if node.operands[:1] == (function,):
            return _read(Record(module, node, "an entry point", 5), stage).signatures
    return Signatures()


def _triple(function: Function, key: str) -> tuple[int, ...]:
    text = function.attributes.string(key)
    if text is None:
        return ()
    parts = text.split(",")
    if len(parts) != 3 or not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise error_at(function, f'"{key}" must be three numbers with commas between, not "{text}"')
    return tuple(map(int, parts))
