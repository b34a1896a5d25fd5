"""Each way of transforming a random program must keep its results.

DXPASS_RANDOM_SEEDS=START:STOP chooses the programs, as in `0:2000` for a long run.
"""

import os

import numpy as np
import pytest
from random_programs import Program

import dxpass
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.target import set_shader_model
from dxpass.execute.engine.memory import Memory
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Slot, View
from dxpass.execute.stages.compute import dispatch

SEEDS = range(*map(int, os.environ.get("DXPASS_RANDOM_SEEDS", "0:12").split(":")))
# Each route is a list of shader models, each with the passes to run for it.
ROUTES = {
    "legalize": [((6, 6), "legalize")],
    "simplify-first": [((6, 2), "simplify,inline,simplify,promote-locals,simplify,legalize")],
    "optimize": [((6, 6), "default<O2>")],
    "optimize-vectors": [((6, 9), "default<O2>"), ((6, 6), "legalize,default<O2>")],
    "take-down": [
        ((6, 9), "legalize"),
        ((6, 6), "legalize"),
        ((6, 6), "inline,promote-locals,simplify,drop-unused,shader-flags"),
    ],
}


def run(module, words):
    data = words.copy()
    view = View("buffer", Memory(data.view(np.uint8)), data.dtype)
    dispatch(module, {Slot(ResourceClass.UAV, 0, 0): view}, (1, 1, 1), Options())
    return data


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("seed", SEEDS)
def test_results_are_kept(seed, route):
    program = Program(seed)
    module = dxpass.parse(program.text)
    for model, passes in ROUTES[route]:
        set_shader_model(module, model)
        dxpass.PassManager(f"{passes},verify,validate").run(module)
        np.testing.assert_array_equal(run(module, program.initial), program.expected, str(model))


def test_a_changed_program_is_noticed():
    program = Program(0)
    module = dxpass.parse(program.text.replace("store i32 %", "; store i32 %"))
    dxpass.PassManager("legalize").run(module)
    assert not np.array_equal(run(module, program.initial), program.expected)
