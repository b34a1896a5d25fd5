"""The operation that each of clang's intrinsics stands for, where threads tell them apart."""

from functools import cache

from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.effects import is_pure
from dxpass.dxil.operations.info import OpInfo
from dxpass.dxil.operations.table import Op
from dxpass.dxil.operations.traits import Varies
from dxpass.ir.instructions import Instruction

# By the start of the name after `llvm.dx.`. The longest match counts.
_OPERATIONS = {
    "thread.id": Op.ThreadId,
    "thread.id.in.group": Op.ThreadIdInGroup,
    "flattened.thread.id.in.group": Op.FlattenedThreadIdInGroup,
    "group.id": Op.GroupId,
    "view.id": Op.ViewID,
    "inner.coverage": Op.InnerCoverage,
    "coverage": Op.Coverage,
    "sample.index": Op.SampleIndex,
    "start.vertex": Op.StartVertexLocation,
    "start.instance": Op.StartInstanceLocation,
    "load.input": Op.LoadInput,
    "store.output": Op.StoreOutput,
    "discard": Op.Discard,
    "ddx.coarse": Op.DerivCoarseX,
    "ddy.coarse": Op.DerivCoarseY,
    "ddx.fine": Op.DerivFineX,
    "ddy.fine": Op.DerivFineY,
    **{f"{memory}.memory.barrier": Op.Barrier for memory in ("group", "device", "all")},
    "interlocked.": Op.AtomicBinOp,
    "wave.is.first.lane": Op.WaveIsFirstLane,
    "wave.getlaneindex": Op.WaveGetLaneIndex,
    "wave.get.lane.count": Op.WaveGetLaneCount,
    "wave.any": Op.WaveAnyTrue,
    "wave.all": Op.WaveAllTrue,
    "wave.all.equal": Op.WaveActiveAllEqual,
    "wave.ballot": Op.WaveActiveBallot,
    "wave.readlane": Op.WaveReadLaneAt,
    "wave.readlane.first": Op.WaveReadLaneFirst,
    "wave.active.countbits": Op.WaveAllBitCount,
    **dict.fromkeys(("wave.reduce.", "wave.product", "wave.uproduct"), Op.WaveActiveOp),
    **{f"wave.reduce.{bits}": Op.WaveActiveBit for bits in ("and", "or", "xor")},
    "wave.prefix.": Op.WavePrefixOp,
    "wave.prefix.bit.count": Op.WavePrefixBitCount,
    "quad.read.across.": Op.QuadOp,
    "resource.handlefrombinding": Op.CreateHandleFromBinding,
    "resource.handlefromimplicitbinding": Op.CreateHandleFromBinding,
    "resource.handlefromheap": Op.CreateHandleFromHeap,
    "resource.load": Op.BufferLoad,
    "resource.load.rawbuffer": Op.RawBufferLoad,
    "resource.load.level": Op.TextureLoad,
    "resource.load.cbufferrow": Op.CBufferLoadLegacy,
    "resource.store": Op.BufferStore,
    "resource.atomic": Op.AtomicBinOp,
    "resource.updatecounter": Op.BufferUpdateCounter,
    "resource.sample": Op.Sample,
    "resource.samplebias": Op.SampleBias,
    "resource.samplelevel": Op.SampleLevel,
    "resource.samplegrad": Op.SampleGrad,
    "resource.samplecmp": Op.SampleCmp,
    "resource.samplecmplevel": Op.SampleCmpLevel,
    "resource.samplecmplevelzero": Op.SampleCmpLevelZero,
    "resource.gather": Op.TextureGather,
    "resource.calculate.lod": Op.CalculateLOD,
}


@cache
def operation_named(intrinsic: str) -> OpInfo | None:
    """None for arithmetic, and for an intrinsic that is not known."""
    matches = [start for start in _OPERATIONS if intrinsic.startswith(f"llvm.dx.{start}")]
    return _OPERATIONS[max(matches, key=len)] if matches else None


def operation_behind(call: Instruction) -> OpInfo | None:
    """The operation that a call makes in either dialect. Only DXIL's has its operands."""
    return operation_named(call.intrinsic) if call.intrinsic else op_of(call)


def how_it_varies(call: Instruction) -> Varies:
    """For a call of a function that has no body."""
    if op := operation_behind(call):
        return op.varies
    if call.intrinsic.startswith(("llvm.experimental.convergence", "llvm.lifetime.", "llvm.mem")):
        return Varies.OPERANDS
    # An intrinsic without arguments can only be asking about the thread.
    return Varies.OPERANDS if call.intrinsic and call.args and is_pure(call) else Varies.UNKNOWN
