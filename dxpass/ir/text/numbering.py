"""The order in which LLVM lists a module's metadata nodes and struct types."""

from collections.abc import Hashable, Iterable

from dxpass.ir.attributes import NO_ATTRIBUTES, Attributes, TypeAttribute
from dxpass.ir.constants import ConstantAggregate, ConstantExpr
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, MDOperand, MDWord
from dxpass.ir.module import Global, Module
from dxpass.ir.types import METADATA, StructType, Type
from dxpass.ir.values import LocalValue, MetadataValue, Value

# These store their file before their scope, although the text has it the other way round.
_FILE_FIRST = frozenset(
    {"DISubprogram", "DILexicalBlock", "DILexicalBlockFile", "DINamespace"}
    | {"DIDerivedType", "DICompositeType"}
)


def child_nodes(node: MDNode) -> list[MDNode]:
    """The nodes among the operands, in the order that LLVM stores them."""
    children = [operand for operand in node.operands if isinstance(operand, MDNode)]
    if node.kind in _FILE_FIRST and isinstance(file := node.get("file"), MDNode):
        children.insert(0, file)
    return children


def merge_equal_nodes(roots: Iterable[MDNode]) -> dict[MDNode, MDNode]:
    """For each reachable node, the one that stands for all nodes equal to it."""
    chosen: dict[MDNode, MDNode] = {}
    by_content: dict[Hashable, MDNode] = {}

    def key(operand: MDOperand) -> Hashable:
        if isinstance(operand, MDNode):
            return chosen.get(operand, operand)
        return (operand,) if isinstance(operand, MDWord) else operand

    for node in postorder(roots, child_nodes):
        content = node if node.distinct else (node.kind, node.fields, *map(key, node.operands))
        chosen[node] = by_content.setdefault(content, node)
    return chosen


def number_metadata(module: Module, inline_kinds: frozenset[str]) -> dict[MDNode, int]:
    """Each node's `!N`. Equal nodes share one; nodes of `inline_kinds` get none."""
    roots = list(dict.fromkeys(module.metadata_roots()))
    chosen = merge_equal_nodes(roots)
    numbers: dict[MDNode, int] = {}
    pending = roots[::-1]
    while pending:
        node = chosen[pending.pop()]
        if node not in numbers and node.kind not in inline_kinds:
            numbers[node] = len(numbers)
            pending += child_nodes(node)[::-1]
    return numbers | {node: numbers[twin] for node, twin in chosen.items() if twin in numbers}


def named_structs(module: Module) -> list[StructType]:
    """The named structs that the module uses, in order of first use."""
    finder = _StructFinder()
    for variable in module.variables.values():
        finder.add_type(variable.value_type)
        finder.add_operand(variable.initializer)
    for function in module.functions.values():
        finder.add_type(function.value_type)
        finder.add_attributes(function.attributes)
        for inst in function.instructions():
            if inst.type.has_named_struct:
                finder.add_type(inst.type)
            for operand in inst.operands:
                if isinstance(operand, Instruction):
                    continue
                type = operand.type
                if type.has_named_struct or type is METADATA or operand.__class__ is ConstantExpr:
                    finder.add_operand(operand)
            if inst.value_type.has_named_struct:
                finder.add_type(inst.value_type)
            if inst.attributes is not NO_ATTRIBUTES:
                finder.add_attributes(inst.attributes)
            for node in inst.metadata.values() if inst.metadata else ():
                if node.kind != "DILocation":
                    finder.add_operand(node)
    for nodes in module.named_metadata.values():
        for node in nodes:
            finder.add_operand(node)
    return finder.found


class _StructFinder:
    def __init__(self) -> None:
        self.found: list[StructType] = []
        self._seen: set[object] = set()

    def add_type(self, root: Type) -> None:
        if not root.has_named_struct or root in self._seen:
            return
        self._seen.add(root)
        pending = [root]
        while pending:
            type = pending.pop()
            if isinstance(type, StructType) and type.name:
                self.found.append(type)
            for part in reversed(type.parts):
                if part not in self._seen:
                    self._seen.add(part)
                    pending.append(part)

    def add_attributes(self, attributes: Attributes) -> None:
        for group in attributes.params:
            for attribute in group:
                if isinstance(attribute, TypeAttribute):
                    self.add_type(attribute.type)

    def add_operand(self, root: MDOperand) -> None:
        pending = [root]
        while pending:
            item = pending.pop()
            if isinstance(item, (LocalValue, Global)) or not isinstance(item, (MDNode, Value)):
                continue
            if item in self._seen:
                continue
            self._seen.add(item)
            if isinstance(item, MDNode):
                pending += item.operands[::-1]
            elif isinstance(item, MetadataValue):
                pending.append(item.content)
            else:
                self.add_type(item.type)
                if isinstance(item, ConstantAggregate):
                    pending += item.elements[::-1]
                elif isinstance(item, ConstantExpr):
                    self.add_type(item.value_type or item.type)
                    pending += item.operands[::-1]
