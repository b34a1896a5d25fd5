"""The values here follow from the Direct3D 11.3 specification, whose sections the tests name."""

import itertools
import math

import numpy as np
import pytest
from executor_shaders import shader, shader_text
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass import DxpassError
from dxpass.dxil.enums import ResourceKind as Kind
from dxpass.execute.resources.views import ADDRESS_MODES, FILTERS, Sampler, View
from dxpass.pipeline.running import run

# Each level holds its own number.
LEVELS = View.of(np.float32([0] * 64 + [1] * 16 + [2] * 4 + [3]), extent=(8, 8, 1), mip_levels=4)
FACES = np.float32([3, 0, 6, 0, 0, 0]).reshape(6, 1, 1) * np.ones((6, 2, 2), np.float32)
RAMP = np.arange(128, dtype=np.float32).reshape(1, 128)
WILD = [np.nan, np.inf, -np.inf, 3e38, -3e38, 1e-45, 0.0, -0.0, 0.3, -1e9]


def per_thread(kind, texture, call, rows, **sampler):
    """Each thread gets a row of four numbers as %a0 to %a3, and gives back the call's result."""
    rows = np.float32(rows).reshape(-1, 4)
    lines = ["  %row = shl i32 %t, 4", "  %args = BufferLoad.float(%out, %row)"]
    lines += [f"  %a{n} = extractvalue %dx.types.ResRet.f32 %args, {n}" for n in range(4)]
    lines.append(f"  %r = {call}")
    if call.startswith("CalculateLOD"):
        values = "%r, %r, %r, %r"
    else:
        lines += [f"  %v{n} = extractvalue %dx.types.ResRet.f32 %r, {n}" for n in range(4)]
        values = "%v0, %v1, %v2, %v3"
    lines.append(f"  BufferStore.float(%out, %row, undef, {values}, 15)")
    module = shader("\n".join(lines), in_kind=int(kind), threads=(len(rows), 1, 1))
    return run(module, {"In": texture, "S": Sampler(**sampler), "Out": rows})["Out"]


def look_up(kind, texture, call, row, **sampler):
    return per_thread(kind, texture, call, [*row, 0, 0, 0][:4], **sampler)[0].tolist()


def call(name, rest):
    return f"{name}.float(%in, %sampler, %a0, %a1, %a2, 0.0, {rest})"


AT_LEVEL = call("SampleLevel", "0, 0, 0, %a3")
COMPARE = call("SampleCmpLevelZero", "0, 0, 0, %a3")
GRADIENT = call("SampleGrad", "0, 0, 0, %a2, 0.0, 0.0, 0.0, %a3, 0.0")


@pytest.mark.parametrize(("level", "expected"), [(0.49, 0), (0.5, 1), (1.5, 2), (-3, 0), (9, 3)])
def test_the_nearest_mip_level_rounds_halves_up_7_18_10(level, expected):
    assert look_up(Kind.Texture2D, LEVELS, AT_LEVEL, [0.5, 0.5, 0, level])[0] == expected


@pytest.mark.parametrize(
    ("texel", "reference", "comparison"),
    [
        (np.uint16(65535), 1.2, "LessEqual"),
        (np.uint16(0), -0.2, "GreaterEqual"),
        (np.uint8(77), 0.301, "Equal"),
        (np.float16(0.25), 0.25001, "Equal"),
        (np.float32(1e-40), 0.0, "Equal"),
        (np.float32(0), -1e-40, "Equal"),
    ],
)
def test_a_reference_takes_the_formats_range_and_precision_22_4_19(texel, reference, comparison):
    texture, row = np.full((2, 2), texel), [0.3, 0.6, 0, reference]
    for lookup in (COMPARE, call("TextureGatherCmp", "0, 0, 0, %a3")):
        assert look_up(Kind.Texture2D, texture, lookup, row, comparison=comparison) == [1] * 4


def test_level_zero_still_takes_the_samplers_bias_22_4_20():
    row = [0.5, 0.5, 0, 0.5]
    assert look_up(Kind.Texture2D, LEVELS, COMPARE, row, comparison="Less")[0] == 0
    assert look_up(Kind.Texture2D, LEVELS, COMPARE, row, comparison="Less", lod_bias=1)[0] == 1


@pytest.mark.parametrize(
    ("texture", "border", "expected"),
    [
        (np.zeros((2, 2), np.float32), (5, 1, 1, 1), [5, 0, 0, 1]),
        (np.ones((2, 2), np.float32), (0, 0, 0, 0), [0, 0, 0, 1]),
        (np.zeros((2, 2, 2), np.uint8), (5, -5, 1, 0), [1, 0, 0, 1]),
        (np.zeros((2, 2, 4), np.int8), (5, -5, 0.5, 0), [1, -1, 0.5, 0]),
    ],
)
def test_a_border_has_the_formats_components_and_range_7_18_9(texture, border, expected):
    found = look_up(Kind.Texture2D, texture, AT_LEVEL, [-1, -1], address="Border", border=border)
    assert found == expected


def test_a_cubes_corner_is_the_mean_of_three_faces_7_18_12():
    assert look_up(Kind.TextureCube, FACES, AT_LEVEL, [1, 1, 1])[0] == 3
    gathered = look_up(Kind.TextureCube, FACES, call("TextureGather", "0, 0, 0"), [1, 1, 1])
    assert gathered == [0, 3, 3, 6]
    compare = call("TextureGatherCmp", "0, 0, 0, %a3")
    outcomes = look_up(Kind.TextureCube, FACES, compare, [1, 1, 1, 1], comparison="Less")
    assert outcomes == pytest.approx([0, 1, 2 / 3, 1])


def test_a_filtered_cube_has_no_seams():
    cube = np.random.default_rng(0).random((6, 3, 3), np.float32)
    edges = [at for at in itertools.product((-1, 1, 0.3, -0.9), repeat=3) if max(at) == 1]
    edges += [tuple(-np.array(at)) for at in edges]
    sides = [[*np.array(at) * (1 + 1e-5 * np.eye(3)[n]), 0] for at in edges for n in range(3)]
    found = per_thread(Kind.TextureCube, cube, AT_LEVEL, sides)[:, 0].reshape(-1, 3)
    assert np.ptp(found, axis=1).max() < 1e-3 < np.ptp(found)


@pytest.mark.parametrize(
    ("lookup", "expected"),
    [
        (call("TextureGather", "33, 0, 0"), 33),
        (call("TextureGather", "9, 0, 0"), 73),
        (call("SampleLevel", "9, 0, 0, 0.0"), 57.25),
        ("TextureLoad.float(%in, 0, 64, 0, 0, 9, 0, 0)", 57),
    ],
)
def test_an_offset_has_four_signed_bits_and_a_gathers_six(lookup, expected):
    assert look_up(Kind.Texture2D, RAMP, lookup, [64.75 / 128, 0.5])[0] == expected


def test_a_channel_that_the_format_lacks_is_gathered_as_its_default():
    found = [
        look_up(Kind.Texture2D, RAMP, call("TextureGather", f"0, 0, {n}"), [1]) for n in (1, 3)
    ]
    assert found == [[0] * 4, [1] * 4]


def test_a_texel_of_no_weight_has_no_say():
    texture = np.float32([[1, np.inf], [np.nan, 2]])
    assert look_up(Kind.Texture2D, texture, AT_LEVEL, [0.25, 0.25])[0] == 1


def test_a_quad_finds_its_own_level_7_18_11():
    rows = [[x * step, y * step, 0, 0] for step in (0.25, 0.5) for y in (0, 1) for x in (0, 1)]
    for lookup, expected in [
        (call("Sample", "0, 0, 0"), [1, 2]),
        (call("Sample", "0, 0, 0, 1.5"), [1.5, 2]),
        (call("SampleBias", "0, 0, 0, -0.25"), [0.75, 1.75]),
    ]:
        found = per_thread(Kind.Texture2D, LEVELS, lookup, rows, mip_filter="Linear")
        assert found[:, 0].tolist() == np.repeat(expected, 4).tolist()


@pytest.mark.parametrize(("clamped", "expected"), [("true", 0), ("false", -2)])
def test_a_level_of_detail_query(clamped, expected):
    rows = [[x / 32, y / 32, 0, 0] for y in (0, 1) for x in (0, 1)]
    lookup = f"CalculateLOD.float(%in, %sampler, %a0, %a1, %a2, {clamped})"
    assert (per_thread(Kind.Texture2D, LEVELS, lookup, rows) == expected).all()


def test_a_cubes_level_follows_the_quotient_rule_7_18_11():
    # On the +z face, u = x / z moves by -x / z^2 = -1/2 for a step of 1 in z: 4 texels of 16.
    rows = [[0.5, 0, 1 + x, 0] for _ in (0, 1) for x in (0, 1)]
    lookup = "CalculateLOD.float(%in, %sampler, %a0, %a1, %a2, false)"
    assert per_thread(Kind.TextureCube, np.zeros((6, 16, 16), "f4"), lookup, rows)[0, 0] == 2


@pytest.mark.parametrize(("anisotropy", "expected"), [(1, 3), (2, 2), (4, 1), (16, 0)])
def test_an_anisotropic_filter_takes_the_level_of_the_short_axis(anisotropy, expected):
    row = [0.5, 0.5, 1, 1 / 8]
    assert look_up(Kind.Texture2D, LEVELS, GRADIENT, row, max_anisotropy=anisotropy)[0] == expected


def test_an_anisotropic_filter_averages_along_the_long_axis():
    texture = np.float32([[1, 2, 4, 8, 16, 32, 64, 128]] * 8)
    row = [0.5, 0.5, 0.5, 1 / 8]
    assert look_up(Kind.Texture2D, texture, GRADIENT, row, max_anisotropy=4)[0] == 60 / 4


def reference_sample(levels, u, v, level, sampler):
    """Sections 7.18.7 to 7.18.10, for one thread."""

    def address(cell, size, mode):
        tile, within = divmod(cell, size)
        return {
            "Repeat": within,
            "Mirror": size - 1 - within if tile % 2 else within,
            "Clamp": min(max(cell, 0), size - 1),
            "MirrorOnce": min(-cell - 1 if cell < 0 else cell, size - 1),
            "Border": None if tile else cell,
        }[mode]

    def along(at, size, mode):
        if (sampler["min_filter"] if level > 0 else sampler["mag_filter"]) == "Nearest":
            return [(address(math.floor(at * size), size, mode), 1)]
        cell, share = divmod(at * size - 0.5, 1)
        return [(address(int(cell) + n, size, mode), w) for n, w in enumerate([1 - share, share])]

    def in_level(index):
        image = levels[min(int(index), len(levels) - 1)]
        return sum(
            wx * wy * (sampler["border"][0] if x is None or y is None else float(image[y, x]))
            for x, wx in along(u, image.shape[1], sampler["address"][0])
            for y, wy in along(v, image.shape[0], sampler["address"][1])
        )

    index, share = divmod(max(level, 0), 1)
    if sampler["mip_filter"] == "Nearest":
        return in_level(index + (share >= 0.5))
    return (1 - share) * in_level(index) + share * in_level(index + 1)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.tuples(st.integers(1, 9), st.integers(1, 9), st.integers(1, 3)),
    st.fixed_dictionaries(
        {
            **dict.fromkeys(["min_filter", "mag_filter", "mip_filter"], st.sampled_from(FILTERS)),
            "address": st.tuples(*[st.sampled_from(ADDRESS_MODES)] * 2),
            "border": st.just((7, 0, 0, 0)),
        }
    ),
)
def test_sampling_agrees_with_one_thread_at_a_time(shape, sampler):
    (width, height, count), random = shape, np.random.default_rng(1)
    levels = [random.random((height >> n or 1, width >> n or 1), "f4") for n in range(count)]
    data = np.concatenate([level.ravel() for level in levels])
    view = View.of(data, extent=(width, height, 1), mip_levels=count)
    rows = random.integers(-96, 96, (64, 4)) / 32
    expected = [reference_sample(levels, u, v, level, sampler) for u, v, _, level in rows]
    found = per_thread(Kind.Texture2D, view, AT_LEVEL, rows, **sampler)[:, 0]
    assert found == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("address", ["Clamp", "Repeat", "Mirror", "MirrorOnce"])
@pytest.mark.parametrize("kind", [Kind.Texture2DArray, Kind.Texture3D, Kind.TextureCubeArray])
def test_wild_coordinates_still_read_texels(kind, address):
    size = 2 * 2 * 12 + (6 if kind is Kind.Texture3D else 12)
    view = View.of(np.full(size, 0.3, np.float32), extent=(2, 2, 12), mip_levels=2)
    rows = np.random.default_rng(2).choice(WILD, (512, 4))
    sampler = {"address": address, "mip_filter": "Linear", "max_anisotropy": 3}
    for lookup in (AT_LEVEL, GRADIENT, call("SampleBias", "7, -8, 1, %a3, %a0")):
        assert (per_thread(kind, view, lookup, rows, **sampler)[:, 0] == np.float32(0.3)).all()


def stored(values, dtype):
    body = """  %x = input
  %f = bitcast i32 %x to float
  TextureStore.float(%out, %t, undef, undef, %f, %f, %f, %f, 15)"""
    module = shader(body, out_kind=int(Kind.Texture1D), threads=(len(values), 1, 1))
    return run(module, {"In": np.float32(values), "Out": np.zeros(len(values), dtype)})["Out"]


def test_a_store_to_a_half_rounds_toward_zero_3_2_2():
    found = stored([100000, 1.0009, 0.3, -100000, np.inf, 1e-7], np.float16).view(np.uint16)
    assert found.tolist() == [0x7BFF, 0x3C00, 0x34CC, 0xFBFF, 0x7C00, 0x0001]


def test_a_store_to_a_normalized_format_is_clamped_and_rounded_3_2_3():
    assert stored([np.nan, -1, 0.5, 2], np.uint8).tolist() == [0, 0, 128, 255]
    assert stored([np.nan, -2, -0.5, 2], np.int8).tolist() == [0, -127, -64, 127]


@pytest.mark.parametrize(
    ("kind", "texture", "message"),
    [
        (Kind.Texture2D, View.of(np.ones(4), extent=(2, 2, 1)), "holds float64"),
        (Kind.Texture2D, View.of(RAMP, extent=(64, 64, 1)), "its sizes take 16384"),
        (Kind.TextureCube, FACES[:5], "square faces in sets of six"),
    ],
)
def test_a_texture_that_cannot_be_sampled_is_refused(kind, texture, message):
    with pytest.raises((DxpassError, ValueError), match=message):
        look_up(kind, texture, AT_LEVEL, [0])


@pytest.mark.parametrize(
    ("feedback_type", "initial", "expected"),
    [(0, [255] * 5, [1, 0, 255, 1, 255]), (1, [0] * 5, [0, 255, 0, 0, 255])],
)
def test_sampler_feedback_marks_the_regions_that_are_read(feedback_type, initial, expected):
    lookups = [
        f"  WriteSamplerFeedbackLevel(%out, %in, %sampler, {u}, {v}, 0.0, 0.0, {level})"
        for u, v, level in [
            (0.75, 0.25, 0.0),
            (0.75, 0.25, 1.0),
            (0.25, 0.25, 1.0),
            (1.0, 1.0, 1.0),
        ]
    ]
    kinds = {"in_kind": int(Kind.Texture2D), "out_kind": int(Kind.FeedbackTexture2D)}
    text = shader_text("\n".join(lookups), **kinds)
    module = dxpass.parse(text.replace("!{i32 1, i32 0}}", f"!{{i32 2, i32 {feedback_type}}}}}"))
    feedback = View.of(np.uint8(initial), extent=(2, 2, 1), mip_levels=2)
    found = run(module, {"In": LEVELS, "S": Sampler(), "Out": feedback})["Out"]
    assert found.array.tolist() == expected
