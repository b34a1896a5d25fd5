"""The decorators that declare passes and analyses."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from dxpass.ir.module import Function, Module

if TYPE_CHECKING:
    from dxpass.core.context import Context

U = TypeVar("U", Module, Function)
R = TypeVar("R")


class Pass:
    """A named function of a module or a function, and a Context. It can be called directly.

    Its keyword-only parameters are its options, typed by their defaults: `name<flag;no-flag;n=3>`.
    With `**settings`, it takes any `key=value` as strings. Its docstring is its help.
    """

    def __init__(self, name: str, run: Callable[..., None], *, per_function: bool) -> None:
        self.name = name
        self.run = run
        self.per_function = per_function
        self.help = run.__doc__ or ""
        self.is_builtin = run.__module__.startswith("dxpass.")

    def __call__(self, unit: Module | Function, cx: Context, /, **options: object) -> None:
        self.run(unit, cx, **options)


def module_pass(name: str) -> Callable[[Callable[..., None]], Pass]:
    return _decorator(name, per_function=False)


def function_pass(name: str) -> Callable[[Callable[..., None]], Pass]:
    """It runs on each function that has a body."""
    return _decorator(name, per_function=True)


def _decorator(name: str, *, per_function: bool) -> Callable[[Callable[..., None]], Pass]:
    if not isinstance(name, str):
        raise TypeError('give the pass a name, as in @dxpass.module_pass("my-pass")')

    def declare(run: Callable[..., None]) -> Pass:
        if len(run.__kwdefaults__ or ()) < run.__code__.co_kwonlyargcount:
            raise TypeError(f"give each option of '{name}' a default, which also says its type")
        return Pass(name, run, per_function=per_function)

    return declare


class Analysis(Generic[U, R]):
    """Get its result with `cx.get(analysis, unit)`, and treat that as read-only."""

    def __init__(self, compute: Callable[[U, Context], R], cfg_only: bool) -> None:
        self.compute: Callable[[U, Context], R] = compute
        self.cfg_only = cfg_only
        self.name = compute.__name__.replace("_", "-")
        self.__doc__ = compute.__doc__


@overload
def analysis_pass(compute: Callable[[U, Context], R], /) -> Analysis[U, R]: ...


@overload
def analysis_pass(
    *, cfg_only: bool
) -> Callable[[Callable[[Function, Context], R]], Analysis[Function, R]]: ...


def analysis_pass(compute: Any = None, /, *, cfg_only: bool = False) -> Any:
    """Declare a cached fact about a module or a function.

    A result is dropped when its unit changes, or when a result that it asked for is dropped. With
    `cfg_only`, only a change to the function's blocks and edges counts.
    """
    if compute is None:
        return lambda function: Analysis(function, cfg_only)
    return Analysis(compute, cfg_only)
