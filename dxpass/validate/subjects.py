"""The files of `rules/`, in the order in which they run. One that cannot apply is not imported."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.container_state import parts_as_read, stores_root_signature
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.validate.rule import Rule
from dxpass.validate.shader import Shader


class Topic:
    """All that a subject's rules are about: stages, and operations by how their functions start."""

    def __init__(self, stages: tuple[Stage, ...], functions: tuple[str, ...]) -> None:
        self.stages = stages
        self.functions = functions

    def __call__(self, shader: Shader) -> bool:
        if any(entry.stage in self.stages for entry in shader.entries.values()):
            return True
        return any(op.function.startswith(self.functions) for op in shader.uses.by_op)


# Each round takes for granted what the rounds before it have checked.
FORM = ("form_rules",)
MODULE = (
    *("metadata_rules", "stages.entry_rules", "stages.tessellation_rules", "stages.mesh_rules"),
    *("stages.ray_rules", "stages.signature_rules", "stages.packing_rules", "stages.io_rules"),
    *("resources.resource_rules", "resources.cbuffer_rules", "code.declaration_rules"),
    *("code.flow_rules", "code.type_rules", "code.instruction_rules", "code.attachment_rules"),
    *("code.operation_rules", "resources.handle_rules", "resources.buffer_rules"),
    *("resources.texture_rules", "code.barrier_rules", "stages.compatibility_rules"),
    "warning_rules",
)
ROOT_SIGNATURE = ("root_signature_rules",)
CONTAINER = ("container_rules", "pipeline_state_rules", *ROOT_SIGNATURE)

# A subject that is not listed always applies.
CONDITIONS: dict[str, Callable[[Shader], object]] = {
    "stages.tessellation_rules": Topic(
        (Stage.hull, Stage.domain, Stage.geometry),
        (
            *("domainLocation", "outputControlPointID", "loadOutputControlPoint"),
            *("storePatchConstant", "emit", "cutStream"),
        ),
    ),
    "stages.mesh_rules": Topic(
        (Stage.mesh, Stage.amplification), ("setMeshOutputCounts", "getMeshPayload", "dispatchMesh")
    ),
    "stages.ray_rules": Topic(
        tuple(RAY_STAGES),
        ("allocateRayQuery", "rayQuery", "hitObject", "traceRay", "maybeReorderThread"),
    ),
    "resources.texture_rules": Topic((), ("sample", "texture", "calculateLOD", "getDimensions")),
    "code.barrier_rules": Topic((), ("barrier",)),
    "container_rules": lambda shader: parts_as_read(shader.module),
    "root_signature_rules": lambda shader: stores_root_signature(shader.module),
}


def applies(subject: str, shader: Shader) -> bool:
    return subject not in CONDITIONS or bool(CONDITIONS[subject](shader))


@cache
def rules_of(subject: str) -> list[Rule]:
    members = vars(import_module(f"dxpass.validate.rules.{subject}")).values()
    return [member for member in members if isinstance(member, Rule)]
