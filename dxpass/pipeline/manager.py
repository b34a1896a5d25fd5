"""Runs a pipeline on a module."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from types import ModuleType

from dxpass.core.context import Context
from dxpass.core.passes import Pass
from dxpass.ir.diagnostics import Diagnostic, DxpassError, diagnose, raise_warnings
from dxpass.ir.inventory import forget_inventories
from dxpass.ir.module import Function, Module
from dxpass.ir.verifier import verify
from dxpass.pipeline.conditions import CONDITIONS
from dxpass.pipeline.grammar import parse_pipeline
from dxpass.pipeline.registry import Registry
from dxpass.pipeline.steps import FunctionSteps, Group, PassStep, Step, pipeline_text, resolve

Unit = Module | Function
Plugin = Pass | ModuleType | str | os.PathLike[str]


class PassCrash(DxpassError):
    """A pass raised something other than DxpassError, which is its `__cause__`."""


class Observer:
    """Watches a run. A step is one pass on one unit, or a whole preset.

    `depth` is 0 for the steps that the pipeline text names, and more for those inside a preset.
    """

    # Whether the verifier must run after every pass, and not only after a plugin's.
    needs_verified_ir = False

    def start(self, cx: Context) -> None:
        """The run begins."""

    def allows(self, step: PassStep, unit: Unit, cx: Context) -> bool:
        """False skips the pass."""
        return True

    def before(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        """The step is about to run."""

    def after(self, step: PassStep | Group, unit: Unit, depth: int, cx: Context) -> None:
        """The step has run without an error."""

    def failed(self, step: PassStep, unit: Unit, cx: Context) -> None:
        """The pass has left broken IR, and the run is about to end."""

    def finish(self, cx: Context) -> None:
        """The run has ended without an error."""


class PassManager:
    """A pipeline, such as `PassManager("legalize,shader-flags")`.

    It holds nothing about any module, so one manager can serve many, from several threads.
    """

    def __init__(self, pipeline: str, *, plugins: Iterable[Plugin] = ()) -> None:
        self._registry = Registry()
        for plugin in plugins:
            self._registry.add(plugin)
        self._steps = resolve(parse_pipeline(pipeline), self._registry)

    def __str__(self) -> str:
        return pipeline_text(self._steps)

    def run(
        self,
        module: Module,
        *,
        observers: Sequence[Observer] = (),
        write: Callable[[str], object] | None = None,
        warnings_as_errors: bool = False,
    ) -> Context:
        """Change `module` in place. The result holds the warnings, output and cached analyses.

        Raises DxpassError, after which the module may be half transformed.
        """
        forget_inventories(module)
        cx = module.last_context = Context(module, write)
        run = _Run(cx, observers)
        try:
            for observer in observers:
                observer.start(cx)
            run.steps(self._steps, 0)
            for observer in observers:
                observer.finish(cx)
        except DxpassError as error:
            error.diagnostics[:0] = cx.diagnostics
            raise
        # Inlined copies of one instruction would each say the same.
        cx.diagnostics = list(dict.fromkeys(cx.diagnostics))
        if warnings_as_errors:
            raise_warnings(cx.diagnostics)
        return cx


class _Run:
    def __init__(self, cx: Context, observers: Sequence[Observer]) -> None:
        self._cx = cx
        self._observers = observers
        self._verifies_each = any(observer.needs_verified_ir for observer in observers)

    def steps(self, steps: Iterable[Step], depth: int) -> None:
        module = self._cx.module
        version_at_start = module.version
        for step in steps:
            if isinstance(step, FunctionSteps):
                for function in module.definitions():
                    for inner in step.steps:
                        self._observed(inner, function, depth)
            elif isinstance(step, Group) and step.condition:
                if CONDITIONS[step.condition](module, module.version != version_at_start):
                    self.steps(step.steps, depth)
            else:
                self._observed(step, module, depth)
            self._cx.raise_errors()

    def _observed(self, step: PassStep | Group, unit: Unit, depth: int) -> None:
        cx, observers = self._cx, self._observers
        if isinstance(step, PassStep) and not (
            step.definition.applies(cx.module) and all(o.allows(step, unit, cx) for o in observers)
        ):
            return
        for observer in observers:
            observer.before(step, unit, depth, cx)
        if isinstance(step, Group):
            self.steps(step.steps, depth + 1)
        else:
            self._apply(step, unit)
        for observer in reversed(observers):
            observer.after(step, unit, depth, cx)

    def _apply(self, step: PassStep, unit: Unit) -> None:
        cx = self._cx
        cx.current_pass = step.name
        known, version = len(cx.diagnostics), cx.module.version
        try:
            step.definition.run(unit, cx, **step.options)
        except DxpassError:
            raise
        except (Exception, SystemExit) as cause:
            raise _crash(step, unit, cause) from cause
        if not step.definition.is_builtin:
            forget_inventories(unit)
        if len(cx.diagnostics) > known:
            cx.raise_errors()
        # The writers trust the IR, and would turn a plugin's slip into a damaged file.
        if self._verifies_each or (cx.module.version != version and not step.definition.is_builtin):
            self._verify(step, unit)

    def _verify(self, step: PassStep, unit: Unit) -> None:
        try:
            verify(unit, edited=True)
        except DxpassError as error:
            error.diagnostics.append(Diagnostic("error", f"the pass '{step.name}' broke the IR"))
            for observer in self._observers:
                observer.failed(step, unit, self._cx)
            raise


def _crash(step: PassStep, unit: Unit, cause: BaseException) -> PassCrash:
    import traceback

    where = f"function @{unit.name}" if isinstance(unit, Function) else "the module"
    message = f"the pass '{step.name}' failed on {where}: {type(cause).__name__}: {cause}"
    frames = traceback.extract_tb(cause.__traceback__)[1:][-4:]
    notes = [f"at {frame.filename}:{frame.lineno}, in {frame.name}" for frame in frames]
    return PassCrash([diagnose("error", unit, message, notes=notes)])
