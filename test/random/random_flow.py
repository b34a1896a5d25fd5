"""Random control flow in the shapes that clang gives without optimization, with its results.

Every variable is an alloca, the buffer's handle travels through memory, and each call carries a
convergence token. The expected results come from the program's tree or graph, not from dxpass.
"""

from random import Random

LANES, VARIABLES, MASK = 8, 3, 2**32 - 1
BUFFER = 'target("dx.RawBuffer", i32, 1, 0)'
HEADER = f"""target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
%Buffer = type {{ {BUFFER} }}
@Data = internal global %Buffer poison
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare {BUFFER} @llvm.dx.resource.handlefrombinding(i32, i32, i32, i32, ptr)
declare ptr @llvm.dx.resource.getpointer({BUFFER}, i32)
declare i32 @llvm.dx.thread.id(i32)
declare i32 @llvm.dx.wave.reduce.usum.i32(i32) convergent
declare i32 @llvm.dx.wave.prefix.usum.i32(i32) convergent
declare i32 @llvm.dx.wave.readlane.first.i32(i32) convergent
define internal ptr @subscript(ptr %this, i32 %index) alwaysinline {{
  %this.addr = alloca ptr
  %index.addr = alloca i32
  store ptr %this, ptr %this.addr
  store i32 %index, ptr %index.addr
  %self = load ptr, ptr %this.addr
  %handle = load {BUFFER}, ptr %self
  %at = load i32, ptr %index.addr
  %element = call ptr @llvm.dx.resource.getpointer({BUFFER} %handle, i32 %at)
  ret ptr %element
}}"""
# What each lane gets from the values of the active lanes, and its place among them.
WAVE_OPERATIONS = {
    "reduce.usum": lambda values, place: sum(values),
    "prefix.usum": lambda values, place: sum(values[:place]),
    "readlane.first": lambda values, place: values[0],
}
ARITHMETIC = {"add": int.__add__, "sub": int.__sub__, "xor": int.__xor__, "mul": int.__mul__}


class Shader:
    """`text` is the module. Register u0 holds `initial` before it runs, and `expected` after.

    A subclass writes the function `@body`, which takes a pointer to each variable.
    """

    def __init__(self, seed):
        self.random, self.count = Random(seed), 0
        self.lines, self.allocas, self.functions = [], [], []
        self.initial = [self.random.getrandbits(8) for _ in range(LANES * VARIABLES)]
        self.lanes = [
            self.initial[at : at + VARIABLES] for at in range(0, len(self.initial), VARIABLES)
        ]
        self.function("@body", self.body)(list(range(LANES)))
        self.expected = [value for lane in self.lanes for value in lane]
        self.text = "\n".join([HEADER, *self.functions, *self._main(), ""])

    def fresh(self, prefix="%t"):
        self.count += 1
        return f"{prefix}{self.count}"

    def emit(self, text):
        name = self.fresh()
        self.lines.append(f"  {name} = {text}")
        return name

    def local(self, type="i32"):
        name = self.fresh("%local")
        self.allocas.append(f"  {name} = alloca {type}")
        return name

    def function(self, name, write_body):
        """Returns what `write_body` does: a function that runs it for a list of lanes."""
        outer, self.lines, self.allocas = (self.lines, self.allocas), [], []
        for n in range(VARIABLES):
            self.allocas += [f"  %v{n}.addr = alloca ptr", f"  store ptr %v{n}, ptr %v{n}.addr"]
        run = write_body()
        parameters = ", ".join(f"ptr %v{n}" for n in range(VARIABLES))
        self.functions += [f"define internal void {name}({parameters}) convergent {{"]
        self.functions += ["  %whole = call token @llvm.experimental.convergence.entry()"]
        self.functions += [
            *self.allocas,
            *self.lines,
            "  br label %return",
            "return:",
            "  ret void}",
        ]
        self.lines, self.allocas = outer
        return run

    def address(self, variable):
        return self.emit(f"load ptr, ptr %v{variable}.addr")

    def read(self, variable):
        return self.emit(f"load i32, ptr {self.address(variable)}")

    def write(self, variable, value):
        self.lines.append(f"  store i32 {value}, ptr {self.address(variable)}")

    def assignment(self):
        target, left, right = self.random.choices(range(VARIABLES), k=3)
        opcode, step = self.random.choice(list(ARITHMETIC)), self.random.randrange(1, 9)
        value = self.emit(f"{opcode} i32 {self.read(left)}, {self.read(right)}")
        self.write(target, self.emit(f"add i32 {value}, {step}"))

        def run(active):
            for lane in map(self.lanes.__getitem__, active):
                lane[target] = ARITHMETIC[opcode](lane[left], lane[right]) + step & MASK
            return active

        return run

    def condition(self):
        """An i1, kept in an i32 as a `bool` is, and its test. Some are constant once folded."""
        variable, bits = self.random.randrange(VARIABLES), self.random.choice((0, 1, 2, 3, 4, 6))
        predicate, slot = self.random.choice(("eq", "ne")), self.local()
        masked = self.emit(f"and i32 {self.read(variable)}, {bits}")
        truth = self.emit(f"icmp {predicate} i32 {masked}, 0")
        self.lines.append(f"  store i32 {self.emit(f'zext i1 {truth} to i32')}, ptr {slot}")
        value = self.emit(f"trunc i32 {self.emit(f'load i32, ptr {slot}')} to i1")
        return value, lambda lane: (self.lanes[lane][variable] & bits == 0) == (predicate == "eq")

    def _main(self):
        yield f'define void @main() convergent "hlsl.numthreads"="{LANES},1,1" "hlsl.shader"="compute" {{'
        yield "  %whole = call token @llvm.experimental.convergence.entry()"
        yield f"  %h = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)"
        yield f"  store {BUFFER} %h, ptr @Data"
        yield "  %thread = call i32 @llvm.dx.thread.id(i32 0)"
        yield f"  %first = mul i32 %thread, {VARIABLES}"
        for n in range(VARIABLES):
            yield f"  %v{n} = alloca i32\n  %at{n} = add i32 %first, {n}"
            yield f"  %p{n} = call ptr @subscript(ptr @Data, i32 %at{n})"
            yield f"  %in{n} = load i32, ptr %p{n}\n  store i32 %in{n}, ptr %v{n}"
        arguments = ", ".join(f"ptr %v{n}" for n in range(VARIABLES))
        yield f'  call void @body({arguments}) [ "convergencectrl"(token %whole) ]'
        for n in range(VARIABLES):
            yield f"  %out{n} = load i32, ptr %v{n}\n  store i32 %out{n}, ptr %p{n}"
        yield "  ret void\n}"


class WaveShader(Shader):
    """Nested branches, loops, calls, `break`, `continue` and `return` around wave operations.

    A statement runs for a list of active lanes, and returns those that go on to the next. A lane
    that jumps is added to its target's list, so lanes meet again as HLSL says they do.
    """

    def body(self, depth=0):
        returned = []
        run = self.statements(depth, "%whole", {"return": ("return", returned)}, least=2)

        def call(active):
            run(active)
            return active

        return call

    def statements(self, depth, token, jumps, least=0):
        steps = []
        for _ in range(self.random.randint(least, 3)):
            nested = (
                [self.branch, self.branch, self.loop, self.loop, self.call] if depth < 4 else []
            )
            make = self.random.choice([None, self.wave, self.wave, *nested])
            steps.append(make(depth + 1, token, jumps) if make else self.assignment())

        def run(active):
            for step in steps:
                active = step(active) if active else active
            return active

        return run

    def wave(self, depth, token, jumps):
        target, source = self.random.choices(range(VARIABLES), k=2)
        name = self.random.choice(list(WAVE_OPERATIONS))
        call = f"call i32 @llvm.dx.wave.{name}.i32(i32 {self.read(source)})"
        result = self.emit(f'{call} [ "convergencectrl"(token {token}) ]')
        self.write(target, self.emit(f"add i32 {self.read(target)}, {result}"))

        def run(active):
            values = [self.lanes[lane][source] for lane in active]
            for place, lane in enumerate(map(self.lanes.__getitem__, active)):
                lane[target] = lane[target] + WAVE_OPERATIONS[name](values, place) & MASK
            return active

        return run

    def branch(self, depth, token, jumps):
        labels, join = [self.fresh("then"), self.fresh("else")], self.fresh("join")
        value, test = self.condition()
        self.lines.append(f"  br i1 {value}, label %{labels[0]}, label %{labels[1]}")
        arms = []
        for label in labels:
            self.lines.append(f"{label}:")
            run = self.statements(depth, token, jumps)
            leaves = self.random.random() < (0.4 if len(jumps) > 1 else 0.1)
            target, waiting = self.random.choice(list(jumps.values())) if leaves else (join, None)
            self.lines.append(f"  br label %{target}")
            arms.append((run, waiting))
        self.lines.append(f"{join}:")

        def run_both(active):
            taken, staying = [lane for lane in active if test(lane)], []
            for (run, waiting), lanes in zip(arms, (taken, [x for x in active if x not in taken])):
                (staying if waiting is None else waiting).extend(run(lanes))
            return sorted(staying)

        return run_both

    def loop(self, depth, token, jumps):
        head, body, latch, done = map(self.fresh, ("head", "body", "latch", "done"))
        counter, variable = self.local(), self.random.randrange(VARIABLES)
        trips = self.emit(f"and i32 {self.read(variable)}, 3")
        self.lines += [f"  store i32 0, ptr {counter}", f"  br label %{head}", f"{head}:"]
        heart = "call token @llvm.experimental.convergence.loop()"
        turn = self.emit(f'{heart} [ "convergencectrl"(token {token}) ]')
        count = self.emit(f"load i32, ptr {counter}")
        more = self.emit(f"icmp ule i32 {count}, {trips}")
        self.lines += [f"  br i1 {more}, label %{body}, label %{done}", f"{body}:"]
        left, continuing = [], []
        inner = {**jumps, "break": (done, left), "continue": (latch, continuing)}
        run = self.statements(depth, turn, inner, least=1)
        self.lines += [f"  br label %{latch}", f"{latch}:"]
        self.lines.append(f"  store i32 {self.emit(f'add i32 {count}, 1')}, ptr {counter}")
        self.lines += [f"  br label %{head}", f"{done}:"]

        def repeat(active):
            last = {lane: self.lanes[lane][variable] & 3 for lane in active}
            left.clear()
            for trip in range(5):
                left.extend(lane for lane in active if trip > last[lane])
                continuing.clear()
                active = sorted(run([lane for lane in active if trip <= last[lane]]) + continuing)
            return sorted(left)

        return repeat

    def call(self, depth, token, jumps):
        name = self.fresh("@helper")
        run = self.function(name, lambda: self.body(depth))
        arguments = ", ".join(f"ptr {self.address(n)}" for n in range(VARIABLES))
        self.lines.append(f'  call void {name}({arguments}) [ "convergencectrl"(token {token}) ]')
        return run


class GotoShader(Shader):
    """An arbitrary graph of blocks, most often irreducible. Each block uses up some fuel."""

    FUEL = 25

    def body(self):
        count, fuel, blocks = self.random.randint(3, 8), self.local(), []
        self.lines.append(f"  store i32 {self.FUEL}, ptr {fuel}")
        start = self._jump(count)
        for n in range(count):
            self.lines.append(f"b{n}:")
            rest = self.emit(f"sub i32 {self.emit(f'load i32, ptr {fuel}')}, 1")
            self.lines.append(f"  store i32 {rest}, ptr {fuel}")
            spent = self.emit(f"icmp eq i32 {rest}, 0")
            self.lines += [f"  br i1 {spent}, label %return, label %work{n}", f"work{n}:"]
            blocks.append((self.assignment(), self._jump(count)))
        self.lines.append("never:")

        def run(active):
            for lane in active:
                choose = start
                for _ in range(self.FUEL - 1):
                    work, choose = blocks[choose(lane)]
                    work([lane])

        return run

    def _jump(self, count):
        """Ends a block. Returns a function that gives the number of a lane's next block."""
        targets = self.random.choices(range(count), k=4)
        if self.random.random() < 0.7:
            value, test = self.condition()
            self.lines.append(f"  br i1 {value}, label %b{targets[0]}, label %b{targets[1]}")
            return lambda lane: targets[0 if test(lane) else 1]
        variable, impossible = self.random.randrange(VARIABLES), self.fresh("impossible")
        cases = " ".join(f"i32 {n}, label %b{target}" for n, target in enumerate(targets))
        choice = self.emit(f"and i32 {self.read(variable)}, 3")
        self.lines += [f"  switch i32 {choice}, label %{impossible} [ {cases} ]"]
        self.lines += [f"{impossible}:", "  unreachable"]
        return lambda lane: targets[self.lanes[lane][variable] & 3]
