"""The decorators that declare passes and analyses."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, get_args, overload

from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Function, Module

if TYPE_CHECKING:
    from dxpass.core.context import Context

U = TypeVar("U", Module, Function)
R = TypeVar("R")
Dialect = Literal["dxil", "modern"]
Reads = Literal["all", "metadata", "body", "cfg"]
_DIALECTS = {"dxil": True, "modern": False}


class Pass:
    """A named function of a module or a function, and a Context. It can be called directly.

    Its keyword-only parameters are its options, typed by their defaults: `name<flag;no-flag;n=3>`.
    With `**settings`, it takes any `key=value` as strings. Its docstring is its help.
    """

    def __init__(
        self,
        name: str,
        run: Callable[..., None],
        *,
        per_function: bool,
        applies_to: Dialect | None = None,
        requires: Dialect | None = None,
    ) -> None:
        self.name = name
        self.run = run
        self.per_function = per_function
        self.applies_to = applies_to
        self.requires = requires
        self.help = run.__doc__ or ""
        self.is_builtin = run.__module__.startswith("dxpass.")

    def applies(self, module: Module) -> bool:
        """Whether it has work in this module's dialect. Raises if it requires the other one."""
        if self.requires and _DIALECTS[self.requires] != module.typed_pointers:
            needs = {"dxil": "DXIL, not modern IR; run legalize first", "modern": "modern IR only"}
            raise error_at(module, f"{self.name} works on {needs[self.requires]}")
        return not self.applies_to or _DIALECTS[self.applies_to] == module.typed_pointers

    def __call__(self, unit: Module | Function, cx: Context, /, **options: object) -> None:
        if self.applies(cx.module):
            self.run(unit, cx, **options)


def module_pass(
    name: str, *, applies_to: Dialect | None = None, requires: Dialect | None = None
) -> Callable[[Callable[..., None]], Pass]:
    """Declare a pass that is called with the module and a Context.

    A dialect is `"dxil"` or `"modern"`. The manager skips a pass on a module that is not in the
    dialect it `applies_to`, and reports an error for one that is not in the dialect it `requires`.
    """
    return _decorator(name, False, applies_to, requires)


def function_pass(
    name: str, *, applies_to: Dialect | None = None, requires: Dialect | None = None
) -> Callable[[Callable[..., None]], Pass]:
    """Declare a pass that is called with each function that has a body. See `module_pass`."""
    return _decorator(name, True, applies_to, requires)


def _decorator(
    name: str, per_function: bool, applies_to: Dialect | None, requires: Dialect | None
) -> Callable[[Callable[..., None]], Pass]:
    if not isinstance(name, str):
        raise TypeError('give the pass a name, as in @dxpass.module_pass("my-pass")')
    if not {applies_to, requires} <= {None, *_DIALECTS}:
        raise ValueError(f"the dialect of '{name}' must be 'dxil' or 'modern'")

    def declare(run: Callable[..., None]) -> Pass:
        if len(run.__kwdefaults__ or ()) < run.__code__.co_kwonlyargcount:
            raise TypeError(f"give each option of '{name}' a default, which also says its type")
        return Pass(name, run, per_function=per_function, applies_to=applies_to, requires=requires)

    return declare


class Analysis(Generic[U, R]):
    """Get its result with `cx.get(analysis, unit)`, and treat that as read-only."""

    def __init__(self, compute: Callable[[U, Context], R], reads: Reads) -> None:
        self.compute: Callable[[U, Context], R] = compute
        self.reads = reads
        # Brings a stale result up to date in place, or returns False if it cannot.
        self.update: Callable[[R, Context], bool] | None = None
        self.name = compute.__name__.replace("_", "-")
        self.__doc__ = compute.__doc__


@overload
def analysis_pass(compute: Callable[[U, Context], R], /) -> Analysis[U, R]: ...


@overload
def analysis_pass(
    *, cfg_only: bool = False, reads: Reads = "all"
) -> Callable[[Callable[[U, Context], R]], Analysis[U, R]]: ...


def analysis_pass(compute: Any = None, /, *, cfg_only: bool = False, reads: Reads = "all") -> Any:
    """Declare a cached fact about a module or a function.

    A function's result is dropped when the function, one that it calls, or anything outside the
    module's code changes, and a module's result at any change. Either is also dropped with a
    result that it asked for. To be kept longer, an analysis promises to read less: a module's
    `reads="metadata"` (no code), a function's `reads="body"`, or with `cfg_only` its edges alone.
    """
    if reads not in get_args(Reads):
        raise ValueError(f"reads must be one of {get_args(Reads)}")
    if compute is None:
        return lambda function: Analysis(function, "cfg" if cfg_only else reads)
    return Analysis(compute, "cfg" if cfg_only else reads)
