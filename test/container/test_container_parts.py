"""The parts of a container. The checksums are of the parts that DXC wrote for the same shaders."""

import hashlib
import json
import subprocess
import sys

import pytest
from container_samples import (
    INPUTS,
    checksum,
    parts_of,
    reloaded,
    rewritten,
    sample,
    with_root_signature,
    with_subobjects,
)

import dxpass
from dxpass.dxil.model.container_state import container_of
from dxpass.dxil.model.reflection import named_resources, reflection_of, set_reflection
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.target import set_shader_model, set_validator_version, target_of
from dxpass.formats.container.digest import container_digest
from dxpass.formats.container.envelope import pack_container, program_bitcode, read_program
from dxpass.formats.container.parts.statistics import statistics_module

DXC_CHECKSUMS = json.loads((INPUTS / "dxc_part_checksums.json").read_text("utf-8"))


def program(module, name):
    return read_program(container_of(module).part(name))


@pytest.mark.parametrize("name", DXC_CHECKSUMS)
def test_parts_are_dxcs_and_the_code_survives(name):
    module = sample(name)
    text = str(module)
    data = dxpass.to_bytes(module)
    written = {part: checksum(content) for part, content in parts_of(data).items()}
    assert {part: written[part] for part in DXC_CHECKSUMS[name]} == DXC_CHECKSUMS[name]
    assert str(module) == text == str(dxpass.load(data))


@pytest.mark.parametrize(
    ("make", "part", "expected"),
    [(with_root_signature, "RTS0", "47d878ce"), (with_subobjects, "RDAT", "d4c0c1af")],
)
def test_metadata_moves_into_its_part_and_stays_there(make, part, expected):
    module = reloaded(make())
    assert not {"dx.rootSignature", "dx.subobjects"} & module.named_metadata.keys()
    assert checksum(container_of(module).part(part).data) == expected
    assert checksum(parts_of(rewritten(module))[part]) == expected


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (0, "140d60f6b775e2ba4e4abed401b2e9a1"),
        (55, "842e55534ba93daa93e94bd5af9b0c03"),
        (56, "00f9cc964ff2ec81959d4a3f092ce63f"),
        (64, "f42eb06ca921c878e435e3b8d4f92b13"),
        (130, "b56c3cec1878beca5fa02cd6401be624"),
    ],
)
def test_hashes_on_each_side_of_the_padding_rules(size, expected):
    data = bytes(range(size))
    assert container_digest(data).hex() == expected


def test_the_shader_hash_is_of_the_shipped_bitcode():
    container = container_of(reloaded(sample("ps_od")))
    bitcode = program_bitcode(container.part("DXIL")).data
    assert container.part("HASH").data == bytes(4) + hashlib.md5(bitcode).digest()


def test_a_preview_model_gets_the_preview_hash():
    assert dxpass.to_bytes(sample("cs_sm610"))[4:20] == b"\2" * 16


def test_an_old_validator_gets_no_newer_parts():
    library = parts_of(dxpass.to_bytes(sample("lib_callee_val18")))
    module = dxpass.load(pack_container([("VERS", bytes(20)), *library.items()]))
    assert "VERS" in parts_of(rewritten(module))
    set_validator_version(module, (1, 4))
    assert not {"VERS", "HASH"} & parts_of(dxpass.to_bytes(module)).keys()


def test_an_untouched_container_is_kept_and_unknown_parts_outlive_changes():
    parts = parts_of(dxpass.to_bytes(sample("ds_quad")))
    data = pack_container([("PRIV", b"odd"), *reversed(parts.items()), ("XYZW", b"mine")])
    module = dxpass.load(data)
    assert dxpass.to_bytes(module) == data
    assert parts_of(rewritten(module)) == parts | {"PRIV": b"odd", "XYZW": b"mine"}


def test_debug_info_goes_to_ildb_alone():
    module = reloaded(sample("ps_od"))
    assert "llvm.dbg.cu" in module.named_metadata
    shipped = str(program(module, "DXIL"))
    assert "!dbg" not in shipped and "llvm.dbg" not in shipped and "dx.source" not in shipped
    assert "@dx.op.sample" in shipped


def test_every_program_part_follows_the_shader_model():
    module = reloaded(sample("ps_od"))
    set_shader_model(module, (6, 2))
    changed = reloaded(module)
    for name in ("DXIL", "ILDB", "STAT"):
        assert target_of(program(changed, name)).model == (6, 2)
        assert container_of(changed).part(name).data[0] == 0x62


def test_a_listings_names_reach_the_container_but_not_the_code():
    module = reloaded(sample("resource_array"))
    assert not any(resource.name for resource in read_resources(module))
    relisted = reloaded(dxpass.load(dxpass.to_bytes(module, "asm")))
    for each in (module, relisted):
        assert [r.name for r in named_resources(each)] == ["Layers", "Gains", "Targets", "Marks"]


def test_names_follow_resources_that_come_and_go():
    module = reloaded(sample("resource_array"))
    _, gains, targets, marks = read_resources(module)
    added = marks._replace(id=2, name="Counts", space=7)
    write_resources(module, [gains._replace(id=0), targets, marks, added])
    names = [r.name for r in read_resources(program(reloaded(module), "STAT"))]
    assert names == ["Gains", "Targets", "Marks", "Counts"]


def test_a_removed_function_leaves_the_reflection():
    module = reloaded(sample("lib_handles_sm66"))
    module.set_metadata("dx.typeAnnotations", None)
    module.erase(next(f for f in module.definitions() if "Push" in f.name))
    text = str(program(reloaded(module), "STAT"))
    assert "Push" not in text and text.count("ReadSingle") == 2


def test_counters_are_recomputed_where_there_were_some():
    module = reloaded(sample("nonuniform_index"))
    set_reflection(module, reflection_of(module)._replace(has_instruction_counts=True))
    items = statistics_module(module).named_metadata["dx.counters"][0].operands
    counts = {name: number.value for name, number in zip(items[::2], items[1::2])}
    assert counts["insts"] == len(module.definitions()[0].instructions())
    assert (counts["tex_load"], counts["tex_store"]) == (3, 1)


def test_a_module_without_an_entry_point_is_refused():
    module = sample("cs_sm610")
    module.set_metadata("dx.entryPoints", None)
    with pytest.raises(dxpass.DxpassError, match=r"needs a valid !dx\.entryPoints"):
        dxpass.to_bytes(module)


def test_a_compute_shader_loads_no_code_for_other_parts():
    script = (
        "import sys, dxpass; dxpass.to_bytes(dxpass.load(sys.argv[1]), validate=False);"
        "print(*sorted(sys.modules))"
    )
    command = [sys.executable, "-c", script, str(INPUTS / "resource_array.ll")]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "dxpass.formats.container.writer" in loaded
    for name in ("runtime_data", "serialized", "heading", "counters"):
        assert not [each for each in loaded if each.endswith(f".{name}")]
