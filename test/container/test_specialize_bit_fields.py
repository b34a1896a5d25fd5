"""Bit-fields in a constant buffer: their layout, and fixing one while its neighbours stay free."""

import numpy as np
import pytest
from container_samples import after, sample

import dxpass
from dxpass.analysis import reflection
from dxpass.dxil import Op, calls
from dxpass.ir.constants import int_value


def test_each_bit_field_has_its_name_and_bits():
    module = sample("bit_fields")
    [buffer] = dxpass.Context(module).get(reflection, module).constant_buffers
    found = [(m.name, m.offset, m.bit_offset, m.bit_width) for m in buffer.find("v").members]
    assert found == [
        *[("lo", 0, 0, 4), ("hi", 0, 7, 12), ("z", 4, 0, 5), ("f", 8, 0, 0)],
        *[("w", 16, 0, 40), ("k", 16, 40, 8)],
    ]


def test_fixed_bit_fields_become_constants_and_the_others_are_still_read():
    module = after("specialize<v.hi=-3;v.z=7;v.k=9;a[0].hi=5>,shader-flags", sample("bit_fields"))
    stored = next(iter(calls(module, Op.RawBufferStore))).operands[4:8]
    assert list(map(int_value, stored)) == [2**32 - 3, None, 7, 9]
    inputs = {"B": np.zeros(5, np.int32), "C": np.full(24, 0xFFFFFFFA, np.uint32)}
    assert dxpass.run(module, inputs)["B"].tolist() == [-3, 10, 7, 9, 5]


def test_a_value_must_fit_its_bits():
    with pytest.raises(dxpass.DxpassError, match="16 does not fit in 4 bits"):
        after("specialize<v.lo=16>", sample("bit_fields"))


def test_a_run_takes_bit_fields_by_name():
    values = {"v": {"lo": 10, "hi": -3, "z": 7, "k": 9, "w": 1}, "a": [{"hi": 5}, {}]}
    outputs = dxpass.run(sample("bit_fields"), {"B": np.zeros(5, np.int32), "C": values})
    assert outputs["B"].tolist() == [-3, 10, 7, 9, 5]
