"""PDBs are read alone or with their shader, written to match, and never left stale in silence."""

import json
import struct
import zlib

import pytest
from click.testing import CliRunner
from container_samples import after, parts_of, sample, with_root_signature, with_subobjects

import dxpass
from dxpass.cli.info import main as info
from dxpass.cli.opt import main as opt
from dxpass.dxil import named_resources, root_signature_of, set_validator_version, subobjects_of
from dxpass.dxil.binary import padded
from dxpass.dxil.model.source_text import source_files
from dxpass.dxil.model.stripping import has_debug_info
from dxpass.formats.container.envelope import pack_container
from dxpass.formats.pdb.contents import pack_pdb, unpack_pdb
from dxpass.formats.pdb.msf import pack_streams, read_streams

SOURCES = {"main.hlsl": "first\nsecond\n", "größe.hlsli": "// ü\n"}
EDIT = "rebind<space0=space3>"


def record(fields, body):
    return struct.pack("<I", 4 + len(fields) + len(padded(body))) + fields + padded(body)


def source_part(files, compress=zlib.compress):
    names = [name.encode() + b"\0" for name in files]
    texts = [text.encode() + b"\0" for text in files.values()]
    listed = b"".join(record(struct.pack("<3I", 0, len(name), 0), name) for name in names)
    plain = b"".join(record(struct.pack("<2I", 0, len(text)), text) for text in texts)
    stored = compress(plain)
    contents = struct.pack("<I2H3I", 0, 0, stored != plain, len(stored), len(plain), len(files))
    sections = record(b"\0\0\1\0", struct.pack("<2IH", 0, len(files), len(listed)) + listed)
    return record(b"\0\0\2\0", sections + record(bytes(4), contents + stored))


def compiled(module=None, *, slim=False, sources=None):
    """A stripped container's parts and its PDB, as `dxc -Fd folder/` leaves them."""
    parts = parts_of(dxpass.to_bytes(module or sample("ps_od")))
    digest = parts["HASH"][4:]
    parts["ILDN"] = b"\0\0\x24\0" + padded(digest.hex().encode() + b".pdb\0")
    inside = {name: parts[name] for name in ("ILDN", "HASH", "STAT" if slim else "ILDB")}
    parts.pop("ILDB", None)
    return parts, pack_pdb(digest, [*inside.items(), ("SRCI", sources or source_part(SOURCES))])


def packed(parts):
    return pack_container([*parts.items()])


def written(module):
    warnings = []
    return parts_of(dxpass.to_bytes(module, on_warning=warnings.append)), warnings


def name_in(parts):
    return parts["ILDN"][4:].rstrip(b"\0").decode()


def run(*words):
    return CliRunner().invoke(opt, list(map(str, words)))


def test_streams_step_over_the_blocks_that_map_free_ones():
    streams = [b"", b"a", bytes(range(251)) * 70_000]
    data = pack_streams(streams)
    assert read_streams(data, "", [0, 1, 2, 3]) == [*streams, b""]
    assert not any(data[4097 * 4096 : 4099 * 4096]) and any(data[4099 * 4096 :][:9])


@pytest.mark.parametrize("compress", [zlib.compress, bytes])
def test_a_full_pdb_is_an_input_and_gives_a_shader_that_matches_it(compress):
    parts, pdb = compiled(sources=source_part(SOURCES, compress))
    module = dxpass.load(pdb)
    assert has_debug_info(module) and source_files(module) == SOURCES
    rebuilt, warnings = written(module)
    assert rebuilt.keys() == parts.keys() and not warnings
    assert [rebuilt[name] for name in ("ILDN", "HASH")] == [parts["ILDN"], parts["HASH"]]


def test_a_shader_read_with_its_pdb_has_lines_and_is_written_without_them():
    parts, pdb = compiled()
    module = dxpass.load(packed(parts), pdb=pdb)
    assert has_debug_info(module) and dxpass.to_bytes(module) == packed(parts)
    assert written(dxpass.parse(str(module)))[0] == parts
    assert source_files(dxpass.parse(str(module))) == SOURCES
    alone = after(EDIT, dxpass.load(packed(parts)))
    assert written(after(EDIT, module))[0]["DXIL"] == written(alone)[0]["DXIL"]
    assert "ILDB" not in written(module)[0]


def test_a_slim_pdb_gives_names_and_source_but_is_no_input():
    parts, pdb = compiled(slim=True)
    del parts["STAT"]
    module = dxpass.load(packed(parts), pdb=pdb)
    assert all(r.name for r in named_resources(module)) and source_files(module) == SOURCES
    assert "STAT" not in written(after(EDIT, module))[0]
    with pytest.raises(dxpass.DxpassError, match="slim PDB"):
        dxpass.load(pdb)


@pytest.mark.parametrize("keeps_hash", [False, True])
def test_the_pdb_of_other_code_is_refused(keeps_hash):
    parts, pdb = compiled()
    other = written(after(EDIT, dxpass.load(packed(parts))))[0]
    other |= {"HASH": parts["HASH"]} if keeps_hash else {}
    with pytest.raises(dxpass.DxpassError, match="code differs" if keeps_hash else "for the hash"):
        dxpass.load(packed(other), pdb=pdb)


@pytest.mark.parametrize("carry", [lambda module: module, lambda m: dxpass.parse(str(m))])
def test_only_changed_code_loses_its_pdbs_name(carry):
    parts = compiled()[0] | {"HASH": bytes(4) + b"0123456789abcdef"}
    kept, warnings = written(carry(after("strip<reflection>", dxpass.load(packed(parts)))))
    assert (kept["ILDN"], kept["HASH"], warnings) == (parts["ILDN"], parts["HASH"], [])
    changed, [warning] = written(carry(after(EDIT, dxpass.load(packed(parts)))))
    assert "ILDN" not in changed and changed["HASH"] != parts["HASH"]
    assert name_in(parts) in warning.message


def test_embedded_debug_info_takes_the_new_hash_as_its_name():
    parts = parts_of(dxpass.to_bytes(sample("ps_od"))) | {"ILDN": b"\0\0\5\0a.pdb\0\0\0"}
    changed, warnings = written(after(EDIT, dxpass.load(packed(parts))))
    assert name_in(changed) == changed["HASH"][4:].hex() + ".pdb" and not warnings


@pytest.mark.parametrize("slim", [False, True])
def test_a_pdb_in_the_private_data_follows_an_edit(slim):
    parts, pdb = compiled(slim=slim)
    data = packed(parts | {"PRIV": pdb})
    changed = written(after(EDIT, dxpass.load(data)))[0]
    assert unpack_pdb(changed["PRIV"], "").digest == changed["HASH"][4:] != parts["HASH"][4:]
    assert source_files(dxpass.load(packed(changed))) == SOURCES
    del parts["ILDN"]
    assert written(after("strip<debug>", dxpass.load(data))) == (parts, [])


@pytest.mark.parametrize("slim", [False, True])
@pytest.mark.parametrize("place", ["mine.pdb", "new/"])
def test_an_edit_writes_a_pdb_that_matches(place, slim, tmp_path):
    parts, pdb = compiled(slim=slim)
    (tmp_path / "a.dxil").write_bytes(packed(parts))
    (tmp_path / name_in(parts)).write_bytes(pdb)
    out, place = tmp_path / "b.dxil", f"{tmp_path}/{place}"
    done = run(f"-passes={EDIT}", tmp_path / "a.dxil", "-o", out, f"--write-pdb={place}", "-Werror")
    assert done.exit_code == 0 and ("a slim PDB holds only source" in done.output) == slim
    new = parts_of(out.read_bytes())
    assert name_in(new) in ("mine.pdb", new["HASH"][4:].hex() + ".pdb") and "ILDB" not in new
    module = dxpass.load(out, pdb=place)
    assert has_debug_info(module) != slim and source_files(module) == SOURCES
    assert {resource.space for resource in named_resources(module)} == {3}


def test_a_batch_reads_and_writes_folders_of_pdbs(tmp_path):
    parts, pdb = compiled()
    for name, data in {"in/a.dxil": packed(parts), f"old/{name_in(parts)}": pdb}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(data)
    job = dxpass.Job(EDIT, pdb=str(tmp_path / "old"), write_pdb=str(tmp_path / "new"))
    [outcome] = dxpass.run_batch(job, tmp_path / "in", tmp_path / "out")
    assert not outcome.diagnostics
    assert has_debug_info(dxpass.load(outcome.output, pdb=tmp_path / "new"))


def test_a_pdb_beside_the_shader_gives_lines_and_changes_no_output(tmp_path):
    parts, pdb = compiled()
    (tmp_path / "a.dxil").write_bytes(packed(parts))
    words = ["-passes=specialize<Nothing=1>", tmp_path / "a.dxil", "-print-before-all"]
    listing = run(tmp_path / "a.dxil").output
    assert "!dbg" not in run(*words, "-disable-output").output
    (tmp_path / name_in(parts)).write_bytes(pdb)
    assert "!dbg" in run(*words, "-disable-output").output
    assert run(tmp_path / "a.dxil").output == listing


@pytest.mark.parametrize("make", [with_root_signature, with_subobjects])
def test_the_pdb_holds_what_the_container_moves_out_of_the_module(make, tmp_path):
    module = make()
    module.set_metadata("llvm.module.flags", sample("ps_od").named_metadata["llvm.module.flags"])
    dxpass.save(module, tmp_path / "a.dxil", pdb=tmp_path / "a.pdb")
    read = dxpass.load(tmp_path / "a.pdb")
    assert root_signature_of(read) == root_signature_of(module)
    assert subobjects_of(read) == subobjects_of(module)
    dxpass.save(after("strip<rootsignature>", dxpass.load(tmp_path / "a.dxil")), tmp_path / "b.bin")
    assert root_signature_of(dxpass.load(tmp_path / "b.bin", pdb=tmp_path / "a.pdb")) is None


@pytest.mark.parametrize("validator", [(1, 0), (1, 4)])
def test_a_shader_without_a_hash_part_finds_its_pdb(validator, tmp_path):
    module = sample("ps_od")
    set_validator_version(module, validator)
    dxpass.save(module, tmp_path / "a.dxil", pdb=f"{tmp_path}/", validate=False)
    parts = parts_of((tmp_path / "a.dxil").read_bytes())
    assert "HASH" not in parts and ("ILDN" in parts) == (validator > (1, 0))
    assert has_debug_info(dxpass.load(tmp_path / "a.dxil", pdb=tmp_path))


def test_a_pdb_that_is_missing_or_cannot_be_written_gets_a_warning(tmp_path):
    warnings = []
    module = dxpass.load(packed(compiled()[0]), pdb=tmp_path, on_warning=warnings.append)
    dxpass.save(module, tmp_path / "a.dxil", pdb=tmp_path / "a.pdb", on_warning=warnings.append)
    missing, unwritten = [warning.message for warning in warnings]
    assert "no such file" in missing and "no PDB is written" in unwritten


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda pdb: pdb[:40], "truncated"),
        (lambda pdb: pdb[:-4096], "truncated"),
        (lambda pdb: pdb[:32] + bytes(4) + pdb[36:], "header is damaged"),
        (lambda pdb: pdb[:44] + b"\xff" * 4 + pdb[48:], "larger than the PDB"),
        (lambda pdb: pack_streams([b"", bytes(28)]), "not a shader's"),
        (lambda pdb: pack_pdb(bytes(16), []), "neither code"),
    ],
)
def test_a_damaged_pdb_is_an_error(damage, message):
    with pytest.raises(dxpass.DxpassError, match=message):
        dxpass.load(damage(compiled()[1]))


@pytest.mark.parametrize("slim", [False, True])
def test_info_describes_a_pdb_as_its_shader(slim, tmp_path):
    parts, pdb = compiled(slim=slim)
    (tmp_path / "a.pdb").write_bytes(pdb)
    described = json.loads(CliRunner().invoke(info, [str(tmp_path / "a.pdb"), "--json"]).stdout)
    expected = dxpass.reflect(dxpass.load(packed(parts)))
    for key in ("resources", "flags", "hash", "pdb_name", "shader_model"):
        assert described[key] == expected[key]
    assert described["sources"] == list(SOURCES)


@pytest.mark.parametrize("slim", [False, True])
def test_reflection_that_is_stripped_from_the_shader_stays_in_its_pdb(slim, tmp_path):
    parts, pdb = compiled(slim=slim)
    module = after("strip<reflection>", dxpass.load(packed(parts), pdb=pdb))
    dxpass.save(module, tmp_path / "a.dxil", pdb=f"{tmp_path}/")
    del parts["STAT"]
    assert parts_of((tmp_path / "a.dxil").read_bytes()) == parts
    assert all(r.name for r in named_resources(dxpass.load(tmp_path / "a.dxil", pdb=tmp_path)))


def test_edited_code_is_not_described_with_its_old_hash():
    parts, _ = compiled()
    module = dxpass.parse(str(dxpass.load(packed(parts))))
    assert dxpass.reflect(module)["hash"] == parts["HASH"][4:].hex()
    assert dxpass.reflect(after(EDIT, module))["hash"] is None
