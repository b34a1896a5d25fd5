"""Sparse conditional constant propagation, after Wegman and Zadeck.

Every value starts out undecided and every block unreached, so a loop's variable is found constant
even where that depends on a branch on the variable itself.
"""

from __future__ import annotations

from dxpass.ir.constants import Constant, ConstantFloat, ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.values import Value
from dxpass.rewrite.branch_folding import target_for
from dxpass.rewrite.folding.constants import fold_constants


def constant_phis(function: Function) -> dict[Instruction, Constant]:
    """What else is constant follows from these by plain folding."""
    phis = [phi for block in function.blocks for phi in block.phis()]
    if not any(isinstance(value, Constant) for phi in phis for value in phi.operands):
        return {}
    values = _Solver(phis).solve(function.blocks[0])
    found = {phi: values.get(phi) for phi in phis}
    return {phi: x for phi, x in found.items() if isinstance(x, ConstantInt | ConstantFloat)}


class _Solver:
    """An instruction's entry in `_values` is a constant, or the instruction itself if it varies."""

    def __init__(self, phis: list[Instruction]) -> None:
        self._values: dict[Value, Value] = {}
        self._reached: set[Block] = set()
        self._edges: set[tuple[Block, Block]] = set()
        self._pending: list[Instruction] = []
        # A phi meets each input as it arrives. Looking at all of them each time would be quadratic.
        self._by_edge: dict[tuple[Block, Block], list[tuple[Instruction, Value]]] = {}
        self._by_value: dict[Value, list[tuple[Instruction, Block]]] = {}
        for phi in phis:
            for value, source in phi.incoming:
                self._by_edge.setdefault((source, phi.parent), []).append((phi, value))
                self._by_value.setdefault(value, []).append((phi, source))
        self._changed: list[Instruction] = []

    def solve(self, entry: Block) -> dict[Value, Value]:
        self._reach(entry)
        while self._pending or self._changed:
            if not self._changed:
                self._visit(self._pending.pop())
                continue
            inst = self._changed.pop()
            self._pending += [
                x for x in inst.users if x.opcode != "phi" and x.block in self._reached
            ]
            for phi, source in self._by_value.get(inst, ()):
                if (source, phi.block) in self._edges:
                    self._meet(phi, self._values[inst])
        return self._values

    def _reach(self, block: Block) -> None:
        if block not in self._reached:
            self._reached.add(block)
            self._pending += [inst for inst in block.instructions()[::-1] if inst.opcode != "phi"]

    def _value_of(self, value: Value) -> Value | None:
        return self._values.get(value) if isinstance(value, Instruction) else value

    def _meet(self, inst: Instruction, value: Value) -> None:
        old = self._values.get(inst)
        new = value if isinstance(value, Constant) and old in (None, value) else inst
        if new is not old:
            self._values[inst] = new
            self._changed.append(inst)

    def _visit(self, inst: Instruction) -> None:
        if self._values.get(inst) is inst or not (inst.users or inst.targets):
            return
        operands = [value for value in map(self._value_of, inst.operands) if value is not None]
        if len(operands) < len(inst.operands):
            return
        if not inst.targets:
            self._meet(inst, fold_constants(inst, operands) or inst)
        elif operands and isinstance(operands[0], ConstantInt):
            self._take_edge(inst.parent, target_for(inst, operands[0]))
        else:
            for target in inst.targets:
                self._take_edge(inst.parent, target)

    def _take_edge(self, source: Block, target: Block) -> None:
        if (source, target) not in self._edges:
            self._edges.add((source, target))
            for phi, value in self._by_edge.get((source, target), ()):
                if (known := self._value_of(value)) is not None:
                    self._meet(phi, known)
            self._reach(target)
