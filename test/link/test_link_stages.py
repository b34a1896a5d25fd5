"""Checking and trimming the stages of a pipeline."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from stages.stage_shaders import element, entry_of, load, shader, store

import dxpass
from dxpass.dxil import Op, calls, parse_root_signature, set_root_signature
from dxpass.dxil.operations.signature_access import access_of

POSITION = element("SV_Position", mode="noperspective")
TARGET = element("SV_Target", 1, mode="undefined")
FACTORS = [
    element("SV_TessFactor", 1, 3, "undefined"),
    element("SV_InsideTessFactor", 1, 1, "undefined"),
]
PRIMITIVE_ID = element("SV_PrimitiveID", 1, mode="constant", component="U32")
VERTEX_STORE, PRIMITIVE_STORE = "storeVertexOutput.f32(i32 171", "storePrimitiveOutput.f32(i32 172"


def cells(elements):
    return [
        (at, row, column)
        for at, x in enumerate(elements)
        for row in range(x.rows)
        for column in range(x.columns)
    ]


def stores(elements, op="storeOutput.f32(i32 5", last="", first=1):
    """Each scalar gets a number of its own."""
    text = ""
    for number, (at, row, column) in enumerate(cells(elements), first):
        line = store(f"{number}.0{last}", at, column, row, op)
        is_float = elements[at].component.name == "F32"
        text += (
            line
            if is_float
            else line.replace(".f32", ".i32").replace(f"float {number}.0", f"i32 {number}")
        )
    return text


def total(reads, **options):
    """Code that adds up these scalars, and the name of the sum."""
    text, value = "", "0.5"
    for number, (at, row, column) in enumerate(reads):
        text += (
            load(f"r{number}", at, column, row, **options)
            + f"%s{number} = fadd float {value}, %r{number}\n"
        )
        value = f"%s{number}"
    return text, value


def finished(module):
    dxpass.PassManager("shader-flags").run(module)
    module.origin = entry_of(module).stage.name
    return module


def vertex(*outputs, position=(POSITION,)):
    outputs = [*position, *outputs]
    return finished(shader("vs_6_0", stores(outputs), [], outputs))


def pixel(*inputs, reads=(), before="", position=(POSITION,)):
    text, value = total(reads)
    return finished(
        shader("ps_6_0", before + text + store(value, 0, 0), [*position, *inputs], [TARGET])
    )


def geometry(inputs, outputs, reads=(), primitive=3):
    text, value = total(reads, last=", i32 0")
    body = text + stores(outputs) + store(value, len(outputs) - 1, 0) * bool(reads)
    body += "call void @dx.op.emitStream(i32 97, i8 0)\n"
    streams = sum({1 << each.stream for each in outputs})
    state = f"!{{i32 1, !{{i32 {primitive}, i32 3, i32 {streams}, i32 1, i32 1}}}}"
    return finished(shader("gs_6_0", body, inputs, outputs, properties=state))


def hull(outputs, constants=(), points=3, own_reads=()):
    constants = [*FACTORS, *constants]
    text, value = total(own_reads, op="loadOutputControlPoint.f32(i32 103", last=", i32 0")
    patch = "storePatchConstant.f32(i32 106"
    top = f"define void @patch() {{\n{text}{stores(constants, patch)}{store(value, len(constants) - 1, 0, op=patch)}ret void\n}}"
    state = (
        f"!{{i32 3, !{{void ()* @patch, i32 3, i32 {points}, i32 2, i32 1, i32 3, float 64.0}}}}"
    )
    return finished(
        shader("hs_6_0", stores(outputs), [POSITION], outputs, constants, top=top, properties=state)
    )


def domain(inputs, constants=(), reads=()):
    text, value = total(reads, op="loadPatchConstant.f32(i32 104", last="")
    body = text + stores([POSITION]) + store(value, 0, 0)
    state = "!{i32 2, !{i32 2, i32 3}}"
    return finished(
        shader("ds_6_0", body, inputs, [POSITION], [*FACTORS, *constants], properties=state)
    )


def mesh(outputs=(), primitives=(), payload=0):
    outputs = [POSITION, *outputs]
    body = "call void @dx.op.setMeshOutputCounts(i32 168, i32 3, i32 1)\n"
    body += stores(outputs, VERTEX_STORE, ", i32 0") + stores(
        primitives, PRIMITIVE_STORE, ", i32 0", 100
    )
    state = f"!{{i32 9, !{{!{{i32 1, i32 1, i32 1}}, i32 3, i32 1, i32 2, i32 {payload}}}}}"
    return finished(shader("ms_6_5", body, [], outputs, primitives, properties=state))


def amplification(words):
    body = "%p = alloca %struct.P\ncall void @dx.op.dispatchMesh.struct.P(i32 173, i32 1, i32 1, i32 1, %struct.P* %p)"
    state = f"!{{i32 10, !{{!{{i32 1, i32 1, i32 1}}, i32 {4 * words}}}}}"
    return finished(
        shader("as_6_5", body, top=f"%struct.P = type {{ [{words} x i32] }}", properties=state)
    )


def faults(*stages):
    try:
        dxpass.check_pipeline(stages)
    except dxpass.DxpassError as error:
        return "\n".join(each.message for each in error.diagnostics)
    return ""


A2, A4, B2, B4 = (element(name, columns) for name in "AB" for columns in (2, 4))


@pytest.mark.parametrize(
    ("written", "taken", "fault"),
    [
        ([A4, B4], [A4], ""),
        ([A4], [element("a", 2, mode="constant")], ""),
        ([element("A", 4, 2)], [A4, element("A", 4, index=1)], ""),
        (
            [A4],
            [A4, PRIMITIVE_ID, element("SV_IsFrontFace", 1, mode="constant", component="U32")],
            "",
        ),
        ([A4], [B4], "input B0 is not an output of the vertex shader in vertex"),
        ([A2], [A4], "A0 has the type float4, but the vertex shader in vertex writes it as float2"),
        ([A4], [element("A", 4, mode="constant", component="I32")], "has the type int4"),
        ([A4], [element("A", 4, component="F16")], "has the type min16float4"),
        (
            [A4, B4],
            [B4],
            "B0 is in register 1.xyzw, but the vertex shader in vertex writes it to register 2.xyzw",
        ),
        (
            [A2, B2],
            [B2],
            "B0 is in register 1.xy, but the vertex shader in vertex writes it to register 1.zw",
        ),
    ],
)
def test_a_pixel_shaders_inputs_are_matched_by_name_type_and_register(written, taken, fault):
    found = faults(pixel(*taken), vertex(*written))
    assert fault in found and bool(found) == bool(fault)


def test_after_a_geometry_or_mesh_shader_the_primitive_id_must_be_written():
    reader = pixel(PRIMITIVE_ID)
    assert "SV_PrimitiveID is not an output" in faults(vertex(), geometry([], [POSITION]), reader)
    assert faults(vertex(), geometry([], [POSITION, PRIMITIVE_ID]), reader) == ""
    assert "SV_PrimitiveID is not an output" in faults(mesh(), reader)


def test_a_mesh_shaders_outputs_are_matched_whole_and_in_any_register():
    writer = mesh([A4], [element("B", 4, mode="constant")])
    assert faults(writer, pixel(B4, A4)) == ""
    assert "A0 has the type float2" in faults(writer, pixel(A2))


def test_a_domain_shader_repeats_all_of_its_hull_shader():
    constant = element("K", 2, mode="undefined")
    assert faults(vertex(), hull([A4], [constant]), domain([A4], [constant])) == ""
    assert "does not declare the patch constant K0" in faults(
        vertex(), hull([A4], [constant]), domain([A4])
    )
    assert "does not declare the input B0" in faults(vertex(), hull([A4, B4]), domain([A4]))
    assert "A0 has the type float2" in faults(vertex(), hull([A4]), domain([A2]))
    assert "takes 3 control points, but the hull shader in hull makes 4" in faults(
        vertex(), hull([A4], points=4), domain([A4])
    )


def test_a_geometry_shader_takes_what_the_tessellator_makes():
    stages = vertex(), hull([A4]), domain([A4])
    assert faults(*stages, geometry([], [POSITION])) == ""
    assert "input primitive is line" in faults(*stages, geometry([], [POSITION], primitive=2))


def test_payloads_have_one_size():
    assert faults(amplification(2), mesh(payload=8)) == ""
    assert (
        "takes a payload of 4 bytes, but the amplification shader in amplification sends 8"
        in faults(amplification(2), mesh(payload=4))
    )
    assert "takes no payload" in faults(amplification(2), mesh())
    with pytest.warns(dxpass.DxpassWarning, match="no amplification shader runs"):
        dxpass.check_pipeline([mesh(payload=4)])


def test_the_stages_make_one_whole_pipeline():
    assert "needs a vertex or mesh shader" in faults(pixel())
    assert "needs a domain shader" in faults(vertex(), hull([A4]))
    assert "cannot share a pipeline with the vertex shader" in faults(vertex(), mesh())
    assert "cannot share a pipeline" in faults(vertex(), vertex())
    assert "does not write SV_Position" in faults(vertex(A4, position=()), pixel(A4, position=()))
    assert faults(vertex(A4, position=())) == ""


def test_an_invalid_stage_is_refused():
    assert "Direct3D refuses the vertex shader" in faults(
        finished(shader("vs_6_0", store("1.0", 0, 0), [], [POSITION]))
    )


def test_different_root_signatures_get_a_warning():
    stages = vertex(), pixel()
    for register, stage in enumerate(stages):
        set_root_signature(stage, parse_root_signature(f"CBV(b{register})"))
    with pytest.warns(dxpass.DxpassWarning, match="root signature differs"):
        dxpass.check_pipeline(stages)


def names(module, signature="outputs"):
    elements = getattr(entry_of(module).signatures, signature)
    return [f"{x.name}{index}:{x.columns}" for x in elements for index in x.semantic_indices]


def registers_touched(module, *ops):
    """Each call with the register and column that the hardware would use."""
    for call in module.functions["main"].instructions():
        if (access := access_of(call, entry_of(module).signatures)) and access.op in ops:
            yield (
                call,
                (
                    access.element.start_row + access.row,
                    access.element.start_column + access.column,
                ),
            )


def values_read(writer, reader):
    written = {
        place: call.operands[4].value for call, place in registers_touched(writer, Op.StoreOutput)
    }
    return [written[place] for _, place in registers_touched(reader, Op.LoadInput)]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.data())
def test_each_read_gets_the_same_value_through_the_new_registers(data):
    modes = st.sampled_from(["linear", "constant", "noperspective"])
    shapes = data.draw(
        st.lists(st.tuples(st.integers(1, 4), st.integers(1, 3), modes), min_size=1, max_size=6)
    )
    elements = [element(chr(65 + at), *shape) for at, shape in enumerate(shapes)]
    user_cells = cells([POSITION, *elements])[4:]
    reads = data.draw(st.lists(st.sampled_from(user_cells), unique=True, max_size=8))
    stages = vertex(*elements), pixel(*elements, reads=reads)
    assume(len(reads) < len(user_cells))
    writer, reader = dxpass.trim_pipeline(stages)
    assert values_read(writer, reader) == values_read(*stages)
    assert len(calls(writer, Op.StoreOutput)) == 4 + len(reads)
    assert sum(x.usage_mask.bit_count() for x in entry_of(writer).signatures.outputs) == 4 + len(
        reads
    )


def test_what_only_fed_a_dropped_output_goes_from_every_earlier_stage():
    middle = geometry([POSITION, A4, B4], [POSITION, A4, B4], reads=[(2, 0, 1)])
    stages = [vertex(A4, B4), middle, pixel(A4, B4, reads=[(1, 0, 3)])]
    before = list(map(str, stages))
    first, second, _ = dxpass.trim_pipeline(stages)
    assert names(second) == ["SV_Position0:4", "A0:1"] and names(first) == ["SV_Position0:4"]
    assert calls(second, Op.LoadInput) == [] and list(map(str, stages)) == before


def test_an_array_that_is_indexed_as_the_shader_runs_keeps_its_rows():
    array = element("B", 4, 3)
    index = load("f", 0, 0) + "%i = fptoui float %f to i32\n"
    rows = [element("B", 4, index=at) for at in range(3)]
    writer, reader = dxpass.trim_pipeline(
        [vertex(A4, *rows), pixel(A4, array, reads=[(2, "%i", 2)], before=index)]
    )
    assert names(writer)[1:] == names(reader, "inputs")[1:] == ["B0:1", "B1:1", "B2:1"]
    assert [call.operands[4].value for call in calls(writer, Op.StoreOutput)][4:] == [11, 15, 19]


def test_what_acts_without_being_read_stays():
    elements = [A4, element("SV_ClipDistance", 1), element("S", 1, mode="linear_sample")]
    writer, reader = dxpass.trim_pipeline([vertex(*elements), pixel(*elements)])
    assert names(writer) == ["SV_Position0:4", "SV_ClipDistance0:1", "S0:1"]
    assert entry_of(reader).pixel.per_sample


def test_an_input_that_is_only_evaluated_is_read():
    body = load("x", 2, 1, op="evalCentroid.f32(i32 89", last="") + store("%x", 0, 0)
    reader = finished(shader("ps_6_0", body, [POSITION, A4, B4], [TARGET]))
    writer, reader = dxpass.trim_pipeline([vertex(A4, B4), reader])
    assert names(writer) == ["SV_Position0:4", "B0:1"]
    assert [x.value for x in calls(reader, Op.EvalCentroid)[0].operands[1:]] == [1, 0, 0]


@pytest.mark.parametrize("is_read", [False, True])
def test_a_control_point_stays_while_a_live_patch_constant_needs_it(is_read):
    constant = element("K", 1, mode="undefined")
    writer = hull([A4, B4], [constant], own_reads=[(1, 0, 2)])
    reader = domain([A4, B4], [constant], reads=[(2, 0, 0)] * is_read)
    _, writer, reader = dxpass.trim_pipeline([vertex(), writer, reader])
    assert names(writer) == names(reader, "inputs") == ["B0:1"] * is_read
    assert names(writer, "patch_constants")[4:] == ["K0:1"] * is_read


def test_a_mesh_shaders_vertices_and_primitives_are_trimmed():
    flat = [element(name, 4, mode="constant") for name in "CD"]
    writer, _ = dxpass.trim_pipeline([mesh([A4, B4], flat), pixel(flat[1], A4, reads=[(1, 0, 1)])])
    assert names(writer) == ["SV_Position0:4"] and names(writer, "patch_constants") == ["D0:1"]
    assert [call.operands[4].value for call in calls(writer, Op.StorePrimitiveOutput)] == [105]


def test_outputs_that_may_be_streamed_out_stay():
    everything = ["SV_Position0:4", "A0:4", "B0:4"]
    writer = vertex(A4, B4)
    assert names(dxpass.trim_pipeline([writer])[0]) == everything
    assert names(dxpass.trim_pipeline([writer, pixel()], keep=["b0"])[0]) == [
        "SV_Position0:4",
        "B0:4",
    ]
    with pytest.raises(dxpass.DxpassError, match="cannot keep 'C'"):
        dxpass.trim_pipeline([writer, pixel()], keep=["C"])
    streams = geometry([], [POSITION, A4, element("B", stream=1)])
    assert names(dxpass.trim_pipeline([writer, streams, pixel()])[1]) == everything
    set_root_signature(writer, parse_root_signature("RootFlags(ALLOW_STREAM_OUTPUT)"))
    with pytest.warns(dxpass.DxpassWarning, match="allows stream output"):
        assert names(dxpass.trim_pipeline([writer, pixel()])[0]) == everything


def test_stages_with_nothing_to_trim_come_back_byte_for_byte():
    files = [
        dxpass.to_bytes(each) for each in (vertex(A2), pixel(A2, reads=[(1, 0, 0), (1, 0, 1)]))
    ]
    assert [
        dxpass.to_bytes(each) for each in dxpass.trim_pipeline(map(dxpass.load, files))
    ] == files
