"""Edits and questions at the edges of the IR and of the model of a shader."""

import pytest

import dxpass
from dxpass import dxil, ir

MODERN = """
target triple = "dxil-pc-shadermodel6.6-compute"
define void @main() #0 {
  CODE
  ret void
}
declare void @llvm.dx.unheard.of(i32)
declare void @llvm.ubsantrap(i8)
declare void @llvm.donothing()
declare float @llvm.fabs.f32(float)
attributes #0 = { "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" }
"""
NATIVE_16BIT = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"dx.nativelowprec", i32 1}\n'


def after(passes, code="", metadata=""):
    module = dxpass.parse(MODERN.replace("CODE", code) + metadata)
    dxpass.PassManager(passes).run(module)
    return module


@pytest.mark.parametrize(
    ("call", "stays"),
    [
        ("call void @llvm.dx.unheard.of(i32 1)", True),
        ("call void @llvm.ubsantrap(i8 1)", True),
        ("call void @llvm.donothing()", False),
        ("call float @llvm.fabs.f32(float 1.0)", False),
    ],
)
def test_an_unknown_intrinsic_without_a_result_is_not_dead(call, stays):
    opcodes = [inst.opcode for inst in after("dce", call).functions["main"].instructions()]
    assert opcodes == (["call", "ret"] if stays else ["ret"])


def test_a_declaration_verifies():
    module = dxpass.parse(MODERN.replace("CODE", ""))
    assert ir.verify(module.functions["llvm.donothing"]) is None


@pytest.mark.parametrize(
    ("hlsl_type", "register"),
    [
        ("RWTextureCube<float4>", "u0"),
        ("RWTextureCubeArray", "u0"),
    ],
)
def test_a_type_that_hlsl_lacks_is_not_added(hlsl_type, register):
    with pytest.raises(dxpass.DxpassError, match="not a resource type"):
        dxil.add_resource(after("legalize"), "Extra", hlsl_type, register)


@pytest.mark.parametrize(
    ("hlsl_type", "register", "element"),
    [("StructuredBuffer<half3>", "t0", "stride 6"), ("ConstantBuffer<int16_t>", "b0", "2 bytes")],
)
def test_packed_16_bit_elements_need_native_types(hlsl_type, register, element):
    with pytest.raises(dxpass.DxpassError, match="native 16-bit"):
        dxil.add_resource(after("legalize"), "Extra", hlsl_type, register)
    native = after("legalize", metadata=NATIVE_16BIT)
    assert dxil.add_resource(native, "Extra", hlsl_type, register).element_text == element


def test_a_typed_buffer_may_have_minimum_precision():
    added = dxil.add_resource(after("legalize"), "Extra", "Buffer<half2>", "t0")
    assert added.element_text == "2 x f16"


def test_relabelling_overrules_the_triple_of_dxil():
    module = after("legalize")
    module.update(triple="dxil-pc-shadermodel6.6-compute")
    dxil.set_shader_model(module, (6, 8))
    assert dxil.target_of(module).profile == "cs_6_8"


def test_a_preferred_wave_size_is_not_dropped():
    module = after("legalize")
    with pytest.raises(ValueError, match="preferred wave size"):
        dxil.set_wave_size(module, dxil.entry_points(module)[0], 32, preferred=64)
