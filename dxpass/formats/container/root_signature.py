"""RTS0: a serialized root signature, of version 1.0, 1.1 or 1.2."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.records import Record
from dxpass.formats.container.binary import Fields, Layout, Part
from dxpass.formats.container.contents import container_of, edit_container
from dxpass.ir.constants import Zero, bytes_value, const_bytes
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.ir.types import member_count
from dxpass.ir.values import Value

VERSIONS = {1: "1.0", 2: "1.1", 3: "1.2"}
TABLE, CONSTANTS, ROOT_CBV, ROOT_SRV, ROOT_UAV = range(5)
# The class of register that each kind of parameter binds. A table's ranges say it themselves.
PARAMETER_CLASSES = {
    CONSTANTS: ResourceClass.CBV,
    ROOT_CBV: ResourceClass.CBV,
    ROOT_SRV: ResourceClass.SRV,
    ROOT_UAV: ResourceClass.UAV,
}
# As a range's offset: right after the range before it.
APPEND = 0xFFFFFFFF
SAMPLER_FIELDS = (
    "filter address_u address_v address_w lod_bias max_anisotropy comparison border "
    "min_lod max_lod register space visibility"
)
_METADATA = "dx.rootSignature"
_HEADER = Layout(
    "a root signature's header", "version parameters parameters_at samplers samplers_at flags"
)
_PARAMETER = Layout("a root parameter", "kind visibility at")
_TABLE = Layout("a descriptor table", "count at")
_CONSTANTS = Layout("root constants", "register space values")


class RootSignature(NamedTuple):
    """Elements are dicts of their fields, with floats as their bits. A table has `ranges`."""

    version: int
    flags: int
    parameters: list[Fields]
    samplers: list[Fields]


def _payload_layout(kind: int, version: int) -> Layout:
    flags = " flags" * (version >= 2)
    if kind == TABLE:
        return Layout("a descriptor range", f"class count register space{flags} offset")
    return (
        _CONSTANTS if kind == CONSTANTS else Layout("a root descriptor", f"register space{flags}")
    )


def _sampler_layout(version: int) -> Layout:
    return Layout("a static sampler", SAMPLER_FIELDS + " flags" * (version >= 3))


def unpack_root_signature(part: Part) -> RootSignature:
    header = part.read(_HEADER)
    version = header["version"]
    if version not in VERSIONS:
        raise part.error(0, f"the root signature has the unknown version number {version}")
    parameters = part.table(_PARAMETER, header["parameters_at"], header["parameters"])
    range_bytes = 0
    for parameter in parameters:
        kind, at = parameter["kind"], parameter.pop("at")
        layout = _payload_layout(kind, version)
        if kind == TABLE:
            table = part.read(_TABLE, at)
            parameter["ranges"] = part.table(layout, table["at"], table["count"])
            range_bytes += table["count"] * layout.size
            if range_bytes > len(part.data):
                raise part.error(at, "the root signature's descriptor tables overlap")
            if any(row["class"] >= len(ResourceClass) for row in parameter["ranges"]):
                raise part.error(table["at"], "a descriptor range has an unknown type")
        elif kind in PARAMETER_CLASSES:
            parameter |= part.read(layout, at)
        else:
            raise part.error(at, f"a root parameter has the unknown type {kind}")
    samplers = part.table(_sampler_layout(version), header["samplers_at"], header["samplers"])
    return RootSignature(version, header["flags"], parameters, samplers)


def pack_root_signature(signature: RootSignature) -> bytes:
    version, flags, parameters, samplers = signature
    start = _HEADER.size + len(parameters) * _PARAMETER.size
    directory, payloads = [], bytearray()
    for parameter in parameters:
        at = start + len(payloads)
        directory.append(_PARAMETER.pack(**parameter, at=at))
        layout = _payload_layout(parameter["kind"], version)
        if parameter["kind"] == TABLE:
            payloads += _TABLE.pack(count=len(parameter["ranges"]), at=at + _TABLE.size)
        payloads += b"".join([layout.pack(**row) for row in parameter.get("ranges", [parameter])])
    header = _HEADER.pack(
        version=version,
        flags=flags,
        parameters=len(parameters),
        parameters_at=_HEADER.size,
        samplers=len(samplers),
        samplers_at=start + len(payloads),
    )
    packed = [_sampler_layout(version).pack(**sampler) for sampler in samplers]
    return b"".join([header, *directory, payloads, *packed])


def root_header(data: bytes) -> Fields:
    return Part("RTS0", data).read(_HEADER)


def embedded_root_signature(module: Module) -> Part | None:
    """From `!dx.rootSignature`, which is how text and bitcode carry it, or from the container."""
    if record := Record.named(module, _METADATA, 1):
        return Part(f"!{_METADATA}", record_bytes(record), module.origin)
    return container_of(module).part("RTS0")


def set_root_signature(module: Module, data: bytes | None) -> None:
    """Replace it where it is kept, or with None remove it. A new one goes into metadata."""
    if container_of(module).part("RTS0"):
        container = edit_container(module)
        container.parts = [part for part in container.parts if part.name != "RTS0"]
        if data is not None and _METADATA not in module.named_metadata:
            container.parts.append(Part("RTS0", data, module.origin))
            return
    module.set_metadata(_METADATA, None if data is None else [MDNode([const_bytes(data)])])


def record_bytes(record: Record) -> bytes:
    """The contents of a node such as `!{[24 x i8] c"..."}`."""
    array = record.field(0)
    if isinstance(array, Zero) and member_count(array.type) == 0:
        return b""
    data = bytes_value(array) if isinstance(array, Value) else None
    if data is None:
        raise record.malformed("it must hold the bytes of a serialized root signature")
    return data
