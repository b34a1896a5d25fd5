"""The cached inventory of a function, and the weak tables of types and constants."""

import gc
import weakref
from pathlib import Path

import pytest

import dxpass
from dxpass.ir import I32, const_number, undef
from dxpass.ir.constants import const_int
from dxpass.ir.inventory import inventory_of

TEXT = """
@g = global [4 x i32] zeroinitializer
@table = global [1 x ptr] [ptr @g]
define i32 @f(i32 %a) {
  store i32 1, ptr getelementptr (i32, ptr @g, i32 1)
  %b = add i32 %a, 7
  ret i32 %b
}
"""


def test_an_edit_of_the_code_gives_a_new_inventory():
    function = dxpass.parse(TEXT).functions["f"]
    before = inventory_of(function)
    assert const_number(I32, 7) in before.other_leaves
    function.update(linkage="internal")
    assert inventory_of(function) is before
    before.having("add")[0].set_operand(1, const_number(I32, 8))
    assert const_number(I32, 7) not in inventory_of(function).other_leaves


def test_the_validator_sees_what_a_plugin_wrote_directly():
    @dxpass.function_pass("scribble")
    def scribble(function, cx):
        assert inventory_of(function).other_leaves
        inst = inventory_of(function).having("fmul")[0]
        inst.operands = (inst.operands[0], undef(inst.type))

    module = dxpass.load(Path(__file__).parents[2] / "examples/lighting.ll")
    with pytest.raises(dxpass.DxpassError, match="NoReadingUninitialized"):
        dxpass.PassManager("legalize,scribble,validate", plugins=[scribble]).run(module)


def test_constants_that_name_a_global_do_not_keep_its_module_alive():
    module = weakref.ref(dxpass.parse(TEXT))
    gc.collect()
    assert module() is None


def test_a_live_constant_outlasts_the_sweeps_of_dead_ones():
    kept = const_int(I32, 123_456_789)
    for number in range(100_000, 120_000):
        const_int(I32, number)
    assert const_int(I32, 123_456_789) is kept
