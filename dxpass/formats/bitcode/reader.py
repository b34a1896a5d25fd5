"""Reads a module from bitcode."""

from collections import deque
from collections.abc import Mapping

from dxpass.formats.bitcode import codes
from dxpass.formats.bitcode.bit_reader import SUBBLOCK
from dxpass.formats.bitcode.codes import BlockId, FormatError, ModuleCode
from dxpass.formats.bitcode.function_reader import FunctionReader
from dxpass.formats.bitcode.type_reader import alignment, text_of
from dxpass.ir.diagnostics import DxpassError, error_in_file
from dxpass.ir.intrinsics import base_name
from dxpass.ir.module import Function, Global, GlobalVariable, Module
from dxpass.ir.types import FunctionType, PointerType, is_first_class
from dxpass.ir.verifier import verify

_WRAPPER_MAGIC = b"\xde\xc0\x17\x0b"
_LINKAGE_NAMES = {number: name for name, number in codes.LINKAGES.items()}
_UNSUPPORTED = {ModuleCode.ASSEMBLY: "inline assembly", ModuleCode.ALIAS: "aliases"}
_ARGUMENT_SIZE = 16


def read_bitcode(data: bytes, origin: str, base_offset: int = 0) -> Module:
    """A verified module. `base_offset` is where `data` starts in the file, for errors."""
    if data.startswith(_WRAPPER_MAGIC):
        start, size = (int.from_bytes(data[at : at + 4], "little") for at in (8, 12))
        if start + size > len(data):
            raise error_in_file(origin, "the wrapper points outside the file", base_offset + 8)
        data, base_offset = data[start : start + size], base_offset + start
    if not data.startswith(codes.MAGIC):
        raise error_in_file(origin, "bitcode must start with 'BC' 0xC0DE", base_offset)
    reader = _ModuleReader(data, origin, base_offset)
    try:
        if reader.find_module():
            from dxpass.formats.bitcode.modern import read_modern_bitcode

            return read_modern_bitcode(data, origin, base_offset)
        reader.read_module()
    except FormatError as cause:
        raise reader.error(str(cause)) from None
    except (LookupError, StopIteration, ValueError):
        # Records are taken apart by indexing and unpacking, which fail in these ways.
        raise reader.error("a record has too few or too many fields, or one out of range") from None
    reader.verify()
    return reader.module


class _ModuleReader(FunctionReader):
    def __init__(self, data: bytes, origin: str, base_offset: int) -> None:
        super().__init__(data, origin)
        self._base_offset = base_offset
        self._sections = [""]
        self._initializers: list[tuple[int, GlobalVariable, int]] = []
        self._awaiting_body: deque[Function] = deque()
        self._body_offsets: dict[Function, int] = {}

    def _offset(self) -> int:
        return self._base_offset + self.bits.start // 8

    def error(self, message: str) -> DxpassError:
        return error_in_file(self.module.origin, f"invalid bitcode: {message}", self._offset())

    def find_module(self) -> bool:
        """Go to the module's block, and say whether a later LLVM than 3.7 wrote it."""
        modern = False
        while (block_id := self.bits.next_top_block()) != BlockId.MODULE:
            modern |= block_id == BlockId.IDENTIFICATION
            self._read_block(block_id)
        if modern:
            self.bits.skip_block()
        return modern

    def read_module(self) -> None:
        for code, operands in self.bits.entries(BlockId.MODULE):
            if code == SUBBLOCK:
                self._read_block(operands[0])
            else:
                self._read_record(code, operands)
        self._check_nothing_awaited()
        if self._awaiting_body:
            raise FormatError("the module ends before the bodies of its functions")
        for start, variable, index in self._initializers:
            self.bits.start = start
            variable.initializer = self.constant_at(index)
            if variable.initializer.type is not variable.value_type:
                raise FormatError(f"the initializer of a variable must be {variable.value_type}")
        self._list_globals()

    def verify(self) -> None:
        """Faults are placed at the start of their function."""
        for function, offset in self._body_offsets.items():
            try:
                verify(function)
            except DxpassError as error:
                raise DxpassError(
                    fault._replace(location=fault.location._replace(offset=offset))
                    for fault in error.diagnostics
                ) from None

    def _read_block(self, block_id: int) -> None:
        readers = {
            BlockId.INFO: self.bits.read_shared_abbreviations,
            BlockId.ATTRIBUTE_GROUPS: self.read_attribute_groups,
            BlockId.ATTRIBUTE_LISTS: self.read_attribute_lists,
            BlockId.TYPES: self.read_types,
            BlockId.CONSTANTS: self.read_constants,
            BlockId.METADATA: self.read_metadata,
            BlockId.SYMBOLS: self._read_global_names,
            BlockId.FUNCTION: self._read_next_body,
        }
        readers.get(block_id, self.bits.skip_block)()

    def _read_record(self, code: int, operands: list[int]) -> None:
        if code == ModuleCode.FUNCTION:
            self.values.append(self._function(operands))
        elif code == ModuleCode.VARIABLE:
            self.values.append(self._variable(operands))
        elif code == ModuleCode.TRIPLE:
            self.module.triple = text_of(operands)
        elif code == ModuleCode.DATALAYOUT:
            self.module.datalayout = text_of(operands)
        elif code == ModuleCode.SECTION:
            self._sections.append(text_of(operands))
        elif code == ModuleCode.VERSION and operands[0] != codes.VERSION:
            raise FormatError(f"DXIL's modules are of version {codes.VERSION}, not {operands[0]}")
        elif code in _UNSUPPORTED:
            raise FormatError(f"DXIL has no {_UNSUPPORTED[code]}")

    def _variable(self, record: list[int]) -> GlobalVariable:
        type_id, details, initializer, linkage, align, section = record[:6]
        type, addrspace = self.type(type_id), details >> 2
        if not details & codes.VARIABLE_EXPLICIT_TYPE and isinstance(type, PointerType):
            addrspace, type = type.addrspace, type.parts[0]
        if not is_first_class(type):
            raise FormatError(f"no variable can have the type {type}")
        variable = GlobalVariable(self.module, "", type, self.pointer(type, addrspace).addrspace)
        variable.is_constant = bool(details & codes.VARIABLE_CONSTANT)
        variable.qualifiers = _qualifiers(record, codes.VARIABLE_QUALIFIERS)
        self._place(variable, linkage, align, section)
        if initializer:
            self._initializers.append((self.bits.start, variable, initializer - 1))
        return variable

    def _function(self, record: list[int]) -> Function:
        type_id, convention, is_declaration, linkage, attributes, align, section = record[:7]
        type = self.type(type_id)
        type = type.parts[0] if isinstance(type, PointerType) else type
        if not isinstance(type, FunctionType):
            raise FormatError(f"no function can have the type {type}")
        self.spend(_ARGUMENT_SIZE * len(type.params))
        function = Function(self.module, "", type)
        function.attributes = self.attributes(attributes, convention)
        function.qualifiers = _qualifiers(record, codes.FUNCTION_QUALIFIERS)
        self._place(function, linkage, align, section)
        if not is_declaration:
            self._awaiting_body.append(function)
        return function

    def _place(self, symbol: Global, linkage: int, align: int, section: int) -> None:
        if linkage not in _LINKAGE_NAMES:
            raise FormatError(f"DXIL has no linkage {linkage}")
        symbol.linkage = _LINKAGE_NAMES[linkage]
        symbol.align, symbol.section = alignment(align), self._sections[section]

    def _read_global_names(self) -> None:
        for _, (index, *name) in self.bits.records(BlockId.SYMBOLS):
            symbol = self.constant_at(index)
            if not isinstance(symbol, Global):
                raise FormatError(f"the module names value {index}, which is not a global")
            symbol.name = text_of(name)

    def _read_next_body(self) -> None:
        self._check_nothing_awaited()
        if not self._awaiting_body:
            raise FormatError("there are more bodies than functions")
        function = self._awaiting_body.popleft()
        self._body_offsets[function] = self._offset()
        self.read_body(function)

    def _check_nothing_awaited(self) -> None:
        for index in self.stand_ins:
            raise FormatError(f"the metadata before this uses value {index}, which is not defined")

    def _list_globals(self) -> None:
        for symbol in self.values:
            if isinstance(symbol, GlobalVariable):
                symbol.name = self.module.unique_name(symbol.name)
                self.module.variables[symbol.name] = symbol
            elif isinstance(symbol, Function):
                symbol.name = self.module.unique_name(symbol.name)
                symbol.intrinsic = base_name(symbol.name)
                self.module.functions[symbol.name] = symbol


def _qualifiers(record: list[int], slots: Mapping[int, tuple[str, ...]]) -> tuple[str, ...]:
    present = [(words, record[slot]) for slot, words in slots.items() if slot < len(record)]
    return tuple([words[number] for words, number in present if number])
