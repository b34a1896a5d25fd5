"""An LLVM-style pass manager for DXIL. `docs/embedding.md` describes these names."""

from dxpass.api import load, parse, save, to_bytes
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass, function_pass, module_pass
from dxpass.ir.builder import Builder
from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, Module
from dxpass.pipeline.manager import PassManager

__version__ = "0.1.0"
__all__ = [
    "Block",
    "Builder",
    "Context",
    "Diagnostic",
    "DxpassError",
    "Function",
    "Instruction",
    "Module",
    "PassManager",
    "analysis_pass",
    "function_pass",
    "load",
    "module_pass",
    "parse",
    "save",
    "to_bytes",
]
