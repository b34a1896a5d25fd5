"""Bitcode that dxpass did not write: abbreviated, wrapped, modern or damaged."""

import struct
from pathlib import Path

import llvmlite.binding as llvm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.formats.bitcode.bit_reader import BitReader
from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import MAGIC, BlockId, ConstantCode, FunctionCode, TypeCode
from dxpass.formats.bitcode.reader import read_bitcode

INPUTS = Path(__file__).parents[1] / "Inputs" / "bitcode"
SAMPLES = [dxpass.to_bytes(dxpass.load(path), "bc") for path in sorted(INPUTS.glob("*.ll"))]
MODERN = (
    "define float @twice(ptr %p) {\n %x = load float, ptr %p\n %y = fneg float %x\n ret float %y\n}"
)
quick = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def words(*fields):
    """Fields of (value, width), packed from the lowest bit and padded to a word."""
    number = position = 0
    for value, width in fields:
        number |= value << position
        position += width
    return number.to_bytes((position + 31) // 32 * 4, "little")


def top_block(block_id, width, *fields):
    content = words(*fields, (0, width))
    return words((1, 2), (block_id, 8), (width, 4)) + struct.pack("<I", len(content) // 4) + content


def test_abbreviations_are_shared_and_expanded():
    describe_block_9 = [(3, 2), (1, 6), (1, 6), (9, 6)]
    # The literal 7, three fixed bits, a VBR4, and an array of six-bit characters.
    definition = [(2, 2), (5, 5), (1, 1), (7, 8), (1 << 1, 4), (3, 5), (2 << 1, 4), (4, 5)]
    definition += [(3 << 1, 4), (4 << 1, 4)]
    use = [(4, 3), (5, 3), (0b1001, 4), (0b0010, 4), (2, 6), (26, 6), (63, 6)]
    bits = BitReader(
        MAGIC + top_block(0, 2, *describe_block_9, *definition) + top_block(9, 3, *use)
    )
    assert bits.next_top_block() == BlockId.INFO
    bits.read_shared_abbreviations()
    assert list(bits.records(bits.next_top_block())) == [(7, [5, 17, *b"A_"])]


def test_a_wrapper_is_opened():
    wrapped = struct.pack("<5I", 0x0B17C0DE, 0, 20, len(SAMPLES[0]), 0) + SAMPLES[0]
    assert str(dxpass.load(wrapped)) == str(dxpass.load(SAMPLES[0]))
    with pytest.raises(dxpass.DxpassError, match="byte 8: error: the wrapper points outside"):
        dxpass.load(wrapped[:-4])


def test_modern_bitcode_is_read():
    module = dxpass.load(llvm.parse_assembly(MODERN).as_bitcode())
    assert not module.typed_pointers
    assert [i.opcode for i in module.functions["twice"].instructions()] == ["load", "fneg", "ret"]


def test_unreadable_modern_bitcode_suggests_text():
    data = bytearray(llvm.parse_assembly(MODERN).as_bitcode())
    data[100:400] = b"\xff" * 300
    with pytest.raises(dxpass.DxpassError, match=r"llvmlite cannot read.*give dxpass the text"):
        dxpass.load(data)


@quick
@given(st.sampled_from(SAMPLES), st.randoms(use_true_random=True), st.integers(1, 3))
def test_damage_gives_a_sound_module_or_an_error_with_an_offset(sample, random, count):
    data = bytearray(sample)
    for _ in range(count):
        data[random.randrange(len(data))] ^= random.randrange(1, 256)
    try:
        module = read_bitcode(bytes(data), "damaged.bc", 1000)
    except dxpass.DxpassError as error:
        assert all(1000 <= d.location.offset <= 1000 + len(data) for d in error.diagnostics)
    else:
        assert str(dxpass.load(dxpass.to_bytes(module, "bc"))) == str(module)


@quick
@given(st.integers(len(MAGIC), len(SAMPLES[0]) - 1))
def test_truncation_is_reported(length):
    with pytest.raises(dxpass.DxpassError, match=r"byte \d+: error: invalid bitcode: truncated"):
        dxpass.load(SAMPLES[0][:length])


def module_of(types, *records, **blocks):
    module = BlockWriter(BlockId.MODULE)
    for index, (name, inner) in enumerate({"TYPES": types, **blocks}.items()):
        block = BlockWriter(getattr(BlockId, name))
        for record in inner:
            block.record(*record)
        module.add(block)
        for record in () if index else records:
            module.record(*record)
    return module.file()


I32 = (TypeCode.INTEGER, [32])
DOUBLING_STRUCTS = [I32, *[(TypeCode.STRUCT, [0, n, n]) for n in range(60)]]
PAIRS = [I32, *[(TypeCode.ARRAY, [2, n]) for n in range(60)]]
DOUBLING_CONSTANTS = [(ConstantCode.INTEGER, [2])] + [
    record
    for n in range(60)
    for record in [(ConstantCode.SET_TYPE, [n + 1]), (ConstantCode.AGGREGATE, [n, n])]
]
A_FUNCTION = [(2, []), (TypeCode.FUNCTION, [0, 0])], (8, [1, 0, 0, 0, 0, 0, 0])
ONE_BLOCK = (FunctionCode.DECLARE_BLOCKS, [1])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (module_of(DOUBLING_STRUCTS), "expands to far more"),
        (module_of(PAIRS, CONSTANTS=DOUBLING_CONSTANTS), "expands to far more"),
        (module_of([(TypeCode.POINTER, [0, 0])]), "type 0 is not defined"),
        (module_of([(TypeCode.INTEGER, [1 << 40])]), "an integer has 1 to"),
        (module_of([I32], CONSTANTS=[(ConstantCode.CAST, [11, 0, 0])]), "built from itself"),
        (module_of(*A_FUNCTION), "ends before the bodies"),
        (module_of(*A_FUNCTION, FUNCTION=[(1, [1 << 60])]), "blocks it declares"),
        (module_of(*A_FUNCTION, FUNCTION=[ONE_BLOCK, (11, [1 << 60])]), "has no block"),
        (module_of(*A_FUNCTION, FUNCTION=[ONE_BLOCK, (11, [0])]), "branch to the entry block"),
        (module_of(*A_FUNCTION, FUNCTION=[ONE_BLOCK, (13, [])]), "no instruction with code 13"),
        (MAGIC + top_block(8, 3, (3, 3), (2, 6), ((1 << 47) - 1, 48)), "operands do not fit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nonsense_is_refused_with_its_cause(data, message):
    with pytest.raises(dxpass.DxpassError, match=rf"byte \d+: error: .*{message}"):
        dxpass.load(data)
