"""Numbers in text mean what they mean to LLVM."""

import pytest

import dxpass


def initializer(constant):
    return dxpass.parse(f"@g = global {constant}").variables["g"].initializer


@pytest.mark.parametrize(
    ("constant", "number"),
    [
        ("i16 s0x0001", -1),
        ("i32 s0xFF", -1),
        ("i32 s0x70", -16),
        ("i32 s0x0", 0),
        ("i32 u0xFF", 255),
    ],
)
def test_signed_hexadecimal_extends_its_highest_set_bit(constant, number):
    assert initializer(constant).signed == number


@pytest.mark.parametrize("constant", ["float 1.0e39", "float -1.0e39", "half 1.0e9"])
def test_a_finite_number_does_not_become_infinite(constant):
    with pytest.raises(dxpass.DxpassError, match="does not fit in"):
        initializer(constant)


def test_infinity_and_the_largest_numbers_are_read():
    assert initializer("float -inf").bits == 0xFF800000
    assert initializer("half 6.5504e4").bits == 0x7BFF
