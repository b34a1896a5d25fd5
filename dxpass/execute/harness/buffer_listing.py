"""Prints buffers as the offloader of llvm/offload-test-suite does."""

from collections.abc import Iterator
from json import dumps

import numpy as np

from dxpass.execute.engine.lanes import Array, unsigned
from dxpass.execute.harness.buffers import Buffer

_LINE_WIDTH = 70


def listing(buffers: list[Buffer]) -> str:
    lines = [line for buffer in buffers for line in _buffer_lines(buffer)]
    return "\n".join(["---", "Buffers:", *lines, "...", ""])


def _buffer_lines(buffer: Buffer) -> Iterator[str]:
    name = buffer.name if buffer.name.isidentifier() else dumps(buffer.name)
    yield f"  - {'Name:':<17}{name}"
    is_array, counts = len(buffer.data) > 1, buffer.counts()
    for key, value, shown in (
        ("Format:", buffer.format, True),
        ("Channels:", buffer.channels, buffer.channels > 1),
        ("Stride:", buffer.stride, buffer.stride),
        ("ArraySize:", len(buffer.data), is_array),
        ("Counter:", sum(counts), counts and not is_array),
        ("Counters:", f"[ {', '.join(map(str, counts))} ]", counts and is_array),
    ):
        if shown:
            yield f"    {key:<17}{value}"
    if is_array:
        yield "    Data:"
    for row in buffer.data[:, : buffer.size // buffer.data.itemsize]:
        yield from _wrapped("      - " if is_array else f"    {'Data:':<17}", _spelled(buffer, row))


def _spelled(buffer: Buffer, row: Array) -> Iterator[str]:
    if buffer.format.startswith("Hex") or row.dtype == np.float16:
        return map("0x{:X}".format, unsigned(row))
    return map("{:g}".format if row.dtype.kind == "f" else str, row)


def _wrapped(head: str, words: Iterator[str]) -> Iterator[str]:
    line = f"{head}[ "
    for index, word in enumerate(words):
        if index:
            line += ", "
        if len(line) > _LINE_WIDTH:
            yield line.rstrip()
            line = " " * (len(head) + 2)
        line += word
    yield f"{line} ]"
