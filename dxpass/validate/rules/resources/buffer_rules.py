"""Loads, stores, atomics and counters of buffers, and what stores to textures share with them."""

from __future__ import annotations

from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.operations.families import RAW_LOADS
from dxpass.dxil.operations.table import Op
from dxpass.dxil.operations.types import OVERLOAD_SOURCES
from dxpass.ir.constants import Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import I64, StructType
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import WARNING, Faults, on_call, on_module
from dxpass.validate.shader import Shader

_TYPED = (ResourceKind.TypedBuffer, ResourceKind.TBuffer)
_RAW_STORES = (Op.RawBufferStore, Op.RawBufferVectorStore)
_RAW = (*RAW_LOADS, *_RAW_STORES)
_PREFIX_MASKS = (0b1, 0b11, 0b111, 0b1111)
_SECOND_COORDINATE = 3


def has_unreadable_mask(call: Call) -> bool:
    """That error makes the store's other rules moot."""
    return call.op.result == "v" and "mask" in call.op.positions and call.number("mask") is None


@on_call(Op.BufferLoad, Op.TextureLoad, *RAW_LOADS)
def load_is_from_a_view(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.resource_class not in (ResourceClass.SRV, ResourceClass.UAV):
        yield "Instr.ResourceClassForLoad", f"{call.op} is given {view}; pass an SRV or a UAV"


@on_call(Op.BufferStore, Op.TextureStore, Op.TextureStoreSample, *_RAW_STORES)
def store_is_to_a_uav(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    is_moot = call.op is Op.RawBufferStore and has_unreadable_mask(call)
    if view.resource_class is not ResourceClass.UAV and not is_moot:
        name = WARNING if call.op is Op.TextureStoreSample else "Instr.ResourceClassForUAVStore"
        yield name, f"{call.op} is given {view}; pass a UAV"


@on_call(Op.BufferStore, Op.TextureStore, Op.RawBufferStore)
def mask_matches_the_values(call: Call, shader: Shader) -> Faults:
    mask = call.number("mask")
    if mask is None:
        yield "Instr.OpConst", f"make the mask of {call.op} a constant"
        return
    given = sum(call.has(name) << lane for lane, name in enumerate(call.named("value")))
    is_typed_buffer = call.op is Op.BufferStore and shader.accessed(call).kind in _TYPED
    if (is_typed_buffer or call.op is Op.TextureStore) and mask != 0b1111:
        yield "Instr.WriteMaskForTypedUAVStore", "a typed store writes all four; make the mask 15"
    if mask not in _PREFIX_MASKS:
        yield "Instr.WriteMaskGapForUAV", f"the mask is {mask}; make it 1, 3, 7 or 15"
    if mask & ~given:
        yield "Instr.UndefinedValueForUAVStore", f"mask {mask} stores an undef; give it a value"
    elif mask != given:
        message = f"mask {mask} leaves out a value; make that undef, or the mask {given}"
        yield "Instr.WriteMaskMatchValueForUAVStore", message


@on_call(Op.RawBufferVectorStore)
def stored_vector_is_defined(call: Call, shader: Shader) -> Faults:
    if not call.has("value0"):
        yield "Instr.UndefinedValueForUAVStore", "this stores an undef; give it a value"


@on_call(Op.BufferLoad, Op.BufferStore, *_RAW)
def address_fits_the_buffer(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    has_offset = not isinstance(call.inst.operands[_SECOND_COORDINATE], Undef)
    if has_unreadable_mask(call):
        return
    if call.op in _RAW and call.number("alignment") is None:
        yield "Instr.ConstAlignForRawBuf", f"make the alignment of {call.op} a constant"
    if view.kind is ResourceKind.StructuredBuffer:
        if not has_offset:
            yield "Instr.CoordinateCountForStructBuf", "give the byte offset within the element"
    elif view.kind is ResourceKind.RawBuffer or (view.kind in _TYPED and call.op not in _RAW):
        if has_offset:
            message = f"{view} takes one coordinate; make the second undef"
            yield "Instr.CoordinateCountForRawTypedBuf", message
    else:
        wanted = "a raw or structured buffer" if call.op in _RAW else "a buffer"
        yield "Instr.ResourceKindForBufferLoadStore", f"{call.op} is given {view}; pass {wanted}"


@on_call(Op.RawBufferLoad, Op.RawBufferStore)
def wide_access_is_from_6_3(call: Call, shader: Shader) -> Faults:
    is_load = call.op is Op.RawBufferLoad
    type = OVERLOAD_SOURCES["$r"](call.inst.type) if is_load else call.arg("value0").type
    if shader.target.model < (6, 3) and shader.layout.size_of(type) > 4:
        yield "Sm.64bitRawBufferLoadStore", f"{call.op} of {type} needs shader model 6.3; split it"


@on_call(Op.CheckAccessFullyMapped)
def status_comes_from_a_load(call: Call, shader: Shader) -> Faults:
    status = call.arg("status")
    if isinstance(status, Instruction) and status.opcode == "extractvalue":
        loaded = status.operands[0].type
        is_load = isinstance(loaded, StructType) and loaded.name.startswith("dx.types.ResRet.")
        if is_load and status.indices == (len(loaded.parts) - 1,):
            return
    yield "Instr.CheckAccessFullyMapped", "pass the last member of a load's or a sample's result"


@on_call(Op.AtomicBinOp, Op.AtomicCompareExchange)
def atomic_is_on_a_uav(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.resource_class is not ResourceClass.UAV:
        yield "Instr.AtomicIntrinNonUAV", f"{call.op} is given {view}; pass a UAV"
    if call.inst.type is I64 and shader.target.model < (6, 6):
        yield "Sm.OpcodeInInvalidFunction", "64-bit atomics need shader model 6.6"


@on_call(Op.BufferUpdateCounter)
def counter_exists(call: Call, shader: Shader) -> Faults:
    view = shader.accessed(call)
    if view.resource_class is not ResourceClass.UAV:
        yield "Instr.BufferUpdateCounterOnUAV", f"{view} has no counter; pass a UAV"
    if view.kind is not ResourceKind.StructuredBuffer:
        yield "Sm.CounterOnlyOnStructBuf", f"{view} has no counter; pass a structured buffer"
    if not (view.has_counter or view.comparison):
        yield "Instr.BufferUpdateCounterOnResHasCounter", "mark the buffer as having a counter"
    if call.number("inc") is None:
        yield "Instr.OpConst", "make the counter's step the constant 1 or -1"


@on_module
def counter_goes_one_way(module: Module, shader: Shader) -> Faults:
    created = {call.inst for call in shader.calls(Op.CreateHandle)}
    rising: dict[int | None, bool] = {}
    for call in shader.calls(Op.BufferUpdateCounter):
        handle, step = call.arg("uav"), call.number("inc")
        if isinstance(handle, Instruction) and handle in created and step is not None:
            is_rising = step == 1
            if rising.setdefault(int_value(handle.operands[2]), is_rising) != is_rising:
                message = "this counter is also moved the other way; only append or only consume"
                yield "Instr.OnlyOneAllocConsume", message, call.inst
