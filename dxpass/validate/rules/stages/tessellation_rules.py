"""Hull, domain and geometry shaders."""

from __future__ import annotations

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.signatures import scalar_count
from dxpass.dxil.model.stage_state import Domain, StreamTopology, TessellatorOutput
from dxpass.dxil.operations.table import Op
from dxpass.dxil.sizes import MAX_CONTROL_POINTS
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import Faults, at_most, on_call, on_entry, within
from dxpass.validate.shader import Shader

_MAX_PASS_THROUGH_SCALARS = 3968
_MAX_GEOMETRY_SCALARS = 1024
_FACTORS = {
    Semantic.TessFactor: (
        "Sm.TessFactorSizeMatchDomain",
        {Domain.isoline: 2, Domain.tri: 3, Domain.quad: 4},
    ),
    Semantic.InsideTessFactor: (
        "Sm.InsideTessFactorSizeMatchDomain",
        {Domain.isoline: 0, Domain.tri: 1, Domain.quad: 2},
    ),
}
_LOCATION_SIZES = {Domain.isoline: 3, Domain.tri: 3, Domain.quad: 2}
_TRIANGLES = (TessellatorOutput.triangle_cw, TessellatorOutput.triangle_ccw)
# DXC's validator refuses the first number past the enumeration, but none after it.
_NO_OUTPUTS = (TessellatorOutput.undefined, len(TessellatorOutput))
_STREAM_TOPOLOGIES = (
    StreamTopology.point_list,
    StreamTopology.line_strip,
    StreamTopology.triangle_strip,
)


@on_entry(Stage.hull, Stage.domain)
def domain_has_its_factors(entry: EntryPoint, shader: Shader) -> Faults:
    domain = entry.patch.domain
    if domain not in _LOCATION_SIZES:
        yield "Sm.ValidDomain", "make the tessellator domain 1 (isoline), 2 (tri) or 3 (quad)"
        return
    for semantic, (name, sizes) in _FACTORS.items():
        found = [x for x in entry.signatures.patch_constants if x.system_value is semantic]
        needs = f"the {domain.name} domain needs {sizes[domain]} floats of SV_{semantic.name}"
        for element in found:
            if element.rows != sizes[domain] or element.columns > 1:
                yield name, f"{needs}, one to a row", element.node
        if not found and sizes[domain] and entry.stage is Stage.hull:
            yield "Sm.TessFactorForDomain", f"{needs}; add them to the patch constants"


@on_entry(Stage.domain)
def domain_control_points_fit(entry: EntryPoint, shader: Shader) -> Faults:
    points = entry.patch.input_points
    what = "the number of input control points"
    yield from at_most("Sm.DSInputControlPointCountRange", what, points, MAX_CONTROL_POINTS)


@on_entry(Stage.hull)
def hull_control_points_fit(entry: EntryPoint, shader: Shader) -> Faults:
    state, most = entry.hull, MAX_CONTROL_POINTS
    inputs, outputs = "the number of input control points", "the number of output control points"
    yield from at_most("Sm.HSInputControlPointCountRange", inputs, state.input_points, most)
    yield from within("Sm.OutputControlPointCountRange", outputs, state.output_points, 1, most)
    if not state.input_points and entry.signatures.inputs:
        yield "Sm.ZeroHSInputControlPointWithInput", f"{inputs} is 0; raise it or drop the inputs"
    if entry.function and not entry.function.blocks:
        name = "Sm.HullPassThruControlPointCountMatch"
        yield from at_most(name, outputs, state.output_points, state.input_points)
        scalars = scalar_count(entry.signatures.outputs) * state.output_points
        name, what = "Sm.OutputControlPointsTotalScalars", "the number of output scalars"
        yield from at_most(name, what, scalars, _MAX_PASS_THROUGH_SCALARS)


@on_entry(Stage.hull)
def tessellator_is_set_up(entry: EntryPoint, shader: Shader) -> Faults:
    state = entry.hull
    if not state.partitioning:
        yield "Meta.TessellatorPartition", "state the tessellator's partitioning, from 1 to 4"
    if state.primitive in _NO_OUTPUTS:
        yield "Meta.TessellatorOutputPrimitive", "state the output primitive, from 1 to 4"
    yield from within("Meta.MaxTessFactor", "the greatest factor", state.max_factor, 1, 64)
    if state.domain is Domain.isoline and state.primitive in _TRIANGLES:
        yield "Sm.IsoLineOutputPrimitiveMismatch", "isolines make no triangles; output lines"
    if state.domain in (Domain.tri, Domain.quad) and state.primitive is TessellatorOutput.line:
        yield "Sm.TriOutputPrimitiveMismatch", "this domain makes no lines; output triangles"


@on_call(Op.DomainLocation)
def domain_location_exists(call: Call, shader: Shader) -> Faults:
    entry, component = shader.entry_of(call), call.number("component")
    if entry is None:
        return
    size = _LOCATION_SIZES.get(entry.patch.domain, 0)
    if component is None:
        yield "Instr.OpConst", "make the component of DomainLocation a constant"
    elif component >= size:
        yield "Sm.DomainLocationIdxOOB", f"this domain has {size} coordinates; read one of them"


@on_call(Op.OutputControlPointID, Op.LoadOutputControlPoint, Op.StorePatchConstant)
def hull_phase_is_right(call: Call, shader: Shader) -> Faults:
    function = call.inst.function
    if shader.entry_of(call) is None:
        return
    if call.op is Op.OutputControlPointID:
        if function not in shader.entries:
            yield "Sm.OpcodeInInvalidFunction", f"move {call.op} to the hull shader's entry point"
    elif function in (
        shader.entries if call.op is Op.StorePatchConstant else shader.called_from_outside
    ):
        yield "Sm.OpcodeInInvalidFunction", f"move {call.op} to the patch-constant function"


@on_entry(Stage.geometry)
def geometry_is_set_up(entry: EntryPoint, shader: Shader) -> Faults:
    state, most = entry.geometry, _MAX_GEOMETRY_SCALARS
    yield from at_most("Sm.GSOutputVertexCountRange", "maxvertexcount", state.max_vertices, most)
    yield from within("Sm.GSInstanceCountRange", "the instance count", state.instances, 1, 32)
    scalars = state.max_vertices * scalar_count(entry.signatures.outputs)
    what = "maxvertexcount times the scalars of a vertex"
    yield from at_most("Sm.GSTotalOutputVertexDataRange", what, scalars, most)
    if not state.streams or state.topology not in _STREAM_TOPOLOGIES:
        yield (
            "Sm.GSValidOutputPrimitiveTopology",
            "give an active stream the topology 1 (points), 3 (line strip) or 5 (triangle strip)",
        )
    if state.primitive and not state.input_vertices:
        yield "Sm.GSValidInputPrimitive", f"{state.primitive} is no input primitive; correct it"


@on_entry(Stage.geometry)
def several_streams_are_points(entry: EntryPoint, shader: Shader) -> Faults:
    state = entry.geometry
    if shader.target.is_library or (state.streams and state.topology is StreamTopology.point_list):
        return
    for element in (*entry.signatures.inputs, *entry.signatures.outputs):
        if element.stream:
            message = (
                f"'{element.canonical_name}' is in stream {element.stream}; output points to use it"
            )
            yield "Sm.MultiStreamMustBePoint", message, element.node


@on_call(Op.EmitStream, Op.CutStream, Op.EmitThenCutStream)
def stream_is_active(call: Call, shader: Shader) -> Faults:
    entry, stream = shader.entry_of(call), call.number("streamId")
    if entry is None:
        return
    if stream is None:
        yield "Instr.OpConst", f"make the stream of {call.op} a constant"
    elif stream not in (active := entry.geometry.streams):
        yield "Instr.OperandRange", f"stream {stream} is not active; use one of {active}"
