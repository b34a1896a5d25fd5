"""Reads and checks the root signatures in clang's `!dx.rootsignatures`."""

from collections.abc import Container

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.resources import UNBOUNDED
from dxpass.formats.container.binary import Fields
from dxpass.formats.container.root_signature import (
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
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Module
from dxpass.ir.types import FLOAT
from dxpass.validate.root_faults import (
    FLOAT_FIELDS,
    VOLATILE_DATA,
    VOLATILE_DESCRIPTORS,
    own_faults,
)

_DESCRIPTOR_FIELDS = "visibility register space flags"
_PARAMETERS = {
    "RootConstants": (CONSTANTS, "visibility register space values"),
    "RootCBV": (ROOT_CBV, _DESCRIPTOR_FIELDS),
    "RootSRV": (ROOT_SRV, _DESCRIPTOR_FIELDS),
    "RootUAV": (ROOT_UAV, _DESCRIPTOR_FIELDS),
}
_RANGE_FIELDS = "count register space offset flags"
_WORDS = range(1 << 32)
# Microsoft's validator lets these pass, and Direct3D does not.
_VALID = {"register": range(UNBOUNDED), "comparison": range(9), "border": range(5)}
_ROOT_FLAGS, _SAMPLER_FLAGS = range(0x1000), range(4)


def clang_root_signatures(module: Module) -> dict[Function, tuple[RootSignature, MDNode]]:
    """Each function's signature, with the node `!{function, elements, version}` that states it."""
    found: dict[Function, tuple[RootSignature, MDNode]] = {}
    for node in module.named_metadata.get("dx.rootsignatures", ()):
        record = Record(module, node, "a root signature", 3)
        function = record.field(0)
        if not isinstance(function, Function):
            raise record.malformed("field 0 must be the function that it belongs to")
        signature = _read(record)
        for fault in own_faults(signature):
            raise error_at(node, fault, module)
        found.setdefault(function, (signature, node))
    return found


def _read(record: Record) -> RootSignature:
    version = record.number(2)
    if version not in VERSIONS:
        raise record.malformed(f"its version is {version}; 1, 2 and 3 stand for 1.0, 1.1 and 1.2")
    if record.field(1) is None:
        raise record.malformed("field 1 must list its elements")
    flags, parameters, samplers = 0, [], []
    for element in record.child(1).children("a root signature's element"):
        name = element.text(0)
        if name == "RootFlags":
            flags = _fields(element, "flags", _ROOT_FLAGS)["flags"]
        elif name == "StaticSampler":
            # clang 21 has no field for the flags of version 1.2.
            has_flags = len(element) > len(SAMPLER_FIELDS.split()) + 1
            allowed = _SAMPLER_FLAGS if version >= 3 else (0,)
            samplers.append(_fields(element, SAMPLER_FIELDS + " flags" * has_flags, allowed))
        elif name == "DescriptorTable":
            ranges = [_range(element.child(at), version) for at in range(2, len(element))]
            visibility = _field(element, 1, "visibility")
            parameters.append({"kind": TABLE, "visibility": visibility, "ranges": ranges})
        elif name in _PARAMETERS:
            kind, names = _PARAMETERS[name]
            fields = _fields(element, names, _storable_flags(version, VOLATILE_DATA))
            parameters.append({"kind": kind, **fields})
        else:
            raise element.malformed(f"'{name}' is no kind of element")
    # Version 1.2 only adds samplers' flags, and Microsoft's validator does not know it.
    if not any(sampler.get("flags") for sampler in samplers):
        version = min(version, 2)
    return RootSignature(version, flags, parameters, samplers)


def _range(clause: Record, version: int) -> Fields:
    kind = ResourceClass.__members__.get(clause.text(0))
    if kind is None:
        raise clause.malformed(f"'{clause.text(0)}' is not CBV, SRV, UAV or Sampler")
    implied = VOLATILE_DESCRIPTORS | VOLATILE_DATA * (kind is not ResourceClass.Sampler)
    return {"class": kind, **_fields(clause, _RANGE_FIELDS, _storable_flags(version, implied))}


def _storable_flags(version: int, implied: int) -> Container[int]:
    """Version 1.0 has no room for flags: all is volatile there."""
    return (0, implied) if version == 1 else _WORDS


def _fields(element: Record, names: str, valid_flags: Container[int]) -> Fields:
    """The values after the element's name."""
    listed = names.split()
    element = Record(element.module, element.node, f"a {element.text(0)} element", len(listed) + 1)
    return {name: _field(element, at, name, valid_flags) for at, name in enumerate(listed, 1)}


def _field(element: Record, at: int, name: str, valid_flags: Container[int] = ()) -> int:
    if name in FLOAT_FIELDS:
        number = element.field(at)
        if not isinstance(number, ConstantFloat) or number.type is not FLOAT:
            raise element.malformed(f"its {name} must be a float")
        return number.bits
    value = element.number(at)
    if value not in (valid_flags if name == "flags" else _VALID.get(name, _WORDS)):
        raise element.malformed(f"{value} is not valid for its {name}")
    return value
