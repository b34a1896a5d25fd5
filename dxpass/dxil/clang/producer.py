"""What a module states about the run of clang that wrote it."""

import re

from dxpass.dxil.model.target import module_flag
from dxpass.ir.module import Module


def clang_version(module: Module) -> int | None:
    """The major version in `!llvm.ident`; None if that names no clang."""
    for node in module.named_metadata.get("llvm.ident", ()):
        for text in node.operands:
            if isinstance(text, str) and (found := re.search(r"clang version (\d{1,4})\.", text)):
                return int(found[1])
    return None


def is_unoptimized(module: Module) -> bool:
    """Clang 23 sets a module flag under `-Od`. Earlier releases mark the functions `optnone`."""
    return bool(module_flag(module, "dx.disable_optimizations")) or any(
        "optnone" in function.attributes.function for function in module.definitions()
    )
