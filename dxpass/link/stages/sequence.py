"""Puts shaders in the order in which they run, and finds the signatures that meet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.semantics import INPUTS, OUTPUTS, PATCH_CONSTANTS
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.target import target_of
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.module import Module

_PIPELINES = (
    (Stage.vertex, Stage.hull, Stage.domain, Stage.geometry, Stage.pixel),
    (Stage.amplification, Stage.mesh, Stage.pixel),
    (Stage.compute,),
)
# A stage needs one of these beside it.
_NEEDS: dict[Stage, list[tuple[Stage, ...]]] = {
    Stage.hull: [(Stage.vertex,), (Stage.domain,)],
    Stage.domain: [(Stage.hull,)],
    Stage.geometry: [(Stage.vertex,)],
    Stage.amplification: [(Stage.mesh,)],
    Stage.pixel: [(Stage.vertex, Stage.mesh)],
}
# A semantic's name in capitals, and its index.
RowKey = tuple[str, int]


class Shader(NamedTuple):
    """One stage of a pipeline."""

    module: Module

    @property
    def entry(self) -> EntryPoint:
        return entry_points(self.module)[0]

    @property
    def stage(self) -> Stage:
        return target_of(self.module).stage

    def __str__(self) -> str:
        return f"the {self.stage.name} shader in {self.module.origin}"


class Port(NamedTuple):
    """One element of one of a shader's signatures."""

    shader: Shader
    signature: int
    position: int
    element: SignatureElement

    @property
    def keys(self) -> list[RowKey]:
        """Direct3D matches each row by itself, and ignores the case of names."""
        name = self.element.name.upper()
        return [(name, index) for index in self.element.semantic_indices]


class Boundary(NamedTuple):
    """Outputs of one stage, and the inputs of the next that they feed."""

    producer: Shader
    output_signatures: tuple[int, ...]
    consumer: Shader
    input_signature: int

    @property
    def outputs(self) -> list[Port]:
        """Inputs are matched against a geometry shader's first stream, whichever is drawn."""
        found = [port for each in self.output_signatures for port in ports(self.producer, each)]
        return [port for port in found if port.element.stream == 0]

    @property
    def inputs(self) -> list[Port]:
        return ports(self.consumer, self.input_signature)

    @property
    def is_by_register(self) -> bool:
        """Whether both sides must use the same registers. After a mesh shader they need not."""
        return self.producer.stage is not Stage.mesh


def ports(shader: Shader, signature: int) -> list[Port]:
    elements = shader.entry.signatures[signature]
    return [Port(shader, signature, *numbered) for numbered in enumerate(elements)]


def boundaries(producer: Shader, consumer: Shader) -> Iterator[Boundary]:
    """Patch constants come first, since they are computed from the control points."""
    if producer.stage is Stage.hull:
        yield Boundary(producer, (PATCH_CONSTANTS,), consumer, PATCH_CONSTANTS)
    if producer.stage is Stage.mesh:
        yield Boundary(producer, (OUTPUTS, PATCH_CONSTANTS), consumer, INPUTS)
    elif producer.stage is not Stage.amplification:
        yield Boundary(producer, (OUTPUTS,), consumer, INPUTS)


def in_running_order(modules: Sequence[Module]) -> list[Shader]:
    """Raises DxpassError unless the stages make up one whole pipeline."""
    if not modules:
        raise DxpassError("a pipeline needs at least one shader")
    by_stage: dict[Stage, Shader] = {}
    for shader in map(Shader, modules):
        if shader.stage is Stage.library:
            message = "this is a library, not a stage; link one of its shaders with --entry first"
            raise error_at(shader.module, message)
        if not (entry_points(shader.module) and any(shader.stage in each for each in _PIPELINES)):
            raise error_at(shader.module, "this file holds no shader that can be a stage")
        for other in by_stage.values():
            if other.stage is shader.stage or not any(
                other.stage in each and shader.stage in each for each in _PIPELINES
            ):
                message = f"this {shader.stage.name} shader cannot share a pipeline with {other}"
                raise error_at(shader.module, message)
        by_stage[shader.stage] = shader
    for stage, shader in by_stage.items():
        for choices in _NEEDS.get(stage, ()):
            if by_stage.keys().isdisjoint(choices):
                names = " or ".join(each.name for each in choices)
                message = f"this {stage.name} shader needs a {names} shader in its pipeline"
                raise error_at(shader.module, message)
    order = next(each for each in _PIPELINES if by_stage.keys() <= set(each))
    return [by_stage[stage] for stage in order if stage in by_stage]
