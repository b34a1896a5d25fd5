"""Brings the hints on branches into the forms that DXIL allows."""

from dxpass.core.context import Context
from dxpass.ir.constants import ConstantInt
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple

_COUNT = "llvm.loop.unroll.count"
_UNROLL_HINTS = (_COUNT, "llvm.loop.unroll.disable", "llvm.loop.unroll.full")


def translate_hints(branch: Instruction, loops: dict[MDNode, MDNode | None], cx: Context) -> None:
    """`loops` remembers the translations, since one loop's back edges share a node."""
    if (loop := branch.metadata.get("llvm.loop")) is not None:
        if loop not in loops:
            loops[loop] = _translate_loop(loop, branch, cx)
        branch.set_metadata("llvm.loop", loops[loop])
    if (hint := branch.metadata.get("hlsl.controlflow.hint")) is not None:
        branch.set_metadata("hlsl.controlflow.hint", None)
        if isinstance(choice := hint.operands[-1] if hint.operands else None, ConstantInt):
            node = _self_referring(*md_tuple("dx.controlflow.hints", choice.value).operands)
            branch.set_metadata("dx.controlflow.hints", node)


def _self_referring(*operands: MDOperand) -> MDNode:
    node = MDNode(distinct=True)
    node.operands = (node, *operands)
    return node


def _translate_loop(loop: MDNode, branch: Instruction, cx: Context) -> MDNode | None:
    """A loop may keep one unrolling hint. A node that does not name itself is no loop's."""
    if loop.operands[:1] != (loop,):
        return None
    hints: list[MDNode] = []
    chain = [loop]
    for link in chain:
        for item in link.operands[1:]:
            if not isinstance(item, MDNode) or item.kind or not item.operands or item in chain:
                continue
            if item.operands[0] is item:
                chain.append(item)
            elif item.operands[0] in _UNROLL_HINTS:
                hints.append(item)
    for name, *values in [hint.operands for hint in hints]:
        if name == _COUNT and [type(value) for value in values] != [ConstantInt]:
            cx.error(branch, f'the loop hint "{name}" takes one constant integer')
        elif name != _COUNT and values:
            cx.error(branch, f'the loop hint "{name}" takes no value')
    if len({hint.operands for hint in hints}) > 1:
        cx.error(branch, "this loop has unrolling hints that conflict; keep one")
    return _self_referring(*hints[:1])
