"""The text of instructions."""

from collections.abc import Callable, Mapping

from dxpass.ir.attributes import NO_ATTRIBUTES
from dxpass.ir.constants import ConstantAggregate
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import DEBUG_RECORDS
from dxpass.ir.metadata import MDNode
from dxpass.ir.opcodes import BINARY, CALL_MARKERS, CASTS
from dxpass.ir.text.operand_printer import OperandPrinter
from dxpass.ir.text.spelling import quote, spell_metadata_name
from dxpass.ir.types import VOID


class InstructionPrinter:
    def __init__(self, operands: OperandPrinter) -> None:
        self.operands = operands
        self.attribute_groups: dict[tuple[str, ...], int] = {}
        self._forms: dict[str, Callable[[Instruction, str], str]] = {
            **dict.fromkeys(BINARY, self._binary),
            **dict.fromkeys(CASTS, self._cast),
            "icmp": self._binary,
            "fcmp": self._binary,
            "call": self._call,
            "phi": self._phi,
            "shufflevector": self._shuffle,
            "br": self._branch,
            "switch": self._switch,
            "ret": lambda inst, head: self._plain(inst, head) if inst.operands else "ret void",
            "alloca": lambda inst, head: self._plain(inst, head, inst.value_type.text),
            "getelementptr": lambda inst, head: self._plain(inst, head, inst.value_type.text),
            "load": lambda inst, head: self._plain(inst, head, inst.type.text),
        }

    def group(self, attributes: tuple[str, ...]) -> str:
        return f"#{self.attribute_groups.setdefault(attributes, len(self.attribute_groups))}"

    def attachments(self, metadata: Mapping[str, MDNode]) -> list[str]:
        kinds = sorted(metadata, key=lambda kind: kind != "dbg")
        return [f"!{spell_metadata_name(k)} {self.operands.metadata(metadata[k])}" for k in kinds]

    def text(self, inst: Instruction) -> str:
        head = " ".join((inst.opcode, *inst.flags)) if inst.flags else inst.opcode
        if inst.predicate:
            head = f"{head} {inst.predicate}"
        try:
            text = (self._forms.get(inst.opcode) or self._plain)(inst, head)
        except (IndexError, ValueError):
            # Broken IR must print too, or nobody could see what a pass did wrong.
            text = self._plain(inst, head)
        if inst.metadata:
            if self.operands.modern and self._is_debug_record(inst):
                return self._debug_record(inst)
            text = ", ".join([text, *self.attachments(inst.metadata)])
        return text if inst.type is VOID else f"{self.operands[inst]} = {text}"

    def _plain(self, inst: Instruction, head: str, leading_type: str = "") -> str:
        text = self.operands.listed(inst.operands)
        if leading_type:
            text = f"{leading_type}, {text}" if text else leading_type
        text = f"{head} {text}" if text else head
        for index in inst.indices:
            text += f", {index}"
        if inst.ordering:
            text = " ".join((text, *inst.ordering))
        return f"{text}, align {inst.align}" if inst.align else text

    def _binary(self, inst: Instruction, head: str) -> str:
        left, right = inst.operands
        return f"{head} {left.type.text} {self.operands[left]}, {self.operands[right]}"

    def _cast(self, inst: Instruction, head: str) -> str:
        return f"{head} {self.operands.typed(inst.operands[0])} to {inst.type.text}"

    def _shuffle(self, inst: Instruction, head: str) -> str:
        mask = inst.operands[2]
        if not isinstance(mask, ConstantAggregate):
            return self._plain(inst, head)
        lanes = f"{mask.type.text} <{self.operands.listed(mask.elements)}>"
        return f"{head} {self.operands.listed(inst.operands[:2])}, {lanes}"

    def _phi(self, inst: Instruction, head: str) -> str:
        names = self.operands
        entries = [
            f"[ {names[value]}, {names[block]} ]"
            for value, block in zip(inst.operands, inst.targets)
        ]
        return f"{head} {inst.type.text} {', '.join(entries)}"

    def _branch(self, inst: Instruction, head: str) -> str:
        return f"br {self.operands.listed(inst.operands + inst.targets)}"

    def _switch(self, inst: Instruction, head: str) -> str:
        first, *cases = (self.operands.listed(pair) for pair in inst.incoming)
        return "\n".join([f"switch {first} [", *[f"    {case}" for case in cases], "  ]"])

    def _call(self, inst: Instruction, head: str) -> str:
        names, callee, attributes = self.operands, inst.callee, inst.attributes
        assert callee is not None
        if inst.flags and inst.flags[0] in CALL_MARKERS:
            head = " ".join((inst.flags[0], "call", *inst.flags[1:]))
        type = callee.value_type if callee.value_type.variadic else inst.type
        if attributes is NO_ATTRIBUTES:
            return f"{head} {type.text} {names[callee]}({names.listed(inst.operands)})"
        args = [
            " ".join((arg.type.text, *attributes.param(index), names[arg]))
            for index, arg in enumerate(inst.args)
        ]
        words = [head, attributes.convention, *attributes.result, type.text]
        words.append(f"{names[callee]}({', '.join(args)})")
        if attributes.function:
            words.append(self.group(attributes.function))
        bundles, start = [], len(args)
        for tag, count in attributes.bundles:
            bundles.append(f"{quote(tag)}({names.listed(inst.operands[start : start + count])})")
            start += count
        if bundles:
            words.append(f"[ {', '.join(bundles)} ]")
        return " ".join(filter(None, words))

    def _is_debug_record(self, inst: Instruction) -> bool:
        return DEBUG_RECORDS.get(inst.intrinsic) == len(inst.operands) and "dbg" in inst.metadata

    def _debug_record(self, inst: Instruction) -> str:
        items = [self.operands[operand] for operand in inst.operands]
        items.append(self.operands.metadata(inst.metadata["dbg"]))
        return f"  #dbg_{inst.intrinsic.rpartition('.')[2]}({', '.join(items)})"
