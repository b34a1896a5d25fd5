"""Random programs of the kind that the optimizer works on, with their results.

They have counted loops with hints and early exits, local, static and constant arrays, and deep
expressions with many constants and repeats. Floats hold small whole numbers, so that every order
of operations gives the same result.
"""

import operator

from random_flow import MASK, VARIABLES, Shader

LENGTH = 4
ARRAY = f"[{LENGTH} x i32]"
CONSTANTS = (0, 1, 1, 2, 3, 4, 7, 8, 12, 15, 16, 31, 255, 2**31 - 1, 2**31, MASK - 1, MASK)
HINTS = ("", "", "", 'full"', 'disable"', 'count", i32 2')


def signed(number):
    return number - (number >> 31 << 32)


BINARY = {
    **{"add": operator.add, "sub": operator.sub, "mul": operator.mul},
    **{"and": operator.and_, "or": operator.or_, "xor": operator.xor},
}
# These take a constant from 1 to 31.
BY_CONSTANT = {
    **{"shl": operator.lshift, "lshr": operator.rshift},
    **{"udiv": operator.floordiv, "urem": operator.mod},
    "ashr": lambda a, b: signed(a) >> b,
    "sdiv": lambda a, b: int(signed(a) / b),
    "srem": lambda a, b: signed(a) - b * int(signed(a) / b),
}
EXTREMES = {
    **{"umin": min, "umax": max},
    "smin": lambda a, b: min(a, b, key=signed),
    "smax": lambda a, b: max(a, b, key=signed),
}
PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")


class LoopShader(Shader):
    """An expression is its operand's text and a function of one thread's memory, which is a dict.

    A statement is a function of that memory too. It returns "break" or "continue" to jump.
    """

    def body(self):
        table = [self.random.choice(CONSTANTS) for _ in range(LENGTH)]
        contents = ", ".join(f"i32 {number}" for number in table)
        self.functions += [f"@table = internal constant {ARRAY} [{contents}]"]
        self.functions += [f"@static = internal global {ARRAY} zeroinitializer"]
        self.functions += [f"declare i32 @llvm.{name}.i32(i32, i32)" for name in EXTREMES]
        self.arrays = ["@static", self.local(ARRAY), self.local(ARRAY)]
        self.counters, self.seen = [], []
        fill = [self.store(array, self.number(n), 0) for array in self.arrays[1:] for n in range(4)]
        run = self.sequence([*fill, self.statements(0, None), self.statements(0, None)])
        result = self.assign(2)

        def run_lanes(active):
            for lane in map(self.lanes.__getitem__, active):
                memory = {array: [0] * LENGTH for array in self.arrays}
                memory |= {"@table": table, "variables": lane}
                run(memory)
                result(memory)

        return run_lanes

    def number(self, value=None):
        value = self.random.choice(CONSTANTS) if value is None else value
        return str(signed(value)), lambda memory: value

    def leaf(self):
        kind = self.random.choice(("number", "variable", "variable", "counter", "counter"))
        if kind == "number":
            return self.number()
        if kind == "counter" and self.counters:
            counter = self.random.choice(self.counters)
            return self.emit(f"load i32, ptr {counter}"), lambda memory: memory[counter]
        variable = self.random.randrange(VARIABLES)
        return self.read(variable), lambda memory: memory["variables"][variable]

    def expression(self, depth):
        """At times it repeats the choices of an earlier one."""
        if depth <= 0:
            return self.leaf()
        if self.random.random() < 0.7 or not self.seen:
            self.seen.append(self.random.getrandbits(32))
        outer, seed = self.random, self.random.choice(self.seen[-3:])
        self.random = type(outer)(seed)
        kinds = [self.binary] * 3 + [self.by_constant, self.masked, self.element, self.element]
        kinds += [self.select, self.extreme, self.truth, self.through_floats]
        made = self.random.choice(kinds)(depth - 1)
        self.random = outer
        return made

    def operand(self, depth):
        return self.expression(self.random.randint(0, depth))

    def apply(self, text, function, *operands):
        name = self.emit(text.format(*[operand for operand, _ in operands]))
        return name, lambda memory: function(*[value(memory) for _, value in operands]) & MASK

    def binary(self, depth):
        opcode = self.random.choice(list(BINARY))
        operands = self.expression(depth), self.operand(depth)
        return self.apply(f"{opcode} i32 {{}}, {{}}", BINARY[opcode], *operands)

    def by_constant(self, depth):
        opcode = self.random.choice(list(BY_CONSTANT))
        operands = self.expression(depth), self.number(self.random.choice((1, 2, 3, 4, 8, 31)))
        return self.apply(f"{opcode} i32 {{}}, {{}}", BY_CONSTANT[opcode], *operands)

    def masked(self, depth, mask=None):
        return self.apply("and i32 {}, {}", operator.and_, self.operand(depth), self.number(mask))

    def extreme(self, depth):
        name = self.random.choice(list(EXTREMES))
        text = f"call i32 @llvm.{name}.i32(i32 {{}}, i32 {{}})"
        return self.apply(text, EXTREMES[name], self.operand(depth), self.operand(depth))

    def test(self, depth):
        if depth > 0 and self.random.random() < 0.3:
            opcode = self.random.choice(("and", "or", "xor"))
            tests = self.test(depth - 1), self.test(depth - 1)
            return self.apply(f"{opcode} i1 {{}}, {{}}", BINARY[opcode], *tests)
        predicate = self.random.choice(PREDICATES)
        view, holds = signed if predicate[0] == "s" else int, getattr(operator, predicate[-2:])
        operands = self.operand(depth), self.random.choice((self.number, self.leaf))()
        text = f"icmp {predicate} i32 {{}}, {{}}"
        return self.apply(text, lambda a, b: holds(view(a), view(b)), *operands)

    def truth(self, depth):
        return self.apply("zext i1 {} to i32", int, self.test(depth))

    def select(self, depth):
        operands = self.test(depth), self.operand(depth), self.operand(depth)
        return self.apply("select i1 {}, i32 {}, i32 {}", lambda c, a, b: a if c else b, *operands)

    def through_floats(self, depth):
        pool = [self.apply("uitofp i32 {} to float", int, self.masked(depth, 3)) for _ in range(3)]
        pool += [(f"{n}.0", lambda memory, n=n: n) for n in (0, 1, 2, 3)]

        def tree(height):
            if not height:
                return self.random.choice(pool)
            opcode = self.random.choice(("add", "sub", "mul"))
            operands = tree(height - 1), tree(self.random.randrange(height))
            return self.apply(f"f{opcode} fast float {{}}, {{}}", BINARY[opcode], *operands)

        results = [self.apply("fptosi float {} to i32", int, tree(3)) for _ in range(2)]
        return self.apply("xor i32 {}, {}", operator.xor, *results)

    def address_in(self, array, index):
        return self.emit(f"getelementptr {ARRAY}, ptr {array}, i32 0, i32 {index}")

    def element(self, depth):
        array = self.random.choice([*self.arrays, "@table"])
        index, position = self.masked(depth, LENGTH - 1)
        name = self.emit(f"load i32, ptr {self.address_in(array, index)}")
        return name, lambda memory: memory[array][position(memory)]

    def store(self, array, index, depth):
        text, value = self.expression(depth) if self.random.random() < 0.5 else self.number()
        self.lines.append(f"  store i32 {text}, ptr {self.address_in(array, index[0])}")
        return lambda memory: memory[array].__setitem__(index[1](memory), value(memory))

    def assign(self, depth):
        """The old value goes into the new, so that little of the program is dead."""
        target, (text, value) = self.random.randrange(VARIABLES), self.expression(depth)
        self.write(target, self.emit(f"add i32 {self.read(target)}, {text}"))

        def run(memory):
            memory["variables"][target] = memory["variables"][target] + value(memory) & MASK

        return run

    @staticmethod
    def sequence(steps):
        return lambda memory: next(filter(None, (step(memory) for step in steps)), None)

    def statements(self, depth, jumps):
        kinds = [
            lambda: self.assign(self.random.randint(0, 3)),
            lambda: self.assign(self.random.randint(0, 3)),
            lambda: self.store(self.random.choice(self.arrays), self.masked(1, LENGTH - 1), 1),
        ]
        if depth < 2:
            kinds += [lambda: self.branch(depth + 1, jumps), lambda: self.loop(depth + 1)]
        return self.sequence(
            [self.random.choice(kinds)() for _ in range(self.random.randint(1, 3))]
        )

    def branch(self, depth, jumps):
        labels, join = [self.fresh("then"), self.fresh("else")], self.fresh("join")
        text, holds = self.test(1)
        self.lines.append(f"  br i1 {text}, label %{labels[0]}, label %{labels[1]}")
        arms = []
        for label in labels:
            self.lines.append(f"{label}:")
            steps = [self.statements(depth, jumps)] if self.random.random() < 0.7 else []
            jump = self.random.choice([None, None, *jumps]) if jumps else None
            self.lines.append(f"  br label %{jumps[jump] if jump else join}")
            arms.append(self.sequence([*steps, lambda memory, jump=jump: jump]))
        self.lines.append(f"{join}:")
        return lambda memory: arms[not holds(memory)](memory)

    def loop(self, depth):
        head, body, latch, done = map(self.fresh, ("head", "body", "latch", "done"))
        counter, start, step = self.local(), self.random.randrange(2), self.random.choice((1, 1, 2))
        is_counted = self.random.random() < 0.7
        text, bound = self.number(self.random.randrange(5)) if is_counted else self.masked(0, 3)
        self.lines += [f"  store i32 {start}, ptr {counter}", f"  br label %{head}", f"{head}:"]
        count = self.emit(f"load i32, ptr {counter}")
        more = self.emit(f"icmp {self.random.choice('su')}lt i32 {count}, {text}")
        self.lines += [f"  br i1 {more}, label %{body}, label %{done}", f"{body}:"]
        self.counters.append(counter)
        run = self.statements(depth, {"break": done, "continue": latch})
        self.counters.pop()
        self.lines += [f"  br label %{latch}", f"{latch}:"]
        self.lines.append(f"  store i32 {self.emit(f'add i32 {count}, {step}')}, ptr {counter}")
        self.lines += [f"  br label %{head}{self.hint()}", f"{done}:"]

        def repeat(memory):
            for memory[counter] in range(start, bound(memory), step):  # noqa: B020
                if run(memory) == "break":
                    break

        return repeat

    def hint(self):
        hint, node = self.random.choice(HINTS), self.fresh("!")
        self.functions += [f'{node} = distinct !{{{node}, !{{!"llvm.loop.unroll.{hint}}}}}'] * bool(
            hint
        )
        return f", !llvm.loop {node}" if hint else ""
