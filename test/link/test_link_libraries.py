"""Linking libraries: what the result computes and declares, and what is refused."""

from pathlib import Path

import pytest
from tiny_libraries import HANDLE, fetch, library, main, read, resource, results, returning, write

import dxpass
from dxpass.analysis import reflection
from dxpass.dxil import (
    Flag,
    Op,
    Stage,
    Subobject,
    SubobjectKind,
    calls,
    entry_points,
    named_resources,
    parse_root_signature,
    root_signature_of,
    set_root_signature,
    set_subobjects,
    subobjects_of,
    target_of,
)

EXAMPLES = Path(__file__).parents[2] / "examples"
OUT = resource("Out")
CALLS_F = main("%x = call float @f()\n" + write("%x"))
THREAD = "%t = call i32 @dx.op.threadId.i32(i32 93, i32 0)\n"


def caller(code=CALLS_F, *resources, **options):
    return library("a", code, OUT, *resources, **options)


def reader(*resources, name="In", **options):
    return library(
        "b", returning("f", fetch("v", name) + read("x", "%v"), "%x"), *resources, **options
    )


def constant(name, function="f", value="2.0", **options):
    return library(name, returning(function, "", value), **options)


def refusal(*libraries, entry="main", **options):
    with pytest.raises(dxpass.DxpassError) as caught:
        dxpass.link_libraries(libraries, entry, **options)
    return str(caught.value)


def registers(module):
    return {each.name: each.register for each in named_resources(module)}


def exported(module):
    return sorted(each.name for each in module.definitions() if each.linkage == "external")


@pytest.mark.parametrize("model", [(6, 0), (6, 5), (6, 6), (6, 8)])
def test_a_shader_runs_code_from_another_library(model):
    libraries = [caller(), reader(resource("In", "t"))]
    before = list(map(str, libraries))
    shader = dxpass.link_libraries(libraries, "main", shader_model=model)
    assert target_of(shader)[:2] == (Stage.compute, model)
    assert results(dxpass.load(dxpass.to_bytes(shader)), In=[7]) == [7]
    assert list(map(str, libraries)) == before


def test_a_linked_library_links_again_and_keeps_its_imports():
    middle = library("b", returning("f", "%x = call float @g()", "%x"))
    partial = dxpass.link_libraries([caller(), middle])
    assert exported(partial) == ["f", "main"] and not partial.functions["g"].blocks
    assert registers(partial) == {"Out": "u?"}
    assert results(dxpass.link_libraries([partial, constant("c", "g")], "main")) == [2]


def test_libraries_from_both_sides_of_shader_model_6_6_share_a_resource():
    both = returning("f", write("5.0", 1), "3.0")
    older = dxpass.link_libraries([library("b", both, OUT)], shader_model=(6, 3))
    shader = dxpass.link_libraries([caller(), older], "main")
    assert target_of(shader).model == (6, 6) and results(shader, 2) == [3, 5]


def test_private_names_stay_apart():
    def private(value):
        return returning("own", "", value, linkage="internal")

    first = caller(
        private("1.0")
        + main("%a = call float @own()\n%b = call float @f()\n" + write("%a") + write("%b", 1))
    )
    second = library("b", private("2.0") + returning("f", "%x = call float @own()", "%x"))
    assert results(dxpass.link_libraries([first, second], "main"), 2) == [1, 2]


def test_a_missing_function_names_its_caller_and_a_near_miss():
    hidden = library("b", returning("f", "", "1.0", linkage="internal"))
    message = refusal(caller(), hidden)
    assert "'main' calls 'f', which is not defined in a or b" in message
    assert "b has one of that name, but does not export it" in message
    mangled = caller(CALLS_F.replace("@f(", '@"\\01?f@@YAMXZ"('))
    assert "b defines it with other types" in refusal(mangled, constant("b", '"\\01?f@@YAMH@Z"'))


def test_what_the_shader_does_not_reach_need_not_be_defined():
    spare = library("c", returning("spare", "%x = call float @nowhere()", "%x"))
    assert results(dxpass.link_libraries([caller(), constant("b"), spare], "main")) == [2]


def test_duplicates_and_mismatches_name_both_libraries():
    twice = refusal(caller(), constant("b"), constant("c"))
    assert twice.startswith("c:") and "'f' is defined both here and in b" in twice
    other = library("b", "define i32 @f() {\nret i32 1\n}")
    assert "'f' conflicts with the one in a: it has i32 here, and float there" in refusal(
        caller(), other
    )


def test_groupshared_memory_of_one_name_in_two_libraries_is_refused():
    shared = "@g = external addrspace(3) global float\n"
    load = "%y = load float, float addrspace(3)* @g\n"
    first = caller(shared + main(load + "%x = call float @f()\n" + write("%x") + write("%y", 1)))
    second = library("b", shared + returning("f", load, "%y"))
    assert "the variable 'g' conflicts with the one in a" in refusal(first, second)


@pytest.mark.parametrize(
    ("second", "fault"),
    [
        (resource("In", "t", 2, 0), "it is at t2 here, and at t1 there"),
        (resource("In", "t", space=3), "it is in space 3 here, and in space 0 there"),
        (resource("In", "t", stride=8), "its element is stride 8 here, and stride 4 there"),
        (resource("In", "u"), "its class is UAV here, and SRV there"),
        (resource("In", "t", element="i32"), "it has i32 here, and float there"),
    ],
)
def test_one_resource_declared_in_two_ways_is_refused(second, fault):
    code = main(
        fetch("v", "In") + read("y", "%v") + "%x = call float @f()\n" + write("%x") + write("%y", 1)
    )
    message = refusal(caller(code, resource("In", "t", 1, 0)), reader(second))
    assert f"the resource 'In' conflicts with the one in a: {fault}" in message


def test_registers_go_by_name_around_the_stated_ones():
    names = ["Zeta", "Fixed", "Alpha"]
    body = "".join(
        fetch(f"v{n}", n) + read(n, f"%v{n}") + write(f"%{n}", at) for at, n in enumerate(names)
    )
    declared = [resource(name, "t") for name in [*names, "Unused"]]
    first = caller(main(body + "%x = call float @f()\n" + write("%x", 3)), *declared)
    shader = dxpass.link_libraries(
        [first, reader(resource("Fixed", "t", 1, 0), name="Fixed")], "main"
    )
    assert registers(shader) == {"Alpha": "t0", "Fixed": "t1", "Zeta": "t2", "Out": "u0"}
    assert results(shader, 4, Zeta=[1], Fixed=[2], Alpha=[3]) == [1, 2, 3, 2]


def test_overlapping_registers_name_both_libraries():
    second = library(
        "b", returning("f", write("1.0", name="Log"), "1.0"), resource("Log", "u", 0, 0)
    )
    first = library("a", CALLS_F, resource("Out", "u", 0, 0))
    assert "'Out' (u0) overlaps 'Log' (u0) of b" in refusal(first, second)


def test_constant_buffers_that_differ_only_in_member_names_are_refused():
    fog = (EXAMPLES / "fog.ll").read_text()
    other = fog.replace("AddFog", "AddHaze").replace('!"Density"', '!"Height"')
    message = refusal(dxpass.parse(fog), dxpass.parse(other), entry=None)
    assert "member 1 is 'Height' (f32, at byte 12) here, and 'Density'" in message


def test_structs_of_one_name_keep_their_own_members():
    fog = (EXAMPLES / "fog.ll").read_text()
    other = fog.replace("AddFog", "AddHaze").replace('!"Density"', '!"Height"')
    other = other.replace("@Weather", "@Haze").replace('!"Weather"', '!"Haze"')
    linked = dxpass.load(dxpass.to_bytes(dxpass.link_libraries(map(dxpass.parse, (fog, other)))))
    buffers = dxpass.Context(linked).get(reflection, linked).constant_buffers
    assert {x.resource.name: x.members[1].name for x in buffers} == {
        "Haze": "Height",
        "Weather": "Density",
    }


def test_only_the_members_that_the_result_reads_are_marked_as_used():
    fog = dxpass.load(EXAMPLES / "fog.ll")
    for inst in fog.definitions()[0].instructions():
        if inst.opcode == "extractvalue" and inst.indices == (3,):
            inst.replace_with(dxpass.ir.const_number(inst.type, 1))
    shader = dxpass.link_libraries([dxpass.load(EXAMPLES / "terrain.ll"), fog], "Shade")
    (buffer,) = dxpass.Context(shader).get(reflection, shader).constant_buffers
    assert {x.name: x.is_used for x in buffer.members} == {"FogColor": True, "Density": False}


STATIC = """
@value = internal global float undef
@llvm.global_ctors = appending global [1 x { i32, void ()*, i8* }] [{ i32, void ()*, i8* } { i32 65535, void ()* @init, i8* null }]
define internal void @init() {
%s
store float %%x, float* @value
ret void
}
"""
LOAD_STATIC = "%x = load float, float* @value"


@pytest.mark.parametrize("through_a_library", [False, True])
def test_constructors_run_first_and_after_those_that_they_need(through_a_library):
    doubled = "%y = call float @g()\n%x = fadd float %y, %y"
    second = library("b", STATIC % doubled + returning("f", LOAD_STATIC, "%x"))
    code = STATIC % (fetch("v", "In") + read("x", "%v")) + returning("g", LOAD_STATIC, "%x")
    libraries = [caller(), second, library("c", code, resource("In", "t"))]
    if through_a_library:
        libraries = [dxpass.link_libraries(libraries)]
        assert "llvm.global_ctors" in libraries[0].variables
    assert results(dxpass.link_libraries(libraries, "main"), In=[4]) == [8]


def chooser(first, second):
    code = f"""define void @pick({HANDLE}* %result, i1 %which) {{
entry:
br i1 %which, label %one, label %other
one:
{first}store {HANDLE} %p, {HANDLE}* %result
ret void
other:
{second}store {HANDLE} %q, {HANDLE}* %result
ret void
}}"""
    return library("b", code, resource("Many", "t", 4, 0, count=3), resource("In", "t"), minor=15)


def picking(*conditions):
    body = (
        f"%pair = alloca {{ float, {HANDLE} }}\n"
        + THREAD
        + "%first = icmp eq i32 %t, 0\n%later = icmp ne i32 %t, 0\n"
    )
    body += (
        f"%slot = getelementptr {{ float, {HANDLE} }}, {{ float, {HANDLE} }}* %pair, i32 0, i32 1\n"
    )
    for at, condition in enumerate(conditions):
        body += f"call void @pick({HANDLE}* %slot, i1 {condition})\n%got{at} = load {HANDLE}, {HANDLE}* %slot\n"
        body += read(f"x{at}", f"%got{at}") + write(f"%x{at}", at)
    return caller(main(body), minor=15)


def test_a_choice_within_one_array_becomes_a_choice_of_the_index():
    libraries = [
        picking("%first", "%later"),
        chooser(fetch("p", "Many", 2, 3), fetch("q", "Many", 1, 3)),
    ]
    shader = dxpass.link_libraries(libraries, "main")
    assert target_of(shader).model == (6, 6)
    assert results(shader, 2, Many=([10], [11], [12])) == [12, 11]


def test_one_variable_may_hold_different_resources_in_turn():
    libraries = [picking("true", "false"), chooser(fetch("p", "Many", 2, 3), fetch("q", "In"))]
    shader = dxpass.link_libraries(libraries, "main")
    assert results(shader, 2, Many=([10], [11], [12]), In=[5]) == [12, 5]


def test_a_choice_among_resources_is_refused():
    message = refusal(picking("%first"), chooser(fetch("p", "Many", 2, 3), fetch("q", "In")))
    assert "this may be 'In' or 'Many'" in message


def test_a_non_uniform_index_stays_marked():
    marked = THREAD + fetch("p", "Many", "%t", 3).replace("\n", ", !dx.nonuniform !{i32 1}\n", 1)
    shader = dxpass.link_libraries(
        [picking("%first"), chooser(marked, fetch("q", "Many", 1, 3))], "main"
    )
    flags = [call.operands[-1].value for call in calls(shader, Op.CreateHandleFromBinding)]
    assert sorted(flags) == [0, 1]


def test_a_function_that_takes_a_resource_cannot_stay_exported():
    libraries = [picking("true"), chooser(fetch("p", "In"), fetch("q", "In"))]
    assert "leave it unexported" in refusal(*libraries, entry=None)
    assert exported(dxpass.link_libraries(libraries, exports=["main"])) == ["main"]
    assert exported(dxpass.link_libraries(libraries, shader_model=(6, 15))) == ["main", "pick"]


def test_a_matrix_array_is_indexed_in_the_callers_flat_variable():
    matrix = "%class.matrix.float.1.2"
    top = f"{matrix} = type {{ [1 x <2 x float>] }}\n"
    body = "%a = alloca [4 x float]\n" + THREAD + "%i = add i32 %t, 1\n"
    for at in range(4):
        body += f"%p{at} = getelementptr [4 x float], [4 x float]* %a, i32 0, i32 {at}\nstore float {at}.0, float* %p{at}\n"
    body += f"%m = bitcast [4 x float]* %a to [2 x {matrix}]*\n%x = call float @f([2 x {matrix}]* %m, i32 %i)\n"
    callee = (
        f"%p = getelementptr [2 x {matrix}], [2 x {matrix}]* %m, i32 0, i32 %i\n"
        f"%q = bitcast {matrix}* %p to <2 x float>*\n%v = load <2 x float>, <2 x float>* %q\n"
        "%x = extractelement <2 x float> %v, i32 1"
    )
    second = library("b", top + returning("f", callee, "%x", f"[2 x {matrix}]* %m, i32 %i"))
    assert results(
        dxpass.link_libraries([caller(top + main(body + write("%x"))), second], "main")
    ) == [3]


def test_exports_are_chosen_renamed_swapped_and_copied():
    libraries = [constant("b", "f", "1.0"), constant("c", "g", "2.0"), constant("d", "h")]
    linked = dxpass.link_libraries(libraries, exports=["f=g", "g=f", "twin=g"])
    values = {each.name: each.instructions()[-1].operands[0].value for each in linked.definitions()}
    assert values == {"f": 2, "g": 1, "twin": 2}
    assert "cannot export both 'f' of b and 'g' of c as 'f'" in refusal(
        *libraries, entry=None, exports=["f", "f=g"]
    )
    assert "cannot export 'k'" in refusal(*libraries, entry=None, exports=["k"])


def test_the_entry_must_be_a_shader_in_a_library():
    assert "did you mean 'main'?" in refusal(caller(), constant("b"), entry="mian")
    assert "'f' in b is a function and not a shader" in refusal(caller(), constant("b"), entry="f")
    assert "this is a vs_6_0 shader" in refusal(dxpass.load(EXAMPLES / "knot_vertex.ll"))


def test_the_shader_gets_its_root_signature_and_must_fit_it():
    first = caller()
    signature = parse_root_signature("UAV(u0)")
    set_root_signature(first, signature, "main")
    shader = dxpass.load(dxpass.to_bytes(dxpass.link_libraries([first, constant("b")], "main")))
    assert root_signature_of(shader) == signature
    assert "the root signature does not bind" in refusal(first, reader(resource("In", "t")))


def test_16_bit_types_must_mean_the_same_in_all_libraries_that_have_them():
    halves = "%h = fptrunc float %v to half\n%x = fpext half %h to float"
    native = library("b", returning("f", halves, "%x", "float %v"), layout=16)
    linked = dxpass.link_libraries([constant("a", "g"), native])
    assert entry_points(linked)[0].flags & Flag.NativeLowPrecisionMode
    minimum = library("a", returning("g", halves, "%x", "float %v"))
    assert "but b has native 16-bit ones" in refusal(minimum, native, entry=None)


def test_helper_lanes_are_known_below_shader_model_6_6_in_another_librarys_code():
    asks = library(
        "b", "define i1 @helper() {\n%x = call i1 @dx.op.isHelperLane.i1(i32 221)\nret i1 %x\n}"
    )
    asks = dxpass.link_libraries([asks], shader_model=(6, 5))
    assert "dx.ishelper" in asks.variables
    body = "%x = call i1 @helper()\ncall void @dx.op.discard(i32 82, i1 %x)"
    pixel = library("a", main(body), minor=5, entries={"main": "i32 8, i32 0"})
    old = dxpass.link_libraries([pixel, asks], "main")
    new = dxpass.link_libraries([pixel, asks], "main", shader_model=(6, 6))
    assert [len(calls(old, op)) for op in (Op.Coverage, Op.IsHelperLane)] == [1, 0]
    assert [len(calls(new, op)) for op in (Op.Coverage, Op.IsHelperLane)] == [0, 1]


def ray_library(name, shader, *subobjects):
    code = f"define void @{shader}() {{\nret void\n}}"
    module = library(name, code, entries={shader: "i32 8, i32 7"})
    set_subobjects(module, subobjects)
    return module


def config(name, payload):
    return Subobject(name, SubobjectKind.RaytracingShaderConfig, (payload, 8))


def test_subobjects_are_merged_by_name():
    first, second = (
        ray_library("a", "one", config("C", 16)),
        ray_library("b", "two", config("C", 16)),
    )
    linked = dxpass.load(dxpass.to_bytes(dxpass.link_libraries([first, second])))
    assert subobjects_of(linked) == (config("C", 16),)
    other = ray_library("b", "two", config("C", 32))
    assert "the subobject 'C' differs from the one in a" in refusal(first, other, entry=None)


def test_default_subobjects_stay_with_their_own_shaders():
    first, second = (
        ray_library("a", "one", config("C", 16)),
        ray_library("b", "two", config("D", 32)),
    )
    linked = dxpass.link_libraries([first, second], exports=["renamed=one", "two"])
    associations = [each.association for each in subobjects_of(linked) if each.association]
    assert associations == [("C", ("renamed",)), ("D", ("two",))]
    with pytest.warns(dxpass.DxpassWarning, match="now applies to the shaders of b too"):
        dxpass.link_libraries([first, ray_library("b", "two")])


def test_a_ray_shader_as_the_entry_gives_a_library_of_that_shader():
    linked = dxpass.link_libraries([ray_library("a", "one"), ray_library("b", "two")], "two")
    assert target_of(linked).is_library and exported(linked) == ["two"]
