"""Runs prepared code: a block at a time, for all threads that wait at it."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dxpass.execute.engine.lanes import Array, choose
from dxpass.execute.engine.program import BlockCode, Code, Edge
from dxpass.execute.engine.threads import Threads
from dxpass.ir.values import Value

Values = dict[Value, Any]


class Interpreter:
    """`steps` counts instructions, and `lane_steps` counts each once for every thread."""

    def __init__(self, threads: Threads, step_limit: int) -> None:
        self._threads = threads
        self._step_limit = step_limit
        self.steps = 0
        self.lane_steps = 0

    def call(self, code: Code, arguments: Sequence[Any] = ()) -> Any:
        threads = self._threads
        callers = threads.mask
        values: Values = {**code.constants, **dict(zip(code.function.args, arguments))}
        waiting, positions, result = {0: callers}, [0], None
        while positions:
            position = heapq.heappop(positions)
            block, mask = code.blocks[position], waiting.pop(position)
            self._run(block, mask, values)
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
        threads.mask = callers
        return result

    def _run(self, block: BlockCode, mask: Array, values: Values) -> None:
        threads = self._threads
        threads.mask = mask
        running = np.count_nonzero(mask)
        is_partial = running < threads.population
        for inst, action, operands, merges, last_uses in block.steps:
            threads.inst = inst
            if isinstance(action, Code):
                value = self.call(action, [values[operand] for operand in operands])
            else:
                value = action(threads, *[values[operand] for operand in operands])
            if merges and is_partial and inst in values:
                value = choose(mask, value, values[inst])
            values[inst] = value
            for dead in last_uses:
                del values[dead]
        threads.inst = block.terminator
        self.steps += len(block.steps) + 1
        self.lane_steps += (len(block.steps) + 1) * int(running)
        if self.steps > self._step_limit:
            raise threads.error(
                f"the shader is still running after {self._step_limit} steps; "
                "this loop may never end, or the step limit is too low"
            )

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
        selector, *cases = [values[operand] for operand in terminator.operands]
        if terminator.opcode == "br":
            tests, default = [(edges[0], selector)], edges[1]
        else:
            tests = [(edge, selector == case) for edge, case in zip(edges[1:], cases)]
            default = edges[0]
        for edge, condition in tests:
            takers = mask & condition if len(condition) > 1 else mask
            if condition.any() and takers.any():
                yield edge, takers
                if takers is mask or not (mask := mask & ~condition).any():
                    return
        yield default, mask

    def _assign_phis(self, edge: Edge, takers: Array, values: Values) -> None:
        if not edge.phis:
            return
        incoming = [values[value] for value in edge.values]
        is_partial = np.count_nonzero(takers) < self._threads.population
        for phi, value in zip(edge.phis, incoming):
            merges = is_partial and phi in values
            values[phi] = choose(takers, value, values[phi]) if merges else value
