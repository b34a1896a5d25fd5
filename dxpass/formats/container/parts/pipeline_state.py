"""PSV0: what Direct3D checks when it makes a pipeline state, so that it need not read bitcode."""

from collections.abc import Sequence
from itertools import chain, islice, repeat

from dxpass.dxil.binary import Fields, Layout, pack_words, padded
from dxpass.dxil.enums import ResourceKind, Semantic, Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.dependencies import mask_words, stored_dependencies, words_per_mask
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.groupshared import groupshared_sizes
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.signatures import SignatureElement, Signatures, row_count
from dxpass.dxil.model.stage_state import STREAM_COUNT
from dxpass.dxil.model.target import Version
from dxpass.dxil.operations.families import DISPATCHED_STAGES, PATCH_STAGES
from dxpass.formats.container.parts.signature_parts import component_code
from dxpass.formats.container.parts.stage_state import runtime_resources, stage_fields
from dxpass.formats.container.parts.versions import format_version
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import to_bytes

_STAGE_SIZE = 16
_STAGE_FIELDS = {
    Stage.vertex: "has_position:B",
    Stage.hull: "input_points output_points domain primitive",
    Stage.domain: "input_points has_position domain",
    Stage.geometry: "primitive topology stream_mask has_position",
    Stage.pixel: "has_depth:B per_sample:B",
    Stage.mesh: "groupshared view_groupshared payload_bytes max_vertices:H max_primitives:H",
    Stage.amplification: "payload_bytes",
}
# What follows the stage's fields, with the validator that added each group.
_INFO_FIELDS = {
    (0, 0): "min_lanes max_lanes",
    (1, 1): "stage:B view_id:B stage_detail:H inputs:B outputs:B patch_constants:B "
    "input_vectors:B output_vectors:4s",
    (1, 6): "threads_x threads_y threads_z",
    (1, 8): "entry_name",
    (1, 10): "groupshared",
}
_BINDING_FIELDS = {(0, 0): "type space lower upper", (1, 6): "kind atomic64"}
_ELEMENT = Layout(
    "a signature element",
    "name indices rows:B start_row:B columns:B semantic:B component:B interpolation:B "
    "dynamic_and_stream:B unused:B",
)
_ALLOCATED = 0x40
_FIXED_TYPES = {
    ResourceKind.Sampler: 1,
    ResourceKind.CBuffer: 2,
    ResourceKind.RTAccelerationStructure: 4,
}
_FIRST_SRV_TYPE, _FIRST_UAV_TYPE = 3, 6


def pipeline_state_part(module: Module, entry: EntryPoint) -> bytes:
    version = format_version(module)
    signatures = entry.signatures
    tables = _ElementTables(signatures, version)
    info = _runtime_info(module, entry, signatures)
    if version >= (1, 8):
        info["entry_name"] = tables.add_name(entry.name)
    header = Layout("a stage's state", _STAGE_FIELDS.get(entry.stage, "")).pack(**info)
    header = header.ljust(_STAGE_SIZE, b"\0") + _layout(_INFO_FIELDS, version).pack(**info)
    resources = runtime_resources(module)
    binding = _layout(_BINDING_FIELDS, version)
    chunks = [pack_words([len(header)]), header, pack_words([len(resources)])]
    if resources:
        chunks += [pack_words([binding.size]), *[binding.pack(**_binding(r)) for r in resources]]
    if version >= (1, 1):
        chunks += [tables.pack(), pack_words(_dependencies(module, entry, info))]
    return b"".join(chunks)


def _layout(groups: dict[Version, str], version: Version) -> Layout:
    return Layout(
        "PSV0", " ".join([fields for since, fields in groups.items() if since <= version])
    )


def _runtime_info(module: Module, entry: EntryPoint, signatures: Signatures) -> Fields:
    inputs, outputs, patch_constants = signatures
    stage = entry.stage
    lanes = entry.wave_range if stage is Stage.compute else None
    info: Fields = {
        **stage_fields(entry),
        **dict(zip(("min_lanes", "max_lanes"), lanes or (0, -1))),
        "stage": stage,
        "view_id": entry.flags & Flag.ViewID != 0,
        "inputs": len(inputs),
        "outputs": len(outputs),
        "patch_constants": len(patch_constants),
        "input_vectors": _vectors(inputs),
        "output_vectors": bytes(_vectors(outputs, stream) for stream in range(STREAM_COUNT)),
        "patch_vectors": _vectors(patch_constants) if stage in PATCH_STAGES else 0,
    }
    if stage in DISPATCHED_STAGES:
        info.update(zip(("threads_x", "threads_y", "threads_z"), entry.num_threads))
        info["groupshared"] = sum(groupshared_sizes(module).values())
    if stage is Stage.geometry:
        info["stream_mask"] = info.get("stream_mask") or 1
        info["stage_detail"] = info.get("max_vertices", 0)
    else:
        info["stage_detail"] = info["patch_vectors"] | info.get("topology", 0) << 8
    return info


def _vectors(elements: Sequence[SignatureElement], stream: int = 0) -> int:
    return row_count(elements, stream) & 0xFF


def _binding(resource: Resource) -> Fields:
    # Within a class the types run: typed, raw, structured, structured with a counter.
    step = {ResourceKind.RawBuffer: 1, ResourceKind.StructuredBuffer: 2 + resource.has_counter}
    first = _FIRST_UAV_TYPE if resource.is_uav else _FIRST_SRV_TYPE
    return {
        "type": _FIXED_TYPES.get(resource.kind) or first + step.get(resource.kind, 0),
        "space": resource.space,
        "lower": resource.lower_bound,
        "upper": resource.upper_bound,
        "kind": resource.kind,
        "atomic64": resource.atomic64 and resource.is_uav,
    }


class _ElementTables:
    """The signature elements, with the names and semantic indices that they point to."""

    def __init__(self, signatures: Signatures, version: Version) -> None:
        self._names = bytearray(b"\0")
        self._indices: list[int] = []
        self._rows = [self._row(item, version) for elements in signatures for item in elements]

    def add_name(self, name: str) -> int:
        offset = len(self._names)
        self._names += to_bytes(name) + b"\0"
        return offset

    def pack(self) -> bytes:
        names = padded(bytes(self._names))
        sizes = [len(self._indices), *self._indices, *([_ELEMENT.size] if self._rows else [])]
        return b"".join([pack_words([len(names)]), names, pack_words(sizes), *self._rows])

    def _add_indices(self, indices: list[int]) -> int:
        for offset in range(len(self._indices) - len(indices) + 1):
            if self._indices[offset : offset + len(indices)] == indices:
                return offset
        self._indices += indices
        return len(self._indices) - len(indices)

    def _row(self, item: SignatureElement, version: Version) -> bytes:
        is_named = item.system_value is Semantic.Arbitrary and item.name
        place = _ALLOCATED | item.start_column << 4 if item.start_row >= 0 else 0
        return _ELEMENT.pack(
            name=self.add_name(item.name) if is_named else 0,
            indices=self._add_indices(list(item.semantic_indices)),
            rows=item.rows,
            start_row=max(item.start_row, 0),
            columns=item.columns & 0xF | place,
            semantic=item.system_value,
            component=component_code(item.component, version),
            interpolation=item.interpolation,
            dynamic_and_stream=item.dynamic_mask & 0xF | (item.stream & 3) << 4,
        )


def _dependencies(module: Module, entry: EntryPoint, info: Fields) -> list[int]:
    """Which outputs depend on the view's index, then which depend on each input.

    The metadata has the same masks, but counts scalars where PSV0 counts whole vectors.
    """

    def fitted(masks: Sequence[int], scalars: int, rows: int, vectors: int) -> list[int]:
        words = chain(mask_words(masks, scalars), repeat(0))
        return list(islice(words, rows * words_per_mask(4 * vectors)))

    input_rows = 0 if entry.stage is Stage.mesh else 4 * info["input_vectors"]
    sizes = list(info["output_vectors"][: STREAM_COUNT if entry.stage is Stage.geometry else 1])
    view_masks: list[int] = []
    words: list[int] = []
    tables = stored_dependencies(module, entry).tables
    for table, vectors in zip(tables, [*sizes, info["patch_vectors"]]):
        if info["view_id"]:
            view_masks += fitted([table.from_view_id], table.scalars, 1, vectors)
        words += fitted(table.from_inputs, table.scalars, input_rows, vectors)
        if entry.stage is Stage.domain:
            patch_rows = 4 * info["patch_vectors"]
            words += fitted(table.from_patch_constants, table.scalars, patch_rows, vectors)
    return view_masks + words
