"""Accesses whose bytes, offsets or copies a lowering can lose sight of."""

import numpy as np
import pytest

import dxpass
from dxpass.pipeline.running import run

WORDS = 'target("dx.RawBuffer", i32, 1, 0)'
BYTES = 'target("dx.RawBuffer", i8, 1, 0)'
TEXELS = 'target("dx.TypedBuffer", <4 x i32>, 1, 0, 0)'
CUBE = 'target("dx.Texture", <4 x float>, 0, 0, 0, 5)'
POINTER = "@llvm.dx.resource.getpointer"
NUMBER = "ptr getelementptr (i8, ptr @held, i32 4)"
HELD = f"@held = internal global {{ {WORDS}, i32 }} zeroinitializer\n"


def bind(handle, register=0):
    arguments = f"i32 0, i32 {register}, i32 1, i32 0, ptr null"
    return f"call {handle} @llvm.dx.resource.handlefrombinding({arguments})"


def transformed(handle, body, outside="", passes="legalize"):
    module = dxpass.parse(f"""
target triple = "dxil-pc-shadermodel6.6-compute"
{outside}
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{
  %u0 = {bind(handle)}
  {body}
  ret void
}}
""")
    dxpass.PassManager(f"{passes},verify").run(module)
    return module


def result(module, words):
    return run(module, {"u0": np.array(words, np.uint32)})["u0"].ravel().tolist()


@pytest.mark.parametrize(("shift", "expected"), [(32, 0x55667788), (48, 0x5566), (56, 0x55)])
def test_a_shift_of_a_wide_load_brings_in_zeros_and_not_the_next_lane(shift, expected):
    body = f"""%p = call ptr {POINTER}({TEXELS} %u0, i32 0)
      %wide = load i64, ptr %p
      %high = lshr i64 %wide, {shift}
      %word = trunc i64 %high to i32
      store i32 %word, ptr %p"""
    words = [0x11223344, 0x55667788, 0x99AABBCC, 7]
    assert result(transformed(TEXELS, body), [words]) == [expected, *words[1:]]


def test_an_atomic_on_bytes_adds_its_offset_to_its_index():
    body = f"call i32 @llvm.dx.resource.atomic.binop({BYTES} %u0, i32 0, i32 4, i32 8, i32 5)"
    assert result(transformed(BYTES, body), [1, 1, 1, 1]) == [1, 1, 1, 6]


def test_a_cube_call_that_lacks_arguments_is_refused():
    body = f"call float @llvm.dx.resource.calculate.lod({CUBE} %u0)"
    with pytest.raises(dxpass.DxpassError, match="takes 3 arguments, not 1"):
        transformed(CUBE, body, passes="lower-resource-ops")


def test_split_signatures_keeps_a_parameter_passed_by_value():
    helper = """define internal void @helper(<2 x float> %v, ptr byval([2 x i32]) %copy) {
      store i32 7, ptr %copy
      ret void
    }"""
    body = f"""%own = alloca [2 x i32]
      store i32 5, ptr %own
      call void @helper(<2 x float> zeroinitializer, ptr byval([2 x i32]) %own)
      %kept = load i32, ptr %own
      %p = call ptr {POINTER}({WORDS} %u0, i32 0)
      store i32 %kept, ptr %p"""
    assert result(transformed(WORDS, body, helper, "split-signatures,legalize"), [0]) == [5]


def helper(body):
    return f"{HELD}define internal void @helper() noinline {{\n{body}\nret void\n}}\n"


CONSTRUCTOR = f"""define void @construct() {{
  %u1 = {bind(WORDS, 1)}
  store {WORDS} %u1, ptr @held
  ret void
}}"""


@pytest.mark.parametrize(
    ("write", "read"),
    [
        (f"store i32 5, {NUMBER}", f"load i32, {NUMBER}"),
        (f"store {WORDS} %u0, ptr @held", f"load {WORDS}, ptr @held"),
    ],
)
def test_a_callee_may_not_miss_what_the_entry_point_put_beside_or_in_a_handle(write, read):
    body = f"{write}\ncall void @helper()"
    with pytest.raises(dxpass.DxpassError, match="changes @held, which @helper reads"):
        transformed(WORDS, body, helper(read) + CONSTRUCTOR, "forward-handles")


@pytest.mark.parametrize(
    "write", [f"store i32 5, {NUMBER}", f"%u1 = {bind(WORDS, 1)}\nstore {WORDS} %u1, ptr @held"]
)
def test_the_entry_point_may_write_what_leaves_a_callees_view_as_it_was(write):
    outside = helper(f"load {WORDS}, ptr @held") + CONSTRUCTOR
    module = transformed(WORDS, f"{write}\ncall void @helper()", outside, "forward-handles")
    assert "held" not in module.variables


def test_a_callee_may_not_clear_the_numbers_beside_a_handle():
    outside = helper(f"store {{ {WORDS}, i32 }} zeroinitializer, ptr @held")
    body = f"store i32 5, {NUMBER}\ncall void @helper()\nload i32, {NUMBER}"
    with pytest.raises(dxpass.DxpassError, match="may change the resource in @held"):
        transformed(WORDS, body, outside, "forward-handles")


def test_the_bytes_of_an_address_are_refused_and_not_read_as_zero():
    body = f"""%a = alloca [4 x i16]
      store i32 ptrtoint (ptr addrspace(3) @g to i32), ptr %a
      %t = call i32 @llvm.dx.thread.id(i32 0)
      %p = getelementptr i16, ptr %a, i32 %t
      %v = load i16, ptr %p
      %r = zext i16 %v to i32
      call void @llvm.dx.resource.store.rawbuffer({BYTES} %u0, i32 0, i32 undef, i32 %r)"""
    with pytest.raises(dxpass.DxpassError, match="constant ptrtoint expression"):
        transformed(BYTES, body, "@g = internal addrspace(3) global i32 undef")


def test_a_move_between_parameters_that_may_overlap_is_refused():
    text = """target triple = "dxil-pc-shadermodel6.6-library"
define void @shift(ptr %to, ptr %from, i32 %words) "hlsl.export" {
  %bytes = shl i32 %words, 2
  call void @llvm.memmove.p0.p0.i32(ptr %to, ptr %from, i32 %bytes, i1 false)
  ret void
}"""
    with pytest.raises(dxpass.DxpassError, match="which way to move"):
        dxpass.PassManager("legalize").run(dxpass.parse(text))


def test_a_store_with_a_gap_in_its_mask_is_not_widened():
    stored = f"call void @llvm.dx.resource.store.rawbuffer({BYTES} %u0, i32 0, i32 undef, <3 x i32> splat (i32 7))"
    module = dxpass.parse(str(transformed(BYTES, stored)).replace("i8 7,", "i8 5,"))
    dxpass.dxil.set_shader_model(module, (6, 0))
    with pytest.raises(dxpass.DxpassError, match="mask must be the constant"):
        dxpass.PassManager("legalize").run(module)


def test_a_resources_name_stays_while_an_initializer_refers_to_it():
    outside = """@name = private constant [2 x i8] c"B\\00"
@llvm.used = appending global [1 x ptr] [ptr @name]"""
    body = f"""%named = {bind(BYTES, 1).replace("ptr null", "ptr @name")}
      call void @llvm.dx.resource.store.rawbuffer({BYTES} %named, i32 0, i32 undef, i32 7)"""
    module = transformed(BYTES, body, outside, passes="lower-resource-ops,drop-unused")
    assert "@name" in str(dxpass.parse(str(module)))
