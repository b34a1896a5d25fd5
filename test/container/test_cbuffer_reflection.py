import pytest
from container_samples import after, reloaded, sample

import dxpass
from dxpass.analysis.shader_reflection import reflection
from dxpass.core.context import Context
from dxpass.dxil.layout.cbuffer import LayoutReader

ANNOTATED = """
target triple = "dxil-ms-dx"
%class.matrix.float.2.3 = type { [2 x <3 x float>] }
%Scene = type { half, [2 x %class.matrix.float.2.3], [2 x <3 x float>], i32 }
!dx.resources = !{!0}
!dx.typeAnnotations = !{!3}
!0 = !{null, null, !1, null}
!1 = !{!2}
!2 = !{i32 0, %Scene* undef, !"Scene", i32 0, i32 0, i32 1, i32 164, null}
!3 = !{i32 0, %Scene undef, !4}
!4 = !{i32 164, !5, !6, !8, !10}
!5 = !{i32 6, !"Fade", i32 3, i32 4, i32 7, i32 8}
!6 = !{i32 6, !"Bones", i32 2, !7, i32 3, i32 16, i32 7, i32 9}
!7 = !{i32 2, i32 3, i32 2}
!8 = !{i32 6, !"Rows", i32 2, !9, i32 3, i32 112, i32 7, i32 9}
!9 = !{i32 2, i32 3, i32 1}
!10 = !{i32 6, !"Lit", i32 3, i32 160, i32 7, i32 1}
"""
CLANG = """
target triple = "dxilv1.0-unknown-shadermodel6.0-compute"
%Layout = type {layout}
@Scene.cb = global target("dx.CBuffer", {contents}) poison
@Gain = external addrspace(2) global float
@Steps = external addrspace(2) global [3 x float]
define void @main() {{
  %h = call target("dx.CBuffer", {contents}) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  ret void
}}
declare target("dx.CBuffer", {contents}) @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
!hlsl.cbs = !{{!0}}
!0 = !{{ptr @Scene.cb, ptr addrspace(2) @Gain, ptr addrspace(2) @Steps}}
"""
PADDED = (
    '<{ target("dx.Padding", 4), float, target("dx.Padding", 24), '
    '<{ [2 x <{ float, target("dx.Padding", 12) }>], float }> }>'
)
each_scheme = pytest.mark.parametrize(
    ("layout", "contents"),
    [("<{ float, [3 x float] }>", 'target("dx.Layout", %Layout, 68, 4, 32)'), (PADDED, "%Layout")],
)


def first_buffer(module):
    return Context(module).get(reflection, module).constant_buffers[0]


def outline(members):
    return [(member.declaration, member.offset, member.size) for member in members]


def test_annotations_give_matrices_and_explicit_offsets():
    buffer = first_buffer(dxpass.parse(ANNOTATED))
    assert outline(buffer.members) == [
        ("min16float Fade", 4, 4),
        ("float2x3 Bones[2]", 16, 88),
        ("row_major float2x3 Rows", 112, 28),
        ("bool Lit", 160, 4),
    ]
    assert list(buffer.find("Bones[1]").scalar_offsets()) == [0, 16, 32, 4, 20, 36]
    assert list(buffer.find("Rows").scalar_offsets()) == [0, 4, 8, 16, 20, 24]


@each_scheme
def test_both_of_clangs_schemes(layout, contents):
    buffer = first_buffer(dxpass.parse(CLANG.format(layout=layout, contents=contents)))
    assert outline(buffer.members) == [("float Gain", 4, 4), ("float Steps[3]", 32, 36)]


def test_members_come_from_stat_once_the_code_has_none():
    buffer = first_buffer(reloaded(after("strip<debug>", reloaded(sample("ps_od")))))
    lamps = buffer.members[0]
    second = buffer.find(f"{lamps.name}[1].{lamps.members[1].name}")
    assert (buffer.resource.name, buffer.offsets_are_inferred) == ("Lights", False)
    assert (second.offset, second.type_name) == (28, "float")
    for path in (f"{lamps.name}[2]", f"{lamps.name}.{lamps.members[1].name}", "nothing", ""):
        assert buffer.find(path) is None


def test_without_reflection_offsets_follow_the_packing_rules():
    text = ANNOTATED.replace("!dx.typeAnnotations = !{!3}", "").replace(
        "half, [2 x %class.matrix.float.2.3], [2 x <3 x float>], i32",
        "<2 x float>, <3 x float>, float, float, double, [2 x i32], float",
    )
    buffer = first_buffer(dxpass.parse(text))
    assert buffer.offsets_are_inferred
    assert [member.offset for member in buffer.members] == [0, 16, 28, 32, 40, 48, 68]


@each_scheme
def test_clangs_members_are_recorded_for_dxil(layout, contents):
    module = dxpass.parse(CLANG.format(layout=layout, contents=contents))
    after("record-cbuffer-layouts,record-cbuffer-layouts", module)
    (node,) = module.named_metadata["dx.typeAnnotations"]
    members = LayoutReader(module, [node]).members(node.operands[1].type)
    assert outline(members) == [("float Gain", 4, 4), ("float Steps[3]", 32, 36)]


@each_scheme
def test_clangs_members_reach_the_container(layout, contents):
    entry = '@main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute"'
    # A buffer that nothing reads is dropped, as DXC drops it.
    output = 'target("dx.TypedBuffer", float, 1, 0, 0)'
    body = f"""%out = call {output} @llvm.dx.resource.handlefrombinding.tdx.TypedBuffer_f32_1_0_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %gain = load float, ptr addrspace(2) @Gain
  call void @llvm.dx.resource.store.typedbuffer({output} %out, i32 0, float %gain)
  ret void"""
    stored = f'store target("dx.CBuffer", {contents}) %h, ptr @Scene.cb\n  {body}'
    text = CLANG.format(layout=layout, contents=contents).replace("@main()", entry)
    module = dxpass.parse(text.replace("ret void", stored))
    buffer = first_buffer(reloaded(after("legalize,shader-flags", module)))
    assert outline(buffer.members) == [("float Gain", 4, 4), ("float Steps[3]", 32, 36)]
