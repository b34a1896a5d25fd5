"""The hash in a container's header: MD5's rounds, with a padding that `hashlib` cannot give."""

import hashlib
import math
import struct
from functools import cache

from dxpass.dxil.binary import pack_words

PREVIEW_DIGEST = b"\x02" * 16
BYPASS_DIGEST = b"\x01" * 16
_MASK = 0xFFFFFFFF
# Multiplying by this puts a word beside its copy, so that one shift rotates it.
_TWICE = 0x100000001
# Step `n` of a round reads word `first + n * step` of the block.
_WORD_ORDERS = ((0, 1), (1, 5), (5, 3), (0, 7))


def container_digest(body: bytes) -> bytes:
    """`body` is all that follows the hash in the file."""
    whole = len(body) - len(body) % 64
    rest = body[whole:] + b"\x80"
    bits = pack_words([len(body) * 8])
    tail = (bits + rest) if len(rest) <= 56 else (rest.ljust(64, b"\0") + bits)
    tail += bytes(60 - len(tail) % 64) + pack_words([len(body) * 2 | 1])
    return pack_words(_compress(body[:whole] + tail))


def md5_digest(data: bytes) -> bytes:
    return hashlib.md5(data, usedforsecurity=False).digest()


@cache
def _round_table(number: int) -> list[tuple[int, ...]]:
    """The word index and the constant of each step, four steps to a row."""
    first, step = _WORD_ORDERS[number]
    pairs = [
        ((first + n * step) % 16, int(abs(math.sin(16 * number + n + 1)) * 2**32))
        for n in range(16)
    ]
    return [sum(pairs[n : n + 4], ()) for n in range(0, 16, 4)]


def _compress(blocks: bytes) -> tuple[int, ...]:
    """The bits above the 32nd never reach the ones below, so most sums go unmasked."""
    one, two, three, four = map(_round_table, range(4))
    mask, twice = _MASK, _TWICE
    state = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476)
    for w in struct.iter_unpack("<16I", blocks):
        a, b, c, d = state
        for i, p, j, q, k, r, m, s in one:
            a = b + ((a + (d ^ b & (c ^ d)) + w[i] + p & mask) * twice >> 25)
            d = a + ((d + (c ^ a & (b ^ c)) + w[j] + q & mask) * twice >> 20)
            c = d + ((c + (b ^ d & (a ^ b)) + w[k] + r & mask) * twice >> 15)
            b = c + ((b + (a ^ c & (d ^ a)) + w[m] + s & mask) * twice >> 10)
        for i, p, j, q, k, r, m, s in two:
            a = b + ((a + (c ^ d & (b ^ c)) + w[i] + p & mask) * twice >> 27)
            d = a + ((d + (b ^ c & (a ^ b)) + w[j] + q & mask) * twice >> 23)
            c = d + ((c + (a ^ b & (d ^ a)) + w[k] + r & mask) * twice >> 18)
            b = c + ((b + (d ^ a & (c ^ d)) + w[m] + s & mask) * twice >> 12)
        for i, p, j, q, k, r, m, s in three:
            a = b + ((a + (b ^ c ^ d) + w[i] + p & mask) * twice >> 28)
            d = a + ((d + (a ^ b ^ c) + w[j] + q & mask) * twice >> 21)
            c = d + ((c + (d ^ a ^ b) + w[k] + r & mask) * twice >> 16)
            b = c + ((b + (c ^ d ^ a) + w[m] + s & mask) * twice >> 9)
        for i, p, j, q, k, r, m, s in four:
            a = b + ((a + (c ^ (b | d ^ mask)) + w[i] + p & mask) * twice >> 26)
            d = a + ((d + (b ^ (a | c ^ mask)) + w[j] + q & mask) * twice >> 22)
            c = d + ((c + (a ^ (d | b ^ mask)) + w[k] + r & mask) * twice >> 17)
            b = c + ((b + (d ^ (c | a ^ mask)) + w[m] + s & mask) * twice >> 11)
        state = (state[0] + a & mask, state[1] + b & mask, state[2] + c & mask, state[3] + d & mask)
    return state
