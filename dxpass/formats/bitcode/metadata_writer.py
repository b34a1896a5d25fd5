"""Numbers and writes a module's metadata."""

from collections.abc import Iterable, Iterator, Mapping

from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import FIXED_METADATA_KINDS, BlockId, FormatError, MetadataCode
from dxpass.formats.bitcode.type_writer import TypeTable
from dxpass.ir.constants import Constant
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Function, Module
from dxpass.ir.text.numbering import merge_equal_nodes
from dxpass.ir.types import METADATA
from dxpass.ir.values import MetadataValue, Value


def takes_metadata(function: Function) -> bool:
    return METADATA in function.value_type.params


def _roots(module: Module, bodies: Iterable[list[Instruction]]) -> Iterator[MDOperand]:
    for nodes in module.named_metadata.values():
        yield from nodes
    for function in module.definitions():
        yield from function.metadata.values()
    consumers = set(filter(takes_metadata, module.functions.values()))
    for body in bodies:
        for inst in [inst for inst in body if inst.metadata or inst.callee in consumers]:
            for kind, node in inst.metadata.items():
                # An instruction's location is written with it, and needs no node.
                yield from (node.get("scope"), node.get("inlinedAt")) if kind == "dbg" else (node,)
            if inst.callee in consumers:
                yield from [arg.content for arg in inst.operands if isinstance(arg, MetadataValue)]


class MetadataTable:
    """`ids` numbers the strings, then the constants, then the nodes. Equal nodes share an id."""

    def __init__(self, module: Module, bodies: Iterable[list[Instruction]]) -> None:
        self._module = module
        roots = dict.fromkeys(_roots(module, bodies))
        chosen = merge_equal_nodes([root for root in roots if isinstance(root, MDNode)])
        self._nodes = [node for node, twin in chosen.items() if node is twin]
        leaves = [*roots, *[operand for node in self._nodes for operand in node.operands]]
        self._strings = list({leaf: None for leaf in leaves if type(leaf) is str})
        self.constants = list({leaf: None for leaf in leaves if isinstance(leaf, Constant)})
        listed: list[MDOperand] = [*self._strings, *self.constants, *self._nodes]
        self.count = len(listed)
        self.ids = {item: id for id, item in enumerate(listed)}
        self.ids.update({node: self.ids[twin] for node, twin in chosen.items()})
        self._kinds = {kind: id for id, kind in enumerate(FIXED_METADATA_KINDS)}

    def id_or_null(self, item: MDOperand) -> int:
        if item is None:
            return 0
        if item not in self.ids:
            raise FormatError("DXIL's metadata nodes hold only nodes, strings and constants")
        return self.ids[item] + 1

    def attachment_fields(self, attached: Mapping[str, MDNode]) -> list[int]:
        fields: list[int] = []
        for kind, node in attached.items():
            fields += (self._kinds.setdefault(kind, len(self._kinds)), self.ids[node])
        return fields

    def block(self, value_ids: Mapping[Value, int], types: TypeTable) -> BlockWriter:
        block = BlockWriter(BlockId.METADATA, 3)
        for string in self._strings:
            block.text_record(MetadataCode.STRING, string)
        for constant in self.constants:
            block.record(MetadataCode.VALUE, (types[constant.type], value_ids[constant]))
        for node in self._nodes:
            try:
                block.record(*self._record(node))
            except FormatError as cause:
                raise error_at(node, str(cause), self._module) from None
        for name, nodes in self._module.named_metadata.items():
            block.text_record(MetadataCode.NAME, name)
            block.record(MetadataCode.NAMED_NODE, [self.ids[node] for node in nodes])
        return block

    def kinds_block(self) -> BlockWriter:
        """Complete once the functions are written."""
        block = BlockWriter(BlockId.METADATA, 3)
        for kind, id in self._kinds.items():
            block.text_record(MetadataCode.KIND, kind, id)
        return block

    def _record(self, node: MDNode) -> tuple[int, list[int]]:
        if node.kind:
            from dxpass.formats.bitcode.debug_nodes import encode_node

            return encode_node(node, self.id_or_null)
        code = MetadataCode.DISTINCT_NODE if node.distinct else MetadataCode.NODE
        return code, list(map(self.id_or_null, node.operands))
