"""The table of resource bindings, as the listings of DXC and LLVM show it."""

from collections.abc import Iterable

from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.resources import Resource
from dxpass.ir.spelling import printable

# For each class: its name, the prefix of its IDs, and that of its registers.
_CLASSES = (
    ("texture", "T", "t"),
    ("UAV", "U", "u"),
    ("cbuffer", "CB", "cb"),
    ("sampler", "S", "s"),
)
_FORMATS = {
    ResourceKind.RawBuffer: "byte",
    ResourceKind.StructuredBuffer: "struct",
    ResourceKind.RTAccelerationStructure: "i32",
}
_DIMENSIONS = {
    ResourceKind.TypedBuffer: "buf",
    ResourceKind.RTAccelerationStructure: "ras",
    ResourceKind.FeedbackTexture2D: "fbtex2d",
    ResourceKind.FeedbackTexture2DArray: "fbtex2darray",
}
_TITLES = ("Name", "Type", "Format", "Dim", "ID", "HLSL Bind", "Count")


def binding_table(resources: Iterable[Resource], count_width: int = 6) -> list[str]:
    widths = (30, 10, 7, 11, 7, 14, count_width)
    rows = [_TITLES, tuple("-" * width for width in widths), *map(_row, resources)]
    return ["Resource Bindings:", ""] + [
        " ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def _row(resource: Resource) -> tuple[str, ...]:
    class_name, id_prefix, register_prefix = _CLASSES[resource.resource_class]
    component = resource.component.name.lower().replace("norm", "norm_")
    space = f",space{resource.space}" if resource.space else ""
    return (
        printable(resource.name),
        class_name,
        component if resource.component else _FORMATS.get(resource.kind, "NA"),
        _dimension(resource),
        f"{id_prefix}{resource.id}",
        f"{register_prefix}{resource.lower_bound}{space}",
        resource.count_text,
    )


def _dimension(resource: Resource) -> str:
    if resource.kind.is_raw_or_structured:
        return "r/w" + "+cnt" * resource.has_counter if resource.is_uav else "r/o"
    if resource.kind.is_texture:
        return resource.kind.name.removeprefix("Texture").lower().replace("ms", "MS")
    return _DIMENSIONS.get(resource.kind, "NA")
