"""ISG1, OSG1 and PSG1: the signatures, as Direct3D matches them between stages."""

import sys
from collections.abc import Sequence

from dxpass.dxil.binary import Fields, Layout, Part, padded
from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint, has_native_16bit
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.stage_state import Domain
from dxpass.dxil.model.target import Version
from dxpass.formats.container.parts.versions import format_version
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import to_bytes

SIGNATURE_PARTS = ("ISG1", "OSG1", "PSG1")
_HEADER = Layout("a signature's header", "count offset")
_ROW = Layout(
    "a signature element",
    "stream name index system_value component register mask:B usage:B unused:H precision",
)
_SYSTEM_VALUES = {
    Semantic.Position: 1,
    Semantic.ClipDistance: 2,
    Semantic.CullDistance: 3,
    Semantic.RenderTargetArrayIndex: 4,
    Semantic.ViewportArrayIndex: 5,
    Semantic.VertexID: 6,
    Semantic.PrimitiveID: 7,
    Semantic.InstanceID: 8,
    Semantic.IsFrontFace: 9,
    Semantic.SampleIndex: 10,
    Semantic.Barycentrics: 23,
    Semantic.ShadingRate: 24,
    Semantic.CullPrimitive: 25,
    Semantic.Target: 64,
    Semantic.Depth: 65,
    Semantic.Coverage: 66,
    Semantic.DepthGreaterEqual: 67,
    Semantic.DepthLessEqual: 68,
    Semantic.StencilRef: 69,
    Semantic.InnerCoverage: 70,
}
_LINE_DETAIL, _LINE_DENSITY = 15, 16
_TESSELLATION_VALUES = {
    (Semantic.TessFactor, Domain.quad): 11,
    (Semantic.InsideTessFactor, Domain.quad): 12,
    (Semantic.TessFactor, Domain.tri): 13,
    (Semantic.InsideTessFactor, Domain.tri): 14,
    (Semantic.TessFactor, Domain.isoline): _LINE_DENSITY,
}
_COMPONENTS = ("U32", "I32", "F32", "U16", "I16", "F16", "U64", "I64", "F64")
_MINIMUM_PRECISIONS = {ComponentType.F16: 1, ComponentType.I16: 4, ComponentType.U16: 5}
# The longest run that `std::sort` leaves to an insertion sort, in libstdc++ and in MSVC's library.
_LONGEST_STABLE_RUN, _LONGEST_STABLE_RUN_ON_WINDOWS = 16, 32


def signature_parts(module: Module, entry: EntryPoint) -> dict[str, bytes]:
    """PSG1 is left out when it has no elements."""
    are_inputs = (True, False, entry.stage is Stage.domain)
    return {
        name: _signature(module, entry, elements, is_input)
        for name, elements, is_input in zip(SIGNATURE_PARTS, entry.signatures, are_inputs)
        if elements or name != "PSG1"
    }


def same_signature(part: Part, built: bytes) -> bool:
    """Whether they differ at most in the order of rows, which varies among builds of DXC."""
    header = Part(part.name, built).read(_HEADER)
    start, end = header["offset"], header["offset"] + header["count"] * _ROW.size

    def content(data: bytes) -> list[bytes]:
        rows = [data[at : at + _ROW.size] for at in range(start, end, _ROW.size)]
        return [data[:start], *sorted(rows), data[end:]]

    return content(part.data) == content(built)


def component_code(component: ComponentType, version: Version) -> int:
    name = "U32" if component is ComponentType.I1 and version >= (1, 5) else component.name
    return _COMPONENTS.index(name) + 1 if name in _COMPONENTS else 0


def _signature(
    module: Module, entry: EntryPoint, elements: Sequence[SignatureElement], is_input: bool
) -> bytes:
    version = format_version(module)
    domain = entry.patch.domain
    precisions = {} if has_native_16bit(module) else _MINIMUM_PRECISIONS
    count = sum(len(item.semantic_indices) for item in elements)
    names = bytearray()
    offsets: dict[object, int] = {}
    rows: list[Fields] = []
    for position, item in enumerate(elements):
        # Before validator 1.7, only system values share their names.
        key = item.canonical_name if item.system_value or version >= (1, 7) else position
        if key not in offsets:
            offsets[key] = _HEADER.size + count * _ROW.size + len(names)
            names += to_bytes(item.canonical_name) + b"\0"
        shared = {
            "stream": item.stream,
            "name": offsets[key],
            "component": component_code(item.component, version),
            "precision": precisions.get(item.component, 0),
            **_masks(item, is_input, version),
        }
        rows += [shared | row for row in _rows(item, domain)]
    packed = [_ROW.pack(**row) for row in _in_dxc_order(rows)]
    data = b"".join([_HEADER.pack(count=count, offset=_HEADER.size), *packed, names])
    return padded(data) if version >= (1, 7) else data


def _rows(item: SignatureElement, domain: Domain) -> list[Fields]:
    value = _SYSTEM_VALUES.get(item.system_value) or _TESSELLATION_VALUES.get(
        (item.system_value, domain), 0
    )
    return [
        {
            "index": index,
            "register": item.start_row + row if item.start_row >= 0 else 0xFFFFFFFF,
            "system_value": _LINE_DETAIL if row and value == _LINE_DENSITY else value,
        }
        for row, index in enumerate(item.semantic_indices)
    ]


def _masks(item: SignatureElement, is_input: bool, version: Version) -> Fields:
    """`usage` is what an input always reads, or what an output never writes."""
    shift = item.start_column & 3 if item.start_row >= 0 else 0
    mask = (1 << min(item.columns, 4)) - 1 << shift & 0xF
    if version < (1, 5):
        return {"mask": mask, "usage": 0 if is_input else ~mask}
    used = item.usage_mask << shift
    return {"mask": mask, "usage": used if is_input else ~used & 0xF}


def _in_dxc_order(rows: list[Fields]) -> list[Fields]:
    """By stream, register and name.

    Rows that tie must stand as an unstable sort leaves them, because the validator compares bytes.
    On Linux that is a median-of-three quicksort, which leaves short runs to a stable sort.
    Validators built with different C++ libraries disagree, so the order is that of this system's.
    """

    def key(at: int) -> tuple[int, ...]:
        return rows[at]["stream"], rows[at]["register"], rows[at]["name"]

    is_stable = sys.platform == "win32" and len(rows) <= _LONGEST_STABLE_RUN_ON_WINDOWS
    spans = [] if is_stable else [(0, len(rows))]
    while spans:
        first, end = spans.pop()
        if end - first <= _LONGEST_STABLE_RUN:
            continue
        a, b, c = first + 1, (first + end) // 2, end - 1
        if key(a) < key(b):
            median = b if key(b) < key(c) else c if key(a) < key(c) else a
        else:
            median = a if key(a) < key(c) else c if key(b) < key(c) else b
        rows[first], rows[median] = rows[median], rows[first]
        low, high = first + 1, end - 1
        while True:
            while key(low) < key(first):
                low += 1
            while key(first) < key(high):
                high -= 1
            if low >= high:
                break
            rows[low], rows[high] = rows[high], rows[low]
            low, high = low + 1, high - 1
        spans += [(first, low), (low, end)]
    return [rows[at] for at in sorted(range(len(rows)), key=key)]
