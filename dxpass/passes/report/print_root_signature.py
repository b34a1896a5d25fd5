"""Prints root signatures in a form that `set-root-signature` and DXC read."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.root_signature.printer import versioned_text
from dxpass.dxil.model.root_signature.storage import all_root_signatures
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import printable


@module_pass("print<root-signature>")
def print_root_signature(module: Module, cx: Context) -> None:
    """Print the root signature in HLSL's root signature language.

    A comment gives the version, unless it is 1.1. A library's signatures each follow a comment
    that says whose they are.
    """
    signatures = all_root_signatures(module)
    if not signatures:
        cx.warning(module, "the shader has no root signature")
    for stored in signatures:
        if stored.entry is not None or stored.subobject is not None:
            cx.print(f"// {printable(stored.label)}")
        cx.print(versioned_text(stored.signature))
