"""The `print<llvm-root-signature>` pass."""

from collections.abc import Iterator

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.formats.container.binary import Fields
from dxpass.formats.container.root_bindings import VISIBILITIES
from dxpass.formats.container.root_signature import pack_root_signature, root_header
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import printable
from dxpass.validate.root_elements import clang_root_signatures

_PARAMETER_TYPES = ("DescriptorTable", "Constants32Bit", "CBV", "SRV", "UAV")
_PARAMETER_LABELS = {
    "space": "Register Space",
    "register": "Shader Register",
    "values": "Num 32 Bit Values",
    "flags": "Flags",
}
_RANGE_LABELS = {
    "space": "Register Space",
    "register": "Base Shader Register",
    "count": "Num Descriptors",
    "offset": "Offset In Descriptors From Table Start",
    "flags": "Flags",
}


@module_pass("print<llvm-root-signature>")
def print_llvm_root_signature(module: Module, cx: Context) -> None:
    """Print clang's root signatures in the format of LLVM's `print<dxil-root-signature>`."""
    stated = clang_root_signatures(module)
    cx.print("Root Signature Definitions")
    for function, (signature, _) in stated.items():
        header = root_header(pack_root_signature(signature))
        cx.print(
            f"Definition for '{printable(function.name)}':",
            f"Flags: 0x{signature.flags:06x}",
            f"Version: {signature.version}",
            f"RootParametersOffset: {header['parameters_at']}",
            f"NumParameters: {header['parameters']}",
            *[line for each in signature.parameters for line in _lines(each, signature.version)],
            f"NumStaticSamplers: {header['samplers']}",
            f"StaticSamplersOffset: {header['samplers_at']}",
        )


def _lines(parameter: Fields, version: int) -> Iterator[str]:
    def labelled(element: Fields, labels: dict[str, str], indent: str) -> list[str]:
        shown = [name for name in labels if name in element and (name, version) != ("flags", 1)]
        return [f"{indent}{labels[name]}: {element[name]}" for name in shown]

    stage = VISIBILITIES[parameter["visibility"]]
    yield f"- Parameter Type: {_PARAMETER_TYPES[parameter['kind']]}"
    yield f"  Shader Visibility: {'All' if stage is None else stage.name.title()}"
    yield from labelled(parameter, _PARAMETER_LABELS, "  ")
    if "ranges" in parameter:
        yield f"  NumRanges: {len(parameter['ranges'])}"
        for row in parameter["ranges"]:
            yield f"  - Range Type: {row['class'].name}"
            yield from labelled(row, _RANGE_LABELS, "    ")
