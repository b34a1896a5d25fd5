"""An LLVM-style pass manager for DXIL. `docs/embedding.md` describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

from dxpass.api import load, parse, save, to_bytes
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass, function_pass, module_pass
from dxpass.ir.builder import Builder
from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, Module
from dxpass.pipeline.manager import PassManager

if TYPE_CHECKING:
    from dxpass.execute.views import Sampler, View
    from dxpass.pipeline.batch import Outcome, run_batch
    from dxpass.pipeline.job import Job
    from dxpass.pipeline.running import run, run_pipeline

__version__ = "0.1.0"
__all__ = [
    "Block",
    "Builder",
    "Context",
    "Diagnostic",
    "DxpassError",
    "Function",
    "Instruction",
    "Job",
    "Module",
    "Outcome",
    "PassManager",
    "Sampler",
    "View",
    "analysis_pass",
    "function_pass",
    "load",
    "module_pass",
    "parse",
    "run",
    "run_batch",
    "run_pipeline",
    "save",
    "to_bytes",
]
# These load on first use, so that a plain compilation never pays for NumPy or a process pool.
_LAZY_MODULES = {
    **dict.fromkeys(["Sampler", "View"], "dxpass.execute.views"),
    **dict.fromkeys(["Outcome", "run_batch"], "dxpass.pipeline.batch"),
    **dict.fromkeys(["run", "run_pipeline"], "dxpass.pipeline.running"),
    "Job": "dxpass.pipeline.job",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY_MODULES:
            raise AttributeError(f"module 'dxpass' has no attribute '{name}'")
        return getattr(import_module(_LAZY_MODULES[name]), name)
