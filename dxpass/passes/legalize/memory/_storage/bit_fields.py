"""Reads and writes parts of a word in buffers, which move nothing smaller."""

from __future__ import annotations

from dxpass.dxil.clang.buffer_layout import WORD_BYTES
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.types import I32, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.offsets import Offset


def word_around(site: Builder, place: Offset) -> tuple[Offset, Value]:
    """The offset of the word that holds a byte, and how many bits into the word the byte lies."""
    words, rest = place.divide(WORD_BYTES, site)
    return words * WORD_BYTES, (rest * 8).value(site)


def extract_bits(site: Builder, word: Value, shift: Value, type: Type) -> Value:
    return site.resize(word if shift is i32(0) else site.binary("lshr", word, shift), type)


def insert_bits(site: Builder, word: Value, shift: Value, value: Value) -> Value:
    """The word with `value` in place of the bits from `shift` on."""
    mask = site.binary("shl", i32((1 << scalar_bits(value.type)) - 1), shift)
    kept = site.binary("and", word, site.binary("xor", mask, -1))
    return site.binary("or", kept, site.binary("shl", site.resize(value, I32), shift))
