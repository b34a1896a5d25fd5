"""The builder's control flow, cloning, SSA repair and patterns, judged by running the result."""

import copy
from pathlib import Path

import numpy as np
import pytest
from flow_graphs import function_of, graphs
from hypothesis import given, settings

import dxpass
from dxpass import rewrite
from dxpass.analysis import loops
from dxpass.dxil import Op, calls, emit
from dxpass.ir import FLOAT, I32, const_number
from dxpass.ir.clone import ModuleCloner
from dxpass.ir.verifier import verify

ROOT = Path(__file__).parents[2]
KERNEL = """
target triple = "dxilv1.6-pc-shadermodel6.6-compute"
define void @main() #0 {
entry:
  %h = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %t = call i32 @llvm.dx.thread.id(i32 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %sum, %i
  %next = add i32 %i, 1
  %again = icmp ule i32 %next, %t
  br i1 %again, label %loop, label %done
done:
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", i32, 1, 0) %h, i32 %t)
  store i32 %more, ptr %p
  ret void
}
attributes #0 = { "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" }
"""


def kernel():
    module = dxpass.parse(KERNEL)
    main = module.functions["main"]
    return module, main, {inst.name or inst.opcode: inst for inst in main.instructions()}


def results(module):
    verify(module)
    return dxpass.run(module, {"u0": np.zeros(4, np.uint32)})["u0"].tolist()


def test_structured_control_flow_nests_in_the_middle_of_a_block():
    module, _, named = kernel()
    builder, thread = dxpass.Builder.before(named["store"]), named["t"]
    total = builder.alloca(I32)
    builder.store(named["more"], total)
    with builder.loop(thread) as index:
        is_odd = builder.compare("ne", builder.binary("and", index, 1), 0)
        step = builder.if_else(
            is_odd, lambda: const_number(I32, 100), lambda: builder.binary("add", index, 10)
        )
        with builder.when(builder.compare("ne", thread, 2)):
            builder.store(builder.binary("add", builder.load(I32, total), step), total)
    named["store"].set_operand(0, builder.load(I32, total))
    assert results(module) == [0, 1 + 10, 3, 6 + 10 + 100 + 12]


def test_a_walk_over_a_block_goes_on_past_new_control_flow():
    module, main, named = kernel()
    seen = []
    for inst in named["i"].block:
        seen.append(inst.name)
        builder = dxpass.Builder.before(inst)
        if inst.opcode != "phi":
            with builder.when(builder.compare("eq", named["t"], 1)):
                builder.binary("add", named["t"], 1)
    assert seen == ["i", "sum", "more", "next", "again", ""]
    assert len(main.blocks) == 11 and results(module) == [0, 1, 3, 6]


def test_a_loop_is_peeled_with_the_cloner_and_ssa_repair():
    module, main, named = kernel()
    (loop,) = dxpass.Context(module).get(loops, main)
    preheader, header = rewrite.ensure_preheader(loop), loop.header
    cloner = rewrite.Cloner()
    (first,) = cloner.copy_blocks(loop.blocks, main)
    preheader.terminator.set_targets([first])
    first.terminator.set_targets([header, first.successors[1]])
    for phi in header.phis():
        (start, _), (update, _) = phi.incoming
        cloner.value(phi).set_incoming([(start, preheader)])
        phi.set_incoming([(cloner.value(update), first), (update, header)])
    rewrite.repair_ssa(main, {named["more"]: [cloner.value(named["more"])]})
    assert named["store"].operands[0].opcode == "phi"
    assert results(module) == [0, 1, 3, 6]


def test_splitting_blocks_and_edges_keeps_the_results():
    module, main, named = kernel()
    rewrite.split_block(named["next"])
    for block in list(main.blocks):
        for target in block.successors:
            rewrite.split_edge(block, target)
    assert len(main.blocks) == 8 and results(module) == [0, 1, 3, 6]
    with pytest.raises(ValueError, match="predecessor"):
        rewrite.split_edge(main.blocks[-1], main.blocks[1])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(graphs())
def test_ssa_repair_mends_any_graph(graph):
    function = function_of(graph)
    live = rewrite.erase_unreachable_blocks(function)
    made = [dxpass.Builder.at_start(b).binary("add", function.args[0], 1) for b in live[1::2]]
    users = [dxpass.Builder.before(b.terminator).binary("mul", made[0], 2) for b in live]
    rewrite.repair_ssa(function, {made[0]: made[1:]})
    verify(function)
    assert [user.operands[0] for user in users[1::2]] == made


@pytest.mark.parametrize(
    "path",
    [
        "examples/lighting.ll",
        "examples/tonemap.ll",
        "test/Inputs/bitcode/everything.ll",
        "test/Inputs/bitcode/debug_nodes.ll",
    ],
)
def test_a_clone_is_equal_and_independent(path):
    module = dxpass.load(ROOT / path)
    text, clone = str(module), copy.deepcopy(module)
    verify(clone)
    assert str(clone) == text
    for function in clone.definitions():
        function.erase_blocks(function.blocks)
    clone.replace_globals({each: dxpass.ir.undef(each.type) for each in clone.functions.values()})
    assert str(module) == text != str(clone)


def test_the_clone_of_a_container_is_saved_byte_for_byte():
    data = dxpass.to_bytes(dxpass.load(ROOT / "examples/tonemap.ll"))
    assert dxpass.to_bytes(dxpass.load(data).clone()) == data


def test_structs_are_renamed_on_the_way_into_another_module():
    source = dxpass.parse("%S = type { i32 }\n@b = global [2 x %S] [%S { i32 1 }, %S undef]")
    target = dxpass.parse("%S = type { float }\n@a = global %S zeroinitializer")
    cloner = ModuleCloner(target, {"S": "S.1"})
    cloner.declare(source.variables["b"])
    cloner.define(source.variables["b"])
    assert "@b = global [2 x %S.1] [%S.1 { i32 1 }, %S.1 undef]" in str(target)


def test_a_cloned_function_has_its_own_code():
    module, main, _ = kernel()
    twin = rewrite.clone_function(main, "twin")
    verify(module)
    assert str(twin).replace("internal void @twin", "void @main") == str(main)


def test_patterns_run_until_none_matches():
    @rewrite.pattern("fmul")
    def to_mad(inst, builder):
        return emit(builder, Op.FMad, *inst.operands, 0.0)

    @rewrite.pattern(Op.FMad)
    def to_sum(inst, builder):
        return builder.binary("fadd", *inst.args[1:3])

    module = dxpass.load(ROOT / "examples/tonemap.ll")
    main = module.functions["main"]
    products = sum(inst.opcode == "fmul" for inst in main.instructions())
    assert rewrite.apply_patterns(main, [to_sum, to_mad]) == 2 * products > 0
    assert not calls(module, Op.FMad) and "dx.op.tertiary.f32" not in module.functions
    verify(module)


def test_mistakes_in_patterns_are_named():
    @rewrite.pattern("add")
    def swap(inst, builder):
        return builder.binary("add", *inst.operands[::-1])

    @rewrite.pattern("add")
    def retype(inst, builder):
        return const_number(FLOAT, 1)

    with pytest.raises(dxpass.DxpassError, match="'swap' keeps matching"):
        rewrite.apply_patterns(kernel()[1], [swap])
    with pytest.raises(dxpass.DxpassError, match="'retype' replaced a value of type i32"):
        rewrite.apply_patterns(kernel()[1], [retype])
    with pytest.raises(ValueError, match="did you mean 'udiv'"):
        rewrite.pattern("div")
