"""`!dx.counters`: the instruction statistics that Direct3D's reflection reports."""

from collections import Counter
from collections.abc import Iterator

from dxpass.analysis.pointers import Bases
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.model.records import Record
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.families import NEWER_BARRIERS
from dxpass.dxil.operations.info import OpInfo
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.layout import DataLayout
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType
from dxpass.ir.values import Value

# The instructions and operations that each counter counts.
_COUNTED: dict[str, tuple[str | OpInfo, ...]] = {
    "atomic": (
        *("cmpxchg", "atomicrmw"),
        *(Op.BufferUpdateCounter, Op.AtomicBinOp, Op.AtomicCompareExchange),
    ),
    "barrier": (Op.Barrier, *NEWER_BARRIERS),
    "fence": ("fence",),
    "floats": (
        *("fadd", "fsub", "fmul", "fdiv", "frem", "fcmp", "fptoui", "fptosi", "uitofp", "sitofp"),
        *("fptrunc", "fpext"),
        *(Op.FAbs, Op.Saturate, Op.IsNaN, Op.IsInf, Op.IsFinite, Op.IsNormal, Op.Cos, Op.Sin),
        *(Op.Tan, Op.Acos, Op.Asin, Op.Atan, Op.Hcos, Op.Hsin, Op.Htan, Op.Exp, Op.Frc, Op.Log),
        *(Op.Sqrt, Op.Rsqrt, Op.Round_ne, Op.Round_ni, Op.Round_pi, Op.Round_z, Op.FMax, Op.FMin),
        *(Op.Fma, Op.Dot2, Op.Dot3, Op.Dot4, Op.Dot2AddHalf, Op.FDot),
    ),
    "gs_cut": (Op.CutStream, Op.EmitThenCutStream),
    "gs_emit": (Op.EmitStream, Op.EmitThenCutStream),
    "ints": (
        *("add", "sub", "mul", "sdiv", "srem", "ashr", "trunc", "sext", "icmp"),
        *(Op.IMax, Op.IMin, Op.IMul, Op.IMad, Op.Ibfe, Op.Dot4AddI8Packed, Op.VectorReduceAnd),
        Op.VectorReduceOr,
    ),
    "sig_ld": (Op.LoadInput, Op.LoadOutputControlPoint, Op.LoadPatchConstant),
    "sig_st": (
        *(Op.StoreOutput, Op.StorePatchConstant),
        *(Op.StoreVertexOutput, Op.StorePrimitiveOutput),
    ),
    "tex_bias": (Op.SampleBias,),
    "tex_cmp": (
        *(Op.SampleCmp, Op.SampleCmpLevelZero, Op.TextureGatherCmp, Op.SampleCmpLevel),
        *(Op.SampleCmpGrad, Op.SampleCmpBias),
    ),
    "tex_grad": (Op.SampleGrad,),
    "tex_load": (Op.TextureLoad, Op.BufferLoad, Op.RawBufferLoad, Op.RawBufferVectorLoad),
    "tex_norm": (Op.Sample, Op.SampleLevel, Op.TextureGather, Op.TextureGatherRaw),
    "tex_store": (
        *(Op.TextureStore, Op.BufferStore, Op.RawBufferStore, Op.WriteSamplerFeedback),
        *(Op.WriteSamplerFeedbackBias, Op.WriteSamplerFeedbackLevel, Op.WriteSamplerFeedbackGrad),
        *(Op.TextureStoreSample, Op.RawBufferVectorStore),
    ),
    "uints": (
        *("udiv", "urem", "shl", "lshr", "and", "or", "xor", "zext"),
        *(Op.Bfrev, Op.Countbits, Op.FirstbitLo, Op.FirstbitHi, Op.FirstbitSHi, Op.UMax, Op.UMin),
        *(Op.UMul, Op.UDiv, Op.UAddc, Op.USubb, Op.UMad, Op.Msad, Op.Ubfe, Op.Bfi),
        *(Op.Dot4AddU8Packed, Op.VectorReduceAnd, Op.VectorReduceOr),
    ),
}


def instruction_counters(module: Module) -> MDNode:
    counts = sorted(instruction_counts(module).items())
    return md_tuple(*[item for pair in counts if pair[1] for item in pair])


def instruction_counts(module: Module) -> Counter[str]:
    """From the code. The module of a STAT part has none, and states its counts."""
    if not module.definitions() and (stated := Record.named(module, "dx.counters")):
        return Counter({stated.text(at): stated.number(at + 1) for at in range(0, len(stated), 2)})
    code = [
        inst
        for function in module.definitions()
        for inst in function.instructions()
        if not is_debug_intrinsic(inst.intrinsic)
    ]
    seen = Counter([op_of(inst) or inst.opcode for inst in code])
    counts = Counter({name: sum(seen[key] for key in keys) for name, keys in _COUNTED.items()})
    counts["insts"] = len(code)
    counts["branches"] = sum(inst.opcode == "br" and len(inst.targets) > 1 for inst in code)
    layout = DataLayout.of(module)
    places: dict[Value, str] = {}
    for place, array in _arrays(module, code):
        if isinstance(array.value_type, ArrayType):
            counts[f"array_{place}_bytes"] += layout.size_of(array.value_type)
            places[array] = place
    bases = Bases()
    for inst in code:
        if inst.opcode in ("load", "store") and (where := places.get(bases.of(inst.operands[-1]))):
            counts[f"array_{where}_ldst"] += 1
    return counts


def _arrays(
    module: Module, code: list[Instruction]
) -> Iterator[tuple[str, GlobalVariable | Instruction]]:
    for variable in module.variables.values():
        if variable.type.addrspace == GROUPSHARED_ADDRSPACE:
            yield "tgsm", variable
        elif variable.linkage == "internal" and not variable.is_constant:
            yield "static", variable
    yield from (("local", inst) for inst in code if inst.opcode == "alloca")
