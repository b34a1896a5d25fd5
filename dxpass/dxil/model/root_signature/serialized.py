"""The bytes of a root signature, as in a container's RTS0 part."""

from __future__ import annotations

from dxpass.dxil.binary import Fields, Layout, Part
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.root_signature.description import (
    FLOAT_MAX,
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootParameter,
    RootSignature,
    StaticSampler,
)
from dxpass.dxil.model.target import Version, version_text
from dxpass.ir.diagnostics import DxpassError

VERSIONS = {1: (1, 0), 2: (1, 1), 3: (1, 2)}
SAMPLER_FIELDS = (
    "filter address_u address_v address_w lod_bias:f max_anisotropy comparison border "
    "min_lod:f max_lod:f register space visibility"
)
FLOAT_FIELDS = ("lod_bias", "min_lod", "max_lod")
_VERSION_CODES = {version: code for code, version in VERSIONS.items()}
_TABLE_KIND, _CONSTANTS_KIND = 0, 1
_DESCRIPTOR_KINDS = {ResourceClass.CBV: 2, ResourceClass.SRV: 3, ResourceClass.UAV: 4}
_DESCRIPTOR_CLASSES = {kind: each for each, kind in _DESCRIPTOR_KINDS.items()}
_HEADER = Layout(
    "a root signature's header", "version parameters parameters_at samplers samplers_at flags"
)
_PARAMETER = Layout("a root parameter", "kind visibility at")
_TABLE = Layout("a descriptor table", "count at")
_CONSTANTS = Layout("root constants", "register space values")


def _range_layout(version: Version) -> Layout:
    flags = "flags" if version >= (1, 1) else ""
    return Layout("a descriptor range", f"resource_class size register space {flags} offset")


def _descriptor_layout(version: Version) -> Layout:
    return Layout("a root descriptor", f"register space {'flags' if version >= (1, 1) else ''}")


def _sampler_layout(version: Version) -> Layout:
    return Layout("a static sampler", f"{SAMPLER_FIELDS} {'flags' if version >= (1, 2) else ''}")


def root_header(data: bytes) -> Fields:
    return Part("RTS0", data).read(_HEADER)


def unpack_root_signature(part: Part) -> RootSignature:
    header = part.read(_HEADER)
    version = VERSIONS.get(header["version"])
    if version is None:
        raise part.error(
            0, f"the root signature has the unknown version number {header['version']}"
        )
    parameters: list[RootParameter] = []
    range_layout, descriptor_layout = _range_layout(version), _descriptor_layout(version)
    range_bytes = 0
    for entry in part.table(_PARAMETER, header["parameters_at"], header["parameters"]):
        kind, visibility, at = entry["kind"], entry["visibility"], entry["at"]
        if kind == _TABLE_KIND:
            table = part.read(_TABLE, at)
            rows = part.table(range_layout, table["at"], table["count"])
            range_bytes += len(rows) * range_layout.size
            if range_bytes > len(part.data):
                raise part.error(at, "the root signature's descriptor tables overlap")
            if any(row["resource_class"] >= len(ResourceClass) for row in rows):
                raise part.error(table["at"], "a descriptor range has an unknown type")
            ranges = [DescriptorRange(ResourceClass(r.pop("resource_class")), **r) for r in rows]
            parameters.append(DescriptorTable(tuple(ranges), visibility))
        elif kind == _CONSTANTS_KIND:
            parameters.append(RootConstants(**part.read(_CONSTANTS, at), visibility=visibility))
        elif kind in _DESCRIPTOR_CLASSES:
            fields = part.read(descriptor_layout, at) | {"visibility": visibility}
            parameters.append(RootDescriptor(_DESCRIPTOR_CLASSES[kind], **fields))
        else:
            raise part.error(at, f"a root parameter has the unknown type {kind}")
    rows = part.table(_sampler_layout(version), header["samplers_at"], header["samplers"])
    samplers = tuple(StaticSampler(**row) for row in rows)
    return RootSignature(tuple(parameters), samplers, header["flags"], version)


def pack_root_signature(signature: RootSignature) -> bytes:
    """The layout is DXC's. A value that the version has no room for is an error."""
    parameters, samplers, flags, version = signature
    if version not in _VERSION_CODES:
        raise DxpassError(f"a root signature has version 1.0, 1.1 or 1.2, not {version}")
    start = _HEADER.size + len(parameters) * _PARAMETER.size
    directory, payloads = [], bytearray()
    for parameter in parameters:
        at = start + len(payloads)
        kind, payload = _pack_parameter(parameter, version, at)
        entry = {"kind": kind, "visibility": parameter.visibility, "at": at}
        directory.append(_packed(_PARAMETER, entry, version))
        payloads += payload
    header = {
        "version": _VERSION_CODES[version],
        "flags": flags,
        "parameters": len(parameters),
        "parameters_at": _HEADER.size,
        "samplers": len(samplers),
        "samplers_at": start + len(payloads),
    }
    layout = _sampler_layout(version)
    packed = [_packed(layout, sampler._asdict(), version) for sampler in samplers]
    return b"".join([_packed(_HEADER, header, version), *directory, payloads, *packed])


def _pack_parameter(parameter: RootParameter, version: Version, at: int) -> tuple[int, bytes]:
    """The number of its kind, and the bytes that go at `at`."""
    if isinstance(parameter, DescriptorTable):
        layout = _range_layout(version)
        rows = [_packed(layout, each._asdict(), version) for each in parameter.ranges]
        return _TABLE_KIND, _TABLE.pack(count=len(rows), at=at + _TABLE.size) + b"".join(rows)
    if isinstance(parameter, RootConstants):
        return _CONSTANTS_KIND, _packed(_CONSTANTS, parameter._asdict(), version)
    if parameter.resource_class not in _DESCRIPTOR_KINDS:
        raise DxpassError("a sampler cannot be a root descriptor; put it in a table")
    payload = _packed(_descriptor_layout(version), parameter._asdict(), version)
    return _DESCRIPTOR_KINDS[parameter.resource_class], payload


def _packed(layout: Layout, fields: Fields, version: Version) -> bytes:
    if fields.get("flags") and "flags" not in layout.names:
        raise DxpassError(f"in root signature {version_text(version)}, {layout.what} has no flags")
    for name in layout.names:
        value = fields[name]
        if name in FLOAT_FIELDS:
            fits = not FLOAT_MAX < abs(value) < float("inf")
        else:
            fits = isinstance(value, int) and 0 <= value < 1 << 32
        if not fits:
            raise DxpassError(f"in {layout.what}, {value!r} does not fit the 32 bits of '{name}'")
    return layout.pack(**fields)
