"""Turns allocas that are only loaded and stored whole into SSA values."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection
from itertools import count

from dxpass.ir.builder import Builder
from dxpass.ir.constants import undef
from dxpass.ir.dominance import DominatorTree
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Block
from dxpass.ir.values import Value
from dxpass.rewrite.locals.debug_info import Declarations, describe_value
from dxpass.rewrite.phis import defined, remove_trivial_phis

Frontiers = dict[Block, list[Block]]


class _Variable:
    """Phis are made only when a load asks for them, so none is dead."""

    def __init__(self, alloca: Instruction) -> None:
        self.alloca = alloca
        self.last_stores: dict[Block, Instruction] = {}
        self.phis: dict[Block, Instruction] = {}
        self.joins: set[Block] = set()
        # From each of these preorder numbers on, the nearest dominator with a store or a join.
        self.bounds: list[int] = []
        self.sources: list[Block | None] = []

    def locate_definitions(self, tree: DominatorTree[Block], frontiers: Frontiers) -> None:
        pending = list(self.last_stores)
        while pending:
            for join in frontiers[pending.pop()]:
                if join not in self.joins:
                    self.joins.add(join)
                    pending.append(join)
        events: list[tuple[int, Block | None]] = [(0, None)]
        enclosing: list[Block] = []

        def close_up_to(number: int) -> None:
            while enclosing and tree.span(enclosing[-1]).stop <= number:
                end = tree.span(enclosing.pop()).stop
                events.append((end, enclosing[-1] if enclosing else None))

        for block in sorted({*self.joins, *self.last_stores}, key=lambda b: tree.span(b).start):
            close_up_to(tree.span(block).start)
            events.append((tree.span(block).start, block))
            enclosing.append(block)
        close_up_to(len(frontiers))
        self.bounds = [number for number, _ in events]
        self.sources = [block for _, block in events]


class _Promotion:
    def __init__(self, tree: DominatorTree[Block]) -> None:
        self.tree = tree
        self.frontiers = tree.sparse_frontiers
        self.phis: list[tuple[Instruction, _Variable]] = []

    def at_start(self, variable: _Variable, block: Block) -> Value:
        if not variable.bounds:
            variable.locate_definitions(self.tree, self.frontiers)
        if block not in variable.joins:
            above = self.tree.parent.get(block)
            return self.at_end(variable, above) if above else undef(variable.alloca.value_type)
        if block not in variable.phis:
            phi = variable.phis[block] = Builder(block, like=variable.alloca).phi(
                variable.alloca.value_type
            )
            phi.name = variable.alloca.name
            self.phis.append((phi, variable))
        return variable.phis[block]

    def at_end(self, variable: _Variable, block: Block) -> Value:
        source = variable.sources[bisect_right(variable.bounds, self.tree.span(block).start) - 1]
        if source is None:
            return undef(variable.alloca.value_type)
        store = variable.last_stores.get(source)
        return store.operands[0] if store else self.at_start(variable, source)

    def fill_phis(self) -> None:
        # Filling one may add others to the list.
        for phi, variable in self.phis:
            block = phi.parent
            edges = [end.parent for end in block.users for to in end.targets if to is block]
            phi.set_incoming([(self.at_end(variable, source), source) for source in edges])


def promote_allocas(
    allocas: list[Instruction],
    tree: DominatorTree[Block],
    declarations: Declarations,
    positions: dict[Instruction, int] | None = None,
) -> None:
    """Every block of their function must be reachable.

    Calls that share `positions` number a block once. No instruction may move between them.
    """
    variables: dict[Value, _Variable] = {alloca: _Variable(alloca) for alloca in allocas}
    accesses = {user: variables[alloca] for alloca in allocas for user in alloca.users}
    # Each load, with the store before it in its block. Dominance order resolves each value once.
    loads: list[tuple[Instruction, Instruction | None]] = []
    stores = []
    for inst in _in_dominance_order(accesses, tree, {} if positions is None else positions):
        if inst.opcode == "load":
            loads.append((inst, accesses[inst].last_stores.get(inst.parent)))
        else:
            accesses[inst].last_stores[inst.parent] = inst
            stores.append(inst)
    promotion = _Promotion(tree)
    for load, store in loads:
        value = store.operands[0] if store else promotion.at_start(accesses[load], load.parent)
        load.replace_with(defined(value))
    promotion.fill_phis()
    for store in stores:
        for declaration in declarations.get(store.operands[1], ()):
            describe_value(declaration, store.operands[0], Builder.before(store))
    for phi, variable in promotion.phis:
        for declaration in declarations.get(variable.alloca, ()):
            describe_value(declaration, phi, Builder.after(phi))
    described = [call for alloca in allocas for call in declarations.pop(alloca, ())]
    erase_all([*stores, *described, *allocas])
    remove_trivial_phis([phi for phi, _ in promotion.phis], tree)


def _in_dominance_order(
    accesses: Collection[Instruction], tree: DominatorTree[Block], positions: dict[Instruction, int]
) -> list[Instruction]:
    for inst in accesses:
        if inst not in positions:
            positions.update(zip(inst.parent.instructions(), count()))
    return sorted(accesses, key=lambda inst: (tree.span(inst.parent).start, positions[inst]))
