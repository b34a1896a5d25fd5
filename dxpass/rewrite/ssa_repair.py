"""Restores SSA form after code has been copied or edges have been added."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dxpass.ir.builder import Builder
from dxpass.ir.dominance import dominator_tree, erase_unreachable_blocks
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.values import Value
from dxpass.rewrite.locals.mem2reg import promote_allocas


def repair_ssa(function: Function, copies: Mapping[Instruction, Iterable[Instruction]]) -> None:
    """Give each use of a key the value that was computed last, the key's own or a copy's.

    Phis are added where paths meet, and a path that passes none of them gives an unspecified
    value. So with no copies, it mends a value whose definition has stopped dominating its uses.
    Unreachable blocks are erased. A call takes time linear in the function: batch the values.
    """
    erase_unreachable_blocks(function)
    # Each value goes through a stack slot, and mem2reg then places the phis.
    slots = []
    for original, others in copies.items():
        definitions = [each for each in (original, *others) if each.block is not None]
        users = list(original.users)
        if not users:
            continue
        slot = Builder.before(original).alloca(original.type, name=original.name)
        slots.append(slot)
        for user in users:
            _read_from(slot, original, user)
        for definition in definitions:
            Builder.after(definition).store(definition, slot)
    if slots:
        promote_allocas(slots, dominator_tree(function), {})


def _read_from(slot: Instruction, original: Instruction, user: Instruction) -> None:
    if user.opcode != "phi":
        load = Builder.before(user).load(original.type, slot)
        user.set_operands([load if operand is original else operand for operand in user.operands])
        return
    # A phi reads its value at the end of the block that the value comes from.
    loads: dict[Block, Value] = {
        source: Builder.before(source.terminator).load(original.type, slot)
        for source in dict.fromkeys(b for value, b in user.incoming if value is original)
    }
    user.set_incoming([(loads.get(source, value), source) for value, source in user.incoming])
