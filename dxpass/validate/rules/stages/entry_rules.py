"""Entry points: thread groups, wave sizes, group-shared memory and node inputs."""

from __future__ import annotations

import math

from dxpass.analysis.groupshared import groupshared_use
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.groupshared import groupshared_budget
from dxpass.dxil.model.nodes import Launch, PortFlag
from dxpass.dxil.model.properties import Tag
from dxpass.dxil.operations.families import GROUP_STAGES
from dxpass.dxil.sizes import WAVE_SIZES
from dxpass.ir.module import Module
from dxpass.validate.rule import Faults, at_most, on_entry, on_module, within
from dxpass.validate.shader import Shader

# The most threads along each axis, and in all.
_COMPUTE_GROUP, _MESH_GROUP = ((1024, 1024, 64), 1024), ((128, 128, 128), 128)
_EMPTY_INPUT = PortFlag.Empty | PortFlag.Input
_INPUT_RECORDS = {
    Launch.broadcasting: (PortFlag.DispatchRecord, "a DispatchNodeInputRecord"),
    Launch.coalescing: (PortFlag.GroupRecord, "GroupNodeInputRecords"),
    Launch.thread: (PortFlag.ThreadRecord, "a ThreadNodeInputRecord"),
}


@on_entry()
def entry_has_a_body(entry: EntryPoint, shader: Shader) -> Faults:
    if entry.function and not entry.function.blocks and entry.stage is not Stage.hull:
        yield "Meta.EntryFunction", f"@{entry.function.name} is only declared; define it"


@on_entry()
def thread_group_fits(entry: EntryPoint, shader: Shader) -> Faults:
    if entry.stage is Stage.compute or entry.is_node:
        axes, total = _COMPUTE_GROUP
    elif entry.stage in GROUP_STAGES:
        axes, total = _MESH_GROUP
    else:
        return
    counts = entry.num_threads
    if not counts:
        yield "Sm.ThreadGroupChannelRange", "numthreads is missing; state X, Y and Z"
        yield "Sm.MaxTheadGroup", f"the group has no size; give it at most {total} threads"
    for axis, count, most in zip("XYZ", counts, axes):
        yield from within("Sm.ThreadGroupChannelRange", f"numthreads {axis}", count, 1, most)
    yield from at_most("Sm.MaxTheadGroup", "the group's thread count", math.prod(counts), total)


@on_module
def wave_size_tags_fit_the_model(module: Module, shader: Shader) -> Faults:
    if shader.target.stage not in (Stage.compute, Stage.library):
        return
    model = shader.target.model
    for properties in (entry.properties for entry in entry_points(module)):
        listed = map(properties.number, range(0, len(properties), 2))
        tags = [tag for tag in listed if tag in (Tag.WaveSize, Tag.RangedWaveSize)]
        if tags[:1] == [Tag.WaveSize] and model not in ((6, 6), (6, 7)):
            message = "tag 11 is the wave size of shader models 6.6 and 6.7; from 6.8, use tag 23"
            yield "Sm.WaveSizeNeedsSM66or67", message, properties.node
        elif tags[:1] == [Tag.RangedWaveSize] and model < (6, 8):
            message = "a range of wave sizes needs shader model 6.8"
            yield "Sm.WaveSizeRangeNeedsSM68Plus", message, properties.node
        elif len(tags) > 1:
            yield (
                "Sm.WaveSizeTagDuplicate",
                "the wave size is stated twice; keep one",
                properties.node,
            )


@on_entry()
def wave_size_is_possible(entry: EntryPoint, shader: Shader) -> Faults:
    low, high, preferred = entry.wave_size or (0, 0, 0)
    if low and entry.stage is not Stage.compute and not entry.is_node:
        yield "Sm.WaveSizeOnComputeOrNode", f"remove the wave size from this {entry.stage.name}"
    is_range = low < high
    stated = (low, high, preferred) if is_range else (low, high)
    if not low:
        if high or preferred:
            yield "Sm.WaveSizeAllZeroWhenUndefined", "state the least wave size, or make all 0"
    elif wrong := [size for size in stated if size and size not in WAVE_SIZES]:
        yield "Sm.WaveSizeValue", f"wave size {wrong[0]} must be a power of two from 4 to 128"
    elif preferred and not high:
        yield (
            "Sm.WaveSizeMaxAndPreferredZeroWhenNoRange",
            "a single wave size leaves nothing to prefer; make the preferred size 0",
        )
    elif 0 < high < low:
        yield "Sm.WaveSizeMaxGreaterThanMin", f"the greatest wave size {high} must exceed {low}"
    elif is_range and preferred:
        yield from within("Sm.WaveSizePreferredInRange", "the preferred size", preferred, low, high)


@on_entry(Stage.compute)
def compute_is_not_a_node(entry: EntryPoint, shader: Shader) -> Faults:
    if entry.is_node:
        yield "Meta.ComputeWithNode", "a compute shader has no launch type; make it a node"


@on_entry()
def node_input_fits_the_launch(entry: EntryPoint, shader: Shader) -> Faults:
    if not entry.is_node:
        return
    launch, inputs = entry.node.launch, entry.node.inputs
    yield from at_most("Decl.MultipleNodeInputs", "the number of node inputs", len(inputs), 1)
    granularity, wanted = _INPUT_RECORDS.get(launch, (None, "no record; state a launch type"))
    for port in inputs:
        flags = port.flags
        if flags & PortFlag.Granularity != granularity and flags & _EMPTY_INPUT != _EMPTY_INPUT:
            yield "Decl.NodeLaunchInputType", f"a {launch.name} node takes {wanted}", port.node


@on_module
def groupshared_memory_fits(module: Module, shader: Shader) -> Faults:
    used = groupshared_use(module)
    for root in [*shader.entries, *shader.hull_shaders] if used else ():
        for name, message, *_ in _groupshared_faults(shader.entries.get(root), used[root]):
            yield name, message, root


def _groupshared_faults(entry: EntryPoint | None, size: int) -> Faults:
    what = "the group-shared memory in bytes"
    if entry is None or entry.stage not in GROUP_STAGES:
        if size:
            yield "Sm.TGSMUnsupported", "this stage has no thread group; use no group-shared memory"
    else:
        is_stated = entry.groupshared_limit is not None
        name = "Sm.ExplicitTGSMSizeOnEntry" if is_stated else "Sm.MaxTGSMSizeOnEntry"
        yield from at_most(name, what, size, groupshared_budget(entry))
