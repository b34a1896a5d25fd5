"""Writes an entry point's state and signatures. What an edit does not name keeps its metadata."""

from __future__ import annotations

from collections.abc import Mapping

from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import (
    EntryPoint,
    entry_points,
    has_native_16bit,
    set_property,
    with_field,
)
from dxpass.dxil.model.nodes import NodeState, node_properties
from dxpass.dxil.model.packing import packed_signatures
from dxpass.dxil.model.properties import Tag
from dxpass.dxil.model.records import ENTRY_POINTS, RESOURCE_TABLE, tagged_list
from dxpass.dxil.model.signatures import Signatures, signatures_node
from dxpass.dxil.model.stage_state import (
    AmplificationState,
    DomainState,
    GeometryState,
    HullState,
    MeshState,
    PixelState,
    RayState,
)
from dxpass.dxil.model.target import Version, target_of
from dxpass.dxil.operations.families import GROUP_STAGES, HIT_STAGES, PAYLOAD_STAGES
from dxpass.ir.constants import const_float, const_int
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple
from dxpass.ir.module import Module
from dxpass.ir.types import FLOAT, I64

StageState = (
    HullState
    | DomainState
    | GeometryState
    | MeshState
    | AmplificationState
    | RayState
    | NodeState
    | PixelState
)
_STAGES_OF: dict[type, tuple[Stage, ...]] = {
    HullState: (Stage.hull,),
    DomainState: (Stage.domain,),
    GeometryState: (Stage.geometry,),
    MeshState: (Stage.mesh,),
    AmplificationState: (Stage.amplification,),
    RayState: PAYLOAD_STAGES,
    NodeState: (Stage.node,),
    PixelState: (Stage.pixel,),
}
_FIRST_WAVE_RANGE = (6, 8)


def set_stage_state(module: Module, entry: EntryPoint, state: StageState) -> None:
    """Store a state of the entry point's own stage, such as `entry.hull._replace(max_factor=8)`."""
    index, entry = _find(module, entry)
    if entry.stage not in _STAGES_OF[type(state)]:
        raise ValueError(f"a {entry.stage.name} shader has no {type(state).__name__}")
    _set_properties(module, index, _state_properties(entry, state))


def set_num_threads(module: Module, entry: EntryPoint, x: int, y: int = 1, z: int = 1) -> None:
    """Store the size of the entry point's thread group."""
    index, entry = _find(module, entry)
    if entry.stage not in GROUP_STAGES:
        raise ValueError(f"a {entry.stage.name} shader has no thread group")
    entry = entry._replace(num_threads=(x, y, z))
    if entry.stage in (Stage.mesh, Stage.amplification):
        state = entry.mesh if entry.stage is Stage.mesh else entry.amplification
        _set_properties(module, index, _state_properties(entry, state))
    else:
        set_property(module, index, Tag.NumThreads, md_tuple(x, y, z))


def set_wave_size(
    module: Module, entry: EntryPoint, minimum: int, maximum: int = 0, preferred: int = 0
) -> None:
    """Require one wave size, or from shader model 6.8 a range. A minimum of 0 allows any."""
    model = target_of(module).model
    if maximum not in (0, minimum) and model < _FIRST_WAVE_RANGE:
        raise ValueError("a range of wave sizes needs shader model 6.8")
    if preferred not in (0, minimum) and model < _FIRST_WAVE_RANGE:
        raise ValueError("a preferred wave size needs shader model 6.8")
    index, _ = _find(module, entry)
    _set_properties(module, index, _wave_properties((minimum, maximum, preferred), model))


def set_signatures(module: Module, entry: EntryPoint, signatures: Signatures) -> None:
    """Store the entry point's signatures as they are given.

    The code names an element by its position, so a pass that moves one must change the calls.
    `pack_signatures` places the elements, and `update_signatures` recomputes their masks.
    """
    index, entry = _find(module, entry)
    if signatures != entry.signatures:
        nodes = list(module.named_metadata[ENTRY_POINTS])
        nodes[index] = with_field(nodes[index], 2, signatures_node(signatures, entry.signatures))
        module.set_metadata(ENTRY_POINTS, nodes)


def pack_signatures(
    module: Module, entry: EntryPoint, signatures: Signatures, *, optimized: bool = False
) -> Signatures:
    """These signatures, numbered and placed in registers as DXC would place them for this entry.

    The default is prefix-stable packing, and `optimized` is DXC's `-pack-optimized`. Raises
    DxpassError for an element that does not fit.
    """
    min_precision = not has_native_16bit(module)
    return packed_signatures(
        module, entry.stage, signatures, min_precision=min_precision, optimized=optimized
    )


def write_entry_points(module: Module, entries: list[EntryPoint], flags: int) -> None:
    """Make the records for clang's entry points. A library gets a first one with no function."""
    target = target_of(module)
    resources = next(iter(module.named_metadata.get(RESOURCE_TABLE, ())), None)
    stated_flags: dict[int, MDOperand] = {Tag.ShaderFlags: const_int(I64, flags)}

    def record(entry: EntryPoint, table: MDNode | None, first: Mapping[int, MDOperand]) -> MDNode:
        threads = md_tuple(*entry.num_threads) if entry.num_threads else None
        wave = _wave_properties(entry.wave_size, target.model)
        stated = tagged_list({**first, Tag.NumThreads: threads, **wave})
        return md_tuple(
            entry.function, entry.name, signatures_node(entry.signatures), table, stated
        )

    if entries and not target.is_library:
        records = [record(entries[0], resources, stated_flags)]
    else:
        records = [md_tuple(None, "", None, resources, tagged_list(stated_flags))]
        records += [record(entry, None, {Tag.ShaderKind: int(entry.stage)}) for entry in entries]
    module.set_metadata(ENTRY_POINTS, records)


def respell_wave_sizes(module: Module) -> None:
    """Write each wave size in the form that the module's shader model has."""
    model = target_of(module).model
    foreign = Tag.WaveSize if model >= _FIRST_WAVE_RANGE else Tag.RangedWaveSize
    for index, entry in enumerate(entry_points(module)):
        if foreign in entry.properties.tags():
            _set_properties(module, index, _wave_properties(entry.wave_size, model))


def _find(module: Module, entry: EntryPoint) -> tuple[int, EntryPoint]:
    """The entry point's position and its present state, which earlier edits may have changed."""
    if not entry.record:
        raise ValueError("clang's IR has no entry-point records to edit; run legalize first")
    for index, present in enumerate(entry_points(module)):
        if present.function is entry.function:
            return index, present
    raise ValueError(f"'{entry.name}' is not an entry point of this module")


def _set_properties(module: Module, index: int, values: Mapping[int, MDOperand]) -> None:
    for tag, value in values.items():
        set_property(module, index, tag, value)


def _wave_properties(sizes: tuple[int, ...], model: Version) -> dict[int, MDOperand]:
    """From 6.8, even a single size is written as a range."""
    found: dict[int, MDOperand] = {Tag.WaveSize: None, Tag.RangedWaveSize: None}
    if any(sizes) and model >= _FIRST_WAVE_RANGE:
        found[Tag.RangedWaveSize] = md_tuple(*sizes)
    elif any(sizes):
        found[Tag.WaveSize] = md_tuple(sizes[0])
    return found


def _state_properties(entry: EntryPoint, state: StageState) -> dict[int, MDOperand]:
    """None removes a property."""
    threads = md_tuple(*entry.num_threads)
    match state:
        case HullState(function, max_factor=factor):
            if function is None:
                raise ValueError("a hull shader needs a patch-constant function")
            return {Tag.HullState: md_tuple(function, *state[1:6], const_float(FLOAT, factor))}
        case DomainState():
            return {Tag.DomainState: md_tuple(*state)}
        case GeometryState():
            return {Tag.GeometryState: md_tuple(*state)}
        case MeshState():
            return {Tag.MeshState: md_tuple(threads, *state)}
        case AmplificationState():
            return {Tag.AmplificationState: md_tuple(threads, *state)}
        case RayState(payload, attributes):
            has_attributes = entry.stage in HIT_STAGES
            return {
                Tag.RayPayloadSize: payload,
                Tag.RayAttributeSize: attributes if has_attributes else None,
            }
        case NodeState():
            return node_properties(state)
        case PixelState(early_depth_stencil):
            if state[1:] != entry.pixel[1:]:
                raise ValueError("per_sample and depth follow from the signatures; change those")
            flags = entry.flags & ~Flag.EarlyDepthStencil
            flags |= Flag.EarlyDepthStencil if early_depth_stencil else 0
            return {Tag.ShaderFlags: const_int(I64, flags) if flags else None}
