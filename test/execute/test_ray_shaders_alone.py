import numpy as np
import pytest
from ray_libraries import library, trace

import dxpass
from dxpass import AccelerationStructure, Geometry, Instance

SCENE = AccelerationStructure([Instance([Geometry([[[-1, -1, 3], [-1, 3, 3], [3, -1, 3]]])])])


def run(stage, body, inputs, **settings):
    resources = {"Scene": SCENE, "Out": np.zeros(4, np.uint32)}
    return dxpass.run_stage(library({"Main": (stage, body)}), inputs, resources, **settings)


def test_a_hit_shader_reads_system_values_and_attributes_and_writes_its_payload():
    body = """%id = InstanceID.i32()
  note %id
  %cell = ObjectToWorld.float(2, 1)
  %first = load float, float* %u
  %sum = fadd float %cell, %first
  store float %sum, float* %value"""
    inputs = {
        "InstanceID": [3, 4],
        "ObjectToWorld": np.arange(12).reshape(3, 4),
        **{"payload.0": [1, 2], "payload.1": 0, "attributes.0": [0.5, 0.25], "attributes.1": 0},
    }
    found = run("closesthit", body, inputs)
    assert {key: value.tolist() for key, value in found.items()} == {
        "payload.0": [[13], [24]],
        "payload.1": [[9.5], [9.25]],
    }


def test_an_any_hit_shader_says_how_it_ended():
    body = """switch i32 %x, label %accept [i32 1, label %ignore  i32 2, label %end]
ignore:
  IgnoreHit()
  unreachable
end:
  AcceptHitAndEndSearch()
  unreachable
accept:"""
    assert run("anyhit", body, {}, count=3)["outcome"].tolist() == [[0], [1], [2]]


def test_an_intersection_shader_logs_its_reports():
    body = """%near = ReportHit.A(5.0, 1, %a)
  %t = RayTCurrent.float()
  store float %t, float* %u
  %far = ReportHit.A(6.0, 2, %a)"""
    found = run(
        "intersection", body, {"RayTMin": 0, "RayTCurrent": [4, 9, 9], "RayFlags": [0, 0, 4]}
    )
    assert found["ReportHit.A.count"][:, 0].tolist() == [2, 2, 1]
    assert found["ReportHit.A.distance"][:, :2, 0].tolist() == [[5, 6], [5, 6], [5, 0]]
    assert found["ReportHit.A.0"][:, 1, 0].tolist() == [4, 5, 0]


def test_a_traced_ray_is_logged_and_its_payload_comes_back_unchanged():
    found = run("raygeneration", f"note 5\n  {trace(miss='%x')}", {}, count=2)
    assert found["TraceRay.P.indices"][:, 0].tolist() == [[0, 255, 0, 0, 0], [0, 255, 0, 0, 1]]
    assert found["TraceRay.P.distance"][:, 0, 0].tolist() == [3, 3]
    assert found["TraceRay.P.0"][:, 0, 0].tolist() == [5, 5]
    assert found.resources["Out"].tolist() == [5, 5, 0, 0]


def test_hit_objects_work_without_a_pipeline():
    body = f"""%hit = {trace(contribution=2, op="HitObject_TraceRay")}
  %constant = HitObject_LoadLocalRootTableConstant(%hit, 12)
  note %constant
  HitObject_Invoke.P(%hit, %p)"""
    found = run("raygeneration", body, {"local_root_data": np.arange(16)})
    assert found["HitObject_Invoke.P.indices"][0, 0].tolist() == [1, 0, 2]
    assert found["HitObject_Invoke.P.0"][0, 0].tolist() == [3]


def test_calls_past_the_end_of_the_log_are_counted_with_a_warning():
    body = "\n  ".join(f"CallShader.P({index}, %p)" for index in range(9))
    with pytest.warns(RuntimeWarning, match="only the first 8"):
        found = run("raygeneration", body, {})
    assert found["CallShader.P.count"].tolist() == [[9]]
    assert found["CallShader.P.indices"][0, :, 0].tolist() == [*range(8)]


LOOSE_RESOURCES = """target triple = "dxil-ms-dx"
%Raw = type { i32 }
%dx.types.Handle = type { i8* }
@One = external constant %Raw
@Many = external constant [4294967295 x %Raw]
define void @Main() {
  %one = load %Raw, %Raw* @One
  %second = getelementptr [4294967295 x %Raw], [4294967295 x %Raw]* @Many, i32 0, i32 1
  %many = load %Raw, %Raw* %second
  %a = call %dx.types.Handle @dx.op.createHandleForLib.Raw(i32 160, %Raw %one)
  %b = call %dx.types.Handle @dx.op.createHandleForLib.Raw(i32 160, %Raw %many)
  %x = call i32 @dx.op.atomicBinOp.i32(i32 78, %dx.types.Handle %a, i32 0, i32 0, i32 0, i32 0, i32 1)
  %y = call i32 @dx.op.atomicBinOp.i32(i32 78, %dx.types.Handle %b, i32 0, i32 0, i32 0, i32 0, i32 2)
  ret void
}
declare %dx.types.Handle @dx.op.createHandleForLib.Raw(i32, %Raw)
declare i32 @dx.op.atomicBinOp.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32)
!dx.shaderModel = !{!0}
!dx.resources = !{!1}
!dx.entryPoints = !{!4, !5}
!0 = !{!"lib", i32 6, i32 3}
!1 = !{null, !{!2, !3}, null, null}
!2 = !{i32 0, %Raw* @One, !"One", i32 -1, i32 -1, i32 1, i32 11, i1 0, i1 0, i1 0, null}
!3 = !{i32 1, [4294967295 x %Raw]* @Many, !"Many", i32 -1, i32 -1, i32 -1, i32 11, i1 0, i1 0, i1 0, null}
!4 = !{null, !"", null, !1, null}
!5 = !{void ()* @Main, !"Main", null, null, !{i32 8, i32 7}}
"""


def test_a_librarys_resources_need_no_registers_and_no_bounds():
    zero = np.zeros(1, np.uint32)
    given = {"One": zero, "Many": [zero, zero]}
    found = dxpass.run_stage(dxpass.parse(LOOSE_RESOURCES), {}, given).resources
    assert np.ravel([found["One"], *found["Many"]]).tolist() == [1, 0, 2]
