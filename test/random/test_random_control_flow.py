"""The clean-up passes on arbitrary graphs of blocks, irreducible and unreachable ones included.

The executor takes only structured code, so a small interpreter here runs both versions.
"""

import operator
from random import Random

import pytest
from test_random_loops import PASSES
from test_random_programs import SEEDS

import dxpass

GRAPHS_PER_SEED = 10
TRACE_LENGTH = 30
VARIABLES = ("%a", "%b", "%c")
OPERATORS = {
    **{name: getattr(operator, name) for name in ("add", "sub", "mul", "xor", "eq", "ne")},
    **{"and": operator.and_, "or": operator.or_, "shl": operator.lshift},
    **{"ult": operator.lt, "ule": operator.le, "ugt": operator.gt, "uge": operator.ge},
    "select": lambda condition, if_true, if_false: if_true if condition else if_false,
    "zext": int,
}


def random_function(random, name, callee=""):
    count = random.randint(2, 9)
    lines = [f"define i32 {name}(i32 %x) {{"]
    for variable in VARIABLES:
        lines += [
            f"{variable} = alloca i32",
            f"store i32 {random.choice((0, 1, '%x'))}, ptr {variable}",
        ]
    lines.append("br label %b0")
    for n in range(count):
        first, second, third = (f"label %b{random.randrange(count)}" for _ in range(3))
        lines += [f"b{n}:", f"%p{n} = load i32, ptr {random.choice(VARIABLES)}"]
        lines.append(f"%q{n} = load i32, ptr {random.choice(VARIABLES)}")
        other = random.choice((0, 1, 2, f"%q{n}"))
        computed = f"{random.choice(('add', 'sub', 'xor', 'and', 'mul'))} i32 %p{n}, {other}"
        if callee and random.random() < 0.3:
            computed = f"call i32 {callee}(i32 %p{n})"
        lines.append(f"%r{n} = {computed}")
        lines += [f"store i32 %r{n}, ptr {random.choice(VARIABLES)}"] * random.randrange(2)
        lines += [f"call void @observe(i32 %r{n})"] * random.randrange(2)
        lines.append(
            f"%c{n} = icmp {random.choice(('eq', 'ult'))} i32 %q{n}, {random.randrange(3)}"
        )
        ends = [f"br i1 %c{n}, {first}, {second}"] * 3 + [f"br {first}", f"ret i32 %r{n}"]
        ends.append(f"switch i32 %p{n}, {first} [ i32 0, {second} i32 1, {third} ]")
        lines.append(random.choice(ends))
    return "\n".join([*lines, "}", ""])


def events(function, argument, steps):
    """Yields what is observed, until the function returns or `steps` runs out."""
    values = {function.args[0]: argument}
    previous, block = None, function.blocks[0]

    def read(value):
        return values.get(value, getattr(value, "value", None))

    for _ in steps:
        values |= {phi: read(phi.operands[phi.targets.index(previous)]) for phi in block.phis()}
        for inst in block.instructions()[len(block.phis()) :]:
            operands = [read(operand) for operand in inst.operands]
            if inst.opcode == "ret":
                return operands[0]
            if inst.opcode == "store":
                values[inst.operands[1]] = operands[0]
            elif inst.opcode == "load":
                # The only global is the flag of guarded breaks, which holds 0.
                values[inst] = operands[0] if inst.operands[0].opcode == "alloca" else 0
            elif inst.callee and inst.callee.blocks:
                if (result := (yield from events(inst.callee, operands[0], steps))) is None:
                    return None
                values[inst] = result
            elif inst.callee:
                yield operands[0]
            elif inst.targets:
                cases = dict(
                    zip(operands[1:] if inst.opcode == "switch" else [0], inst.targets[1:])
                )
                previous, block = (
                    block,
                    cases.get(operands[0] if operands else None, inst.targets[0]),
                )
            elif inst.opcode != "alloca":
                values[inst] = int(OPERATORS[inst.predicate or inst.opcode](*operands)) % 2**32
    return None


def trace(module, argument, steps):
    running = events(module.functions["main"], argument, iter(range(steps)))
    seen = []
    try:
        while len(seen) < TRACE_LENGTH:
            seen.append(next(running))
    except StopIteration as end:
        seen += [] if end.value is None else [("returned", end.value)]
    return seen


@pytest.mark.parametrize("seed", SEEDS)
def test_the_same_things_happen(seed):
    random = Random(seed)
    for _ in range(GRAPHS_PER_SEED):
        text = random_function(random, "@helper") + random_function(random, "@main", "@helper")
        text += "declare void @observe(i32)\n"
        before, after = dxpass.parse(text), dxpass.parse(text)
        passes = random.sample(["inline", "promote-locals", "simplify", "legalize-loops"], 4)
        passes += random.sample(PASSES, 8)
        dxpass.PassManager(",verify,".join([*passes, "simplify", "verify"])).run(after)
        for argument in (0, 1, 2):
            expected = trace(before, argument, 100)
            assert trace(after, argument, 900)[: len(expected)] == expected, text
