"""Sorts a module's operation calls into those that are sound and those that are not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.target import NEWEST_RELEASED_MODEL, Target, version_text
from dxpass.dxil.operations.info import OpInfo
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function, Module
from dxpass.ir.values import Value
from dxpass.validate.op_calls import (
    FIRST_EXPERIMENTAL,
    Call,
    Expected,
    expected_function,
    is_operation,
    opcode_of,
    operation,
    same_type,
)
from dxpass.validate.rule import Fault

_Breaches = Iterator[tuple[str, str]]
# The operation if the call is sound, and the rules that the call breaks.
_Verdict = tuple[OpInfo | None, list[tuple[str, str]]]


class OpUses:
    """`sound` has the calls whose operands can be trusted to be the operation's, in layout order.

    `recognized` has each function that DXC's validator takes for an operation's, with that
    operation's callee. It goes by the function's last call alone.
    """

    def __init__(
        self,
        module: Module,
        target: Target,
        stage_of: Callable[[Function], Stage],
        *,
        min_precision: bool,
    ) -> None:
        self._module = module
        self._target = target
        self._min_precision = min_precision
        self._expected: dict[tuple[OpInfo, Function], Expected] = {}
        self.faults: list[Fault] = []
        self.sound: list[Call] = []
        self.by_op: dict[OpInfo, list[Call]] = defaultdict(list)
        self.unsound: list[Instruction] = []
        self.recognized: dict[Function, str] = {}
        callees = {function for function in module.functions.values() if is_operation(function)}
        found = [
            (inst, inst.callee)
            for function in module.definitions()
            for inst in inventory_of(function).calls
            if inst.callee is not None and inst.callee in callees
        ]
        for callee, last in {callee: inst for inst, callee in found}.items():
            self._recognize(callee, last)
        stages = {function: stage_of(function) for function in module.definitions()}
        # The verdict on a call follows from its opcode, its callee and its stage.
        verdicts: dict[tuple[Value, Function, Stage], _Verdict] = {}
        for inst, callee in found:
            stage = stages[inst.function]
            kind = inst.operands[0], callee, stage
            if kind not in verdicts:
                verdicts[kind] = self._judge(opcode_of(inst), callee, stage)
            op, breaches = verdicts[kind]
            if op is None:
                self.unsound.append(inst)
            else:
                self.sound.append(call := Call(inst, op, stage))
                self.by_op[op].append(call)
            if breaches:
                self.faults += [(*breach, inst) for breach in breaches]

    def _expect(self, op: OpInfo, callee: Function) -> Expected:
        if (op, callee) not in self._expected:
            expected = expected_function(op, callee, min_precision=self._min_precision)
            self._expected[op, callee] = expected
        return self._expected[op, callee]

    def _recognize(self, callee: Function, last: Instruction) -> None:
        op = operation(opcode_of(last), callee)
        if op is None:
            return
        expected = self._expect(op, callee)
        function = self._module.functions.get(expected.name)
        if function is not None and same_type(expected.type, function):
            self.recognized[function] = op.function
        elif expected.name and function is None and not expected.legal:
            self.faults.append((*_undeclared(op, expected), last))

    def _judge(self, code: int | None, callee: Function, stage: Stage) -> _Verdict:
        op = operation(code, callee)
        breaches = list(self._opcode_breaches(code, op))
        if op is None or breaches:
            return None, breaches
        fatal = list(self._type_breaches(op, callee)) or list(self._stage_breaches(op, stage))
        return None if fatal else op, [*fatal, *self._name_breaches(op, callee)]

    def _opcode_breaches(self, code: int | None, op: OpInfo | None) -> _Breaches:
        if code is None:
            yield "Instr.OpConst", "the first operand is the opcode; make it a constant"
        elif op is None:
            yield "Instr.IllegalDXILOpCode", f"no DXIL operation has opcode {code}; correct it"
        elif code >= FIRST_EXPERIMENTAL and self._target.model <= NEWEST_RELEASED_MODEL:
            yield (
                "Instr.ExpDXILOpCodeRequiresExpSM",
                f"{op} is experimental; target shader model {version_text(op.min_model)}",
            )

    def _type_breaches(self, op: OpInfo, callee: Function) -> _Breaches:
        expected = self._expect(op, callee)
        declared = self._module.functions.get(expected.name)
        if not expected.legal:
            yield "Instr.Oload", f"{op} has no overload for {callee.value_type}; convert the values"
        elif declared is not None and not same_type(expected.type, declared):
            yield "Instr.Oload", f"declare @{expected.name} as {expected.type}"
        elif not same_type(expected.type, callee):
            yield "Instr.CallOload", f"{op} takes other types; call it as {expected.type}"

    def _stage_breaches(self, op: OpInfo, stage: Stage) -> _Breaches:
        if stage not in op.stages:
            stages = ", ".join(other.name for other in sorted(op.stages))
            yield "Sm.Opcode", f"{op} cannot run in {stage.name} code; move it to: {stages}"
        elif self._target.model < op.min_model:
            yield (
                "Sm.Opcode",
                f"{op} is not in {self._target.profile}; "
                f"target shader model {version_text(op.min_model)} or later",
            )

    def _name_breaches(self, op: OpInfo, callee: Function) -> _Breaches:
        expected = self._expect(op, callee)
        if expected.legal and expected.name not in self._module.functions:
            yield _undeclared(op, expected)
        if self.recognized.get(callee) == op.function:
            return
        if expected.name == callee.name and same_type(expected.type, callee):
            cure = "its last call has another opcode; correct that call"
        else:
            cure = f"call a function @dx.op.{op.function} with the operation's own types"
        yield "Instr.IllegalDXILOpFunction", f"@{callee.name} does not stand for {op}: {cure}"


def _undeclared(op: OpInfo, expected: Expected) -> tuple[str, str]:
    """DXC's validator declares the missing function itself, and then finds it unused."""
    return "Decl.UsedExternalFunction", f"{op} needs @{expected.name}; declare and call that"
