"""Lets a package export names without importing their modules, since start-up time counts."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module


def lazy_exports(
    package: str, modules: Mapping[str, Sequence[str]], subpackages: Sequence[str] = ()
) -> tuple[list[str], Callable[[str], object], Callable[[], list[str]]]:
    """A package's `__all__`, `__getattr__` and `__dir__`. `modules` is relative to `dxpass`."""
    homes = {name: module for module, names in modules.items() for name in names}

    def find(name: str) -> object:
        if name in subpackages:
            return import_module(f"{package}.{name}")
        if name not in homes:
            raise AttributeError(f"module '{package}' has no attribute '{name}'")
        return getattr(import_module(f"dxpass.{homes[name]}"), name)

    return sorted(homes), find, lambda: sorted(homes)
