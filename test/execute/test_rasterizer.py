"""Draws: coverage, clipping, interpolation, helper lanes and depth."""

import numpy as np
import pytest
from click.testing import CliRunner
from graphics_shaders import at_pixels, draw, passing, picture, pipeline_text, showing, stage
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import dxpass
from dxpass.cli.run import main
from dxpass.execute.harness.pipeline_file import parse_pipeline_file

COVER = [(0, 0), (8, 0), (0, 8)]
PLACE = """
  %x = LoadInput.f32(0, 0, 0)
  %y = LoadInput.f32(0, 0, 1)
  %column = fptoui float %x to i32
  %row = fptoui float %y to i32
  %start = mul i32 %row, {width}
  %pixel = add i32 %start, %column
  %at = shl i32 %pixel, 2
"""


def counting(width=4, then="", **parts):
    """Counts how often each pixel is shaded."""
    body = (
        PLACE.format(width=width)
        + then
        + "\n  %old = AtomicBinOp.i32(%out, 0, %at, undef, undef, 1)"
    )
    return stage("ps", body, "SV_Position:4:noperspective VALUE:1", **parts)


def drawn(*points, **options):
    return picture(draw([passing(), showing()], at_pixels(*points), **options)[0])


def test_only_top_and_left_edges_cover_the_centres_on_them():
    a, b, c, d = (0.5, 0.5), (2.5, 0.5), (0.5, 2.5), (2.5, 2.5)
    assert drawn(a, b, c) == drawn(a, c, b) == ["11..", "1...", "....", "...."]
    assert drawn(b, d, c) == ["....", ".1..", "....", "...."]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.tuples(st.integers(-3, 17), st.integers(-3, 13)),
    st.lists(st.sampled_from([0.25, 1, 3]), min_size=5, max_size=5),
    st.sampled_from([12, 40, 1e6]),
)
def test_a_fan_covers_each_pixel_once(centre, ws, reach):
    corners = [(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)]
    points = np.array(at_pixels((centre[0] / 2, centre[1] / 2), *corners, size=(7, 5)))
    points[:, :4] *= np.array(ws)[:, None]
    fan = points[[0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1]]
    assert (draw([passing(), counting(7)], fan, (7, 5))[1] == 1).all()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ([(0.5, 0.5), (3.5, 0.5)], ["111.", "....", "....", "...."]),
        ([(3.5, 0.5), (0.5, 0.5)], [".111", "....", "....", "...."]),
        ([(0.5, 0.5), (3.5, 3.5)], ["1...", ".1..", "..1.", "...."]),
        ([(1.5, 3.5), (0.5, 0.25)], ["....", "1...", ".1..", ".1.."]),
        ([(0, 1), (4, 1)], ["1111", "....", "....", "...."]),
        ([(2, -9), (2, 9)], [".1..", ".1..", ".1..", ".1.."]),
        ([(0.4, 0.5), (0.6, 0.5)], ["....", "....", "....", "...."]),
    ],
)
def test_a_line_covers_the_diamonds_that_it_leaves(line, expected):
    assert drawn(*line, Topology="LineList") == expected


def test_a_line_interpolates_along_its_major_axis():
    assert drawn((0, 0.25, 0), (4, 1.75, 8), Topology="LineList")[:2] == ["13..", "..57"]


def test_a_point_on_a_border_covers_the_pixel_above_and_to_the_left():
    points = (1, 1, 1), (3.01, 2.5, 2), (9, 9, 3)
    assert drawn(*points, Topology="PointList") == ["1...", "....", "...2", "...."]


def ray_cast(corners, size):
    """Each pixel's perspective weights, w and depth, found with no clipping or edge functions."""
    y, x = np.mgrid[:size, :size] + 0.5
    rays = np.stack([2 * x / size - 1, 1 - 2 * y / size, np.ones_like(x)], axis=2)
    scaled = rays @ np.linalg.inv(corners[:, [0, 1, 3]])
    w = 1 / scaled.sum(axis=2)
    return scaled * w[..., None], w, scaled @ corners[:, 2]


@pytest.mark.parametrize(
    "corners",
    [
        [[-1, -1, 0.1, 1, 0], [4, -4, 2, 4, 1], [0, 2, 1, 2, 5]],
        [[-1, -1, -0.5, 1, 0], [4, -4, 5, 4, 1], [0, 2, 1, 2, 5]],
        [[-2, 1, 1.5, 2, 0], [2, 1, 1.5, 2, 1], [0.1, -1, -1.5, -0.5, 5]],
    ],
    ids=["whole", "near and far", "behind the eye"],
)
@pytest.mark.parametrize("what", ["linear", "noperspective", "constant", "z", "w", "barycentric"])
def test_interpolation_agrees_with_casting_rays(corners, what):
    corners = np.array(corners, float)
    weights, w, depth = ray_cast(corners, 16)
    pixel, expected = {
        "linear": (showing("VALUE:1"), weights @ corners[:, 4]),
        "noperspective": (
            showing("VALUE:1:noperspective"),
            weights @ (corners[:, 4] * corners[:, 3]) / w,
        ),
        "constant": (showing("VALUE:1:constant"), 0 * w),
        "z": (showing("SV_Position:4", 2), depth),
        "w": (showing("SV_Position:4", 3), w),
        "barycentric": (showing("SV_Barycentrics:3", 1), weights[..., 1]),
    }[what]
    image, _ = draw([passing(), pixel], corners, (16, 16))
    margin = np.minimum(weights.min(axis=2), np.minimum(np.minimum(depth, 1 - depth), w))
    assert (margin > 0.002).sum() > 30
    assert np.allclose(image[margin > 0.002], expected[margin > 0.002], atol=3e-3)
    assert np.isnan(image[margin < -0.002]).all()


def test_clip_distances_cut_and_cull_distances_drop_whole_primitives():
    def run(semantic, *distances):
        points = [[*point, distance] for point, distance in zip(at_pixels(*COVER), distances)]
        shaders = passing(f"SV_Position:4 VALUE:1 {semantic}:1"), showing()
        return picture(draw(shaders, points, columns=(4, 1, 1))[0])[0]

    assert run("SV_ClipDistance", -2, 6, -2) == "..11"
    assert run("SV_CullDistance", -2, 6, -2) == "1111"
    assert run("SV_CullDistance", -2, np.float32("-1"), -2) == "...."


def test_system_values_of_a_triangle():
    points = at_pixels((0, 0), (0, 4), (4, 0), (4, 0), (4, 4), (0, 4))
    ids, _ = draw([passing(), showing("SV_PrimitiveID:1:u")], points)
    faces, _ = draw([passing(), showing("SV_IsFrontFace:1:u")], points)
    assert picture(ids) == ["0001", "0011", "0111", "1111"]
    assert ((faces > 0) == (ids == 0)).all()


def layers(*depths):
    return [
        point
        for value, z in enumerate(depths, 1)
        for point in at_pixels(*[(x, y, value) for x, y in COVER], z=z)
    ]


def test_the_first_of_the_nearest_fragments_wins():
    assert picture(draw([passing(), showing()], layers(0.7, 0.2, 0.5, 0.2))[0])[0] == "2222"
    assert picture(draw([passing(), showing()], layers(1.0))[0])[0] == "...."


def test_a_depth_output_replaces_the_depth():
    body = """
  %value = LoadInput.f32(0, 0, 0)
  %depth = fdiv float 0.5, %value
  StoreOutput.f32(0, 0, 0, %value)
  StoreOutput.f32(0, 0, 1, 1.0)
  StoreOutput.f32(1, 0, 0, %depth)"""
    pixel = stage("ps", body, "VALUE:1", "SV_Target:2 SV_Depth:1")
    assert picture(draw([passing(), pixel], layers(0.1, 0.2, 0.3))[0])[0] == "3333"


@pytest.mark.parametrize(("properties", "runs"), [("", 4), ("i32 0, i64 8", 2)])
def test_hidden_pixels_have_effects_unless_the_test_is_early(properties, runs):
    _, counts = draw([passing(), counting(properties=properties)], layers(0.7, 0.2, 0.5, 0.2))
    assert (counts == runs).all()


def test_an_ordered_view_sees_earlier_primitives():
    body = (
        PLACE.format(width=4)
        + """
  %loaded = BufferLoad.i32(%out, %at)
  %old = extractvalue %dx.types.ResRet.i32 %loaded, 0
  %value = LoadInput.f32(1, 0, 0)
  %digit = fptoui float %value to i32
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  BufferStore.i32(%out, %at, undef, %new, undef, undef, undef, 1)"""
    )
    pixel = stage("ps", body, "SV_Position:4 VALUE:1", ordered=True)
    assert (draw([passing(), pixel], layers(0.5, 0.5, 0.5))[1] == 123).all()


ONE_PIXEL = at_pixels((1, 1, 0), (2.25, 1, 5), (1, 2.25, 0))


def test_helper_lanes_give_derivatives():
    body = """
  %value = LoadInput.f32(0, 0, 0)
  %slope = DerivFineX.f32(%value)
  StoreOutput.f32(0, 0, 0, %slope)
  StoreOutput.f32(0, 0, 1, 1.0)"""
    image, _ = draw([passing(), stage("ps", body, "VALUE:1", "SV_Target:2")], ONE_PIXEL)
    assert picture(image) == ["....", ".4..", "....", "...."]


@pytest.mark.parametrize(("attributes", "lanes"), [("", 1), ('"waveops-include-helper-lanes"', 4)])
def test_helper_lanes_write_nothing_and_stay_out_of_waves(attributes, lanes):
    body = (
        PLACE.format(width=4)
        + """
  %lanes = WaveAllBitCount(true)
  BufferStore.i32(%out, %at, undef, %lanes, undef, undef, undef, 1)"""
    )
    pixel = stage("ps", body, "SV_Position:4", attributes=attributes)
    _, counts = draw([passing(), pixel], ONE_PIXEL)
    assert (counts[1, 1], counts.sum()) == (lanes, lanes)


def test_a_discarded_pixel_writes_nothing_more():
    pixel = counting(then="  %is_odd = trunc i32 %column to i1\n  Discard(%is_odd)")
    assert draw([passing(), pixel], layers(0.5))[1].tolist() == [[1, 0, 1, 0]] * 4


def test_an_attribute_can_be_evaluated_off_centre():
    body = """
  %value = EvalSnapped.f32(0, 0, 0, 8, 0)
  StoreOutput.f32(0, 0, 0, %value)
  StoreOutput.f32(0, 0, 1, 1.0)"""
    points = at_pixels((0, 0, 0), (8, 0, 16), (0, 8, 0))
    image, _ = draw([passing(), stage("ps", body, "VALUE:1", "SV_Target:2")], points)
    assert picture(image)[0] == "0246"


def test_two_attributes_may_not_give_one_semantic():
    text = (
        pipeline_text(["vs", "ps"], [0] * 15).replace('"B"', '"a0"').replace("Name: B", "Name: a0")
    )
    with pytest.raises(dxpass.DxpassError, match="two vertex attributes give a0"):
        dxpass.run_pipeline([passing(), showing()], parse_pipeline_file(text, "draw.yaml"))


def test_a_missing_link_is_named_before_anything_runs():
    with pytest.raises(dxpass.DxpassError, match="reads OTHER, which the vertex shader does not"):
        draw([passing(), showing("OTHER:1")], [])
    with pytest.raises(dxpass.DxpassError, match="reads B, which no attribute gives"):
        draw([passing(), showing()], [], columns=(4,))
    with pytest.raises(dxpass.DxpassError, match="must write a float4 SV_Position"):
        draw([passing("PLACE:4 VALUE:1"), showing()], [])
    with pytest.raises(dxpass.DxpassError, match="16385x1 is over the limit of 16384"):
        draw([passing(), showing()], [], (16385, 1))


def test_the_command_saves_a_picture(tmp_path):
    paths = [str(tmp_path / name) for name in ("p.yaml", "vs.ll", "ps.ll")]
    points = at_pixels((0, 0, 0.5), (4, 0, 0.5), (0, 4, 0.5))
    (tmp_path / "p.yaml").write_text(pipeline_text(["vs", "ps"], points))
    dxpass.save(passing(), paths[1])
    dxpass.save(showing(), paths[2])

    def command(*words):
        return CliRunner().invoke(main, words, catch_exceptions=False)

    output = str(tmp_path / "out.png")
    assert command(*paths, "-r", "Image", "-o", output).exit_code == 0
    pixels = np.asarray(Image.open(output))
    assert (pixels[0, 0].tolist(), pixels[3, 3].tolist()) == ([128, 255, 0], [0, 0, 0])
    assert "did you mean 'Image'" in command(*paths, "-r", "Imag", "-o", output).stderr
    assert "needs OutputProps" in command(*paths, "-r", "Out", "-o", output).stderr
    assert "-r needs -o" in command(*paths, "-r", "Image").stderr
    assert "expected a vertex shader in" in command(paths[0], paths[2], paths[1]).stderr


def test_a_helper_lanes_depth_goes_on_past_the_far_plane():
    body = """
  %z = LoadInput.f32(0, 0, 2)
  %slope = DerivFineX.f32(%z)
  StoreOutput.f32(0, 0, 0, %slope)
  StoreOutput.f32(0, 0, 1, 1.0)"""
    pixel = stage("ps", body, "SV_Position:4", "SV_Target:2")
    # The depth is x, so the far plane cuts the triangle after the first column.
    vertices = [[-1, 1, 0, 1, 0], [1, 1, 4, 1, 0], [-1, -1, 0, 1, 0]]
    image, _ = draw([passing(), pixel], vertices)
    assert picture(image.round(3))[:3] == ["1..."] * 3


def test_a_column_that_is_read_must_be_written():
    draw([passing(), showing("VALUE:3", column=0)])
    with pytest.raises(dxpass.DxpassError, match=r"reads VALUE\.z, which the vertex shader does"):
        draw([passing(), showing("VALUE:3", column=2)])
