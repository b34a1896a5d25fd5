"""Carries text in a block after a bitcode file's module, where LLVM's readers do not look."""

from dxpass.formats.bitcode.bit_reader import BitReader
from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import MAGIC, BlockId, FormatError
from dxpass.ir.diagnostics import error_in_file
from dxpass.ir.text.spelling import from_bytes

# Far above the ids that LLVM uses.
_NOTES_BLOCK, _TEXT_RECORD = 100, 1


def with_notes(bitcode: bytes, notes: str) -> bytes:
    if not notes:
        return bitcode
    block = BlockWriter(_NOTES_BLOCK)
    block.text_record(_TEXT_RECORD, notes)
    return bitcode + block.file().removeprefix(MAGIC)


def notes_in(bitcode: bytes, origin: str) -> str:
    """The text that `with_notes` added; empty if there is none."""
    bits = BitReader(bitcode)
    try:
        if not bitcode.startswith(MAGIC) or bits.next_top_block() != BlockId.MODULE:
            return ""
        bits.skip_block()
        if bits.next_top_block() != _NOTES_BLOCK:
            return ""
    except FormatError:
        # Other writers end the file, or pad it, after the module.
        return ""
    try:
        return "".join(from_bytes(bytes(text)) for _, text in bits.records(_NOTES_BLOCK))
    except (FormatError, ValueError, LookupError) as cause:
        message = f"the container notes after the module are damaged: {cause}"
        raise error_in_file(origin, message, bits.start // 8) from None
