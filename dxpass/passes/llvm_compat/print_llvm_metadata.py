"""Prints the target and entry points as LLVM's tests expect them."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.target import states_validator, target_of, version_text
from dxpass.ir.module import Module
from dxpass.ir.text.spelling import printable


@module_pass("print<llvm-metadata>")
def print_llvm_metadata(module: Module, cx: Context) -> None:
    """Print the target and entry points in the format of LLVM's `print<dxil-metadata>`."""
    target = target_of(module)
    stated = states_validator(module)
    cx.print(
        f"Shader Model Version : {version_text(target.model)}",
        f"DXIL Version : {version_text(target.dxil_version)}",
        f"Target Shader Stage : {target.stage.name}",
        f"Validator Version : {version_text(target.validator) if stated else 0}",
    )
    for entry in entry_points(module):
        # In modern IR, LLVM lists only the functions that attributes mark as entry points.
        if entry.function is not None and (module.typed_pointers or not entry.record):
            cx.print(
                f" {printable(entry.name)}",
                f"  Function Shader Stage : {entry.stage.name}",
                f"  NumThreads: {','.join(map(str, entry.num_threads or (0, 0, 0)))}",
            )
