"""A container loses nothing on its way through text or bitcode, and unchanged code stays."""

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
from dxpass.analysis import reflection
from dxpass.dxil import entry_points, named_resources, root_signature_of, set_validator_version
from dxpass.dxil.binary import Part
from dxpass.dxil.model.resources import read_resources
from dxpass.formats.bitcode.writer import write_bitcode
from dxpass.formats.container.envelope import pack_container, pack_program, read_program

PDB = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0 the source"
PATHS = {
    "listing": lambda module: dxpass.to_bytes(module, "asm"),
    "str": lambda module: str(module).encode(),
    "bitcode": lambda module: dxpass.to_bytes(module, "bc"),
    "crlf": lambda module: b"\xef\xbb\xbf" + str(module).replace("\n", " \r\n").encode() + b"\0",
}


def container(module, **extra):
    return pack_container([*(parts_of(dxpass.to_bytes(module)) | extra).items()])


def shipped(name="ps_od"):
    """As DXC ships a shader: the names and annotations are in STAT alone."""
    return after("strip<debug>", reloaded(sample(name)))


CONTAINERS = {
    "root signature": lambda: container(with_root_signature(), PRIV=bytes(range(256))),
    "odd root signature": lambda: container(sample("cs_sm610"), RTS0=b"\x09\0\0\0"),
    "subobjects": lambda: container(with_subobjects()),
    "unplaced resources": lambda: container(sample("lib_handles_sm66")),
    "reflection": lambda: container(shipped()),
    "no reflection": lambda: container(after("strip<reflection>", shipped("lib_handles_sm66"))),
    "debug info": lambda: container(sample("ps_od"), ILDN=b"\0\0\5\0a.pdb\0\0\0"),
}


@pytest.mark.filterwarnings("ignore:.*the validator will reject")
@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("name", CONTAINERS)
def test_every_part_comes_back(name, path):
    data = CONTAINERS[name]()
    carried = dxpass.load(PATHS[path](dxpass.load(data)))
    assert parts_of(dxpass.to_bytes(carried)) == parts_of(data)
    assert str(carried) == str(dxpass.load(data))


@pytest.mark.parametrize("path", PATHS)
def test_reflection_does_not_depend_on_the_path(path):
    def buffers(module):
        found = dxpass.Context(module).get(reflection, module).constant_buffers
        return [(buffer.resource.name, buffer.members) for buffer in found]

    module = reloaded(shipped())
    assert "dx.typeAnnotations" not in module.named_metadata
    assert buffers(module)[0][1][0].name
    assert buffers(dxpass.load(PATHS[path](module))) == buffers(module)


def test_edits_of_the_code_and_of_the_notes_take_effect():
    text = str(reloaded(with_root_signature()))
    edited = text.replace("fmul fast", "fadd fast").replace('"Tint"', '"Größe"')
    module = reloaded(dxpass.parse(edited.replace("CBV(b1, space=2)", "CBV(b6)")))
    assert "fmul" in text and "fmul" not in str(module)
    assert root_signature_of(module).parameters[1].register == 6
    assert "Größe" in [resource.name for resource in named_resources(module)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("container 1", "container 2", "the format is 2; this dxpass reads 1"),
        ("; end-container", "", "the text is cut short"),
        ("; root-signature", "; root-signatur", "did you mean 'root-signature'?"),
        ('"1.1"', "1.1", "'root-signature' takes str"),
        ('"Tint",', '"Tint"', "must be JSON"),
        ("CBV(b1,", "CBV(t1,", "CBV takes a 'b' register"),
        ('"mine"', "mine", "bytes go between quotes"),
    ],
)
def test_damaged_notes_are_errors_at_their_line(old, new, message):
    text = str(dxpass.load(container(with_root_signature(), PRIV=b"mine")))
    with pytest.raises(dxpass.DxpassError, match=re.escape(message)) as caught:
        dxpass.parse(text.replace(old, new))
    line = text.replace(old, new).splitlines()[caught.value.diagnostics[0].location.line - 1]
    assert (new or "dxpass-container") in line


def test_a_listing_that_says_it_lacks_parts_gets_a_warning():
    warnings = []
    heading = "; In the container, but not in this text:\n;   the root signature\n;\n"
    dxpass.load(
        heading.encode() + (INPUTS / "cs_sm610.ll").read_bytes(), on_warning=warnings.append
    )
    assert ["lacks the root signature" in warning.message for warning in warnings] == [True]


def encoded_otherwise(data):
    """The same code in other bytes, as another compiler would write it."""
    parts = parts_of(data)
    program = read_program(Part("DXIL", parts["DXIL"]))
    other = pack_program(write_bitcode(program) + bytes(8), dxpass.dxil.target_of(program))
    return parts | {"DXIL": other, "HASH": bytes(4) + b"0123456789abcdef"}


@pytest.mark.parametrize("copy", [lambda module: module, dxpass.Module.clone])
@pytest.mark.parametrize(
    ("make", "what", "gone"),
    [
        (with_root_signature, "rootsignature", "RTS0"),
        (with_root_signature, "reflection", "STAT"),
        (lambda: sample("ps_od"), "debug", "ILDB"),
    ],
)
def test_stripping_removes_a_part_and_leaves_the_others_alone(make, what, gone, copy):
    parts = encoded_otherwise(dxpass.to_bytes(make()))
    module = after(f"strip<{what}>", copy(dxpass.load(pack_container([*parts.items()]))))
    del parts[gone]
    assert parts_of(dxpass.to_bytes(module)) == parts


def test_changed_code_gets_a_new_hash_even_if_the_edit_bypassed_the_methods():
    parts = encoded_otherwise(dxpass.to_bytes(with_root_signature()))
    module = dxpass.load(pack_container([*parts.items()]))
    code = module.definitions()[0].instructions()
    next(inst for inst in code if inst.opcode == "fmul").opcode = "fsub"
    data = dxpass.to_bytes(module)
    assert "fsub" in str(dxpass.load(data)) and parts_of(data)["HASH"] != parts["HASH"]


def test_a_clone_is_written_byte_for_byte_and_edits_of_it_stay_its_own():
    data = pack_container([*reversed(encoded_otherwise(container(with_root_signature())).items())])
    module = dxpass.load(data)
    assert dxpass.to_bytes(module.clone()) == data
    after("rebind<Tint=b7>,strip<reflection;rootsignature>", module.clone())
    assert dxpass.to_bytes(module) == data and str(module) == str(dxpass.load(data))


def test_names_that_were_kept_in_the_shipped_code_stay_there():
    kept = parts_of(dxpass.to_bytes(after("strip<debug>", dxpass.parse(str(sample("ps_od"))))))
    module = dxpass.load(container(sample("ps_od"), DXIL=kept["DXIL"]))
    for each in (module.clone(), dxpass.parse(str(module))):
        parts = parts_of(dxpass.to_bytes(after("rebind<space0=space1>", each)))
        assert all(r.name for r in read_resources(read_program(Part("DXIL", parts["DXIL"]))))


@pytest.mark.parametrize(("private", "stays"), [(PDB, False), (b"mine", True), (b"x" + PDB, True)])
def test_stripping_debug_info_takes_a_pdb_out_of_the_private_data(private, stays):
    module = dxpass.load(container(sample("cs_sm610"), PRIV=private))
    warnings = dxpass.PassManager("strip<debug>").run(module).diagnostics
    assert ("PRIV" in parts_of(dxpass.to_bytes(module))) == stays
    assert bool(warnings) == (stays and PDB in private)


def test_reflection_for_an_old_validator_has_the_usage_masks_that_the_code_lacks():
    def masks(module):
        return [[e.usage_mask for e in each] for each in entry_points(module)[0].signatures]

    module = sample("ps_root_signature")
    expected = masks(module)
    set_validator_version(module, (1, 4))
    parts = parts_of(dxpass.to_bytes(after("legalize,shader-flags", module)))
    assert masks(read_program(Part("STAT", parts["STAT"]))) == expected != masks(module)


def test_colour_codes_are_named_as_the_cause():
    with pytest.raises(dxpass.DxpassError, match="colour codes"):
        dxpass.parse("\x1b[32m; a comment\x1b[0m\n" + str(sample("cs_sm610")))
