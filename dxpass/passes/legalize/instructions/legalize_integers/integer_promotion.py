"""Computes narrow and odd integers in 32 or 64 bits."""

from __future__ import annotations

from collections.abc import Collection

from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.ir.constants import (
    Constant,
    ConstantExpr,
    ConstantInt,
    Undef,
    const_aggregate,
    const_int,
    constant_members,
    zero,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.opcodes import INTEGER_BINARY, SHIFTS
from dxpass.ir.types import FLOAT, HALF, I32, I64, Type, scalar_bits, shaped_like
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter
from dxpass.rewrite.splitting.splitter import reachable_instructions

# How an instruction must see its operands' spare bits: as zeros, or as copies of the sign.
_UNSIGNED = frozenset({"udiv", "urem", "lshr", "uitofp", "zext", "switch"})
_SIGNED = frozenset({"sdiv", "srem", "ashr", "sitofp", "sext"})
# The spare bits of their result are zero if those of all their integer operands are.
_BITWISE = frozenset({"or", "xor", "select", "freeze"})
_LANE_MOVES = frozenset({"extractelement", "insertelement", "shufflevector"})
_RESIZES = ("trunc", "zext", "sext")
_CONVERSIONS = frozenset({"uitofp", "sitofp", "fptoui", "fptosi"})
_PROMOTABLE = INTEGER_BINARY | _BITWISE | _LANE_MOVES | _CONVERSIONS | {"icmp", "switch"}


def promote_integers(function: Function, illegal: Collection[Type]) -> int:
    """Rewrite every instruction that gives or reads these types, and tell how many there were."""
    if any(scalar_bits(type) > 64 for type in illegal):
        from dxpass.passes.legalize.instructions.legalize_integers.long_integers import (
            split_long_integers,
        )

        split_long_integers(function)
    return _Promotion(function, illegal).run()


class _Promotion:
    """A promoted value's spare bits are arbitrary unless it is in `clean`, where they are zero."""

    def __init__(self, function: Function, illegal: Collection[Type]) -> None:
        self.function = function
        self.illegal = illegal
        self.target = target_of(function.module)
        self.promoted: dict[Value, Value] = {}
        self.clean: set[Value] = set()

    def run(self) -> int:
        self._widen_operations()
        doomed = [inst for inst in reachable_instructions(self.function) if self._is_affected(inst)]
        phis = []
        for inst in doomed:
            e = Emitter(inst, self.target)
            if inst.opcode == "phi":
                made = e.insert(Instruction("phi", self._wide(inst.type)), inst.name)
                phis.append((inst, made))
                result: Value = made
            else:
                result = self._promote(e, inst)
            if inst.type.scalar in self.illegal:
                self.promoted[inst] = result
            elif result is not inst:
                inst.replace_uses_with(result)
        for old, new in phis:
            new.set_incoming([(self._raw(value, old), block) for value, block in old.incoming])
        for inst in doomed:
            if inst.opcode != "switch":
                inst.set_operands(())
        for inst in doomed:
            if inst.opcode != "switch":
                inst.erase()
        return len(doomed)

    def _widen_operations(self) -> None:
        callees = []
        for call in self.function.instructions():
            op = op_of(call)
            is_narrow = len(call.operands) > 1 and call.operands[1].type.scalar in self.illegal
            if op is not None and is_narrow and op.parameters[0].type == "$o":
                callees.append(call.callee)
                e = Emitter(call, self.target)
                e.finish(e.widened(op, *call.operands[1:]))
        self.function.module.erase_uncalled(callees)

    def _is_affected(self, inst: Instruction) -> bool:
        if inst.type.scalar in self.illegal:
            return True
        # Operations take constants of type i8.
        return any(
            operand.type.scalar in self.illegal
            and not (inst.callee is not None and isinstance(operand, Constant))
            for operand in inst.operands
        )

    def _wide(self, type: Type) -> Type:
        if type.scalar not in self.illegal:
            return type
        return shaped_like(type, I32 if scalar_bits(type) < 32 else I64)

    def _constant(self, constant: Constant, *, signed: bool = False) -> Constant:
        wide = self._wide(constant.type)
        if isinstance(constant, ConstantInt):
            return const_int(wide, constant.signed if signed else constant.value)
        if isinstance(constant, Undef):
            return zero(wide)
        lanes = constant_members(constant)
        return const_aggregate(wide, [self._constant(lane, signed=signed) for lane in lanes])

    def _raw(self, value: Value, user: Instruction) -> Value:
        if value.type.scalar not in self.illegal:
            return value
        if isinstance(value, Constant) and not isinstance(value, ConstantExpr):
            return self._constant(value)
        if value not in self.promoted:
            raise error_at(user, f"DXIL has no {value.type}: give the argument 16, 32 or 64 bits")
        return self.promoted[value]

    def _is_clean(self, value: Value) -> bool:
        is_legal = value.type.scalar not in self.illegal
        return is_legal or isinstance(value, Constant) or value in self.clean

    def _unsigned(self, e: Emitter, value: Value) -> Value:
        raw = self._raw(value, e.source)
        mask = (1 << scalar_bits(value.type)) - 1
        return raw if self._is_clean(value) else e.math("and", raw, mask)

    def _signed(self, e: Emitter, value: Value) -> Value:
        raw = self._raw(value, e.source)
        if raw is value:
            return raw
        if isinstance(value, Constant):
            return self._constant(value, signed=True)
        spare = scalar_bits(raw.type) - scalar_bits(value.type)
        return e.math("ashr", e.math("shl", raw, spare), spare)

    def _operands(self, e: Emitter, inst: Instruction) -> list[Value]:
        opcode = inst.opcode
        is_signed = opcode in _SIGNED or inst.predicate.startswith("s")
        found = []
        for index, operand in enumerate(inst.operands):
            is_count = index > 0 and (opcode in SHIFTS or opcode == "extractelement")
            is_count |= index == 2 and opcode == "insertelement"
            if is_signed and not is_count:
                found.append(self._signed(e, operand))
            elif is_count or opcode in _UNSIGNED or opcode == "icmp":
                found.append(self._unsigned(e, operand))
            else:
                found.append(self._raw(operand, inst))
        return found

    def _promote(self, e: Emitter, inst: Instruction) -> Value:
        opcode, wide = inst.opcode, self._wide(inst.type)
        if opcode == "bitcast":
            return self._bitcast(e, inst)
        if opcode not in _PROMOTABLE and opcode not in _RESIZES:
            type = next(v.type for v in (inst, *inst.operands) if v.type.scalar in self.illegal)
            raise error_at(inst, f"DXIL has no {type}, and this `{opcode}` cannot do without it")
        operands = self._operands(e, inst)
        if opcode == "switch":
            inst.set_operands(operands)
            return inst
        clean = [self._is_clean(operand) for operand in inst.operands]
        if (
            opcode in ("zext", "udiv", "urem", "lshr")
            or (opcode == "and" and any(clean))
            or (opcode in _BITWISE | _LANE_MOVES and all(clean))
        ):
            self.clean.add(inst)
        if opcode in _RESIZES:
            return e.resize(operands[0], wide, signed=opcode == "sext")
        made = inst.clone(operands, wide)
        # A promise not to overflow says nothing about the spare bits.
        made.flags = ()
        return e.insert(made, inst.name)

    def _bitcast(self, e: Emitter, inst: Instruction) -> Value:
        """Only `half` has the size of a promoted integer. Without native 16 bits it has no bits."""
        value = inst.operands[0]
        if value.type.lanes == inst.type.lanes and inst.type.scalar is HALF:
            return e.convert("fptrunc", e.op(Op.LegacyF16ToF32, self._unsigned(e, value)), HALF)
        if value.type.lanes == inst.type.lanes and value.type.scalar is HALF:
            return e.op(Op.LegacyF32ToF16, e.convert("fpext", value, FLOAT))
        if value.type is inst.type:
            return self._raw(value, inst)
        raise error_at(inst, "this bitcast regroups bits into narrow integers; run split-vectors")
