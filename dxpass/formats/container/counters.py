"""`!dx.counters`: the instruction statistics that Direct3D's reflection reports."""

from collections import Counter
from collections.abc import Iterator

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.ops import op_of
from dxpass.ir.constants import ConstantExpr
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType
from dxpass.ir.values import Value

# What each counter counts: LLVM's instructions by name, DXIL's operations by number.
_COUNTED: dict[str, tuple[str | int, ...]] = {
    "atomic": ("cmpxchg", "atomicrmw", 70, 78, 79),
    "barrier": (80, 244, 245, 246),
    "fence": ("fence",),
    "floats": (
        *("fadd", "fsub", "fmul", "fdiv", "frem", "fcmp"),
        *("fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext"),
        *(*range(6, 30), 35, 36, 47, 54, 55, 56, 162, 311),
    ),
    "gs_cut": (98, 99),
    "gs_emit": (97, 99),
    "ints": (
        *("add", "sub", "mul", "sdiv", "srem", "ashr", "trunc", "sext", "icmp"),
        *(37, 38, 41, 48, 51, 163, 309, 310),
    ),
    "sig_ld": (4, 103, 104),
    "sig_st": (5, 106, 171, 172),
    "tex_bias": (61,),
    "tex_cmp": (64, 65, 74, 224, 254, 255),
    "tex_grad": (63,),
    "tex_load": (66, 68, 139, 303),
    "tex_norm": (60, 62, 73, 223),
    "tex_store": (67, 69, 140, 174, 175, 176, 177, 225, 304),
    "uints": (
        *("udiv", "urem", "shl", "lshr", "and", "or", "xor", "zext"),
        *(*range(30, 35), 39, 40, *range(42, 46), 49, 50, 52, 53, 164, 309, 310),
    ),
}
_DERIVES_POINTER = ("getelementptr", "bitcast", "addrspacecast")


def instruction_counters(module: Module) -> MDNode:
    code = [
        inst
        for function in module.definitions()
        for inst in function.instructions()
        if not inst.intrinsic.startswith("llvm.dbg.")
    ]
    seen = Counter([op.code if (op := op_of(inst)) else inst.opcode for inst in code])
    counts = Counter({name: sum(seen[key] for key in keys) for name, keys in _COUNTED.items()})
    counts["insts"] = len(code)
    counts["branches"] = sum(inst.opcode == "br" and len(inst.targets) > 1 for inst in code)
    layout = DataLayout.of(module)
    places: dict[Value, str | None] = {}
    for place, array in _arrays(module, code):
        if isinstance(array.value_type, ArrayType):
            counts[f"array_{place}_bytes"] += layout.size_of(array.value_type)
            places[array] = place
    for inst in code:
        if inst.opcode in ("load", "store") and (where := _place(inst.operands[-1], places)):
            counts[f"array_{where}_ldst"] += 1
    return md_tuple(*[item for pair in sorted(counts.items()) if pair[1] for item in pair])


def _arrays(
    module: Module, code: list[Instruction]
) -> Iterator[tuple[str, GlobalVariable | Instruction]]:
    for variable in module.variables.values():
        if variable.type.addrspace == GROUPSHARED_ADDRSPACE:
            yield "tgsm", variable
        elif variable.linkage == "internal" and not variable.is_constant:
            yield "static", variable
    yield from (("local", inst) for inst in code if inst.opcode == "alloca")


def _place(pointer: Value, places: dict[Value, str | None]) -> str | None:
    """Where the array is that the pointer leads into. `places` remembers each step."""
    steps = []
    while pointer not in places and isinstance(pointer, Instruction | ConstantExpr):
        if pointer.opcode not in _DERIVES_POINTER:
            break
        steps.append(pointer)
        places[pointer] = None
        pointer = pointer.operands[0]
    places.update(dict.fromkeys(steps, places.get(pointer)))
    return places.get(pointer)
