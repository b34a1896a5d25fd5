"""How names and strings are quoted in IR text. Bytes that are not UTF-8 live on as surrogates."""

import re

_PLAIN_NAME = re.compile(r"[-a-zA-Z._][-a-zA-Z._0-9]*").fullmatch
_BYTE_SPELLINGS = [
    chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in range(256)
]


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def quote_bytes(data: bytes) -> str:
    return '"' + "".join([_BYTE_SPELLINGS[byte] for byte in data]) + '"'


def quote(text: str) -> str:
    return quote_bytes(to_bytes(text))


def spell_name(name: str) -> str:
    """A value's name as it follows `%` or `@`."""
    return name if (name.isidentifier() and name.isascii()) or _PLAIN_NAME(name) else quote(name)


def spell_metadata_name(name: str) -> str:
    """A name as it follows `!`, where escapes take the place of quotes."""
    if _PLAIN_NAME(name):
        return name
    escaped = re.sub(rb"^[0-9]|[^-\w$.]", lambda found: b"\\%02X" % found[0][0], to_bytes(name))
    return escaped.decode("ascii")


def unescape(text: str) -> str:
    """What stands between quotes, with its `\\XX` escapes resolved."""
    if "\\" not in text:
        return text
    return from_bytes(re.sub(rb"\\([0-9A-Fa-f]{2}|\\)", _escaped_byte, to_bytes(text)))


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    return b"\\" if escape[1] == b"\\" else bytes([int(escape[1], 16)])


def printable(text: str) -> str:
    """Users' text made safe for one line of a comment, table or message."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else quote(c)[1:-1] for c in text)
