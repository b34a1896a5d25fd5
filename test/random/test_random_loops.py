"""The optimizer keeps the results of random programs, and its passes do in any order."""

from collections import Counter
from random import Random

import numpy as np
import pytest
from random_loops import LoopShader
from test_random_programs import SEEDS

import dxpass

PASSES = (
    *("licm", "loop-deletion", "loop-rotate", "loop-unroll", "thread-jumps", "sink", "combine"),
    *("propagate-constants", "fold-known-bits", "reassociate", "hoist-common", "flatten-branches"),
    *("forward-memory", "constant-tables"),
)


def optimized(shader, passes):
    module = dxpass.parse(shader.text)
    cx = dxpass.PassManager(f"{passes},verify,update-flags,validate").run(module)
    return module, cx


def results(shader, module):
    return dxpass.run(module, {"u0": np.uint32(shader.initial)})["u0"].tolist()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_preset_keeps_the_results(seed):
    shader = LoopShader(seed)
    assert results(shader, optimized(shader, "default<O2>")[0]) == shader.expected


@pytest.mark.parametrize("seed", SEEDS)
def test_any_order_keeps_the_results(seed):
    shader, passes = LoopShader(seed), Random(seed).sample(PASSES, len(PASSES))
    module, _ = optimized(shader, ",verify,".join(["legalize", *passes]))
    assert results(shader, module) == shader.expected, passes


def test_the_programs_give_every_pass_work():
    busy = Counter()
    for seed in range(100):
        _, cx = optimized(LoopShader(seed), ",".join(["legalize", *PASSES]))
        busy.update(name for name, _ in cx.statistics)
        if busy.keys() >= set(PASSES):
            break
    assert set(PASSES) - busy.keys() == set()
