"""What a change of the shader model must not alter in silence."""

import pytest
from stage_shaders import run, shader

import dxpass
from dxpass.analysis.required_model import required_model
from dxpass.core.context import Context
from dxpass.dxil import Flag, entry_points, set_shader_model

QUAD = "%q = call i32 @dx.op.quadOp.i32(i32 123, i32 1, i8 1)"
WAVE = "%w = call i1 @dx.op.waveIsFirstLane(i32 110)"
HELPERS = '"waveops-include-helper-lanes"'


def group(profile, x, y):
    return shader(profile, QUAD, properties=f"!{{i32 4, !{{i32 {x}, i32 {y}, i32 1}}}}")


def moved(module, minor):
    set_shader_model(module, (6, minor))
    return [each.message for each in run(module, "legalize").diagnostics]


def lowest(module):
    return Context(module).get(required_model, module).lowest


def test_square_quads_cannot_go_below_6_6():
    assert lowest(group("cs_6_6", 4, 2)) == (6, 6)
    with pytest.raises(dxpass.DxpassError, match=r"2x2 squares .* needs shader model 6\.6"):
        moved(group("cs_6_6", 4, 2), 5)


def test_quads_that_keep_their_threads_move_freely():
    assert lowest(group("cs_6_5", 4, 2)) == (6, 0)
    assert moved(group("cs_6_5", 4, 2), 0) == moved(group("cs_6_6", 4, 2), 8) == []
    assert moved(group("cs_6_6", 8, 1), 0) == moved(group("cs_6_6", 2, 4), 0) == []


def test_going_up_to_square_quads_warns():
    (message,) = moved(group("cs_6_5", 4, 2), 6)
    assert "2x2 squares" in message


def test_clangs_square_quads_cannot_go_down_either():
    module = dxpass.parse("""target triple = "dxil-pc-shadermodel6.6-compute"
define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,2,1" {
  %q = call i32 @llvm.dx.quad.read.across.y.i32(i32 1)
  ret void
}""")
    with pytest.raises(dxpass.DxpassError, match="2x2 squares"):
        moved(module, 5)


@pytest.mark.parametrize(
    ("attribute", "body", "floor"),
    [
        (HELPERS, WAVE, 7),
        (HELPERS, "", 0),
        ('"fp32-denorm-mode"="preserve"', "", 2),
        ('"fp32-denorm-mode"="ftz"', "", 2),
        ('"fp32-denorm-mode"="any"', "", 0),
    ],
)
def test_an_attribute_is_dropped_only_if_it_changes_nothing(attribute, body, floor):
    module = shader("ps_6_7", body, attributes=attribute)
    assert lowest(module) == (6, floor)
    moved(module, floor)
    assert (attribute in str(module)) == bool(floor)
    if floor:
        with pytest.raises(dxpass.DxpassError, match=rf"needs shader model 6\.{floor}"):
            moved(module, floor - 1)


@pytest.mark.parametrize(
    ("validator", "kind", "extra"),
    [(7, 11, 0), (8, 11, 0), (7, 3, 0), (8, 3, Flag.WriteableMSAATextures)],
)
def test_a_uav_from_the_heap_has_its_validators_flags(validator, kind, extra):
    module = dxpass.parse(f"""target triple = "dxil-ms-dx"
%dx.types.Handle = type {{ i8* }}
%dx.types.ResourceProperties = type {{ i32, i32 }}
define void @main() {{
  %h = call %dx.types.Handle @dx.op.createHandleFromHeap(i32 218, i32 0, i1 false, i1 false)
  %a = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %h, %dx.types.ResourceProperties {{ i32 {4096 + kind}, i32 1033 }})
  ret void
}}
declare %dx.types.Handle @dx.op.createHandleFromHeap(i32, i32, i1, i1)
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties)
!dx.valver = !{{!{{i32 1, i32 {validator}}}}}
!dx.shaderModel = !{{!{{!"cs", i32 6, i32 7}}}}
!dx.entryPoints = !{{!{{void ()* @main, !"main", null, null, null}}}}
""")
    run(module, "shader-flags")
    assert entry_points(module)[0].flags == Flag.ResMayNotAlias | Flag.ResourceHeapIndexing | extra
