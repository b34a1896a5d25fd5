"""Describes functions for the validators that insist on it."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model import function_annotations
from dxpass.ir.module import Module


@module_pass("annotate-functions")
def annotate_functions(module: Module, cx: Context) -> None:
    """Give each function a record in `!dx.typeAnnotations`, which validators before 1.5 demand."""
    cx.count("functions annotated", function_annotations.annotate_functions(module))
