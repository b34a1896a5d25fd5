"""IR text with nothing in it that depends on how a file happens to be numbered."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable

from dxpass.analysis.handles import handle_key
from dxpass.dxil.model.entry_points import entry_points, has_entry_records
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.signature_access import SIGNATURE_OF
from dxpass.ir.constants import int_value
from dxpass.ir.dominance import postorder, reverse_postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Block, Function, Module
from dxpass.ir.references import globals_in
from dxpass.ir.text.instruction_printer import InstructionPrinter
from dxpass.ir.text.operand_printer import OperandPrinter
from dxpass.ir.text.spelling import to_bytes
from dxpass.ir.values import Value

_LONGEST_NODE = 1000


def blocks_in_order(function: Function) -> list[Block]:
    """An order that follows from the branches alone. What nothing reaches comes last."""
    return list(dict.fromkeys([*reverse_postorder(function), *function.blocks]))


def semantic_label(element: SignatureElement) -> str:
    stream = f" stream {element.stream}" if element.stream else ""
    return f"{element.name}{','.join(map(str, element.semantic_indices))}{stream}"


class Operands(OperandPrinter):
    """Spells metadata out in place, and numbers nameless globals in the order of first use."""

    def __init__(self, module: Module) -> None:
        super().__init__(module, {})
        self._nodes: dict[MDNode, str] = {}
        nameless = dict.fromkeys(self)
        if nameless:
            used = [x for x in globals_in(_operands_in_order(module)) if x in nameless]
            self.update({x: f"@{n}" for n, x in enumerate(dict.fromkeys([*used, *nameless]))})

    def metadata(self, operand: MDOperand) -> str:
        if not isinstance(operand, MDNode):
            return super().metadata(operand)
        if operand not in self._nodes:
            order = postorder([operand], self._unspelled_children)
            self._nodes.update(dict.fromkeys(order, "!cycle"))
            for node in order:
                self._nodes[node] = _shortened(self.node_body(node))
        return self._nodes[operand]

    def _unspelled_children(self, node: MDNode) -> list[MDNode]:
        return [x for x in node.operands if isinstance(x, MDNode) and x not in self._nodes]


def _operands_in_order(module: Module) -> list[Value | None]:
    return [
        value
        for function in sorted(module.definitions(), key=lambda function: function.name)
        for block in blocks_in_order(function)
        for inst in block
        for value in (inst.callee, *inst.operands)
    ]


def _shortened(text: str) -> str:
    """Shared nodes could make the text exponentially long. The hash keeps it as telling."""
    if len(text) <= _LONGEST_NODE:
        return text
    return (
        f"{text[: _LONGEST_NODE // 2]}... (hash {hashlib.sha256(to_bytes(text)).hexdigest()[:16]})"
    )


class Instructions(InstructionPrinter):
    """Spells attribute groups out."""

    def group(self, attributes: tuple[str, ...]) -> str:
        return " ".join(sorted(attributes))


def name_table_ids(module: Module, operands: Operands) -> None:
    """Replace the ids of resources and signature elements in the code by what they stand for.

    The module is then fit only for printing with `operands`.
    """
    if not has_entry_records(module):
        return
    registers = _unambiguous(((x.resource_class, x.id), x.register) for x in read_resources(module))
    semantics = {
        (function, signature): _unambiguous((x.id, semantic_label(x)) for x in elements)
        for entry in entry_points(module)
        for signature, elements in enumerate(entry.signatures)
        for function in entry.functions
    }

    def relabel(inst: Instruction, index: int, label: str | None) -> None:
        if label is not None:
            stand_in = Value(inst.operands[index].type)
            operands[stand_in] = f"<{label}>"
            inst.set_operand(index, stand_in)

    for function in module.definitions():
        for inst in function.instructions():
            op = op_of(inst)
            if op is Op.CreateHandle:
                relabel(inst, 2, registers.get(handle_key(inst)))
            elif op in SIGNATURE_OF:
                labels = semantics.get((function, SIGNATURE_OF[op]), {})
                relabel(inst, 1, labels.get(int_value(inst.operands[1])))


def _unambiguous(labels: Iterable[tuple[object, str]]) -> dict[object, str]:
    listed = list(labels)
    counts = Counter(item for pair in listed for item in pair)
    return {key: label for key, label in listed if counts[key] == counts[label] == 1}
