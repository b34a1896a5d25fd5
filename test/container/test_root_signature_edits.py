"""Setting, moving and extending root signatures, wherever a shader keeps them."""

import re

import pytest
from container_samples import (
    after,
    parts_of,
    reloaded,
    sample,
    with_root_signature,
    with_subobjects,
)

import dxpass
from dxpass.dxil import (
    add_resource,
    entry_points,
    named_resources,
    parse_root_signature,
    root_signature_of,
    set_root_signature,
    subobjects_of,
)
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import UNBOUNDED

# The sample has Tint at b0, Image at t2 and Point at s0.
BASE = "CBV(b0), DescriptorTable(SRV(t2)), StaticSampler(s0)"


def shader(text=BASE):
    module = sample("ps_root_signature")
    set_root_signature(module, parse_root_signature(text))
    return reloaded(module)


def library(text):
    module = sample("lib_callee_val18")
    name = next(entry.name for entry in entry_points(module) if entry.stage.name == "compute")
    set_root_signature(module, parse_root_signature(text), name)
    return reloaded(module), name


def printed(module):
    lines = []
    dxpass.PassManager("print<root-signature>").run(module, write=lines.append)
    return "".join(lines)


@pytest.mark.parametrize(
    ("moves", "extra", "expected"),
    [
        ("b1=b1:space5", "CBV(b1)", "CBV(b1, space=5)"),
        (
            "u1=u7;u2=u8",
            "DescriptorTable(UAV(u0, numDescriptors=4, offset=3))",
            "DescriptorTable(UAV(u0, offset=3), UAV(u7, numDescriptors=2), UAV(u3))",
        ),
        (
            "u1-u2=u7",
            "DescriptorTable(UAV(u0, numDescriptors=2), UAV(u2))",
            "DescriptorTable(UAV(u0), UAV(u7), UAV(u8))",
        ),
        (
            "u4-:space1=u0:space2",
            "DescriptorTable(UAV(u2, space=1, numDescriptors=unbounded))",
            "DescriptorTable(UAV(u2, space=1, numDescriptors=2),"
            "UAV(u0, space=2, numDescriptors=unbounded))",
        ),
        (
            "space1=space2;space2=space1;u0:space1=u9",
            "UAV(u0, space=1), UAV(u1, space=1), UAV(u1, space=2)",
            "UAV(u9), UAV(u1, space=2), UAV(u1, space=1)",
        ),
    ],
)
def test_registers_that_only_the_signature_binds_move(moves, extra, expected):
    module = reloaded(after(f"rebind<{moves}>", shader(f"{BASE}, {extra}")))
    assert root_signature_of(module) == parse_root_signature(f"{BASE}, {expected}")


def test_a_whole_space_moves_with_its_resources():
    module = reloaded(after("rebind<space0=space5>", shader()))
    assert [r.register for r in named_resources(module)] == ["t2:space5", "b0:space5", "s0:space5"]
    assert root_signature_of(module) == parse_root_signature(re.sub(r"(\d)", r"\1, space=5", BASE))
    assert not dxpass.PassManager("validate").run(module).diagnostics


@pytest.mark.parametrize(("move", "vertex_register"), [("Tint=b3", 0), ("b0=b3", 3)])
def test_a_name_is_one_shaders_own_and_a_register_is_every_stages(move, vertex_register):
    both = (
        "CBV(b0, visibility=SHADER_VISIBILITY_VERTEX), CBV(b0, visibility=SHADER_VISIBILITY_PIXEL)"
    )
    module = after(f"rebind<{move}>", shader(BASE.replace("CBV(b0)", both)))
    assert [p.register for p in root_signature_of(module).parameters[:2]] == [vertex_register, 3]


@pytest.mark.parametrize(("to", "place"), [("t0:space2", "t0, space=2"), ("t6", "t6")])
def test_a_finite_range_follows_an_unbounded_array(to, place):
    module = shader(BASE.replace("t2", "t2, numDescriptors=1024"))
    image, *others = named_resources(module)
    write_resources(module, [image._replace(size=UNBOUNDED), *others])
    expected = BASE.replace("t2", f"{place}, numDescriptors=1024")
    assert root_signature_of(after(f"rebind<Image={to}>", module)) == parse_root_signature(expected)


def test_a_library_entrys_own_signature_is_moved_printed_and_stripped():
    module, name = library("UAV(u0, space=7)")
    module = reloaded(after("rebind<space7=space8>", module))
    assert printed(module) == f"// the root signature of '{name}'\nUAV(u0, space=8)\n"
    assert root_signature_of(reloaded(after("strip<rootsignature>", module)), name) is None


@pytest.mark.parametrize("form", ["text", "part", "container", "shader"])
def test_a_signature_is_set_from_any_file_and_the_code_keeps_its_hash(form, tmp_path):
    text = f"// rootsig_1_0\n{BASE}, UAV(u3)"
    signature = parse_root_signature(text)
    contents = {
        "text": text.encode(),
        "part": bytes(signature),
        "container": dxpass.to_bytes(dxpass.parse(text)),
        "shader": dxpass.to_bytes(shader(text)),
    }
    (tmp_path / "rs").write_bytes(contents[form])
    old = dxpass.to_bytes(shader())
    new = dxpass.to_bytes(after(f"set-root-signature<file={tmp_path}/rs>", dxpass.load(old)))
    assert parts_of(new) == parts_of(old) | {"RTS0": bytes(signature)}
    assert parse_root_signature(printed(dxpass.load(new))) == signature


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CBV(b0)", "does not bind 'Image' (t2)"),
        (f"{BASE}, CBV(b0)", "bind the same register"),
        (f"RootFlags(LOCAL_ROOT_SIGNATURE), {BASE}", "can only be a library's subobject"),
        ("", "the file is empty"),
    ],
)
def test_a_signature_that_does_not_fit_is_refused(text, message, tmp_path):
    (tmp_path / "rs").write_text(text)
    with pytest.raises(dxpass.DxpassError, match=re.escape(message)):
        after(f"set-root-signature<file={tmp_path}/rs>", shader())


def test_a_standalone_signature_takes_the_same_pipeline_as_its_shaders():
    pipeline = "legalize,rebind<space0=space5;b0=b2>,shader-flags,validate"
    alone = after(pipeline, reloaded(dxpass.parse(BASE)))
    assert parts_of(dxpass.to_bytes(alone)) == {
        "RTS0": parts_of(dxpass.to_bytes(after(pipeline, shader())))["RTS0"]
    }
    for text in (str(alone), dxpass.to_bytes(alone, "asm").decode()):
        assert dxpass.to_bytes(dxpass.parse(text)) == dxpass.to_bytes(alone)


@pytest.mark.parametrize(("move", "warnings"), [("space0=space5", 0), ("b1=b9", 0), ("Tint=b9", 1)])
def test_a_batch_warns_where_it_splits_a_shared_signature(move, warnings, tmp_path):
    shared = f"{BASE}, CBV(b1)"
    other = after("rebind<b0=b1;b1=b0>", shader(shared))
    set_root_signature(other, parse_root_signature(shared))
    for name, module in {"a": shader(shared), "b": other, "c": other}.items():
        dxpass.save(module, tmp_path / f"{name}.dxil")
    outcomes = dxpass.run_batch(f"rebind<{move}>", sorted(tmp_path.iterdir()), tmp_path / "out")
    messages = [found.message for outcome in outcomes for found in outcome.diagnostics]
    assert ["splits a shared" in text and "a.dxil" in text for text in messages] == [
        True
    ] * warnings
    results = {root_signature_of(dxpass.load(outcome.output)) for outcome in outcomes}
    assert len(results) == 1 + warnings


@pytest.mark.parametrize(
    ("hlsl_type", "old", "added"),
    [
        ("RWByteAddressBuffer", "", "UAV(u0, space=9)"),
        ("RWBuffer<uint>", "", "DescriptorTable(UAV(u0, space=9))"),
        ("RWBuffer<uint>", "DescriptorTable(UAV(u0, space=9, numDescriptors=2)),", ""),
        (
            "RWByteAddressBuffer",
            "RootConstants(b5, num32BitConstants=60),",
            "DescriptorTable(UAV(u0, space=9))",
        ),
    ],
)
def test_a_new_resource_is_bound_at_the_end(hlsl_type, old, added):
    module = shader(f"{BASE}, {old}")
    add_resource(module, "Log", hlsl_type, "u0:space9")
    assert root_signature_of(module) == parse_root_signature(f"{BASE}, {old} {added}")


@pytest.mark.parametrize(
    ("old", "message"),
    [
        ("RootConstants(b5, num32BitConstants=61)", "already fills all 64 words"),
        ("UAV(u0, space=9, visibility=SHADER_VISIBILITY_VERTEX)", "parameter 2 .* is in the way"),
    ],
)
def test_a_signature_without_room_refuses_a_new_resource(old, message):
    module = shader(f"{BASE}, {old}")
    text = str(module)
    with pytest.raises(dxpass.DxpassError, match=message):
        add_resource(module, "Log", "RWByteAddressBuffer", "u0:space9")
    assert str(module) == text


def test_a_librarys_global_signature_binds_a_new_resource_and_its_local_one_does_not():
    module = reloaded(with_subobjects())
    old = subobjects_of(module)
    add_resource(module, "Log", "RWByteAddressBuffer", "u0:space9")
    assert subobjects_of(module)[1:] == old[1:]
    expected = parse_root_signature("UAV(u0), SRV(t0), UAV(u0, space=9)")
    assert subobjects_of(module)[0].root_signature == bytes(expected)


def test_llvms_printer_shows_a_containers_signature():
    printed = []
    job = dxpass.PassManager("print<llvm-root-signature>")
    job.run(reloaded(with_root_signature()), write=printed.append)
    assert "Definition for 'main':" in "".join(printed) and "NumParameters: 3" in "".join(printed)
