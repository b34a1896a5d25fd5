"""Prepares functions to run. Whatever the executor lacks is reported here, before anything runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from dxpass.analysis.handles import loaded_variable
from dxpass.analysis.loop_forest import loops
from dxpass.core.context import Context
from dxpass.dxil.linalg.matrix_types import is_matrix
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.operations.calls import Op, OpInfo, is_op_function, op_of
from dxpass.dxil.operations.types import cbuffer_return
from dxpass.execute.engine.denormals import with_flushing
from dxpass.execute.engine.handlers import adapted
from dxpass.execute.engine.instructions import MAKERS, Maker
from dxpass.execute.engine.lanes import WIDEST_INTEGER, is_object
from dxpass.execute.engine.layout import Layout
from dxpass.execute.engine.schedule import Schedule
from dxpass.execute.engine.threads import Handler
from dxpass.execute.ops.handle_ops import load_library_resource
from dxpass.ir.constants import Constant, int_value
from dxpass.ir.diagnostics import Diagnostic, DxpassError, error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import DEBUG_PREFIX
from dxpass.ir.limits import MAX_NESTING
from dxpass.ir.module import Block, Function, Module
from dxpass.ir.types import VOID, FunctionType, StructType, Type, scalar_bits
from dxpass.ir.values import Value

_IGNORED_INTRINSICS = (DEBUG_PREFIX, "llvm.lifetime.", "llvm.assume", "llvm.donothing")
_MATRIX_BYTES = 4096
# It gives the handler of an instruction back, or one that also watches it.
Check = Callable[[Instruction, Handler], Handler]


class Step(NamedTuple):
    """One instruction. `action` is a function's Code for a call.

    With `merges`, idle threads keep the value that they had. `last_uses` are values to forget.
    """

    inst: Instruction
    action: Handler | Code
    operands: tuple[Value, ...]
    merges: bool
    last_uses: list[Value]


class Edge(NamedTuple):
    """Threads that take it wait at `position`, and their `phis` take `values`."""

    position: int
    phis: list[Instruction]
    values: list[Value]


class BlockCode(NamedTuple):
    """`edges` follow the terminator's targets. `cases` finds a switch's edge by its value."""

    block: Block
    steps: list[Step]
    terminator: Instruction
    edges: list[Edge]
    cases: dict[int, Edge]


class Code(NamedTuple):
    """`blocks` is by position in the schedule. `height` is how deep calls nest, with this one."""

    function: Function
    blocks: list[BlockCode]
    constants: dict[Value, Any]
    height: int


class Program:
    """`operations` and `blocks` are those of the functions that were compiled.

    `thread_bytes` estimates the values that one thread holds at a time. `stand_in` makes the
    handler for a call of a function that has no body.
    """

    def __init__(
        self,
        module: Module,
        handlers: Mapping[OpInfo, Handler],
        checks: Sequence[Check] = (),
        stand_in: Maker | None = None,
    ) -> None:
        self.layout = Layout(module)
        self.operations: set[OpInfo] = set()
        self.blocks: list[Block] = []
        self._handlers, self._checks = handlers, checks
        self._stand_in = stand_in
        self._context = Context(module)
        self._sources: dict[Instruction, dict[Value, list[Block]]] = {}
        self._incoming: dict[Block, list[tuple[Instruction, dict[Block, Value]]]] = {}
        self.thread_bytes = 0
        self._resources = {found.variable: found for found in read_resources(module)}
        self._compiled: dict[Function, Code | None] = {}
        self._depth = 0
        self._problems: dict[str, Diagnostic] = {}

    def compile(self, function: Function) -> Code:
        code = self._compiled.get(function) or self._code(function)
        if self._problems:
            raise DxpassError(self._problems.values())
        return code

    def _code(self, function: Function) -> Code:
        self._compiled[function] = None
        self._depth += 1
        schedule, constants = Schedule(self._context.get(loops, function)), dict[Value, Any]()
        blocks = {
            block: self._block(block, schedule, constants)
            for block in dict.fromkeys(schedule.order)
        }
        self.blocks += blocks
        self._depth -= 1
        actions = [step.action for block in blocks.values() for step in block.steps]
        height = 1 + max([call.height for call in actions if isinstance(call, Code)], default=0)
        code = Code(function, [blocks[block] for block in schedule.order], constants, height)
        self._compiled[function] = code
        return code

    def _block(self, block: Block, schedule: Schedule, constants: dict[Value, Any]) -> BlockCode:
        steps = []
        for inst in block.instructions():
            if inst.callee is not None and inst.callee.name.startswith(_IGNORED_INTRINSICS):
                continue
            try:
                self._define_constants(inst, constants)
                if inst.opcode != "phi" and inst is not block.last:
                    users = [user for user in self._using_blocks(inst) if user is not block]
                    merges = any(schedule.can_rerun_before(block, user) for user in users)
                    operands = inst.operands[1:] if op_of(inst) else inst.operands
                    steps.append(Step(inst, self._action(inst, operands), operands, merges, []))
            except DxpassError as error:
                self._problems.setdefault(error.diagnostics[0].message, error.diagnostics[0])
        self._note_lifetimes(block, steps)
        terminator = block.terminator
        by_target = {
            target: self._edge(block, target, schedule) for target in set(block.successors)
        }
        edges = [by_target[target] for target in block.successors]
        labels = terminator.operands[1:] if terminator.opcode == "switch" else ()
        cases = {int_value(label) or 0: edge for label, edge in zip(labels, edges[1:])}
        return BlockCode(block, steps, terminator, edges, cases)

    def _edge(self, source: Block, target: Block, schedule: Schedule) -> Edge:
        if target not in self._incoming:
            self._incoming[target] = [
                (phi, dict(zip(phi.targets, phi.operands))) for phi in target.phis()
            ]
        phis = self._incoming[target]
        values = [by_source[source] for _, by_source in phis]
        return Edge(schedule.position(source, target), [phi for phi, _ in phis], values)

    def _using_blocks(self, inst: Instruction) -> Iterator[Block]:
        """A phi uses its value at the end of the block that the value comes from."""
        for user in inst.users:
            if user.opcode != "phi":
                yield user.parent
                continue
            if user not in self._sources:
                self._sources[user] = {}
                for value, source in user.incoming:
                    self._sources[user].setdefault(value, []).append(source)
            yield from self._sources[user][inst]

    def _define_constants(self, inst: Instruction, constants: dict[Value, Any]) -> None:
        for value in (inst, *inst.operands):
            if scalar_bits(value.type) > WIDEST_INTEGER:
                raise error_at(inst, f"the executor cannot compute with {value.type}")
            if isinstance(value, Constant) and value not in constants:
                constants[value] = self.layout.value(value, inst)

    def _action(self, inst: Instruction, operands: tuple[Value, ...]) -> Handler | Code:
        action = self._call(inst, inst.callee) if inst.callee else self._instruction(inst)
        if isinstance(action, Code):
            return action
        handler = with_flushing(inst, operands, action)
        for check in self._checks:
            handler = check(inst, handler)
        return handler

    def _instruction(self, inst: Instruction) -> Handler:
        if (symbol := loaded_variable(inst)) is not None and symbol in self._resources:
            return load_library_resource(inst, self._resources[symbol], self.layout)
        if inst.opcode not in MAKERS:
            raise error_at(inst, f"the executor cannot run the instruction '{inst.opcode}'")
        return MAKERS[inst.opcode](inst, self.layout)

    def _call(self, call: Instruction, callee: Function) -> Handler | Code:
        if op := op_of(call):
            self.operations.add(op)
            if (handler := self._handlers.get(op)) is None:
                raise error_at(call, f"the executor cannot run the operation {op}")
            if not _is_well_typed(op, callee.value_type):
                raise error_at(call, f"the operation {op} has no overload {callee.value_type}")
            return adapted(op, handler, call.function)
        if is_op_function(callee):
            raise error_at(call, f"this call of @{callee.name} is no DXIL operation")
        if not callee.blocks:
            if self._stand_in and not callee.intrinsic:
                return self._stand_in(call, self.layout)
            raise error_at(call, f"the executor cannot call @{callee.name}, which has no body")
        if callee not in self._compiled and self._depth < MAX_NESTING:
            self._code(callee)
        code = self._compiled.get(callee)
        if code is None and callee in self._compiled:
            raise error_at(call, f"@{callee.name} is recursive, which a shader may not be")
        if code is None or self._depth + code.height > MAX_NESTING:
            raise error_at(call, f"calls nest deeper than the limit of {MAX_NESTING}")
        return code

    def _note_lifetimes(self, block: Block, steps: list[Step]) -> None:
        """Drop values that never leave their block at their last use, while they are in cache."""
        last_step = {step.inst: step for step in steps}
        for step in steps:
            for operand in step.operands:
                if isinstance(operand, Instruction) and operand in last_step:
                    last_step[operand] = step
        for inst, step in last_step.items():
            if all(user in last_step for user in inst.users):
                step.last_uses.append(inst)
        held = peak = 0
        for step in steps:
            held += self._bytes(step.inst.type)
            peak = max(peak, held)
            held -= sum(self._bytes(value.type) for value in step.last_uses)
        self.thread_bytes += peak + sum(self._bytes(phi.type) for phi in block.phis())

    def _bytes(self, type: Type) -> int:
        if type is VOID:
            return 0
        return _MATRIX_BYTES if is_matrix(type) else self.layout.sizes.size_of(type)


@lru_cache(maxsize=1024)
def _is_well_typed(op: OpInfo, type: FunctionType) -> bool:
    """Handlers trust their operands' types, which the IR's verifier knows nothing about."""
    overloads = op.overloads_from(type.result, type.params[1:])
    if not op.allows(overloads):
        return False
    wanted = op.signature(overloads)
    results = [wanted.result]
    if op is Op.CBufferLoadLegacy:
        results.append(cbuffer_return(overloads[0], min_precision=True))
    return type.params == wanted.params and _unnamed(type.result) in map(_unnamed, results)


def _unnamed(type: Type) -> object:
    return type.fields if isinstance(type, StructType) and not is_object(type) else type
