"""Each shader that runs adds a digit to the payload, so a ray's result tells what happened to it."""

import pytest
import yaml
from ray_libraries import RAY, library, trace

import dxpass
from dxpass import DxpassError
from dxpass.dxil import parse_root_signature
from dxpass.execute.harness.pipeline_file import parse_pipeline_file
from dxpass.execute.rays.hits import RayFlag as Flag

NOTE_T = "%t = RayTCurrent.float()\n  note float %t"
SHADERS = {
    "Near": ("closesthit", NOTE_T),
    "Other": ("closesthit", "note 7"),
    "Sky": ("miss", "note 9"),
    "Dark": ("miss", "note 8"),
}
NEAR = {"ClosestHit": "Near"}


def triangles(*depths, **keys):
    corners = [[-1, -1, z, -1, 3, z, 3, -1, z] for z in depths]
    return "Triangles", corners, {"VertexCount": 3 * len(depths), **keys}


def boxes(*depths, **keys):
    return "AABBs", [[-1, -1, z, 1, 1, z + 1] for z in depths], {"AABBCount": len(depths), **keys}


def run(
    body,
    geometries=(),
    groups=(NEAR,),
    shaders=(),
    rays=1,
    *,
    instance=(),
    config=(),
    data=(),
    metadata="",
    **options,
):
    shaders = {"Main": ("raygeneration", body), **SHADERS, **dict(shaders)}
    buffers, bottom = (
        [{"Name": "Out", "Format": "UInt32", "FillSize": 4 * rays}],
        {"Name": "B", "Triangles": []},
    )
    for index, (kind, rows, keys) in enumerate(geometries):
        numbers = [number for row in rows for number in row]
        buffers.append({"Name": f"G{index}", "Format": "Float32", "Data": numbers})
        source = "VertexBuffer" if kind == "Triangles" else "AABBBuffer"
        bottom.setdefault(kind, []).append({source: f"G{index}", **keys})

    def table(wanted):
        return [{"ShaderName": name} for name, (stage, _) in shaders.items() if stage == wanted]

    resources = [("Scene", "AccelerationStructure"), ("Out", "RWByteAddressBuffer")]
    file = {
        "Shaders": [{"Stage": stage, "Entry": name} for name, (stage, _) in shaders.items()],
        "Buffers": buffers,
        "AccelerationStructures": {
            "BLAS": [bottom],
            "TLAS": [{"Name": "Scene", "Instances": [{"BLAS": "B", **dict(instance)}]}],
        },
        "RayTracingPipelineConfig": {"MaxTraceRecursionDepth": 1, **dict(config)},
        "HitGroups": [{"Name": f"H{n}", **group} for n, group in enumerate(groups)],
        "ShaderBindingTable": {
            "RayGen": {"ShaderName": "Main"},
            "Miss": table("miss"),
            "Callable": table("callable"),
            "HitGroup": [
                {"ShaderName": f"H{n}", "LocalRootData": [*data[n]] if data else []}
                for n in range(len(groups))
            ],
        },
        "DescriptorSets": [
            {
                "Resources": [
                    {"Name": name, "Kind": kind, "DirectXBinding": {"Register": 0}}
                    for name, kind in resources
                ]
            }
        ],
        "DispatchParameters": {"DispatchGroupCount": [rays, 1, 1]},
    }
    pipeline = parse_pipeline_file(yaml.safe_dump(file), "rays.yaml")
    outcome = dxpass.run_pipeline(library(shaders, metadata), pipeline, **options)
    return outcome.buffers["Out"].data[0].tolist()


def test_a_ray_ends_in_a_closest_hit_or_a_miss_shader():
    assert run(trace(), [triangles(5, 3)]) == [3]
    assert run(trace(miss="%x"), rays=2) == [9, 8]
    assert run(trace(miss=0x10001)) == [8]
    assert run(trace(Flag.SkipClosestHitShader), [triangles(3)]) == [0]


def test_the_hit_group_is_the_sum_of_three_contributions():
    groups = [NEAR] * 6 + [{"ClosestHit": "Other"}]
    found = run(
        trace(contribution="%x", multiplier=0x13),
        [triangles(5), triangles(3)],
        groups,
        rays=2,
        instance={"InstanceContributionToHitGroupIndex": 2},
    )
    assert found == [3, 7]


def test_a_pipeline_flag_culls_but_is_not_shown():
    shaders = {"Sky": ("miss", "%flags = RayFlags.i32()\n  note %flags")}
    config = {"PipelineFlags": int(Flag.SkipTriangles)}
    assert run(trace(1), [triangles(3)], shaders=shaders, config=config) == [1]


def ending_with(op):
    """An any-hit shader that notes the distance, and calls `op` if that is less than 4."""
    return f"""{NOTE_T}
  %early = fcmp olt float %t, 4.0
  br i1 %early, label %leave, label %stay
leave:
  {op}()
  unreachable
stay:"""


@pytest.mark.parametrize(
    ("op", "flags", "opaque", "expected"),
    [
        ("IgnoreHit", 0, False, 2355),
        ("IgnoreHit", Flag.AcceptFirstHitAndEndSearch, False, 2355),
        ("IgnoreHit", Flag.ForceOpaque, False, 2),
        ("IgnoreHit", 0, True, 2),
        ("AcceptHitAndEndSearch", 0, False, 22),
    ],
)
def test_an_any_hit_shader_decides_and_its_writes_stay(op, flags, opaque, expected):
    shaders, groups = {"Any": ("anyhit", ending_with(op))}, [NEAR | {"AnyHit": "Any"}]
    assert run(trace(flags), [triangles(5, 2, 6, 3, Opaque=opaque)], groups, shaders) == [expected]


# It reports 200, which is out of range, then 6, 7, 3 and 2. Its attribute holds what it learnt so far.
REPORTER = "\n".join(
    f"""  %ok{n} = ReportHit.A({t}.0, {n}, %a)
  %old{n} = load float, float* %u
  %twice{n} = fmul float %old{n}, 2.0
  %bit{n} = uitofp i1 %ok{n} to float
  %new{n} = fadd float %twice{n}, %bit{n}
  store float %new{n}, float* %u"""
    for n, t in enumerate([200, 6, 7, 3, 2])
)
DESCRIBE = f"""{NOTE_T}
  %kind = HitKind.i32()
  note %kind
  %learnt = load float, float* %u
  note float %learnt"""


@pytest.mark.parametrize(
    ("op", "flags", "expected"),
    [
        ("IgnoreHit", Flag.ForceOpaque, 245),
        ("IgnoreHit", 0, 632_610),
        ("IgnoreHit", Flag.AcceptFirstHitAndEndSearch, 6_610),
        ("AcceptHitAndEndSearch", 0, 63_332),
    ],
)
def test_an_intersection_shader_reports_hits(op, flags, expected):
    shaders = {
        "Shape": ("intersection", REPORTER),
        "Any": ("anyhit", ending_with(op)),
        "Near": ("closesthit", DESCRIBE),
    }
    groups = [NEAR | {"Type": "Procedural", "AnyHit": "Any", "Intersection": "Shape"}]
    assert run(trace(flags), [boxes(1, Opaque=False)], groups, shaders) == [expected]


def recursing(call, limit):
    """Counts in the payload's float, and keeps a local across the call."""
    return f"""%depth = load float, float* %value
  %deeper = fadd float %depth, 1.0
  store float %deeper, float* %value
  %kept = alloca float
  store float %deeper, float* %kept
  %goes_on = fcmp olt float %deeper, {limit}
  br i1 %goes_on, label %again, label %done
again:
  {call}
  br label %done
done:
  %mine = load float, float* %kept
  note float %mine"""


def test_each_ray_recurses_to_its_own_depth():
    body = "%limit = uitofp i32 %x to float\n  " + recursing(trace(), "%limit")
    shaders, config = {"Near": ("closesthit", body)}, {"MaxTraceRecursionDepth": 3}
    assert run(trace(), [triangles(3)], shaders=shaders, rays=4, config=config) == [1, 1, 21, 321]
    message = r"closesthit shader 'Near' of ray \(4, 0, 0\).*MaxTraceRecursionDepth of 3"
    with pytest.raises(DxpassError, match=message):
        run(trace(), [triangles(3)], shaders=shaders, rays=5, config=config)


def test_callable_shaders_nest_up_to_a_limit():
    call = "CallShader.P(0, %p)"
    assert run(call, shaders={"Call": ("callable", recursing(call, "3.0"))}) == [321]
    with pytest.raises(DxpassError, match="nest deeper than 32"):
        run(call, shaders={"Call": ("callable", call)})


def test_the_step_limit_counts_the_shaders_that_rays_start():
    shaders = {
        "Sky": (
            "miss",
            recursing(f"{trace()}\n  store float %deeper, float* %value\n  {trace()}", "31.0"),
        )
    }
    with pytest.raises(DxpassError, match="still running after 20000 steps"):
        run(trace(), shaders=shaders, config={"MaxTraceRecursionDepth": 31}, step_limit=20000)


def local_root_signature(*exports):
    """A constant, a descriptor, and then the two constants of `Local`, which start at byte 16."""
    text = """RootFlags(LOCAL_ROOT_SIGNATURE),
        RootConstants(b1, num32BitConstants=1), SRV(t1), RootConstants(b0, num32BitConstants=2)"""
    data = bytes(parse_root_signature(text))
    blob = "".join(f"\\{byte:02X}" for byte in data)
    return f"""!dx.subobjects = !{{!20, !21}}
!20 = !{{!"Mine", i32 2, !{{[{len(data)} x i8] c"{blob}"}}, !""}}
!21 = !{{!"Link", i32 8, !"Mine", !{{{", ".join(f'!"{name}"' for name in exports)}}}}}
"""


READ_LOCAL = """%row = CBufferLoadLegacy.i32(%local, 0)
  %second = extractvalue %dx.types.CBufRet.i32 %row, 1
  note %second"""


def test_each_record_has_its_own_local_root_constants():
    scene = (
        trace(contribution="%x"),
        [triangles(3)],
        [NEAR] * 2,
        {"Near": ("closesthit", READ_LOCAL)},
    )
    data = [[0] * 20 + [digit, 0, 0, 0] for digit in (4, 6)]
    for exports in (["Near"], ["H0", "H1"]):
        assert run(*scene, 2, data=data, metadata=local_root_signature(*exports)) == [4, 6]
    with pytest.raises(DxpassError, match="nothing is bound to b0"):
        run(*scene, 2, data=data, metadata=local_root_signature("H0"))
    with pytest.raises(DxpassError, match="nothing is bound to b0"):
        run(*scene, metadata=local_root_signature("Near"))


def test_a_hit_object_is_shaded_later_by_the_record_that_it_is_given():
    body = f"""%hit = {trace(op="HitObject_TraceRay")}
  %t = HitObject_RayTCurrent.float(%hit)
  note float %t
  %moved = HitObject_SetShaderTableIndex(%hit, 1)
  %kept = alloca %dx.types.HitObject
  store %dx.types.HitObject %moved, %dx.types.HitObject* %kept
  MaybeReorderThread(%moved, 0, 0)
  %loaded = load %dx.types.HitObject, %dx.types.HitObject* %kept
  %constant = HitObject_LoadLocalRootTableConstant(%loaded, 0)
  note %constant
  HitObject_Invoke.P(%loaded, %p)
  HitObject_Invoke.P(%hit, %p)"""
    groups, data = [NEAR, {"ClosestHit": "Other"}], [[], [5, 0, 0, 0]]
    assert run(body, [triangles(3)], groups, data=data) == [3573]


def test_hit_objects_of_a_miss_and_of_nothing():
    body = f"""%miss = HitObject_MakeMiss(0, 1, {RAY})
  %nop = HitObject_MakeNop()
  %first = icmp eq i32 %x, 0
  %either = select i1 %first, %dx.types.HitObject %miss, %dx.types.HitObject %nop
  %diagonal = HitObject_ObjectToWorld3x4.float(%either, 1, 1)
  note float %diagonal
  HitObject_Invoke.P(%either, %p)"""
    assert run(body, rays=2) == [18, 1]


def test_a_hit_object_from_a_query_has_no_record_until_it_is_given_one():
    body = f"""%q = AllocateRayQuery(0)
  RayQuery_TraceRayInline(%q, %scene, 0, 255, {RAY})
  %more = RayQuery_Proceed.i1(%q)
  RayQuery_CommitProceduralPrimitiveHit(%q, 2.0)
  store float 6.0, float* %u
  %hit = HitObject_FromRayQueryWithAttrs.A(%q, 4, %a)
  store float 0.0, float* %u
  HitObject_Invoke.P(%hit, %p)
  HitObject_Attributes.A(%hit, %a)
  %back = load float, float* %u
  note float %back
  %placed = HitObject_SetShaderTableIndex(%hit, 0)
  HitObject_Invoke.P(%placed, %p)"""
    assert run(body, [boxes(1)], shaders={"Near": ("closesthit", DESCRIBE)}) == [6246]


def test_a_geometry_transform_moves_its_vertices():
    moved = triangles(3, Transform=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 1])
    assert run(trace(), [moved]) == [7]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"body": trace(miss=2)}, "record 2 of the miss table, which has 2"),
        ({"geometries": [triangles(1)], "groups": []}, "record 0 of the hit group table"),
        ({"geometries": [boxes(1)]}, "meets a box, but its hit group 'H0' is for triangles"),
        ({"geometries": [boxes(1), triangles(1)]}, "Triangles or AABBs, but not both"),
        ({"geometries": [triangles(1, VertexStride=16)]}, "take 44 bytes, but it has 36"),
        ({"geometries": [triangles(1, IndexBuffer="G0", IndexCount=3)]}, "the VertexCount is 3"),
        ({"geometries": [triangles(1, IndexBuffer="G0")]}, "it needs an 'IndexCount'"),
        ({"groups": [{"ClosestHit": "Sky"}]}, "ClosestHit: there is no 'Sky'"),
        ({"groups": [NEAR | {"Type": "Procedural"}]}, "need each other"),
        ({"config": {"MaxTraceRecursionDepth": 32}}, "32 is not from 0 to 31"),
        ({"config": {"MaxTraceRecursionDepth": 0}}, "MaxTraceRecursionDepth of 0"),
        ({"config": {"MaxPayloadSizeInBytes": 4}}, "'Near' needs 8 bytes"),
        ({"instance": {"Transform": [1, 0]}}, "three rows of four"),
    ],
)
def test_what_direct3d_forbids_is_an_error(settings, message):
    with pytest.raises(DxpassError, match=message):
        run(**{"body": trace(), **settings})
