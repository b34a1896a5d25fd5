"""Legalized random programs give the results that their generator worked out."""

import os

import pytest
from byte_programs import ByteProgram
from memory_programs import Program

import dxpass

SEEDS = int(os.environ.get("DXPASS_MEMORY_SEEDS", "40"))
# These have padding beside an atomic, or run-time offsets into a vector that 6.9 could keep.
REGRESSIONS = (50, 108, 160, 218, 1088)


@pytest.mark.parametrize("seed", sorted({*range(SEEDS), *REGRESSIONS}))
def test_results_survive_legalize(seed):
    check(Program(seed))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_byte_survives_legalize(seed):
    check(ByteProgram(seed))


def check(program):
    module = dxpass.parse(program.source())
    dxpass.PassManager("legalize,verify,validate").run(module)
    actual, expected = program.results(module)
    assert actual == expected
