"""`specialize`, checked by running a shader whose constant buffers hold only zeros."""

from pathlib import Path

import numpy as np
import pytest

import dxpass
from dxpass.analysis import reflection
from dxpass.dxil.enums import ResourceClass
from dxpass.execute.engine.memory import Memory
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Slot, View
from dxpass.execute.stages.compute import dispatch

SHADER = Path(__file__).parent.parent / "Inputs" / "cleanup" / "specialize.ll"


def specialized(settings, before=""):
    module = dxpass.load(SHADER)
    passes = f"{before}specialize<{settings}>,simplify,shader-flags,verify,validate"
    dxpass.PassManager(passes).run(module)
    return module


def outputs(module):
    """The elements of `Out` that are not zero."""
    slots = [
        (ResourceClass.UAV, 0, 0),
        (ResourceClass.CBV, 0, 0),
        (ResourceClass.CBV, 1, 2),
    ]
    data = np.zeros((len(slots), 32), np.float32)
    views = {
        Slot(*at): View("", Memory(row.view(np.uint8)), row.dtype) for at, row in zip(slots, data)
    }
    dispatch(module, views, (1, 1, 1), Options())
    return {index: value for index, value in enumerate(data[0].tolist()) if value}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("Quality=-3;Gain=1.5;Scene.Bias=2", {2: -3, 3: 1.5, 4: 2}),
        ("Precise=true;Scale=0.25;Bias=8", {4: 8, 6: 2}),
        ("Big=0x500000000", {7: 5}),
        ("Lights[1].color.y=4", {1: 4}),
        ("Lights=1,2,3,4,5,6", {0: 2, 1: 5}),
        ("Turn=1,2,3,4", {5: 2}),
        ("Quality=7u;Gain=1.5h;B0+0xC=2.f", {2: 7, 3: 1.5, 4: 2}),
        ("b0+12=2;b0+0=7;b2:space1+16=9;b0+48=1,6", {1: 6, 2: 7, 4: 2, 5: 9}),
    ],
)
def test_fixed_members_are_read(settings, expected):
    assert outputs(specialized(settings)) == expected


def test_a_place_needs_no_reflection():
    module = specialized("b0+12=2;b0+0=7;b0+8=3", before="strip<reflection>,")
    assert outputs(module) == {2: 7, 3: 3, 4: 2}


@pytest.mark.parametrize(("settings", "selects"), [("Precise=true", 0), ("Lights[1].color.y=4", 1)])
def test_an_index_gets_a_select_only_for_a_member_of_an_array(settings, selects):
    """`Precise` is at the same place in its row as `color.y`."""
    code = specialized(settings).functions["main"].instructions()
    assert sum(inst.opcode == "select" for inst in code) == selects


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("%odd = trunc i32 %1 to i1\n%2 = select i1 %odd, i32 0, i32 2", [1]),
        ("%2 = and i32 %1, 1", [0]),
        (
            "%at = add i32 %1, 2\n%odd = trunc i32 %1 to i1\n%2 = select i1 %odd, i32 0, i32 %at",
            [1],
        ),
    ],
)
def test_a_choice_among_members_reads_the_fixed_one(row, expected):
    module = dxpass.parse(SHADER.read_text().replace("%2 = add i32 %1, 2", row))
    dxpass.PassManager("specialize<Precise=true>,default<O2>,validate").run(module)
    true_as_float = np.uint32(1).view(np.float32)
    assert outputs(module) == dict.fromkeys(expected, true_as_float)


def test_the_optimizer_drops_a_buffer_that_is_all_fixed():
    module = dxpass.load(SHADER)
    scene = "Quality=1;Precise=false;Gain=2;Bias=3;Lights=1,2,3,4,5,6;Big=0"
    dxpass.PassManager(f"specialize<Turn=1,2,3,4;{scene}>,default<O2>,validate").run(module)
    resources, _ = dxpass.Context(module).get(reflection, module)
    names = [each.name for each in resources]
    assert names == ["Out", "Scene"]
    assert outputs(module) == {0: 2, 1: 5, 2: 1, 3: 2, 4: 3, 5: 2}


def test_a_dead_branch_takes_its_features_with_it():
    kept, dropped = (str(specialized(f"Precise={value}")) for value in ("true", "false"))
    assert "Double-precision" in kept
    assert "Double-precision" not in dropped
    assert "br " not in dropped


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("Qualty=1", "no constant buffer has a member 'Qualty'; did you mean 'Quality'"),
        ("Quality=0.5", "'0.5' is not an integer"),
        ("Quality=4294967296", "does not fit in 32 bits"),
        ("Gain=1e6", "does not fit in 16 bits"),
        ("Precise=2", "does not fit in a bool"),
        ("Turn=1,2", "takes 4 numbers"),
        ("Bias=1;b0+12=2", "byte 12 is fixed to another value"),
        ("b0+13=1", "no number starts at byte 13"),
        ("b2+0=1", "no constant buffer starts at b2"),
    ],
)
def test_refusal(settings, message):
    with pytest.raises(dxpass.DxpassError, match=message):
        specialized(settings)
