import numpy as np
import pytest
from executor_shaders import outputs, shader
from hypothesis import given, settings
from hypothesis import strategies as st

from dxpass import DxpassError
from dxpass.pipeline.running import run

COUNT_TO_OWN_NUMBER = """
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %company = WaveAllBitCount(true)
  %done = icmp uge i32 %i, %t
  br i1 %done, label %exit, label %loop
exit:
"""


def test_each_thread_keeps_the_value_of_its_last_iteration():
    assert outputs(shader(COUNT_TO_OWN_NUMBER + "  emit %company")) == [8, 7, 6, 5, 4, 3, 2, 1]


def test_threads_meet_again_after_a_loop():
    body = COUNT_TO_OWN_NUMBER + "  %all = WaveAllBitCount(true)\n  emit %all"
    assert outputs(shader(body)) == [8] * 8
    assert outputs(shader(body), wave_size=4) == [4] * 8


def test_threads_that_continue_wait_for_the_rest_of_the_iteration():
    body = """
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %skip ], [ %next, %work ]
  %least = phi i32 [ 8, %entry ], [ %lower, %skip ], [ %lower, %work ]
  %company = WaveAllBitCount(true)
  %lower = UMin.i32(%least, %company)
  %next = add i32 %i, 1
  %done = icmp eq i32 %i, 3
  br i1 %done, label %exit, label %skip
skip:
  %odd = trunc i32 %t to i1
  br i1 %odd, label %loop, label %work
work:
  br label %loop
exit:
  emit %lower"""
    assert outputs(shader(body)) == [8] * 8


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=6, max_size=6))
def test_any_graph_runs_as_it_would_for_one_thread(edges):
    """Block n stirs a state, and branches on it. Loops may have several entries."""
    lines = ["  br label %b0"]
    for n, (left, right) in enumerate(edges):
        sources = [f"%b{m}" for m, pair in enumerate(edges) for to in pair if to == n]
        states = [f"[ %s{source[2:]}, {source} ]" for source in sources] + ["[ %t, %entry ]"] * (
            n == 0
        )
        fuels = [f"[ %f{source[2:]}, {source} ]" for source in sources] + ["[ 12, %entry ]"] * (
            n == 0
        )
        lines += [
            f"b{n}:",
            f"  %p{n} = phi i32 {', '.join(states)}" if states else f"  %p{n} = add i32 0, 0",
            f"  %q{n} = phi i32 {', '.join(fuels)}" if fuels else f"  %q{n} = add i32 0, 0",
            f"  %m{n} = mul i32 %p{n}, 37\n  %s{n} = add i32 %m{n}, {n + 1}",
            f"  %f{n} = sub i32 %q{n}, 1\n  %r{n} = urem i32 %s{n}, 5",
            f"  %e{n} = icmp eq i32 %f{n}, 0\n  %c{n} = select i1 %e{n}, i32 0, i32 %r{n}",
            f"  switch i32 %c{n}, label %b{left} [ i32 0, label %x{n} i32 1, label %b{right} ]",
            f"x{n}:\n  emit %s{n}\n  br label %end",
        ]

    def alone(state):
        block = 0
        for _ in range(12):
            state = (state * 37 + block + 1) % 2**32
            if state % 5 == 0:
                break
            block = edges[block][state % 5 == 1]
        return state

    module = shader("\n".join([*lines, "end:"]), threads=(32, 1, 1))
    assert outputs(module, 32) == [alone(thread) for thread in range(32)]


def test_a_call_returns_to_each_thread_its_own_value():
    top = """define internal i32 @pick(i32 %x) {
  %small = icmp ult i32 %x, 3
  br i1 %small, label %low, label %high
low:
  ret i32 7
high:
  %n = WaveAllBitCount(true)
  ret i32 %n
}"""
    body = "  %r = call i32 @pick(i32 %t)\n  emit %r"
    assert outputs(shader(body, top=top)) == [7] * 3 + [5] * 5


def test_waves_do_not_span_groups_in_a_dispatch_of_several_batches():
    module = shader("  %sum = WavePrefixOp.i32(%t, 0, 1)\n  emit %sum", threads=(40, 1, 1))
    result = run(module, {"u0": np.zeros(40 * 1500, np.uint32)}, 1500)["u0"].reshape(-1, 40)
    ids = np.arange(result.size).reshape(-1, 40)
    for wave in np.s_[:, :32], np.s_[:, 32:]:
        assert (result[wave] == ids[wave].cumsum(axis=1) - ids[wave]).all()


def test_a_partial_wave_counts_as_one_of_its_group():
    body = """
  %index = GetGroupWaveIndex()
  %count = GetGroupWaveCount()
  %r = IMad.i32(%count, 10, %index)
  emit %r"""
    assert outputs(shader(body, threads=(6, 1, 1)), 6, wave_size=4) == [20] * 4 + [21] * 2


def test_quads_are_square_in_a_square_group():
    body = """
  %index = FlattenedThreadIdInGroup.i32()
  %below = QuadOp.i32(%index, 1)
  %place = shl i32 %index, 2
  BufferStore.i32(%out, %place, undef, %below, undef, undef, undef, 1)"""
    assert outputs(shader(body, threads=(4, 2, 1))) == [4, 5, 6, 7, 0, 1, 2, 3]


def test_a_square_quad_is_four_lanes_in_a_row():
    body = """
  %index = FlattenedThreadIdInGroup.i32()
  %lane = WaveGetLaneIndex()
  %partner = xor i32 %lane, 2
  %by_lane = WaveReadLaneAt.i32(%index, %partner)
  %by_quad = QuadOp.i32(%index, 1)
  %wrong = sub i32 %by_lane, %by_quad
  %both = add i32 %wrong, %lane
  %place = shl i32 %index, 2
  BufferStore.i32(%out, %place, undef, %both, undef, undef, undef, 1)"""
    assert outputs(shader(body, threads=(4, 2, 1))) == [0, 1, 4, 5, 2, 3, 6, 7]


@pytest.mark.parametrize(
    ("op", "expected"),
    [("DerivFineX", [1, 1, 5, 5]), ("DerivCoarseX", [1] * 4), ("DerivFineY", [4, 8, 4, 8])],
)
def test_derivatives(op, expected):
    body = f"""
  %square = mul i32 %t, %t
  %x = uitofp i32 %square to float
  %d = {op}.float(%x)
  %r = fptoui float %d to i32
  emit %r"""
    assert outputs(shader(body, threads=(4, 1, 1)), 4) == expected


def test_a_multi_prefix_counts_within_each_match():
    body = """
  %key = urem i32 %t, 3
  %match = WaveMatch.i32(%key)
  %mask = extractvalue %dx.types.fouri32 %match, 0
  %sum = WaveMultiPrefixOp.i32(%t, %mask, 0, 0, 0, 0, 1)
  emit %sum"""
    assert outputs(shader(body)) == [0, 0, 0, 0, 1, 2, 3, 5]


def test_an_endless_loop_names_its_branch_and_thread():
    body = "  br label %spin\nspin:\n  %c = icmp eq i32 %t, 5\n  br i1 %c, label %spin, label %end\nend:"
    with pytest.raises(DxpassError, match=r"(?s)thread \(5, 0, 0\).*after 500 steps.*br i1 %c"):
        outputs(shader(body), step_limit=500)


@pytest.mark.parametrize(
    ("body", "top", "message"),
    [
        ("  Discard(true)", "", "cannot run the operation Discard"),
        ("  call void @f()", "declare void @f()", "@f, which has no body"),
        ("  call void @main()", "", "@main is recursive"),
        ("  %x = add i128 1, 1", "", "cannot compute with i128"),
        (
            "  %x = call i32 @dx.op.unary.f32(i32 6, i32 1)",
            "declare i32 @dx.op.unary.f32(i32, i32)",
            "FAbs has no overload",
        ),
    ],
)
def test_what_cannot_run_is_named_even_if_no_thread_would_reach_it(body, top, message):
    guarded = f"  br i1 false, label %dead, label %end\ndead:\n{body}\n  br label %end\nend:"
    with pytest.raises(DxpassError, match=message):
        outputs(shader(guarded, top=top))
