"""Writes function bodies."""

from itertools import count

from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import (
    ID_MASK,
    BlockId,
    FormatError,
    FunctionCode,
    MetadataCode,
    SymbolCode,
)
from dxpass.formats.bitcode.constant_writer import write_constants
from dxpass.formats.bitcode.instruction_writer import ONE, InstructionWriter
from dxpass.formats.bitcode.metadata_writer import MetadataTable
from dxpass.formats.bitcode.type_writer import AttributeTable, TypeTable
from dxpass.ir.constants import Constant
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of, leaves_of
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Block, Function
from dxpass.ir.text.spelling import unescape
from dxpass.ir.types import VOID
from dxpass.ir.values import LocalValue, MetadataValue, Value


class FunctionWriter(InstructionWriter):
    def __init__(
        self,
        ids: dict[Value, int],
        types: TypeTable,
        attributes: AttributeTable,
        metadata: MetadataTable,
    ) -> None:
        super().__init__(ids, types, attributes)
        self._metadata = metadata

    def body(self, function: Function, instructions: list[Instruction]) -> BlockWriter:
        ids, module_values = self.ids, len(self.ids)
        self.block_ids = dict(zip(function.blocks, count()))
        block = BlockWriter(BlockId.FUNCTION)
        block.record(FunctionCode.DECLARE_BLOCKS, [len(function.blocks)])

        ids.update(zip(function.args, count(len(ids))))
        others = leaves_of(instructions)
        constants = [value for value in others if isinstance(value, Constant)]
        if "alloca" in inventory_of(function).opcodes:
            constants.append(ONE)
        block.add(write_constants(constants, ids, self.types))
        first_result = len(ids)
        results = [inst for inst in instructions if inst.type is not VOID]
        ids.update(zip(results, count(first_result)))
        # LLVM lists even the types that no record names, and some readers count on it.
        for result_type in {inst.type: None for inst in results}:
            self.types.add(result_type)
        block.add(self._metadata_arguments([v for v in others if type(v) is MetadataValue]))

        attachments = BlockWriter(BlockId.ATTACHMENTS, 3)
        if function.metadata:
            fields = self._metadata.attachment_fields(function.metadata)
            attachments.record(MetadataCode.ATTACHMENT, fields)
        self._write_instructions(instructions, first_result, block, attachments)
        block.add(self._names(function, results))
        block.add(attachments)
        for _ in range(len(ids) - module_values):
            ids.popitem()
        return block

    def _metadata_arguments(self, wrappers: list[MetadataValue]) -> BlockWriter:
        """Give each the id of its metadata. The function's own values get a record here."""
        block = BlockWriter(BlockId.METADATA, 3)
        local_ids: dict[Value, int] = {}
        for wrapper in wrappers:
            content = wrapper.content
            if not isinstance(content, LocalValue):
                self.ids[wrapper] = self._metadata.ids[content]
                continue
            if content not in self.ids:
                raise FormatError("a debug intrinsic describes a value of another function")
            if content not in local_ids:
                local_ids[content] = self._metadata.count + len(local_ids)
                block.record(MetadataCode.VALUE, (self.types[content.type], self.ids[content]))
            self.ids[wrapper] = local_ids[content]
        return block

    def _write_instructions(
        self, instructions: list[Instruction], here: int, block: BlockWriter, attached: BlockWriter
    ) -> None:
        forms, record = self.forms, block.record
        last_location = None
        for index, inst in enumerate(instructions):
            try:
                form = forms.get(inst.opcode)
                if form is None:
                    raise FormatError(f"DXIL has no '{inst.opcode}'; run -passes=legalize first")
                code, fields = form(inst, here)
                record(code, fields)
                if inst.type is not VOID:
                    here += 1
                if not inst.metadata:
                    continue
                location = inst.metadata.get("dbg")
                if location is not None:
                    if location is last_location:
                        record(FunctionCode.SAME_LOCATION, ())
                    else:
                        record(FunctionCode.LOCATION, self._location_fields(location))
                    last_location = location
                if location is None or len(inst.metadata) > 1:
                    others = {kind: node for kind, node in inst.metadata.items() if kind != "dbg"}
                    fields = self._metadata.attachment_fields(others)
                    attached.record(MetadataCode.ATTACHMENT, [index, *fields])
            except FormatError as cause:
                raise error_at(inst, str(cause)) from None

    def _location_fields(self, location: MDNode) -> list[int]:
        position = [location.get("line") or 0, location.get("column") or 0]
        numbers = [n for n in position if isinstance(n, int) and 0 <= n <= ID_MASK]
        scope, inlined_at = location.get("scope"), location.get("inlinedAt")
        linked = isinstance(scope, MDNode) and isinstance(inlined_at, MDNode | None)
        if location.kind != "DILocation" or numbers != position or not linked:
            raise FormatError("'!dbg' must be a !DILocation with a line, a column and a scope")
        return [*numbers, self._metadata.id_or_null(scope), self._metadata.id_or_null(inlined_at)]

    def _names(self, function: Function, results: list[Instruction]) -> BlockWriter:
        values: list[Value] = [*function.args, *function.blocks, *results]
        names = {value: value.name for value in values if value.name}
        if len(set(names.values())) < len(names):
            from dxpass.ir.text.operand_printer import local_names

            spelled = local_names(function)
            names = {value: unescape(spelled[value].strip('"')) for value in names}
        block = BlockWriter(BlockId.SYMBOLS)
        for value, name in names.items():
            if type(value) is Block:
                block.text_record(SymbolCode.BLOCK, name, self.block_ids[value])
            else:
                block.text_record(SymbolCode.VALUE, name, self.ids[value])
        return block
