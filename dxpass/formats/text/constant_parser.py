"""Parses constants and attributes."""

import math
import struct
from collections.abc import Container

from dxpass.formats.text.tokens import END, name_of
from dxpass.formats.text.type_parser import TypeParser
from dxpass.ir import constants, types
from dxpass.ir.attributes import TypeAttribute, string_attribute
from dxpass.ir.builder import indexed_type
from dxpass.ir.constants import Constant
from dxpass.ir.limits import MAX_INTEGER_BITS
from dxpass.ir.module import Module
from dxpass.ir.opcodes import BINARY, CASTS, FLAGS
from dxpass.ir.text.spelling import to_bytes, unescape
from dxpass.ir.types import FloatType, IntType, PointerType, StructType, Type
from dxpass.ir.typing_rules import is_valid_cast

_FILLERS = {
    "undef": constants.undef,
    "poison": constants.poison,
    "zeroinitializer": constants.zero,
}
_TYPED_ATTRIBUTES = frozenset({"byval", "byref", "sret", "inalloca", "elementtype", "preallocated"})
PARAMETER_ATTRIBUTES = _TYPED_ATTRIBUTES | {
    *("align", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable", "immarg"),
    *("dereferenceable_or_null", "initializes", "inreg", "nest", "noalias", "nocapture", "noext"),
    *("nofpclass", "nofree", "nonnull", "noundef", "range", "readnone", "readonly", "returned"),
    *("signext", "writable", "writeonly", "zeroext", "nofreeobj"),
}
_CLOSING = {"[": "]", "<": ">", "{": "}"}


class ConstantParser(TypeParser):
    def __init__(self, text: str, origin: str) -> None:
        super().__init__(text, origin)
        self.module = Module(typed_pointers=self.typed_pointers, origin=origin)
        self.module.source_lines = self.lines
        self.attribute_groups: dict[str, tuple[str, ...]] = {}
        self.literals: dict[tuple[Type | None, str], Constant] = {}
        # Instructions with equal flags share one tuple.
        self._flag_lists: dict[tuple[str, ...], tuple[str, ...]] = {}

    def flags(self) -> tuple[str, ...]:
        start = end = self.pos
        if self.tokens[start] not in FLAGS:
            return ()
        while self.tokens[end] in FLAGS:
            end += 1
        self.pos = end
        found = tuple(self.tokens[start:end])
        return self._flag_lists.setdefault(found, found)

    def typed_constant(self) -> Constant:
        return self.constant(self.value_type())

    def constant(self, type: Type) -> Constant:
        start = self.pos
        key = (type, self.tokens[start])
        value = self.literals.get(key)
        if value is not None:
            self.pos += 1
            return value
        self.descend()
        value = self._constant(type)
        self.ascend()
        if value.type is not type:
            raise self.error(f"this value is {value.type}, but is used as {type}", start)
        if self.pos == start + 1:
            self.literals[key] = value
        return value

    def _constant(self, type: Type) -> Constant:
        token = self.tokens[self.pos]
        if token in _FILLERS and types.is_first_class(type):
            return _FILLERS[self.take()](type)
        if token[0] == "@":
            return self._global()
        if token in CASTS or token == "getelementptr":
            return self._expression()
        if token in BINARY or token in ("select", "icmp", "fcmp", "blockaddress"):
            raise self.error(f"a constant '{token}' is not supported; use an instruction")
        if isinstance(type, IntType):
            return self._integer(type)
        if isinstance(type, FloatType):
            return self._float(type)
        if (token == "null" and isinstance(type, PointerType)) or (
            token == "none" and type is types.TOKEN
        ):
            self.pos += 1
            return constants.zero(type)
        if token.startswith('c"') and token.endswith('"'):
            return constants.const_bytes(to_bytes(unescape(self.take()[2:-1])))
        if token == "splat" and type.lanes:
            self.pos += 1
            self.expect("(")
            element = self.typed_constant()
            self.expect(")")
            splat = types.vector_type(element.type, type.lanes)
            return constants.const_aggregate(splat, [element] * type.lanes)
        return self._aggregate(type)

    def _global(self) -> Constant:
        name = name_of(self.peek())
        found = self.module.variables.get(name) or self.module.functions.get(name)
        if found is None:
            raise self.error(f"{self.peek()} is not defined")
        self.pos += 1
        return found

    def _integer(self, type: IntType) -> Constant:
        token = self.peek()
        if token in ("true", "false"):
            return constants.TRUE if self.take() == "true" else constants.FALSE
        try:
            if len(token) > MAX_INTEGER_BITS:
                raise ValueError(token)
            number = int(token[1:], 16) if token[:3] in ("u0x", "s0x") else int(token)
        except ValueError:
            raise self.expected(f"a value of type {type}") from None
        if token.startswith("s0x") and number:
            # To LLVM the highest set bit is the sign, whatever the type: `s0x01` is -1.
            number -= 1 << number.bit_length()
        # DXC's reader wraps a number that is too large, and the validator judges what is left.
        if not self.typed_pointers and not -(type.mask + 1) <= number <= type.mask:
            raise self.error(f"{token[:40]} does not fit in {type}")
        self.pos += 1
        return constants.const_int(type, number)

    def _float(self, type: FloatType) -> Constant:
        start = self.pos
        token = self.take()
        try:
            if token[1:] in ("qnan", "nan", "snan"):
                return self._nan(type, token)
            if token.startswith("f0x") or (token.startswith("0xH") and type is types.HALF):
                bits = int(token[3:], 16)
                if not 0 <= bits < 1 << type.bits:
                    raise ValueError(token)
                return constants.float_from_bits(type, bits)
            if token.startswith("0x") and "p" not in token:
                return self._narrowed_double(type, int(token, 16))
            if token[0].isalpha():
                raise ValueError(token)
            number = float.fromhex(token) if "x" in token else float(token)
        except (ValueError, OverflowError):
            raise self.expected(f"a value of type {type}", start) from None
        constant = constants.const_float(type, number)
        if math.isinf(constant.value) and math.isfinite(number):
            raise self.error(f"{token[:40]} does not fit in {type}", start)
        return constant

    def _nan(self, type: FloatType, token: str) -> Constant:
        quiet_bit = 1 << type.fraction_bits - 1
        payload = 0
        if token[1:] != "qnan":
            self.expect("(")
            payload = int(self.take(), 16) % quiet_bit
            self.expect(")")
        fraction = (payload or 1) if token[1] == "s" else payload | quiet_bit
        return _nan_with(type, token[0] == "-", fraction)

    def _narrowed_double(self, type: FloatType, bits: int) -> Constant:
        """Text gives a float's bits as those of the equal double."""
        value = struct.unpack("<d", bits.to_bytes(8, "little"))[0]
        if math.isnan(value):
            fraction = bits % (1 << 52) >> 52 - type.fraction_bits
            return _nan_with(type, bits >> 63 == 1, fraction or 1 << type.fraction_bits - 1)
        constant = constants.const_float(type, value)
        if constant.value != value:
            raise self.error(f"{type} cannot hold this value exactly", self.pos - 1)
        return constant

    def _aggregate(self, type: Type) -> Constant:
        start = self.pos
        is_struct = isinstance(type, StructType)
        opening = "{" if is_struct else "<" if type.lanes else "["
        packed = is_struct and self.accept("<")
        has_members = isinstance(type, (StructType, types.ArrayType, types.VectorType))
        if not has_members or not self.accept(opening):
            raise self.expected(f"a value of type {type}", start)
        members: list[Constant] = []
        while self.continues(_CLOSING[opening], not members):
            members.append(self.typed_constant())
        if packed:
            self.expect(">")
        if len(members) != types.member_count(type) or any(
            member.type is not types.member_type(type, index)
            for index, member in enumerate(members)
        ):
            raise self.error(f"these {len(members)} members do not make up {type}", start)
        return constants.const_aggregate(type, members)

    def _expression(self) -> Constant:
        start = self.pos
        opcode, flags = self.take(), self.flags()
        self.expect("(")
        if opcode in CASTS:
            value = self.typed_constant()
            self.expect("to")
            type = self.value_type()
            self.expect(")")
            if not is_valid_cast(opcode, value.type, type):
                raise self.error(f"{opcode} cannot turn {value.type} into {type}", start)
            return constants.const_expr(opcode, type, [value])
        source = self.value_type()
        operands: list[Constant] = []
        while self.continues(")", False):
            operands.append(self.typed_constant())
        pointer = operands[0].type if operands else types.VOID
        if not isinstance(pointer, PointerType) or pointer.pointee not in (None, source):
            raise self.error(f"getelementptr needs a pointer to {source}", start)
        if not all(isinstance(index.type, IntType) for index in operands[1:]):
            raise self.error("every index must be a scalar integer", start)
        try:
            type = self.module.pointer_to(indexed_type(source, operands[1:]), pointer.addrspace)
        except IndexError:
            raise self.error(f"the indices lead to no member of {source}", start) from None
        return constants.const_expr(opcode, type, operands, source, flags)

    def parameter_attributes(self) -> tuple[str, ...]:
        found = []
        while self.tokens[self.pos] in PARAMETER_ATTRIBUTES or self.tokens[self.pos][0] == '"':
            found.append(self.attribute())
        return tuple(found)

    def function_attributes(self, stop_words: Container[str]) -> tuple[str, ...]:
        """Attributes and `#N` groups, up to the end of the line. Undefined groups are empty."""
        found: list[str] = []
        line = self.line_of(self.pos - 1)
        line_end = self.line_starts[line] if line < len(self.line_starts) else self.end
        while self.pos < line_end and (token := self.peek()) not in stop_words:
            if token[0] == "#" and token[1:].isdigit():
                found += self.attribute_groups.get(self.take(), ())
            elif token[0].isalpha() or token[0] == '"':
                found.append(self.attribute())
            else:
                break
        return tuple(dict.fromkeys(found))

    def attribute(self) -> str:
        if self.peek()[0] == '"':
            key = self.string()
            return string_attribute(key, self.string() if self.accept("=") else "")
        if not self.peek().isidentifier():
            raise self.expected("an attribute")
        word = self.take()
        if word == "align":
            return f"align={self.alignment()}" if self.accept("=") else f"align {self.alignment()}"
        if self.accept("="):
            return f"{word}={self.count()}"
        if self.peek() != "(":
            return word
        if word not in _TYPED_ATTRIBUTES:
            return word + self._parenthesized()
        self.expect("(")
        type = self.value_type()
        self.expect(")")
        attribute = TypeAttribute(f"{word}({type})")
        attribute.type = type
        return attribute

    def _parenthesized(self) -> str:
        """The tokens up to the matching parenthesis, spaced as LLVM spaces them."""
        parts, depth = [self.take()], 1
        while depth:
            if self.peek() is END:
                raise self.expected("')'")
            token = self.take()
            depth += (token == "(") - (token == ")")
            parts.append(token if parts[-1][-1] == "(" or token in ",)" else " " + token)
        return "".join(parts)


def _nan_with(type: FloatType, negative: bool, fraction: int) -> Constant:
    exponent = (1 << type.bits - 1) - (1 << type.fraction_bits)
    return constants.float_from_bits(type, negative << type.bits - 1 | exponent | fraction)
