"""Regroups sums and products so that a pair of operands is computed once."""

from __future__ import annotations

from collections import Counter
from itertools import combinations
from typing import NamedTuple

from dxpass.analysis.loop_forest import Loop
from dxpass.dxil.operations.precision import is_relaxed
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Block
from dxpass.ir.values import Value

# A chain of n operands has n squared pairs.
_MOST_OPERANDS = 8
_Pair = tuple[str, frozenset[Value]]


class _Chain(NamedTuple):
    """`links` all have one opcode, and only the first is used elsewhere."""

    links: list[Instruction]
    operands: list[Value]

    def key(self, pair: tuple[Value, ...]) -> _Pair:
        return self.links[0].opcode, frozenset(pair)


def share_pairs(block: Block, loop: Loop | None) -> int:
    """Returns how many chains were regrouped. Each keeps its length; value numbering or licm gain.

    `a * s * w` and `b * s * w` both start from `s * w`, and in a loop the invariants go first.
    """
    roots = [inst for inst in block if _associates(inst) and inst.users and not _is_link(inst)]
    chains = [chain for chain in map(_chain, roots) if len(chain.operands) <= _MOST_OPERANDS]
    counts = Counter(
        key for chain in chains for key in set(map(chain.key, combinations(chain.operands, 2)))
    )
    # What a regrouped chain gives stands in for its old root in the chains that follow.
    renamed: dict[Value, Value] = {}
    for chain in chains:

        def worth(pair: tuple[Value, ...], chain: _Chain = chain) -> int:
            is_invariant = loop is not None and not any(value in loop for value in pair)
            return counts[chain.key(pair)] - 1 + is_invariant * len(chains)

        best = max(combinations(chain.operands, 2), key=worth)
        present = [x.operands for x in chain.links if not set(x.operands) & set(chain.links)]
        if len(chain.operands) > 2 and worth(best) > max(map(worth, present)):
            renamed[chain.links[0]] = _regroup(chain, best, renamed)
    return len(renamed)


def _associates(inst: Instruction) -> bool:
    if inst.opcode in ("fadd", "fmul"):
        return is_relaxed(inst)
    return inst.opcode in ("add", "mul", "and", "or", "xor")


def _is_link(value: Value) -> bool:
    if not isinstance(value, Instruction) or len(value.users) != 1 or not _associates(value):
        return False
    (user,) = value.users
    is_alike = user.opcode == value.opcode and user.block is value.block and _associates(user)
    return is_alike and user.operands.count(value) == 1


def _chain(root: Instruction) -> _Chain:
    chain = _Chain([root], [])
    for link in chain.links:
        for operand in link.operands:
            if isinstance(operand, Instruction) and _is_link(operand):
                chain.links.append(operand)
            else:
                chain.operands.append(operand)
    return chain


def _regroup(chain: _Chain, pair: tuple[Value, ...], renamed: dict[Value, Value]) -> Value:
    root, rest = chain.links[0], chain.operands.copy()
    for value in pair:
        rest.remove(value)
    # Constants go last, where they can fold with those of the users.
    rest.sort(key=lambda value: isinstance(value, Constant))
    total, *others = [renamed.get(value, value) for value in (*pair, *rest)]
    builder, flags = Builder.before(root), root.flags if root.opcode[0] == "f" else ()
    for value in others:
        total = builder.binary(root.opcode, total, value, flags)
    root.replace_uses_with(total)
    erase_all(chain.links)
    return total
