"""Imports point one way, and the main job loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import dxpass

ROOT = Path(__file__).parent.parent
LAYERS = ["lazy", "ir", "core", "dxil", "analysis", "rewrite", "formats", "validate", "execute"]
LAYERS += ["behavior", "passes", "pipeline", "reduce", "diff", "info", "link", "api", "cli"]
SOURCES = [
    path for path in sorted(ROOT.glob("dxpass/**/*.py")) if path != ROOT / "dxpass/__init__.py"
]


def layer_of(path):
    return path.relative_to(ROOT / "dxpass").parts[0].removesuffix(".py")


def home_of(module, name):
    """A public name belongs to the layer that defines it."""
    if module == "dxpass" and name in dxpass.__all__:
        return getattr(getattr(dxpass, name), "__module__", module)
    return module


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{home_of(node.module, each.name)}.{each.name}" for each in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    allowed = {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}
    wrong = [
        f"{path.name} imports {name}"
        for path in SOURCES
        if layer_of(path) == layer
        for name in imported_modules(path)
        if name.startswith("dxpass.") and name.split(".")[1] not in allowed
    ]
    assert wrong == []


def test_every_file_is_in_a_layer():
    assert {layer_of(path) for path in SOURCES} == set(LAYERS)


def test_only_the_commands_print_or_exit():
    found = [
        f"{path.name}:{node.lineno}"
        for path in SOURCES
        if layer_of(path) != "cli"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Name | ast.Attribute)
        and ast.unparse(node) in ("print", "exit", "sys.exit", "sys.stdout", "sys.stderr", "click")
    ]
    assert found == []


def test_the_main_job_loads_no_heavy_library():
    program = (
        "import sys, dxpass; module = dxpass.load(sys.argv[1]);"
        "dxpass.PassManager('legalize,shader-flags').run(module); dxpass.to_bytes(module);"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, ROOT / "examples/lighting.ll"])
    heavy = {"numpy", "networkx", "llvmlite", "yaml", "dataclasses", "importlib.metadata"}
    assert heavy & set(loaded.decode().split()) == set()
