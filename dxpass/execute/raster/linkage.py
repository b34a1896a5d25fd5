"""Checks, before anything runs, that the stages of a draw fit together."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.stage_state import Domain, Partitioning, StreamTopology, TessellatorOutput
from dxpass.execute.raster.interpolation import POSITION
from dxpass.execute.raster.tessellator import FACTOR_COUNTS
from dxpass.execute.stages.base import PATCH, ShaderStage, system_key
from dxpass.execute.stages.registers import keyed_rows
from dxpass.ir.diagnostics import error_at

TESSELLATED_VERTICES = {
    **{TessellatorOutput.point: 1, TessellatorOutput.line: 2},
    **{TessellatorOutput.triangle_cw: 3, TessellatorOutput.triangle_ccw: 3},
}
STRIP_VERTICES = {
    StreamTopology.point_list: 1,
    StreamTopology.line_strip: 2,
    StreamTopology.triangle_strip: 3,
}
# What the pipeline does not generate for a pixel shader, though it is a system value.
_PASSED_ON = (Semantic.Arbitrary, Semantic.ClipDistance, Semantic.CullDistance)


def drawn_outputs(entry: EntryPoint) -> list[SignatureElement]:
    """Only a geometry shader's first stream goes on down the pipeline."""
    return [element for element in entry.signatures.outputs if element.stream == 0]


def factor_keys(domain: Domain) -> list[list[str]]:
    """The keys of a hull shader's edge factors, and of its inside factors."""
    semantics = Semantic.TessFactor, Semantic.InsideTessFactor
    return [
        [f"{PATCH}{system_key(semantic)}{index or ''}" for index in range(count)]
        for semantic, count in zip(semantics, FACTOR_COUNTS[domain])
    ]


def check_linkage(stages: Sequence[ShaderStage], primitive_vertices: int) -> None:
    """`stages` are in the order in which they run."""
    for producer, consumer in pairwise(stages):
        entry = consumer.entry
        if entry.stage is Stage.mesh:
            continue
        written = _written(producer.entry, consumer.entry.stage)
        for wanted in consumer.inputs:
            is_needed = wanted.is_read and wanted.system_value in _PASSED_ON
            if is_needed and wanted.last_read >= written.get(wanted.key, 0):
                name = wanted.key.removeprefix(PATCH)
                name += f".{'xyzw'[min(wanted.last_read, 3)]}" if wanted.key in written else ""
                raise error_at(
                    entry.function,
                    f"the {entry.stage.name} shader reads {name}, "
                    f"which the {producer.entry.stage.name} shader does not write",
                )
        if entry.stage is Stage.pixel:
            if written.get(POSITION) != 4:
                message = f"the {producer.entry.stage.name} shader must write a float4 SV_Position"
                raise error_at(producer.entry.function, message)
        else:
            primitive_vertices = _check_vertices(producer.entry, entry, primitive_vertices)


def _written(entry: EntryPoint, reader: Stage) -> dict[str, int]:
    """The columns of each output."""
    written = {key: each.columns for key, each, _ in keyed_rows(drawn_outputs(entry))}
    prefix = PATCH if reader is Stage.domain else ""
    if entry.stage in (Stage.hull, Stage.mesh):
        others = keyed_rows(entry.signatures.patch_constants)
        written |= {prefix + key: each.columns for key, each, _ in others}
    return written


def _check_vertices(producer: EntryPoint, entry: EntryPoint, given: int) -> int:
    """The vertices of each primitive that this stage hands on."""
    if entry.stage is Stage.hull:
        _check_tessellator(entry)
        wanted, made = entry.hull.input_points, entry.hull.output_points
        # A shader that takes no InputPatch fits patches of any size.
        given = given if entry.signatures.inputs else wanted
    elif entry.stage is Stage.domain:
        if entry.domain.domain != producer.hull.domain:
            names = entry.domain.domain.name, producer.hull.domain.name
            raise error_at(
                entry.function, "its domain is {}, but the hull shader's is {}".format(*names)
            )
        wanted, made = entry.domain.input_points, TESSELLATED_VERTICES[producer.hull.primitive]
        given = given if entry.signatures.inputs else wanted
    else:
        if entry.geometry.topology not in STRIP_VERTICES:
            raise error_at(entry.function, "a geometry shader must emit points or strips")
        wanted, made = entry.geometry.input_vertices, STRIP_VERTICES[entry.geometry.topology]
    if wanted != given:
        message = (
            f"the {entry.stage.name} shader takes {wanted} vertices at a time, but gets {given}"
        )
        raise error_at(entry.function, message)
    return made


def _check_tessellator(entry: EntryPoint) -> None:
    state = entry.hull
    size = TESSELLATED_VERTICES.get(state.primitive)
    is_known = (
        state.domain in FACTOR_COUNTS
        and Partitioning.integer <= state.partitioning <= Partitioning.fractional_even
    )
    if not is_known or size not in (1, 2 if state.domain == Domain.isoline else 3):
        setup = f"{state.domain.name}, {state.partitioning.name}, {state.primitive.name}"
        raise error_at(entry.function, f"the tessellator cannot be set to {setup}")
    written = _written(entry, Stage.domain)
    for key in (key for keys in factor_keys(state.domain) for key in keys):
        if key not in written:
            raise error_at(entry.function, f"the hull shader lacks {key.removeprefix(PATCH)}")
