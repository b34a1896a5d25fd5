import numpy as np
import pytest
from executor_shaders import shader

from dxpass.dxil.enums import ResourceKind as Kind
from dxpass.execute.resources.views import Sampler, View
from dxpass.pipeline.running import run

ROW = np.array([10, 20, 30, 40], np.float32)
SQUARE = np.array([[1, 2], [3, 4]], np.float32)
CUBE = np.arange(24, dtype=np.float32).reshape(6, 2, 2)


def look_up(kind, texture, call, **sampler):
    fields = [f"  %v{n} = extractvalue %dx.types.ResRet.f32 %r, {n}" for n in range(4)]
    store = "  BufferStore.float(%out, 0, undef, %v0, %v1, %v2, %v3, 15)"
    module = shader("\n".join([f"  %r = {call}", *fields, store]), in_kind=int(kind))
    arrays = {"In": texture, "S": Sampler(**sampler), "Out": np.zeros(4, np.float32)}
    return run(module, arrays)["Out"].tolist()


def sample(*coordinates, level=0.0):
    given = ", ".join(map(str, [*coordinates, 0.0, 0.0, 0.0][:4]))
    return f"SampleLevel.float(%in, %sampler, {given}, 0, 0, 0, {level})"


@pytest.mark.parametrize(
    ("address", "expected"),
    [("Clamp", 10), ("Repeat", 30), ("Mirror", 20), ("MirrorOnce", 20), ("Border", 0)],
)
def test_address_modes(address, expected):
    assert look_up(Kind.Texture1D, ROW, sample(-0.375), address=address)[0] == expected


@pytest.mark.parametrize(
    ("reduction", "expected"), [("Average", 2.25), ("Minimum", 1), ("Maximum", 4)]
)
def test_bilinear_filtering(reduction, expected):
    found = look_up(Kind.Texture2D, SQUARE, sample(0.375, 0.5), reduction=reduction)
    assert found == [expected, 0, 0, 1]


def test_a_volume_blends_its_slices_and_an_array_does_not():
    slices = np.stack([SQUARE, SQUARE + 10])
    assert look_up(Kind.Texture3D, slices, sample(0.25, 0.25, 0.5))[0] == 6
    assert look_up(Kind.Texture2DArray, slices, sample(0.25, 0.25, 0.75))[0] == 11


def test_mip_levels():
    data = np.array([0, 0, 0, 0, 8], np.float32)
    view = View.of(data, extent=(2, 2, 1), mip_levels=2)
    between = sample(0.5, 0.5, level=0.75)
    assert look_up(Kind.Texture2D, view, between)[0] == 8
    assert look_up(Kind.Texture2D, view, between, mip_filter="Linear")[0] == 6
    assert look_up(Kind.Texture2D, view, between, max_lod=0)[0] == 0


@pytest.mark.parametrize(
    ("direction", "expected"),
    [
        ((1.0, 0.5, 0.5), CUBE[0, 0, 0]),
        ((-1.0, 0.5, 0.5), CUBE[1, 0, 1]),
        ((0.5, 1.0, 0.5), CUBE[2, 1, 1]),
        ((0.5, -1.0, 0.5), CUBE[3, 0, 1]),
        ((0.5, 0.5, -1.0), CUBE[5, 0, 0]),
        ((1.0, 0.5, 1.0), (CUBE[4, 0, 1] + CUBE[0, 0, 0]) / 2),
    ],
)
def test_cube_faces_and_their_seams(direction, expected):
    assert look_up(Kind.TextureCube, CUBE, sample(*direction))[0] == expected


def test_gathering_goes_anticlockwise_from_the_lower_left():
    call = "TextureGather.float(%in, %sampler, 0.5, 0.5, 0.0, 0.0, 0, 0, 0)"
    assert look_up(Kind.Texture2D, SQUARE, call) == [3, 4, 2, 1]


def test_comparisons_are_filtered():
    call = "SampleCmpLevelZero.float(%in, %sampler, 0.5, 0.5, 0.0, 0.0, 0, 0, 0, 1.5)"
    assert look_up(Kind.Texture2D, SQUARE, call, comparison="Less")[0] == 0.75


@pytest.mark.parametrize(("x", "y", "expected"), [(1, 1, 4), (2, 0, 0), (-1, 1, 0)])
def test_a_load_does_not_spill_into_another_row(x, y, expected):
    assert look_up(Kind.Texture2D, SQUARE, f"TextureLoad.float(%in, 0, {x}, {y})")[0] == expected


def test_a_multisampled_load():
    texture = np.arange(16, dtype=np.float32).reshape(2, 2, 4)
    assert look_up(Kind.Texture2DMS, texture, "TextureLoad.float(%in, 3, 0, 1)")[0] == 11


def test_bytes_are_normalized():
    texture = np.array([[255, 0, 51, 255]], np.uint8)
    found = look_up(Kind.Texture1D, texture, "TextureLoad.float(%in, 0, 0)")
    assert found == pytest.approx([1, 0, 0.2, 1])
