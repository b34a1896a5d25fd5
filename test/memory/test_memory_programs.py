"""Legalized random programs give the results that their generator worked out."""

import os

import pytest
from memory_programs import Program

import dxpass

SEEDS = int(os.environ.get("DXPASS_MEMORY_SEEDS", "40"))
# Each of these once showed a fault: bytes of padding beside an atomic, a store past a vector.
REGRESSIONS = (50, 108, 160, 218)


@pytest.mark.parametrize("seed", sorted({*range(SEEDS), *REGRESSIONS}))
def test_results_survive_legalize(seed):
    program = Program(seed)
    module = dxpass.parse(program.source())
    dxpass.PassManager("legalize,verify").run(module)
    actual, expected = program.results(module)
    assert actual == expected
