"""Constant buffers that are filled from a dict."""

import numpy as np
import pytest

import dxpass
from dxpass.analysis.shader_reflection import ConstantBuffer
from dxpass.dxil.enums import ComponentType, ResourceClass, ResourceKind
from dxpass.dxil.layout.cbuffer import Member
from dxpass.dxil.model.resources import Resource
from dxpass.execute.harness.constant_buffers import filled

F32, I32 = ComponentType.F32, ComponentType.I32
LIGHT = (
    Member("color", 0, "float2", 8, (), F32, 4, 1, 2),
    Member("low", 8, "int", 4, (), I32, 4, bit_width=4),
    Member("high", 8, "int", 4, (), I32, 4, bit_offset=4, bit_width=4),
)
MEMBERS = (
    Member("Turn", 0, "float2x3", 40, (), F32, 4, 2, 3, column_major=True),
    Member("Steps", 48, "int", 4, (2,), I32, 4),
    Member("Lights", 80, "Light", 12, (2,), members=LIGHT),
)


def buffer(*members):
    resource = Resource(ResourceClass.CBV, ResourceKind.CBuffer, name="Scene")
    return ConstantBuffer(resource, members or MEMBERS, False)


def rows(values, dtype="f4"):
    return filled(buffer(), values).view(dtype).reshape(-1, 4).tolist()


def test_a_matrix_is_given_by_rows_however_it_is_stored():
    assert rows({"Turn": [[1, 2, 3], [4, 5, 6]]})[:3] == [[1, 4, 0, 0], [2, 5, 0, 0], [3, 6, 0, 0]]


def test_an_array_has_a_row_for_each_element():
    assert rows({"Steps": [7, -1]}, "i4")[3:5] == [[7, 0, 0, 0], [-1, 0, 0, 0]]


def test_a_struct_takes_a_dict_or_paths():
    nested = rows({"Lights": [{}, {"color": [1, 2]}]})
    assert nested == rows({"Lights[1].color": np.array([1, 2])})
    assert nested[6] == [1, 2, 0, 0]


def test_bit_fields_share_a_word():
    assert rows({"Lights[0]": {"low": -1, "high": 2}}, "u4")[5][2] == 0x2F


def test_a_template_buffer_takes_its_structs_members():
    wrapped = buffer(Member("Scene", 0, "Light", 12, members=LIGHT))
    assert filled(wrapped, {"color": [1, 2]}).view("f4").tolist() == [1, 2, 0, 0]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"Step": 1}, "no member 'Step'; did you mean 'Steps'"),
        ({"Lights[0]": {"colour": 1}}, r"no member 'Lights\[0\].colour'; did you mean 'color'"),
        ({"Turn": np.zeros((3, 2))}, r"takes the shape \(2, 3\), not \(3, 2\)"),
        ({"Steps": [1, 0.5]}, "takes 32-bit integers, not 0.5"),
        ({"Steps[0]": 1 << 32}, "takes 32-bit integers, not 4294967296"),
        ({"Lights[0].low": 16}, "has 4 bits, too few for 16"),
        ({"Lights": [{}]}, "takes a list of 2"),
    ],
)
def test_a_value_that_does_not_fit_is_named(values, message):
    with pytest.raises(ValueError, match=message):
        filled(buffer(), values)


def test_a_shader_reads_the_members(request):
    module = dxpass.load(request.config.rootpath / "examples" / "tonemap.ll")
    given = {"u0": np.full(4, 1.5, np.float32), "Settings": {"Quality": 2, "Exposure": 2}}
    assert dxpass.run(module, given)["u0"].tolist() == [0.75] * 4
    with pytest.raises(TypeError, match="'u0' takes no dict"):
        dxpass.run(module, {"u0": {}})
