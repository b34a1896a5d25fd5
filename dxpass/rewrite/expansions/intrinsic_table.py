"""How each intrinsic that clang emits for HLSL becomes DXIL."""

from __future__ import annotations

import math

from dxpass.dxil.operations.barriers import FENCE_DEVICE, FENCE_GROUPSHARED, GROUP_SYNC
from dxpass.dxil.operations.calls import Op
from dxpass.rewrite.expansions import hlsl_expansions as hlsl
from dxpass.rewrite.expansions import powers
from dxpass.rewrite.expansions.intrinsic_rows import Row, direct, with_members

_UNARY, _BINARY, _TERNARY = "F: F", "F: F F", "F: F F F"
_SUM, _PRODUCT, _MIN, _MAX = range(4)
_SIGNED, _UNSIGNED = range(2)
_AND, _OR, _XOR = range(3)
_ACROSS_X, _ACROSS_Y, _ACROSS_DIAGONAL = range(3)
_FENCE_ALL = FENCE_DEVICE | FENCE_GROUPSHARED

HLSL_ROWS = {
    "llvm.fabs": direct(_UNARY, Op.FAbs),
    "llvm.sqrt": direct(_UNARY, Op.Sqrt),
    "llvm.sin": direct(_UNARY, Op.Sin),
    "llvm.cos": direct(_UNARY, Op.Cos),
    "llvm.tan": direct(_UNARY, Op.Tan),
    "llvm.asin": direct(_UNARY, Op.Asin),
    "llvm.acos": direct(_UNARY, Op.Acos),
    "llvm.atan": direct(_UNARY, Op.Atan),
    "llvm.atan2": Row(_BINARY, hlsl.atan2),
    "llvm.sinh": direct(_UNARY, Op.Hsin),
    "llvm.cosh": direct(_UNARY, Op.Hcos),
    "llvm.tanh": direct(_UNARY, Op.Htan),
    "llvm.exp2": direct(_UNARY, Op.Exp),
    "llvm.exp": Row(_UNARY, lambda e, x: e.op(Op.Exp, e.math("fmul", math.log2(math.e), x))),
    "llvm.log2": direct(_UNARY, Op.Log),
    "llvm.log": Row(_UNARY, lambda e, x: e.math("fmul", math.log(2), e.op(Op.Log, x))),
    "llvm.log10": Row(_UNARY, lambda e, x: e.math("fmul", math.log10(2), e.op(Op.Log, x))),
    "llvm.pow": Row(_BINARY, powers.power),
    "llvm.floor": direct(_UNARY, Op.Round_ni),
    "llvm.ceil": direct(_UNARY, Op.Round_pi),
    "llvm.trunc": direct(_UNARY, Op.Round_z),
    "llvm.roundeven": direct(_UNARY, Op.Round_ne),
    "llvm.maxnum": direct(_BINARY, Op.FMax),
    "llvm.minnum": direct(_BINARY, Op.FMin),
    "llvm.fmuladd": direct(_TERNARY, Op.FMad),
    "llvm.fma": direct(_TERNARY, Op.Fma),
    "llvm.abs": Row("I: I i1", lambda e, x, _: hlsl.magnitude(e, x)),
    "llvm.smax": direct("I: I I", Op.IMax),
    "llvm.smin": direct("I: I I", Op.IMin),
    "llvm.umax": direct("I: I I", Op.UMax),
    "llvm.umin": direct("I: I I", Op.UMin),
    "llvm.bitreverse": direct("I: I", Op.Bfrev),
    "llvm.ctpop": Row("I: I", hlsl.count_bits, op=Op.Countbits),
    "llvm.dx.frac": direct(_UNARY, Op.Frc),
    "llvm.dx.rsqrt": direct(_UNARY, Op.Rsqrt),
    "llvm.dx.saturate": direct(_UNARY, Op.Saturate),
    "llvm.dx.degrees": Row(_UNARY, lambda e, x: e.math("fmul", x, 180 / math.pi)),
    "llvm.dx.radians": Row(_UNARY, lambda e, x: e.math("fmul", x, math.pi / 180)),
    "llvm.dx.lerp": Row(_TERNARY, hlsl.lerp),
    "llvm.dx.step": Row(_BINARY, lambda e, edge, x: e.choose(e.compare("olt", x, edge), 0, 1)),
    "llvm.dx.sign": Row("<i32>: N", hlsl.sign),
    "llvm.dx.nclamp": Row(_TERNARY, hlsl.clamp(Op.FMax, Op.FMin)),
    "llvm.dx.sclamp": Row("I: I I I", hlsl.clamp(Op.IMax, Op.IMin)),
    "llvm.dx.uclamp": Row("I: I I I", hlsl.clamp(Op.UMax, Op.UMin)),
    "llvm.dx.isinf": Row("<i1>: F", lambda e, x: hlsl.classify(e, Op.IsInf, x)),
    "llvm.dx.isnan": Row("<i1>: F", lambda e, x: hlsl.classify(e, Op.IsNaN, x)),
    "llvm.dx.imad": direct("I: I I I", Op.IMad),
    "llvm.dx.umad": direct("I: I I I", Op.UMad),
    "llvm.dx.imul": with_members("I I: I I", Op.IMul),
    "llvm.dx.umul": with_members("I I: I I", Op.UMul),
    "llvm.dx.firstbitlow": direct("<i32>: I", Op.FirstbitLo),
    "llvm.dx.firstbituhigh": Row("<i32>: I", hlsl.first_bit_high(Op.FirstbitHi)),
    "llvm.dx.firstbitshigh": Row("<i32>: I", hlsl.first_bit_high(Op.FirstbitSHi)),
    "llvm.dx.asdouble": Row("<double>: I I", hlsl.make_double),
    "llvm.dx.splitdouble": Row("<i32> <i32>: F", hlsl.split_double),
    "llvm.dx.legacyf16tof32": Row("<float>: I", hlsl.half_bits_to_float),
    "llvm.dx.legacyf32tof16": Row("<i32>: F", hlsl.float_to_half_bits),
    "llvm.dx.all": Row("i1: N", hlsl.truth_of("and")),
    "llvm.dx.any": Row("i1: N", hlsl.truth_of("or")),
    "llvm.dx.fdot": Row("lane: F F", hlsl.dot),
    "llvm.dx.sdot": Row("lane: I I", hlsl.integer_dot(Op.IMad)),
    "llvm.dx.udot": Row("lane: I I", hlsl.integer_dot(Op.UMad)),
    "llvm.dx.dot2": direct("F:" + " F" * 4, Op.Dot2),
    "llvm.dx.dot3": direct("F:" + " F" * 6, Op.Dot3),
    "llvm.dx.dot4": direct("F:" + " F" * 8, Op.Dot4),
    "llvm.dx.dot2add": direct("float: float half half half half", Op.Dot2AddHalf),
    "llvm.dx.dot4add.i8packed": direct("i32: i32 i32 i32", Op.Dot4AddI8Packed),
    "llvm.dx.dot4add.u8packed": direct("i32: i32 i32 i32", Op.Dot4AddU8Packed),
    "llvm.dx.cross": Row(_BINARY, hlsl.cross, mixes_lanes=True),
    "llvm.dx.normalize": Row(_UNARY, hlsl.normalize, mixes_lanes=True),
    "llvm.dx.discard": direct("void: i1", Op.Discard),
    "llvm.dx.ddx.coarse": direct(_UNARY, Op.DerivCoarseX),
    "llvm.dx.ddy.coarse": direct(_UNARY, Op.DerivCoarseY),
    "llvm.dx.ddx.fine": direct(_UNARY, Op.DerivFineX),
    "llvm.dx.ddy.fine": direct(_UNARY, Op.DerivFineY),
    "llvm.dx.thread.id": direct("i32: i32", Op.ThreadId),
    "llvm.dx.group.id": direct("i32: i32", Op.GroupId),
    "llvm.dx.thread.id.in.group": direct("i32: i32", Op.ThreadIdInGroup),
    "llvm.dx.flattened.thread.id.in.group": direct("i32:", Op.FlattenedThreadIdInGroup),
    "llvm.dx.view.id": direct("i32:", Op.ViewID),
    "llvm.dx.coverage": direct("i32:", Op.Coverage),
    "llvm.dx.inner.coverage": direct("i32:", Op.InnerCoverage),
    "llvm.dx.sample.index": direct("i32:", Op.SampleIndex),
    "llvm.dx.start.vertex.location": direct("i32:", Op.StartVertexLocation),
    "llvm.dx.start.instance.location": direct("i32:", Op.StartInstanceLocation),
    **{
        f"llvm.dx.{memory}.memory.barrier{suffix}": direct("void:", Op.Barrier, fence | sync)
        for memory, fence in (
            ("group", FENCE_GROUPSHARED),
            ("device", FENCE_DEVICE),
            ("all", _FENCE_ALL),
        )
        for suffix, sync in (("", 0), (".with.group.sync", GROUP_SYNC))
    },
    "llvm.dx.wave.is.first.lane": direct("i1:", Op.WaveIsFirstLane),
    "llvm.dx.wave.getlaneindex": direct("i32:", Op.WaveGetLaneIndex),
    "llvm.dx.wave.get.lane.count": direct("i32:", Op.WaveGetLaneCount),
    "llvm.dx.wave.any": direct("i1: i1", Op.WaveAnyTrue),
    "llvm.dx.wave.all": direct("i1: i1", Op.WaveAllTrue),
    "llvm.dx.wave.all.equal": direct("<i1>: N", Op.WaveActiveAllEqual),
    "llvm.dx.wave.ballot": Row("any: i1", hlsl.ballot, mixes_lanes=True),
    "llvm.dx.wave.readlane": direct("N: N i32", Op.WaveReadLaneAt),
    "llvm.dx.wave.readlane.first": direct("N: N", Op.WaveReadLaneFirst),
    "llvm.dx.wave.active.countbits": direct("i32: i1", Op.WaveAllBitCount),
    "llvm.dx.wave.prefix.bit.count": direct("i32: i1", Op.WavePrefixBitCount),
    "llvm.dx.wave.reduce.sum": direct("N: N", Op.WaveActiveOp, _SUM, _SIGNED),
    "llvm.dx.wave.reduce.usum": direct("I: I", Op.WaveActiveOp, _SUM, _UNSIGNED),
    "llvm.dx.wave.product": direct("N: N", Op.WaveActiveOp, _PRODUCT, _SIGNED),
    "llvm.dx.wave.uproduct": direct("I: I", Op.WaveActiveOp, _PRODUCT, _UNSIGNED),
    "llvm.dx.wave.reduce.min": direct("N: N", Op.WaveActiveOp, _MIN, _SIGNED),
    "llvm.dx.wave.reduce.umin": direct("I: I", Op.WaveActiveOp, _MIN, _UNSIGNED),
    "llvm.dx.wave.reduce.max": direct("N: N", Op.WaveActiveOp, _MAX, _SIGNED),
    "llvm.dx.wave.reduce.umax": direct("I: I", Op.WaveActiveOp, _MAX, _UNSIGNED),
    "llvm.dx.wave.reduce.and": direct("I: I", Op.WaveActiveBit, _AND),
    "llvm.dx.wave.reduce.or": direct("I: I", Op.WaveActiveBit, _OR),
    "llvm.dx.wave.reduce.xor": direct("I: I", Op.WaveActiveBit, _XOR),
    "llvm.dx.wave.prefix.sum": direct("N: N", Op.WavePrefixOp, _SUM, _SIGNED),
    "llvm.dx.wave.prefix.usum": direct("I: I", Op.WavePrefixOp, _SUM, _UNSIGNED),
    "llvm.dx.wave.prefix.product": direct("N: N", Op.WavePrefixOp, _PRODUCT, _SIGNED),
    "llvm.dx.wave.prefix.uproduct": direct("I: I", Op.WavePrefixOp, _PRODUCT, _UNSIGNED),
    "llvm.dx.quad.read.across.x": direct("N: N", Op.QuadOp, _ACROSS_X),
    "llvm.dx.quad.read.across.y": direct("N: N", Op.QuadOp, _ACROSS_Y),
    "llvm.dx.quad.read.across.diagonal": direct("N: N", Op.QuadOp, _ACROSS_DIAGONAL),
}


def row_of(intrinsic: str) -> Row | None:
    """The row for a name without type suffixes. The rarer tables load on demand."""
    if intrinsic in HLSL_ROWS or intrinsic.startswith("llvm.dx."):
        return HLSL_ROWS.get(intrinsic)
    from dxpass.rewrite.expansions import float_intrinsics, integer_intrinsics, vector_intrinsics

    tables = (float_intrinsics.ROWS, integer_intrinsics.ROWS, vector_intrinsics.ROWS)
    return next((table[intrinsic] for table in tables if intrinsic in table), None)
