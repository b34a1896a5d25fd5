"""Puts control flow around single instructions."""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.types import VOID
from dxpass.ir.values import Value


def _open_gap(inst: Instruction, count: int) -> tuple[Builder, list[Block], Block]:
    """End the block before `inst`, and put empty blocks between it and the rest.

    The shorter side moves to a new block, so that many cuts in one block stay cheap.
    """
    old, function = inst.parent, inst.function
    new, arms = Block(function), [Block(function) for _ in range(count)]
    before, after = inst.prev, inst.next
    while before is not None and after is not None:
        before, after = before.prev, after.next
    if before is None:
        head, tail = new, old
        _move(old.first, inst, new)
        for branch in list(old.users):
            branch.set_targets([new if target is old else target for target in branch.targets])
        new.name, old.name = old.name, ""
    else:
        head, tail = old, new
        _move(inst, None, new)
        for successor in dict.fromkeys(new.successors):
            successor.rename_predecessor(old, new)
    position = function.blocks.index(old)
    function.blocks[position : position + 1] = [head, *arms, tail]
    function.touch_cfg()
    return Builder(head, like=inst), arms, tail


def _move(first: Instruction | None, end: Instruction | None, block: Block) -> None:
    while first is not None and first is not end:
        moved, first = first, first.next
        moved.detach()
        block.insert(moved)


def guard(inst: Instruction, condition: Value) -> None:
    """Run an instruction without a result only if `condition` holds."""
    head, (arm,), tail = _open_gap(inst, 1)
    head.branch(condition, arm, tail)
    inst.detach()
    arm.insert(inst)
    Builder(arm, like=inst).jump(tail)


def fan_out(inst: Instruction, tag: Value, versions: Sequence[tuple[int, Instruction]]) -> None:
    """Replace `inst` by the one of these unattached instructions that has the tag's number."""
    head, arms, tail = _open_gap(inst, len(versions))
    cases = [(i32(number), arm) for (number, _), arm in zip(versions, arms)]
    head.switch(tag, arms[0], cases[1:])
    for (_, version), arm in zip(versions, arms):
        arm.insert(version)
        Builder(arm, like=inst).jump(tail)
    if inst.type is not VOID:
        results = [(version, version.parent) for _, version in versions]
        inst.replace_uses_with(Builder(tail, like=inst).phi(inst.type, results))
    inst.erase()


def repeat_before(inst: Instruction, count: Value) -> tuple[Instruction, Value]:
    """A loop of `count` rounds. Returns where its body goes, and the number of the round."""
    head, (body,), tail = _open_gap(inst, 1)
    head.branch(head.compare("ne", count, 0), body, tail)
    builder = Builder(body, like=inst)
    number = builder.phi(count.type)
    following = builder.binary("add", number, 1)
    builder.branch(builder.compare("ult", following, count), body, tail)
    number.set_incoming([(i32(0), head.block), (following, body)])
    return following, number
