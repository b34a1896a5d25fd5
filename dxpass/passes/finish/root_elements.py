"""Reads and checks the elements of one of clang's root signatures."""

from collections.abc import Container

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.records import Record
from dxpass.dxil.resources import UNBOUNDED
from dxpass.dxil.target import target_of
from dxpass.formats.container.binary import Fields
from dxpass.formats.container.root_bindings import (
    FIRST_RESERVED_SPACE,
    VISIBILITIES,
    first_clash,
    root_bindings,
)
from dxpass.formats.container.root_signature import (
    APPEND,
    CONSTANTS,
    ROOT_CBV,
    ROOT_SRV,
    ROOT_UAV,
    SAMPLER_FIELDS,
    TABLE,
    VERSIONS,
    RootSignature,
)
from dxpass.ir.constants import ConstantFloat
from dxpass.ir.diagnostics import error_at
from dxpass.ir.types import FLOAT

_DESCRIPTOR_FIELDS = "visibility register space flags"
_PARAMETERS = {
    "RootConstants": (CONSTANTS, "visibility register space values"),
    "RootCBV": (ROOT_CBV, _DESCRIPTOR_FIELDS),
    "RootSRV": (ROOT_SRV, _DESCRIPTOR_FIELDS),
    "RootUAV": (ROOT_UAV, _DESCRIPTOR_FIELDS),
}
_RANGE_FIELDS = "count register space offset flags"
_FLOAT_FIELDS = ("lod_bias", "min_lod", "max_lod")
_ROOT_FLAGS = 0xFFF
# At most one flag may say how long data stays as it is.
_DATA_FLAGS = (0, 0x2, 0x4, 0x8)
_VOLATILE, _STATIC_WITH_BOUNDS_CHECKS = 0x1, 0x10000
_RANGE_FLAGS = {
    *[data | extra for data in _DATA_FLAGS for extra in (0, _STATIC_WITH_BOUNDS_CHECKS)],
    *[data | _VOLATILE for data in _DATA_FLAGS[:-1]],
}
_VALID: dict[str, Container[int]] = {
    "visibility": range(len(VISIBILITIES)),
    "space": range(FIRST_RESERVED_SPACE),
    "register": range(UNBOUNDED),
    "count": range(1, UNBOUNDED + 1),
    **dict.fromkeys(("address_u", "address_v", "address_w"), range(1, 6)),
    "max_anisotropy": range(17),
    "comparison": range(9),
    "border": range(5),
}


def read_root_signature(record: Record) -> RootSignature:
    """`record` is `!{function, elements, version}`."""
    version = record.number(2)
    if version not in VERSIONS:
        raise record.malformed(f"its version is {version}; 1, 2 and 3 stand for 1.0, 1.1 and 1.2")
    flags, parameters, samplers = 0, [], []
    for element in record.child(1).children("a root signature's element"):
        name = element.text(0)
        if name == "RootFlags":
            flags = _fields(element, "flags", range(_ROOT_FLAGS + 1))["flags"]
        elif name == "StaticSampler":
            # clang 21 has no field for the flags of version 1.2.
            has_flags = len(element) > len(SAMPLER_FIELDS.split()) + 1
            allowed = range(4 if version >= 3 else 1)
            samplers.append(_fields(element, SAMPLER_FIELDS + " flags" * has_flags, allowed))
        elif name == "DescriptorTable":
            parameters.append(_table(element))
        elif name in _PARAMETERS:
            kind, names = _PARAMETERS[name]
            parameters.append({"kind": kind, **_fields(element, names, _DATA_FLAGS)})
        else:
            raise element.malformed(f"'{name}' is no kind of element")
    # Version 1.2 only adds samplers' flags, and Microsoft's validator does not know it.
    if not any(sampler.get("flags") for sampler in samplers):
        version = min(version, 2)
    signature = RootSignature(version, flags, parameters, samplers)
    if clash := first_clash(signature):
        message = f"in the root signature, {clash[0]} and {clash[1]} bind the same register"
        raise error_at(record.node, message, record.module)
    return signature


def check_coverage(signature: RootSignature, record: Record, cx: Context) -> None:
    """Report each resource that the shader uses and the signature does not bind."""
    stage = target_of(cx.module).stage
    bindings = [binding for binding in root_bindings(signature) if binding.is_visible_to(stage)]
    handles = cx.get(resource_map, cx.module)
    for resource in filter(handles.uses, handles.resources):
        if not any(binding.covers(resource) for binding in bindings):
            cx.error(
                record.node,
                f"the root signature does not bind {resource.label} for the {stage.name} stage; "
                "add a parameter that covers all of its registers",
            )


def _fields(element: Record, names: str, valid_flags: Container[int]) -> Fields:
    """The values after the element's name."""
    listed = names.split()
    element = Record(element.module, element.node, f"a {element.text(0)} element", len(listed) + 1)
    return {name: _field(element, at, name, valid_flags) for at, name in enumerate(listed, 1)}


def _field(element: Record, at: int, name: str, valid_flags: Container[int] = ()) -> int:
    if name in _FLOAT_FIELDS:
        number = element.field(at)
        if not isinstance(number, ConstantFloat) or number.type is not FLOAT:
            raise element.malformed(f"its {name} must be a float")
        return number.bits
    value = element.number(at)
    if value not in (valid_flags if name == "flags" else _VALID.get(name, range(1 << 32))):
        raise element.malformed(f"{value} is not valid for its {name}")
    return value


def _table(element: Record) -> Fields:
    visibility = _field(element, 1, "visibility")
    ranges: list[Fields] = []
    for at in range(2, len(element)):
        clause = element.child(at, "a descriptor range")
        if clause.text(0) not in ResourceClass.__members__:
            raise clause.malformed(f"'{clause.text(0)}' is not CBV, SRV, UAV or Sampler")
        row = _fields(clause, _RANGE_FIELDS, _RANGE_FLAGS)
        if ranges and ranges[-1]["count"] == UNBOUNDED and row["offset"] == APPEND:
            raise clause.malformed("it follows an unbounded range, so it needs an explicit offset")
        ranges.append({"class": ResourceClass[clause.text(0)], **row})
    if len({row["class"] is ResourceClass.Sampler for row in ranges}) > 1:
        raise element.malformed("a descriptor table cannot mix samplers with other resources")
    return {"kind": TABLE, "visibility": visibility, "ranges": ranges}
