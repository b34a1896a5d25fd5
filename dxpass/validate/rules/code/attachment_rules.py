"""The metadata attached to instructions."""

from __future__ import annotations

from collections.abc import Callable

from dxpass.dxil.flags import Flag
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode
from dxpass.ir.opcodes import TERMINATORS
from dxpass.ir.types import HALF, I16
from dxpass.validate.rule import Faults, on_instruction
from dxpass.validate.shader import Shader

_BRANCH, _FLATTEN, _FORCE_CASE = 1, 2, 5
_UNCHECKED_KINDS = ("dbg", "range", "noalias", "alias.scope")
_UNROLL_COUNT = "llvm.loop.unroll.count"
_LOOP_HINTS = ("llvm.loop.unroll.full", "llvm.loop.unroll.disable", _UNROLL_COUNT)


@on_instruction(when=lambda code: code.with_metadata)
def attachments_are_known(inst: Instruction, shader: Shader) -> Faults:
    for kind, node in inst.metadata.items():
        if kind in _CHECKS:
            yield from _CHECKS[kind](inst, node, shader)
        elif kind not in _UNCHECKED_KINDS:
            yield "Meta.Used", f"DXIL has no use for !{kind}; remove it"


def _control_flow_hints(inst: Instruction, node: MDNode, shader: Shader) -> Faults:
    if inst.opcode not in TERMINATORS:
        yield "Meta.ControlFlowHintNotOnControlFlow", "move the hint to a branch or switch"
        return
    hints = [int_value(hint) for hint in node.operands[2:]]
    if None in hints:
        yield "Meta.WellFormed", "make each control-flow hint an integer"
    if set(hints) - {None, _BRANCH, _FLATTEN, _FORCE_CASE}:
        yield "Meta.InvalidControlFlowHint", "use only 1 (branch), 2 (flatten) and 5 (forcecase)"
    if _BRANCH in hints and _FLATTEN in hints:
        yield "Meta.BranchFlatten", "the hints ask to branch and to flatten; keep one"
    if _FORCE_CASE in hints and inst.opcode != "switch":
        yield "Meta.ForceCaseOnSwitch", "forcecase is for a switch; remove it"


def _precise(inst: Instruction, node: MDNode, shader: Shader) -> Faults:
    if not (shader.min_precision and shader.flags & Flag.LowPrecisionPresent):
        return
    value = _sole_number(node)
    if value is None:
        yield "Meta.WellFormed", "make !dx.precise a node of one integer"
    elif value > 1:
        yield "Meta.ValueRange", "make !dx.precise 0 or 1"
    elif value and any(operand.type in (HALF, I16) for operand in inst.operands):
        yield "Instr.MinPrecisionNotPrecise", "minimum precision cannot be precise; use 32 bits"


def _non_uniform(inst: Instruction, node: MDNode, shader: Shader) -> Faults:
    value = _sole_number(node)
    if not shader.target.is_library:
        yield "Meta.Used", "outside a library, mark a non-uniform index where its handle is made"
    if inst.opcode != "getelementptr" or value is None:
        yield "Meta.WellFormed", "put !dx.nonuniform on a getelementptr, with one integer"
    if value != 1:
        yield "Meta.ValueRange", "make !dx.nonuniform 1"


def _sole_number(node: MDNode) -> int | None:
    return int_value(node.operands[0]) if len(node.operands) == 1 else None


def _loop(inst: Instruction, node: MDNode, shader: Shader) -> Faults:
    if not _is_loop(node):
        yield "Meta.WellFormed", "make !llvm.loop the node itself, then at most one unroll hint"


def _is_loop(node: MDNode) -> bool:
    seen = set()
    while node.operands[:1] == (node,) and node not in seen:
        seen.add(node)
        match node.operands[1:]:
            case ():
                return True
            case (MDNode() as inner,):
                node = inner
            case _:
                return False
    name, *values = node.operands or (None,)
    if name == _UNROLL_COUNT:
        return bool(seen) and len(values) == 1 and int_value(values[0]) is not None
    return bool(seen) and name in _LOOP_HINTS and len(values) <= 1


def _type_based_aliasing(inst: Instruction, node: MDNode, shader: Shader) -> Faults:
    seen = set()
    while node not in seen:
        seen.add(node)
        match node.operands:
            case (str(),):
                return
            case (_, MDNode() as parent):
                node = parent
            case (_, MDNode() as parent, constant) if int_value(constant) in (0, 1):
                node = parent
    yield "Meta.WellFormed", "!tbaa must lead from parent to parent up to a named root; remove it"


_CHECKS: dict[str, Callable[[Instruction, MDNode, Shader], Faults]] = {
    "dx.controlflow.hints": _control_flow_hints,
    "dx.precise": _precise,
    "dx.nonuniform": _non_uniform,
    "llvm.loop": _loop,
    "tbaa": _type_based_aliasing,
}
