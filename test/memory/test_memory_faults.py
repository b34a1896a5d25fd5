"""Inputs that are easy to lower wrongly, each with its right result."""

import numpy as np
import pytest
from memory_types import DATA_LAYOUTS

import dxpass
from dxpass.dxil.model.resources import read_resources
from dxpass.pipeline.running import run

WORDS = 'target("dx.RawBuffer", i32, 1, 0)'
BIND = "@llvm.dx.resource.handlefrombinding"
POINTER = "@llvm.dx.resource.getpointer"
NATIVE_16BIT = '!llvm.module.flags = !{!9}\n!9 = !{i32 1, !"dx.nativelowprec", i32 1}'


def shader(body, outside="", element="i32", clang=23, model="6.6"):
    """`%p` points to this thread's element of u0."""
    handle = f'target("dx.RawBuffer", {element}, 1, 0)'
    return dxpass.parse(f"""
target datalayout = "{DATA_LAYOUTS[clang]}"
target triple = "dxil-pc-shadermodel{model}-compute"
{outside}
define void @main() "hlsl.numthreads"="2,1,1" "hlsl.shader"="compute" {{
entry:
  %t = call i32 @llvm.dx.thread.id(i32 0)
  %u0 = call {handle} {BIND}.i1(i32 0, i32 0, i32 1, i32 0, ptr null)
  %p = call ptr {POINTER}.i1({handle} %u0, i32 %t)
  {body}
  ret void
}}
""")


def legalized(module):
    dxpass.PassManager("legalize,shader-flags,validate").run(module)
    return module


def result(module, words):
    return run(legalized(module), {"u0": np.array(words, np.uint32)})["u0"].tolist()


def test_a_bit_field_takes_a_word_and_its_store_keeps_the_other_bits():
    body = """%q = getelementptr i8, ptr %p, i32 4
      %byte = load i8, ptr %q
      %wide = zext i8 %byte to i32
      store i32 %wide, ptr %p
      store i8 3, ptr %q"""
    after = result(shader(body, element="<{ i32, i8 }>"), [0, 0x1234, 0, 0xFF07])
    assert after == [0x34, 0x1203, 7, 0xFF03]


def test_a_struct_loaded_with_its_status_has_its_bit_fields():
    element = "{ [3 x i8], i8 }"
    body = f"""%pair = call {{ {element}, i1 }} @llvm.dx.resource.load.rawbuffer(
        target("dx.RawBuffer", {element}, 1, 0) %u0, i32 %t, i32 0)
      %top = extractvalue {{ {element}, i1 }} %pair, 0, 1
      store i8 %top, ptr %p"""
    assert result(shader(body, element=element), [0x05000100, 0x06000000]) == [
        0x05000105,
        0x06000006,
    ]


@pytest.mark.parametrize(
    ("element", "clang", "stride"),
    [
        ("{ i16 }", 23, 4),
        ("<{ i8, double, i16 }>", 23, 24),
        ("{ i8, i8, i8, i8, i8 }", 23, 8),
        ("<{ <3 x float>, [3 x i8] }>", 23, 16),
        ("<{ <3 x float>, [4 x i8] }>", 23, 16),
        ("<{ <3 x float>, [4 x i8] }>", 22, 12),
        ("<{ <3 x float>, [4 x i8], [3 x i8] }>", 22, 16),
        ("<{ [2 x <3 x float>], [8 x i8], i32 }>", 22, 28),
    ],
)
def test_only_the_fourth_lane_of_clang_22_is_padding(element, clang, stride):
    module = legalized(shader("store i8 1, ptr %p", element=element, clang=clang))
    assert [resource.stride for resource in read_resources(module)] == [stride]


def test_bytes_that_nothing_accesses_are_kept_with_a_warning():
    module = shader("store i32 1, ptr %p", element="<{ i32, i8 }>")
    (warning,) = dxpass.PassManager("legalize").run(module).diagnostics
    assert "laid out as bit-fields" in warning.message
    assert result(module, [5, 6, 7, 8]) == [1, 6, 1, 8]


def test_a_copy_does_not_show_that_bytes_are_bit_fields():
    handle = 'target("dx.RawBuffer", <{ i32, i8 }>, 1, 0)'
    body = f"""%q = call ptr {POINTER}.i1({handle} %u0, i32 2)
      call void @llvm.memcpy.p0.p0.i32(ptr %p, ptr %q, i32 5, i1 false)"""
    module = shader(body, element="<{ i32, i8 }>")
    assert len(dxpass.PassManager("legalize").run(module).diagnostics) == 1
    assert result(module, [0, 0, 0, 0, 5, 6]) == [5, 6, 5, 6, 5, 6]


def test_a_constant_choice_among_resources_is_no_choice():
    body = f"""%other = call {WORDS} {BIND}(i32 0, i32 1, i32 1, i32 0, ptr null)
      %h = select i1 false, {WORDS} %other, {WORDS} %u0
      %q = call ptr {POINTER}({WORDS} %h, i32 %t)
      store i32 1, ptr %q"""
    assert result(shader(body), [0, 0]) == [1, 1]


def test_a_choice_of_null_compares_as_null():
    body = """%first = icmp eq i32 %t, 0
      %q = select i1 %first, ptr null, ptr @table
      %null = icmp eq ptr %q, null
      br i1 %null, label %done, label %read
    read:
      %v = load i32, ptr %q
      store i32 %v, ptr %p
      br label %done
    done:"""
    assert result(shader(body, "@table = internal global i32 11"), [5, 5]) == [5, 11]


def test_constructors_run_first_by_priority():
    row = "{ i32, ptr, ptr }"
    outside = f"""@x = internal global i32 1
      @llvm.global_ctors = appending global [2 x {row}] [
        {row} {{ i32 200, ptr @late, ptr null }}, {row} {{ i32 100, ptr @early, ptr null }}]
      define internal void @late() {{
        %v = load i32, ptr @x
        %w = mul i32 %v, 10
        store i32 %w, ptr @x
        ret void
      }}
      define internal void @early() {{
        store i32 9, ptr @x
        ret void
      }}"""
    module = shader("%v = load i32, ptr @x\nstore i32 %v, ptr %p", outside)
    assert result(module, [0, 0]) == [90, 90]
    assert "llvm.global_ctors" not in module.variables


def test_a_resource_that_only_dead_code_uses_takes_no_register():
    implicit = f"call {WORDS} @llvm.dx.resource.handlefromimplicitbinding"
    body = f"""%flag = alloca i1
      store i1 false, ptr %flag
      %spare = {implicit}(i32 0, i32 0, i32 1, i32 0, ptr null)
      %kept = {implicit}(i32 1, i32 0, i32 2, i32 0, ptr null)
      %never = load i1, ptr %flag
      %h = select i1 %never, {WORDS} %spare, {WORDS} %kept
      %q = call ptr {POINTER}({WORDS} %h, i32 %t)
      store i32 1, ptr %q"""
    resources = read_resources(legalized(shader(body)))
    assert [(each.lower_bound, each.size) for each in resources] == [(0, 2)]


@pytest.mark.parametrize(
    "choice",
    [
        f"""%pair = alloca [2 x {WORDS}]
        store {WORDS} %a, ptr %pair
        %second = getelementptr i8, ptr %pair, i32 4
        store {WORDS} %b, ptr %second
        %slot = getelementptr {WORDS}, ptr %pair, i32 %marked
        %h = load {WORDS}, ptr %slot""",
        f"%first = icmp eq i32 %t, 0\n%h = select i1 %first, {WORDS} %a, {WORDS} %b",
        f"""%indices = alloca [2 x i32]
        %slot = getelementptr i32, ptr %indices, i32 %t
        store i32 %marked, ptr %slot
        %index = load i32, ptr %indices
        %h = call {WORDS} {BIND}(i32 0, i32 4, i32 3, i32 %index, ptr null)""",
    ],
    ids=["array of handles", "divergent select", "index through memory"],
)
def test_a_handle_that_may_differ_by_lane_is_non_uniform(choice):
    body = f"""%marked = call i32 @llvm.dx.resource.nonuniformindex(i32 %t)
      %a = call {WORDS} {BIND}(i32 0, i32 4, i32 3, i32 2, ptr null)
      %b = call {WORDS} {BIND}(i32 0, i32 4, i32 3, i32 0, ptr null)
      {choice}
      %q = call ptr {POINTER}({WORDS} %h, i32 %t)
      store i32 1, ptr %q"""
    lines = str(legalized(shader(body))).splitlines()
    (made,) = [line for line in lines if "= call" in line and "createHandleFromBinding" in line]
    assert "i1 true)" in made


TEXTURE, SAMPLER = 'target("dx.Texture", float, 0, 0, 0, 2)', 'target("dx.Sampler", 0)'
SAMPLING = f"""%d = call {TEXTURE} {BIND}.i2(i32 0, i32 0, i32 1, i32 0, ptr null)
  %s = call {SAMPLER} {BIND}.i3(i32 0, i32 0, i32 1, i32 0, ptr null)
  %v = call float @llvm.dx.resource.samplecmplevelzero({TEXTURE} %d, {SAMPLER} %s,
    <2 x float> zeroinitializer, float 0.5, <2 x i32> zeroinitializer)
  store float %v, ptr %p
"""
ARGUMENTS = "<2 x float> zeroinitializer, float 0.5, <2 x i32> zeroinitializer"


def test_a_sampler_that_compares_is_declared_so():
    resources = read_resources(legalized(shader(SAMPLING)))
    assert [each.sampler_kind for each in resources if each.kind.name == "Sampler"] == [1]


REFUSALS = {
    "across a 32-bit boundary": {"body": "store i8 1, ptr %p", "element": "<{ [5 x i8], i16 }>"},
    "with 16 or with 32 bits": {
        "body": "store i8 1, ptr %p",
        "element": "<{ half, i8 }>",
        "outside": NATIVE_16BIT,
    },
    "alloca is in a loop": {
        "body": """br label %loop
        loop:
          %previous = phi ptr [ @a, %entry ], [ %local, %loop ]
          %local = alloca i32
          store i32 %t, ptr %local
          %v = load i32, ptr %previous
          %more = icmp ult i32 %v, 3
          br i1 %more, label %loop, label %done
        done:
          store i32 %v, ptr %p""",
        "outside": "@a = internal global i32 0",
    },
    "@table holds a pointer": {
        "body": """%slot = getelementptr ptr, ptr @table, i32 %t
          %q = load ptr, ptr %slot
          %v = load i32, ptr %q
          store i32 %v, ptr %p""",
        "outside": "@a = internal global [2 x i32] [i32 1, i32 2]\n"
        "@table = internal constant [2 x ptr] [ptr @a, ptr @a]",
    },
    "64-bit values needs shader model 6.6": {
        "body": "atomicrmw add ptr addrspace(3) @total, i64 1 monotonic",
        "outside": "@total = external addrspace(3) global i64",
        "model": "6.5",
    },
    "cannot use a comparison sampler": {
        "body": f"""{SAMPLING}
          %w = call float @llvm.dx.resource.samplelevel({TEXTURE} %d, {SAMPLER} %s, {ARGUMENTS})
          store float %w, ptr %p"""
    },
    "no unique resource": {
        "body": f"""%d = call {TEXTURE} {BIND}.i2(i32 0, i32 0, i32 1, i32 0, ptr null)
          %e = call {TEXTURE} {BIND}.i2(i32 0, i32 1, i32 1, i32 0, ptr null)
          %s = call {SAMPLER} {BIND}.i3(i32 0, i32 0, i32 1, i32 0, ptr null)
          %first = icmp eq i32 %t, 0
          %h = select i1 %first, {TEXTURE} %d, {TEXTURE} %e
          %w = call float @llvm.dx.resource.samplebias({TEXTURE} %h, {SAMPLER} %s, {ARGUMENTS})
          store float %w, ptr %p""",
        "outside": '!llvm.ident = !{!0}\n!0 = !{!"clang version 21.1.0"}',
    },
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_proved_is_refused_at_its_place(message):
    with pytest.raises(dxpass.DxpassError, match=message) as caught:
        dxpass.PassManager("legalize").run(shader(**REFUSALS[message]))
    assert caught.value.diagnostics[0].location.line > 0


def test_a_vast_tree_of_empty_structs_is_copied_at_once():
    types = ["%t0 = type {}", *[f"%t{n + 1} = type {{ %t{n}, %t{n} }}" for n in range(40)]]
    body = "%a = alloca %t40\n%v = load %t40, ptr %a\nstore %t40 %v, ptr %a\nstore i32 2, ptr %p"
    assert result(shader(body, "\n".join(types)), [0, 0]) == [2, 2]
