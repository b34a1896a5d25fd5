"""Mesh and amplification shaders."""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.signatures import row_count, scalar_count
from dxpass.dxil.operations.table import Op
from dxpass.ir.dominance import postorder
from dxpass.ir.layout import align_up
from dxpass.ir.module import Block
from dxpass.ir.types import Type
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Faults, at_most, on_call, on_entry
from dxpass.validate.shader import Shader

_MAX_PAYLOAD_BYTES = 16 * 1024
_MAX_OUTPUT_BYTES = 32 * 1024
_MAX_TOTAL_BYTES = 47 * 1024
_MAX_ROWS = 32
_ONCE_ONLY = {
    Op.SetMeshOutputCounts: "Instr.MultipleSetMeshOutputCounts",
    Op.GetMeshPayload: "Instr.MultipleGetMeshPayload",
    Op.DispatchMesh: "Instr.NotOnceDispatchMesh",
}
_WRITES = (Op.StoreVertexOutput, Op.StorePrimitiveOutput, Op.EmitIndices)


@on_call(*_ONCE_ONLY)
def mesh_operations_come_once(call: Call, shader: Shader) -> Faults:
    if call is not shader.calls_in(call.inst.function, call.op)[0]:
        yield _ONCE_ONLY[call.op], f"this is a second {call.op}; merge the calls into one"


@on_entry(Stage.mesh)
def mesh_output_fits(entry: EntryPoint, shader: Shader) -> Faults:
    mesh, (_, vertex, primitive) = entry.mesh, entry.signatures
    size = 4 * scalar_count(vertex) * align_up(mesh.max_vertices, 32)
    size += 4 * scalar_count(primitive) * align_up(mesh.max_primitives, 32)
    total, rows = size + mesh.payload_bytes, (row_count(vertex), row_count(primitive))
    for limit in (
        ("Sm.MeshShaderMaxVertexCount", "the number of vertices", mesh.max_vertices, 256),
        ("Sm.MeshShaderMaxPrimitiveCount", "the number of primitives", mesh.max_primitives, 256),
        ("Sm.MeshVSigRowCount", "the number of vertex rows", rows[0], _MAX_ROWS),
        ("Sm.MeshPSigRowCount", "the number of primitive rows", rows[1], _MAX_ROWS),
        ("Sm.MeshTotalSigRowCount", "the number of output rows", sum(rows), _MAX_ROWS),
        ("Sm.MeshShaderOutputSize", "the output in bytes", size, _MAX_OUTPUT_BYTES),
        ("Sm.MeshShaderInOutSize", "the payload and output in bytes", total, _MAX_TOTAL_BYTES),
    ):
        yield from at_most(*limit)


@on_entry(Stage.mesh)
def counts_are_set_before_output(entry: EntryPoint, shader: Shader) -> Faults:
    counts = shader.calls_in(entry.function, Op.SetMeshOutputCounts)
    for write in shader.calls_in(entry.function, *_WRITES):
        message = f"call SetMeshOutputCounts on every path to this {write.op}"
        if not counts:
            yield "Instr.MissingSetMeshOutputCounts", message, write.inst
        elif counts[-1].inst.block is write.inst.block:
            if not shader.precedes(counts[-1].inst, write.inst):
                yield WARNING, message, write.inst
        elif not shader.precedes(counts[-1].inst, write.inst):
            yield "Instr.NonDominatingSetMeshOutputCounts", message, write.inst


@on_entry(Stage.mesh)
def mesh_payload_fits(entry: EntryPoint, shader: Shader) -> Faults:
    declared = entry.mesh.payload_bytes
    for call in shader.calls_in(entry.function, Op.GetMeshPayload)[-1:]:
        size = _pointee_size(call.inst.type, shader)
        if declared < size:
            yield "Sm.MeshShaderPayloadSizeDeclared", _understated(declared, size)
        yield from at_most("Sm.MeshShaderPayloadSize", "the payload", declared, _MAX_PAYLOAD_BYTES)


@on_entry(Stage.amplification)
def mesh_is_always_dispatched(entry: EntryPoint, shader: Shader) -> Faults:
    calls = shader.calls_in(entry.function, Op.DispatchMesh)
    if not calls and entry.function and entry.function.blocks:
        yield "Instr.NotOnceDispatchMesh", "an amplification shader must call DispatchMesh"
    elif calls and _can_be_avoided(calls[-1].inst.parent):
        message = "some path returns without this DispatchMesh; call it on all of them"
        yield "Instr.NonDominatingDispatchMesh", message, calls[-1].inst


@on_entry(Stage.amplification)
def amplification_payload_fits(entry: EntryPoint, shader: Shader) -> Faults:
    declared = entry.amplification.payload_bytes
    for call in shader.calls_in(entry.function, Op.DispatchMesh)[-1:]:
        pointer = call.arg("payload").type
        size = _pointee_size(pointer, shader)
        # DXC's validator measures the pointer here, not the payload.
        if declared < shader.layout.size_of(pointer):
            yield "Sm.AmplificationShaderPayloadSizeDeclared", _understated(declared, max(size, 4))
        elif declared < size:
            yield WARNING, _understated(declared, size)
        name = "Sm.AmplificationShaderPayloadSize"
        yield from at_most(name, "the payload", max(declared, size), _MAX_PAYLOAD_BYTES)


def _understated(declared: int, size: int) -> str:
    return f"the payload is declared as {declared} bytes; declare its real size, {size}"


def _pointee_size(pointer: Type, shader: Shader) -> int:
    return shader.layout.size_of(pointer.parts[0])


def _can_be_avoided(avoided: Block) -> bool:
    entry = avoided.function.blocks[:1]
    reached = postorder(entry, lambda block: () if block is avoided else block.successors)
    return any(not block.successors for block in reached if block is not avoided)
