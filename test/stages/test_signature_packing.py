"""Where elements are placed, and the order in which a container lists them."""

import struct
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stage_shaders import element, entry_of, run, shader

import dxpass
from dxpass.dxil import Signatures, pack_signatures, set_signatures
from dxpass.formats.container.envelope import unpack_container


def places(profile, signature, elements, *, optimized=False):
    module = shader(profile)
    stated = Signatures(**{signature: tuple(elements)})
    packed = pack_signatures(module, entry_of(module), stated, optimized=optimized)
    return [(each.start_row, each.start_column) for each in getattr(packed, signature)]


def test_vertex_inputs_are_stacked_and_targets_go_by_index():
    inputs = [element("A", 1), element("B", 3, rows=2), element("SV_VertexID", 1)]
    assert places("vs_6_0", "inputs", inputs) == [(0, 0), (1, 0), (3, 0)]
    outputs = [element("SV_Target", index=3), element("SV_Depth", 1), element("SV_Target", 1)]
    assert places("ps_6_0", "outputs", outputs) == [(3, 0), (-1, -1), (0, 0)]


def test_optimized_packing_takes_the_largest_first():
    elements = [element("A", 1), element("B", 1), element("C", 3), element("D", 3), element("E")]
    assert places("vs_6_0", "outputs", elements) == [(0, 0), (0, 1), (1, 0), (2, 0), (3, 0)]
    best = [(1, 3), (2, 3), (1, 0), (2, 0), (0, 0)]
    assert places("vs_6_0", "outputs", elements, optimized=True) == best


def test_distances_keep_their_rows_only_when_prefix_stable():
    elements = [element("SV_ClipDistance", 1), element("A", 2), element("SV_CullDistance", 1)]
    assert places("vs_6_0", "outputs", elements) == [(0, 0), (1, 0), (0, 1)]
    assert places("vs_6_0", "outputs", elements, optimized=True) == [(0, 2), (0, 0), (0, 3)]


def test_factors_take_the_last_column_and_streams_pack_apart():
    factors = [element("SV_TessFactor", 1, rows=3, mode="undefined"), element("A", 3)]
    assert places("hs_6_0", "patch_constants", factors) == [(0, 3), (0, 0)]
    assert places("gs_6_0", "outputs", [element(), element(stream=1)]) == [(0, 0), (0, 0)]


@pytest.mark.parametrize("optimized", [False, True])
def test_an_element_that_does_not_fit_is_named(optimized):
    with pytest.raises(dxpass.DxpassError, match="no room for 'B' in the signature's 32"):
        places("vs_6_0", "outputs", [element(rows=32), element("B", 1)], optimized=optimized)
    distances = [element("SV_ClipDistance", index=index) for index in range(3)]
    with pytest.raises(dxpass.DxpassError, match="2 registers that clip and cull"):
        places("vs_6_0", "outputs", distances, optimized=optimized)


_SHAPES = st.tuples(st.integers(1, 4), st.integers(1, 3), st.sampled_from(["linear", "constant"]))


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(_SHAPES, min_size=1, max_size=9), st.booleans())
def test_packing_is_valid_and_keeps_a_prefix(shapes, optimized):
    elements = [element(f"N{at}_", *shape) for at, shape in enumerate(shapes)]
    assert places("ps_6_0", "inputs", elements)[:-1] == places("ps_6_0", "inputs", elements[:-1])
    elements.insert(1, element("SV_PrimitiveID", 1, mode="constant", component="U32"))
    module = shader("ps_6_0")
    entry = entry_of(module)
    packed = pack_signatures(module, entry, Signatures(tuple(elements)), optimized=optimized)
    set_signatures(module, entry, packed)
    assert not run(module, "validate").diagnostics


@pytest.mark.parametrize(
    ("platform", "order"),
    [("win32", list(range(18))), ("linux", [1, 0, *range(2, 8), 9, 8, *range(10, 18)])],
)
def test_tied_rows_stand_as_this_systems_validator_sorts_them(monkeypatch, platform, order):
    module = shader("ps_6_0", "", [element("TEXCOORD", 2, index=index) for index in range(18)])
    monkeypatch.setattr(
        "dxpass.formats.container.parts.signature_parts.sys", SimpleNamespace(platform=platform)
    )
    parts = {part.name: part.data for part in unpack_container(dxpass.to_bytes(module), "in")[1]}
    assert [struct.unpack_from("<I", parts["ISG1"], 16 + 32 * at)[0] for at in range(18)] == order
