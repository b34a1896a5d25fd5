"""Runs prepared code: a block at a time, for all threads that wait at it."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from dxpass.execute.engine.lanes import Array, choose
from dxpass.execute.engine.program import BlockCode, Code, Edge
from dxpass.execute.engine.threads import Threads
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.values import Value

Values = dict[Value, Any]


class Tally:
    """`lane_steps` counts each instruction once for every thread that ran it."""

    def __init__(self) -> None:
        self.lane_steps = 0
        self.reached: set[Block] = set()


class Onlooker(Protocol):
    """It sees each instruction of the blocks for which `enter` is true."""

    def enter(self, threads: Threads, block: Block, values: Values) -> bool: ...

    def before(self, threads: Threads, operands: Sequence[Any]) -> None: ...

    def after(
        self, threads: Threads, inst: Instruction, operands: Sequence[Any], result: Any
    ) -> None: ...


class Interpreter:
    def __init__(
        self, threads: Threads, step_limit: int, tally: Tally, onlooker: Onlooker | None
    ) -> None:
        self._threads = threads
        self._onlooker = onlooker
        self._step_limit = step_limit
        self._tally = tally

    def call(self, code: Code, arguments: Sequence[Any] = ()) -> Any:
        """Run a function in the threads of `mask`. Afterwards `mask` lacks those that ended."""
        threads = self._threads
        callers, ended_before = threads.mask, threads.ended
        threads.variables.enter_call()
        values: Values = {**code.constants, **dict(zip(code.function.args, arguments))}
        waiting, positions, result = {0: callers}, [0], None
        while positions:
            position = heapq.heappop(positions)
            block = code.blocks[position]
            if (mask := self._run(block, waiting.pop(position), values)) is None:
                continue
            if block.terminator.opcode == "ret" and block.terminator.operands:
                returned = values[block.terminator.operands[0]]
                result = returned if result is None else choose(mask, returned, result)
            for edge, takers in self._branch(block, mask, values):
                self._assign_phis(edge, takers, values)
                if edge.position in waiting:
                    waiting[edge.position] = waiting[edge.position] | takers
                else:
                    waiting[edge.position] = takers
                    heapq.heappush(positions, edge.position)
        threads.variables.leave_call()
        ended = threads.ended
        threads.mask = callers if ended is None or ended is ended_before else callers & ~ended
        return result

    def _run(self, block: BlockCode, mask: Array, values: Values) -> Array | None:
        """The threads that reach the block's terminator; None if all end before it."""
        threads = self._threads
        threads.mask = mask
        running = np.count_nonzero(mask)
        is_partial = running < threads.population
        self._tally.reached.add(block.block)
        self._tally.lane_steps += (len(block.steps) + 1) * int(running)
        onlooker = self._onlooker
        if onlooker and not onlooker.enter(threads, block.block, values):
            onlooker = None
        for inst, action, operands, merges, last_uses in block.steps:
            threads.inst = inst
            given = [values[operand] for operand in operands]
            if onlooker:
                onlooker.before(threads, given)
            value = (
                self.call(action, given) if isinstance(action, Code) else action(threads, *given)
            )
            if onlooker:
                onlooker.after(threads, inst, given, value)
            if threads.mask is not mask:
                mask = threads.mask
                if not mask.any():
                    return None
            if merges and is_partial and inst in values:
                value = choose(mask, value, values[inst])
            values[inst] = value
            for dead in last_uses:
                del values[dead]
        threads.inst = block.terminator
        threads.steps += len(block.steps) + 1
        if threads.steps > self._step_limit:
            raise threads.error(
                f"the shader is still running after {self._step_limit} steps; "
                "this loop may never end, or the step limit is too low"
            )
        return mask

    def _branch(
        self, block: BlockCode, mask: Array, values: Values
    ) -> Iterator[tuple[Edge, Array]]:
        """Each edge that some threads take, with those threads."""
        terminator, edges = block.terminator, block.edges
        if terminator.opcode == "unreachable":
            raise self._threads.error("it reached code that is marked unreachable")
        if len(edges) < 2:
            yield from ((edge, mask) for edge in edges)
            return
        selector = values[terminator.operands[0]]
        if terminator.opcode == "switch":
            yield from _switch(block, mask, selector)
        elif len(selector) == 1:
            yield edges[0 if selector[0] else 1], mask
        else:
            for edge, takers in zip(edges, (mask & selector, mask & ~selector)):
                if takers.any():
                    yield edge, takers

    def _assign_phis(self, edge: Edge, takers: Array, values: Values) -> None:
        if not edge.phis:
            return
        incoming = [values[value] for value in edge.values]
        is_partial = np.count_nonzero(takers) < self._threads.population
        for phi, value in zip(edge.phis, incoming):
            merges = is_partial and phi in values
            values[phi] = choose(takers, value, values[phi]) if merges else value


def _switch(block: BlockCode, mask: Array, selector: Array) -> Iterator[tuple[Edge, Array]]:
    """The work grows with the values that threads hold, not with the number of cases."""
    default = block.edges[0]
    if len(selector) == 1:
        yield block.cases.get(int(selector[0]), default), mask
        return
    distinct, inverse = np.unique(selector[mask], return_inverse=True)
    edges = [block.cases.get(value, default) for value in distinct.tolist()]
    positions = np.full(len(mask), -1)
    positions[mask] = np.array([edge.position for edge in edges])[inverse]
    for position, edge in {edge.position: edge for edge in edges}.items():
        yield edge, positions == position
