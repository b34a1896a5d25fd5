"""Decodes the elements of one root signature in clang's `!dx.rootsignatures`."""

from collections.abc import Container
from typing import Any

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.resources import UNBOUNDED
from dxpass.dxil.model.root_signature.description import (
    DescriptorFlag,
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootParameter,
    RootSignature,
    StaticSampler,
)
from dxpass.dxil.model.root_signature.serialized import FLOAT_FIELDS, SAMPLER_FIELDS, VERSIONS
from dxpass.dxil.model.target import Version
from dxpass.ir.constants import ConstantFloat
from dxpass.ir.types import FLOAT

_DESCRIPTORS = {f"Root{name}": ResourceClass[name] for name in ("CBV", "SRV", "UAV")}
_SAMPLER_FIELDS = SAMPLER_FIELDS.replace(":f", "")
_WORDS = range(1 << 32)
# Microsoft's validator lets these pass, and Direct3D does not.
_VALID = {"register": range(UNBOUNDED), "comparison": range(9), "border": range(5)}
_ROOT_FLAGS, _SAMPLER_FLAGS = range(0x1000), range(4)


def read_root_elements(record: Record) -> RootSignature:
    code = record.number(2)
    if code not in VERSIONS:
        raise record.malformed(f"its version is {code}; 1, 2 and 3 stand for 1.0, 1.1 and 1.2")
    if record.field(1) is None:
        raise record.malformed("field 1 must list its elements")
    version, flags = VERSIONS[code], 0
    parameters: list[RootParameter] = []
    samplers = []
    for element in record.child(1).children("a root signature's element"):
        name = element.text(0)
        if name == "RootFlags":
            flags = _fields(element, "flags", _ROOT_FLAGS)["flags"]
        elif name == "StaticSampler":
            # clang 21 has no field for the flags of version 1.2.
            has_flags = len(element) > len(_SAMPLER_FIELDS.split()) + 1
            names = f"{_SAMPLER_FIELDS} flags" if has_flags else _SAMPLER_FIELDS
            allowed = _SAMPLER_FLAGS if version >= (1, 2) else (0,)
            samplers.append(StaticSampler(**_fields(element, names, allowed)))
        elif name == "DescriptorTable":
            ranges = tuple(_range(element.child(at), version) for at in range(2, len(element)))
            parameters.append(DescriptorTable(ranges, element.number(1)))
        elif name == "RootConstants":
            parameters.append(RootConstants(**_fields(element, "visibility register space values")))
        elif name in _DESCRIPTORS:
            names, implied = "visibility register space flags", DescriptorFlag.DATA_VOLATILE
            fields = _descriptor_fields(element, names, version, implied)
            parameters.append(RootDescriptor(_DESCRIPTORS[name], **fields))
        else:
            raise element.malformed(f"'{name}' is no kind of element")
    # Version 1.2 only adds samplers' flags, and Microsoft's validator does not know it.
    if not any(sampler.flags for sampler in samplers):
        version = min(version, (1, 1))
    return RootSignature(tuple(parameters), tuple(samplers), flags, version)


def _range(clause: Record, version: Version) -> DescriptorRange:
    kind = ResourceClass.__members__.get(clause.text(0))
    if kind is None:
        raise clause.malformed(f"'{clause.text(0)}' is not CBV, SRV, UAV or Sampler")
    implied = DescriptorFlag.DESCRIPTORS_VOLATILE
    if kind is not ResourceClass.Sampler:
        implied |= DescriptorFlag.DATA_VOLATILE
    names = "size register space offset flags"
    return DescriptorRange(kind, **_descriptor_fields(clause, names, version, implied))


def _descriptor_fields(
    element: Record, names: str, version: Version, implied: int
) -> dict[str, Any]:
    """Version 1.0 has no room for flags. All is volatile there, which clang may spell out."""
    if version == (1, 0):
        return _fields(element, names, (0, implied)) | {"flags": 0}
    return _fields(element, names, _WORDS)


def _fields(element: Record, names: str, valid_flags: Container[int] = ()) -> dict[str, Any]:
    """The values after the element's name."""
    listed = names.split()
    element = Record(element.module, element.node, f"a {element.text(0)} element", len(listed) + 1)
    return {name: _field(element, at, name, valid_flags) for at, name in enumerate(listed, 1)}


def _field(element: Record, at: int, name: str, valid_flags: Container[int]) -> float:
    if name in FLOAT_FIELDS:
        number = element.field(at)
        if not isinstance(number, ConstantFloat) or number.type is not FLOAT:
            raise element.malformed(f"its {name} must be a float")
        return number.value
    value = element.number(at)
    if value not in (valid_flags if name == "flags" else _VALID.get(name, _WORDS)):
        raise element.malformed(f"{value} is not valid for its {name}")
    return value
