"""What `compare_runs` calls a difference, and what it excuses."""

import pytest
from executor_shaders import STRUCTURED, shader, shader_text

import dxpass

FLOAT_INPUTS = """
  %bits = input
  %x = bitcast i32 %bits to float
  %far = add i32 %at, 2048
  %row = BufferLoad.f32(%in, %far)
  %y = extractvalue %dx.types.ResRet.f32 %row, 0
  %z = extractvalue %dx.types.ResRet.f32 %row, 1
"""


def compare(first, second, options=None, **settings):
    modules = [shader(f" {body}", **settings) for body in (first, second)]
    return dxpass.compare_runs(*modules, **options or {})


def verdict(first, second, options=None, **settings):
    (entry,) = compare(first, second, options, **settings).entries
    return entry.verdict


def floats(code):
    """`code` makes %r of the floats %x, %y and %z."""
    return f"{FLOAT_INPUTS}{code}\n  %word = bitcast float %r to i32\n  emit %word"


def test_equal_results_from_other_code_agree():
    result = compare(
        "%x = input\n %y = mul i32 %x, 2\n emit %y", "%x = input\n %y = shl i32 %x, 1\n emit %y"
    )
    assert result.agrees and result and result.differences == []
    assert "1 of 1 blocks of A (100%)" in str(result)


def test_a_difference_names_its_output_and_thread_and_can_be_replayed():
    first = "%x = input\n emit %x"
    second = (
        "%x = input\n %odd = icmp eq i32 %t, 13\n %y = select i1 %odd, i32 777, i32 %x\n emit %y"
    )
    result = compare(first, second)
    (found,) = result.differences
    assert not result
    assert (found.output, found.found, found.others) == ("byte 52 of 'Out' (u0)", "777", 0)
    assert (found.thread, found.ids) == ("thread (5, 0, 0) of group (1, 0, 0)", (13, 0, 0))
    again = compare(first, second, {"trial": found.trial, "trace": found.ids})
    assert again.differences == [found]
    assert ["777" in str(trace) for trace in again.entries[0].traces] == [False, True]


def test_the_seed_settles_the_inputs():
    def expected(seed):
        result = compare("%x = input\n emit %x", "emit 77", {"seed": seed, "trial": 1})
        return result.differences[0].expected

    assert expected(1) == expected(1) != expected(2)


def test_inputs_reach_a_branch_on_a_rare_value():
    body = """
  %x = input
  %sum = add i32 %x, 5
  %is_magic = icmp eq i32 %sum, 987654321
  br i1 %is_magic, label %rare, label %done
rare:
  emit {}
  br label %done
done:"""
    assert verdict(body.format(1), body.format(2)) == "differ"
    assert compare(body.format(1), body.format(1)).entries[0].reached == (3, 3)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("%y = ashr i32 %x, 3", "%y = lshr i32 %x, 3"),
        ("%y = IMax.i32(%x, 7)", "%y = UMax.i32(%x, 7)"),
        ("%y = and i32 %x, -1", "%y = and i32 %x, 2147483647"),
        (
            "%c = icmp ult i32 %x, 1000\n %y = zext i1 %c to i32",
            "%c = icmp ule i32 %x, 1000\n %y = zext i1 %c to i32",
        ),
    ],
)
def test_integers_must_be_equal_for_large_negative_and_boundary_values(first, second):
    assert verdict(*[f"%x = input\n {code}\n emit %y" for code in (first, second)]) == "differ"


SUM = "%s = fadd {0} float %x, %y\n %r = fadd {0} float %s, %z"
OTHER_SUM = "%s = fadd {0} float %x, %z\n %r = fadd {0} float %s, %y"


def test_fast_arithmetic_may_be_reassociated_and_precise_arithmetic_may_not():
    assert verdict(floats(SUM.format("fast")), floats(OTHER_SUM.format("fast"))) == "agree"
    assert verdict(floats(SUM.format("")), floats(OTHER_SUM.format(""))) == "differ"
    assert verdict(floats(SUM.format("")), floats(OTHER_SUM.format("fast"))) == "differ"


def test_the_tolerance_is_far_below_a_ten_thousandth():
    scaled = "%r = fmul fast float %x, 0x3FF0008000000000"
    assert verdict(floats("%r = fmul fast float %x, 1.0"), floats(scaled)) == "differ"


def test_rounding_may_flip_a_step_function():
    stepped = "\n %s = fmul fast float %q, 49.0\n %r = Round_ni.f32(%s)"
    divided = floats("%q = fdiv fast float %x, 49.0" + stepped)
    assert verdict(divided, floats("%r = Round_ni.f32(%x)")) == "agree"
    assert verdict(divided, floats("%r = Round_pi.f32(%x)")) == "differ"


def test_only_fast_arithmetic_may_ignore_infinities_and_the_sign_of_zero():
    assert verdict(floats("%r = fmul fast float %x, 0.0"), "emit 0") == "agree"
    assert verdict(floats("%r = fmul float %x, 0.0"), "emit 0") == "differ"


def test_the_shader_with_folded_constants_may_come_first():
    folded = floats("%r = bitcast float %x to float")
    assert (
        verdict(folded, floats("%q = fdiv fast float %x, 49.0\n %r = fmul fast float %q, 49.0"))
        == "agree"
    )


UNDEFINED = {
    "undef": "%c = icmp ult i32 %t, 3\n %y = select i1 %c, i32 undef, i32 %x",
    "a local": "%p = alloca i32\n %u = load i32, i32* %p\n %y = mul i32 %u, %x",
    "groupshared": "%y = load i32, i32 addrspace(3)* @shared",
    "past an array": "%p = getelementptr [1 x i32], [1 x i32]* @table, i32 0, i32 1\n"
    " %y = load i32, i32* %p",
    "an idle lane": "%y = WaveReadLaneAt.i32(%x, 31)",
}
GLOBALS = "@shared = addrspace(3) global i32 undef\n@table = constant [1 x i32] [i32 5]"


@pytest.mark.parametrize("source", UNDEFINED)
def test_what_is_undefined_may_become_anything_but_not_the_reverse(source):
    open, settled = f"%x = input\n {UNDEFINED[source]}\n emit %y", "%x = input\n emit %x"
    assert verdict(open, settled, top=GLOBALS) == "agree"
    assert verdict(settled, open, top=GLOBALS) == "differ"


def test_each_use_of_undef_has_its_own_value():
    body = "%c = icmp ult i32 undef, undef\n %y = zext i1 %c to i32\n emit %y"
    assert verdict(body, "emit 1") == "agree"


def test_an_undefined_value_excuses_only_the_threads_that_have_it():
    first = f"%x = input\n {UNDEFINED['undef']}\n emit %y"
    (found,) = compare(first, "emit 1000").differences
    assert found.ids == (3, 0, 0)


def test_a_zero_that_becomes_undefined_is_a_difference():
    assert verdict("emit 0", "emit undef") == "differ"


def branches(even, odd, *, swapped):
    """Lockstep runs the two sides in the order of the branch's targets."""
    test, targets = ("ne", "%odd, label %even") if swapped else ("eq", "%even, label %odd")
    return f"""
  %x = input
  %bit = and i32 %t, 1
  %c = icmp {test} i32 %bit, 0
  br i1 %c, label {targets}
even:
  {even}
  br label %done
odd:
  {odd}
  br label %done
done:"""


RACES = {
    "stores": "BufferStore.i32(%out, 0, undef, {value}, undef, undef, undef, 1)",
    "a load and a store": """%r{side} = BufferLoad.i32(%out, 0)
  %old{side} = extractvalue %dx.types.ResRet.i32 %r{side}, 0
  %new{side} = IMad.i32(%old{side}, 3, {value})
  BufferStore.i32(%out, 0, undef, %new{side}, undef, undef, undef, 1)""",
    "an append": """%place{side} = AtomicBinOp.i32(%out, 0, 4096, undef, undef, 4)
  BufferStore.i32(%out, %place{side}, undef, {value}, undef, undef, undef, 1)""",
    "groupshared": """store i32 {value}, i32 addrspace(3)* @shared
  %seen{side} = load i32, i32 addrspace(3)* @shared
  emit %seen{side}""",
}


@pytest.mark.parametrize("race", RACES)
def test_races_may_end_in_either_way_and_still_hide_no_change(race):
    def body(value, swapped):
        sides = [RACES[race].format(side=at, value=x) for at, x in enumerate((value, "%t"))]
        return branches(*sides, swapped=swapped)

    assert verdict(body("%x", False), body("%x", True), top=GLOBALS) == "agree"
    assert verdict(body("%x", False), body("%at", False), top=GLOBALS) == "differ"


def test_a_change_in_a_reordered_race_shows_when_one_thread_runs():
    def body(value, swapped):
        sides = [RACES["a load and a store"].format(side=at, value=value) for at in range(2)]
        return branches(*sides, swapped=swapped)

    assert verdict(body("%x", False), body("12345", True)) == "differ"


def test_the_total_of_reordered_atomics_must_be_the_same():
    def body(value, swapped):
        add = " %a{} = AtomicBinOp.i32(%out, 0, 0, undef, undef, {})\n %n{} = WaveGetLaneCount()"
        return branches(add.format(0, value, 0), add.format(1, 1, 1), swapped=swapped)

    assert verdict(body(2, False), body(2, True)) == "agree"
    assert verdict(body(2, False), body(3, True)) == "differ"


def test_a_dropped_barrier_is_a_difference():
    body = """
  %i = FlattenedThreadIdInGroup.i32()
  %own = getelementptr [8 x i32], [8 x i32] addrspace(3)* @row, i32 0, i32 %i
  store i32 %t, i32 addrspace(3)* %own
  {}
  %j = xor i32 %i, 1
  %other = getelementptr [8 x i32], [8 x i32] addrspace(3)* @row, i32 0, i32 %j
  %y = load i32, i32 addrspace(3)* %other
  emit %y"""
    top = "@row = addrspace(3) global [8 x i32] undef"
    (found,) = compare(body.format("Barrier(9)"), body.format(""), top=top).differences
    assert found.fault.code == "Run.GroupsharedRace"


LOCAL_STORE = """
  %p = alloca [{} x i32]
  %q = getelementptr [{} x i32], [{} x i32]* %p, i32 0, i32 %t
  store i32 1, i32* %q
  emit {}"""


def test_a_stray_index_is_forgiven_only_if_the_first_shader_has_one_too():
    def body(size, value=5):
        return LOCAL_STORE.format(size, size, size, value)

    assert verdict(body(4), body(4)) == "agree"
    assert verdict(body(4), body(4, 6)) == "differ"
    (found,) = compare(body(512), body(4)).differences
    assert "this store is at byte 16" in found.fault.message


def test_misaligned_and_overlong_accesses_do_not_stop_the_run():
    store = " BufferStore.i32(%out, %t, {}, {}, undef, undef, undef, 1)"
    assert verdict(store.format("undef", 1), store.format("undef", 1)) == "agree"
    assert verdict(store.format("undef", 1), store.format("undef", 2)) == "differ"
    assert verdict(store.format("%at", 1), store.format("%at", 2), out_kind=STRUCTURED) == "differ"


def test_each_element_of_an_array_is_a_resource_of_its_own():
    body = " %h = CreateHandle(1, 0, {}, true)\n BufferStore.i32(%h, 0, undef, 1, undef, undef, undef, 1)"
    assert verdict(body.format("%t"), body.format("%t"), outputs=3) == "agree"
    outputs = [
        each.output for each in compare(body.format(1), body.format(2), outputs=3).differences
    ]
    assert outputs == ["byte 0 of 'Out' (u0)[1]", "byte 0 of 'Out' (u0)[2]"]


def test_heap_resources_are_made_for_each_index():
    body = """
  %i = input
  %index = add i32 %i, {}
  %plain = CreateHandleFromHeap(%index, false, true)
  %h = AnnotateHandle(%plain, PROPERTIES)
  %r = BufferLoad.i32(%h, 0)
  %y = extractvalue %dx.types.ResRet.i32 %r, 0
  emit %y"""
    texts = [
        shader_text(body.format(at)).replace("PROPERTIES", "{ i32 11, i32 0 }") for at in (0, 1)
    ]
    first, second = map(dxpass.parse, texts)
    assert dxpass.compare_runs(first, first, trial=0)
    assert dxpass.compare_runs(first, second).differences


LOOP = """
  %n = input
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, {}
  %more = icmp ule i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  emit %next"""


def test_inputs_end_loops_and_a_loop_that_never_ends_is_given_up():
    limit = {"step_limit": 5000}
    assert compare(LOOP.format(1), LOOP.format(1), limit).agrees
    (entry,) = compare(LOOP.format(0), LOOP.format(0), limit).entries
    assert entry.verdict == "failed" and "may never end" in entry.errors[0].message
    (found,) = compare(LOOP.format(1), LOOP.format(0), limit).differences
    assert "may never end" in found.fault.message


def test_writing_nothing_is_never_agreement():
    dropped = " BufferStore.i32(%out, -16, undef, 1, undef, undef, undef, 1)"
    assert (verdict("", ""), verdict(dropped, dropped)) == ("empty", "silent")
    assert not compare("", "") and not compare(dropped, dropped)
    (found,) = compare("", "emit 3").differences
    assert (found.expected, found.found) == ("nothing", "3")


def test_what_cannot_run_is_named_and_is_no_agreement():
    result = compare("emit 1", "%wide = zext i32 %t to i128\n emit 1")
    assert not result and result.entries[0].trials == 0
    assert "cannot compute with i128" in str(result)


@pytest.mark.parametrize("named", [True, False])
def test_resources_pair_up_after_moving_or_losing_a_dead_one(named):
    text = shader_text("%x = input\n emit %x")
    if not named:
        text = text.replace('!"Out"', '!""').replace('!"In"', '!""').replace('!"S"', '!""')
    first, second = dxpass.parse(text), dxpass.parse(text)
    dxpass.PassManager("rebind<u0=u3:space1;t0=t7>").run(second)
    result = dxpass.compare_runs(first, second)
    assert result.agrees and len(result.notes) == 2
    dxpass.PassManager("default<O2>").run(second)
    assert len(dxpass.reflect(second)["resources"]) == 2
    assert dxpass.compare_runs(first, second).agrees


def test_an_ignored_resource_is_not_compared():
    assert verdict("emit 1", "emit 2", {"ignore": ["u0"]}) != "differ"
    assert verdict("emit 1", "emit 2", {"ignore": ["In"]}) == "differ"


def test_a_value_that_is_divided_again_and_again_gets_inputs():
    steps = [f"%v{n + 1} = udiv i64 %v{n}, 1000000000000000003" for n in range(20)]
    lines = ["%x = input", "%wide = zext i32 %x to i64", "%v0 = shl i64 %wide, 1", *steps]
    lines += ["%is = icmp ugt i64 %v20, 5", "%y = select i1 %is, i32 0, i32 %x", "emit %y"]
    body = "\n  ".join(lines)
    assert verdict(body, body) == "agree"


def test_an_index_that_is_scaled_by_a_denormal_gets_inputs():
    body = """%x = input
  %wide = uitofp i32 %x to double
  %tiny = fmul double %wide, 0x0000000000000001
  %index = fptoui double %tiny to i32
  %row = BufferLoad.i32(%in, %index)
  %y = extractvalue %dx.types.ResRet.i32 %row, 0
  emit %y"""
    assert verdict(body, body) == "agree"
