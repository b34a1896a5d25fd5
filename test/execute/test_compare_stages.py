"""`compare_runs` on each stage's inputs and outputs, and on libraries."""

import pytest
from executor_shaders import with_operations
from graphics_shaders import copying, stage
from ray_libraries import RAY, library

import dxpass


def outputs(first, second, **options):
    """What differs. The first shader must agree with itself."""
    assert dxpass.compare_runs(first, first, trial=0, **options).agrees
    return [each.output for each in dxpass.compare_runs(first, second, **options).differences]


def vertex(inputs, outputs, *pairs):
    """Each pair is an input's ID and an output's, whose first columns are copied."""
    body = "".join(
        f"  %v{to} = LoadInput.f32({source}, 0, 0)\n  StoreOutput.f32({to}, 0, 0, %v{to})\n"
        for source, to in pairs
    )
    return stage("vs", body, inputs, outputs)


def test_signatures_pair_by_semantic_whatever_their_order_and_dead_inputs():
    first = vertex("DEAD:4 A:4 B:1", "X:1 Y:1", (1, 0), (2, 1))
    assert dxpass.compare_runs(first, vertex("b:1 A:1", "Y:1 X:1", (0, 0), (1, 1))).agrees
    assert outputs(first, vertex("B:1 A:1", "X:1 Y:1", (0, 0), (1, 1))) == ["X", "Y"]


def test_a_dropped_output_is_a_difference_unless_it_is_ignored():
    first, second = vertex("A:1", "X:1 Y:1", (0, 0), (0, 1)), vertex("A:1", "X:1", (0, 0))
    (found,) = dxpass.compare_runs(first, second).differences
    assert (found.output, found.thread, found.found) == ("Y", "vertex 0", "nothing")
    assert dxpass.compare_runs(first, second, ignore=["y0"]).agrees


def test_an_output_that_is_not_written_is_undefined_and_not_zero():
    def pixel(extra):
        return stage("ps", f"  StoreOutput.f32(0, 0, 0, 1.0)\n{extra}", "", "SV_Target:2")

    zero = "  StoreOutput.f32(0, 0, 1, 0.0)"
    assert outputs(pixel(zero), pixel("")) == ["SV_TARGET.y"]
    assert outputs(pixel(""), pixel(zero)) == []


def test_discarding_other_pixels_is_a_difference():
    def pixel(limit):
        body = f"  %v = LoadInput.f32(0, 0, 0)\n  %c = fcmp olt float %v, {limit}\n  Discard(%c)"
        return stage("ps", body, "V:1")

    assert outputs(pixel(0.25), pixel(0.5)) == ["discarded"]


def test_a_helper_lane_has_no_coverage():
    def pixel(test):
        body = f"""{test}
  %flag = uitofp i1 %helper to float
  %slope = DerivFineY.f32(%flag)
  StoreOutput.f32(0, 0, 0, %slope)"""
        return stage("ps", body, "", "SV_Target:1")

    older = pixel("  %covered = Coverage.i32()\n  %helper = icmp eq i32 %covered, 0")
    assert outputs(pixel("  %helper = IsHelperLane.i1()"), older) == []
    assert outputs(older, pixel("  %helper = or i1 false, false")) == ["SV_TARGET"]


def test_a_derivative_in_a_broken_quad_is_undefined():
    def pixel(before, inside):
        body = f"""  %v = LoadInput.f32(0, 0, 0)
  %c = fcmp olt float %v, 0.5
{before}
  br i1 %c, label %then, label %done
then:
{inside}
  %slope = DerivFineX.f32(%w)
  StoreOutput.f32(0, 0, 0, %slope)
  br label %done
done:"""
        return stage("ps", body, "V:1", "SV_Target:1")

    square = "  %w = WaveReadLaneAt.f32(%v, %lane)"
    lane = "  %lane = WaveGetLaneIndex()\n"
    assert outputs(pixel(lane, square), pixel(lane + square, "")) == []


def test_a_geometry_shaders_strips_are_compared():
    def geometry(cut):
        body = f"{copying('V:1', 2)}  EmitStream(0)\n{cut}\n  EmitStream(0)"
        properties = "i32 1, !{i32 3, i32 4, i32 1, i32 3, i32 1}"
        return stage("gs", body, "V:1", "V:1", properties=properties)

    assert outputs(geometry(""), geometry("  CutStream(0)")) == ["strip_start[1]"]


def mesh(body):
    properties = "i32 9, !{!{i32 4, i32 1, i32 1}, i32 4, i32 1, i32 2, i32 0}"
    start = "  SetMeshOutputCounts(4, 1)\n  %t = ThreadIdInGroup.i32(0)\n"
    return stage("ms", start + body, "", "V:1:u", properties=properties)


def test_a_mesh_shaders_vertices_are_compared():
    store = "  StoreVertexOutput.i32(0, 0, 0, {}, %t)"
    assert outputs(mesh(store.format("%t")), mesh(store.format(0))) == ["V[1]"]


def test_threads_may_race_for_a_mesh_shaders_vertex():
    def racing(test, targets):
        return mesh(f"""  %c = icmp {test} i32 %t, 0
  br i1 %c, label {targets}
first:
  StoreVertexOutput.i32(0, 0, 0, 1, 0)
  br label %done
rest:
  StoreVertexOutput.i32(0, 0, 0, 2, 0)
  br label %done
done:""")

    assert outputs(racing("eq", "%first, label %rest"), racing("ne", "%rest, label %first")) == []


def test_each_shader_of_a_library_has_a_verdict():
    def shaders(digit):
        return library({"Miss": ("miss", "note 1"), "Hit": ("closesthit", f"note {digit}")})

    result = dxpass.compare_runs(shaders(2), shaders(3))
    assert {x.name: x.verdict for x in result.entries} == {"Miss": "agree", "Hit": "differ"}
    assert result.differences[0].output == "payload.0"
    assert dxpass.compare_runs(shaders(2), shaders(3), entry="Miss").agrees
    with pytest.raises(dxpass.DxpassError, match=r"no entry point 'Mis'.*Miss"):
        dxpass.compare_runs(shaders(2), shaders(3), entry="Mis")
    (lost,) = dxpass.compare_runs(shaders(2), library({"Miss": ("miss", "note 1")})).differences
    assert (lost.entry, lost.expected, lost.found) == ("Hit", "a closesthit shader", "nothing")


def test_a_traced_ray_is_an_output_and_changes_its_payload():
    def generating(mask=255, after=""):
        trace = f"store i32 7, i32* %trail\n  TraceRay.P(%scene, 0, {mask}, 0, 1, 0, {RAY}, %p)"
        return library({"Main": ("raygeneration", f"{trace}\n  {after}")})

    assert "TraceRay.P.indices[0][1]" in outputs(generating(), generating(mask=1))
    assert outputs(generating(), generating(after="store i32 7, i32* %trail")) == [
        "byte 0 of 'Out' (u0)"
    ]


def exporting(code, metadata='!{null, !"", null, null, null}'):
    return dxpass.parse(
        with_operations(f"""target triple = "dxil-ms-dx"
TYPES
{code}
!dx.shaderModel = !{{!{{!"lib", i32 6, i32 9}}}}
!dx.entryPoints = !{{!0}}
!0 = {metadata}
""").replace('!{!{!"lib", i32 6, i32 9}}', '!{!9}\n!9 = !{!"lib", i32 6, i32 9}')
    )


def test_an_exported_function_gives_its_result_and_what_it_stores():
    def function(lane, stored):
        return exporting(f"""%Pair = type {{ i32, [2 x float] }}
define <2 x float> @f(%Pair %pair, <2 x float> %v, i32* %out) {{
  %whole = extractvalue %Pair %pair, 0
  %part = extractvalue %Pair %pair, 1, {lane}
  store i32 {stored}, i32* %out
  %r = insertelement <2 x float> %v, float %part, i32 1
  ret <2 x float> %r
}}""")

    assert outputs(function(0, "%whole"), function(1, "%whole")) == ["result[1]"]
    assert outputs(function(0, "%whole"), function(0, 0)) == ["arg2"]


def calling(body, attributes=""):
    return exporting(f"""declare i32 @g(i32) {attributes}
define i32 @f(i32 %x) {{
  %first = call i32 @g(i32 %x)
  {body}
  %r = xor i32 %first, %second
  ret i32 %r
}}""")


def test_calls_of_a_missing_function_count_unless_it_is_pure():
    twice, once = "%second = call i32 @g(i32 %x)", "%second = add i32 %first, 0"
    assert "call of g.count" in outputs(calling(twice), calling(once))
    assert outputs(calling(twice), calling("%second = call i32 @g(i32 99)")) == [
        "call of g.arg0[1]"
    ]
    assert outputs(calling(twice, "readnone"), calling(once, "readnone")) == []
    other = calling("%second = call i32 @g(i32 99)", "readnone")
    assert outputs(calling(twice, "readnone"), other) == ["result"]


def test_a_function_that_takes_a_resource_is_named():
    module = exporting(
        "%dx.types.Handle = type { i8* }\ndefine i32 @f(%dx.types.Handle %h) {\n  ret i32 0\n}"
    )
    result = dxpass.compare_runs(module, module)
    assert not result and "cannot pass a %dx.types.Handle to or from @f" in str(result)


def node(test="eq", targets="%even, label %odd", value="%given"):
    """Each thread sends on one record. Lockstep makes them in the order of the targets."""
    sending = """
  %records.{0} = AllocateNodeOutputRecords(%output, 1, true)
  %to.{0} = call i32 addrspace(6)* @dx.op.getNodeRecordPtr.i32(i32 239, {handle} %records.{0}, i32 0)
  store i32 {1}, i32 addrspace(6)* %to.{0}
  OutputComplete(%records.{0})
  ret void"""
    handle = "%dx.types.NodeRecordHandle"
    code = f"""declare i32 addrspace(6)* @dx.op.getNodeRecordPtr.i32(i32, {handle}, i32)
define void @Node() {{
  %output = CreateNodeOutputHandle(0)
  %input = CreateNodeInputRecordHandle(0)
  %from = call i32 addrspace(6)* @dx.op.getNodeRecordPtr.i32(i32 239, {handle} %input, i32 0)
  %given = load i32, i32 addrspace(6)* %from
  %t = ThreadIdInGroup.i32(0)
  %bit = and i32 %t, 1
  %c = icmp {test} i32 %bit, 0
  br i1 %c, label {targets}
even:{sending.format("even", value, handle=handle)}
odd:{sending.format("odd", "%t", handle=handle)}
}}"""
    ports = "i32 20, !{!{i32 1, i32 97, i32 2, !{i32 0, i32 4}}}, "
    ports += "i32 21, !{!{i32 1, i32 6, i32 2, !{i32 0, i32 4}, i32 3, i32 4}}"
    properties = f"i32 8, i32 15, i32 13, i32 1, i32 4, !{{i32 4, i32 1, i32 1}}, {ports}"
    return exporting(code, f'!{{void ()* @Node, !"Node", null, null, !{{{properties}}}}}')


def test_a_nodes_records_are_compared_in_any_order():
    assert outputs(node(), node("ne", "%odd, label %even")) == []
    assert outputs(node(), node(value="%bit")) == ["output0[0]"]
