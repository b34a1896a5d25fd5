"""The `Shaders` of a pipeline file, and the kind of pipeline that they make."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.execute.harness.yaml_nodes import Node
from dxpass.execute.stages.runner import find_entry
from dxpass.ir.module import Module


class Kind(Enum):
    compute = "compute"
    vertex = "vertex"
    mesh = "mesh"
    rays = "ray-tracing"


# The stages that each kind of pipeline may have. It must have the first.
_KIND_STAGES = {
    Kind.rays: ("RayGeneration", "Miss", "ClosestHit", "AnyHit", "Intersection", "Callable"),
    Kind.compute: ("Compute",),
    Kind.vertex: ("Vertex", "Hull", "Domain", "Geometry", "Pixel"),
    Kind.mesh: ("Mesh", "Amplification", "Pixel"),
}
_STAGES = {word: Stage[word.lower()] for words in _KIND_STAGES.values() for word in words}


class ListedShader(NamedTuple):
    node: Node
    stage: Stage
    entry: str


def read_shaders(node: Node) -> tuple[Kind, list[ListedShader]]:
    shaders, words = [], []
    for item in node.items():
        fields = item.fields("Stage", "Entry SpecializationConstants")
        words.append(fields["Stage"].word(_STAGES))
        entry = fields["Entry"].text() if "Entry" in fields else ""
        shaders.append(ListedShader(fields["Stage"], _STAGES[words[-1]], entry))
    kind = next((kind for kind, allowed in _KIND_STAGES.items() if allowed[0] in words), None)
    if kind is None:
        raise node.error("a pipeline needs a Compute, Vertex, Mesh or RayGeneration shader")
    seen = set()
    for shader, word in zip(shaders, words):
        if word not in _KIND_STAGES[kind]:
            raise shader.node.error(f"a {kind.value} pipeline cannot have a {word} shader")
        if word in seen and kind is not Kind.rays:
            raise shader.node.error(f"a pipeline has only one {word} shader")
        seen.add(word)
    if ("Hull" in seen) != ("Domain" in seen):
        raise node.error("a Hull and a Domain shader need each other")
    return kind, shaders


def load_shaders(
    listed: list[ListedShader], modules: Sequence[Module]
) -> list[tuple[Module, EntryPoint]]:
    """Pair the modules with the file's shaders, in order. One library may hold them all."""
    if len(modules) not in (1, len(listed)):
        raise listed[0].node.error(
            f"the file lists {len(listed)} shaders, but {len(modules)} were given"
        )
    found = []
    for index, shader in enumerate(listed):
        module = modules[index % len(modules)]
        entry = find_entry(module, shader.entry)
        if entry.stage is not shader.stage:
            advice = "; give a file for each shader, in this order" if len(listed) > 1 else ""
            raise shader.node.error(
                f"expected a {shader.stage.name} shader in {module.origin}, "
                f"not a {entry.stage.name} shader{advice}"
            )
        found.append((module, entry))
    return found
