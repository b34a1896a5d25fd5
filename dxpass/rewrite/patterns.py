"""Applies local rewrites until none matches, with a worklist as in LLVM's InstCombine."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from dxpass.dxil.operations.calls import OpInfo, op_of
from dxpass.dxil.operations.effects import has_side_effects
from dxpass.ir.builder import Builder
from dxpass.ir.diagnostics import error_at, suggestion
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.typing_rules import TYPING_RULES
from dxpass.ir.values import Value

Rewrite = Callable[[Instruction, Builder], Value | None]
# Patterns that undo each other would never finish. No sound set comes near this.
_MOST_REWRITES_PER_INSTRUCTION = 1000


class Pattern(NamedTuple):
    """A rewrite, and the opcodes and DXIL operations that it is tried on."""

    roots: tuple[str | OpInfo, ...]
    rewrite: Rewrite


def pattern(*roots: str | OpInfo) -> Callable[[Rewrite], Pattern]:
    """Declare a rewrite of instructions with these opcodes, or of calls of these operations.

    The function gets the instruction and a builder placed before it. It returns None if it does
    not match, the value that replaces the instruction, or the instruction itself if it has
    changed or erased that.
    """
    for root in roots:
        if isinstance(root, str) and root not in TYPING_RULES:
            raise ValueError(f"'{root}' is not an opcode{suggestion(root, TYPING_RULES)}")
    return lambda rewrite: Pattern(roots, rewrite)


def apply_patterns(function: Function, patterns: Iterable[Pattern]) -> int:
    """Rewrite until nothing matches, and return the number of rewrites.

    New instructions and the users of changed ones are tried again. What a rewrite leaves unused
    is erased, and so is the declaration of an operation that loses its last call.
    """
    by_root: dict[str | OpInfo | None, list[Rewrite]] = {}
    for each in patterns:
        for root in each.roots:
            by_root.setdefault(root, []).append(each.rewrite)
    worklist = dict.fromkeys(reversed(function.instructions()))
    limit, count = _MOST_REWRITES_PER_INSTRUCTION * len(worklist), 0
    while worklist:
        inst = worklist.popitem()[0]
        if inst.block is None:
            continue
        for rewrite in (*by_root.get(op_of(inst), ()), *by_root.get(inst.opcode, ())):
            if _try(rewrite, inst, worklist):
                count += 1
                if count > limit:
                    message = f"the patterns never finish; '{rewrite.__name__}' keeps matching"
                    raise error_at(function, message)
                break
    return count


class _Recorder(Builder):
    """Remembers what a pattern builds, so that the driver can visit it."""

    __slots__ = ("built",)
    built: list[Instruction]

    def insert(self, inst: Instruction, name: str = "") -> Instruction:
        self.built.append(inst)
        return super().insert(inst, name)


def _try(rewrite: Rewrite, inst: Instruction, worklist: dict[Instruction, None]) -> bool:
    builder = _Recorder(inst.parent, inst, inst)
    builder.built = []
    operands, callees = inst.operands, [inst.callee]
    result = rewrite(inst, builder)
    if result is None and not builder.built:
        return False
    maybe_dead: list[Value] = [*builder.built]
    if result is not None:
        worklist.update(dict.fromkeys([*inst.users, inst, *reversed(builder.built)]))
        maybe_dead += operands
        if result is not inst:
            if result.type is not inst.type:
                message = f"'{rewrite.__name__}' replaced a value of type {inst.type}"
                raise error_at(inst, f"{message} by one of type {result.type}")
            inst.replace_with(result)
    while maybe_dead:
        value = maybe_dead.pop()
        if not isinstance(value, Instruction) or value.block is None:
            continue
        if not value.users and not has_side_effects(value):
            maybe_dead += value.operands
            callees.append(value.callee)
            value.erase()
        elif result is not None and len(value.users) == 1:
            # Many patterns match only a value with a single use.
            worklist.update(value.users)
    builder.module.erase_uncalled(
        callee for callee in callees if callee and callee.name.startswith(("dx.op.", "llvm."))
    )
    return result is not None
