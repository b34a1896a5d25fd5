"""Parses pipeline text such as `a,function(b,c),d<x;y=1>`."""

import re
from typing import NamedTuple

from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.ir.limits import MAX_NESTING

_ELEMENT = re.compile(r"\s*([\w.-]+)(?:<([^<>]*)>)?\s*")


class PipelineError(DxpassError):
    """The pipeline text is wrong, whatever the input."""


class Element(NamedTuple):
    """`children` is None unless parentheses follow."""

    name: str
    options: str
    children: "list[Element] | None"

    @property
    def head(self) -> str:
        return f"{self.name}<{self.options}>" if self.options else self.name


def parse_pipeline(text: str) -> list[Element]:
    if not text.strip():
        return []
    elements, end = _sequence(text, 0, 0)
    if end < len(text):
        raise _error(text, end, f"unexpected '{text[end]}'")
    return elements


def _sequence(text: str, pos: int, depth: int) -> tuple[list[Element], int]:
    if depth > MAX_NESTING:
        raise _error(text, pos, f"nested more than {MAX_NESTING} levels deep")
    elements = []
    while True:
        found = _ELEMENT.match(text, pos)
        if found is None:
            raise _error(text, pos, "expected the name of a pass")
        pos, children = found.end(), None
        if text.startswith("<", pos):
            raise _error(text, pos, "this '<' has no matching '>'")
        if text.startswith("(", pos):
            children, pos = _sequence(text, pos + 1, depth + 1)
            if not text.startswith(")", pos):
                raise _error(text, pos, "expected ',' or ')'")
            pos = len(text) - len(text[pos + 1 :].lstrip())
        elements.append(Element(found[1], found[2] or "", children))
        if not text.startswith(",", pos):
            return elements, pos
        pos += 1


def _error(text: str, pos: int, message: str) -> PipelineError:
    start = max(0, pos - 60)
    notes = (text[start : pos + 60], " " * (pos - start) + "^")
    where = f"in the pipeline at character {pos + 1}: {message}"
    return PipelineError([Diagnostic("error", where, notes=notes)])
