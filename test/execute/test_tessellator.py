"""The tessellator's patterns."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dxpass.dxil.model.stage_state import Domain, HullState, Partitioning, TessellatorOutput
from dxpass.execute.raster.tessellator import FACTOR_COUNTS, fixed_factors, least_points, tessellate


def fixed(factors, domain, partitioning):
    state = HullState(None, 0, 0, Domain[domain], Partitioning[partitioning], max_factor=64)
    edges, insides = np.split(np.array([factors], np.float32), [FACTOR_COUNTS[state.domain][0]], 1)
    return fixed_factors(edges, insides, state)


def pattern(factors, domain, partitioning="integer", output="triangle_cw"):
    row = tuple(fixed(factors, domain, partitioning)[0].tolist())
    return tessellate(row, Domain[domain], Partitioning[partitioning], TessellatorOutput[output])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.sampled_from(["tri", "quad"]),
    st.sampled_from(["integer", "fractional_odd", "fractional_even"]),
    st.lists(st.floats(0.5, 70) | st.integers(1, 5), min_size=6, max_size=6),
)
def test_triangles_tile_the_domain(domain, partitioning, factors):
    factors = factors[: sum(FACTOR_COUNTS[Domain[domain]])]
    locations, corners = pattern(factors, domain, partitioning)
    a, b, c = locations[:, :2].astype(float)[corners].transpose(1, 2, 0)
    areas = ((b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0]) / 2
    assert areas.min() > -2e-5
    assert areas.sum() == pytest.approx(0.5 if domain == "tri" else 1)
    edges = Counter(zip(corners.ravel().tolist(), np.roll(corners, 1, 1).ravel().tolist()))
    assert set(edges.values()) == {1}
    border = [start for start, end in edges if (end, start) not in edges]
    on_border = locations[border, : 3 if domain == "tri" else 2] % 1 == 0
    assert on_border.any(axis=1).all()
    assert len(np.unique(corners)) == len(locations)
    assert least_points(fixed(factors, domain, partitioning), Domain[domain]) <= len(locations)


@pytest.mark.parametrize(
    ("partitioning", "factor", "places"),
    [
        ("integer", 2.1, [0, 1 / 3, 2 / 3, 1]),
        ("pow2", 4, [0, 0.25, 0.5, 0.75, 1]),
        ("fractional_even", 1, [0, 0.5, 1]),
        ("fractional_even", 3, [0, 0.375, 0.5, 0.625, 1]),
        ("fractional_odd", 2, [0, 1 / 6, 5 / 6, 1]),
        ("fractional_odd", 4, [0, 4 / 15, 11 / 30, 19 / 30, 11 / 15, 1]),
    ],
)
def test_an_edge_is_divided_symmetrically(partitioning, factor, places):
    u = pattern([1, factor], "isoline", partitioning, "line").locations[:, 0]
    assert u == pytest.approx(places, abs=3e-5)
    assert (1 - u[::-1] == u).all()


def test_each_factor_has_its_edge():
    u, v, w = pattern([1, 2, 3, 1], "tri").locations.T
    assert [(axis == 0).sum() for axis in (u, v, w)] == [2, 3, 4]
    u, v, _ = pattern([1, 2, 3, 4, 5, 2], "quad").locations.T
    assert [edge.sum() for edge in (u == 0, v == 0, u == 1, v == 1)] == [2, 3, 4, 5]
    assert set(v[(u % 1 > 0) & (v % 1 > 0)]) == {0.5}


def test_diagonals_point_at_the_nearest_corner():
    locations, corners = pattern([4] * 6, "quad")
    ends = locations[:, :2][np.stack([corners, np.roll(corners, 1, 1)], 2).reshape(-1, 2)]
    slopes, middles = (ends[:, 1] - ends[:, 0]).prod(axis=1), ends.mean(axis=1) - 0.5
    assert (slopes != 0).sum() == 32
    assert (slopes * middles.prod(axis=1) > 0)[slopes != 0].all()


def test_isolines_leave_out_the_far_side():
    locations, corners = pattern([1.5, 1], "isoline", "fractional_odd", "line")
    assert locations[corners][..., :2].tolist() == [[[0, 0], [1, 0]], [[0, 0.5], [1, 0.5]]]


@pytest.mark.parametrize("edge", [0, -1, np.nan])
def test_an_edge_factor_that_is_not_positive_culls_the_patch(edge):
    assert not fixed([1, edge, 1, 1], "tri", "integer").any()
    assert fixed([1, 1, 1, edge], "tri", "integer").all()
