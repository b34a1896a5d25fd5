"""A wave operation before a `break` sees the threads of one iteration only."""

import numpy as np
import pytest

import dxpass
from dxpass.analysis.convergence import is_guarded_break

BUFFER = 'target("dx.RawBuffer", i32, 1, 0)'
SHADER = f"""target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
define void @main() "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" {{
entry:
  %whole = call token @llvm.experimental.convergence.entry()
  %data = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
  %t = call i32 @llvm.dx.thread.id(i32 0)
  %p = call ptr @llvm.dx.resource.getpointer({BUFFER} %data, i32 %t)
  %x = load i32, ptr %p
  %bit = shl i32 1, %t
  br label %head
head:
  %round = phi i32 [ 0, %entry ], [ %next, %again ]
  %turn = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %whole) ]
  %next = add i32 %round, 1
  %mine = icmp eq i32 %round, %x
  br i1 %mine, label %leave, label %again
again:
  br label %head
leave:
BODY
done:
  store i32 %result, ptr %p
  ret void
}}
define internal i32 @helper(i32 %x) convergent {{
  %own = call token @llvm.experimental.convergence.entry()
  %sum = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %x) [ "convergencectrl"(token %own) ]
  ret i32 %sum
}}
define internal i32 @plain(i32 %x) convergent {{
  ret i32 %x
}}
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare {BUFFER} @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer({BUFFER}, i32)
declare i32 @llvm.dx.thread.id(i32)
declare i32 @llvm.dx.wave.reduce.usum.i32(i32)
"""
# Lanes 0, 2 and 3 leave in one iteration, and lane 1 in another.
BY_ITERATION, TOGETHER = [13, 2, 13, 13], [15] * 4


def call(token, callee="llvm.dx.wave.reduce.usum.i32", value="%bit"):
    return f'call i32 @{callee}(i32 {value}) [ "convergencectrl"(token %{token}) ]'


def results(module):
    return dxpass.run(module, {"u0": np.uint32([3, 1, 3, 3])})["u0"].tolist()


def guarded_breaks(module):
    return sum(is_guarded_break(block.terminator) for block in module.functions["main"].blocks)


def lowered(body):
    module = dxpass.parse(SHADER.replace("BODY", body))
    dxpass.PassManager("legalize,validate").run(module)
    return module


INNER_LOOP = f"""br label %inner
inner:
  %i = phi i32 [ 0, %leave ], [ 1, %inner ]
  %step = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %turn) ]
  %result = {call("step")}
  %more = icmp eq i32 %i, 0
  br i1 %more, label %inner, label %done"""
LOOP_THAT_NEVER_REPEATS = f"""
  %step = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %turn) ]
  %result = {call("step")}
  br label %done"""
BOTH_IN_ONE_BLOCK = f"""%a = {call("turn")}
  %b = {call("whole")}
  %high = shl i32 %b, 4
  %result = or i32 %a, %high
  br label %done"""
AROUND_A_PLAIN_CALL = f"""%a = {call("turn")}
  %b = {call("turn", "plain")}
  %c = {call("turn", value="%b")}
  %result = add i32 %a, %c
  br label %done"""


@pytest.mark.parametrize(
    ("body", "expected", "breaks"),
    [
        (f"%result = {call('turn')}\nbr label %done", BY_ITERATION, 1),
        (f"%result = {call('turn', 'helper')}\nbr label %done", BY_ITERATION, 1),
        (f"%result = {call('whole')}\nbr label %done", TOGETHER, 0),
        (f"%result = {call('turn', 'plain')}\nbr label %done", [1, 2, 4, 8], 0),
        (INNER_LOOP, BY_ITERATION, 1),
        (LOOP_THAT_NEVER_REPEATS, BY_ITERATION, 1),
        (BOTH_IN_ONE_BLOCK, [15 << 4 | each for each in BY_ITERATION], 1),
        (AROUND_A_PLAIN_CALL, [2 * each for each in BY_ITERATION], 1),
    ],
)
def test_tokens_decide_and_later_passes_agree(body, expected, breaks):
    module = lowered(body)
    assert (results(module), guarded_breaks(module)) == (expected, breaks)
    again = dxpass.parse(str(module))
    dxpass.PassManager("inline,promote-locals,simplify,drop-unused,legalize,validate").run(again)
    assert (results(again), guarded_breaks(again)) == (expected, breaks)


@pytest.mark.parametrize("first", [f"%result = {call('turn')}", INNER_LOOP])
def test_a_folded_branch_leaves_the_operation_in_its_loop(first):
    """Here an ordinary branch leads back into the loop, until `simplify` finds it constant."""
    first = first.replace("label %done", "label %test\ntest:")
    module = lowered(
        f"{first}\n%always = icmp eq i32 %t, %t\nbr i1 %always, label %done, label %again"
    )
    assert (results(module), guarded_breaks(module)) == (BY_ITERATION, 1)
