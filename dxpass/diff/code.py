"""Compares the bodies of two functions.

Blocks and instructions are paired by what they look like. A pair is unchanged only if its operands
are pairs too, so a poor pairing can make the report longer but can never hide a difference.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

from dxpass.diff.alignment import align
from dxpass.diff.spelling import Instructions, Operands, blocks_in_order
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.text.operand_printer import local_names
from dxpass.ir.values import Value

Item = Block | Instruction
# A mark ("-", "+" or " ") and a line of text.
Line = tuple[str, str]
# How many steps back through the operands the keys look, after those that look all the way.
_DEPTHS = (3, 1)


class Body:
    """A function as a sequence of labels and instructions. It reorders the entries of phis."""

    def __init__(self, function: Function | None, operands: Operands) -> None:
        self.operands = operands
        self._printer = Instructions(operands)
        blocks = blocks_in_order(function) if function else []
        self.args = function.args if function else []
        self.names = local_names(function) if function else {}
        self.items: list[Item] = [item for block in blocks for item in (block, *block)]
        places = {block: place for place, block in enumerate(blocks)}
        for block in blocks:
            for phi in block.phis():
                phi.set_incoming(sorted(phi.incoming, key=lambda pair: places[pair[1]]))
            for inst in block:
                if len(inst.metadata) > 1:
                    inst.update(metadata=dict(sorted(inst.metadata.items())))
        operands.update(dict.fromkeys(self.names, "%"))
        operands.update({arg: f"%{arg.index}" for arg in self.args})
        self.shapes = [self.text(item) for item in self.items]

    def text(self, item: Item) -> str:
        if isinstance(item, Block):
            return f"{self.operands[item][1:]}:"
        return "  " + " ".join(line.strip() for line in self._printer.text(item).split("\n"))

    def keys(self) -> list[list[int]]:
        """For each level of `align`, a hash of each item and of what it is computed from."""
        inputs = [_inputs(item) for item in self.items]
        own: dict[Value, int] = dict(zip(self.items, map(hash, self.shapes)))
        whole: dict[Value, int] = {}
        for item, sources in zip(self.items, inputs):
            whole[item] = hash((own[item], *[whole.get(x) for x in sources]))
        by_depth = [own]
        for _ in range(max(_DEPTHS)):
            nearer = by_depth[-1]
            by_depth.append(
                {x: hash((own[x], *map(nearer.get, each))) for x, each in zip(self.items, inputs)}
            )
        levels = [whole, *[by_depth[depth] for depth in _DEPTHS], own]
        return [list(level.values()) for level in levels]


def _inputs(item: Item) -> list[Value]:
    """A label has no text of its own, so its first and last instructions tell it apart."""
    if isinstance(item, Block):
        return [x for x in (item.first, item.last) if x]
    return [*item.operands, *item.targets]


def compare_bodies(old: Body, new: Body) -> Iterator[Line]:
    """Every line of the two. A value of `new` has its partner's name, or else one like `%new1`."""
    pairs = align(list(zip(old.keys(), new.keys())))
    _share_names(old, new, pairs)
    x = y = 0
    for a, b in pairs:
        text = old.text(old.items[a])
        if text == new.text(new.items[b]):
            yield from _changed("-", old, x, a)
            yield from _changed("+", new, y, b)
            yield " ", text
            x, y = a + 1, b + 1
    yield from _changed("-", old, x, len(old.items))
    yield from _changed("+", new, y, len(new.items))


def _share_names(old: Body, new: Body, pairs: list[tuple[int, int]]) -> None:
    partners: dict[Value, Value] = dict(zip(new.args, old.args))
    partners |= {new.items[b]: old.items[a] for a, b in pairs}
    _pair_replacements(old, new, partners)
    taken = set(old.names.values())
    fresh = (name for number in count(1) if (name := f"new{number}") not in taken)
    old.operands.update({value: f"%{name}" for value, name in old.names.items()})
    for value, name in new.names.items():
        partner = partners.get(value, value)
        shared = (old.names.get(partner) or next(fresh)) if old.items else name
        new.operands[value] = f"%{shared}"


def _pair_replacements(old: Body, new: Body, partners: dict[Value, Value]) -> None:
    """Pair the leftover values that paired instructions use in the same position.

    Then an instruction that was edited or moved shows alone, and not with all of its users.
    """
    paired = set(partners.values())
    pending = list(partners.items())
    while pending:
        ours, theirs = pending.pop()
        if isinstance(ours, Instruction) and isinstance(theirs, Instruction):
            for a, b in zip(_inputs(theirs), _inputs(ours)):
                is_leftover = a not in paired and b not in partners
                if is_leftover and a in old.names and b in new.names and a.type is b.type:
                    partners[b] = a
                    paired.add(a)
                    pending.append((b, a))


def _changed(mark: str, body: Body, start: int, end: int) -> Iterator[Line]:
    for item in body.items[start:end]:
        line = item.line if isinstance(item, Instruction) else 0
        yield mark, body.text(item) + (f"  ; line {line}" if line else "")
