"""The operations that read inputs and write outputs."""

from __future__ import annotations

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import (
    OUTPUTS,
    PATCH_CONSTANTS,
    SIGNATURE_NAMES,
    Interpolation,
    has_signature,
)
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.signature_access import EVALUATIONS, SIGNATURE_OF
from dxpass.dxil.operations.table import Op
from dxpass.ir.constants import int_value
from dxpass.validate.op_calls import Call
from dxpass.validate.packing import checked_elements
from dxpass.validate.rule import WARNING, Faults, at_most, on_call, on_entry
from dxpass.validate.shader import Shader

# DXC's validator keeps columns in a mask, whose bit numbers wrap.
_MASK_BITS = 32
# DXC's validator does not check LoadPatchConstant.
_SIGNATURES = {op: kind for op, kind in SIGNATURE_OF.items() if op is not Op.LoadPatchConstant}
_ENTRY_ONLY = (
    *_SIGNATURES,
    *(Op.DomainLocation, Op.OutputControlPointID, Op.Coverage, Op.InnerCoverage, Op.ViewID),
    *(Op.EmitStream, Op.CutStream, Op.EmitThenCutStream),
)


@on_call(*_ENTRY_ONLY)
def signature_is_used_by_its_entry(call: Call, shader: Shader) -> Faults:
    if shader.entry_of(call) is None:
        yield "Instr.SignatureOperationNotInEntry", f"move {call.op} to the entry point"


@on_call(*_SIGNATURES)
def access_is_in_range(call: Call, shader: Shader) -> Faults:
    if entry := shader.entry_of(call):
        yield from _access_faults(call, entry, _SIGNATURES[call.op])


@on_call(Op.LoadPatchConstant)
def patch_constant_is_in_range(call: Call, shader: Shader) -> Faults:
    if entry := shader.entry_of(call):
        for _, message, *_ in _access_faults(call, entry, PATCH_CONSTANTS):
            yield WARNING, message


def _access_faults(call: Call, entry: EntryPoint, signature: int) -> Faults:
    position, row, column = map(int_value, call.inst.operands[1:4])
    elements = entry.signatures[signature]
    if position is None:
        yield "Instr.OpConst", f"make the signature element of {call.op} a constant"
    elif position >= len(elements):
        has = f"the {SIGNATURE_NAMES[signature]} signature has {len(elements)} elements"
        yield "Instr.OpConstRange", f"{has}, so no element {position}; correct the ID"
    else:
        element = elements[position]
        if row is not None:
            yield from at_most("Instr.OperandRange", "the row", row, element.rows - 1)
        if column is None:
            yield "Instr.OpConst", f"make the column of {call.op} a constant"
        else:
            # DXC's validator lets the column after the last one through.
            name = "Instr.OperandRange" if column > element.columns else WARNING
            yield from at_most(name, "the column", column, element.columns - 1)


@on_call(Op.LoadInput)
def input_vertex_exists(call: Call, shader: Shader) -> Faults:
    entry, vertex = shader.entry_of(call), call.number("gsVertexAxis")
    if entry is None:
        return
    if entry.stage in (Stage.vertex, Stage.pixel):
        if call.has("gsVertexAxis"):
            yield "Sm.Operand", f"a {entry.stage.name} shader has one input; make the vertex undef"
    elif vertex is not None:
        if entry.stage is Stage.geometry:
            count = entry.geometry.input_vertices
        elif entry.stage in (Stage.hull, Stage.domain):
            count = entry.patch.input_points
        else:
            count = 0
            yield "Sm.OpcodeInInvalidFunction", "this stage has no inputs; remove LoadInput"
        if vertex >= count or count >= 2**31:
            yield "Instr.OperandRange", f"there are {count} input vertices, so no vertex {vertex}"


@on_call(*EVALUATIONS)
def evaluated_input_is_interpolated(call: Call, shader: Shader) -> Faults:
    element = _input_of(call, shader)
    if element and not element.interpolation.is_interpolated:
        yield (
            "Instr.EvalInterpolationMode",
            f"give '{element.canonical_name}' a linear interpolation mode",
        )
    if element and element.system_value is Semantic.Position:
        yield "Instr.CannotPullPosition", "SV_Position cannot be evaluated; use LoadInput"


@on_call(Op.AttributeAtVertex)
def vertex_attribute_is_flat(call: Call, shader: Shader) -> Faults:
    element = _input_of(call, shader)
    if element and element.interpolation != Interpolation.constant:
        yield (
            "Instr.AttributeAtVertexNoInterpolation",
            f"make '{element.canonical_name}' nointerpolation",
        )


def _input_of(call: Call, shader: Shader) -> SignatureElement | None:
    entry, position = shader.entry_of(call), int_value(call.inst.operands[1])
    if entry is None or position is None or position >= len(entry.signatures.inputs):
        return None
    return entry.signatures.inputs[position]


@on_entry(Stage.pixel)
def one_coverage_is_read(entry: EntryPoint, shader: Shader) -> Faults:
    inner = shader.calls_in(entry.function, Op.InnerCoverage)
    if inner and shader.calls_in(entry.function, Op.Coverage):
        message = "read SV_Coverage or SV_InnerCoverage, not both"
        yield "Sm.PSCoverageAndInnerCoverage", message, inner[0].inst


@on_entry()
def system_outputs_are_written(entry: EntryPoint, shader: Shader) -> Faults:
    signature = PATCH_CONSTANTS if entry.stage is Stage.hull else OUTPUTS
    written = (
        _written_columns(entry, signature, shader) if has_signature(entry.stage, signature) else {}
    )
    for position, element in enumerate(entry.signatures[signature]):
        count = element.columns
        columns = {x for x in written.get(position, ()) if x is not None and x <= count}
        optional = element.system_value in (Semantic.Arbitrary, Semantic.Target)
        if not optional and columns != set(range(count % _MASK_BITS)):
            message = (
                f"write each of the {count} columns of '{element.canonical_name}', and no other"
            )
            yield "Sm.UndefinedOutput", message, element.node


@on_entry(Stage.vertex, Stage.domain, Stage.geometry, Stage.mesh)
def position_is_complete(entry: EntryPoint, shader: Shader) -> Faults:
    written = _written_columns(entry, OUTPUTS, shader)
    checked = checked_elements(entry, OUTPUTS, shader)
    for stream in entry.geometry.streams if entry.stage is Stage.geometry else [0]:
        positions = {
            at: element
            for at, element in enumerate(entry.signatures.outputs)
            if element.system_value is Semantic.Position and element.stream == stream
        }
        columns = {(column or 0) % _MASK_BITS for at in positions for column in written.get(at, ())}
        first = min(positions, default=len(checked.elements))
        if first < len(checked.elements) - bool(checked.repeated) and columns != {0, 1, 2, 3}:
            yield "Sm.CompletePosition", "write x, y, z and w of SV_Position", positions[first].node


def _written_columns(
    entry: EntryPoint, signature: int, shader: Shader
) -> dict[int | None, set[int | None]]:
    """By element. None stands for an operand that is not constant."""
    ops = [op for op, accessed in _SIGNATURES.items() if accessed == signature]
    written: dict[int | None, set[int | None]] = {}
    for function in entry.functions[1:] if entry.stage is Stage.hull else entry.functions[:1]:
        for call in shader.calls_in(function, *ops):
            position, _, column = map(int_value, call.inst.operands[1:4])
            written.setdefault(position, set()).add(column)
    return written
