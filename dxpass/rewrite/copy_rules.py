"""What the validator allows a pass that copies code."""

from __future__ import annotations

from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.families import ONCE_ONLY
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import CONVERGENCE_TOKENS
from dxpass.ir.types import I8, scalar_bits


def may_copy(inst: Instruction) -> bool:
    """Whether valid code stays valid if a copy of the instruction runs after it.

    A mesh's counts are set by one call, a node's record is completed once, and a convergence token
    names its loop. Whether a copy changes which threads run together is the caller's to judge.
    """
    op = op_of(inst)
    if op is Op.OutputComplete:
        # A record that is allocated in the same block is a new one in each copy.
        record = op.arg(inst, "output")
        while op_of(record) is Op.AnnotateNodeRecordHandle and isinstance(record, Instruction):
            record = record.operands[1]
        return isinstance(record, Instruction) and record.block is inst.block
    return op not in ONCE_ONLY and not inst.intrinsic.startswith(CONVERGENCE_TOKENS)


def may_merge(inst: Instruction) -> bool:
    """Whether its users may be given a phi of its copies, as `repair_ssa` would do.

    DXIL has no phis of handles, of groupshared pointers, of the structs that operations give, or
    of a load's status.
    """
    is_status = any(op_of(user) is Op.CheckAccessFullyMapped for user in inst.users)
    return scalar_bits(inst.type) > 0 and inst.type is not I8 and not is_status
