"""The values here follow from the DirectX Raytracing specification."""

import numpy as np
import pytest
from executor_shaders import shader
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass import AccelerationStructure, DxpassError, Geometry, Instance
from dxpass.dxil.enums import ResourceKind
from dxpass.execute.rays.hits import RayFlag as Flag

NOTHING, TRIANGLE, PROCEDURAL = range(3)
# From (0, 0, 0) along +z, where `triangle` faces front.
FORWARD = [0, 0, 0, 0, 0, 0, 1, 100]
COMMIT_ALL = """  RayQuery_CommitNonOpaqueTriangleHit(%q)
  RayQuery_CommitProceduralPrimitiveHit(%q, 2.5)"""


def triangle(z):
    return [[-1, -1, z], [-1, 3, z], [3, -1, z]]


def box(z):
    return [[-1, -1, z], [1, 1, z + 1]]


def scene(*primitives, opaque=True, **settings):
    return [Instance([Geometry(primitives, opaque=opaque)], **settings)]


def query(instances, reads, rays=(FORWARD,), flags=0, mask=255, decide=COMMIT_ALL, fixed=0):
    """For each ray: how many candidates it saw, and then the value of each of `reads`."""
    rays = np.float32(rays)
    lines = ["  %row = mul i32 %t, 64", "  %half = add i32 %row, 16"]
    for name, place in (("a", "%row"), ("b", "%half")):
        lines.append(f"  %{name} = BufferLoad.float(%out, {place})")
        lines += [
            f"  %{name}{n} = extractvalue %dx.types.ResRet.f32 %{name}, {n}" for n in range(4)
        ]
    lines.append(f"""  %q = AllocateRayQuery({int(fixed)})
  RayQuery_TraceRayInline(%q, %in, {int(flags)}, {mask}, %a0, %a1, %a2, %a3, %b0, %b1, %b2, %b3)
  br label %loop
loop:
  %v0 = phi float [0.0, %entry], [%next, %candidate]
  %more = RayQuery_Proceed.i1(%q)
  br i1 %more, label %candidate, label %done
candidate:
  %next = fadd float %v0, 1.0
{decide}
  br label %loop
done:
  BufferStore.float(%out, %row, undef, %v0, undef, undef, undef, 1)""")
    for n, read in enumerate(reads, 1):
        type = read.partition(".")[2].partition("(")[0]
        cast = "bitcast" if type == "float" else "uitofp"
        lines.append(f"""  %r{n} = RayQuery_{read}
  %v{n} = {cast} {type} %r{n} to float
  %at{n} = add i32 %row, {4 * n}
  BufferStore.float(%out, %at{n}, undef, %v{n}, undef, undef, undef, 1)""")
    kind = int(ResourceKind.RTAccelerationStructure)
    module = shader("\n".join(lines), in_kind=kind, threads=(len(rays), 1, 1))
    bound = AccelerationStructure(instances) if isinstance(instances, list) else instances
    rows = dxpass.run(module, {"In": bound, "Out": np.pad(rays, [(0, 0), (0, 8)])})["Out"]
    return rows[:, : len(reads) + 1]


STATUS_AND_T = ["CommittedStatus.i32(%q)", "CommittedRayT.float(%q)"]


def outcome(instances, ray=FORWARD, **settings):
    return query(instances, STATUS_AND_T, [ray], **settings)[0].tolist()


def test_the_nearest_opaque_triangle_is_committed_without_asking():
    assert outcome(scene(triangle(5), triangle(2), triangle(-1))) == [0, TRIANGLE, 2]
    assert outcome([]) == [0, NOTHING, 100]


MISS, HIT, ASKED = [0, NOTHING, 100], [0, TRIANGLE, 2], [1, TRIANGLE, 2]


@pytest.mark.parametrize(
    ("opaque", "instance_flags", "flags", "expected"),
    [
        (False, [], 0, ASKED),
        (False, ["ForceOpaque"], 0, HIT),
        (True, ["ForceNonOpaque"], 0, ASKED),
        (True, ["ForceNonOpaque"], Flag.ForceOpaque, HIT),
        (False, ["ForceOpaque"], Flag.ForceNonOpaque, ASKED),
        (True, [], Flag.CullOpaque, MISS),
        (True, [], Flag.CullNonOpaque, HIT),
        (True, ["ForceNonOpaque"], Flag.CullNonOpaque, MISS),
        (True, [], Flag.CullBackFacingTriangles, HIT),
        (True, [], Flag.CullFrontFacingTriangles, MISS),
        (True, ["TriangleFrontCounterclockwise"], Flag.CullBackFacingTriangles, MISS),
        (True, ["TriangleCullDisable"], Flag.CullFrontFacingTriangles, HIT),
        (True, ["TriangleCullDisable"], Flag.SkipTriangles, MISS),
        (True, [], Flag.SkipProceduralPrimitives, HIT),
    ],
)
def test_flags(opaque, instance_flags, flags, expected):
    instances = scene(triangle(2), opaque=opaque, flags=instance_flags)
    assert outcome(instances, flags=flags) == expected
    assert outcome(instances, fixed=flags) == expected


def test_only_the_low_byte_of_a_mask_counts():
    assert outcome(scene(triangle(2), mask=2), mask=0x301) == MISS
    assert outcome(scene(triangle(2), mask=2), mask=0x302) == HIT


def test_the_ends_of_a_ray_count_for_boxes_only():
    for t_min, t_max in [(2, 3), (1, 2)]:
        assert outcome(scene(triangle(2)), [0, 0, 0, t_min, 0, 0, 1, t_max])[1] == NOTHING
    for t_min, t_max, count in [(3, 4, 1), (1, 2, 1), (3.5, 4, 0), (1, 1.5, 0)]:
        assert outcome(scene(box(2)), [0, 0, 0, t_min, 0, 0, 1, t_max])[0] == count


def test_the_shader_decides_on_candidates():
    layers = [*scene(triangle(1), triangle(3), triangle(9), opaque=False), *scene(triangle(4))]
    assert outcome(layers, decide="") == [2, TRIANGLE, 4]
    assert outcome(layers, decide="  RayQuery_Abort(%q)") == [1, NOTHING, 100]
    assert outcome(layers) == [1, TRIANGLE, 1]


def test_a_procedural_hit_shortens_the_ray():
    boxes = scene(box(1), box(2), box(3))
    assert outcome(boxes) == [2, PROCEDURAL, 2.5]
    assert outcome(boxes, flags=Flag.AcceptFirstHitAndEndSearch) == [1, PROCEDURAL, 2.5]
    assert outcome(boxes, flags=Flag.SkipProceduralPrimitives) == MISS


def test_a_hit_describes_its_instance():
    inactive = np.full((3, 3), np.nan)
    geometries = [Geometry([triangle(50)]), Geometry([inactive, inactive, triangle(1)])]
    mirror = [[-2, 0, 0, 1], [0, 1, 0, 0], [0, 0, 4, 3]]
    instances = [Instance([]), Instance(geometries, transform=mirror, id=77, contribution=5)]
    expected = {
        "RayT.float(%q)": 7,
        "InstanceIndex.i32(%q)": 1,
        "InstanceID.i32(%q)": 77,
        "InstanceContributionToHitGroupIndex.i32(%q)": 5,
        "GeometryIndex.i32(%q)": 1,
        "PrimitiveIndex.i32(%q)": 2,
        # Facing is decided in object space, so the mirror does not change it.
        "TriangleFrontFace.i1(%q)": 1,
        "TriangleBarycentrics.float(%q, 0)": 0.25,
        "TriangleBarycentrics.float(%q, 1)": 0.375,
        "ObjectRayOrigin.float(%q, 2)": -0.75,
        "ObjectRayDirection.float(%q, 2)": 0.25,
        "ObjectToWorld3x4.float(%q, 2, 3)": 3,
        "WorldToObject3x4.float(%q, 0, 3)": 0.5,
    }
    found = query(instances, [f"Committed{read}" for read in expected])[0, 1:]
    assert dict(zip(expected, found.tolist())) == expected


@pytest.mark.parametrize("origin", [(0, 0, 0), (0.1, -0.7, 0.3), (9, 9, -1)])
def test_a_mesh_is_watertight_and_hit_once_on_shared_edges(origin):
    corners = np.float32([[(0, 0), (1, 0), (0, 1)], [(1, 0), (1, 1), (0, 1)]])
    flat = np.concatenate([np.add(corners, (x, y)) for x in range(-2, 2) for y in range(-2, 2)])
    mesh = np.pad(flat, [(0, 0), (0, 0), (0, 1)], constant_values=4)
    steps = np.arange(-1.5, 2, 0.5)
    rays = [[*origin, 0, *np.subtract((x, y, 4), origin), 9] for x in steps for y in steps]
    assert (query(scene(*mesh, opaque=False), [], rays, decide="") == 1).all()


def nearest(triangles, ray):
    """The distance, index and barycentrics, from solving origin + t d = a + u (b-a) + v (c-a)."""
    hits = [(ray[7], 0, 0, 0)]
    for index, (a, b, c) in enumerate(triangles):
        t, u, v = np.linalg.solve(np.column_stack([-ray[4:7], b - a, c - a]), ray[:3] - a)
        if min(u, v, 1 - u - v) >= 0 and t > ray[3]:
            hits.append((t, index, u, v))
    return min(hits)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.booleans())
def test_hits_agree_with_solving_for_each_triangle(seed, opaque):
    random = np.random.default_rng(seed)
    triangles, transform = random.normal(size=(12, 3, 3)), random.normal(size=(3, 4))
    rays = np.float32(random.normal(size=(48, 8))).astype(float)
    rays[:, 3], rays[:, 7] = 0.125, 4
    reads = ["CommittedRayT.float(%q)", "CommittedPrimitiveIndex.i32(%q)"]
    reads += [f"CommittedTriangleBarycentrics.float(%q, {n})" for n in (0, 1)]
    found = query(scene(*triangles, transform=transform, opaque=opaque), reads, rays)[:, 1:]
    placed = triangles @ transform[:, :3].T + transform[:, 3]
    assert found == pytest.approx(np.array([nearest(placed, ray) for ray in rays]), abs=1e-3)


def test_wild_rays_hit_nothing_outside_their_interval():
    wild = [np.nan, np.inf, -np.inf, 3e38, 1e-45, 0, 0, 1, 1, -1]
    rays = np.float32(np.random.default_rng(0).choice(wild, (1024, 8)))
    flat = scene(triangle(1), transform=np.zeros((3, 4)))
    instances = [*scene(triangle(1), np.zeros((3, 3))), *scene(box(0)), *flat]
    _, status, t = query(instances, STATUS_AND_T, rays, decide="").T
    is_hit = status == TRIANGLE
    assert is_hit.any()
    assert ((rays[:, 3] < t) & (t < rays[:, 7]))[is_hit].all()


def test_a_buffer_is_no_acceleration_structure():
    with pytest.raises(DxpassError, match="is an acceleration structure, but a buffer"):
        outcome(np.zeros(4, np.uint32))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Geometry(triangle(1)), r"shape \(n, 3, 3\)"),
        (lambda: Instance([Geometry([triangle(1)]), Geometry([box(1)])]), "but not both"),
        (lambda: Instance([], transform=np.eye(4)), r"shape \(3, 4\)"),
        (lambda: Instance([], flags=["Opaque"]), "'Opaque' is not one of"),
        (lambda: Instance([], id=1 << 24), "from 0 to 16777215"),
        (lambda: AccelerationStructure([Geometry([box(1)])]), "list of Instance"),
    ],
)
def test_a_malformed_structure_is_refused(build, message):
    with pytest.raises((ValueError, TypeError), match=message):
        build()
