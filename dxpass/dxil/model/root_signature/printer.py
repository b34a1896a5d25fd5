"""Prints a root signature in HLSL's root signature language."""

from __future__ import annotations

import struct

from dxpass.dxil.model.root_signature.bindings import RootElement, registers_of
from dxpass.dxil.model.root_signature.description import (
    FLOAT_MAX,
    DescriptorRange,
    DescriptorTable,
    RootDescriptor,
    RootSignature,
)
from dxpass.dxil.model.root_signature.vocabulary import ARGUMENTS, ROOT_FLAGS, Argument


def root_signature_text(signature: RootSignature) -> str:
    """One element or range a line, without the arguments that have their defaults.

    A value that the language has no word for is printed as a number, which no parser accepts.
    """
    lines = [f"RootFlags({value_text(ROOT_FLAGS, signature.flags)})"] if signature.flags else []
    for element in (*signature.parameters, *signature.samplers):
        if isinstance(element, DescriptorTable):
            items = [
                *map(_element, element.ranges),
                *_arguments(element, always=not element.ranges),
            ]
            lines.append("DescriptorTable(\n" + ",\n".join(f"  {item}" for item in items) + ")")
        else:
            lines.append(_element(element))
    return ",\n".join(lines) or "RootFlags(0)"


def versioned_text(signature: RootSignature) -> str:
    """With a first comment that states the version, unless that is the usual 1.1."""
    comment = "" if signature.version == (1, 1) else f"// rootsig_1_{signature.version[1]}\n"
    return comment + root_signature_text(signature)


def _element(element: RootElement) -> str:
    resource_class = registers_of(element).resource_class
    by_class = isinstance(element, RootDescriptor | DescriptorRange)
    name = resource_class.name if by_class else type(element).__name__
    items = [f"{resource_class.letter}{element.register}", *_arguments(element)]
    return f"{name}({', '.join(items)})"


def _arguments(element: RootElement | DescriptorTable, *, always: bool = False) -> list[str]:
    items = []
    for argument in ARGUMENTS[type(element)]:
        text = value_text(argument, getattr(element, argument.field))
        default = element._field_defaults.get(argument.field)
        # Comparing the text tells -0.0 from 0.0.
        if always or default is None or text != value_text(argument, default):
            items.append(f"{argument.keyword}={text}")
    return items


def value_text(argument: Argument, value: float) -> str:
    if argument.form == "float":
        return _shortest_float(value)
    if argument.form != "flags":
        return next((word for word, n in argument.words.items() if n == value), str(value))
    bits = int(value)
    words = [word for word, flag in argument.words.items() if bits & flag]
    unknown = bits & ~sum(argument.words.values())
    return " | ".join([*words, hex(unknown)] if unknown else words) or "0"


def _shortest_float(value: float) -> str:
    """The fewest digits that read back as the same 32-bit float."""
    for digits in range(1, 18) if abs(value) <= FLOAT_MAX else ():
        near = float(f"{value:.{digits}g}")
        if abs(near) <= FLOAT_MAX and struct.pack("<f", near) == struct.pack("<f", value):
            return repr(near)
    return repr(value)
