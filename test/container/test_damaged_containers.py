"""A damaged container gives a diagnostic with a byte offset, and never another exception."""

from contextlib import suppress
from functools import cache

import pytest
from container_samples import (
    after,
    parts_of,
    rewritten,
    with_root_signature,
    with_subobjects,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.formats.codec import decode
from dxpass.formats.container.envelope import pack_container, unpack_container

SHADERS = {"root": with_root_signature, "library": with_subobjects}
WORDS = st.sampled_from([0, 1, 3, 8, 0x100, 0x7FFFFFFF, 0xFFFFFFF0, 0xFFFFFFFF])
quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@cache
def container(name="root"):
    return dxpass.to_bytes(SHADERS[name]())


def patched(data, at, word):
    return data[:at] + word.to_bytes(4, "little") + data[at + 4 :]


def failure(data):
    with pytest.raises(dxpass.DxpassError) as caught:
        dxpass.load(data)
    return caught.value.diagnostics[0]


@quick
@given(st.data())
def test_truncation_is_an_error_at_an_offset(data):
    size = data.draw(st.integers(4, len(container()) - 1))
    found = failure(container()[:size])
    assert "truncated" in found.message and found.location.offset <= size


@quick
@given(st.sampled_from(list(SHADERS)), st.data())
def test_a_damaged_word_is_always_reported(name, data):
    whole = container(name)
    part = data.draw(st.sampled_from(unpack_container(whole, "")[1]))
    at = data.draw(
        st.integers(5, 16)
        | st.integers(0, len(part.data) // 4 + 1).map(lambda n: n + part.offset // 4 - 2)
    )
    damaged = patched(whole, 4 * at, data.draw(WORDS))
    reported = []
    try:
        module = decode(damaged, "test", reported.append)
    except dxpass.DxpassError as error:
        reported += error.diagnostics
    else:
        assert "define void" in dxpass.to_bytes(module, "asm").decode("utf-8", "replace")
        with suppress(dxpass.DxpassError):
            rewritten(after("rebind<b0=b9>" if name == "root" else "rebind<b1=b9>", module))
    assert bool(reported) == (damaged != whole)


@pytest.mark.parametrize(
    ("at", "word", "message"),
    [
        (20, 2, "has version 2"),
        (24, 0xFFFFFFFF, "the container takes bytes 0 to 4294967295"),
        (28, 0xFFFFFFFF, "4294967295 parts are over the limit"),
        (28, 4000, "the table of 4000 parts"),
        (32, 0xFFFFFF00, "a part's header takes bytes 4294967040"),
        (36, 64, "a part starts inside the data before it"),
        (68, 0x7FFFFFFF, "part SFI0 takes bytes 72 to"),
    ],
)
def test_counts_and_offsets_are_checked(at, word, message):
    found = failure(patched(container(), at, word))
    assert message in found.message and found.location.offset is not None


def test_shader_model_5_is_named():
    found = failure(pack_container([("RDEF", bytes(8)), ("SHEX", bytes(8))]))
    assert "shader model 5" in found.message and found.location.offset == 64


def test_a_container_without_a_program_is_named():
    only = pack_container([("PSV0", parts_of(container())["PSV0"])])
    assert "no DXIL part (its parts: PSV0)" in failure(only).message


@pytest.mark.parametrize(
    ("digest", "expected"), [(bytes(16), "never signed"), (b"x" * 16, "hash is wrong")]
)
def test_a_bad_hash_is_only_a_warning(digest, expected):
    warnings = []
    module = decode(b"DXBC" + digest + container()[20:], "test", warnings.append)
    assert str(module) == str(decode(container(), "test", warnings.append))
    assert [(w.severity, expected in w.message) for w in warnings] == [("warning", True)]
