"""An LLVM-style pass manager for DXIL. `docs/embedding.md` describes these names."""

from typing import TYPE_CHECKING

from dxpass.lazy import lazy_exports

__version__ = "0.2.0"

# Each name loads on first use, so that a compilation never pays for NumPy or a process pool.
_MODULES = {
    "api": ("load", "parse", "reflect", "save", "to_bytes"),
    "behavior.results": ("EntryComparison", "RunComparison", "RunDifference"),
    "core.context": ("Context",),
    "core.passes": ("analysis_pass", "function_pass", "module_pass"),
    "execute.debug.trace": ("Trace",),
    "execute.harness.stage_arrays": ("StageOutputs",),
    "execute.resources.acceleration": ("AccelerationStructure", "Geometry", "Instance"),
    "execute.resources.views": ("Sampler", "View"),
    "ir.builder": ("Builder",),
    "ir.diagnostics": ("Diagnostic", "DxpassError", "DxpassWarning"),
    "ir.instructions": ("Instruction",),
    "ir.module": ("Block", "Function", "Module"),
    "link.libraries.linker": ("link_libraries",),
    "link.stages.check": ("check_pipeline",),
    "link.stages.trim": ("trim_pipeline",),
    "pipeline.batch.runner": ("Outcome", "run_batch"),
    "pipeline.job": ("Job",),
    "pipeline.manager": ("PassManager",),
    "pipeline.running": ("compare_runs", "run", "run_pipeline", "run_stage"),
}

if TYPE_CHECKING:
    from dxpass import analysis as analysis
    from dxpass import dxil as dxil
    from dxpass import ir as ir
    from dxpass import rewrite as rewrite
    from dxpass.api import load as load
    from dxpass.api import parse as parse
    from dxpass.api import reflect as reflect
    from dxpass.api import save as save
    from dxpass.api import to_bytes as to_bytes
    from dxpass.behavior.results import EntryComparison as EntryComparison
    from dxpass.behavior.results import RunComparison as RunComparison
    from dxpass.behavior.results import RunDifference as RunDifference
    from dxpass.core.context import Context as Context
    from dxpass.core.passes import analysis_pass as analysis_pass
    from dxpass.core.passes import function_pass as function_pass
    from dxpass.core.passes import module_pass as module_pass
    from dxpass.execute.debug.trace import Trace as Trace
    from dxpass.execute.harness.stage_arrays import StageOutputs as StageOutputs
    from dxpass.execute.resources.acceleration import AccelerationStructure as AccelerationStructure
    from dxpass.execute.resources.acceleration import Geometry as Geometry
    from dxpass.execute.resources.acceleration import Instance as Instance
    from dxpass.execute.resources.views import Sampler as Sampler
    from dxpass.execute.resources.views import View as View
    from dxpass.ir.builder import Builder as Builder
    from dxpass.ir.diagnostics import Diagnostic as Diagnostic
    from dxpass.ir.diagnostics import DxpassError as DxpassError
    from dxpass.ir.diagnostics import DxpassWarning as DxpassWarning
    from dxpass.ir.instructions import Instruction as Instruction
    from dxpass.ir.module import Block as Block
    from dxpass.ir.module import Function as Function
    from dxpass.ir.module import Module as Module
    from dxpass.link.libraries.linker import link_libraries as link_libraries
    from dxpass.link.stages.check import check_pipeline as check_pipeline
    from dxpass.link.stages.trim import trim_pipeline as trim_pipeline
    from dxpass.pipeline.batch.runner import Outcome as Outcome
    from dxpass.pipeline.batch.runner import run_batch as run_batch
    from dxpass.pipeline.job import Job as Job
    from dxpass.pipeline.manager import PassManager as PassManager
    from dxpass.pipeline.running import compare_runs as compare_runs
    from dxpass.pipeline.running import run as run
    from dxpass.pipeline.running import run_pipeline as run_pipeline
    from dxpass.pipeline.running import run_stage as run_stage
else:
    _PACKAGES = ("analysis", "dxil", "ir", "rewrite")
    __all__, __getattr__, __dir__ = lazy_exports(__name__, _MODULES, _PACKAGES)
