"""Splits text into tokens, and reports errors at one."""

import re
from bisect import bisect_right
from sys import intern

from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location
from dxpass.ir.limits import MAX_NESTING
from dxpass.ir.text.spelling import unescape

_WORD = r"""[%@!$c]?"[^"]*":?|!?[^\s,()\[\]{}<>*=;"|:!]+:?|;.*|\S"""
# Vector types and simple target types are one token each, so that one look-up reads them.
_TOKEN = re.compile(rf"""\s*(<\d+ x \w+>|target\("[\w.]+"[-\w<>%., ]*\)|{_WORD})""")
END = "the end of the file"
_LOOKAHEAD = 4
# These directives only restore the order of LLVM's in-memory use lists.
_IGNORED_LINES = ("uselistorder", "uselistorder_bb")
_CUT_AT_NAMES = re.compile(r" (%[\w.]++)(?![^ ,)])").split
_NOT_IN_PHRASES = frozenset({'"', "target", *_IGNORED_LINES})


def split_compound(token: str) -> list[str]:
    """The plain tokens that make up a vector or target type."""
    # Without its opening, it is no longer one token.
    opening = "<" if token[0] == "<" else "target"
    return [opening, *_TOKEN.findall(token, len(opening))]


class _Phrases(dict[str, list[str] | None]):
    """The tokens of what stands between two names. Most lines repeat a few such phrases.

    It is None where a name may be a part of something else, such as a string or a comment.
    """

    def __missing__(self, phrase: str) -> list[str] | None:
        # Interned words compare by identity wherever they go, as an opcode does.
        found = list(map(intern, _TOKEN.findall(phrase.rstrip())))
        is_plain = ";" not in phrase and _NOT_IN_PHRASES.isdisjoint(found)
        self[phrase] = found if is_plain else None
        return self[phrase]


def tokenize(lines: list[str]) -> tuple[list[str], list[int]]:
    """The tokens, and the index of the first one at or after the start of each line."""
    tokens: list[str] = []
    starts, phrases = [], _Phrases()
    for line in lines:
        starts.append(len(tokens))
        code = line.partition(";")[0]
        pieces = _CUT_AT_NAMES(line if '"' in code else code)
        if len(pieces) == 1:
            tokens += line_tokens(line)
            continue
        is_name = False
        for piece in pieces:
            if is_name:
                tokens.append(piece)
            elif (found := phrases[piece]) is not None:
                tokens += found
            else:
                tokens[starts[-1] :] = line_tokens(line)
                break
            is_name = not is_name
    return tokens, starts


def line_tokens(line: str) -> list[str]:
    found = _TOKEN.findall(line.rstrip())
    if found and found[-1][0] == ";":
        found.pop()
    return [] if found and found[0] in _IGNORED_LINES else found


class TokenStream:
    def __init__(self, text: str, origin: str) -> None:
        self.origin = origin
        self.lines = text.split("\n")
        self.tokens, self.line_starts = tokenize(self.lines)
        self.pos = 0
        self._depth = 0
        self.end = len(self.tokens)
        self.tokens += [END] * _LOOKAHEAD

    def line_of(self, pos: int) -> int:
        return bisect_right(self.line_starts, pos)

    def error(self, message: str, pos: int | None = None) -> DxpassError:
        pos = min(self.pos if pos is None else pos, self.end - 1)
        line = max(1, self.line_of(pos))
        text = self.lines[line - 1].rstrip()
        columns = [found.start(1) + 1 for found in _TOKEN.finditer(text)]
        column = columns[pos - self.line_starts[line - 1]] if pos >= 0 else 0
        location = Location(self.origin, line, column, None, text)
        return DxpassError([Diagnostic("error", message, location)])

    def expected(self, wanted: str, pos: int | None = None) -> DxpassError:
        token = self.tokens[self.pos if pos is None else pos]
        found = token if token is END else f"'{token[:60]}'"
        if token == '"':
            found = "a quote that is not closed on its line"
        return self.error(f"expected {wanted}, found {found}", pos)

    def peek(self) -> str:
        return self.tokens[self.pos]

    def take(self) -> str:
        token = self.tokens[self.pos]
        if token is END:
            raise self.error("the file ends too early")
        self.pos += 1
        return token

    def accept(self, token: str) -> bool:
        if self.tokens[self.pos] == token:
            self.pos += 1
            return True
        return False

    def expect(self, token: str) -> None:
        if self.tokens[self.pos] != token:
            raise self.expected(f"'{token}'")
        self.pos += 1

    def continues(self, closing: str, first: bool) -> bool:
        """Step through a list with commas: whether another item comes before `closing`."""
        token = self.tokens[self.pos]
        if token == closing or (token == "," and not first):
            self.pos += 1
        elif not first:
            raise self.expected(f"',' or '{closing}'")
        return token != closing

    def count(self, most: int = (1 << 64) - 1, what: str = "a number") -> int:
        token = self.tokens[self.pos]
        if not (token.isascii() and token.isdigit()):
            raise self.expected(what)
        if len(token) > 20 or int(token) > most:
            raise self.error(f"{token[:24]} is over the limit of {most} for {what}")
        self.pos += 1
        return int(token)

    def alignment(self) -> int:
        number = self.count(1 << 29, "an alignment")
        if number & (number - 1):
            raise self.error("an alignment must be a power of two", self.pos - 1)
        return number

    def string(self) -> str:
        token = self.tokens[self.pos]
        if len(token) < 2 or token[0] != '"' or token[-1] != '"':
            raise self.expected("a string")
        self.pos += 1
        return unescape(token[1:-1])

    def descend(self) -> None:
        """Count one level of nesting; `ascend` when it is read."""
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self.too_deep()

    def ascend(self) -> None:
        self._depth -= 1

    def too_deep(self) -> DxpassError:
        return self.error(f"nested more than {MAX_NESTING} levels deep, which is the limit")


def name_of(token: str) -> str:
    """The name in `%name`, `@"name"` or `!name`."""
    return unescape(token[2:-1] if token[1:2] == '"' else token[1:])
