"""Operations that need all the threads of a group or quad, in code that only some of them reach."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.divergence import Scope, uniformity
from dxpass.analysis.divergence.launches import launches
from dxpass.analysis.pointers import variable_behind
from dxpass.core.context import Context
from dxpass.dxil.enums import CBUFFER_ADDRSPACE
from dxpass.dxil.operations.barriers import GROUP_SYNC
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.dxil.operations.traits import Trait
from dxpass.ir.constants import Constant, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import FloatType
from dxpass.ir.values import Value
from dxpass.validate.lint.findings import Finding, live_operations

_SWIZZLES = ("extractvalue", "extractelement", "insertelement", "shufflevector")
_COORDINATES = ("value", *[f"{name}{axis}" for name in ("coord", "c") for axis in range(4)])


def divergent_barriers(module: Module, cx: Context) -> Iterator[Finding]:
    facts = cx.get(uniformity, module).evident
    for call, op in live_operations(module, cx):
        if Trait.barrier in op.traits and _waits_for_the_group(call):
            threads = cx.get(launches, module).threads[call.function]
            is_one_wave = threads.group_size is not None and threads.group_size <= threads.wave
            if not facts.is_uniform(call.parent, Scope.WAVE if is_one_wave else Scope.GROUP):
                message = (
                    "only some threads of a group may reach this barrier, which waits for all; "
                    "move it out of the divergent code"
                )
                yield Finding(call, message, call.parent)


def divergent_derivatives(module: Module, cx: Context) -> Iterator[Finding]:
    facts = cx.get(uniformity, module).evident
    for call, op in live_operations(module, cx):
        if Trait.gradient not in op.traits or facts.is_uniform(call.parent, Scope.QUAD):
            continue
        if all(map(_exists_in_every_lane, _differentiated(call, op))):
            continue
        what, advice = f"the derivatives that {op} takes are", ", or give it gradients or a level"
        if Trait.deriv in op.traits:
            what, advice = "this derivative is", ""
        message = (
            f"{what} undefined where only some lanes of a quad are active; "
            f"move it out of the divergent code{advice}"
        )
        yield Finding(call, message, call.parent)


def _waits_for_the_group(barrier: Instruction) -> bool:
    if barrier.intrinsic:
        return barrier.intrinsic.endswith(".with.group.sync")
    return bool((int_value(barrier.args[-1]) or 0) & GROUP_SYNC)


def _differentiated(call: Instruction, op: OpInfo) -> list[Value]:
    if op_of(call):
        return [op.arg(call, name) for name in _COORDINATES if name in op.positions]
    return [arg for arg in call.args if isinstance(arg.type.scalar, FloatType)][:1]


def _exists_in_every_lane(value: Value) -> bool:
    """Direct3D lets divergent code differentiate an input, or a constant at a fixed address."""
    pending, seen = [value], {value}
    while pending:
        part = pending.pop()
        if isinstance(part, Constant):
            continue
        if not isinstance(part, Instruction):
            return False
        if part.opcode in _SWIZZLES:
            pending += [operand for operand in part.operands if operand not in seen]
            seen.update(part.operands)
        elif not _is_fixed_read(part):
            return False
    return True


def _is_fixed_read(inst: Instruction) -> bool:
    if inst.opcode == "load":
        variable = variable_behind(inst.operands[0])
        is_cbuffer = variable is not None and variable.type.addrspace == CBUFFER_ADDRSPACE
        return is_cbuffer and isinstance(inst.operands[0], Constant)
    op = operation_behind(inst)
    is_cbuffer = op in (Op.CBufferLoad, Op.CBufferLoadLegacy)
    return op is Op.LoadInput or (is_cbuffer and isinstance(inst.args[-1], Constant))
