"""The multi-stream file (MSF) that a PDB is: numbered streams, each scattered over blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, islice

from dxpass.dxil.binary import Layout, Part, pack_words
from dxpass.formats.files import PDB_MAGIC

_MAGIC = PDB_MAGIC + b"\x1aDS\0\0\0"
_HEADER = Layout(
    "the PDB's header", "magic:32s block_size free_map blocks directory_size unused block_map"
)
_BLOCK_SIZES = [512 << shift for shift in range(7)]
_WRITTEN_BLOCK_SIZE = 4096
_DELETED = 0xFFFFFFFF


def read_streams(data: bytes, origin: str, wanted: Sequence[int]) -> list[bytes]:
    """The streams with these numbers. One that the file lacks is empty."""
    file = Part("the file", data, origin)
    header = file.read(_HEADER)
    block_size = header["block_size"]
    if header["magic"] != _MAGIC or block_size not in _BLOCK_SIZES:
        raise file.error(0, "the PDB's header is damaged")

    def gathered(table: Part, at: int, size: int, what: str) -> bytes:
        # A table may name one block many times, so the size needs a check of its own.
        if size > len(data):
            raise file.error(0, f"{what} is larger than the PDB: the file is truncated or corrupt")
        blocks = table.words(at, _block_count(size, block_size), f"the list of blocks of {what}")
        return b"".join([file.slice(n * block_size, block_size, what).data for n in blocks])[:size]

    # DXC understates the number of blocks, so only the file's length bounds them.
    what = "the PDB's directory"
    listed = gathered(file, header["block_map"] * block_size, header["directory_size"], what)
    directory = Part(what, listed, origin)
    [stream_count] = directory.words(0, 1, "the number of streams")
    sizes = directory.words(4, stream_count, "the sizes of the streams")
    streams, at = {}, 4 + 4 * stream_count
    for number, stated in enumerate(sizes[: max(wanted) + 1]):
        size = 0 if stated == _DELETED else stated
        if number in wanted:
            streams[number] = gathered(directory, at, size, f"stream {number}")
        at += 4 * _block_count(size, block_size)
    return [streams.get(number, b"") for number in wanted]


def pack_streams(streams: Sequence[bytes]) -> bytes:
    size = _WRITTEN_BLOCK_SIZE
    blocks: dict[int, bytes] = {}
    free = _data_blocks(size)

    def place(data: bytes) -> list[int]:
        numbers = list(islice(free, _block_count(len(data), size)))
        blocks.update({n: data[at * size : (at + 1) * size] for at, n in enumerate(numbers)})
        return numbers

    placed = [number for stream in streams for number in place(stream)]
    directory = pack_words([len(streams), *map(len, streams), *placed])
    [block_map] = place(pack_words(place(directory)))
    total = block_map + 1
    blocks[0] = _HEADER.pack(
        magic=_MAGIC,
        block_size=size,
        free_map=1,
        blocks=total,
        directory_size=len(directory),
        block_map=block_map,
    )
    return b"".join([blocks.get(number, b"").ljust(size, b"\0") for number in range(total)])


def _data_blocks(size: int) -> Iterator[int]:
    """Blocks 1 and 2 of each run of `size` blocks map the free ones. Zeros say that none is."""
    return (number for number in count(3) if number % size not in (1, 2))


def _block_count(size: int, block_size: int) -> int:
    return -(-size // block_size)
