"""Stage state is read back as it was written."""

import pytest
from stage_shaders import element, entry_of, shader

import dxpass
from dxpass import dxil
from dxpass.dxil.model.nodes import PortFlag, RecordType

THREADS = "!{i32 4, !{i32 1, i32 1, i32 1}}"


def reread(module):
    return entry_of(dxpass.parse(str(module)))


@pytest.mark.parametrize(
    ("profile", "kind", "field", "state"),
    [
        ("ds_6_0", 4, "domain", dxil.DomainState(dxil.Domain.quad, 16)),
        ("gs_6_0", 2, "geometry", dxil.GeometryState(dxil.InputPrimitive(10), 6, 5, 1, 2)),
        ("ms_6_5", 13, "mesh", dxil.MeshState(64, 126, dxil.MeshTopology.triangle, 16)),
        ("as_6_5", 14, "amplification", dxil.AmplificationState(32)),
        ("ps_6_0", 0, "pixel", dxil.PixelState(early_depth_stencil=True)),
        ("lib_6_3", 10, "ray", dxil.RayState(16, 8)),
    ],
)
def test_state_round_trip(profile, kind, field, state):
    module = shader(profile, properties=f"!{{i32 8, i32 {kind}}}")
    if field in ("mesh", "amplification"):
        dxil.set_num_threads(module, entry_of(module), 8, 4)
    dxil.set_stage_state(module, entry_of(module), state)
    assert getattr(reread(module), field) == state
    assert reread(module).num_threads == ((8, 4, 1) if kind > 12 else ())


def test_a_hull_shader_is_written_in_dxils_order():
    module = shader("hs_6_0", top="define void @patch() {\nret void\n}")
    setup = dxil.Domain.tri, dxil.Partitioning.fractional_odd, dxil.TessellatorOutput.triangle_ccw
    state = dxil.HullState(module.functions["patch"], 5, 6, *setup, 8.0)
    dxil.set_stage_state(module, entry_of(module), state)
    assert "!{void ()* @patch, i32 5, i32 6, i32 2, i32 3, i32 4, float 8.000000e+00}" in str(
        module
    )
    assert entry_of(module).hull == state


def test_node_round_trip():
    module = shader("lib_6_8", properties="!{i32 8, i32 15}")
    output = dxil.NodePort(PortFlag.Output, RecordType(12, (0, 5, 3), 4), 8, dxil.NodeId("next", 2))
    state = dxil.NodeState(dxil.Launch.thread, True, dxil.NodeId("a"), 0, outputs=(output,))
    dxil.set_stage_state(module, entry_of(module), state)
    found = reread(module).node
    assert found._replace(outputs=(found.outputs[0]._replace(node=None),)) == state


def test_a_wave_size_takes_its_models_form():
    for profile, tag in (("cs_6_6", "i32 11"), ("cs_6_8", "i32 23")):
        module = shader(profile, properties=THREADS)
        dxil.set_wave_size(module, entry_of(module), 32)
        assert tag in str(module) and reread(module).wave_range == (32, 32)


def test_pixel_state_follows_from_the_signatures():
    inputs, outputs = [element(mode="linear_sample")], [element("SV_DepthLessEqual", 1)]
    module = shader("ps_6_0", "", inputs, outputs)
    assert entry_of(module).pixel == (False, True, dxil.Semantic.DepthLessEqual)
    with pytest.raises(ValueError, match="follow from the signatures"):
        dxil.set_stage_state(module, entry_of(module), dxil.PixelState())
    with pytest.raises(ValueError, match="a pixel shader has no MeshState"):
        dxil.set_stage_state(module, entry_of(module), dxil.MeshState())


def test_records_are_decoded_once_until_they_change():
    module = shader("cs_6_0", properties=THREADS)
    first = entry_of(module)
    assert entry_of(module) is first
    assert entry_of(module.clone()).function is not first.function
    dxil.set_num_threads(module, first, 2)
    assert (first.num_threads, entry_of(module).num_threads) == ((1, 1, 1), (2, 1, 1))
