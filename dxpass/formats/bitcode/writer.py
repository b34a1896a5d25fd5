"""Writes a module as bitcode."""

from collections.abc import Mapping

from dxpass.formats.bitcode import codes
from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import BlockId, FormatError, ModuleCode, SymbolCode
from dxpass.formats.bitcode.constant_writer import write_constants
from dxpass.formats.bitcode.function_writer import FunctionWriter
from dxpass.formats.bitcode.metadata_writer import MetadataTable
from dxpass.formats.bitcode.type_writer import AttributeTable, TypeTable, is_nameless
from dxpass.ir.diagnostics import Place, error_at
from dxpass.ir.module import Function, Global, GlobalVariable, Module
from dxpass.ir.values import Value

_VARIABLE_FIELDS, _FUNCTION_FIELDS = 12, 15


def write_bitcode(module: Module) -> bytes:
    """LLVM 3.7 bitcode for a DXIL module. Its length is a multiple of four."""
    writer = _ModuleWriter(module)
    try:
        return writer.write()
    except FormatError as cause:
        raise error_at(writer.place, str(cause)) from None


class _ModuleWriter:
    """`place` is what is being written, for errors."""

    def __init__(self, module: Module) -> None:
        self.place: Place = module
        self._module = module
        self._globals: list[Global] = [*module.variables.values(), *module.functions.values()]
        self._ids: dict[Value, int] = {symbol: id for id, symbol in enumerate(self._globals)}
        self._types = TypeTable()
        self._attributes = AttributeTable()
        self._sections = {"": 0}

    def write(self) -> bytes:
        """The tables come first in the file, but are complete only after what uses them."""
        module, ids, types = self._module, self._ids, self._types
        bodies = {function: function.instructions() for function in module.definitions()}
        metadata = MetadataTable(module, bodies.values())
        initializers = [v.initializer for v in module.variables.values() if v.initializer]
        later = [write_constants(initializers + metadata.constants, ids, types)]
        later.append(metadata.block(ids, types))
        declarations = [self._declaration(symbol) for symbol in self._globals]
        functions = FunctionWriter(ids, types, self._attributes, metadata)
        written = []
        for function, instructions in bodies.items():
            self.place = function
            written.append(functions.body(function, instructions))

        block = BlockWriter(BlockId.MODULE, 3)
        block.record(ModuleCode.VERSION, [codes.VERSION])
        for table in (self._attributes.groups, self._attributes.lists, types.block()):
            block.add(table)
        for code, text in (
            (ModuleCode.TRIPLE, module.triple),
            (ModuleCode.DATALAYOUT, module.datalayout),
            *[(ModuleCode.SECTION, section) for section in self._sections],
        ):
            if text:
                block.text_record(code, text)
        for code, fields in declarations:
            block.record(code, fields)
        for inner in (*later, metadata.kinds_block(), self._names(), *written):
            block.add(inner)
        return block.file()

    def _declaration(self, symbol: Global) -> tuple[int, list[int]]:
        self.place = symbol
        if symbol.metadata and not (isinstance(symbol, Function) and symbol.blocks):
            raise FormatError("in DXIL, variables and declarations have no metadata attached")
        self._types.add(symbol.type)
        section = self._sections.setdefault(symbol.section, len(self._sections))
        placement = [symbol.align.bit_length(), section]
        linkage = codes.LINKAGES[symbol.linkage]
        if isinstance(symbol, GlobalVariable):
            details = symbol.type.addrspace << 2 | codes.VARIABLE_EXPLICIT_TYPE | symbol.is_constant
            initializer = self._ids[symbol.initializer] + 1 if symbol.initializer else 0
            fields = [self._types[symbol.value_type], details, initializer, linkage, *placement]
            fields += [0] * (_VARIABLE_FIELDS - len(fields))
            return ModuleCode.VARIABLE, _qualified(fields, symbol, codes.VARIABLE_QUALIFIERS)
        assert isinstance(symbol, Function)
        fields = [self._types[symbol.value_type], codes.CONVENTIONS[symbol.attributes.convention]]
        fields += (not symbol.blocks, linkage, self._attributes[symbol.attributes], *placement)
        fields += [0] * (_FUNCTION_FIELDS - len(fields))
        return ModuleCode.FUNCTION, _qualified(fields, symbol, codes.FUNCTION_QUALIFIERS)

    def _names(self) -> BlockWriter:
        block = BlockWriter(BlockId.SYMBOLS)
        for id, symbol in enumerate(self._globals):
            if not is_nameless(symbol.name):
                block.text_record(SymbolCode.VALUE, symbol.name, id)
        return block


def _qualified(
    fields: list[int], symbol: Global, slots: Mapping[int, tuple[str, ...]]
) -> list[int]:
    for qualifier in symbol.qualifiers:
        for slot, words in slots.items():
            if qualifier in words:
                fields[slot] = words.index(qualifier)
    return fields
