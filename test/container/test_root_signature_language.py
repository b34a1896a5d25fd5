"""HLSL's root signature language. The expected words follow Direct3D's serialized layout."""

import re
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.dxil import (
    DescriptorRange,
    DescriptorTable,
    ResourceClass,
    RootConstants,
    RootDescriptor,
    RootSignature,
    StaticSampler,
    parse_root_signature,
    root_signature_of,
)
from dxpass.dxil.binary import pack_words
from dxpass.dxil.model.root_signature.printer import versioned_text
from dxpass.dxil.model.root_signature.vocabulary import FILTERS

SAMPLER_DEFAULTS = [0x55, 1, 1, 1, 0, 16, 4, 2, 0, 0x7F7FFFFF]
TEXT = "RootFlags(DENY_VERTEX_SHADER_ROOT_ACCESS), SRV(t7, space=1), DescriptorTable(UAV(u2))"


@pytest.mark.parametrize(
    ("text", "version", "words"),
    [
        ("RootFlags(0)", None, [2, 0, 24, 0, 24, 0]),
        (TEXT, (1, 0), [1, 2, 24, 0, 84, 2, 3, 0, 48, 0, 0, 56, 7, 1, 1, 64, 1, 1, 2, 0, -1]),
        (TEXT, None, [2, 2, 24, 0, 92, 2, 3, 0, 48, 0, 0, 60, 7, 1, 0, 1, 68, 1, 1, 2, 0, 0, -1]),
        ("StaticSampler(s3)", None, [2, 0, 24, 1, 24, 0, *SAMPLER_DEFAULTS, 3, 0, 0]),
        ("StaticSampler(s3)", (1, 2), [3, 0, 24, 1, 24, 0, *SAMPLER_DEFAULTS, 3, 0, 0, 0]),
        (
            "StaticSampler(flags = NON_NORMALIZED_COORDINATES, s3)",
            None,
            [3, 0, 24, 1, 24, 0, *SAMPLER_DEFAULTS, 3, 0, 0, 2],
        ),
        (
            "rootconstants(NUM32BITCONSTANTS=3, visibility=shader_visibility_mesh, b4),",
            None,
            [2, 1, 24, 0, 48, 0, 1, 7, 36, 4, 0, 3],
        ),
    ],
)
def test_text_gives_these_bytes(text, version, words):
    assert bytes(parse_root_signature(text, version=version)) == pack_words(words)


def test_a_define_from_a_header_is_read_as_people_save_it():
    header = '\ufeff// Shared.\r\n#define RS "CBV(b0), " \\\r\n\t"SRV(t1)" /* last */\r\n\0'
    expected = parse_root_signature("CBV(b0), SRV(t1)")
    assert root_signature_of(dxpass.load(header.encode())) == expected


words = st.integers(0, 2**32 - 1)
floats = st.floats(width=32, allow_nan=False, allow_infinity=False)
visibilities = st.integers(0, 7)


@st.composite
def signatures(draw):
    version = draw(st.sampled_from([(1, 0), (1, 1), (1, 2)]))

    def flags(mask, since):
        return words.map(lambda bits: bits & mask if version >= since else 0)

    classes = st.sampled_from(ResourceClass)
    buffers = st.sampled_from(list(ResourceClass)[:3])
    ranges = st.builds(DescriptorRange, classes, words, words, words, words, flags(0x1000F, (1, 1)))
    parameters = st.one_of(
        st.builds(RootConstants, words, words, words, visibilities),
        st.builds(RootDescriptor, buffers, words, words, visibilities, flags(0xE, (1, 1))),
        st.builds(DescriptorTable, st.lists(ranges, max_size=3).map(tuple), visibilities),
    )
    modes = [st.integers(1, 5)] * 3
    samplers = st.builds(
        StaticSampler,
        *(words, words, visibilities, st.sampled_from(list(FILTERS.values())), *modes, floats),
        *(words, st.integers(0, 8), st.integers(0, 4), floats, floats, flags(3, (1, 2))),
    )
    lists = [tuple(draw(st.lists(each, max_size=3))) for each in (parameters, samplers)]
    return RootSignature(*lists, draw(flags(0xFFF, (1, 0))), version)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(signatures())
def test_printing_and_serializing_both_come_back(signature):
    assert bytes(parse_root_signature(versioned_text(signature))) == bytes(signature)
    assert root_signature_of(dxpass.load(bytes(signature))) == signature


def test_floats_round_to_32_bits_and_print_briefly():
    signature = parse_root_signature("StaticSampler(s0, mipLODBias=-.1f, minLOD=-0, maxLOD=1e2)")
    assert signature.samplers[0].lod_bias == struct.unpack("f", struct.pack("f", -0.1))[0]
    assert str(signature) == "StaticSampler(s0, mipLODBias=-0.1, maxLOD=100.0)"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("CBV(b0),\n  SRV(u1)", "rs:2:7: error: SRV takes a 't' register, not u1"),
        ("CBV(b0, spaec=1)", "found 'spaec'; did you mean 'space'?"),
        ("CBV(b0, space=1, space=2)", "rs:1:18: error: space is given twice"),
        ("CBV(space=1)", "CBV needs a register such as b0"),
        ("CBV(b4294967296)", "does not fit in 32 bits"),
        ("CBV(b0, space=0x10)", "expected a decimal number for space"),
        ("CBV(b0) SRV(t0)", "expected ',', found 'SRV'"),
        ("CBV(b0", "found the end"),
        ("RootConstants(b0)", "needs num32BitConstants"),
        ("RootFlags(0), RootFlags(0)", "RootFlags is given twice"),
        ("RootFlags(1)", "expected 0 or the name of a flag"),
        ("StaticSampler(s0, maxLOD=1e39)", "does not fit in a 32-bit float"),
        ("// rootsig_1_0\nCBV(b0, flags=DATA_STATIC)", "need root signature 1.1, not 1.0"),
        ("DescriptorTable(DescriptorTable(", "expected an argument of DescriptorTable"),
    ],
)
def test_errors_have_their_place_and_cause(text, message):
    with pytest.raises(dxpass.DxpassError, match=re.escape(message)):
        parse_root_signature(text, name="rs")


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        (RootSignature((RootConstants(-1, 1),)), "-1 does not fit the 32 bits of 'register'"),
        (RootSignature((RootDescriptor(ResourceClass.Sampler, 0),)), "put it in a table"),
        (RootSignature(samplers=(StaticSampler(0, flags=1),)), "a static sampler has no flags"),
        (RootSignature(version=(2, 0)), "version 1.0, 1.1 or 1.2"),
    ],
)
def test_what_the_bytes_cannot_hold_is_refused(signature, message):
    with pytest.raises(dxpass.DxpassError, match=message):
        bytes(signature)
