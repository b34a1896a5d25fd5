"""Finds passes by name, and imports each only when it is asked for.

The built-in pass `some-name` is the file `some_name.py` or the package `some_name/`, anywhere under
`dxpass/passes/`, and `print<some-name>` is `print_some_name.py`. Nothing else registers it.
"""

from __future__ import annotations

import os
from functools import cache
from importlib import import_module
from types import ModuleType

from dxpass.core.passes import Pass
from dxpass.ir.diagnostics import DxpassError, error_in_file

ENTRY_POINT_GROUP = "dxpass.passes"


@cache
def _builtin_modules() -> dict[str, list[str]]:
    """The modules and packages under `passes/`, by the last part of their name."""
    root = os.path.dirname(os.path.dirname(__file__))
    found: dict[str, list[str]] = {}
    packages = ["passes"]
    for package in packages:
        for entry in sorted(os.listdir(os.path.join(root, *package.split(".")))):
            stem, _, extension = entry.partition(".")
            if stem and not stem.startswith("_") and extension in ("py", ""):
                found.setdefault(stem, []).append(f"dxpass.{package}.{stem}")
                if not extension:
                    packages.append(f"{package}.{stem}")
    return found


def _passes_in(source: object) -> dict[str, Pass]:
    members = vars(source).values() if isinstance(source, ModuleType) else [source]
    return {member.name: member for member in members if isinstance(member, Pass)}


class Registry:
    """The built-in passes, the installed plugins', and those added here."""

    def __init__(self) -> None:
        self._added: dict[str, Pass] = {}
        self._scanned = False

    def add(self, plugin: Pass | ModuleType | str | os.PathLike[str]) -> None:
        """Add a pass, or each pass of a Python module or file."""
        source = plugin if isinstance(plugin, Pass | ModuleType) else _run_file(os.fspath(plugin))
        self._added.update(_passes_in(source))

    def find(self, name: str, *, installed: bool = True) -> Pass | None:
        """With `installed`, an unknown name makes it scan the entry points, which is slow."""
        if name in self._added:
            return self._added[name]
        for module in _builtin_modules().get(
            name.replace("-", "_").replace("<", "_").rstrip(">"), ()
        ):
            if found := _passes_in(import_module(module)).get(name):
                return found
        if installed:
            self._scan_entry_points()
        return self._added.get(name)

    def all(self) -> dict[str, Pass]:
        self._scan_entry_points()
        return dict(sorted({**builtin_passes(), **self._added}.items()))

    def _scan_entry_points(self) -> None:
        if self._scanned:
            return
        from importlib.metadata import entry_points

        self._scanned = True
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            try:
                self._added = _passes_in(entry.load()) | self._added
            except Exception as cause:
                message = f"the installed plugin '{entry.name}' does not load: {cause!r}"
                raise DxpassError(message) from cause


def builtin_passes() -> dict[str, Pass]:
    found: dict[str, Pass] = {}
    for modules in _builtin_modules().values():
        for module in modules:
            found |= _passes_in(import_module(module))
    return dict(sorted(found.items()))


def _run_file(path: str) -> ModuleType:
    import runpy
    import traceback

    try:
        names = runpy.run_path(path, run_name="dxpass_plugin")
    except OSError as cause:
        raise error_in_file(path, f"cannot load the plugin: {cause.strerror}") from cause
    except Exception as cause:
        lines = [f.lineno for f in traceback.extract_tb(cause.__traceback__) if f.filename == path]
        where = f"{path}:{lines[-1]}" if lines else path
        message = f"the plugin does not load: {type(cause).__name__}: {cause}"
        raise error_in_file(where, message) from cause
    module = ModuleType("dxpass_plugin")
    vars(module).update(names)
    if not _passes_in(module):
        raise error_in_file(path, "the plugin declares no pass; use @dxpass.module_pass(name)")
    return module
