"""What `dxpass.reflect` says. The numbers are those of `dxa -dumpreflection`."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import dxpass
from dxpass.analysis import reflection
from dxpass.cli.info import main as info
from dxpass.dxil import Subobject, SubobjectKind, parse_root_signature, set_subobjects
from dxpass.dxil.model.annotations import struct_annotations
from dxpass.dxil.model.reflection import type_annotations

ROOT = Path(__file__).parent.parent.parent
SHADER = ROOT / "test/Inputs/info/reflection.ll"
CONTAINERS = ROOT / "test/Inputs/container"


def reflected(path=SHADER, passes=""):
    module = dxpass.load(dxpass.to_bytes(dxpass.load(path)))
    dxpass.PassManager(passes).run(module)
    return dxpass.reflect(module)


def pick(data, keys):
    return tuple(data[key] for key in keys.split())


def test_a_structured_buffer_is_laid_out_tightly():
    items, hits = reflected()["structured_buffers"]
    assert [pick(member, "name offset size") for member in items["members"]] == [
        *[("scale", 0, 2), ("mass", 8, 8), ("frame", 16, 24)],
        *[("spots", 40, 24), ("tag", 64, 4), ("lit", 68, 4)],
    ]
    _, _, frame, spots, tag, _ = items["members"]
    shape = "kind scalar rows columns order matrix_stride"
    assert pick(frame["type"], shape) == ("matrix", "float", 2, 3, "row_major", 12)
    assert pick(spots["type"], "kind dimensions array_stride") == ("vector", [2], 12)
    bits = [pick(member, "name offset bit_offset bit_width") for member in tag["members"]]
    assert bits == [("kind", 64, 0, 4), ("weight", 64, 4, 12)]
    assert (items["stride"], items["type"]["name"], hits["type"]["name"]) == (72, "Item", "uint2")


def test_an_array_of_matrices_with_one_row_keeps_its_dimension():
    thin, bend = reflected()["constant_buffers"][0]["members"][2:]
    assert (thin["size"], *pick(thin["type"], "dimensions array_stride")) == (40, [3], 16)
    assert pick(bend["type"], "dimensions order matrix_stride") == ([], "column_major", 16)


@pytest.mark.parametrize(
    ("passes", "expected"),
    # Without the compiler's marks, an index could go to any array. The matrix looks like one.
    [("", [True, False, True, False]), ("strip<reflection>", [True, False, True, True])],
)
def test_used_members(passes, expected):
    scene, view = reflected(passes=passes)["constant_buffers"]
    assert [member["used"] for member in scene["members"]] == expected
    assert [member["used"] for member in view["members"][0]["members"]] == [True, False, False]


def test_a_member_that_an_edit_starts_to_read_is_marked_in_the_container():
    def marks(text):
        module = dxpass.load(dxpass.to_bytes(dxpass.parse(text)))
        structs = struct_annotations(module, type_annotations(module)).values()
        return [field.name for each in structs for field in each.fields if field.is_used]

    text = SHADER.read_text("utf-8")
    assert marks(text) == ["Gain", "Thin"]
    assert marks(text.replace("f32 %14, 0", "f32 %14, 1")) == ["Gain", "Idle", "Thin"]


def test_signatures_and_resources():
    described = reflected()
    [entry] = described["entry_points"]
    assert [pick(x, "interpolation mask used_mask used") for x in entry["inputs"]] == [
        *[("constant", 1, 1, True), ("linear", 15, 5, True)],
        *[("linear_centroid", 1, 0, False), ("linear", 1, 0, True)],
    ]
    assert entry["state"] == {"early_depth_stencil": True, "per_sample": False, "depth": None}
    by_name = {resource["name"]: resource for resource in described["resources"]}
    assert [name for name in by_name if by_name[name]["comparison"]] == ["Shadow"]
    assert [name for name in by_name if by_name[name]["globally_coherent"]] == ["Hits"]
    assert pick(by_name["Depth"], "type component components") == ("Texture2D<float>", "f32", 1)


def test_the_root_signature_as_data():
    signature = reflected()["root_signature"]
    _, constants, table = signature["parameters"]
    assert pick(signature, "version words flags") == ("1.1", 19, ["DENY_HULL_SHADER_ROOT_ACCESS"])
    assert pick(constants, "kind class register values") == ("constants", "cbv", 1, 16)
    ranges = [pick(row, "class register count offset flags") for row in table["ranges"]]
    assert ranges == [("srv", 0, 2, 0, []), ("uav", 1, 1, 2, ["DATA_VOLATILE"])]
    assert signature["static_samplers"][0]["filter"] == "FILTER_COMPARISON_MIN_MAG_MIP_POINT"


def test_a_librarys_functions_and_subobjects():
    module = dxpass.load(CONTAINERS / "lib_subobjects.ll")
    root = bytes(parse_root_signature("UAV(u0)"))
    sizes = Subobject("Sizes", SubobjectKind.RaytracingShaderConfig, (16, 8))
    set_subobjects(module, [Subobject("All", SubobjectKind.GlobalRootSignature, (root,)), sizes])
    described = dxpass.reflect(module)
    [paint] = described["functions"]
    assert pick(paint, "name stages lowest_shader_model") == ("Paint", ["closesthit"], "6.3")
    assert [described["resources"][at]["name"] for at in paint["resources"]] == ["Local"]
    assert described["entry_points"][0]["state"] == {"payload_bytes": 16, "attribute_bytes": 8}
    assert described["subobjects"][0]["root_signature"]["text"] == "UAV(u0)"
    assert pick(described["subobjects"][1], "payload_size attribute_size") == (16, 8)


@pytest.mark.parametrize("name", ["hs_isoline", "gs_streams", "ms_primitives", "lib_work_graph"])
def test_stage_state(name, snapshot):
    described = dxpass.reflect(dxpass.load(CONTAINERS / f"{name}.ll"))
    assert json.loads(json.dumps(described, allow_nan=False)) == described
    assert [entry["state"] for entry in described["entry_points"]][:1] == snapshot


def test_a_pass_gets_structured_buffers_as_members():
    module = dxpass.load(SHADER)
    items = dxpass.Context(module).get(reflection, module).structured_buffers[0]
    assert list(items.element.members[2].scalar_offsets()) == [0, 4, 8, 12, 16, 20]


def test_structs_that_double_at_each_level_are_refused_quickly():
    levels = "".join(f"%L{n} = type {{ %L{n + 1}, %L{n + 1} }}\n" for n in range(24))
    text = SHADER.read_text("utf-8").partition("; dxpass-container")[0]
    text = text.replace("%View = type { %struct.Camera }", "%View = type { %L0 }")
    with pytest.raises(dxpass.DxpassError, match="over 262144 nested members"):
        dxpass.reflect(dxpass.parse(levels + "%L24 = type { float }\n" + text))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, source in {"a": SHADER, "sub/b": ROOT / "examples/tonemap.ll"}.items():
        dxpass.save(dxpass.load(source), tmp_path / f"{name}.dxil")
    (tmp_path / "sub/c.bin").write_bytes(bytes(dxpass.dxil.root_signature_of(dxpass.load(SHADER))))
    return tmp_path


def test_a_folder_gets_a_summary_of_who_needs_what(folder):
    done = CliRunner().invoke(info, [str(folder), "--json"])
    a, b, c = [shader["path"] for shader in json.loads(done.stdout)["shaders"]]
    summary = json.loads(done.stdout)["summary"]
    assert done.exit_code == 0 and summary["features"]["doubles"] == [b]
    assert summary["stages"] == {"compute": [b], "pixel": [a], "rootsignature": [c]}
    assert [shared["shaders"] for shared in summary["root_signatures"]] == [[a, c]]
    assert f"doubles (1)\n  {b}\n" in CliRunner().invoke(info, [str(folder)]).stdout


def test_a_folder_is_checked_to_its_end(folder):
    assert CliRunner().invoke(info, [str(folder), "--forbid=int64"]).exit_code == 0
    assert CliRunner().invoke(info, [str(folder), "--forbid=doubles"]).exit_code == 1
    (folder / "0.dxil").write_bytes(b"DXBC")
    done = CliRunner().invoke(info, [str(folder), "--forbid=doubles"])
    assert "3, and 1 that could not be read" in done.stdout
    assert "0.dxil:byte" in done.stderr and "b.dxil: error: the shader uses" in done.stderr
