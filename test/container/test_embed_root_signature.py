import re

import pytest
from container_samples import after, reloaded

import dxpass
from dxpass.dxil import root_signature_of, set_shader_model, set_validator_version
from dxpass.dxil.binary import pack_words
from dxpass.dxil.model.root_signature.storage import serialized_root_signature

SHADER = """
target triple = "dxilv1.0-unknown-shadermodel6.0-{stage}"
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{
  %h = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %n = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %h, i8 1)
  ret void
}}
declare target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0), i8)
!dx.rootsignatures = !{{!0}}
!0 = !{{ptr @main, !1, i32 {version}}}
!1 = !{{{elements}}}
"""
VIEWS = '!{!"UAV", i32 2, i32 0, i32 0, i32 -1, i32 2}'
TABLE = f'!{{!"DescriptorTable", i32 0, {VIEWS}}}'
SAMPLER = (
    '!{!"StaticSampler", i32 21, i32 1, i32 2, i32 3, float 1.0, i32 16, i32 4, i32 2, '
    "float 0.0, float 2.0, i32 5, i32 6, i32 0%s}"
)
SAMPLER_WORDS = [21, 1, 2, 3, 0x3F800000, 16, 4, 2, 0, 0x40000000, 5, 6, 0]


def shader(*elements, version=2, stage="compute"):
    return dxpass.parse(SHADER.format(elements=", ".join(elements), version=version, stage=stage))


def embedded(module):
    found = dxpass.PassManager("embed-root-signature").run(module)
    assert "dx.rootsignatures" not in module.named_metadata
    part = serialized_root_signature(module)
    return part and part.data, [diagnostic.message for diagnostic in found.diagnostics]


@pytest.mark.parametrize(
    ("version", "words"),
    [
        (1, [1, 2, 24, 0, 84, 2, 3, 0, 48, 0, 0, 56, 7, 1, 1, 64, 1, 2, 0, 0, -1]),
        (2, [2, 2, 24, 0, 92, 2, 3, 0, 48, 0, 0, 60, 7, 1, 4, 1, 68, 1, 2, 0, 0, 2, -1]),
    ],
)
def test_version_1_0_has_no_flags(version, words):
    descriptor, table = '!{!"RootSRV", i32 0, i32 7, i32 1, i32 4}', TABLE
    if version == 1:
        descriptor, table = descriptor.replace("4}", "2}"), TABLE.replace("2}", "3}")
    elements = ('!{!"RootFlags", i32 2}', descriptor, table)
    assert embedded(shader(*elements, version=version)) == (pack_words(words), [])


@pytest.mark.parametrize(("version", "flags"), [(2, ""), (2, ", i32 0"), (3, ", i32 0")])
def test_a_sampler_without_flags_is_written_as_version_1_1(version, flags):
    data, warnings = embedded(shader(TABLE, SAMPLER % flags, version=version))
    assert (data[0], data[68:], warnings) == (2, pack_words(SAMPLER_WORDS), [])


def test_flags_that_version_1_0_cannot_hold_are_refused():
    with pytest.raises(dxpass.DxpassError, match="2 is not valid for its flags"):
        embedded(shader(TABLE, version=1))


def test_a_samplers_flags_need_version_1_2():
    data, warnings = embedded(shader(TABLE, SAMPLER % ", i32 1", version=3))
    assert (data[0], data[68:]) == (3, pack_words([*SAMPLER_WORDS, 1]))
    assert "root signature 1.2" in warnings[0]


def test_a_librarys_entry_point_keeps_its_signature():
    module = shader(TABLE, stage="library")
    set_shader_model(module, (6, 7))
    module = reloaded(after("legalize,shader-flags", module))
    assert bytes(root_signature_of(module, "main")) == embedded(shader(TABLE))[0]


def test_a_library_for_an_old_validator_is_told_that_it_loses_the_signature():
    module = shader(TABLE, stage="library")
    set_validator_version(module, (1, 6))
    data, warnings = embedded(module)
    assert data is None and "from validator 1.7 on" in warnings[0]


def test_it_survives_legalizing_to_text():
    expected, _ = embedded(shader(TABLE))
    text = str(after("legalize,shader-flags", shader(TABLE)))
    container = dxpass.load(dxpass.to_bytes(dxpass.parse(text)))
    assert serialized_root_signature(container).data == expected


@pytest.mark.parametrize(
    ("elements", "message"),
    [
        ([], "does not bind u1 for the compute stage"),
        ([TABLE.replace('", i32 0', '", i32 5', 1)], "does not bind u1"),
        ([TABLE, '!{!"RootUAV", i32 0, i32 1, i32 0, i32 2}'], "bind the same register"),
        (['!{!"RootCBV", i32 9, i32 1, i32 0, i32 2}'], "9 is not valid for its visibility"),
        (['!{!"RootCBV", i32 0, i32 1, i32 0, i32 6}'], "6 is not valid for its flags"),
        (['!{!"RootCBV", i32 0}'], "it has 2 fields and needs 5"),
        (['!{!"RootTable"}'], "'RootTable' is no kind of element"),
        ([SAMPLER % ", i32 1"], "1 is not valid for its flags"),
        ([TABLE.replace(VIEWS, f"{VIEWS}, {VIEWS.replace('UAV', 'Sampler')}")], "cannot mix"),
        ([TABLE.replace("UAV", "Sampler")], "2 is not valid for its flags"),
        ([TABLE.replace("i32 2}", "i32 9}")], "9 is not valid for its flags"),
        ([TABLE.replace("i32 2, i32 0", "i32 3, i32 -2")], "past the last register"),
        (
            [TABLE.replace("i32 2, i32 0, i32 0, i32 -1", "i32 3, i32 0, i32 0, i32 -2")],
            "last descr",
        ),
        ([(SAMPLER % "").replace("i32 21", "i32 2")], "2 is not valid for its filter"),
        ([(SAMPLER % "").replace("float 1.0", "float 16.0")], "its lod_bias is 16"),
        ([(SAMPLER % "").replace("float 2.0", "float 0x7FF8000000000000")], "must be numbers"),
        (['!{!"RootUAV", i32 0, i32 1, i32 0, i32 2}'], "u1 cannot be a root descriptor"),
        ([TABLE.replace(VIEWS, f"{VIEWS.replace('2,', '-1,')}, {VIEWS}")], "an explicit offset"),
    ],
)
def test_faults_are_named(elements, message):
    with pytest.raises(dxpass.DxpassError, match=re.escape(message)):
        embedded(shader(*elements))
