"""Operations that are rewritten for an older shader model still give what they are defined to."""

import pytest
from lowering_kernels import kernel, legalized, results, signed

import dxpass
from dxpass.analysis.required_model import required_model
from dxpass.core.context import Context

WORDS = [0, 0xFFFFFFFF, 0x80017FFE, 0x12F456C8, 0x7F7F8080, 300, 0xFFFFFF00, 0x7C00]
ROWS = [[word, WORDS[index - 3]] for index, word in enumerate(WORDS)]
DECLARATIONS = """
%dx.types.fouri32 = type { i32, i32, i32, i32 }
declare i32 @dx.op.pack4x8.i32(i32, i8, i32, i32, i32, i32)
declare %dx.types.fouri32 @dx.op.unpack4x8.i32(i32, i8, i32)
declare i1 @dx.op.quadVote.i1(i32, i1, i8)
declare %dx.types.fouri32 @dx.op.waveMatch.v2i32(i32, <2 x i32>)
"""


def compiled(text, minor=9):
    """`text` defines the i32 %r from the i32 values %a and %b."""
    body = f"%a = trunc i64 %in0 to i32\n%b = trunc i64 %in1 to i32\n{text}\n"
    source = kernel(body + "%out0 = zext i32 %r to i64", 2, minor=minor)
    return legalized(source.replace("define", DECLARATIONS + "define", 1))


def check(text, wanted, gone, minor=0):
    module = compiled(text)
    assert gone in str(module)
    assert gone not in str(legalized(module, minor))
    dxpass.PassManager("validate").run(module)
    assert results(module, ROWS) == [[value % 2**32] for value in wanted]


def bytes_of(word, is_signed):
    return [signed(b, 8) if is_signed else b for b in word.to_bytes(4, "little")]


@pytest.mark.parametrize("kind", "iu")
def test_packed_dot_product(kind):
    text = f"%r = call i32 @llvm.dx.dot4add.{kind}8packed(i32 -9, i32 %a, i32 %b)"
    wanted = [
        sum(x * y for x, y in zip(*[bytes_of(w, kind == "i") for w in row])) - 9 for row in ROWS
    ]
    check(text, wanted, "dot4AddPacked")
    assert results(compiled(text, minor=0), ROWS) == [[value % 2**32] for value in wanted]


@pytest.mark.parametrize(
    ("mode", "low", "high"), [(0, -(2**31), 2**31), (1, 0, 255), (2, -128, 127)]
)
def test_pack(mode, low, high):
    text = f"%r = call i32 @dx.op.pack4x8.i32(i32 220, i8 {mode}, i32 %a, i32 %b, i32 -5, i32 %a)"
    lanes = [
        [min(max(signed(x, 32), low), high) & 255 for x in (a, b, 2**32 - 5, a)] for a, b in ROWS
    ]
    check(text, [int.from_bytes(bytes(row), "little") for row in lanes], "pack4x8")


@pytest.mark.parametrize("mode", [0, 1])
@pytest.mark.parametrize("index", [0, 2, 3])
def test_unpack(mode, index):
    text = f"""%all = call %dx.types.fouri32 @dx.op.unpack4x8.i32(i32 219, i8 {mode}, i32 %a)
    %r = extractvalue %dx.types.fouri32 %all, {index}"""
    check(text, [bytes_of(word, mode)[index] for word in WORDS], "unpack4x8")


@pytest.mark.parametrize(("kind", "test", "wanted"), [(0, "eq", [0, 1]), (1, "ne", [1, 0])])
def test_quad_vote(kind, test, wanted):
    text = f"""%c = icmp {test} i32 %a, 300
    %vote = call i1 @dx.op.quadVote.i1(i32 222, i1 %c, i8 {kind})
    %r = zext i1 %vote to i32"""
    check(text, [wanted[thread // 4] for thread in range(8)], "quadVote")


def test_half_infinity():
    text = """%bits = trunc i32 %a to i16
    %x = bitcast i16 %bits to half
    %is = call i1 @llvm.dx.isinf(half %x)
    %r = zext i1 %is to i32"""
    check(text, [word & 0x7FFF == 0x7C00 for word in WORDS], "isSpecialFloat", minor=2)


MATCH = """%v = bitcast i64 %in0 to <2 x i32>
    %w = shufflevector <2 x i32> %v, <2 x i32> poison, <2 x i32> zeroinitializer
    %key = and <2 x i32> %w, <i32 1, i32 128>
    %mask = call %dx.types.fouri32 @dx.op.waveMatch.v2i32(i32 165, <2 x i32> %key)
    %r = extractvalue %dx.types.fouri32 %mask, 0"""


def test_threads_match_only_if_every_lane_does():
    groups = [WORDS[:4], WORDS[4:]]
    wanted = [
        sum(1 << lane for lane, other in enumerate(group) if other & 129 == word & 129)
        for group in groups
        for word in group
    ]
    check(MATCH, wanted, "v2i32", minor=5)


def test_required_model_tells_what_can_go_down_and_what_cannot():
    module = compiled(MATCH)
    found = Context(module).get(required_model, module)
    assert (found.as_written, found.lowest) == ((6, 9), (6, 5))
    assert [each.reason for each in found.requirements if each.floor > (6, 0)] == [
        "the operation WaveMatch"
    ]
