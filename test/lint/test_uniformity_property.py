"""What the analysis calls uniform is so in the executor, at every scope."""

import itertools
import random
from collections import defaultdict

import numpy as np
import pytest
from execute.executor_shaders import shader
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.analysis import Scope, loops, uniformity
from dxpass.analysis.divergence.control import Control
from dxpass.analysis.divergence.graph import Fact
from dxpass.analysis.divergence.joins import AcyclicFlow
from dxpass.dxil import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.types import I32
from dxpass.pipeline.running import run

WAVE, GROUP, GROUPS, ROOM = 8, 16, 2, 1 << 14
THREADS_IN = {Scope.DISPATCH: GROUP * GROUPS, Scope.GROUP: GROUP, Scope.WAVE: WAVE, Scope.QUAD: 4}
SOURCES = [
    *("ThreadId.i32(0)", "ThreadId.i32(1)", "GroupId.i32(0)", "ThreadIdInGroup.i32(0)"),
    *("WaveGetLaneCount()", "WaveGetLaneIndex()", "GroupId.i32(0)", "WaveReadLaneFirst.i32(X)"),
    *("WaveActiveOp.i32(X, 0, 1)", "WavePrefixOp.i32(X, 0, 1)", "WaveReadLaneFirst.i32(X)"),
]


class Writer:
    """Random structured code on four variables, a local array and a static."""

    def __init__(self, dice, may_call):
        self.dice, self.may_call = dice, may_call
        self.numbers = itertools.count()
        self.head = ["%array = alloca [2 x i32]", "%v0 = alloca i32", "%v1 = alloca i32"]
        self.head += ["%v2 = alloca i32", "%v3 = alloca i32"]
        self.lines = [f"store i32 {n}, i32* %v{n}" for n in range(4)]
        self.lines += [f"store i32 0, i32* {self.element(n)}" for n in range(2)]

    def let(self, text):
        name = f"%n{next(self.numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def element(self, index):
        index = self.let(f"and i32 {index}, 1")
        return self.let(f"getelementptr [2 x i32], [2 x i32]* %array, i32 0, i32 {index}")

    def place(self, depth=1):
        kind = self.dice.randrange(7 if depth else 5)
        return ["%v0", "%v1", "%v2", "%v3", "@s"][kind] if kind < 5 else self.element(self.value(0))

    def value(self, depth=2):
        kind = self.dice.randrange(10 if depth else 5)
        if kind < 2:
            return str(self.dice.randrange(4))
        if kind < 5:
            return self.let(f"load i32, i32* {self.place(depth)}")
        if kind < 7:
            return self.let(self.dice.choice(SOURCES).replace("X", self.value(depth - 1)))
        if kind == 7 and self.may_call:
            return self.let(f"call i32 @f(i32 {self.value(depth - 1)}, i32* {self.place(0)})")
        if kind == 8:
            return self.let(f"lshr i32 {self.value(depth - 1)}, {self.dice.randrange(1, 6)}")
        return self.let(f"add i32 {self.value(depth - 1)}, {self.value(depth - 1)}")

    def branch(self, *targets):
        choice = self.let(f"urem i32 {self.value()}, 3")
        cases = " ".join(f"i32 {n}, label %{target}" for n, target in enumerate(targets[1:]))
        self.lines.append(f"switch i32 {choice}, label %{targets[0]} [{cases}]")

    def statements(self, depth, jumps):
        for _ in range(self.dice.randint(1, 3)):
            kind = self.dice.randrange(7 if depth else 4)
            a, b, c = (f"b{next(self.numbers)}" for _ in range(3))
            if kind < 3:
                self.lines.append(f"store i32 {self.value()}, i32* {self.place()}")
            elif kind == 3:
                self.branch(a, self.dice.choice(jumps))
                self.lines.append(f"{a}:")
            elif kind < 6:
                self.branch(*self.dice.choice([(a, b), (a, b, c)]))
                self.lines.append(f"{a}:")
                self.statements(depth - 1, [*jumps, b, c])
                self.lines += [f"br label %{self.dice.choice([b, c, c])}", f"{b}:"]
                self.statements(depth - 1, jumps)
                self.lines += [f"br label %{c}", f"{c}:"]
            else:
                self.head.append(f"%{a}.i = alloca i32")
                self.lines += [f"store i32 0, i32* %{a}.i", f"br label %{a}", f"{a}:"]
                count = self.let("add i32 1, " + self.let(f"load i32, i32* %{a}.i"))
                self.lines.append(f"store i32 {count}, i32* %{a}.i")
                self.lines.append(f"store i32 {count}, i32* {self.place(0)}")
                more = self.let(f"icmp ult i32 {count}, 3")
                self.lines += [f"br i1 {more}, label %{b}, label %{c}", f"{b}:"]
                self.statements(depth - 1, [*jumps, a, c, c])
                self.lines += [f"br label %{a}", f"{c}:"]

    def body(self, depth, first=()):
        self.lines += first
        self.statements(depth, ["end"])
        self.lines += ["br label %end", "end:"]
        self.lines += [f"%r{n} = load i32, i32* %v{n}" for n in range(4)]
        self.lines += [f"%use{n} = add i32 %r{n}, 1" for n in range(4)]
        return "\n  ".join(["", *self.head, *self.lines])


def random_shader(dice):
    first = ["store i32 %a, i32* %v0", "store i32 %a, i32* %p"][: dice.randrange(3)]
    callee = Writer(dice, may_call=False).body(1, first)
    top = "@s = internal global i32 0\n"
    top += f"define internal i32 @f(i32 %a, i32* %p) {{{callee}\n  ret i32 %r0\n}}"
    return shader(Writer(dice, may_call=True).body(2), threads=(GROUP, 1, 1), top=top)


def add_logging(module, cx):
    """Each thread logs (site, instance, value). Threads run together if their instances agree."""
    cursor, caller = (module.add_variable(name, I32) for name in ("cursor", "caller"))
    for variable in (cursor, caller):
        variable.update(initializer=i32(0), linkage="internal")
    sites = []
    for function in module.definitions():
        forest = cx.get(loops, function)
        original = {block: block.instructions() for block in forest.order}
        top = Builder.before(function.blocks[0].first)
        base = top.load(I32, caller)
        log = emit(top, Op.CreateHandle, 1, 0, 0, False)
        start = top.binary("mul", emit(top, Op.ThreadId, 0), i32(ROOM * 4))
        counters = {loop: top.alloca(I32) for loop in forest}
        for loop, counter in counters.items():
            Builder.before(forest.dominators.parent[loop.header].terminator).store(i32(0), counter)
        for block, instructions in original.items():
            b = Builder.before(next(inst for inst in instructions if inst.opcode != "phi"))
            instance, loop = base, forest.loop_of(block)
            if loop and loop.header is block:
                b.store(b.binary("add", b.load(I32, counters[loop]), i32(1)), counters[loop])
            while loop:
                instance = b.binary("mul", instance, i32(4))
                instance = b.binary("add", instance, b.load(I32, counters[loop]))
                loop = loop.parent
            for site in [block, *[inst for inst in instructions if inst.type is I32]]:
                sites.append(site)
                if site is not block and site.callee in module.definitions():
                    b = Builder.before(site)
                    b.store(b.binary("add", instance, i32(len(sites) << 8)), caller)
                b = Builder.before(block.terminator)
                at = b.load(I32, cursor)
                b.store(b.binary("add", at, i32(12)), cursor)
                words = len(sites), instance, 0 if site is block else site, None
                emit(
                    b,
                    Op.BufferStore,
                    log,
                    b.binary("add", start, at),
                    None,
                    *words,
                    7,
                    overload=I32,
                )
    return sites


def check(module):
    """Returns the scopes that it has checked."""
    cx = dxpass.Context(module)
    facts = cx.get(uniformity, module)
    claims = {
        value: facts.scope_of(value)
        for function in module.definitions()
        for value in (*function.blocks, *function.instructions())
    }
    text = str(module)
    sites = add_logging(module, cx)
    arrays = {"Out": np.zeros(GROUP * GROUPS * ROOM, np.uint32), "In": np.zeros(1, np.uint32)}
    logs = run(module, arrays, GROUPS, wave_size=WAVE)["Out"].reshape(-1, ROOM)
    assert not logs[:, -3:].any()
    seen = defaultdict(list)
    for thread, log in enumerate(logs):
        records = log[: ROOM // 3 * 3].reshape(-1, 3)
        for number, instance, value in records[records[:, 0] > 0].tolist():
            site = sites[number - 1]
            if claims[site] in THREADS_IN:
                seen[site, instance, thread // THREADS_IN[claims[site]]].append(value)
    for (site, _, _), values in seen.items():
        complaint = f"%{site.name} is not uniform across the {claims[site].name}:\n{text}"
        assert len(set(values)) == 1, complaint
        assert site.type is I32 or len(values) == THREADS_IN[claims[site]], complaint
    return {claims[site] for site, _, _ in seen}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1 << 32), st.booleans())
def test_uniform_values_and_blocks_never_differ(seed, in_registers):
    module = random_shader(random.Random(seed))
    if in_registers:
        dxpass.PassManager("promote-locals").run(module)
    assert check(module)


def test_every_scope_is_put_to_the_test():
    body = """
  %group = GroupId.i32(0)
  %wave = WaveReadLaneFirst.i32(%t)
  %quad = QuadReadLaneAt.i32(%t, 1)
  %count = WaveGetLaneCount()
  %odd = trunc i32 %quad to i3
  %some = icmp eq i3 %odd, 1
  br i1 %some, label %then, label %end
then:
  %sum = WaveActiveOp.i32(%count, 0, 1)
  br label %end
end:
  %joined = phi i32 [%sum, %then], [0, %entry]"""
    assert check(shader(body, threads=(GROUP, 1, 1))) == set(THREADS_IN)


# Nothing here differs between lanes but for the control flow around it.
CONTROL_FLOW = """
  %local = alloca i32
  store i32 0, i32* %local
  %turns = and i32 %t, 1
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %turns
  br i1 %more, label %loop, label %after
after:
  %left = add i32 %next, 1
  %odd = icmp ne i32 %turns, 0
  br i1 %odd, label %then, label %end
then:
  store i32 1, i32* %local
  br label %end
end:
  %joined = phi i32 [1, %then], [2, %after]
  %stored = load i32, i32* %local"""


@pytest.mark.parametrize(
    ("owner", "method", "nothing", "wrong"),
    [
        (Control, "left", Fact(), "left"),
        (Control, "choices", [], "joined"),
        (Control, "add_local_writes", None, "stored"),
        (AcyclicFlow, "joins", [], "left|joined"),
    ],
)
def test_an_analysis_that_forgets_a_rule_is_caught(owner, method, nothing, wrong, monkeypatch):
    assert check(shader(CONTROL_FLOW, threads=(GROUP, 1, 1)))
    monkeypatch.setattr(owner, method, lambda *arguments: nothing)
    with pytest.raises(AssertionError, match=f"%({wrong}) is not uniform"):
        check(shader(CONTROL_FLOW, threads=(GROUP, 1, 1)))
