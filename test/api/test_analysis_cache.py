"""A stale result is never served, and a valid one is never recomputed."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.ir.constants import i32
from dxpass.ir.metadata import md_tuple

SOURCE = """
define i32 @f(i32 %a) {
entry:
  %x = add i32 %a, 1
  br label %done
done:
  ret i32 %x
}
define void @g() {
  ret void
}
"""


def first(module):
    return module.functions["f"].blocks[0].first


def split(module):
    block = module.functions["f"].blocks[-1]
    dxpass.Builder(block).jump(block.split_before(block.terminator))


def replace(module):
    old = first(module)
    old.replace_with(dxpass.Builder.before(old).binary("xor", module.functions["f"].args[0], 3))


# Each edit, with the analyses that it must invalidate.
BODY = {"body", "whole", "dependent"}
EDITS = {
    "nothing": (lambda module: None, set()),
    "operand": (lambda module: first(module).set_operand(1, i32(9)), BODY),
    "flags": (lambda module: first(module).update(flags=("nsw",)), BODY),
    "attachment": (lambda module: first(module).set_metadata("note", md_tuple(1)), BODY),
    "replace": (replace, BODY),
    "split": (split, BODY | {"shape"}),
    "other function": (
        lambda module: dxpass.Builder.at_start(module.functions["g"].blocks[0]).alloca(i32(0).type),
        {"whole", "dependent"},
    ),
    "metadata": (lambda module: module.set_metadata("note", [md_tuple(2)]), BODY),
    "global": (lambda module: module.add_variable("v", i32(0).type), BODY),
}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(sorted(EDITS)), max_size=8))
def test_exactly_what_was_read_invalidates(edits):
    runs = Counter()

    @dxpass.analysis_pass
    def whole(module, cx):
        runs["whole"] += 1
        return str(module)

    @dxpass.analysis_pass
    def body(function, cx):
        runs["body"] += 1
        return [inst.opcode for inst in function.instructions()]

    @dxpass.analysis_pass(cfg_only=True)
    def shape(function, cx):
        runs["shape"] += 1
        return len(function.blocks)

    @dxpass.analysis_pass
    def dependent(function, cx):
        runs["dependent"] += 1
        return cx.get(whole, function.module)

    module = dxpass.parse(SOURCE)
    cx, f = dxpass.Context(module), module.functions["f"]
    steps = [(lambda module: None, BODY | {"shape"}), *[EDITS[name] for name in edits]]
    for edit, invalidated in steps:
        edit(module)
        runs.clear()
        for _ in range(2):
            assert cx.get(dependent, f) == cx.get(whole, module) == str(module)
            assert cx.get(body, f) == [inst.opcode for inst in f.instructions()]
            assert cx.get(shape, f) == len(f.blocks)
        assert runs == Counter(invalidated)


def test_a_failed_analysis_is_not_cached():
    outcomes = [ValueError("once"), 7]

    @dxpass.analysis_pass
    def flaky(module, cx):
        if isinstance(outcome := outcomes.pop(0), Exception):
            raise outcome
        return outcome

    cx = dxpass.Context(dxpass.parse(SOURCE))
    with pytest.raises(ValueError, match="once"):
        cx.get(flaky, cx.module)
    assert cx.get(flaky, cx.module) == 7


CALLS = """
target triple = "dxilv1.6-pc-shadermodel6.6-library"
define void @leaf() {
  ret void
}
define void @middle() {
  call void @leaf()
  ret void
}
define void @top() {
  call void @middle()
  ret void
}
define void @unrelated() {
  ret void
}
"""


def test_a_function_analysis_follows_the_target_and_its_callees():
    runs = []

    def size(function):
        return sum(size(i.callee) if i.callee else 1 for i in function.instructions())

    @dxpass.analysis_pass
    def facts(function, cx):
        runs.append(function)
        return dxpass.dxil.target_of(function.module).model, size(function)

    module = dxpass.parse(CALLS)
    cx, top = dxpass.Context(module), module.functions["top"]
    assert cx.get(facts, top) == ((6, 6), 3)
    dxpass.dxil.set_shader_model(module, (6, 8))
    assert cx.get(facts, top) == ((6, 8), 3)
    for name in "leaf", "unrelated":
        dxpass.Builder.at_start(module.functions[name].blocks[0]).alloca(i32(0).type)
        assert cx.get(facts, top) == ((6, 8), 4)
    assert len(runs) == 3
