"""Root signatures and subobjects, with the words of HLSL for their values."""

from dxpass.dxil.binary import Part
from dxpass.dxil.model.resources import UNBOUNDED
from dxpass.dxil.model.root_signature.bindings import RootElement, registers_of
from dxpass.dxil.model.root_signature.description import (
    APPEND,
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootParameter,
    RootSignature,
)
from dxpass.dxil.model.root_signature.printer import value_text
from dxpass.dxil.model.root_signature.serialized import unpack_root_signature
from dxpass.dxil.model.root_signature.vocabulary import ARGUMENTS, ROOT_FLAGS, Argument
from dxpass.dxil.model.subobjects import Subobject
from dxpass.dxil.model.target import version_text
from dxpass.info.plain import Data, plain


def root_signature_data(signature: RootSignature | None) -> Data | None:
    if signature is None:
        return None
    return {
        "version": version_text(signature.version),
        "text": str(signature),
        "words": signature.words,
        "flags": _value(ROOT_FLAGS, signature.flags),
        "parameters": list(map(_parameter, signature.parameters)),
        "static_samplers": list(map(_element, signature.samplers)),
    }


def subobject_data(subobject: Subobject, origin: str) -> Data:
    fields = {name: plain(value) for name, value in subobject.fields.items()}
    if (data := subobject.root_signature) is not None:
        part = Part(f"the subobject '{subobject.name}'", data, origin)
        fields["root_signature"] = root_signature_data(
            unpack_root_signature(part) if data else None
        )
    return {"name": subobject.name, "kind": subobject.kind.name, **fields}


def _parameter(parameter: RootParameter) -> Data:
    if not isinstance(parameter, DescriptorTable):
        kind = "constants" if isinstance(parameter, RootConstants) else "descriptor"
        return {"kind": kind, **_element(parameter)}
    ranges, end = [], 0
    for row in parameter.ranges:
        start = end if row.offset == APPEND else row.offset
        ranges.append(_range(row, start))
        end = start + row.size
    return {"kind": "table", **_arguments(parameter), "ranges": ranges}


def _range(row: DescriptorRange, offset: int) -> Data:
    data = _element(row) | {"offset": offset, "count": None if row.size == UNBOUNDED else row.size}
    del data["size"]
    return data


def _element(element: RootElement) -> Data:
    resource_class = registers_of(element).resource_class.name.lower()
    return {"class": resource_class, "register": element.register, **_arguments(element)}


def _arguments(element: RootElement | DescriptorTable) -> Data:
    return {x.field: _value(x, getattr(element, x.field)) for x in ARGUMENTS[type(element)]}


def _value(argument: Argument, value: float) -> object:
    if argument.form == "flags":
        return value_text(argument, value).split(" | ") if value else []
    return value_text(argument, value) if argument.form == "choice" else plain(value)
