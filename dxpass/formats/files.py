"""Reads files within the size limit, and replaces files whole or not at all."""

import os
import re
import stat
from contextlib import suppress
from typing import BinaryIO, NamedTuple

from dxpass.ir.diagnostics import error_in_file
from dxpass.ir.limits import MAX_FILE_BYTES

PDB_MAGIC = b"Microsoft C/C++ MSF 7.00\r\n"
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")
_MOST_LINKS = 40
_DESCRIPTOR = r"(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d{1,9})"


class PdbFile(NamedTuple):
    """A PDB that goes with a shader. `data` is None for one that was looked for in vain."""

    path: str
    data: bytes | None
    is_required: bool = False


def read_stream(stream: BinaryIO, origin: str) -> bytes:
    chunks: list[bytes] = []
    size = 0
    while chunk := stream.read(1 << 20):
        chunks.append(chunk)
        size += len(chunk)
        check_size(size, origin)
    return b"".join(chunks)


def check_size(size: int, origin: str) -> None:
    if size > MAX_FILE_BYTES:
        raise error_in_file(origin, f"the input is over the limit of {MAX_FILE_BYTES >> 20} MiB")


def read_file(path: str) -> bytes:
    try:
        with open(path, "rb") as stream:
            return read_stream(stream, path)
    except OSError as cause:
        raise error_in_file(path, f"cannot read the file: {cause.strerror}") from cause


def decode_text(data: bytes, origin: str) -> str:
    """UTF-8, less a byte-order mark and the NUL that DXC ends its listings with."""
    text = data.decode("utf-8-sig", "surrogateescape").rstrip("\0\r\n")
    if data.startswith(_WIDE_MARKS) or text[1:4:2] == "\0\0" or text[0:3:2] == "\0\0":
        raise error_in_file(
            origin,
            "the file is UTF-16, as Windows PowerShell's '>' writes it, or is not text at all; "
            "save it as UTF-8 (Out-File -Encoding utf8)",
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_file(path: str, data: bytes) -> None:
    """A regular file gets all of `data` or stays as it was. Devices and pipes are written to."""
    if os.path.basename(path) in ("", os.curdir, os.pardir):
        raise error_in_file(path, "cannot write the file: this names a folder; add a file name")
    try:
        if is_replaceable(path):
            _replace(os.path.realpath(path), data)
        else:
            descriptor = _named_descriptor(path)
            target = path if descriptor is None else descriptor
            with open(target, "ab", closefd=isinstance(target, str)) as stream:
                stream.write(data)
    except OSError as cause:
        raise error_in_file(path, f"cannot write the file: {cause.strerror}") from cause


def make_folder(path: str) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as cause:
        raise error_in_file(path, f"cannot make the folder: {cause.strerror}") from cause


def is_replaceable(path: str) -> bool:
    """Whether it names a regular file or a new one, and not a device, pipe or open descriptor."""
    return (os.path.isfile(path) or not os.path.exists(path)) and _named_descriptor(path) is None


def _named_descriptor(path: str) -> int | str | None:
    """For a path such as /dev/stdout, the descriptor; or the path, if it is another process's.

    The file behind it is open already, perhaps as a log, and must not be replaced or truncated.
    """
    for _ in range(_MOST_LINKS):
        folder, name = os.path.realpath(os.path.dirname(path)), os.path.basename(path)
        if folder.endswith("/fd") and (found := re.fullmatch(_DESCRIPTOR, f"{folder}/{name}")):
            return int(found[2]) if found[1] in (None, str(os.getpid())) else path
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _replace(path: str, data: bytes) -> None:
    scratch = os.path.join(os.path.dirname(path), f".dxpass-{os.urandom(8).hex()}.tmp")
    try:
        with open(scratch, "xb") as stream:
            stream.write(data)
        if os.path.exists(path):
            os.chmod(scratch, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(scratch, path)
    except BaseException:
        with suppress(OSError):
            os.remove(scratch)
        raise
