"""Runs shaders of either dialect on the CPU. Modern IR is legalized first, on a copy."""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from dxpass.behavior.results import RunComparison
from dxpass.execute.debug.trace import trace_warnings
from dxpass.execute.harness.arrays import run_arrays
from dxpass.execute.harness.pipeline_file import PipelineFile, read_pipeline
from dxpass.execute.harness.pipeline_run import PipelineRun, run_file
from dxpass.execute.harness.stage_arrays import StageOutputs, run_stage_arrays
from dxpass.execute.options import Options
from dxpass.formats.text.module_parser import parse_module
from dxpass.ir.diagnostics import Diagnostic, DxpassWarning
from dxpass.ir.module import Module
from dxpass.pipeline.manager import PassManager


class RunWarning(DxpassWarning, RuntimeWarning):
    """A filter for either base catches it."""


def _warn(found: list[Diagnostic], options: Options) -> None:
    for diagnostic in (*found, *trace_warnings(options.trace)):
        warnings.warn(RunWarning(diagnostic), stacklevel=3)


def as_dxil(module: Module) -> Module:
    """The module if it is DXIL, and else a legalized copy."""
    if not module.typed_pointers:
        module = parse_module(str(module), f"{module.origin} (as dxpass prints it)")
        PassManager("legalize").run(module)
    return module


def run(
    module: Module,
    inputs: Mapping[str | int, Any],
    groups: int | Sequence[int] = 1,
    *,
    entry: str = "",
    **options: Any,
) -> dict[str | int, Any]:
    """Run a compute shader on copies of NumPy arrays, and return the copies by the same keys.

    A key is a resource's name, a register such as `u0` or `t1:space2`, or an index into a heap.
    A value is an array, a `View` or a `Sampler`, or a list of them for a resource array.
    A constant buffer also takes a dict of its members.
    The options are `wave_size`, `step_limit`, `check_races`, `trap_nan` and `trace`.
    """
    counts = groups if isinstance(groups, Collection) else [groups]
    settings = Options(**options)
    outputs, found = run_arrays(as_dxil(module), inputs, counts, settings, entry)
    _warn(found, settings)
    return outputs


def run_stage(
    module: Module,
    inputs: Mapping[str, Any],
    resources: Mapping[str | int, Any] | None = None,
    *,
    count: int | None = None,
    size: tuple[int, int] | None = None,
    entry: str = "",
    **options: Any,
) -> StageOutputs:
    """Run one shader of a graphics pipeline on inputs by semantic, and return its outputs.

    An input has a row for each vertex, pixel, patch, primitive or group, or is one value for all.
    `count` is needed only where no input gives it. With `size`, a width and a height, a pixel
    shader runs over an image. `resources` and the options are as for `run`.
    """
    settings = Options(**options)
    outputs, found = run_stage_arrays(
        as_dxil(module), inputs, resources or {}, settings, entry, count, size
    )
    _warn(found, settings)
    return outputs


def run_pipeline(
    module: Module | Sequence[Module],
    pipeline: PipelineFile | str | os.PathLike[str],
    **options: Any,
) -> PipelineRun:
    """Run shaders as a pipeline file says. Raises DxpassError if one of its `Results` fails.

    Give a module for each of the file's `Shaders`, in its order, or one library that has them all.
    """
    file = pipeline if isinstance(pipeline, PipelineFile) else read_pipeline(os.fspath(pipeline))
    modules = [module] if isinstance(module, Module) else module
    settings = Options(**options)
    outcome = run_file([as_dxil(each) for each in modules], file, settings)
    outcome.check()
    _warn(outcome.warnings, settings)
    return outcome


def compare_runs(
    first: Module,
    second: Module,
    *,
    entry: str = "",
    ignore: Collection[str] = (),
    seed: int = 0,
    trial: int | None = None,
    trace: Sequence[int] = (),
    step_limit: int | None = None,
    wave_size: int | None = None,
) -> RunComparison:
    """Run two shaders on the same generated inputs, and compare all that they write.

    `first` is the reference. Of libraries, every entry point and exported function runs, or only
    `entry`. `ignore` lists outputs by semantic, and resources by name or register. `trial` repeats
    the one trial in which a difference was found, and `trace` takes the `ids` of a thread in it.
    """
    from dxpass.behavior.comparison import compare_modules
    from dxpass.behavior.trials import STEP_LIMIT, Settings

    if trace and trial is None:
        raise ValueError("`trace` needs `trial`")
    settings = Settings(seed, trial, step_limit or STEP_LIMIT, trace=tuple(trace))
    names = [ignore] if isinstance(ignore, str) else ignore
    return compare_modules(
        as_dxil(first), as_dxil(second), settings, entry=entry, ignore=names, wave_size=wave_size
    )
