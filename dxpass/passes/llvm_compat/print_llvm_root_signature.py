"""Prints root signatures as LLVM's tests expect them."""

from collections.abc import Iterator

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.root_signature.description import (
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootParameter,
    Visibility,
)
from dxpass.dxil.model.root_signature.serialized import root_header
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.dxil.model.target import Version
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import printable
from dxpass.validate.root_faults import sound_clang_signatures

_PARAMETER_LABELS = {
    "space": "Register Space",
    "register": "Shader Register",
    "values": "Num 32 Bit Values",
    "flags": "Flags",
}
_RANGE_LABELS = {
    "space": "Register Space",
    "register": "Base Shader Register",
    "size": "Num Descriptors",
    "offset": "Offset In Descriptors From Table Start",
    "flags": "Flags",
}


@module_pass("print<llvm-root-signature>")
def print_llvm_root_signature(module: Module, cx: Context) -> None:
    """Print the entry points' root signatures as LLVM's `print<dxil-root-signature>` does."""
    stated = {function: found[0] for function, found in sound_clang_signatures(module).items()}
    for entry in () if stated else entry_points(module):
        if entry.function and (own := root_signature_of(module, entry.name)):
            stated[entry.function] = own
    cx.print("Root Signature Definitions")
    for function, signature in stated.items():
        header = root_header(bytes(signature))
        cx.print(
            f"Definition for '{printable(function.name)}':",
            f"Flags: 0x{signature.flags:06x}",
            f"Version: {header['version']}",
            f"RootParametersOffset: {header['parameters_at']}",
            f"NumParameters: {header['parameters']}",
            *[line for each in signature.parameters for line in _lines(each, signature.version)],
            f"NumStaticSamplers: {header['samplers']}",
            f"StaticSamplersOffset: {header['samplers_at']}",
        )


def _lines(parameter: RootParameter, version: Version) -> Iterator[str]:
    def labelled(element: RootParameter | DescriptorRange, labels: dict[str, str]) -> list[str]:
        fields = element._asdict()
        shown = [name for name in labels if name in fields and (name, version) != ("flags", (1, 0))]
        return [f"{labels[name]}: {fields[name]}" for name in shown]

    if isinstance(parameter, RootDescriptor):
        kind = parameter.resource_class.name
    else:
        kind = "Constants32Bit" if isinstance(parameter, RootConstants) else "DescriptorTable"
    yield f"- Parameter Type: {kind}"
    yield f"  Shader Visibility: {Visibility(parameter.visibility).name.title()}"
    yield from (f"  {line}" for line in labelled(parameter, _PARAMETER_LABELS))
    if isinstance(parameter, DescriptorTable):
        yield f"  NumRanges: {len(parameter.ranges)}"
        for row in parameter.ranges:
            yield f"  - Range Type: {row.resource_class.name}"
            yield from (f"    {line}" for line in labelled(row, _RANGE_LABELS))
