"""The `dxpass-link` command: its options, exit statuses and files."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

import dxpass
from dxpass.cli import link
from dxpass.dxil.model.container_state import parts_of

EXAMPLES = Path(__file__).parents[2] / "examples"
FOG, TERRAIN = EXAMPLES / "fog.ll", EXAMPLES / "terrain.ll"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(*args):
    return CliRunner().invoke(link.main, list(map(str, args)), catch_exceptions=False)


def link_stages(pdbs=False):
    for entry, name in (("Place", "vs"), ("Shade", "ps")):
        pdb = ["--write-pdb", f"{name}.pdb"] * pdbs
        assert invoke(TERRAIN, FOG, "--entry", entry, "-o", f"{name}.dxil", *pdb).exit_code == 0


def names_a_pdb(path):
    return any(part.name == "ILDN" for part in parts_of(dxpass.load(path)))


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--check", "--trim"], "give --check or --trim"),
        (["--check", "-o", "x"], "-o does not go with --check"),
        (["--trim"], "--trim needs --output-dir"),
        (["--keep", "A"], "--keep is only for --trim"),
        (["--entry", "a", "--export", "b"], "exports nothing else"),
        (["--entry", "a", "-shader-model=6.x"], "only for libraries"),
        (["--trim", "--output-dir", "d", "--write-pdb", "one.pdb"], "needs a folder"),
    ],
)
def test_a_wrong_command_line_exits_with_2(args, complaint):
    result = invoke(FOG, *args)
    assert result.exit_code == 2 and complaint in result.stderr


def test_a_failed_link_leaves_the_output_alone():
    Path("out.dxil").write_text("old")
    result = invoke(TERRAIN, "--entry", "Shade", "-o", "out.dxil")
    assert result.exit_code == 1 and "'AddFog', which is not defined" in result.stderr
    assert Path("out.dxil").read_text() == "old"


def test_text_from_a_link_loses_nothing():
    text = invoke(TERRAIN, FOG, "--export-shaders").stdout
    invoke(TERRAIN, FOG, "--export-shaders", "-o", "out.dxil")
    assert "AddFog" not in text
    assert dxpass.to_bytes(dxpass.parse(text)) == Path("out.dxil").read_bytes()


def test_trim_writes_each_stage_under_its_name_or_none_at_all():
    link_stages()
    refused = invoke("--trim", "vs.dxil", EXAMPLES / "knot_pixel.ll", "--output-dir", "out")
    assert refused.exit_code == 1 and not os.path.exists("out")
    assert invoke("--trim", "ps.dxil", "vs.dxil", "--output-dir", "out").exit_code == 0
    assert invoke("--check", "out/vs.dxil", "out/ps.dxil").exit_code == 0
    assert invoke("--check", "out/vs.dxil", "ps.dxil").exit_code == 1
    os.rename("out/ps.dxil", "out/vs.dxil")
    assert (
        "would both be named"
        in invoke("--trim", "vs.dxil", "out/vs.dxil", "--output-dir", "x").stderr
    )


def test_no_result_keeps_the_name_of_an_inputs_pdb():
    invoke(TERRAIN, FOG, "-o", "lib.dxil", "--write-pdb", "lib.pdb")
    invoke("lib.dxil", "-o", "again.dxil")
    assert names_a_pdb("lib.dxil") and not names_a_pdb("again.dxil")
    link_stages(pdbs=True)
    result = invoke("--trim", "vs.dxil", "ps.dxil", "--output-dir", "out")
    assert "loses the name of its PDB, 'vs.pdb'" in result.stderr and not names_a_pdb("out/vs.dxil")
    assert (
        invoke("--trim", "vs.dxil", "ps.dxil", "--output-dir", "strict", "-Werror").exit_code == 1
    )
