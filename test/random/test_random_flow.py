"""Wave operations keep their lanes, and irreducible flow its results, through every route."""

import numpy as np
import pytest
from random_flow import LANES, GotoShader, WaveShader
from test_random_programs import SEEDS

import dxpass

ROUTES = {
    "legalize": ["legalize"],
    "simplify-first": ["inline,promote-locals,simplify,legalize"],
    "optimize": ["default<O2>", "flatten-branches,licm,default<O2>"],
    "twice": ["legalize", "inline,promote-locals,simplify,drop-unused,legalize"],
}


def results(shader, pipelines):
    text = shader.text
    for passes in pipelines:
        module = dxpass.parse(text)
        dxpass.PassManager(f"{passes},verify,validate").run(module)
        text = str(module)
    return dxpass.run(module, {"u0": np.uint32(shader.initial)}, wave_size=LANES)["u0"].tolist()


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("kind", [WaveShader, GotoShader])
@pytest.mark.parametrize("seed", SEEDS)
def test_flow_is_kept(seed, kind, route):
    shader = kind(seed)
    assert results(shader, ROUTES[route]) == shader.expected


def test_dropped_tokens_are_noticed():
    shaders = map(WaveShader, range(40))
    assert any(results(each, ["drop-hints,legalize"]) != each.expected for each in shaders)
