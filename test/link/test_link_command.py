"""The `dxpass-link` command: its options, exit statuses and files."""

import os
import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from tiny_libraries import fetch, library, main, read, resource, returning, write

import dxpass
from dxpass.cli import link
from dxpass.dxil import Op, calls
from dxpass.dxil.model.container_state import parts_of, set_part
from dxpass.dxil.model.source_text import source_files
from dxpass.formats.container.identity import pdb_name_part
from dxpass.ir.diagnostics import source_chain

EXAMPLES = Path(__file__).parents[2] / "examples"
FOG, TERRAIN = EXAMPLES / "fog.ll", EXAMPLES / "terrain.ll"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def invoke(*args):
    return CliRunner().invoke(link.main, list(map(str, args)), catch_exceptions=False)


def link_stages():
    for entry, name in (("Place", "vs"), ("Shade", "ps")):
        assert invoke(TERRAIN, FOG, "--entry", entry, "-o", f"{name}.dxil").exit_code == 0


def name_a_pdb(path):
    module = dxpass.load(path)
    set_part(module, "ILDN", pdb_name_part("old.pdb"))
    dxpass.save(module, path)
    assert names_a_pdb(path)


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
    invoke(TERRAIN, FOG, "-o", "lib.dxil")
    name_a_pdb("lib.dxil")
    invoke("lib.dxil", "-o", "again.dxil")
    assert not names_a_pdb("again.dxil")
    link_stages()
    name_a_pdb("vs.dxil")
    result = invoke("--trim", "vs.dxil", "ps.dxil", "--output-dir", "out")
    assert "loses the name of its PDB, 'old.pdb'" in result.stderr
    assert not names_a_pdb("out/vs.dxil")
    strict = invoke("--trim", "vs.dxil", "ps.dxil", "--output-dir", "strict", "-Werror")
    assert strict.exit_code == 1 and not os.path.exists("strict")


def with_debug_info(name, function, code, *resources):
    """Each call is on line 7 of the library's own source file."""
    extra = f"""
!llvm.dbg.cu = !{{!20}}
!llvm.module.flags = !{{!24}}
!dx.source.contents = !{{!25}}
!20 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !21, subprograms: !{{!22}})
!21 = !DIFile(filename: "{name}.hlsl", directory: "")
!22 = !DISubprogram(name: "{name}", scope: !21, file: !21, line: 1, isDefinition: true, function: {function})
!23 = !DILocation(line: 7, column: 1, scope: !22)
!24 = !{{i32 2, !"Debug Info Version", i32 3}}
!25 = !{{!"{name}.hlsl", !"// {name}"}}
"""
    module = library(name, re.sub(r"(call .*)", r"\1, !dbg !23", code), *resources, extra=extra)
    dxpass.save(module, f"{name}.ll")


def test_the_pdb_of_a_linked_shader_has_the_lines_and_sources_of_every_library():
    code = main("%x = call float @f()\n" + write("%x"))
    with_debug_info("a", "void ()* @main", code, resource("Out"))
    code = returning("f", fetch("v", "In") + read("x", "%v"), "%x")
    with_debug_info("b", "float ()* @f", code, resource("In", "t"))
    invoke("a.ll", "b.ll", "--entry", "main", "-o", "cs.dxil", "--write-pdb", "cs.pdb")
    module = dxpass.load("cs.pdb")
    (load,) = calls(module, Op.RawBufferLoad)
    assert [str(place) for place in source_chain(load)] == ["b.hlsl:7:1", "a.hlsl:7:1"]
    assert source_files(module) == {"a.hlsl": "// a", "b.hlsl": "// b"}
    assert len(module.named_metadata["llvm.module.flags"]) == 1 and names_a_pdb("cs.dxil")
