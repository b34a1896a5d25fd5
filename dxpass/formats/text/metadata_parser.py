"""Parses metadata."""

from dxpass.formats.text.constant_parser import ConstantParser
from dxpass.formats.text.tokens import name_of
from dxpass.ir.metadata import MDNode, MDOperand, MDWord
from dxpass.ir.types import Type
from dxpass.ir.values import LocalValue, MetadataValue, Value


class MetadataParser(ConstantParser):
    def __init__(self, text: str, origin: str) -> None:
        super().__init__(text, origin)
        # Every `!N` of the file is here, empty at first, before any is read.
        self.nodes: dict[str, MDNode] = {}

    def value(self, type: Type) -> Value:
        return self.constant(type)

    def node(self) -> MDNode:
        """A reference to a node, or a node written in place."""
        token = self.peek()
        if token in self.nodes:
            return self.nodes[self.take()]
        if token[0] == "!" and token[1:].isdigit():
            raise self.error(f"the metadata node {token} is not defined")
        return self.fill_node(MDNode())

    def fill_node(self, node: MDNode) -> MDNode:
        self.descend()
        node.line = self.line_of(self.pos)
        node.distinct = self.accept("distinct")
        operands: list[MDOperand] = []
        if self.accept("!"):
            self.expect("{")
            while self.continues("}", not operands):
                operands.append(self.metadata_operand())
        elif self.peek()[0] == "!" and self.peek()[1:].isidentifier():
            node.kind = self.take()[1:]
            self.expect("(")
            fields = []
            while self.continues(")", not operands):
                if self.peek().endswith(":"):
                    fields.append(self.take()[:-1])
                operands.append(self._field_value())
                if len(fields) not in (0, len(operands)):
                    raise self.error("either every field has a name or none has", self.pos - 1)
            node.fields = tuple(fields)
        else:
            raise self.expected("a metadata node")
        # Local values, as in a DIArgList, are wrapped so that they follow their replacements.
        node.operands = tuple(
            MetadataValue(x) if isinstance(x, LocalValue) else x for x in operands
        )
        self.ascend()
        return node

    def metadata_operand(self) -> MDNode | Value | str | None:
        token = self.peek()
        if token == "null":
            self.pos += 1
            return None
        if token.startswith('!"'):
            return name_of(self.take())
        if token[0] == "!" or token == "distinct":
            return self.node()
        return self.value(self.value_type())

    def _field_value(self) -> MDOperand:
        token = self.peek()
        if token[0] == '"':
            return self.string()
        if token.removeprefix("-").isdigit():
            if len(token) > 40 or not token.isascii():
                raise self.expected("a number of at most 128 bits")
            return int(self.take())
        if token[0] == "!" or token in ("null", "distinct") or self.starts_type():
            return self.metadata_operand()
        words = [self._word()]
        while self.accept("|"):
            words.append(self._word())
        return MDWord(" | ".join(words))

    def _word(self) -> str:
        if not (self.peek().isidentifier() or self.peek().isdigit()):
            raise self.expected("a field's value")
        return self.take()

    def attachment(self) -> tuple[str, MDNode]:
        """`!kind !node`"""
        token = self.peek()
        if token[0] != "!" or len(token) < 2 or token[1] in '"0123456789':
            raise self.expected("an attachment such as '!dbg !1'")
        return name_of(self.take()), self.node()
