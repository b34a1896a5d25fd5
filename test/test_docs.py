"""Runs the examples of the README and the docs, each page in a scratch copy of `examples/` and `tools/`.

In a `console` block, a line that starts with `$ ` is a command, and every other line must appear
in what it prints, in order. `...` skips. A page's `python` blocks share one namespace.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import dxpass

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def run_console(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *args = shlex.split(command, comments=True)
        installed = shutil.which(program, path=sysconfig.get_path("scripts"))
        path = sys.executable if program == "python" else installed
        done = subprocess.run(
            [path, *args], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        # Like diff, dxpass-diff exits with 1 when it shows a difference.
        differs = program == "dxpass-diff" and ("@@" in shown or "results differ" in shown)
        fails = "error:" in shown or differs
        assert done.returncode == fails, f"{command}\n{done.stdout}"
        rest = done.stdout
        for piece in filter(None, map(str.strip, re.split(r"\.\.\.|\n", shown))):
            assert piece in rest, f"{command}\ndoes not print: {piece}\n{done.stdout}"
            rest = rest.partition(piece)[2]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(ROOT / "tools", tmp_path / "tools")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(block, os.fspath(page), "exec"), namespace)
        else:
            run_console(block)


def test_the_readmes_jobs_run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    shutil.copy("examples/lighting.ll", "in.ll")
    os.mkdir("shaders")
    inputs = {
        "in": "tonemap",
        "shaders/a": "tonemap",
        "vertex": "knot_vertex",
        "pixel": "knot_pixel",
    }
    for name, example in inputs.items():
        dxpass.save(dxpass.load(f"examples/{example}.ll"), f"{name}.dxil")
    jobs = re.findall(r"\| `(dxpass-.*)` \|", (ROOT / "README.md").read_text("utf-8"))
    assert len(jobs) > 10
    for job in jobs:
        if job.startswith("dxpass-diff"):
            run_console("$ dxpass-opt -passes=simplify in.dxil -o out.dxil\n")
        run_console(f"$ {job}\n")


def test_the_readme_quotes_its_example_and_links_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    example = (ROOT / "examples" / "lighting.ll").read_text("utf-8")
    quoted = re.search(r"```llvm\n(.*?)```", readme, re.DOTALL)[1].splitlines()
    assert [line for line in quoted if line not in example] == []
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_pass_list_is_current():
    generator = runpy.run_path(os.fspath(ROOT / "tools" / "generate_pass_list.py"))
    assert generator["page"]() == generator["PAGE"].read_text("utf-8"), "run the generator"


def test_the_api_reference_is_current_and_complete():
    generator = runpy.run_path(os.fspath(ROOT / "tools" / "generate_api_reference.py"))
    assert generator["page"]() == generator["PAGE"].read_text("utf-8"), "run the generator"
    assert [
        f"{module}.{name}"
        for module, names in generator["public_names"]().items()
        for name, value in names.items()
        if generator["is_documented_kind"](value) and not generator["docstring"](value)
    ] == []


def test_the_tutorial_shows_the_plugin_as_it_is():
    plugin = (ROOT / "examples" / "count_blocks.py").read_text("utf-8")
    assert plugin in (ROOT / "docs" / "writing-a-pass.md").read_text("utf-8")
