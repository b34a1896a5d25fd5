"""Reads the tables of types and attributes."""

from dxpass.formats.bitcode.attribute_groups import FUNCTION_SLOT, RESULT_SLOT, decode_group
from dxpass.formats.bitcode.bit_reader import BitReader
from dxpass.formats.bitcode.codes import (
    CONVENTIONS,
    PLAIN_TYPES,
    AttributeCode,
    BlockId,
    FormatError,
    TypeCode,
)
from dxpass.ir import types
from dxpass.ir.attributes import NO_ATTRIBUTES, Attributes
from dxpass.ir.limits import MAX_ADDRSPACE, MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LANES
from dxpass.ir.text.spelling import from_bytes
from dxpass.ir.types import FloatType, IntType, PointerType, Type

_CONVENTION_NAMES = {number: name for name, number in CONVENTIONS.items()}
_BASE_ALLOWANCE, _ALLOWANCE_PER_BYTE = 1 << 22, 64
_MAX_ALIGNMENT_CODE = 30


def text_of(operands: list[int]) -> str:
    return from_bytes(bytes(operands))


def alignment(code: int) -> int:
    if code > _MAX_ALIGNMENT_CODE:
        raise FormatError(f"an alignment of 2**{code - 1} bytes is too large")
    return 1 << code >> 1


class TypeReader:
    def __init__(self, data: bytes) -> None:
        self.bits = BitReader(data)
        self.types: list[Type] = []
        self._allowance = _BASE_ALLOWANCE + _ALLOWANCE_PER_BYTE * len(data)
        self._struct_names: set[str] = set()
        self._nameless_structs = 0
        self._groups: dict[int, tuple[int, tuple[str, ...]]] = {}
        self._attribute_lists = [NO_ATTRIBUTES]

    def spend(self, size: int) -> None:
        """Records share parts, so a small file could describe a vast module. This bounds it."""
        self._allowance -= size
        if self._allowance < 0:
            raise FormatError("the module expands to far more than a file of this size can hold")

    def type(self, index: int) -> Type:
        if index >= len(self.types):
            raise FormatError(f"type {index} is not defined before this use")
        return self.types[index]

    def value_type(self, index: int) -> Type:
        type = self.type(index)
        if not types.is_first_class(type):
            raise FormatError(f"no value can have the type {type}")
        return type

    def read_types(self) -> None:
        name = ""
        for code, operands in self.bits.records(BlockId.TYPES):
            if code == TypeCode.STRUCT_NAME:
                name = text_of(operands)
            elif code in (TypeCode.NAMED_STRUCT, TypeCode.OPAQUE):
                self._add_type(self._struct(operands, self._unique(name), code == TypeCode.OPAQUE))
                name = ""
            elif code != TypeCode.COUNT:
                self._add_type(PLAIN_TYPES.get(code) or self._derived_type(code, operands))

    def _add_type(self, type: Type) -> None:
        if type.depth > MAX_NESTING:
            raise FormatError(f"a type is nested more than {MAX_NESTING} deep")
        self.types.append(type)

    def _unique(self, wanted: str) -> str:
        name = wanted
        while not name or name in self._struct_names:
            name = f"{wanted}.{self._nameless_structs}" if wanted else str(self._nameless_structs)
            self._nameless_structs += 1
        self._struct_names.add(name)
        return name

    def _parts(self, indices: list[int], *also_allowed: Type) -> list[Type]:
        parts = [
            self.type(index) if self.type(index) in also_allowed else self.value_type(index)
            for index in indices
        ]
        self.spend(sum(len(part.text) for part in parts))
        return parts

    def _struct(self, operands: list[int], name: str = "", opaque: bool = False) -> Type:
        packed, *fields = operands
        return types.struct_type(self._parts(fields), name, packed=bool(packed), opaque=opaque)

    def pointer(self, pointee: Type, addrspace: int) -> PointerType:
        if pointee in (types.VOID, types.LABEL, types.METADATA) or addrspace > MAX_ADDRSPACE:
            raise FormatError(f"there is no pointer to {pointee} in address space {addrspace}")
        self.spend(len(pointee.text))
        return types.pointer_type(pointee, addrspace)

    def _derived_type(self, code: int, operands: list[int]) -> Type:
        if code == TypeCode.INTEGER:
            if not 0 < operands[0] <= MAX_INTEGER_BITS:
                raise FormatError(f"an integer has 1 to {MAX_INTEGER_BITS} bits, not {operands[0]}")
            return types.int_type(operands[0])
        if code == TypeCode.POINTER:
            return self.pointer(self.type(operands[0]), operands[1] if operands[1:] else 0)
        if code == TypeCode.STRUCT:
            return self._struct(operands)
        if code == TypeCode.FUNCTION:
            (result,) = self._parts(operands[1:2], types.VOID)
            params = self._parts(operands[2:], types.METADATA)
            return types.function_type(result, params, bool(operands[0]))
        if code not in (TypeCode.ARRAY, TypeCode.VECTOR):
            raise FormatError(f"DXIL has no type with code {code}")
        count, (element,) = operands[0], self._parts(operands[1:2])
        if code == TypeCode.ARRAY:
            return types.array_type(element, count)
        scalar = isinstance(element, IntType | FloatType | PointerType)
        if not scalar or not 0 < count <= MAX_VECTOR_LANES:
            raise FormatError(f"there is no vector of {count} x {element}")
        return types.vector_type(element, count)

    def read_attribute_groups(self) -> None:
        for code, operands in self.bits.records(BlockId.ATTRIBUTE_GROUPS):
            if code == AttributeCode.GROUP:
                group, slot, *rest = operands
                self._groups[group] = slot, decode_group(slot, rest)

    def read_attribute_lists(self) -> None:
        for code, operands in self.bits.records(BlockId.ATTRIBUTE_LISTS):
            if code != AttributeCode.LIST or not self._groups.keys() >= set(operands):
                raise FormatError("an attribute list names a group that is not defined")
            slots = dict(self._groups[group] for group in operands)
            function, result = slots.pop(FUNCTION_SLOT, ()), slots.pop(RESULT_SLOT, ())
            count = max(slots, default=0)
            self.spend(count)
            params = tuple([slots.get(index + 1, ()) for index in range(count)])
            self._attribute_lists.append(Attributes(function, result, params))

    def attributes(self, index: int, convention: int) -> Attributes:
        if index >= len(self._attribute_lists):
            raise FormatError(f"attribute list {index} is not defined")
        if convention not in _CONVENTION_NAMES:
            raise FormatError(f"DXIL has no calling convention {convention}")
        found = self._attribute_lists[index]
        return found._replace(convention=_CONVENTION_NAMES[convention]) if convention else found
