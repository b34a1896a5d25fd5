"""Reads metadata."""

from dxpass.formats.bitcode.codes import BlockId, FormatError, MetadataCode
from dxpass.formats.bitcode.constant_reader import ConstantReader
from dxpass.formats.bitcode.type_reader import text_of
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Module
from dxpass.ir.values import LocalValue, Value


class MetadataReader(ConstantReader):
    def __init__(self, data: bytes, origin: str) -> None:
        super().__init__(data)
        self.module = Module(typed_pointers=True, origin=origin)
        self.metadata: list[MDNode | Value | str] = []
        self._kinds: dict[int, str] = {}

    def metadata_at(self, index: int) -> MDNode | Value | str:
        if not 0 <= index < len(self.metadata):
            raise FormatError(f"metadata {index} is not defined")
        return self.metadata[index]

    def node_at(self, index: int) -> MDNode:
        node = self.metadata_at(index)
        if not isinstance(node, MDNode):
            raise FormatError(f"metadata {index} is not a node")
        return node

    def attachments(self, pairs: list[int]) -> dict[str, MDNode]:
        if not self._kinds.keys() >= set(pairs[::2]):
            raise FormatError("an attachment's kind is not defined")
        return {self._kinds[kind]: self.node_at(id) for kind, id in zip(pairs[::2], pairs[1::2])}

    def read_metadata(self) -> None:
        name = ""
        # Nodes refer to later ones, so they are filled at the end.
        nodes: list[tuple[int, MDNode, int, list[int]]] = []
        named: list[tuple[int, str, list[int]]] = []
        for code, operands in self.bits.records(BlockId.METADATA):
            if code == MetadataCode.VALUE:
                self.metadata.append(self.value_at(operands[1], self.value_type(operands[0])))
            elif code == MetadataCode.STRING:
                self.metadata.append(text_of(operands))
            elif code == MetadataCode.KIND:
                self._kinds[operands[0]] = _name(text_of(operands[1:]))
            elif code == MetadataCode.NAME:
                name = text_of(operands)
            elif code == MetadataCode.NAMED_NODE:
                named.append((self.bits.start, _name(name), operands))
                name = ""
            else:
                node = MDNode()
                self.metadata.append(node)
                nodes.append((self.bits.start, node, code, operands))
        for start, node, code, operands in nodes:
            self.bits.start = start
            self._fill(node, code, operands)
        for start, name, operands in named:
            self.bits.start = start
            earlier = self.module.named_metadata.get(name, ())
            self.spend(len(earlier))
            self.module.set_metadata(name, (*earlier, *map(self.node_at, operands)))

    def _fill(self, node: MDNode, code: int, operands: list[int]) -> None:
        if code in (MetadataCode.NODE, MetadataCode.DISTINCT_NODE):
            node.operands = tuple(map(self._node_operand, operands))
            node.distinct = code == MetadataCode.DISTINCT_NODE
        else:
            from dxpass.formats.bitcode.debug_nodes import decode_node

            decode_node(node, code, operands, self._node_operand)

    def _node_operand(self, stored: int) -> MDOperand:
        operand = self.metadata_at(stored - 1) if stored else None
        if isinstance(operand, LocalValue):
            raise FormatError("a metadata node holds a value that is not a constant")
        return operand


def _name(name: str) -> str:
    if not name:
        raise FormatError("named metadata or a kind of attachment has no name")
    return name
