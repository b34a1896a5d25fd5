from pathlib import Path

import pytest
from tiny_shaders import broken_rules, element, findings, record, shader

import dxpass
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.root_signature.description import (
    DescriptorRange,
    DescriptorTable,
    RootDescriptor,
    RootSignature,
)
from dxpass.formats.container.envelope import pack_container, unpack_container

INPUTS = Path(__file__).parents[1] / "Inputs" / "container"
SOURCE = shader(
    "ps_6_0",
    io=[[element("AAA"), element("BBB", at=(1, 0))]],
    table=[[record("i32 2, i32 0, !{i32 0, i32 9}")]],
)


def parts(source=SOURCE):
    data = dxpass.to_bytes(dxpass.parse(source))
    return {part.name: part.data for part in unpack_container(data, "in")[1]}


def rules_with(**changes):
    merged = parts() | changes
    return broken_rules(pack_container([item for item in merged.items() if item[1] is not None]))


def test_parts_that_are_missing_foreign_or_repeated():
    assert rules_with() == set()
    assert rules_with(SFI0=None) == rules_with(PSV0=None) == {"Container.PartMissing"}
    assert rules_with(RDAT=b"") == rules_with(HASH=bytes(4)) == {"Container.PartInvalid"}
    twice = [*parts().items(), ("SFI0", parts()["SFI0"])]
    assert broken_rules(pack_container(twice)) == {"Container.PartRepeated"}


def test_parts_of_another_shader():
    other = parts(SOURCE.replace("BBB", "CCC"))
    assert rules_with(ISG1=other["ISG1"]) == {"Container.PartMatches"}
    assert rules_with(PSV0=other["PSV0"]) == {"Container.ContentMatches", "Container.PartMatches"}
    assert rules_with(PSV0=other["PSV0"][:70]) == {"Container.ContentInvalid"}


def test_a_program_header_for_another_shader_model():
    assert rules_with(DXIL=b"\x61" + parts()["DXIL"][1:]) == {"Sm.ProgramVersion"}


def test_the_pipeline_state_may_order_its_strings_as_it_likes():
    state = bytearray(parts()["PSV0"].replace(b"AAA\0BBB", b"BBB\0AAA"))
    first = state.index(b"main\0") + 19
    assert (state[first], state[first + 16]) == (1, 5)
    state[first], state[first + 16] = 5, 1
    assert rules_with(PSV0=bytes(state)) == set()


def table(register=0, visibility=0, count=1):
    return DescriptorTable((DescriptorRange(ResourceClass.SRV, register, count),), visibility)


@pytest.mark.parametrize(
    ("words", "flags", "parameters"),
    [
        (None, 0, [table(visibility=5)]),
        ("does not bind 'R0' (t0)", 0, [table(register=1)]),
        ("does not bind 'R0' (t0)", 0, [table(visibility=1)]),
        ("cannot be a root descriptor", 0, [RootDescriptor(ResourceClass.SRV, 0)]),
        ("denies pixel shaders", 0x20, [table()]),
        ("bind the same register", 0, [table(count=2), table(register=1)]),
    ],
)
def test_root_signatures(words, flags, parameters):
    signature = bytes(RootSignature(tuple(parameters), flags=flags, version=(1, 0)))
    found = findings(pack_container([*parts().items(), ("RTS0", signature)]))
    assert [(each.code, words in each.message) for each in found] == [
        ("Container.RootSignatureIncompatible", True)
    ] * bool(words)


def test_the_shipped_program_is_checked_and_not_its_debug_copy():
    debug = parts((INPUTS / "ps_od.ll").read_text("utf-8"))
    broken = parts(shader("ps_6_0", "%a = udiv i32 1, 0"))
    assert "ILDB" in debug
    mixed = pack_container([*(debug | {"DXIL": broken["DXIL"]}).items()])
    assert broken_rules(mixed) == {"Instr.NoUDivByZero"}


def test_parts_list_the_resources_of_the_entry_point():
    source = shader(table=[[record("i32 11, i32 0, null")]])
    without_table = source.replace("!dx.resources = !{!8}", "")
    assert without_table != source
    assert parts(without_table)["PSV0"] == parts(source)["PSV0"] != parts(shader())["PSV0"]
