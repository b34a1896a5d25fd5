"""Entry points: `!dx.entryPoints` in DXIL, `"hlsl.*"` function attributes in clang's IR."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.records import Record, enum_member, tagged_list
from dxpass.dxil.model.signatures import Signatures, read_signatures
from dxpass.dxil.model.target import module_flag, target_of
from dxpass.ir.constants import const_int
from dxpass.ir.diagnostics import error_at
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Function, Module
from dxpass.ir.types import I64


class Tag:
    """The tags in an entry point's list of properties."""

    ShaderFlags = 0
    GeometryState = 1
    DomainState = 2
    HullState = 3
    NumThreads = 4
    AutoBindingSpace = 5
    RayPayloadSize = 6
    RayAttributeSize = 7
    ShaderKind = 8
    MeshState = 9
    AmplificationState = 10
    WaveSize = 11
    RootSignature = 12
    NodeLaunchType = 13
    NodeIsProgramEntry = 14
    NodeId = 15
    NodeLocalRootArgumentsTableIndex = 16
    NodeShareInputOf = 17
    NodeDispatchGrid = 18
    NodeMaxRecursionDepth = 19
    NodeInputs = 20
    NodeOutputs = 21
    NodeMaxDispatchGrid = 22
    RangedWaveSize = 23
    GroupSharedLimit = 24


class EntryPoint(NamedTuple):
    """A library's first record has no function. `record` and `properties` are empty in clang's IR.

    `wave_size` is (minimum, maximum, preferred), with 0 for what is not stated.
    """

    function: Function | None
    name: str
    stage: Stage
    num_threads: tuple[int, ...]
    wave_size: tuple[int, ...]
    signatures: Signatures
    record: Record
    properties: Record

    def tagged(self, tag: int, size: int | None = None) -> Record | None:
        """The property with this tag, where its value is a node."""
        index = self.properties.tags().get(tag)
        return None if index is None else self.properties.child(index, "an entry property", size)

    @property
    def flags(self) -> int:
        return self.properties.tagged_number(Tag.ShaderFlags)


def entry_points(module: Module) -> list[EntryPoint]:
    nodes = module.named_metadata.get("dx.entryPoints", ())
    marked = [] if module.typed_pointers else _marked_entries(module)
    stage = target_of(module).stage
    return marked or [_read(Record(module, node, "an entry point", 5), stage) for node in nodes]


def entry_functions(module: Module) -> list[Function]:
    """The functions that the runtime calls, a hull shader's patch-constant function included."""
    found: list[MDOperand] = []
    for entry in entry_points(module):
        hull = entry.tagged(Tag.HullState)
        found += [entry.function, hull.field(0) if hull else None]
    return [function for function in found if isinstance(function, Function)]


def stored_flags(module: Module) -> int:
    """The mask in the first entry point's record; 0 if there is none."""
    return stored_flags_or_none(module) or 0


def stored_flags_or_none(module: Module) -> int | None:
    record = Record.named(module, "dx.entryPoints", 5)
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
    nodes = list(module.named_metadata["dx.entryPoints"])
    old = Record(module, nodes[entry], "an entry point", 5).child(4)
    values = {key: old.field(index) for key, index in old.tags().items()}
    # DXC puts the flags first, except after a library entry's kind.
    values = {tag: None, **values} if tag == Tag.ShaderFlags else values
    values[tag] = value
    kept = tagged_list({key: item for key, item in values.items() if item is not None})
    nodes[entry] = with_field(nodes[entry], 4, kept)
    module.set_metadata("dx.entryPoints", nodes)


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
    signatures = read_signatures(record.child(2, "a list of signatures", 3))
    entry = EntryPoint(function, record.text(1), stage, (), (), signatures, record, properties)
    group = entry.tagged(Tag.MeshState) or entry.tagged(Tag.AmplificationState)
    threads = group.child(0, size=3) if group else entry.tagged(Tag.NumThreads, 3)
    wave = entry.tagged(Tag.RangedWaveSize, 3) or entry.tagged(Tag.WaveSize, 1)
    return entry._replace(
        num_threads=threads.numbers() if threads else (),
        wave_size=(*wave.numbers(), 0, 0)[:3] if wave else (),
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
        found.append(
            EntryPoint(
                function, function.name, Stage[name], threads, wave, Signatures(), empty, empty
            )
        )
    return found


def _triple(function: Function, key: str) -> tuple[int, ...]:
    text = function.attributes.string(key)
    if text is None:
        return ()
    parts = text.split(",")
    if len(parts) != 3 or not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise error_at(function, f'"{key}" must be three numbers with commas between, not "{text}"')
    return tuple(map(int, parts))
