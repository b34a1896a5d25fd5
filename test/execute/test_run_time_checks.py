"""The warnings about shaders that lockstep runs as intended, but a GPU may not."""

import warnings
from itertools import combinations, product

import numpy as np
import pytest
from executor_shaders import STRUCTURED, shader, shader_text
from graphics_shaders import at_pixels, draw, passing, stage
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass

TEXTURE_2D = 2
DEVICE_SYNC, GROUPSHARED_SYNC, DEVICE_FENCE = "Barrier(3)", "Barrier(9)", "Barrier(2)"


def found(action, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action(*arguments, **options)
    assert all(issubclass(each.category, RuntimeWarning) for each in caught)
    return [each.message.diagnostic for each in caught]


def messages(module, groups=1, out=None, **options):
    arrays = {"Out": np.full(256, 99, np.uint32) if out is None else out}
    return [each.message for each in found(dxpass.run, module, arrays, groups, **options)]


def store(value, at):
    return f"BufferStore.i32(%out, {at}, undef, {value}, undef, undef, undef, 1)"


def load(name, at):
    return (
        f"{name}.row = BufferLoad.i32(%out, {at})\n"
        f"  {name} = extractvalue %dx.types.ResRet.i32 {name}.row, 0"
    )


def only(thread, code, tag=""):
    return f"""%is{tag} = icmp eq i32 %t, {thread}
  br i1 %is{tag}, label %then{tag}, label %end{tag}
then{tag}:
  {code}
  br label %end{tag}
end{tag}:"""


def body(*lines):
    return "  " + "\n  ".join(lines)


def indexing(index, mark="false", use="{}"):
    code = body(
        f"%i = {index}",
        f"%h = CreateHandle(1, 0, %i, {mark})",
        use.format("BufferStore.i32(%h, %at, undef, 1, undef, undef, undef, 1)"),
    )
    arrays = {"Out": [np.zeros(8, np.uint32)] * 2}
    return found(dxpass.run, shader(code, outputs=2), arrays, wave_size=4)


def test_lanes_that_index_differently_need_the_mark():
    (warning,) = indexing("and i32 %t, 1")
    assert warning.code == "Run.NonUniformIndex"
    assert "%h = call" in warning.location.excerpt
    assert warning.message == (
        "in thread (0, 0, 0) of group (0, 0, 0): it uses u0 ('Out'), and thread (1, 0, 0) of group "
        "(0, 0, 0) of the same wave uses u1; wrap the index in NonUniformResourceIndex"
    )


def test_an_index_may_differ_if_it_is_marked_or_between_waves_or_in_idle_lanes():
    assert not indexing("and i32 %t, 1", mark="true")
    assert not indexing("lshr i32 %t, 2")
    assert not indexing("and i32 %t, 1", use=only(1, "{}"))


@pytest.mark.parametrize(("mark", "count"), [("false", 1), ("true", 0)])
def test_heap_indices_need_the_mark_too(mark, count):
    code = body(
        "%i = and i32 %t, 1",
        f"%raw = CreateHandleFromHeap(%i, false, {mark})",
        "%h = AnnotateHandle(%raw, {i32 4107,i32 0})",
        "BufferStore.i32(%h, %at, undef, 1, undef, undef, undef, 1)",
    )
    heap = {0: np.zeros(8, np.uint32), 1: np.zeros(8, np.uint32)}
    assert len(found(dxpass.run, shader(code), heap)) == count


def differentiating(values, of="%square", before=""):
    code = f"""
  %x = LoadInput.f32(0, 0, 0)
  %square = fmul float %x, %x
  %high = fcmp ogt float %x, 1.0
  {before}
  br i1 %high, label %then, label %end
then:
  %d = DerivFineX.f32({of})
  StoreOutput.f32(0, 0, 0, %d)
  br label %end
end:"""
    return found(dxpass.run_stage, stage("ps", code, "X:1", "SV_Target:1"), {"X": values})


def test_a_derivative_needs_its_whole_quad():
    (warning,) = differentiating([2, 2, 2, 2, 2, 2, 0, 2])
    assert warning.code == "Run.DivergentDerivative"
    assert warning.message.startswith("in pixel 4: this derivative is undefined, as pixel 6 of")


def test_quads_may_part_from_each_other_and_inputs_exist_in_every_lane():
    assert not differentiating([2, 2, 2, 2, 0, 0, 0, 0])
    assert not differentiating([2, 2, 0, 2], of="%x")


def test_discarded_pixels_still_help_and_need_no_derivatives_themselves():
    assert not differentiating(
        [2, 2, 3, 2], before="%far = fcmp ogt float %x, 2.5\n  Discard(%far)"
    )
    assert not differentiating([2, 0, 0, 0], before="Discard(%high)")


NEIGHBOUR = "%next = xor i32 %at, 4"
FAR = "%next = xor i32 %at, 32"
WRITE, READ = store("%t", "%at"), load("%v", "%next")
ADD, MAX = (f"%old = AtomicBinOp.i32(%out, {op}, 0, undef, undef, 200)" for op in (0, 7))
KEEP = "%own = add i32 %at, 512\n  " + store("{}", "%own")
RACES = {
    "read after write": ([NEIGHBOUR, WRITE, READ], "reads byte 4, which thread (1, 0, 0)"),
    "write after read": ([NEIGHBOUR, READ, WRITE], "writes byte 0, which thread (1, 0, 0)"),
    "own read last": ([NEIGHBOUR, READ, load("%w", "%at"), WRITE], "(0, 0, 0) read, with no"),
    "own read first": ([NEIGHBOUR, load("%w", "%at"), READ, WRITE], "(0, 0, 0) read, with no"),
    "all read, last writes": ([load("%v", 0), only(7, store(1, 0))], "which thread (0, 0, 0)"),
    "one place": ([store("%t", 0)], "writes byte 0, which thread (7, 0, 0)"),
    "first store changes nothing": ([only(0, store(99, 0)), only(1, store(1, 0), 2)], "wrote"),
    "wrong fence": ([NEIGHBOUR, WRITE, GROUPSHARED_SYNC, READ], "has no fence for UAVs"),
    "fence after sync": ([FAR, WRITE, GROUPSHARED_SYNC, DEVICE_FENCE, READ], "no fence for UAVs"),
    "clear and count": ([only(0, store(99, 0)), ADD], "atomically changes byte 0"),
    "count and read": ([ADD, load("%v", 0)], "atomically changed"),
    "wide store": (
        [
            "%wide = shl i32 %t, 3",
            "BufferStore.i32(%out, %wide, undef, %t, %t, undef, undef, 3)",
            load("%v", 12),
        ],
        "reads byte 12, which thread (1, 0, 0)",
    ),
}
NO_RACES = {
    "own place": [load("%v", "%at"), WRITE, load("%w", "%at"), store("%v", "%at")],
    "barrier": [NEIGHBOUR, WRITE, DEVICE_SYNC, READ, DEVICE_SYNC, store("%v", "%at")],
    "fence, then sync": [NEIGHBOUR, WRITE, DEVICE_FENCE, GROUPSHARED_SYNC, READ],
    "newer barrier": [NEIGHBOUR, WRITE, "BarrierByMemoryType(1, 3)", READ],
    "fence in a wave": [NEIGHBOUR, WRITE, DEVICE_FENCE, READ],
    "sync after reads": [NEIGHBOUR, READ, GROUPSHARED_SYNC, WRITE],
    "same value": [store(5, 0), load("%v", 0), store(5, 0)],
    "atomics": [ADD, ADD.replace("%old", "%again")],
    "read before max": [load("%v", 0), MAX, load("%w", 0)],
    "wave reads first": [
        load("%v", 0),
        "%sum = WaveActiveOp.i32(%v, 0, 1)",
        only(0, store("%sum", 0)),
    ],
    "unused component": [
        WRITE,
        "%row = RawBufferLoad.i32(%out, %at, undef, 3, 4)",
        "%v = extractvalue %dx.types.ResRet.i32 %row, 0",
    ],
    "out of bounds": [store("%t", 4096), load("%v", 4096)],
}


@pytest.mark.parametrize("name", RACES)
def test_races_on_a_buffer(name):
    lines, expected = RACES[name]
    module = shader(body(*lines), threads=(16 if FAR in lines else 8, 1, 1))
    (message,) = messages(module, wave_size=8)
    assert expected in message
    assert not messages(module, wave_size=8, check_races=False)


@pytest.mark.parametrize("name", NO_RACES)
def test_accesses_that_do_not_race(name):
    assert not messages(shader(body(*NO_RACES[name])))


def test_a_barrier_does_not_order_groups():
    (message,) = messages(shader(body(FAR, WRITE, DEVICE_SYNC, READ)), groups=2)
    assert message.endswith("of group (1, 0, 0) wrote, and nothing orders the two")


def test_races_between_batches():
    code = body("%low = and i32 %t, 32767", "%place = shl i32 %low, 2", store("%t", "%place"))
    (message,) = messages(shader(code, threads=(1024, 1, 1)), 33, np.zeros(1 << 15, np.uint32))
    assert "group (32, 0, 0): race on 'Out'" in message
    assert "thread (0, 0, 0) of group (0, 0, 0) wrote" in message


@pytest.mark.parametrize("is_coherent", [False, True])
def test_the_last_group_may_read_what_the_others_handed_over(is_coherent):
    count = "%old = AtomicBinOp.i32(%out, 0, 1020, undef, undef, 1)"
    last = only(99 + 15, load("%v", 0)).replace("%t,", "%old,")
    text = shader_text(body(WRITE, DEVICE_SYNC, count, last))
    text = text.replace("i32 11, i1 0", f"i32 11, i1 {is_coherent:d}")
    causes = [each.rpartition(", and ")[2] for each in messages(dxpass.parse(text), groups=2)]
    wanted = "only a globallycoherent UAV hands data on to another group"
    assert causes == ([] if is_coherent else [wanted])


def test_a_race_names_the_element_or_texel_and_the_other_access():
    code = body("BufferStore.i32(%out, 3, 4, %t, undef, undef, undef, 1)")
    assert "byte 4 of element 3," in messages(shader(code, out_kind=STRUCTURED))[0]
    code = body(
        only(5, "TextureStore.f32(%out, 2, 1, undef, 1.0, 1.0, 1.0, 1.0, 15)"),
        "%texel = TextureLoad.f32(%out, undef, 2, 1)",
    )
    image = np.zeros((2, 4, 4), np.float32)
    (warning,) = found(dxpass.run, shader(code, out_kind=TEXTURE_2D), {"Out": image})
    assert "reads texel (2, 1), which thread (5, 0, 0)" in warning.message
    assert "textureStore" in warning.related[0].location.excerpt


@pytest.mark.parametrize(("ordered", "count"), [(False, 1), (True, 0)])
def test_overlapping_primitives_race_unless_the_view_is_ordered(ordered, count):
    code = body(load("%v", 0), "%more = add i32 %v, 1", store("%more", 0))
    pixel = stage("ps", code, "VALUE:1", "SV_Target:2", ordered=ordered)
    twice = 2 * at_pixels((0, 0), (1.5, 0), (0, 1.5))
    assert len(found(draw, [passing(), pixel], twice)) == count


DEBUG_INFO = """
!10 = !DIFile(filename: "main.hlsl", directory: "")
!11 = !DIFile(filename: "put.h", directory: "")
!12 = !DISubprogram(name: "main", file: !10)
!13 = !DISubprogram(name: "Put", file: !11)
!14 = !DILocation(line: 2, column: 3, scope: !13, inlinedAt: !DILocation(line: 7, column: 1, scope: !12))
!15 = !DILocation(line: 2, column: 3, scope: !13, inlinedAt: !DILocation(line: 9, column: 1, scope: !12))
"""


def test_inlined_copies_give_one_warning_at_the_users_line():
    code = body(store("%t", 0) + ", !dbg !14", store("%t", 4) + ", !dbg !15")
    arrays = {"Out": np.zeros(2, np.uint32)}
    (warning,) = found(dxpass.run, shader(code, top=DEBUG_INFO), arrays)
    assert str(warning.location) == "main.hlsl:7:1"
    assert warning.notes == ("inlined there from put.h:2:3", "also reached from main.hlsl:9:1")


def test_a_flood_of_one_kind_is_cut_short():
    code = body(*[store("%t", 4 * at) for at in range(30)])
    assert [each[:14] for each in messages(shader(code))[19:]] == [
        "in thread (0, ",
        "only the first",
    ]


@pytest.mark.parametrize(
    "code",
    [
        "%a = alloca [1 x i32]\n  %p = getelementptr [1 x i32], [1 x i32]* %a, i32 0, i32 %i\n"
        "  store i32 1, i32* %p\n  %v = load i32, i32* %p",
        "%h = CreateHandle(1, 0, %i, true)\n  %row = BufferLoad.i32(%h, 0)\n  " + load("%v", 0),
    ],
)
def test_an_index_may_stray_in_a_helper_lane(code):
    head = "  %x = LoadInput.f32(0, 0, 0)\n  %i = fptoui float %x to i32\n  "
    shaders = [passing(), stage("ps", head + code, "VALUE:1", "SV_Target:2")]
    # The value is 0.67 at the one covered pixel, and 1.33 at its neighbours.
    assert not found(draw, shaders, at_pixels((0, 0, 0), (1.5, 0, 1), (0, 1.5, 1)))
    with pytest.raises(dxpass.DxpassError, match=r"in pixel \(0, 0\)"):
        draw(shaders, at_pixels((0, 0, 0), (1.5, 0, 2), (0, 1.5, 2)))


ACCESS = st.tuples(
    st.sampled_from(["load", "store"]),
    st.sampled_from([1, 2]),
    st.sampled_from([0, 0, 1, 2, 4]),
    st.sampled_from([0, 0, 4]),
)


def has_race(steps, threads=8, group=4):
    """By the definition, over all pairs of accesses."""
    touches, syncs, fences = [], 0, 0
    for step in steps:
        if isinstance(step, str):
            syncs, fences = syncs + 1, fences + (step == DEVICE_SYNC)
            continue
        kind, width, flip, shift = step
        for thread, word in product(range(threads), range(width)):
            touches.append((kind, 8 * (thread ^ flip) + shift + 4 * word, thread, syncs, fences))
    return any(
        a[1] == b[1]
        and a[2] != b[2]
        and "store" in (a[0], b[0])
        and (a[2] // group != b[2] // group or (a[4] == b[4] if a[0] == "store" else a[3] == b[3]))
        for a, b in combinations(touches, 2)
    )


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(ACCESS | st.sampled_from([DEVICE_SYNC, GROUPSHARED_SYNC]), min_size=2, max_size=5))
def test_warnings_agree_with_the_definition_of_a_race(steps):
    lines = []
    for n, step in enumerate(steps):
        if isinstance(step, str):
            lines.append(step)
            continue
        kind, width, flip, shift = step
        lines += [f"%a{n} = xor i32 %t, {flip}", f"%b{n} = shl i32 %a{n}, 3"]
        lines += [f"%c{n} = add i32 %b{n}, {shift}", f"%v{n} = add i32 %t, {1000 * (n + 1)}"]
        if kind == "store":
            lines += [
                f"BufferStore.i32(%out, %c{n}, undef, %v{n}, %v{n}, undef, undef, {2 * width - 1})"
            ]
        else:
            lines += [f"%r{n} = BufferLoad.i32(%out, %c{n})"]
            lines += [
                f"%r{n}.{k} = extractvalue %dx.types.ResRet.i32 %r{n}, {k}" for k in range(width)
            ]
    assert bool(messages(shader(body(*lines), threads=(4, 1, 1)), groups=2)) == has_race(steps)
