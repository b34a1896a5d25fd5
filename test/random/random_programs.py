"""Random compute shaders in clang's IR, with the results that they must give."""

from random import Random

import numpy as np
from random_values import I32, Expressions, Kind, Value

THREADS = 4
INPUT_WORDS = 7
RECORD = "%struct.Record"
RECORD_BYTES = 80
# Each field's type, offset, element and count, under clang 23's layout.
FIELDS = (
    ("i32", 0, "i32", 1),
    ("<3 x float>", 4, "float", 3),
    ("[6 x i32]", 16, "i32", 6),
    ("<5 x i32>", 40, "i32", 5),
    ("[5 x float]", 60, "float", 5),
)
STORED_AS = {"i32": np.uint32, "float": np.float32, "i64": np.uint64, "i16": np.uint16}
SHARED = Kind("i32", 5)
BUFFER = 'target("dx.RawBuffer", i8, 1, 0)'
POINTER = "@llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i8_1_0t.i32"
BIND = "@llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i8_1_0t"
BARRIER = "call void @llvm.dx.group.memory.barrier.with.group.sync()"
HEADER = f"""\
target datalayout = "e-m:e-ve-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
{RECORD} = type {{ {", ".join(field[0] for field in FIELDS)} }}
@static = internal global {RECORD} zeroinitializer
@shared = external hidden addrspace(3) global [{THREADS} x {SHARED}]
declare {BUFFER} {BIND}(i32, i32, i32, i32, ptr)
declare ptr {POINTER}({BUFFER}, i32)
declare i32 @llvm.dx.flattened.thread.id.in.group()
declare void @llvm.dx.group.memory.barrier.with.group.sync()
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
attributes #0 = {{ "hlsl.numthreads"="{THREADS},1,1" "hlsl.shader"="compute" }}
!llvm.module.flags = !{{!0}}
!0 = !{{i32 1, !"dx.nativelowprec", i32 1}}"""


class Program(Expressions):
    """`text` is the module. Register u0 holds `initial` before it runs, and `expected` after."""

    def __init__(self, seed, statements=14):
        super().__init__(Random(seed))
        self.functions, self.records = [], ["%a", "%b", "@static"]
        self.block, self.in_main = "entry", True
        self.words = THREADS * INPUT_WORDS
        self.shared = np.zeros((THREADS, SHARED.lanes), np.uint64)
        self.thread = Value("%thread", I32)
        self.scope.append(self.thread)
        with np.errstate(all="ignore"):
            self._main(statements)
            self.initial = np.array(
                [self.random.getrandbits(32) for _ in range(self.words)], np.uint32
            )
            self.expected = self.initial.copy()
            states = [self._start(thread) for thread in range(THREADS)]
            # Threads meet only in main's outermost statements, so taking turns there is enough.
            for step in self.steps:
                for state in states:
                    step(state)
        main = ["define void @main() #0 {", "entry:", *self.lines, "  ret void", "}"]
        self.text = "\n".join([HEADER, *self.declarations.values(), *self.functions, *main, ""])

    def _start(self, thread):
        records = {name: np.zeros(RECORD_BYTES, np.uint8) for name in self.records}
        return {"%thread": I32.wrap([thread]), **records}

    def _main(self, statements):
        self.lines += [
            *[f"  {name} = alloca {RECORD}" for name in ("%a", "%b")],
            f"  call void @llvm.memset.p0.i32(ptr %a, i8 0, i32 {RECORD_BYTES}, i1 false)",
            f"  store {RECORD} zeroinitializer, ptr %b",
            f"  %buffer = call {BUFFER} {BIND}(i32 0, i32 0, i32 1, i32 0, ptr null)",
            "  %thread = call i32 @llvm.dx.flattened.thread.id.in.group()",
        ]
        kind = Kind("i32", INPUT_WORDS)
        pointer, word = self._buffer_address(0, INPUT_WORDS)
        text = f"load {kind}, ptr {pointer}, align 4"
        self.define(kind, text, lambda at: self.initial[at[0] :][:INPUT_WORDS], word)
        for _ in range(statements):
            if self.random.random() < 0.08:
                self._exchange()
            self._statement(0)
            self._output(self.scope[-1])

    def _buffer_address(self, first, count):
        """A pointer to this thread's share of the words from `first` on, and that word's index."""
        own = self.binary("mul", self.thread, self.constant(I32, count))
        word = self.binary("add", own, self.constant(I32, first))
        offset, pointer = self.binary("shl", word, self.constant(I32, 2)), self.fresh("%p")
        self.lines.append(f"  {pointer} = call ptr {POINTER}({BUFFER} %buffer, {offset})")
        return pointer, word

    def _effect(self, line, step):
        self.lines.append(f"  {line}")
        self.steps.append(step)

    def _output(self, value):
        visible = list(self.scope)
        value = self.as_words(value)
        count = value.kind.lanes or 1
        pointer, word = self._buffer_address(self.words, count)
        self.words += THREADS * count

        def step(state):
            self.expected[state[word.name][0] :][:count] = self.lanes(state, value)

        self._effect(f"store {value}, ptr {pointer}, align 4", step)
        self.scope = visible

    def _statement(self, depth):
        simple = [self.random_expression] * 4 + [self._store, self._store, self._load, self._copy]
        if depth < 2 and self.random.random() < 0.3:
            self.random.choice((self._branch, self._branch, self._loop, self._call))(depth + 1)
        else:
            self.random.choice(simple)()

    def _nested(self, depth, kinds):
        """Some statements, then values of these kinds. Returns their steps and the values."""
        outer, visible, self.steps = self.steps, list(self.scope), []
        for _ in range(self.random.randrange(4)):
            self._statement(depth)
        if self.in_main and self.random.random() < 0.3:
            self._output(self.scope[-1])
        results = [self.pick(kind) for kind in kinds]
        steps, self.steps, self.scope = self.steps, outer, visible
        return steps, results

    def _run(self, state, steps, results, targets):
        for step in steps:
            step(state)
        return {target.name: self.lanes(state, value) for target, value in zip(targets, results)}

    def _enter(self, block):
        self.lines.append(f"{block}:")
        self.block = block

    def _new_values(self):
        return [
            Value(self.fresh("%v"), self.random_kind()) for _ in range(self.random.randint(1, 2))
        ]

    def _branch(self, depth):
        labels = [self.fresh("arm") for _ in range(self.random.choice((2, 2, 3)))]
        join, phis = self.fresh("join"), self._new_values()
        if len(labels) == 2:
            choice = self.random_condition(Kind(self.random_kind().element))
            self.lines.append(f"  br {choice}, label %{labels[1]}, label %{labels[0]}")
        else:
            choice = self.index_below(3)
            cases = f"i32 1, label %{labels[1]} i32 2, label %{labels[2]}"
            self.lines.append(f"  switch {choice}, label %{labels[0]} [ {cases} ]")
        arms, sources = [], []
        for label in labels:
            self._enter(label)
            arms.append(self._nested(depth, [phi.kind for phi in phis]))
            sources.append(self.block)
            self.lines.append(f"  br label %{join}")
        self._enter(join)
        for index, phi in enumerate(phis):
            pairs = [f"[ {arm[1][index].name}, %{source} ]" for arm, source in zip(arms, sources)]
            self.lines.append(f"  {phi.name} = phi {phi.kind} {', '.join(pairs)}")
        self.scope += phis
        self.steps.append(
            lambda state: state.update(self._run(state, *arms[self.lanes(state, choice)[0]], phis))
        )

    def _loop(self, depth):
        head, body, done = (self.fresh(name) for name in ("head", "body", "done"))
        counter, carried = Value(self.fresh("%i"), I32), self._new_values()
        trips, starts = self.index_below(4), [self.pick(value.kind) for value in carried]
        self.lines.append(f"  br label %{head}")
        before = self.block
        self._enter(head)
        phi_line = len(self.lines)
        self.lines.append(f"  %{head}.more = icmp ult {counter}, {trips.name}")
        self.lines.append(f"  br i1 %{head}.more, label %{body}, label %{done}")
        self._enter(body)
        self.scope += [counter, *carried]
        steps, results = self._nested(depth, [value.kind for value in carried])
        self.lines += [f"  %{head}.next = add {counter}, 1", f"  br label %{head}"]
        edges = [(counter, "0", f"%{head}.next")]
        edges += [(phi, start.name, end.name) for phi, start, end in zip(carried, starts, results)]
        self.lines[phi_line:phi_line] = [
            f"  {phi.name} = phi {phi.kind} [ {start}, %{before} ], [ {end}, %{self.block} ]"
            for phi, start, end in edges
        ]
        self._enter(done)

        def step(state):
            state.update(self._run(state, [], starts, carried))
            for trip in range(self.lanes(state, trips)[0]):
                state[counter.name] = I32.wrap([trip])
                state.update(self._run(state, steps, results, carried))
            state[counter.name] = self.lanes(state, trips)

        self.steps.append(step)

    def _call(self, depth):
        random, name = self.random, self.fresh("@f")
        parameters, result = self._new_values(), self._new_values()[0]
        arguments, record = (
            [self.pick(value.kind) for value in parameters],
            random.choice(self.records),
        )
        passing = random.choice(("ptr", f"ptr byval({RECORD})", ""))
        own = self.fresh("%r")
        outer = self.lines, self.scope, self.records, self.block, self.in_main
        self.lines, self.scope, self.block, self.in_main = [], list(parameters), "entry", False
        self.records = ["@static", own] if passing else ["@static"]
        steps, results = self._nested(depth, [result.kind])
        listed = ", ".join([*map(str, parameters), *[f"{passing} {own}"] * bool(passing)])
        attribute = random.choice(("alwaysinline", "noinline"))
        self.functions += [f"define hidden {result.kind} {name}({listed}) {attribute} {{", "entry:"]
        self.functions += [*self.lines, f"  ret {results[0]}", "}"]
        self.lines, self.scope, self.records, self.block, self.in_main = outer

        def step(state):
            state.update(self._run(state, [], arguments, parameters))
            state[own] = state[record] if passing == "ptr" else state[record].copy()
            state.update(self._run(state, steps, results, [result]))

        given = ", ".join([*map(str, arguments), *[f"{passing} {record}"] * bool(passing)])
        self._effect(f"{result.name} = call {result.kind} {name}({given})", step)
        self.scope.append(result)

    def _record(self):
        """A pointer to a record, which now and then is chosen as the shader runs."""
        first, second = self.random.choices(self.records, k=2)
        if self.random.random() < 0.9:
            return first
        condition, chosen = self.random_condition(I32), self.fresh("%r")

        def step(state):
            state[chosen] = state[first if state[condition.name][0] else second]

        self._effect(f"{chosen} = select {condition}, ptr {first}, ptr {second}", step)
        return chosen

    def _place(self):
        """Part of a record: its kind, a pointer to it, and a function that finds its lanes."""
        random, record, pointer = self.random, self._record(), self.fresh("%p")
        number = random.randrange(len(FIELDS))
        text, start, element, count = FIELDS[number]
        lanes = random.choice((0, 0, random.randint(1, count), count))
        kind = Kind(element, lanes if lanes > 1 else 0)
        if text == "[6 x i32]" and random.random() < 0.3:
            kind = random.choice((Kind("i64"), Kind("i16"), Kind("i16", 3)))
        size = kind.bits // 8 * (kind.lanes or 1)
        index = self.index_below((4 * count - size) // 4 + 1)
        if count > 1 and random.random() < 0.5:
            address = f"{RECORD}, ptr {record}, i32 0, i32 {number}, {index}"
        else:
            scaled = self.binary("mul", index, self.constant(I32, 4))
            offset = self.binary("add", scaled, self.constant(I32, start))
            if index in self.constants:
                offset = self.constant(I32, start + 4 * int(self.constants[index][0]))
            address = f"i8, ptr {record}, {offset}"
        self.lines.append(f"  {pointer} = getelementptr inbounds {address}")

        def find(state):
            first = start + 4 * int(self.lanes(state, index)[0])
            return state[record][first : first + size].view(STORED_AS[kind.element])

        return kind, pointer, find

    def _store(self):
        kind, pointer, find = self._place()
        value = self.pick(kind)

        def step(state):
            find(state)[:] = self.lanes(state, value)

        self._effect(f"store {value}, ptr {pointer}, align 4", step)

    def _load(self):
        kind, pointer, find = self._place()
        value = Value(self.fresh("%v"), kind)
        self._effect(
            f"{value.name} = load {kind}, ptr {pointer}, align 4",
            lambda state: state.update({value.name: kind.wrap(find(state))}),
        )
        self.scope.append(value)

    def _copy(self):
        target, source = self.random.choices(self.records, k=2)
        size = self.random.choice((RECORD_BYTES, 16, 24, 48))

        def step(state):
            state[target][:size] = state[source][:size]

        copy = f"call void @llvm.memcpy.p0.p0.i32(ptr {target}, ptr {source}, i32 {size}, i1 false)"
        self._effect(copy, step)
        self._load()

    def _exchange(self):
        """Each thread writes its own part of groupshared memory, then reads any thread's."""
        value, other = self.pick(SHARED), self.index_below(THREADS)
        mine, theirs = self.fresh("%p"), self.fresh("%p")
        for pointer, index in ((mine, self.thread), (theirs, other)):
            self.lines.append(
                f"  {pointer} = getelementptr {SHARED}, ptr addrspace(3) @shared, {index}"
            )

        def step(state):
            self.shared[state["%thread"][0]] = self.lanes(state, value)

        self._effect(f"store {value}, ptr addrspace(3) {mine}, align 4\n  {BARRIER}", step)
        text = f"load {SHARED}, ptr addrspace(3) {theirs}, align 4\n  {BARRIER}"
        self._output(self.define(SHARED, text, lambda index: self.shared[index[0]], other))
