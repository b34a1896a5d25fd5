import re

import pytest
from container_samples import (
    INPUTS,
    after,
    parts_of,
    reloaded,
    sample,
    with_root_signature,
    with_subobjects,
)

import dxpass
from dxpass.dxil import root_signature_of
from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import container_of
from dxpass.dxil.model.reflection import named_resources
from dxpass.dxil.model.resources import UNBOUNDED, read_resources
from dxpass.dxil.model.root_signature.bindings import root_bindings
from dxpass.dxil.model.root_signature.description import APPEND
from dxpass.dxil.model.root_signature.parser import parse_root_signature
from dxpass.dxil.model.root_signature.serialized import unpack_root_signature
from dxpass.dxil.model.root_signature.storage import serialized_root_signature, set_root_signature
from dxpass.dxil.model.subobjects import subobjects_of
from dxpass.formats.container.envelope import read_program
from dxpass.pipeline.running import run_pipeline


def places(module):
    return {resource.name: resource.register for resource in named_resources(module)}


def bound(part):
    found = root_bindings(unpack_root_signature(part))
    return [(binding.registers.register, binding.registers.size) for binding in found]


def test_an_added_resource_joins_the_root_signature_at_its_end(tmp_path):
    dxpass.save(with_root_signature(), tmp_path / "in.dxil")
    plugin = str(INPUTS.parents[2] / "examples" / "count_blocks.py")
    job = dxpass.Job("count-blocks,shader-flags", plugins=(plugin,))
    [outcome] = dxpass.run_batch(job, tmp_path / "in.dxil", tmp_path / "out")
    assert not outcome.diagnostics
    old = root_signature_of(with_root_signature())
    new = root_signature_of(dxpass.load(tmp_path / "out" / "in.dxil"))
    assert new._replace(parameters=new.parameters[:-1]) == old
    assert "UAV(u0, space=9)" in str(new)


def test_a_register_may_be_written_in_capitals():
    assert (
        places(after("rebind<T2=T5:Space1>", sample("ps_root_signature")))["Image"] == "t5:space1"
    )


@pytest.mark.parametrize("kernel", ["resource_array", "nonuniform_index"])
def test_a_rebound_and_stripped_kernel_computes_the_same(kernel, tmp_path):
    module = reloaded(sample(kernel))
    moves = [
        f"{r.name}={r.resource_class.letter}{r.lower_bound + 5}:space{r.space + 5}"
        for r in named_resources(module)
    ]
    moved = reloaded(after(f"rebind<{';'.join(moves)}>,strip<debug;reflection>", module))
    original = INPUTS / f"{kernel}.yaml"
    pipeline = tmp_path / "moved.yaml"
    text = original.read_text("utf-8")
    pipeline.write_text(
        re.sub(r"(Register|Space): (\d+)", lambda m: f"{m[1]}: {int(m[2]) + 5}", text)
    )
    run_pipeline(moved, pipeline)
    with pytest.raises(dxpass.DxpassError):
        run_pipeline(moved, original)


@pytest.mark.parametrize(
    ("kernel", "name", "home"),
    [("resource_array", "Targets", "u1"), ("nonuniform_index", "Pages", "t3")],
)
def test_moving_back_restores_the_container(kernel, name, home):
    original = dxpass.to_bytes(sample(kernel))
    away = dxpass.to_bytes(after(f"rebind<{name}={home[0]}0:space8>", dxpass.load(original)))
    assert parts_of(away)["PSV0"] != parts_of(original)["PSV0"]
    back = after(f"rebind<{name}={home}>", dxpass.load(away))
    assert parts_of(dxpass.to_bytes(back))["PSV0"] == parts_of(original)["PSV0"]
    assert str(back).count(" = add ") == str(sample(kernel)).count(" = add ")


def test_resources_can_swap_and_keep_their_names():
    module = reloaded(
        after("rebind<u1=u4:space2;u4:space2=u1>", reloaded(sample("resource_array")))
    )
    statistics = read_program(container_of(module).part("STAT"))
    assert places(module) == places(statistics)
    assert (places(module)["Targets"], places(module)["Marks"]) == ("u4:space2", "u1")


def test_a_move_to_the_same_place_changes_nothing():
    data = dxpass.to_bytes(sample("resource_array"))
    module = dxpass.load(data)
    version = module.version
    assert after("rebind<Gains=t0>", module).version == version


def test_a_librarys_unplaced_resource_gets_a_register():
    module = reloaded(after("rebind<Queue=u7;Many=u0:space3>", sample("lib_handles_sm66")))
    assert (places(module)["Queue"], places(module)["Many"]) == ("u7", "u0:space3")


@pytest.mark.parametrize("prepare", [lambda module: module, reloaded])
def test_a_table_is_split_so_that_descriptors_keep_their_slots(prepare):
    module = after("rebind<Image=t9:space1;Tint=b4;Point=s2>", prepare(with_root_signature()))
    part = serialized_root_signature(reloaded(module))
    tables = [("t0", 2), ("t9:space1", 1), ("t3", 1), ("u1", 1)]
    assert bound(part) == [("b4", 1), ("b1:space2", 1), *tables, ("s2", 1)]
    offsets = [row.offset for row in unpack_root_signature(part).parameters[2].ranges]
    assert offsets == [APPEND, APPEND, APPEND, 8]


def test_an_unbounded_range_stays_unbounded():
    module = with_root_signature()
    text = str(unpack_root_signature(serialized_root_signature(module)))
    set_root_signature(module, parse_root_signature(text.replace("tors=4", "tors=unbounded")))
    ranges = bound(serialized_root_signature(after("rebind<t2=t0:space1>", module)))[2:5]
    assert ranges == [("t0", 2), ("t0:space1", 1), ("t3", UNBOUNDED)]


@pytest.mark.parametrize("prepare", [lambda module: module, reloaded])
def test_a_subobjects_root_signature_follows(prepare):
    module = reloaded(after("rebind<Local=b6>", prepare(with_subobjects())))
    signatures = [item.root_signature for item in subobjects_of(module)[:2]]
    assert [bound(Part("", data)) for data in signatures] == [[("u0", 1), ("t0", 1)], [("b6", 1)]]


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ("Gains=t3:space1", "at t3:space1, 'Gains' (t0) would overlap 'Layers' (t2:space1)"),
        ("u2=u9", "u2 is inside the array 'Targets' (u1)"),
        ("Gains=u9", "it needs a 't' register"),
        ("Gains=", "it needs a 't' register"),
        ("Gain=t9", "no resource 'Gain' (it has 'Layers' (t2:space1), 'Gains' (t0)"),
        ("Gains=t8;t0=t9", "move 'Gains' (t0) twice"),
        ("Targets=u4294967295", "runs past the last register"),
        ("Gains=t0:space4294967280", "reserved"),
    ],
)
def test_refusals_leave_the_module_alone(moves, message):
    module = sample("resource_array")
    with pytest.raises(dxpass.DxpassError, match=re.escape(message)):
        after(f"rebind<{moves}>", module)
    assert str(module) == str(sample("resource_array"))


def test_a_clash_in_the_root_signature_is_explained():
    with pytest.raises(dxpass.DxpassError, match=r"parameter 2 \(t3\).*strip<rootsignature>"):
        after("rebind<Image=t3>", with_root_signature())
    module = after("strip<rootsignature>,rebind<Image=t3>", reloaded(with_root_signature()))
    assert places(module)["Image"] == "t3" and "RTS0" not in parts_of(dxpass.to_bytes(module))


def test_stripping_debug_info_leaves_what_was_shipped():
    data = dxpass.to_bytes(sample("ps_od"))
    stripped = parts_of(dxpass.to_bytes(after("strip<debug>", dxpass.load(data))))
    assert stripped.keys() == parts_of(data).keys() - {"ILDB"}
    assert stripped["DXIL"] == parts_of(data)["DXIL"]


@pytest.mark.parametrize("prepare", [lambda module: module, reloaded])
@pytest.mark.parametrize("name", ["ps_od", "resource_array"])
def test_stripping_reflection_leaves_no_name(name, prepare):
    module = reloaded(after("strip<reflection>", prepare(sample(name))))
    assert container_of(module).part("STAT") is None
    assert set(places(module)) == {""} and "dx.typeAnnotations" not in module.named_metadata


def test_a_library_keeps_the_names_that_linking_needs():
    module = reloaded(after("strip<reflection>", reloaded(sample("lib_handles_sm66"))))
    assert container_of(module).part("STAT") is None
    assert all(resource.name for resource in read_resources(module))
