"""Loops, post-dominators and control dependence, against their definitions."""

import operator

import pytest
from flow_graphs import function_of, graphs, reached
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.analysis import control_dependence, dominators, loops, post_dominators
from dxpass.ir.dominance import postorder

QUICK = settings(max_examples=150, derandomize=True, deadline=None)


@QUICK
@given(graphs())
def test_a_loop_is_what_reaches_a_latch_without_passing_the_header(graph):
    function = function_of(graph)
    forest, live = (
        dxpass.Context(function.module).get(loops, function),
        reached(function.blocks[:1]),
    )
    expected = {}
    for header in live:
        below = live - reached(function.blocks[:1], avoiding=header)
        if latches := below & set(header.predecessors):
            expected[header] = {header, *[b for b in below if latches & reached([b], header)]}
    assert {loop.header: set(loop.blocks) for loop in forest} == expected
    for loop in forest:
        assert {block for block in function.blocks if block in loop} == expected[loop.header]
        assert loop.depth == sum(loop.header in blocks for blocks in expected.values())
        assert forest.loop_of(loop.header) is loop


@QUICK
@given(graphs())
def test_post_dominance_and_control_dependence(graph):
    function = function_of(graph)
    live, cx = reached(function.blocks[:1]), dxpass.Context(function.module)
    tree, deciders = cx.get(post_dominators, function), cx.get(control_dependence, function)
    assert tree.parent.keys() == live
    ends = {block for block in live if not block.successors}
    assume(all(ends & reached([block]) for block in live))
    for later in live:
        sure = {block for block in live if not ends & reached([block], avoiding=later)}
        assert {block for block in live if tree.post_dominates(later, block)} == sure
        assert set(deciders[later]) == {
            block for block in live - (sure - {later}) if sure & set(block.successors)
        }


@settings(QUICK, max_examples=400)
@given(graphs(most=12))
def test_sparse_frontiers_lead_to_the_same_joins(graph):
    function = function_of(graph)
    tree = dxpass.Context(function.module).get(dominators, function)
    whole, sparse = tree.frontiers(), tree.sparse_frontiers
    for block in tree.preorder():
        assert set(postorder(sparse[block], sparse.get)) == set(postorder(whole[block], whole.get))


def test_a_cycle_with_two_entrances_is_irreducible():
    for graph, reducible in ([[1, 2], [2], [1, 3], []], False), ([[1], [2], [1, 3], []], True):
        function = function_of(graph)
        assert dxpass.Context(function.module).get(loops, function).is_reducible == reducible


COUNTED = """define void @f() {{
entry:
  br label %loop
loop:
  %i = phi i6 [ {start}, %entry ], [ %next, %loop ]
  %next = add i6 %i, {step}
  %again = icmp {predicate} i6 %next, {limit}
  br i1 %again, label %loop, label %done
done:
  ret void
}}"""
SIX_BITS = st.integers(-32, 31)
PREDICATES = ["eq", "ne", *[sign + order for sign in "us" for order in ("lt", "le", "gt", "ge")]]


@settings(QUICK, max_examples=400)
@given(SIX_BITS, SIX_BITS, SIX_BITS, st.sampled_from(PREDICATES))
def test_a_trip_count_is_what_running_the_loop_gives(start, step, limit, predicate):
    module = dxpass.parse(COUNTED.format(start=start, step=step, limit=limit, predicate=predicate))
    (loop,) = dxpass.Context(module).get(loops, module.functions["f"])
    shift, holds = 32 if predicate[0] == "s" else 0, getattr(operator, predicate[-2:])
    stops = [
        n for n in range(1, 66) if not holds((start + n * step + shift) % 64, (limit + shift) % 64)
    ]
    ran = stops[0] if stops else None
    assert loop.trip_count in ((ran,) if abs(step) <= 1 or predicate == "ne" else (ran, None))


def test_dominance_of_instructions_follows_edits():
    module = dxpass.parse(COUNTED.format(start=0, step=1, limit=4, predicate="ult"))
    function, cx = module.functions["f"], dxpass.Context(module)
    jump, phi, add, compare, _, ret = function.instructions()
    tree, after = cx.get(dominators, function), cx.get(post_dominators, function)
    assert tree.dominates(jump, ret) and tree.dominates(add, compare)
    assert not tree.dominates(ret, jump) and not tree.dominates(compare, add)
    assert tree.dominates(add.block, add) and not tree.dominates(add, add.block)
    assert after.post_dominates(compare, add) and not after.post_dominates(add, compare)
    new = dxpass.Builder.before(add).binary("add", phi, 2)
    assert tree.dominates(new, add) and not tree.dominates(add, new)
    with pytest.raises(TypeError):
        tree.dominates(function, add)
