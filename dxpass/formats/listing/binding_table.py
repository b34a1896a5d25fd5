"""The table of resource bindings, as the listings of DXC and LLVM show it."""

from collections.abc import Iterable

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.ir.text.spelling import printable

BINDINGS_TITLE = "Resource Bindings:"
COLUMN_TITLES = ("Name", "Type", "Format", "Dim", "ID", "HLSL Bind", "Count")
# These three are by resource class.
ID_PREFIXES = ("T", "U", "CB", "S")
_CLASS_NAMES = ("texture", "UAV", "cbuffer", "sampler")
_REGISTER_PREFIXES = ("t", "u", "cb", "s")
_FORMATS = {
    ResourceKind.RawBuffer: "byte",
    ResourceKind.StructuredBuffer: "struct",
    ResourceKind.RTAccelerationStructure: "i32",
}
_DIMENSIONS = {
    ResourceKind.Texture2DMSArray: "2darrayMS",
    ResourceKind.TypedBuffer: "buf",
    ResourceKind.TBuffer: "tbuffer",
    ResourceKind.RTAccelerationStructure: "ras",
    ResourceKind.FeedbackTexture2D: "fbtex2d",
    ResourceKind.FeedbackTexture2DArray: "fbtex2darray",
}


def binding_table(resources: Iterable[Resource]) -> list[str]:
    """Its lines, with the widths of LLVM's columns."""
    widths = (30, 10, 7, 11, 7, 14, 9)
    rows = [COLUMN_TITLES, tuple("-" * width for width in widths), *map(binding_row, resources)]
    return [BINDINGS_TITLE, ""] + [
        " ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def binding_row(resource: Resource) -> tuple[str, ...]:
    resource_class = resource.resource_class
    component = resource.component.name.lower().replace("norm", "norm_")
    space = f",space{resource.space}" if resource.space else ""
    register = f"{_REGISTER_PREFIXES[resource_class]}{resource.lower_bound}{space}"
    return (
        printable(resource.name),
        _CLASS_NAMES[resource_class],
        component if resource.component else _FORMATS.get(resource.kind, "NA"),
        _dimension(resource),
        f"{ID_PREFIXES[resource_class]}{resource.id}",
        "unplaced" if resource.lower_bound == UNBOUNDED else register,
        resource.count_text,
    )


def _dimension(resource: Resource) -> str:
    if resource.kind.is_raw_or_structured:
        return "r/w" + "+cnt" * resource.has_counter if resource.is_uav else "r/o"
    if resource.kind.is_texture and resource.kind not in _DIMENSIONS:
        return resource.kind.name.removeprefix("Texture").lower().replace("ms", "MS")
    return _DIMENSIONS.get(resource.kind, "NA")
