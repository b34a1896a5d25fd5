"""Attributes as a group's record holds them, in both directions."""

from collections.abc import Iterable
from itertools import takewhile

from dxpass.formats.bitcode.codes import ID_MASK, FormatError
from dxpass.ir.attributes import split_string_attribute, string_attribute
from dxpass.ir.text.spelling import from_bytes, to_bytes

# What a group belongs to. Parameters count from 1.
RESULT_SLOT, FUNCTION_SLOT = 0, ID_MASK

_FLAG, _NUMBER, _KEY, _KEY_AND_VALUE = 0, 1, 3, 4
_NAMES = (
    *("", "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest"),
    *("noalias", "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline"),
    *("nonlazybind", "noredzone", "noreturn", "nounwind", "optsize", "readnone", "readonly"),
    *("returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret"),
    *("sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin"),
    *("cold", "optnone", "inalloca", "nonnull", "jumptable", "dereferenceable"),
    *("dereferenceable_or_null", "convergent", "safestack", "argmemonly"),
)
# The attributes that take a number, as they are spelled on a parameter.
_WITH_NUMBER = {
    "align": "align {}",
    "alignstack": "alignstack({})",
    "dereferenceable": "dereferenceable({})",
    "dereferenceable_or_null": "dereferenceable_or_null({})",
}


def encode_group(attributes: Iterable[str]) -> list[int]:
    operands: list[int] = []
    for attribute in attributes:
        if attribute.startswith('"'):
            key, value = map(to_bytes, split_string_attribute(attribute))
            if 0 in key + value:
                raise FormatError(f"the attribute {attribute} holds a NUL")
            operands += (_KEY_AND_VALUE, *key, 0, *value, 0) if value else (_KEY, *key, 0)
            continue
        name, _, number = attribute.rstrip(")").replace("(", " ").replace("=", " ").partition(" ")
        if name in _WITH_NUMBER and number.isdecimal() and len(number) < 20:
            operands += (_NUMBER, _NAMES.index(name), int(number))
        elif attribute in _NAMES and name not in _WITH_NUMBER:
            operands += (_FLAG, _NAMES.index(name))
        else:
            raise FormatError(f"DXIL has no attribute '{attribute}'; remove it")
    return operands


def decode_group(slot: int, operands: Iterable[int]) -> tuple[str, ...]:
    found = []
    rest = iter(operands)
    for form in rest:
        if form in (_KEY, _KEY_AND_VALUE):
            count = 1 if form == _KEY else 2
            texts = [from_bytes(bytes(takewhile(bool, rest))) for _ in range(count)]
            found.append(string_attribute(*texts))
            continue
        kind = next(rest, 0)
        name = _NAMES[kind] if kind < len(_NAMES) else ""
        if not name or form != (_NUMBER if name in _WITH_NUMBER else _FLAG):
            raise FormatError(f"DXIL has no attribute of kind {kind} and form {form}")
        if form == _NUMBER:
            spelling = f"{name}={{}}" if slot == FUNCTION_SLOT else _WITH_NUMBER[name]
            name = spelling.format(next(rest, 0))
        found.append(name)
    return tuple(found)
