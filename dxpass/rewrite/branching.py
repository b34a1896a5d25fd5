"""Puts control flow around single instructions."""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import VOID
from dxpass.ir.values import Value


def guard(inst: Instruction, condition: Value) -> None:
    """Run an instruction without a result only if `condition` holds."""
    builder = Builder.after(inst)
    with builder.when(condition):
        inst.detach()
        builder.insert(inst)


def fan_out(inst: Instruction, tag: Value, versions: Sequence[tuple[int, Instruction]]) -> None:
    """Replace `inst` by the one of these unattached instructions that has the tag's number."""
    tail = inst.parent
    arms = [head := tail.split_off_head(inst)]
    for _, version in versions:
        arms.append(tail.function.add_block(after=arms[-1]))
        arms[-1].insert(version)
        Builder(arms[-1], like=inst).jump(tail)
    cases = [(i32(number), version.parent) for number, version in versions]
    Builder(head, like=inst).switch(tag, cases[0][1], cases[1:])
    if inst.type is not VOID:
        results = [(version, version.parent) for _, version in versions]
        inst.replace_uses_with(Builder(tail, like=inst).phi(inst.type, results))
    inst.erase()
