"""The pass that rewrites the instructions and operands that DXIL lacks."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.effects import MAY_BE_UNDEFINED
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef, const_number, int_value, is_zero, zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function
from dxpass.ir.types import VOID, ArrayType, PointerType, StructType
from dxpass.ir.values import Value

_WHOLE_VALUE_OPCODES = ("phi", "select", "freeze", "load", "store")


@function_pass("legalize-instructions")
def legalize_instructions(function: Function, cx: Context) -> None:
    """Rewrite the instructions that LLVM 3.7 lacks or the validator refuses.

    They are `fneg`, `freeze`, `unreachable`, struct and array values, division by a constant
    zero, and reads of undefined values, which become zero.
    """
    if _moves_aggregates(function):
        from dxpass.rewrite.splitting.aggregate_splitter import split_aggregates

        cx.count("aggregate instructions split", split_aggregates(function))
    rewritten = inventory_of(function).having(*_REWRITES)
    ends = [inst.parent for inst in rewritten if inst.opcode == "unreachable"]
    for inst in rewritten:
        _REWRITES[inst.opcode](inst, cx)
    if orphans := [end for end in ends if not end.users and end is not function.blocks[0]]:
        function.erase_blocks(orphans)
    found = inventory_of(function)
    has_undef = any(isinstance(leaf, Undef) for leaf in found.other_leaves)
    for inst in found.instructions if has_undef else found.calls:
        for operand in inst.operands:
            if isinstance(operand, Undef):
                _define_operands(inst, cx)
                break


def _moves_aggregates(function: Function) -> bool:
    found, is_modern = inventory_of(function), not function.module.typed_pointers
    if "insertvalue" in found.opcodes:
        return True
    types = set()
    for inst in found.having("extractvalue", *(_WHOLE_VALUE_OPCODES if is_modern else ())):
        if inst.opcode != "extractvalue":
            types.add(inst.operands[0].type if inst.opcode == "store" else inst.type)
            continue
        whole = inst.operands[0]
        if not (isinstance(whole, Instruction) and whole.opcode in ("call", "cmpxchg")):
            return True
    return any(isinstance(type, StructType | ArrayType) for type in types)


def _negate(inst: Instruction, cx: Context) -> None:
    negative_zero = const_number(inst.type, -0.0)
    made = Builder.before(inst).binary("fsub", negative_zero, inst.operands[0], inst.flags)
    made.update(name=inst.name, metadata=inst.metadata)
    inst.replace_with(made)
    cx.count("negations rewritten")


def _freeze(inst: Instruction, cx: Context) -> None:
    """DXIL has no poison, so only an undefined constant needs a value chosen for it."""
    value = inst.operands[0]
    inst.replace_with(zero(inst.type) if isinstance(value, Undef) else value)
    cx.count("freezes removed")


def _divide(inst: Instruction, cx: Context) -> None:
    """LLVM leaves the result open. Direct3D gives all ones."""
    if is_zero(inst.operands[1]) or isinstance(inst.operands[1], Undef):
        inst.replace_with(const_number(inst.type, -1))
        cx.count("divisions by zero removed")


def _unreachable(inst: Instruction, cx: Context) -> None:
    op = op_of(inst.prev) if inst.prev is not None else None
    if op is not None and op.effect == "nr":
        return
    block, function = inst.parent, inst.function
    if inst.prev is None:
        for switch in [user for user in block.users if user.opcode == "switch"]:
            if switch.targets[0] is block and len(switch.targets) > 1:
                switch.set_operands(switch.operands[:-1])
                switch.set_targets((switch.targets[-1], *switch.targets[1:-1]))
    cx.count("unreachable ends removed")
    result = function.value_type.result
    builder = Builder(block, None, inst)
    inst.erase()
    builder.ret(None if result is VOID else zero(result))


def _refuse(inst: Instruction, cx: Context) -> None:
    cx.error(inst, _REFUSALS[inst.opcode])


def _define_operands(inst: Instruction, cx: Context) -> None:
    if inst.opcode == "phi":
        return
    if inst.opcode == "call":
        needed = _stored_operands(inst)
    else:
        exempt = MAY_BE_UNDEFINED.get(inst.opcode)
        needed = [index for index in range(len(inst.operands)) if index != exempt]
    operands: list[Value] = list(inst.operands)
    for index in needed:
        type = operands[index].type
        if isinstance(operands[index], Undef) and not isinstance(type, PointerType):
            operands[index] = zero(type)
            cx.count("undefined operands made zero")
    if tuple(operands) != inst.operands:
        inst.set_operands(operands)


def _stored_operands(call: Instruction) -> list[int]:
    """The values that an operation writes to a resource."""
    op = op_of(call)
    if op is None or "value0" not in op.positions:
        return []
    mask = int_value(op.arg(call, "mask")) or 0 if "mask" in op.positions else 1
    return [op.positions["value0"] + lane for lane in range(4) if mask >> lane & 1]


_REFUSALS = {
    "ptrtoint": "DXIL cannot turn a pointer into an integer",
    "inttoptr": "DXIL cannot turn an integer into a pointer",
    "insertvalue": "DXIL cannot pass a struct or array as a value; pass a pointer to it",
}
_REWRITES = {
    "fneg": _negate,
    "freeze": _freeze,
    "udiv": _divide,
    "sdiv": _divide,
    "unreachable": _unreachable,
    **dict.fromkeys(_REFUSALS, _refuse),
}
