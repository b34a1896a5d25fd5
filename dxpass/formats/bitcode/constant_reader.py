"""Reads constants, and keeps the table of values."""

from dxpass.formats.bitcode.codes import (
    CASTS,
    WORD_MASK,
    BlockId,
    ConstantCode,
    FormatError,
    decode_signed,
)
from dxpass.formats.bitcode.type_reader import TypeReader
from dxpass.ir import constants, types
from dxpass.ir.builder import indexed_type
from dxpass.ir.constants import Constant
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.limits import MAX_NESTING
from dxpass.ir.types import FloatType, IntType, PointerType, Type
from dxpass.ir.typing_rules import is_valid_cast
from dxpass.ir.values import Value

_GEPS = (ConstantCode.GEP, ConstantCode.INBOUNDS_GEP)
_COMPOUND = (ConstantCode.AGGREGATE, ConstantCode.CAST, *_GEPS)
_SEQUENCES = (ConstantCode.DATA, ConstantCode.STRING, ConstantCode.C_STRING)


def element_pointer(source: Type, operands: list[Value]) -> Type:
    """The type that a `getelementptr` gives."""
    pointer, *indices = operands
    if not isinstance(pointer.type, PointerType) or pointer.type.pointee is not source:
        raise FormatError(f"getelementptr needs a pointer to {source}, not {pointer.type}")
    if not all(isinstance(index.type, IntType) for index in indices):
        raise FormatError("every index of a getelementptr must be a scalar integer")
    try:
        return types.pointer_type(indexed_type(source, indices), pointer.type.addrspace)
    except IndexError:
        raise FormatError(f"the indices lead to no member of {source}") from None


def _number(type: Type, bits: int) -> Constant:
    if isinstance(type, FloatType):
        return constants.float_from_bits(type, bits & (1 << type.bits) - 1)
    if not isinstance(type, IntType):
        raise FormatError(f"a constant of type {type} cannot be a number")
    return constants.const_int(type, bits)


def _aggregate(type: Type, members: list[Constant]) -> Constant:
    if not members or len(members) != types.member_count(type):
        raise FormatError(f"a constant of type {type} cannot have {len(members)} members")
    for index, member in enumerate(members):
        if member.type is not types.member_type(type, index):
            raise FormatError(f"member {index} of {type} cannot be {member.type}")
    return constants.const_aggregate(type, members)


def _simple_constant(type: Type, code: int, operands: list[int]) -> Constant:
    if code == ConstantCode.INTEGER and isinstance(type, IntType):
        return constants.const_int(type, decode_signed(operands[0]))
    if code == ConstantCode.FLOAT and isinstance(type, FloatType):
        return _number(type, operands[0])
    if code == ConstantCode.NULL:
        return constants.zero(type)
    if code == ConstantCode.UNDEF:
        return constants.undef(type)
    if code == ConstantCode.WIDE_INTEGER and isinstance(type, IntType):
        words = [decode_signed(word) & WORD_MASK for word in operands[: (type.bits + 63) // 64]]
        return _number(type, sum(word << 64 * index for index, word in enumerate(words)))
    if code in _SEQUENCES and isinstance(type, types.ArrayType | types.VectorType):
        numbers = [*operands, 0] if code == ConstantCode.C_STRING else operands
        return _aggregate(type, [_number(type.element, number) for number in numbers])
    raise FormatError(f"a constant of type {type} with code {code} is not supported")


def _part_ids(code: int, operands: list[int]) -> list[int]:
    if code in _GEPS:
        return operands[len(operands) % 2 + 1 :: 2]
    return operands if code == ConstantCode.AGGREGATE else [operands[2]]


class ConstantReader(TypeReader):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.values: list[Value] = []
        # By id, what stands in for values that are used before they are defined.
        self.stand_ins: dict[int, Instruction] = {}
        # The depth and the written-out size of each constant that has parts.
        self._extents: dict[Constant, tuple[int, int]] = {}

    def value_at(self, index: int, type: Type) -> Value:
        """`type` is for a value that is yet to come."""
        if index < len(self.values):
            return self.values[index]
        if index not in self.stand_ins:
            self.stand_ins[index] = Instruction("freeze", type)
        return self.stand_ins[index]

    def constant_at(self, index: int) -> Constant:
        value = self.values[index] if index < len(self.values) else None
        if not isinstance(value, Constant):
            raise FormatError(f"value {index} is not a constant, or is built from itself")
        return value

    def read_constants(self) -> None:
        type: Type = types.I32
        # A constant's parts may come after it, so those with parts wait for the end.
        waiting: dict[int, tuple[int, Type, int, list[int]]] = {}
        parts: dict[int, list[int]] = {}
        for code, operands in self.bits.records(BlockId.CONSTANTS):
            if code == ConstantCode.SET_TYPE:
                type = self.value_type(operands[0])
            elif code in _COMPOUND:
                waiting[len(self.values)] = self.bits.start, type, code, operands
                parts[len(self.values)] = _part_ids(code, operands)
                self.values.append(Value(type))
            else:
                constant = _simple_constant(type, code, operands)
                if code in _SEQUENCES:
                    self._extents[constant] = 1, len(operands)
                self.values.append(constant)
        for index in postorder(waiting, lambda index: [p for p in parts[index] if p in waiting]):
            self.bits.start, type, code, operands = waiting[index]
            members = [self.constant_at(part) for part in parts[index]]
            constant = self._compound(type, code, operands, members)
            if constant.type is not type:
                raise FormatError(f"a constant is {constant.type}, but is listed as {type}")
            self._measure(constant, members)
            self.values[index] = constant

    def _compound(
        self, type: Type, code: int, operands: list[int], parts: list[Constant]
    ) -> Constant:
        if code == ConstantCode.AGGREGATE:
            return _aggregate(type, parts)
        if code == ConstantCode.CAST:
            opcode = CASTS[operands[0]]
            if not is_valid_cast(opcode, parts[0].type, type):
                raise FormatError(f"{opcode} cannot turn {parts[0].type} into {type}")
            return constants.const_expr(opcode, type, parts)
        source = self.type(operands[0]) if len(operands) % 2 else parts[0].type.parts[0]
        flags = ("inbounds",) if code == ConstantCode.INBOUNDS_GEP else ()
        result = element_pointer(source, [*parts])
        return constants.const_expr("getelementptr", result, parts, source, flags)

    def _measure(self, constant: Constant, parts: list[Constant]) -> None:
        depths, sizes = zip(*[self._extents.get(part, (0, 1)) for part in parts])
        if max(depths) >= MAX_NESTING:
            raise FormatError(f"a constant is nested more than {MAX_NESTING} deep")
        self.spend(sum(sizes))
        self._extents[constant] = max(depths) + 1, sum(sizes)
