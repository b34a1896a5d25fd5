"""Indices of resource arrays and heaps that differ within a wave, and do not say so."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.control_flow import dominators
from dxpass.analysis.divergence import Scope, Uniformity, uniformity
from dxpass.analysis.divergence.launches import launches
from dxpass.analysis.divergence.thread_ids import is_unique_in_group
from dxpass.analysis.non_uniform import marked_non_uniform
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.ir.constants import TRUE
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, Module
from dxpass.ir.types import I1
from dxpass.validate.lint.findings import Finding, live_operations

_INDEXING = (Op.CreateHandle, Op.CreateHandleFromBinding, Op.CreateHandleFromHeap)


def non_uniform_indices(module: Module, cx: Context) -> Iterator[Finding]:
    """A finding's `culprit` is the instruction that takes the index, and so the one to mark."""
    facts = cx.get(uniformity, module).evident
    marked = marked_non_uniform(module)
    lone: dict[Function, set[Block]] = {}
    for call, op in live_operations(module, cx):
        taker = _index_taker(call, op)
        if taker is None or facts.is_uniform(taker, Scope.WAVE):
            continue
        if _has_mark(taker) or marked & {*taker.args}:
            continue
        resource = cx.get(resource_map, module).resource_of(call)
        if call.function not in lone:
            lone[call.function] = _blocks_of_one_lane(call.function, facts, cx)
        if (resource and resource.size == 1) or call.parent in lone[call.function]:
            continue
        array = "the descriptor heap" if op is Op.CreateHandleFromHeap else "a resource array"
        message = (
            f"the index into {resource.label if resource else array} may differ within a wave; "
            "wrap it in NonUniformResourceIndex"
        )
        yield Finding(call, message, taker)


def _has_mark(taker: Instruction) -> bool:
    """The mark is the last i1 operand. An earlier one chooses the heap of samplers."""
    flags = [arg for arg in taker.args if arg.type is I1]
    return flags[-1:] == [TRUE] or "dx.nonuniform" in taker.metadata


def _index_taker(call: Instruction, op: OpInfo) -> Instruction | None:
    if op is not Op.CreateHandleForLib:
        return call if op in _INDEXING else None
    # A library loads the resource from an element of a global array.
    loaded = call.args[-1]
    if not isinstance(loaded, Instruction) or loaded.opcode != "load":
        return None
    element = loaded.operands[0]
    is_indexed = isinstance(element, Instruction) and element.opcode == "getelementptr"
    return element if isinstance(element, Instruction) and is_indexed else None


def _blocks_of_one_lane(function: Function, facts: Uniformity, cx: Context) -> set[Block]:
    """Those under a test such as `WaveIsFirstLane()`, where no lanes are left to disagree."""
    threads = cx.get(launches, function.module).threads[function]

    def passes_one_lane(test: Instruction, outcome: bool) -> bool:
        if test.predicate != ("eq" if outcome else "ne"):
            return outcome and operation_behind(test) is Op.WaveIsFirstLane
        return facts.is_uniform(test.operands[1]) and is_unique_in_group(test.operands[0], threads)

    tree = cx.get(dominators, function)
    found: set[Block] = set()
    for block in tree.preorder()[1:]:
        branch = tree.parent[block].terminator
        test = branch.operands[0] if branch.opcode == "br" and branch.operands else None
        is_one_side = len(block.users) == 1 and branch.targets.count(block) == 1
        if tree.parent[block] in found or (
            is_one_side
            and isinstance(test, Instruction)
            and passes_one_lane(test, branch.targets[0] is block)
        ):
            found.add(block)
    return found
