"""Writes Graphviz files."""

import re
from collections.abc import Iterable

from dxpass.core.context import Context
from dxpass.formats.files import write_file
from dxpass.ir.text.spelling import printable

_LONGEST_FILE_STEM = 100
# Graphviz cannot read a row of 16,384 bytes, nor lay out a node that is nearly as wide.
_WIDEST_ROW = 400


def label(*lines: str) -> str:
    """A quoted label that shows these lines, left-aligned. Only very long ones are broken."""
    rows = [
        text[start : start + _WIDEST_ROW]
        for text in map(printable, lines)
        for start in range(0, len(text) or 1, _WIDEST_ROW)
    ]
    escaped = [re.sub(r'["\\]', r"\\\g<0>", row).replace("&", "&amp;") for row in rows]
    return '"' + "".join(line + "\\l" for line in escaped) + '"'


def file_stem(name: str) -> str:
    """A part of a file name that is safe on every system."""
    return re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:_LONGEST_FILE_STEM]


def write_graph(path: str, title: str, statements: Iterable[str], cx: Context) -> None:
    lines = [f"label={label(title)}", "labelloc=t", 'node [shape=box, fontname="Courier"]']
    body = "".join(f"  {line};\n" for line in (*lines, *statements))
    write_file(path, f"digraph {{\n{body}}}\n".encode())
    cx.print(f"Writing '{printable(path)}'")
