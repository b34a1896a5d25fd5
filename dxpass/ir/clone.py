"""Copies blocks, functions and modules."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from types import MappingProxyType

from dxpass.ir.attributes import Attributes, TypeAttribute
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    Poison,
    Undef,
    Zero,
    const_aggregate,
    const_expr,
    poison,
    undef,
    zero,
)
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Block, Function, Global, GlobalVariable, Module
from dxpass.ir.types import FunctionType, Type, rename_structs
from dxpass.ir.values import LocalValue, MetadataValue, Value

_OWN_FIELDS = (
    "functions",
    "variables",
    "named_metadata",
    "last_context",
    "decoded",
    "_edit_listener",
)
_BLANK_CONSTANTS: dict[type, Callable[[Type], Constant]] = {
    Undef: undef,
    Poison: poison,
    Zero: zero,
}


class Cloner:
    """Copies code within one module. `values` maps each original to its copy.

    What is not in `values` stands for itself, so seed it to substitute a value as you copy.
    """

    def __init__(self, values: Mapping[Value, Value] = MappingProxyType({})) -> None:
        self.values: dict[Value, Value] = dict(values)

    def value(self, value: Value) -> Value:
        """The copy of a value, or the value itself if it has none."""
        if isinstance(value, MetadataValue) and isinstance(value.content, Value):
            return MetadataValue(self.value(value.content))
        return self.values.get(value, value)

    def copy_blocks(self, blocks: Sequence[Block], function: Function) -> list[Block]:
        """Copy a region to the end of `function`, and return the copies in the same order.

        Edges and phi entries that cross the region's border keep their outside block. The
        caller connects the copy, and gives the phis at its exits their new entries.
        """
        copies = {block: function.add_block(block.name) for block in blocks}
        self.values.update(copies.items())
        pairs = []
        for block, block_copy in copies.items():
            for inst in block.instructions():
                made = self.values[inst] = block_copy.insert(self._instruction(inst))
                pairs.append((inst, made))
        # Operands come second, since a use may stand before its definition in the layout.
        for inst, made in pairs:
            operands = [self.value(operand) for operand in inst.operands]
            targets = [copies.get(target, target) for target in inst.targets]
            if inst.opcode == "phi":
                made.set_incoming(zip(operands, targets))
                continue
            made.set_operands(operands)
            if targets:
                made.set_targets(targets)
        return list(copies.values())

    def copy_body(self, source: Function, function: Function) -> None:
        """Give a declaration the code of `source`, whose parameters it must have."""
        for parameter, parameter_copy in zip(source.args, function.args):
            parameter_copy.name = parameter.name
            self.values.setdefault(parameter, parameter_copy)
        self.copy_blocks(source.blocks, function)

    def _instruction(self, inst: Instruction) -> Instruction:
        made = inst.clone(())
        made.name = inst.name
        return made


class ModuleCloner(Cloner):
    """Copies into another module, so that types, constants and metadata are mapped as well.

    Call `declare` for every global, or seed `values` with one that `module` has already, and then
    `define` those that are new. `struct_names` renames structs whose names would clash.
    """

    def __init__(
        self, module: Module, struct_names: Mapping[str, str] = MappingProxyType({})
    ) -> None:
        super().__init__()
        self.module = module
        self._struct_names = struct_names
        self._types: dict[Type, Type] = {}
        self._nodes: dict[MDNode, MDNode] = {}

    def type(self, type: Type) -> Type:
        return rename_structs(type, self._struct_names, self._types) if self._struct_names else type

    def value(self, value: Value) -> Value:
        if found := self.values.get(value):
            return found
        if isinstance(value, MetadataValue):
            content = value.content
            if isinstance(content, LocalValue) and content not in self.values:
                content = undef(content.type)
            if isinstance(content, Value):
                return MetadataValue(self.value(content))
            return MetadataValue(self.node(content) if isinstance(content, MDNode) else content)
        assert isinstance(value, Constant), "an operand belongs to another function"
        return self._constant(value)

    def node(self, root: MDNode) -> MDNode:
        """A deep copy. Nodes form cycles, so each is made before it is filled in."""
        unfilled: list[MDNode] = []

        def node_copy(node: MDNode) -> MDNode:
            if node not in self._nodes:
                self._nodes[node] = copy(node)
                unfilled.append(self._nodes[node])
            return self._nodes[node]

        def operand_copy(operand: MDOperand) -> MDOperand:
            if isinstance(operand, MDNode):
                return node_copy(operand)
            return self.value(operand) if isinstance(operand, Value) else operand

        result = node_copy(root)
        while unfilled:
            node = unfilled.pop()
            node.operands = tuple([operand_copy(operand) for operand in node.operands])
        return result

    def declare(self, symbol: Function | GlobalVariable) -> Global:
        """Add a global like this one, with no contents yet. A name that is taken gets a suffix."""
        made: Function | GlobalVariable
        type = self.type(symbol.value_type)
        if isinstance(symbol, Function):
            assert isinstance(type, FunctionType)
            made = self.module.add_function(symbol.name, type, self._attributes(symbol.attributes))
        else:
            made = self.module.add_variable(symbol.name, type, symbol.type.addrspace)
            made.is_constant = symbol.is_constant
        for field in ("align", "line", "linkage", "qualifiers", "section"):
            setattr(made, field, getattr(symbol, field))
        self.values[symbol] = made
        return made

    def define(self, symbol: Function | GlobalVariable) -> None:
        """Copy a global's code or initializer, and the metadata attached to it."""
        made = self.values[symbol]
        assert isinstance(made, Function | GlobalVariable)
        made.update(metadata=self._attachments(symbol.metadata))
        if isinstance(symbol, Function) and isinstance(made, Function):
            self.copy_body(symbol, made)
        elif isinstance(symbol, GlobalVariable) and symbol.initializer is not None:
            made.update(initializer=self._constant(symbol.initializer))

    def _instruction(self, inst: Instruction) -> Instruction:
        made = super()._instruction(inst)
        made.type, made.value_type = self.type(inst.type), self.type(inst.value_type)
        made.attributes = self._attributes(inst.attributes)
        made.metadata = self._attachments(inst.metadata)
        if inst.callee is not None:
            callee = self.values[inst.callee]
            assert isinstance(callee, Function)
            made.set_callee(callee)
        return made

    def _constant(self, constant: Constant) -> Constant:
        made = self.values.get(constant)
        if made is None:
            type = self.type(constant.type)
            if isinstance(constant, ConstantAggregate):
                made = const_aggregate(type, map(self._constant, constant.elements))
            elif isinstance(constant, ConstantExpr):
                operands = [self._constant(operand) for operand in constant.operands]
                source = constant.value_type and self.type(constant.value_type)
                made = const_expr(constant.opcode, type, operands, source, constant.flags)
            elif make := _BLANK_CONSTANTS.get(constant.__class__):
                made = make(type)
            else:
                made = constant
            self.values[constant] = made
        assert isinstance(made, Constant)
        return made

    def _attachments(self, attached: Mapping[str, MDNode]) -> Mapping[str, MDNode]:
        return {kind: self.node(node) for kind, node in attached.items()} if attached else attached

    def _attributes(self, attributes: Attributes) -> Attributes:
        if not (self._struct_names and attributes.params):
            return attributes
        return attributes._replace(params=tuple(map(self._words, attributes.params)))

    def _words(self, words: Iterable[str]) -> tuple[str, ...]:
        renamed = []
        for word in words:
            if isinstance(word, TypeAttribute):
                type = self.type(word.type)
                word = TypeAttribute(word.replace(word.type.text, type.text))
                word.type = type
            renamed.append(word)
        return tuple(renamed)


def clone_function(function: Function, name: str = "") -> Function:
    """Add an internal copy of a function to its module. The copy has no debug info.

    Debug info ties a function to one subprogram, which two functions cannot share.
    """
    made = function.module.add_function(
        name or function.name, function.value_type, function.attributes
    )
    Cloner().copy_body(function, made)
    made.update(linkage="internal", line=function.line)
    for inst in made.instructions():
        if is_debug_intrinsic(inst.intrinsic):
            inst.erase()
        elif "dbg" in inst.metadata:
            inst.set_metadata("dbg", None)
    return made


def clone_module(module: Module) -> Module:
    made = Module(typed_pointers=module.typed_pointers)
    cloner = ModuleCloner(made)
    symbols: list[Function | GlobalVariable] = [*module.variables.values()]
    symbols += module.functions.values()
    for symbol in symbols:
        cloner.declare(symbol)
    for symbol in symbols:
        cloner.define(symbol)
    for name, nodes in module.named_metadata.items():
        made.set_metadata(name, map(cloner.node, nodes))
    # Equal versions let the copy of an untouched module be saved byte for byte too.
    for field, value in vars(module).items():
        if field not in _OWN_FIELDS:
            setattr(made, field, copy(value) if isinstance(value, dict | list | set) else value)
    made._edited.clear()
    made._last_edited = None
    return made
