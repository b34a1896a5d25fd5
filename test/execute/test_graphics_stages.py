"""Each graphics stage, by itself and in a draw."""

import numpy as np
import pytest
from graphics_shaders import at_pixels, copying, draw, passing, picture, showing, stage

import dxpass
from dxpass import run_stage
from dxpass.execute.options import Options
from dxpass.execute.stages.alone import prepare_stage
from dxpass.execute.stages.runner import find_entry

VERTEX = "SV_Position:4 VALUE:1"


def test_a_vertex_shader_takes_and_gives_arrays_by_semantic():
    outputs = run_stage(passing(), {"a0": [[1, 2], [3, 4]], "B": 7})
    assert list(outputs) == ["SV_Position", "VALUE"]
    assert outputs["sv_position0"].tolist() == [[1, 2, 0, 1], [3, 4, 0, 1]]
    assert run_stage(showing(), outputs)["SV_Target"].tolist() == [[7, 1], [7, 1]]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"A": [0, 0, 0, 0]}, "reads B, which is not among the inputs"),
        ({"A": [0, 0, 0, 0], "B": 1, "BB": 1}, "no input 'BB'; did you mean 'B'"),
        ({"A": np.zeros((3, 4)), "B": [1, 2]}, "B has 2 rows, but the stage runs 3 times"),
        ({"A": np.zeros((3, 2, 4)), "B": 1}, r"A takes the shape \(n, 4\), not \(3, 2, 4\)"),
    ],
)
def test_wrong_inputs_are_named(inputs, message):
    with pytest.raises(ValueError, match=message):
        run_stage(passing(), inputs)


def test_ids_count_on_across_batches():
    body = """
  %id = LoadInput.i32(0, 0, 0)
  %view = ViewID.i32()
  %sum = add i32 %id, %view
  StoreOutput.i32(0, 0, 0, %sum)"""
    shader = stage("vs", body, "SV_VertexID:1:u", "SUM:1:u")
    sums = run_stage(shader, {"SV_ViewID": 2}, count=70_001)["SUM"]
    assert (sums[:, 0] == np.arange(70_001) + 2).all()


def test_rows_can_be_indexed():
    body = """
  %row = LoadInput.i32(1, 0, 0)
  %value = LoadInput.f32(0, %row, 0)
  StoreOutput.f32(0, %row, 0, %value)"""
    for profile, name in (("vs", "OUT"), ("ps", "SV_Target")):
        shader = stage(profile, body, "IN:1:2rows ROW:1:u", f"{name}:1:2rows")
        outputs = run_stage(shader, {"IN": 5, "IN1": 6, "ROW": [0, 1, 2]})
        assert np.hstack([outputs[name], outputs[f"{name}1"]]).tolist() == [[5, 0], [0, 6], [0, 0]]


def test_a_pixel_shader_runs_over_an_image_in_quads():
    body = """
  %value = LoadInput.f32(1, 0, 0)
  %x = LoadInput.f32(0, 0, 0)
  %down = DerivFineY.f32(%value)
  StoreOutput.f32(0, 0, 0, %x)
  StoreOutput.f32(0, 0, 1, %down)"""
    values = np.array([[0, 0, 0], [1, 2, 3], [9, 9, 9]])
    outputs = run_stage(stage("ps", body, VERTEX, "SV_Target:2"), {"VALUE": values}, size=(3, 3))
    assert outputs["SV_Target"][0].tolist() == [[0.5, 1], [1.5, 2], [2.5, 3]]
    assert outputs["SV_Target"][2, :, 1].tolist() == [0, 0, 0]


def test_a_quad_that_is_discarded_in_a_callee_ends_there():
    top = """
define void @clip(float %value) {
  %is_out = fcmp olt float %value, 0.0
  Discard(%is_out)
  ret void
}"""
    body = """
  %value = LoadInput.f32(0, 0, 0)
  call void @clip(float %value)
  br label %spin
spin:
  %is_stuck = fcmp olt float %value, -5.0
  br i1 %is_stuck, label %spin, label %done
done:
  %slope = DerivFineX.f32(%value)
  StoreOutput.f32(0, 0, 0, %slope)"""
    shader = stage("ps", body, "VALUE:1", "SV_Target:1", top=top)
    outputs = run_stage(shader, {"VALUE": [-9] * 4 + [-1, 2, 3, 7]}, step_limit=100)
    assert outputs["discarded"].tolist() == [True] * 5 + [False] * 3
    assert outputs["SV_Target"][:, 0].tolist() == [0] * 5 + [3, 4, 4]


def test_an_attribute_is_given_for_each_vertex_where_the_shader_asks():
    body = "  %value = AttributeAtVertex.f32(0, 0, 0, 2)\n  StoreOutput.f32(0, 0, 0, %value)"
    shader = stage(
        "ps", body + "\n  StoreOutput.f32(0, 0, 1, 1.0)", "VALUE:1:constant", "SV_Target:2"
    )
    assert run_stage(shader, {"VALUE": [[1, 2, 3]]})["SV_Target"].tolist() == [[3, 1]]
    image, _ = draw([passing(), shader], at_pixels((0, 0, 1), (8, 0, 2), (0, 8, 3)))
    assert picture(image)[0] == "3333"


def test_each_call_has_its_own_locals_and_blocks_are_counted():
    top = """
define float @swap(float %new) {
  %local = alloca float
  %old = load float, float* %local
  store float %new, float* %local
  ret float %old
}"""
    body = """
  %first = call float @swap(float 1.0)
  %second = call float @swap(float 2.0)
  StoreOutput.f32(0, 0, 0, %second)
  br i1 false, label %never, label %done
never:
  br label %done
done:"""
    module = stage("vs", body, "", "OUT:1", top=top)
    prepared = prepare_stage(module, find_entry(module), {}, Options())
    assert prepared.run({}, 1)["OUT"].tolist() == [[0]]
    report = prepared.runner.report()
    assert [block.name for block in report.blocks if block not in report.reached] == ["never"]


def test_what_cannot_run_is_named():
    with pytest.raises(dxpass.DxpassError, match="cannot run the operation Discard"):
        run_stage(stage("vs", "  Discard(true)"), {})


def hull(factor):
    """Triangles whose factors are all `factor`. SUM adds up the output points' values."""
    stores = "".join(f"  StorePatchConstant.f32(0, {row}, 0, {factor})\n" for row in range(3))
    top = f"""
define void @constants() {{
{stores}  StorePatchConstant.f32(1, 0, 0, {factor})
  %first = LoadOutputControlPoint.f32(1, 0, 0, 0)
  %last = LoadOutputControlPoint.f32(1, 0, 0, 2)
  %sum = fadd float %first, %last
  StorePatchConstant.f32(2, 0, 0, %sum)
  ret void
}}"""
    state = "i32 3, !{void ()* @constants, i32 3, i32 3, i32 2, i32 1, i32 3, float 64.0}"
    body = "  %point = OutputControlPointID.i32()\n" + copying(VERTEX, "%point")
    return stage("hs", body, VERTEX, VERTEX, CONSTANTS, top=top, properties=state)


CONSTANTS = "SV_TessFactor:1:3rows SV_InsideTessFactor:1 SUM:1"


def domain():
    """A flat triangle, whose value is the patch's SUM."""
    lines = [f"%b{at} = DomainLocation.f32({at})" for at in range(3)]
    for axis in range(4):
        total = "0.0"
        for at in range(3):
            lines += [f"%p{axis}{at} = LoadInput.f32(0, 0, {axis}, {at})"]
            lines += [f"%s{axis}{at} = FMad.f32(%p{axis}{at}, %b{at}, {total})"]
            total = f"%s{axis}{at}"
        lines += [f"StoreOutput.f32(0, 0, {axis}, {total})"]
    lines += ["%sum = LoadPatchConstant.f32(2, 0, 0)", "StoreOutput.f32(1, 0, 0, %sum)"]
    body = "".join(f"  {line}\n" for line in lines)
    return stage("ds", body, VERTEX, VERTEX, CONSTANTS, properties="i32 2, !{i32 2, i32 3}")


def test_a_hull_shaders_outputs_feed_a_domain_shader():
    patches = run_stage(hull("2.0"), {"SV_Position": np.eye(3, 4), "VALUE": [[1, 2, 3], [4, 5, 6]]})
    assert patches["VALUE"][..., 0].tolist() == [[1, 2, 3], [4, 5, 6]]
    assert patches["patch.SUM"].tolist() == [[4], [10]]
    patches["SV_DomainLocation"] = np.array([0.5, 0.25, 0.25])
    outputs = run_stage(domain(), patches)
    assert outputs["SV_Position"].tolist() == [[0.5, 0.25, 0.25, 0]] * 2
    assert outputs["VALUE"].tolist() == [[4], [10]]


TWO_TRIANGLES = at_pixels((0, 0, 1), (4.25, 0), (0, 4.25, 2), (4.25, 0, 3), (4, 4), (0, 4.25, 4))


def test_tessellated_patches_cover_what_their_triangles_do():
    def run(factor, points=3):
        shaders = [passing(), hull(factor), domain(), showing()]
        return picture(draw(shaders, TWO_TRIANGLES, PatchControlPoints=points)[0])

    assert run("1.0") == run("7.0") == ["3333", "3337", "3377", "3777"]
    assert run("0.0") == ["...."] * 4
    with pytest.raises(dxpass.DxpassError, match="takes 3 vertices at a time, but gets 2"):
        run("1.0", 2)


def test_too_much_tessellation_is_refused():
    with pytest.raises(dxpass.DxpassError, match="more than the limit of 16777216 vertices"):
        shaders = [passing(), hull("64.0"), domain(), showing()]
        draw(shaders, np.zeros((3 * 5500, 5), int), PatchControlPoints=3)


def strips(*steps, room=8, instances=1):
    """A geometry shader of points. A step is a corner of the screen to emit, or None to cut."""
    body = "  %instance = GSInstanceID.i32()\n  %value = uitofp i32 %instance to float\n"
    for step in steps:
        for column, number in enumerate([*step, 0, 1] if step else []):
            body += f"  StoreOutput.f32(0, 0, {column}, {float(number)})\n"
        body += (
            "  StoreOutput.f32(1, 0, 0, %value)\n  EmitStream(0)\n" if step else "  CutStream(0)\n"
        )
    state = f"i32 1, !{{i32 1, i32 {room}, i32 1, i32 5, i32 {instances}}}"
    return stage("gs", body, VERTEX, VERTEX, properties=state)


CORNERS = (-1, -1), (1, -1), (-1, 1), (1, 1)


def test_a_geometry_shader_gives_its_strips():
    outputs = run_stage(strips(*CORNERS[:2], None, *CORNERS, room=4, instances=2), {})
    assert outputs["vertex_count"].tolist() == [[4, 4]]
    assert outputs["strip_start"][0, 0].tolist() == [True, False, True, False]
    assert outputs["VALUE"][0, :, 0, 0].tolist() == [0, 1]


def test_the_triangles_of_a_strip_face_one_way():
    def run(*steps):
        shaders = [passing(), strips(*steps), showing("SV_IsFrontFace:1:u")]
        return draw(shaders, at_pixels((0, 0)), Topology="PointList")[0]

    assert (run(*CORNERS) > 0).all()
    assert np.isnan(run(*CORNERS[:2], None, *CORNERS[2:])).all()


PAYLOAD = "%Payload = type { float }\n"


def amplification(groups):
    """Each group passes on its ID plus one."""
    top = (
        PAYLOAD
        + """@shared = addrspace(3) global %Payload undef
declare void @dx.op.dispatchMesh.Payload(i32, i32, i32, i32, %Payload addrspace(3)*)"""
    )
    body = f"""
  %group = GroupId.i32(0)
  %next = add i32 %group, 1
  %value = uitofp i32 %next to float
  %field = getelementptr %Payload, %Payload addrspace(3)* @shared, i32 0, i32 0
  store float %value, float addrspace(3)* %field
  call void @dx.op.dispatchMesh.Payload(i32 173, {groups}, %Payload addrspace(3)* @shared)"""
    return stage("as", body, top=top, properties="i32 10, !{!{i32 2, i32 1, i32 1}, i32 4}")


def mesh(order="0, 1, 2", culled="0"):
    """A triangle over the pixel in the group's column and the payload's row."""
    body = f"""
  SetMeshOutputCounts(3, 1)
  %payload = call %Payload* @dx.op.getMeshPayload.Payload(i32 170)
  %field = getelementptr %Payload, %Payload* %payload, i32 0, i32 0
  %row = load float, float* %field
  %thread = FlattenedThreadIdInGroup.i32()
  %group = GroupId.i32(0)
  %column = uitofp i32 %group to float
  %is_right = icmp eq i32 %thread, 1
  %is_low = icmp eq i32 %thread, 2
  %dx = select i1 %is_right, float -0.25, float -1.0
  %dy = select i1 %is_low, float 0.25, float 1.0
  %x = FMad.f32(%column, 0.5, %dx)
  %y = FMad.f32(%row, -0.5, %dy)
  StoreVertexOutput.f32(0, 0, 0, %x, %thread)
  StoreVertexOutput.f32(0, 0, 1, %y, %thread)
  StoreVertexOutput.f32(0, 0, 3, 1.0, %thread)
  StorePrimitiveOutput.f32(0, 0, 0, %row, %thread)
  StorePrimitiveOutput.i32(1, 0, 0, {culled}, %thread)
  EmitIndices(%thread, {order})"""
    top = PAYLOAD + "declare %Payload* @dx.op.getMeshPayload.Payload(i32)"
    state = "i32 9, !{!{i32 3, i32 1, i32 1}, i32 3, i32 2, i32 2, i32 4}"
    others = "VALUE:1:constant SV_CullPrimitive:1:u"
    return stage("ms", body, "", "SV_Position:4", others, top=top, properties=state)


def test_an_amplification_shaders_payload_feeds_a_mesh_shader():
    asked = run_stage(amplification("i32 %next, i32 1, i32 1"), {}, count=2)
    assert asked["mesh_groups"].tolist() == [[1, 1, 1], [2, 1, 1]]
    meshes = run_stage(mesh(), asked)
    assert meshes["indices"].tolist() == [[[0, 1, 2], [0, 0, 0]]] * 2
    assert meshes["primitive.VALUE"][:, 0, 0].tolist() == [1, 2]
    assert (meshes["vertex_count"].tolist(), meshes["primitive_count"].tolist()) == ([3, 3], [1, 1])


def test_meshes_are_drawn_unless_they_face_away_or_are_culled():
    def run(*parts):
        shaders = [
            amplification("i32 %next, i32 1, i32 1"),
            mesh(*parts),
            showing("VALUE:1:constant"),
        ]
        return picture(draw(shaders, groups=(3, 1, 1))[0])

    assert run() == ["....", "1...", "22..", "333."]
    assert run("0, 1, 2", "%group") == ["....", "1...", "2...", "3..."]
    assert run("0, 2, 1") == run("0, 1, 3") == ["...."] * 4


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ("i32 65536, i32 1, i32 1", "DispatchMesh asks for 65536 x 1 x 1 groups"),
        ("i32 -1, i32 -1, i32 -1", "DispatchMesh asks for 4294967295 x"),
        ("i32 2048, i32 2048, i32 1", "more than the limit of 4194304 mesh groups"),
    ],
)
def test_too_much_amplification_is_refused(grid, message):
    with pytest.raises(dxpass.DxpassError, match=message):
        draw([amplification(grid), mesh(), showing()], groups=(2, 1, 1))


def test_a_payload_needs_an_amplification_shader():
    with pytest.raises(dxpass.DxpassError, match="reads a payload of 4 bytes, but gets 0"):
        draw([mesh(), showing()])
