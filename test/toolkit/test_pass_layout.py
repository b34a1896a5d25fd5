"""Passes stand apart from each other, and the public API is enough to write one."""

import ast
import sys
from importlib import import_module
from pathlib import Path

import pytest

from dxpass.core.passes import Pass
from dxpass.pipeline.registry import builtin_passes

PASSES = Path(__file__).parents[2] / "dxpass" / "passes"
PUBLIC_MODULES = ("dxpass", "dxpass.ir", "dxpass.dxil", "dxpass.analysis", "dxpass.rewrite")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("dxpass"):
            yield from ((node.module, alias.name) for alias in node.names)


def test_no_group_imports_another_and_no_pass_imports_a_pass():
    wrong = [
        f"{path.relative_to(PASSES)} imports {module}.{name}"
        for path in sorted(PASSES.rglob("*.py"))
        for module, name in imports(path)
        if module.startswith("dxpass.passes.")
        if module.split(".")[2] != path.relative_to(PASSES).parts[0]
        or isinstance(getattr(import_module(module), name, None), Pass)
    ]
    assert wrong == []


@pytest.mark.parametrize("name", ["verify", "licm", "loop-deletion", "loop-unroll"])
def test_this_pass_could_be_a_plugin(name):
    home = sys.modules[builtin_passes()[name].run.__module__]
    file = Path(home.__file__)
    internal = [
        f"{module}.{imported}"
        for path in (file.parent.glob("*.py") if file.stem == "__init__" else [file])
        for module, imported in imports(path)
        if not module.startswith(home.__name__) and f"{module}.{imported}" not in PUBLIC_MODULES
        if module not in PUBLIC_MODULES or imported not in import_module(module).__all__
    ]
    assert internal == []
