"""Facts about an entry point that both PSV0 and RDAT record."""

from collections.abc import Iterable

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE, ResourceClass, Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint, Tag
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.model.signatures import SignatureElement, Signatures
from dxpass.dxil.operations.families import DEPTHS
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable, Module

# The property that holds a stage's state, and the name of each number in it.
_STATES = {
    Stage.geometry: (Tag.GeometryState, "primitive max_vertices stream_mask topology"),
    Stage.domain: (Tag.DomainState, "domain input_points"),
    Stage.hull: (Tag.HullState, "- input_points output_points domain - primitive"),
    Stage.mesh: (Tag.MeshState, "- max_vertices max_primitives topology payload"),
    Stage.amplification: (Tag.AmplificationState, "- payload"),
}
_RUNTIME_ORDER = (ResourceClass.CBV, ResourceClass.Sampler, ResourceClass.SRV, ResourceClass.UAV)
_PER_SAMPLE_MODES = (6, 7)
# These are ordinary data where the rasterizer does not see them.
_RASTERIZER_VALUES = range(Semantic.Position, Semantic.CullDistance + 1)


def stage_state(entry: EntryPoint) -> dict[str, int]:
    """The numbers of the stage's state by name, and what its signatures imply."""
    inputs, outputs, _ = signatures_of(entry)
    state: dict[str, int] = {
        "has_position": any(item.semantic is Semantic.Position for item in outputs),
        "has_depth": any(item.semantic in DEPTHS for item in outputs),
        "per_sample": any(
            item.interpolation in _PER_SAMPLE_MODES or item.semantic is Semantic.SampleIndex
            for item in inputs
        ),
    }
    tag, names = _STATES.get(entry.stage, (-1, ""))
    if record := entry.tagged(tag):
        state |= {name: record.number(at) for at, name in enumerate(names.split()) if name != "-"}
    return state


def signatures_of(entry: EntryPoint) -> Signatures:
    """The signatures, with each semantic as it counts at its place in the pipeline."""

    def at_place(
        elements: Iterable[SignatureElement], ordinary: Iterable[int]
    ) -> tuple[SignatureElement, ...]:
        plain = set(ordinary)
        return tuple(
            item._replace(semantic=Semantic.Arbitrary)
            if item.semantic in plain
            else item._replace(name=semantic_name(item))
            for item in elements
        )

    inputs, outputs, patch_constants = entry.signatures
    instance = [Semantic.InstanceID]
    return Signatures(
        at_place(inputs, _RASTERIZER_VALUES if entry.stage is Stage.vertex else instance),
        at_place(outputs, instance),
        at_place(patch_constants, () if entry.stage is Stage.mesh else _RASTERIZER_VALUES),
    )


def semantic_name(element: SignatureElement) -> str:
    """A system value has one spelling, whatever the source's was."""
    is_own = element.semantic in (Semantic.Arbitrary, Semantic.Invalid)
    return element.name if is_own else f"SV_{element.semantic.name}"


def wave_range(entry: EntryPoint) -> tuple[int, int] | None:
    smallest, largest, _ = entry.wave_size or (0, 0, 0)
    return (smallest, largest or smallest) if smallest else None


def runtime_resources(module: Module) -> list[Resource]:
    """The resources, in the order that the runtime lists them."""
    return sorted(read_resources(module), key=lambda r: _RUNTIME_ORDER.index(r.resource_class))


def groupshared_sizes(module: Module) -> dict[GlobalVariable, int]:
    shared = [v for v in module.variables.values() if v.type.addrspace == GROUPSHARED_ADDRSPACE]
    layout = DataLayout.of(module)
    return {variable: layout.size_of(variable.value_type) for variable in shared}
