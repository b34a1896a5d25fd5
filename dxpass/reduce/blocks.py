"""Reductions that delete edges and blocks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from dxpass.ir.dominance import erase_unreachable_blocks, reverse_postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Module
from dxpass.ir.types import VOID
from dxpass.ir.values import Value
from dxpass.reduce.instructions import placeholder
from dxpass.reduce.reduction import Reduction
from dxpass.rewrite.branch_folding import jump_only_to


def _terminators(module: Module) -> list[Instruction]:
    return [block.terminator for function in module.definitions() for block in function.blocks]


def _choices(module: Module) -> list[Instruction]:
    return [end for end in _terminators(module) if end.targets and end.operands]


def _mend(module: Module, old_targets: Iterable[Block]) -> None:
    """Drop the phi entries of the edges that are gone, and the blocks that nothing reaches."""
    for block in dict.fromkeys(old_targets):
        edges = Counter(end.parent for end in block.users for to in end.targets if to is block)
        for phi in block.phis():
            values = {source: value for value, source in phi.incoming}
            phi.set_incoming([(values[source], source) for source in edges.elements()])
    for function in module.definitions():
        erase_unreachable_blocks(function)


def _take_one_way(way: int, module: Module, chosen: Sequence[Instruction]) -> None:
    old_targets = [target for end in chosen for target in end.targets]
    for end in chosen:
        jump_only_to(end, end.targets[way])
    _mend(module, old_targets)


def _take_shortest_way(module: Module, chosen: Sequence[Instruction]) -> None:
    """Toward the nearest return, which leaves each loop whichever way round its test is written."""
    by_distance = [end.parent for end in _terminators(module) if not end.targets]
    onward: dict[Block, Block | None] = dict.fromkeys(by_distance)
    for block in by_distance:
        for source in block.predecessors:
            if source not in onward:
                onward[source] = block
                by_distance.append(source)
    old_targets = [target for end in chosen for target in end.targets]
    for end in chosen:
        jump_only_to(end, onward.get(end.parent) or end.targets[0])
    _mend(module, old_targets)


def _return_early(module: Module, chosen: Sequence[Instruction]) -> None:
    old_targets = [target for end in chosen for target in end.targets]
    for end in chosen:
        block, result = end.parent, end.function.value_type.result
        end.erase()
        block.insert(Instruction("ret", VOID, () if result is VOID else (placeholder(result),)))
    _mend(module, old_targets)


def _cases(module: Module) -> list[tuple[Instruction, Value]]:
    switches = [end for end in _terminators(module) if end.opcode == "switch"]
    return [(end, case) for end in switches for case in end.operands[1:]]


def _drop_cases(module: Module, chosen: Sequence[tuple[Instruction, Value]]) -> None:
    doomed, switches = set(chosen), dict.fromkeys(end for end, _ in chosen)
    old_targets = [target for end in switches for target in end.targets]
    for end in switches:
        default, *cases = end.incoming
        kept = [default, *[pair for pair in cases if (end, pair[0]) not in doomed]]
        end.set_operands(value for value, _ in kept)
        end.set_targets(target for _, target in kept)
    _mend(module, old_targets)


def _unreachable(module: Module) -> list[None]:
    functions = module.definitions()
    return [None] if any(len(reverse_postorder(f)) < len(f.blocks) for f in functions) else []


def _continuations(module: Module) -> list[Block]:
    """The blocks that are entered by one jump only, each after the block that jumps."""
    return [
        block
        for function in module.definitions()
        for block in reverse_postorder(function)
        if len(block.users) == 1 and len(block.predecessors[0].successors) == 1
    ]


def _merge(module: Module, chosen: Sequence[Block]) -> None:
    for block in chosen:
        (head,) = block.predecessors
        for phi in block.phis():
            phi.replace_with(phi.operands[0])
        head.terminator.erase()
        for inst in block.instructions():
            inst.detach()
            head.insert(inst)
        for successor in dict.fromkeys(head.successors):
            successor.rename_predecessor(block, head)
    for function in module.definitions():
        function.set_blocks([block for block in function.blocks if block.first])


UNREACHABLE = Reduction("unreachable blocks", _unreachable, lambda module, _: _mend(module, ()))
RETURNS = Reduction(
    "early returns", lambda module: [x for x in _terminators(module) if x.targets], _return_early
)
SHORTEST_WAYS = Reduction("branches", _choices, _take_shortest_way)
FIRST_WAYS = Reduction("branches", _choices, partial(_take_one_way, 0))
LAST_WAYS = Reduction("branches", _choices, partial(_take_one_way, -1))
CASES = Reduction("switch cases", _cases, _drop_cases)
JUMPS = Reduction("jumps", _continuations, _merge)
