"""The debug-info nodes of LLVM 3.7: each one's fields, for reading, writing and downgrading."""

from collections.abc import Callable, Mapping, Sequence

from dxpass.formats.bitcode import dwarf
from dxpass.formats.bitcode.codes import WORD_MASK, FormatError
from dxpass.ir.metadata import MDNode, MDOperand, MDWord
from dxpass.ir.values import Value

# Both count metadata from 1, so that 0 is null.
IdOf = Callable[[MDOperand], int]
Lookup = Callable[[int], MDOperand]


class Field:
    """An unsigned number. `slot` is its place in the record.

    The text leaves out a field that holds its `default`, unless the field is `always` shown.
    """

    def __init__(self, name: str, slot: int, always: bool = False, default: int = 0) -> None:
        self.name = name
        self.slot = slot
        self.always = always
        self.default = default

    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        if not isinstance(value, int) or not -(1 << 63) <= value <= WORD_MASK:
            raise self.unfit()
        return value & WORD_MASK

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        return stored

    def unfit(self) -> FormatError:
        return FormatError(f"DXIL's debug info cannot hold this value of '{self.name}'")


class Count(Field):
    """A number in two's complement."""

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        return stored - (stored >> 63 << 64)


class Signed(Field):
    """A number whose sign is its lowest bit."""

    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        bits = super().encode(value, id_of)
        return (bits << 1 ^ -(bits >> 63)) & WORD_MASK

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        return stored >> 1 ^ -(stored & 1)


class Word(Field):
    """A number that the text spells as one of `words`."""

    def __init__(
        self, name: str, slot: int, words: Mapping[str, int], always: bool = False, default: int = 0
    ) -> None:
        super().__init__(name, slot, always, default)
        self.words = words
        self.spellings = {number: MDWord(word) for word, number in words.items()}

    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        return super().encode(self.words.get(value) if isinstance(value, str) else value, id_of)

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        return self.spellings.get(stored, stored)


class Flags(Field):
    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        if not isinstance(value, MDWord):
            return super().encode(value, id_of)
        stored = 0
        for word in value.split(" | "):
            known = int(word) if word.isdecimal() and len(word) < 20 else dwarf.FLAGS.get(word)
            stored |= super().encode(known, id_of)
        return stored

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        words = [
            word
            for word, bits in dwarf.FLAGS.items()
            if stored & max(bits, dwarf.ACCESS_MASK) == bits
        ]
        unnamed = stored - sum(dwarf.FLAGS[word] for word in words)
        return MDWord(" | ".join([*words, str(unnamed)] if unnamed else words)) if words else stored


class Text(Field):
    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        if type(value) is not str:
            raise self.unfit()
        return id_of(value or None)

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        text = lookup(stored) or ""
        if not isinstance(text, str):
            raise FormatError(f"the field '{self.name}' of a debug-info node is not a string")
        return text


class Link(Field):
    """Any metadata, or null."""

    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        if not isinstance(value, MDNode | Value) and type(value) is not str:
            raise self.unfit()
        return id_of(value)

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        return lookup(stored)


class RequiredLink(Link):
    """It cannot be null, so it counts from 0."""

    def encode(self, value: MDOperand, id_of: IdOf) -> int:
        return super().encode(value, id_of) - 1

    def decode(self, stored: int, lookup: Lookup) -> MDOperand:
        return lookup(stored + 1)


def _boolean(name: str, slot: int, default: int = 0) -> Word:
    return Word(name, slot, {"false": 0, "true": 1}, True, default)


def _tag(default: str = "") -> Word:
    return Word("tag", 1, dwarf.TAGS, not default, dwarf.TAGS.get(default, 0))


def _type_fields(base_always: bool) -> tuple[Field, ...]:
    return (
        *(_tag(), Text("name", 2), Link("scope", 5), Link("file", 3), Field("line", 4)),
        *(Link("baseType", 6, base_always), Field("size", 7), Field("align", 8)),
        *(Field("offset", 9), Flags("flags", 10)),
    )


_SYMBOL_FIELDS = (
    *(Text("name", 2), Text("linkageName", 3), Link("scope", 1, always=True), Link("file", 4)),
    *(Field("line", 5), Link("type", 6), _boolean("isLocal", 7), _boolean("isDefinition", 8, 1)),
)
_BLOCK_FIELDS = (Link("scope", 1, always=True), Link("file", 2))

# Each kind's record code, and its fields in the order of the text. Slot 0 says "distinct".
# fmt: off
LAYOUTS: dict[str, tuple[int, tuple[Field, ...]]] = {
    "DILocation": (7, (
        Field("line", 1, always=True), Field("column", 2), RequiredLink("scope", 3, always=True),
        Link("inlinedAt", 4),
    )),
    "DISubrange": (13, (Count("count", 1, always=True), Signed("lowerBound", 2))),
    "DIEnumerator": (14, (Text("name", 2, always=True), Signed("value", 1, always=True))),
    "DIBasicType": (15, (
        _tag("DW_TAG_base_type"), Text("name", 2), Field("size", 3), Field("align", 4),
        Word("encoding", 5, dwarf.ENCODINGS),
    )),
    "DIFile": (16, (Text("filename", 1, always=True), Text("directory", 2, always=True))),
    "DIDerivedType": (17, (*_type_fields(base_always=True), Link("extraData", 11))),
    "DICompositeType": (18, (
        *_type_fields(base_always=False), Link("elements", 11),
        Word("runtimeLang", 12, dwarf.LANGUAGES), Link("vtableHolder", 13),
        Link("templateParams", 14), Text("identifier", 15),
    )),
    "DISubroutineType": (19, (Flags("flags", 1), Link("types", 2, always=True))),
    "DICompileUnit": (20, (
        Word("language", 1, dwarf.LANGUAGES, always=True), Link("file", 2, always=True),
        Text("producer", 3), _boolean("isOptimized", 4), Text("flags", 5),
        Field("runtimeVersion", 6, always=True), Text("splitDebugFilename", 7),
        Field("emissionKind", 8, always=True), Link("enums", 9), Link("retainedTypes", 10),
        Link("subprograms", 11), Link("globals", 12), Link("imports", 13), Field("dwoId", 14),
    )),
    "DISubprogram": (21, (
        *_SYMBOL_FIELDS, Field("scopeLine", 9), Link("containingType", 10),
        Word("virtuality", 11, dwarf.VIRTUALITIES), Field("virtualIndex", 12), Flags("flags", 13),
        _boolean("isOptimized", 14), Link("function", 15), Link("templateParams", 16),
        Link("declaration", 17), Link("variables", 18),
    )),
    "DILexicalBlock": (22, (*_BLOCK_FIELDS, Field("line", 3), Field("column", 4))),
    "DILexicalBlockFile": (23, (*_BLOCK_FIELDS, Field("discriminator", 3, always=True))),
    "DINamespace": (24, (Text("name", 3), *_BLOCK_FIELDS, Field("line", 4))),
    "DITemplateTypeParameter": (25, (Text("name", 1), Link("type", 2, always=True))),
    "DITemplateValueParameter": (26, (
        _tag("DW_TAG_template_value_parameter"), Text("name", 2), Link("type", 3),
        Link("value", 4, always=True),
    )),
    "DIGlobalVariable": (27, (*_SYMBOL_FIELDS, Link("variable", 9), Link("declaration", 10))),
    "DILocalVariable": (28, (
        _tag(), Text("name", 3), Field("arg", 7), Link("scope", 2, always=True), Link("file", 4),
        Field("line", 5), Link("type", 6), Flags("flags", 8),
    )),
    "DIExpression": (29, ()),
    "DIImportedEntity": (31, (
        _tag(), Text("name", 5), Link("scope", 2, always=True), Link("entity", 3), Field("line", 4),
    )),
    "DIModule": (32, (
        Link("scope", 1, always=True), Text("name", 2), Text("configMacros", 3),
        Text("includePath", 4), Text("isysroot", 5),
    )),
}
# fmt: on
_KINDS = {code: kind for kind, (code, _) in LAYOUTS.items()}
_OPERATION = Word("operation", 0, {word: number for word, (number, _) in dwarf.OPERATIONS.items()})


def encode_node(node: MDNode, id_of: IdOf) -> tuple[int, list[int]]:
    """A node's record."""
    if node.kind not in LAYOUTS:
        raise FormatError(f"DXIL's debug info has no !{node.kind}")
    code, fields = LAYOUTS[node.kind]
    if not fields:
        return code, [node.distinct, *[_OPERATION.encode(item, id_of) for item in node.operands]]
    given = dict(zip(node.fields, node.operands))
    record = [int(node.distinct)] + [0] * len(fields)
    for field in fields:
        value = given.pop(field.name, None)
        if value is None and not isinstance(field, RequiredLink):
            record[field.slot] = field.default
        else:
            record[field.slot] = field.encode(value, id_of)
    for name in given:
        raise FormatError(f"DXIL's !{node.kind} has no field '{name}'")
    return code, record


def decode_node(node: MDNode, code: int, record: Sequence[int], lookup: Lookup) -> None:
    """Fill an empty node with the fields that DXC would print."""
    if code not in _KINDS:
        raise FormatError(f"DXIL has no metadata record with code {code}")
    node.kind, node.distinct = _KINDS[code], bool(record[0])
    fields = LAYOUTS[node.kind][1]
    if not fields:
        node.operands = _expression(record[1:])
        return
    if len(record) != len(fields) + 1:
        raise FormatError(f"a !{node.kind} has {len(fields)} fields, not {len(record) - 1}")
    is_argument = node.kind == "DILocalVariable" and record[1] != dwarf.TAGS["DW_TAG_auto_variable"]
    shown = [
        field
        for field in fields
        if field.always
        or record[field.slot] != field.default
        or (is_argument and field.name == "arg")
    ]
    node.fields = tuple([field.name for field in shown])
    node.operands = tuple([field.decode(record[field.slot], lookup) for field in shown])


def _expression(numbers: Sequence[int]) -> tuple[MDOperand, ...]:
    """Operations by name, unless one of them is unknown or cut short."""
    items: list[MDOperand] = []
    while len(items) < len(numbers):
        word = _OPERATION.spellings.get(numbers[len(items)])
        if word is None or (end := len(items) + 1 + dwarf.OPERATIONS[word][1]) > len(numbers):
            return tuple(numbers)
        items += (word, *numbers[len(items) + 1 : end])
    return tuple(items)
