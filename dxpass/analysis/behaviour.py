"""How freely an instruction may be shared or dropped."""

from __future__ import annotations

from dxpass.analysis.pointers import base_of
from dxpass.dxil.enums import CBUFFER_ADDRSPACE
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.effects import has_side_effects, is_lane_dependent, is_pure
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Function, GlobalVariable
from dxpass.ir.opcodes import PURE, TERMINATORS
from dxpass.ir.values import Value

# Equal operands give equal results: anywhere, or until something acts.
TIMELESS, READS = range(2)
# It is never shared, but goes if unused.
UNIQUE = 2
# It always stays. Only what acts may change memory.
STAYS, ACTS = range(3, 5)

# These are `readonly`, but read nothing that a shader can write.
_TIMELESS_OPS = (
    *(Op.CreateHandle, Op.CreateHandleForLib, Op.CBufferLoad, Op.CBufferLoadLegacy),
    *(Op.GetDimensions, Op.CheckAccessFullyMapped),
)
BY_OPCODE = {
    **dict.fromkeys(PURE, TIMELESS),
    **dict.fromkeys(("phi", "alloca"), UNIQUE),
    **dict.fromkeys(TERMINATORS, STAYS),
}


class Behaviours:
    """For instructions whose opcode is not in BY_OPCODE. It works out each callee's once."""

    def __init__(self) -> None:
        self._calls: dict[tuple[Function, Value | None], int] = {}

    def of(self, inst: Instruction) -> int:
        callee = inst.callee
        if callee is None:
            return _load_behaviour(inst) if inst.opcode == "load" and not inst.flags else ACTS
        # One declaration serves several DXIL operations, which the first operand tells apart.
        key = (callee, None if callee.intrinsic or not inst.operands else inst.operands[0])
        known = self._calls.get(key)
        if known is None:
            known = self._calls[key] = _call_behaviour(inst)
        return known


def _load_behaviour(load: Instruction) -> int:
    base = base_of(load.operands[0])
    if isinstance(base, GlobalVariable) and (
        base.is_constant or base.type.addrspace == CBUFFER_ADDRSPACE
    ):
        return TIMELESS
    return READS


def _call_behaviour(call: Instruction) -> int:
    if has_side_effects(call):
        return STAYS if is_debug_intrinsic(call.intrinsic) else ACTS
    if is_lane_dependent(call):
        return UNIQUE
    return TIMELESS if is_pure(call) or op_of(call) in _TIMELESS_OPS else READS
