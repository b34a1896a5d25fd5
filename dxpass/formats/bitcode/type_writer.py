"""Numbers types and attributes as they are met, and writes their tables."""

from dxpass.formats.bitcode.attribute_groups import FUNCTION_SLOT, RESULT_SLOT, encode_group
from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import PLAIN_TYPES, AttributeCode, BlockId, FormatError, TypeCode
from dxpass.ir.attributes import Attributes
from dxpass.ir.types import (
    ArrayType,
    FunctionType,
    IntType,
    PointerType,
    StructType,
    Type,
    VectorType,
)

_PLAIN_CODES = {type: code for code, type in PLAIN_TYPES.items()}


class TypeTable(dict[Type, int]):
    """Looking a type up gives it an id, after its parts."""

    def __init__(self) -> None:
        super().__init__()
        self._records: list[tuple[str, int, list[int]]] = []
        self._names: set[str] = set()

    def __missing__(self, type: Type) -> int:
        self.add(type)
        return self[type]

    def add(self, type: Type) -> None:
        if type in self:
            return
        name = type.name if isinstance(type, StructType) else ""
        code, operands = _type_record(type, [self[part] for part in type.parts])
        if name and name in self._names:
            raise FormatError(f"two different types are named {type}")
        self._names.add(name)
        self._records.append(("" if is_nameless(name) else name, code, operands))
        self[type] = len(self)

    def block(self) -> BlockWriter:
        block = BlockWriter(BlockId.TYPES)
        block.record(TypeCode.COUNT, [len(self)])
        for name, code, operands in self._records:
            if name:
                block.text_record(TypeCode.STRUCT_NAME, name)
            block.record(code, operands)
        return block


def is_nameless(name: str) -> bool:
    """Whether this is the number that stands for a struct or global without a name."""
    return name.isascii() and name.isdigit()


def _type_record(type: Type, parts: list[int]) -> tuple[int, list[int]]:
    if type in _PLAIN_CODES:
        return _PLAIN_CODES[type], []
    if isinstance(type, IntType):
        return TypeCode.INTEGER, [type.bits]
    if isinstance(type, PointerType) and parts:
        return TypeCode.POINTER, [*parts, type.addrspace]
    if isinstance(type, ArrayType | VectorType):
        return TypeCode.VECTOR if type.lanes else TypeCode.ARRAY, [type.count, *parts]
    if isinstance(type, FunctionType):
        return TypeCode.FUNCTION, [type.variadic, *parts]
    if isinstance(type, StructType):
        code = TypeCode.NAMED_STRUCT if type.name else TypeCode.STRUCT
        return TypeCode.OPAQUE if type.opaque else code, [type.packed, *parts]
    raise FormatError(f"DXIL has no type {type}; run -passes=legalize first")


class AttributeTable(dict[Attributes, int]):
    """Looking attributes up gives the id of their list, which is 0 for none."""

    def __init__(self) -> None:
        super().__init__()
        self.groups = BlockWriter(BlockId.ATTRIBUTE_GROUPS, 3)
        self.lists = BlockWriter(BlockId.ATTRIBUTE_LISTS, 3)
        self._group_ids: dict[tuple[int, tuple[str, ...]], int] = {}
        self._list_ids: dict[tuple[int, ...], int] = {(): 0}

    def __missing__(self, attributes: Attributes) -> int:
        if attributes.bundles:
            raise FormatError("DXIL has no operand bundles; run -passes=legalize first")
        slots = [
            (RESULT_SLOT, attributes.result),
            *enumerate(attributes.params, 1),
            (FUNCTION_SLOT, attributes.function),
        ]
        groups = tuple([self._group_id(slot, words) for slot, words in slots if words])
        if groups not in self._list_ids:
            self._list_ids[groups] = len(self._list_ids)
            self.lists.record(AttributeCode.LIST, groups)
        self[attributes] = self._list_ids[groups]
        return self[attributes]

    def _group_id(self, slot: int, words: tuple[str, ...]) -> int:
        if (slot, words) not in self._group_ids:
            id = self._group_ids[slot, words] = len(self._group_ids) + 1
            self.groups.record(AttributeCode.GROUP, [id, slot, *encode_group(words)])
        return self._group_ids[slot, words]
