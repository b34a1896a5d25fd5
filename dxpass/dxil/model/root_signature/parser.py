"""Parses HLSL's root signature language."""

from __future__ import annotations

import re
import struct
from typing import Any, NamedTuple

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.root_signature.description import (
    FLOAT_MAX,
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootParameter,
    RootSignature,
    StaticSampler,
)
from dxpass.dxil.model.root_signature.vocabulary import ARGUMENTS, ROOT_FLAGS, Argument
from dxpass.dxil.model.target import Version, version_text
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, suggestion

# HLSL source holds a signature as `#define NAME "..." \` with more strings on the next lines, so
# the quotes, the backslashes and that first line's start count as white space.
_TOKEN = re.compile(
    r'(?P<skip>[\s"\\]+|//[^\n]*|/\*.*?(?:\*/|\Z)|\A\ufeff)|(?P<define>#[ \t]*define[ \t]+\w+)'
    r"|[-+]?\.?\d(?:[eE][-+]|[\w.])*|\w+|.",
    re.ASCII | re.DOTALL,
)
_VERSION_COMMENT = re.compile(r"//[ \t]*rootsig_1_([012])\b")
_INTEGER = re.compile(r"\+?(\d{1,20})", re.ASCII)
_FLOAT = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[fF]?", re.ASCII)
_REGISTER = re.compile(r"([tubs])(\d{1,20})", re.ASCII)
_RANGES = {each.name: each for each in ResourceClass}
_ELEMENTS = ("RootFlags", "RootConstants", "CBV", "SRV", "UAV", "DescriptorTable", "StaticSampler")


class _Token(NamedTuple):
    text: str
    at: int


def parse_root_signature(
    text: str, *, version: Version | None = None, name: str = "<root signature>"
) -> RootSignature:
    """Read HLSL's root signature language, bare or as the strings of one `#define`.

    Without `version`, a comment such as `// rootsig_1_0` states it. Otherwise it is 1.1, or 1.2 if
    a static sampler has flags. `name` stands for the text in errors.
    """
    if version is None and (stated := _VERSION_COMMENT.search(text)):
        version = (1, int(stated[1]))
    signature = _Parser(text, name, version or (1, 2)).signature()
    has_sampler_flags = any(sampler.flags for sampler in signature.samplers)
    return signature if version or has_sampler_flags else signature._replace(version=(1, 1))


def starts_like_root_signature(text: str) -> bool:
    """Whether the text's first words are those of a root signature's element."""
    tokens = (m[0] for m in _TOKEN.finditer(text) if m.lastgroup is None)
    return next(tokens, "").lower() in map(str.lower, _ELEMENTS) and next(tokens, "") == "("


class _Parser:
    def __init__(self, text: str, origin: str, version: Version) -> None:
        self._text, self._origin, self._version = text, origin, version
        found = [match for match in _TOKEN.finditer(text) if match.lastgroup != "skip"]
        if found and found[0].lastgroup == "define":
            del found[0]
        # The next token is the last in the list.
        self._tokens = [_Token("", len(text.rstrip()))]
        self._tokens += [_Token(match[0], match.start()) for match in reversed(found)]

    def signature(self) -> RootSignature:
        flags = None
        parameters: list[RootParameter] = []
        samplers: list[StaticSampler] = []
        while self._next.text:
            start = self._next
            name = self._word(_ELEMENTS, "an element of a root signature")
            if name == "RootFlags":
                if flags is not None:
                    raise self._error(start, "RootFlags is given twice; join the flags with '|'")
                self._expect("(")
                flags = self._flags(ROOT_FLAGS)
                self._expect(")")
            elif name == "DescriptorTable":
                parameters.append(DescriptorTable(**self._fields(start, DescriptorTable, None)))
            elif name == "RootConstants":
                fields = self._fields(start, RootConstants, ResourceClass.CBV)
                parameters.append(RootConstants(**fields))
            elif name == "StaticSampler":
                fields = self._fields(start, StaticSampler, ResourceClass.Sampler)
                samplers.append(StaticSampler(**fields))
            else:
                fields = self._fields(start, RootDescriptor, _RANGES[name])
                parameters.append(RootDescriptor(_RANGES[name], **fields))
            if self._next.text:
                self._expect(",")
        return RootSignature(tuple(parameters), tuple(samplers), flags or 0, self._version)

    def _fields(self, owner: _Token, kind: type, registers: ResourceClass | None) -> dict[str, Any]:
        """The arguments in parentheses, in any order. A table has ranges and no `registers`."""
        arguments = {argument.keyword: argument for argument in ARGUMENTS[kind]}
        words = (*arguments, *_RANGES) if registers is None else tuple(arguments)
        fields: dict[str, Any] = {}
        ranges = []
        self._expect("(")
        while True:
            start = self._next
            if registers is not None and _REGISTER.fullmatch(start.text):
                self._set(fields, "register", self._register(owner, registers), start)
            elif (word := self._word(words, f"an argument of {owner.text}")) in _RANGES:
                row = self._fields(start, DescriptorRange, _RANGES[word])
                ranges.append(DescriptorRange(_RANGES[word], **row))
            else:
                self._set(fields, arguments[word].field, self._value(start, arguments[word]), start)
            if self._expect(",", ")") == ")":
                break
        if registers is None:
            return fields | {"ranges": tuple(ranges)}
        if "register" not in fields:
            raise self._error(owner, f"{owner.text} needs a register such as {registers.letter}0")
        if kind is RootConstants and "values" not in fields:
            raise self._error(owner, f"{owner.text} needs num32BitConstants")
        return fields

    def _set(self, fields: dict[str, Any], field: str, value: float, start: _Token) -> None:
        if field in fields:
            what = "the register" if field == "register" else start.text
            raise self._error(start, f"{what} is given twice")
        fields[field] = value

    def _register(self, owner: _Token, resource_class: ResourceClass) -> int:
        token = self._take()
        if token.text[0] != resource_class.letter:
            message = f"{owner.text} takes a '{resource_class.letter}' register, not {token.text}"
            raise self._error(token, message)
        return self._in_32_bits(token, token.text[1:])

    def _value(self, start: _Token, argument: Argument) -> float:
        if self._version < argument.since:
            needed, stated = version_text(argument.since), version_text(self._version)
            raise self._error(start, f"these flags need root signature {needed}, not {stated}")
        self._expect("=")
        if argument.form == "flags":
            return self._flags(argument)
        if argument.form == "float":
            return self._float(argument)
        if argument.form == "integer" and (number := _INTEGER.fullmatch(self._next.text)):
            return self._in_32_bits(self._take(), number[1])
        wanted = "a value" if argument.form == "choice" else "a decimal number"
        word = self._word(tuple(argument.words), f"{wanted} for {argument.keyword}")
        return int(argument.words[word])

    def _flags(self, argument: Argument) -> int:
        if self._next.text and not self._next.text.strip("0"):
            self._take()
            return 0
        flags = 0
        while True:
            flags |= argument.words[self._word(tuple(argument.words), "0 or the name of a flag")]
            if self._next.text != "|":
                return flags
            self._take()

    def _float(self, argument: Argument) -> float:
        token = self._next
        found = _FLOAT.fullmatch(token.text)
        if found is None:
            raise self._unexpected(f"a number for {argument.keyword}")
        self._take()
        number = float(found[1])
        if token.text.lstrip("-").isdecimal():
            # This is an integer, so it has no negative zero.
            number += 0.0
        try:
            rounded: float = struct.unpack("<f", struct.pack("<f", number))[0]
        except OverflowError:
            rounded = number
        if abs(rounded) > FLOAT_MAX:
            raise self._error(token, f"{token.text} does not fit in a 32-bit float")
        return rounded

    def _in_32_bits(self, token: _Token, digits: str) -> int:
        if int(digits) >> 32:
            raise self._error(token, f"{token.text} does not fit in 32 bits")
        return int(digits)

    def _word(self, words: tuple[str, ...], wanted: str) -> str:
        """The next token as one of these words, whose case does not matter."""
        for word in words:
            if word.lower() == self._next.text.lower():
                self._take()
                return word
        raise self._unexpected(wanted, suggestion(self._next.text[:80], words))

    def _expect(self, *marks: str) -> str:
        if self._next.text not in marks:
            raise self._unexpected(" or ".join(f"'{mark}'" for mark in marks))
        return self._take().text

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _take(self) -> _Token:
        return self._tokens.pop()

    def _unexpected(self, wanted: str, advice: str = "") -> DxpassError:
        found = f"'{self._next.text[:80]}'" if self._next.text else "the end"
        return self._error(self._next, f"expected {wanted}, found {found}{advice}")

    def _error(self, token: _Token, message: str) -> DxpassError:
        text = self._text
        start = text.rfind("\n", 0, token.at) + 1
        line, column = text.count("\n", 0, start) + 1, token.at - start + 1
        excerpt = text[start:].partition("\n")[0].rstrip()
        location = Location(self._origin, line, column, None, excerpt)
        return DxpassError([Diagnostic("error", message, location)])
