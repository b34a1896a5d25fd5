"""Reads function bodies."""

from collections import defaultdict

from dxpass.formats.bitcode.bit_reader import SUBBLOCK
from dxpass.formats.bitcode.codes import (
    BlockId,
    FormatError,
    FunctionCode,
    MetadataCode,
    SymbolCode,
)
from dxpass.formats.bitcode.instruction_reader import InstructionReader
from dxpass.formats.bitcode.type_reader import text_of
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, MDOperand
from dxpass.ir.module import Block, Function
from dxpass.ir.opcodes import TERMINATORS
from dxpass.ir.types import VOID
from dxpass.ir.values import LocalValue, Value


class FunctionReader(InstructionReader):
    def read_body(self, function: Function) -> None:
        module_values, module_metadata = len(self.values), len(self.metadata)
        self.values += function.args
        self.blocks = defaultdict(lambda: Block(function))
        self._read_entries(function)
        self._resolve_stand_ins()
        del self.values[module_values:], self.metadata[module_metadata:]

    def _read_entries(self, function: Function) -> None:
        instructions: list[Instruction] = []
        locations: dict[tuple[int, ...], dict[str, MDNode]] = {}
        location: tuple[int, ...] = ()
        declared = 0
        block = self.blocks[0]
        for code, operands in self.bits.entries(BlockId.FUNCTION):
            if form := self.forms.get(code):
                inst = block.insert(form(iter(operands)))
                instructions.append(inst)
                if inst.type is not VOID:
                    self.values.append(inst)
                elif inst.opcode in TERMINATORS:
                    function.blocks.append(block)
                    block = self.blocks[len(function.blocks)]
            elif code in (FunctionCode.LOCATION, FunctionCode.SAME_LOCATION):
                location = tuple(operands) or location
                if location not in locations:
                    locations[location] = self._location(*location[:4])
                instructions[-1].metadata = locations[location]
            elif code == SUBBLOCK:
                self._read_subblock(operands[0], function, instructions)
            elif code == FunctionCode.DECLARE_BLOCKS:
                declared = operands[0]
            else:
                raise FormatError(f"DXIL has no instruction with code {code}")
        if not declared or declared != len(function.blocks) or block.first:
            raise FormatError(f"the function does not consist of the {declared} blocks it declares")
        if len(self.blocks) > declared + 1:
            raise FormatError(f"the function has no block {max(self.blocks)}")

    def _location(
        self, line: int = 0, column: int = 0, scope: int = 0, inlined_at: int = 0
    ) -> dict[str, MDNode]:
        fields: dict[str, MDOperand] = (
            {"line": line, "column": column} if column else {"line": line}
        )
        fields["scope"] = self.node_at(scope - 1)
        if inlined_at:
            fields["inlinedAt"] = self.node_at(inlined_at - 1)
        return {"dbg": MDNode(fields.values(), "DILocation", tuple(fields))}

    def _read_subblock(
        self, block_id: int, function: Function, instructions: list[Instruction]
    ) -> None:
        if block_id == BlockId.CONSTANTS:
            self.read_constants()
        elif block_id == BlockId.METADATA:
            self.read_metadata()
        elif block_id == BlockId.SYMBOLS:
            self._read_local_names(function)
        elif block_id == BlockId.ATTACHMENTS:
            for code, operands in self.bits.records(block_id):
                if code == MetadataCode.ATTACHMENT:
                    of_instruction = len(operands) % 2
                    owner = instructions[operands[0]] if of_instruction else function
                    attached = self.attachments(operands[of_instruction:])
                    owner.metadata = {**owner.metadata, **attached}
        else:
            self.bits.skip_block()

    def _read_local_names(self, function: Function) -> None:
        for code, (index, *name) in self.bits.records(BlockId.SYMBOLS):
            value = function.blocks[index] if code == SymbolCode.BLOCK else self.values[index]
            if not isinstance(value, LocalValue | Block):
                raise FormatError(f"a function names value {index}, which is not its own")
            value.name = text_of(name)

    def _resolve_stand_ins(self) -> None:
        defined: dict[Value, Value] = {}
        users: dict[Instruction, None] = {}
        for index, stand_in in self.stand_ins.items():
            if index >= len(self.values) or self.values[index].type is not stand_in.type:
                raise FormatError(f"the function has no value {index} of type {stand_in.type}")
            defined[stand_in] = self.values[index]
            users.update(stand_in.users)
            stand_in.move_debug_uses(self.values[index])
        for user in users:
            user.set_operands([defined.get(operand, operand) for operand in user.operands])
        self.stand_ins = {}
