"""Value numbering over the dominator tree, which folds instructions and branches as it goes."""

from __future__ import annotations

from dxpass.analysis.memory_effects import Purity, PurityCache
from dxpass.analysis.pointers import base_of
from dxpass.ir.constants import Constant, Undef
from dxpass.ir.dominance import DominatorTree
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, GlobalVariable
from dxpass.ir.values import Value
from dxpass.rewrite.branch_folding import BranchFolder
from dxpass.rewrite.folding.constants import fold_constants
from dxpass.rewrite.folding.identities import SCALAR_RULES, made_by
from dxpass.rewrite.folding.member_identities import MEMBER_RULES
from dxpass.rewrite.phis import defined, remove_trivial_phis, sole_value

_RULES = {**SCALAR_RULES, **MEMBER_RULES}
_COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "fadd", "fmul"})
# Two instructions are equal only if both or neither carry each of these.
_MEANINGFUL_METADATA = ("dx.precise", "dx.nonuniform")
# In a loop that has just died, an instruction may come to use itself and never settle.
_MOST_REWRITES = 16


class ValueNumbering:
    """`order` is reverse postorder. The blocks that die are left for the caller to erase."""

    def __init__(self, order: list[Block], tree: DominatorTree[Block], purity: PurityCache) -> None:
        self.folded = self.shared = self.phis_removed = 0
        self.branches = BranchFolder()
        self._order = order
        self._tree = tree
        self._purity = purity
        self._available: dict[tuple[object, ...], Instruction] = {}
        self._dominators: dict[Block | None, None] = {}
        # The state of memory at each block's end: the last thing that may have changed it.
        self._memory: dict[Block, Value] = {}
        self._phis: list[Instruction] = []

    def run(self) -> None:
        parents, path = self._tree.parent, self._dominators
        children: dict[Block, list[Block]] = {block: [] for block in self._order}
        # With children in reverse postorder, a block comes after all that lead forward to it.
        for block in self._order[:0:-1]:
            children[parents[block]].append(block)
        pending = self._order[:1]
        while pending:
            block = pending.pop()
            pending += children[block]
            if path:
                while next(reversed(path)) is not parents[block]:
                    path.popitem()
            path[block] = None
            if block in self.branches.stale:
                self.branches.mend_phis(block)
                if self._is_dead(block):
                    self.branches.cut_edges(block)
                    continue
            self._visit(block)
        for block in list(self.branches.stale):
            self.branches.mend_phis(block)
        self.phis_removed = remove_trivial_phis(self._phis, self._tree)

    def _is_dead(self, block: Block) -> bool:
        return all(self._tree.dominates(block, source) for source in block.predecessors)

    def _visit(self, block: Block) -> None:
        memory: Value = block
        if len(block.users) == 1:
            memory = self._memory.get(next(iter(block.users)).parent, block)
        purity_of, reads, writes = self._purity.of, Purity.READS, Purity.WRITES
        for inst in block.instructions():
            purity = purity_of(inst)
            if purity is writes:
                memory = inst
            elif inst.opcode == "phi":
                self._visit_phi(inst)
            elif inst.users and not self._fold(inst) and purity <= reads:
                self._reuse_or_record(inst, memory if purity is reads else None)
        self._memory[block] = memory
        self.branches.fold(block.terminator)

    def _visit_phi(self, phi: Instruction) -> None:
        if value := sole_value(phi, self._tree):
            self.folded += 1
            phi.replace_with(value)
        else:
            self._reuse_or_record(phi, (phi.block, phi.targets))
            self._phis.append(phi)

    def _fold(self, inst: Instruction) -> bool:
        """Returns whether the instruction was replaced."""
        for _ in range(_MOST_REWRITES):
            rule = _RULES.get(inst.opcode)
            result = rule(inst) if rule else None
            if result is None:
                for operand in inst.operands:
                    if not isinstance(operand, Constant):
                        return False
                result = fold_constants(inst)
            if result is None:
                return False
            if result is not inst:
                break
        else:
            return False
        result = defined(result)
        if isinstance(result, Undef):
            return False
        self.folded += 1
        inst.replace_with(result)
        return True

    def _reuse_or_record(self, inst: Instruction, state: object) -> None:
        """Replace it by an equal value that dominates it. `state` is what else it depends on."""
        opcode, operands = inst.opcode, inst.operands
        if opcode in _COMMUTATIVE and id(operands[0]) > id(operands[1]):
            operands = operands[::-1]
        elif opcode == "load" and (stored := _stored_value(inst, state)):
            self.shared += 1
            inst.replace_with(stored)
            return
        detail = inst.callee or inst.predicate or inst.indices or inst.value_type
        key = (opcode, operands, inst.type, detail, state)
        leader = self._available.setdefault(key, inst)
        if leader is inst:
            return
        # The walk has left that leader's subtree for good, so this one takes its place.
        if leader.block not in self._dominators or not _is_interchangeable(leader, inst):
            self._available[key] = inst
            return
        if leader.flags != inst.flags:
            leader.update(flags=tuple([flag for flag in leader.flags if flag in inst.flags]))
        self.shared += 1
        inst.replace_with(leader)


def _is_interchangeable(leader: Instruction, inst: Instruction) -> bool:
    """The table's key is not enough: a comparison may have been inverted since it was recorded."""
    if leader.predicate != inst.predicate:
        return False
    if not leader.metadata and not inst.metadata:
        return True
    return all(
        (kind in leader.metadata) == (kind in inst.metadata) for kind in _MEANINGFUL_METADATA
    )


def _stored_value(load: Instruction, last_change: object) -> Value | None:
    """Only for variables: a resource may convert what it is given, or drop it."""
    if not isinstance(last_change, Instruction) or last_change.opcode != "store":
        return None
    value, pointer = last_change.operands
    if pointer is not load.operands[0] or value.type is not load.type or isinstance(value, Undef):
        return None
    base = base_of(pointer)
    is_variable = isinstance(base, GlobalVariable) or made_by(base, "alloca")
    return value if is_variable and not last_change.flags else None
