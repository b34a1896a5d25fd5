import numpy as np
import pytest
from executor_shaders import STRUCTURED, outputs, shader
from hypothesis import given, settings
from hypothesis import strategies as st

from dxpass import DxpassError
from dxpass.execute.engine.memory import ASSOCIATIVE, Memory, compare_exchange
from dxpass.pipeline.running import run

TILE = "@tile = addrspace(3) global [64 x i32] undef\n@next = addrspace(3) global i32 undef"
SYNC, FENCE, DEVICE_SYNC = "  Barrier(9)", "  Barrier(8)", "  Barrier(3)"


def cell(name, index):
    return (
        f"  {name} = getelementptr [64 x i32], [64 x i32] addrspace(3)* @tile, i32 0, i32 {index}"
    )


def exchange(barrier, distance):
    lines = [
        "  %own = ThreadIdInGroup.i32(0)",
        f"  %other = xor i32 %own, {distance}",
        cell("%p", "%own"),
        cell("%q", "%other"),
        "  store i32 %t, i32 addrspace(3)* %p",
        barrier,
        "  %r = load i32, i32 addrspace(3)* %q",
        "  emit %r",
    ]
    return shader("\n".join(lines), top=TILE, threads=(64, 1, 1))


@pytest.mark.parametrize(("barrier", "distance"), [(SYNC, 32), (FENCE, 1), ("", 0)])
def test_each_group_has_its_own_shared_memory(barrier, distance):
    assert outputs(exchange(barrier, distance), 192, groups=3) == [t ^ distance for t in range(192)]


@pytest.mark.parametrize(("barrier", "distance"), [("", 1), (FENCE, 32), (DEVICE_SYNC, 32)])
def test_a_missing_barrier_is_a_race(barrier, distance):
    message = (
        rf"(?s)race: it reads byte {4 * distance} of @tile, which thread \({distance}, .*load i32"
    )
    with pytest.raises(DxpassError, match=message):
        outputs(exchange(barrier, distance))
    assert outputs(exchange(barrier, distance), 1, check_races=False) == [distance]


def test_only_stores_of_different_values_race():
    body = "  store i32 {}, i32 addrspace(3)* @next\n  %r = load i32, i32 addrspace(3)* @next\n  emit %r"
    assert outputs(shader(body.format(5), top=TILE)) == [5] * 8
    with pytest.raises(DxpassError, match="race: it writes byte 0 of @next"):
        outputs(shader(body.format("%t"), top=TILE))


def test_a_store_races_with_a_load_in_another_wave():
    body = "  %r = load i32, i32 addrspace(3)* @next\n  store i32 1, i32 addrspace(3)* @next"
    with pytest.warns(RuntimeWarning, match="race"):
        outputs(shader(body, top=TILE))
    with pytest.raises(DxpassError, match="race: it writes"):
        outputs(shader(body, top=TILE), wave_size=4)


def test_a_barrier_needs_its_whole_group_but_no_other():
    body = "  %c = icmp ult i32 %t, {}\n  br i1 %c, label %wait, label %end\nwait:\n  Barrier(9)\n  emit 1\n  br label %end\nend:"
    assert outputs(shader(body.format(8)), 16, groups=2) == [1] * 8 + [99] * 8
    with pytest.raises(
        DxpassError, match=r"thread \(3, 0, 0\) of group \(1, 0, 0\) does not reach"
    ):
        outputs(shader(body.format(11)), 16, groups=2)


def test_an_index_past_a_variable_reaches_no_neighbour():
    start = f"  store i32 5, i32 addrspace(3)* @next\n  %i = add i32 %t, 57\n{cell('%p', '%i')}\n"
    with pytest.raises(DxpassError, match=r"thread \(7, 0, 0\).*byte 256 of @tile"):
        outputs(shader(start + "  store i32 1, i32 addrspace(3)* %p", top=TILE))
    with pytest.warns(RuntimeWarning, match="byte 256 of @tile"):
        body = start + "  %r = load i32, i32 addrspace(3)* %p\n  emit %r"
        assert outputs(shader(body, top=TILE)) == [0] * 8


def test_each_thread_has_its_own_statics_through_a_chosen_pointer():
    body = """
  %odd = trunc i32 %t to i1
  %p = select i1 %odd, i32* @a, i32* @b
  %old = load i32, i32* %p
  %new = add i32 %old, %t
  store i32 %new, i32* %p
  %r = load i32, i32* @a
  emit %r"""
    top = "@a = internal global i32 10\n@b = internal global i32 20"
    assert outputs(shader(body, top=top)) == [10, 11, 10, 13, 10, 15, 10, 17]


def test_out_of_bounds_loads_are_zero_and_stores_are_dropped():
    assert outputs(shader("  %x = input\n  emit %x"), 5, given=[1, 2, 3]) == [1, 2, 3, 0, 0]


def test_an_access_past_a_structure_is_an_error():
    body = "  BufferStore.i32(%out, %t, 4, 1, 2, undef, undef, 3)"
    with pytest.raises(DxpassError, match="byte 12 of a 8-byte element of 'Out'"):
        outputs(shader(body, out_kind=STRUCTURED))


def test_a_misaligned_address_is_an_error():
    with pytest.raises(DxpassError, match=r"thread \(1, 0, 0\).*not a multiple of 4"):
        outputs(shader("  BufferStore.i32(%out, %t, undef, 1, undef, undef, undef, 1)"))


def test_each_thread_uses_its_own_member_of_a_resource_array():
    body = """
  %which = urem i32 %t, 3
  %h = CreateHandle(1, 0, %which, true)
  %old = AtomicBinOp.i32(%h, 0, 0, undef, undef, %t)"""
    module, zero = shader(body, outputs=3), np.zeros(1, np.uint32)
    assert np.concatenate(run(module, {"Out": [zero] * 3})["Out"]).tolist() == [9, 12, 7]
    assert zero[0] == 0
    with pytest.raises(DxpassError, match=r"thread \(2, 0, 0\).*nothing is bound to u2 \('Out'\)"):
        run(module, {"Out": [zero] * 2})


def test_a_heap_is_indexed_by_number():
    body = """
  %bare = CreateHandleFromHeap(7, false, false)
  %h = AnnotateHandle(%bare, {i32 4107,i32 0})
  %n = BufferUpdateCounter(%h, 1)
  BufferStore.i32(%h, %at, undef, %n, undef, undef, undef, 1)"""
    assert run(shader(body), {7: np.zeros(4, np.uint32)})[7].tolist() == [0, 1, 2, 3]


def test_an_unknown_key_lists_the_resources():
    with pytest.raises(DxpassError, match=r"'Output' is neither.*'Out' \(u0\)"):
        run(shader(""), {"Output": np.zeros(1)})


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from([*ASSOCIATIVE.values(), np.subtract, compare_exchange]),
    st.lists(
        st.tuples(st.integers(0, 1), st.integers(-2, 2), st.integers(-2, 2)),
        min_size=1,
        max_size=40,
    ),
)
def test_atomics_act_as_if_one_after_another(combine, rows):
    places, *operands = np.array(rows).T
    operands = [operand.astype(np.uint32) for operand in operands][
        : 1 + (combine is compare_exchange)
    ]
    words, expected, found = np.ones(2, np.uint32), np.ones(2, np.uint32), []
    for index, place in enumerate(places):
        found.append(expected[place])
        expected[[place]] = combine(expected[[place]], *[operand[[index]] for operand in operands])
    olds = Memory(words.view(np.uint8)).update(places * 4, np.ones(1, bool), combine, *operands)
    assert (olds.tolist(), words.tolist()) == (found, expected.tolist())
