"""Random expressions, each as a line of modern IR and as a NumPy computation.

Nothing here uses dxpass. A thread's state maps each value's name to an array of its lanes:
`uint64` for an integer of any width.
"""

import operator
import struct
from typing import NamedTuple

import numpy as np

FLOATS = {"half": np.float16, "float": np.float32, "double": np.float64}
ELEMENTS = ("i32", "i32", "i32", "float", "float", "i16", "i64", "half", "double", "i8", "i1")
LENGTHS = (0, 0, 0, 0, 2, 3, 4, 5, 7, 17)


class Kind(NamedTuple):
    """`lanes` is 0 for a scalar."""

    element: str
    lanes: int = 0

    def __str__(self):
        return f"<{self.lanes} x {self.element}>" if self.lanes else self.element

    @property
    def is_float(self):
        return self.element in FLOATS

    @property
    def bits(self):
        return np.finfo(FLOATS[self.element]).bits if self.is_float else int(self.element[1:])

    @property
    def suffix(self):
        return (f"v{self.lanes}" if self.lanes else "") + f"{'if'[self.is_float]}{self.bits}"

    def of(self, element):
        return Kind(element, self.lanes)

    def wrap(self, numbers):
        if self.is_float:
            return np.array(numbers, FLOATS[self.element])
        return np.array([int(number) % (1 << self.bits) for number in numbers], np.uint64)

    def read(self, lanes, signed):
        """Python numbers, which never overflow."""
        numbers = lanes.tolist()
        return [n - (n >> self.bits - 1 << self.bits) for n in numbers] if signed else numbers


I32 = Kind("i32")


class Value(NamedTuple):
    """A constant's name is its text."""

    name: str
    kind: Kind

    def __str__(self):
        return f"{self.kind} {self.name}"


def _quotient(a, b):
    return abs(a) // b * (-1 if a < 0 else 1)


# Each with whether it reads its operands as signed. Divisors are positive, and shifts in range.
INTEGER_OPERATORS = {
    **{name: (getattr(operator, name), False) for name in ("add", "sub", "mul", "xor")},
    **{"and": (operator.and_, False), "or": (operator.or_, False), "shl": (operator.lshift, False)},
    **{"lshr": (operator.rshift, False), "ashr": (operator.rshift, True)},
    **{"udiv": (operator.floordiv, False), "urem": (operator.mod, False)},
    **{"sdiv": (_quotient, True), "srem": (lambda a, b: a - b * _quotient(a, b), True)},
}
FLOAT_OPERATORS = {"fadd": np.add, "fsub": np.subtract, "fmul": np.multiply}
INTEGER_INTRINSICS = {
    **{"smax": (max, 2, True), "smin": (min, 2, True), "umax": (max, 2, False)},
    **{"umin": (min, 2, False), "ctpop": (int.bit_count, 1, False)},
}
FLOAT_INTRINSICS = {"fabs": np.abs, "floor": np.floor, "ceil": np.ceil, "trunc": np.trunc}
RELATIONS = ("eq", "ne", "lt", "le", "gt", "ge")


class Expressions:
    """`lines` and `steps` grow together. `scope` holds the values that dominate this point."""

    def __init__(self, random):
        self.random = random
        self.lines, self.steps, self.scope = [], [], []
        self.constants, self.declarations = {}, {}
        self.count = 0

    def fresh(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def define(self, kind, text, compute, *operands):
        """`compute` takes the operands' lanes."""
        value = Value(self.fresh("%v"), kind)
        self.lines.append(f"  {value.name} = {text}")

        def step(state):
            state[value.name] = kind.wrap(compute(*[self.lanes(state, item) for item in operands]))

        self.steps.append(step)
        self.scope.append(value)
        return value

    def lanes(self, state, value):
        return self.constants[value] if value in self.constants else state[value.name]

    def constant(self, kind, *numbers):
        lanes = kind.wrap(list(numbers) * ((kind.lanes or 1) // len(numbers)))
        texts = [_spelled(kind, lane) for lane in lanes]
        listed = ", ".join(f"{kind.element} {text}" for text in texts)
        value = Value(f"<{listed}>" if kind.lanes else texts[0], kind)
        self.constants[value] = lanes
        return value

    def random_kind(self):
        if self.random.random() < 0.6:
            return self.random.choice(self.scope[-8:]).kind
        return Kind(self.random.choice(ELEMENTS), self.random.choice(LENGTHS))

    def pick(self, kind):
        """A value of this kind: a constant, a recent one, or one converted from another kind."""
        random = self.random
        if random.random() < 0.25:
            pool = (0, 1, -1, 2, 3, 8, 255, random.randrange(-99, 99))
            pool += (0.5, -1.25) if kind.is_float else (random.getrandbits(64), 1 << kind.bits - 1)
            return self.constant(kind, *random.choices(pool, k=random.choice((1, kind.lanes or 1))))
        fitting = [value for value in self.scope if value.kind == kind]
        if fitting and random.random() < 0.85:
            return random.choice(fitting[-4:])
        return self.convert(self.reshape(random.choice(self.scope[-12:]), kind.lanes), kind.element)

    def index_below(self, count):
        if self.random.random() < 0.5:
            return self.constant(I32, self.random.randrange(count))
        return self.binary("urem", self.pick(I32), self.constant(I32, count))

    def binary(self, opcode, a, b):
        kind, text = a.kind, f"{opcode} {a}, {b.name}"
        if kind.is_float:
            return self.define(kind, text, FLOAT_OPERATORS[opcode], a, b)
        return self._lanewise(kind, text, *INTEGER_OPERATORS[opcode], a, b)

    def _lanewise(self, kind, text, function, signed, *operands):
        def compute(*arrays):
            return list(map(function, *[operands[0].kind.read(x, signed) for x in arrays]))

        return self.define(kind, text, compute, *operands)

    def compare(self, predicate, a, b):
        kind, relation = a.kind.of("i1"), getattr(operator, predicate[-2:])
        if not a.kind.is_float:
            text = f"icmp {predicate} {a}, {b.name}"
            return self._lanewise(kind, text, relation, predicate[0] == "s", a, b)

        def compute(x, y):
            return np.where(np.isnan(x) | np.isnan(y), predicate[0] == "u", relation(x, y))

        return self.define(kind, f"fcmp {predicate} {a}, {b.name}", compute, a, b)

    def select(self, condition, a, b):
        return self.define(a.kind, f"select {condition}, {a}, {b}", np.where, condition, a, b)

    def bounded(self, value, limit=100):
        """A float, or 1 in place of one that is large or NaN."""
        size = self.intrinsic("fabs", value)
        is_small = self.compare("olt", size, self.constant(value.kind, limit))
        return self.select(is_small, value, self.constant(value.kind, 1))

    def convert(self, value, element):
        source, kind = value.kind, value.kind.of(element)
        signed = self.random.random() < 0.5
        if source == kind:
            return value
        if source.is_float and kind.is_float:
            opcode = "fpext" if kind.bits > source.bits else "fptrunc"
            return self.define(kind, f"{opcode} {value} to {kind}", lambda x: x, value)
        if source.is_float:
            value, whole = self.bounded(value), kind.of("i32")
            value = self.define(whole, f"fptosi {value} to {whole}", np.trunc, value)
            return self.convert(value, element)
        if kind.is_float and source.bits > 16:
            return self.convert(self.convert(value, self.random.choice(("i8", "i16"))), element)
        if kind.is_float:
            opcode = "sitofp" if signed else "uitofp"
        else:
            opcode = "trunc" if kind.bits < source.bits else "sext" if signed else "zext"
        return self._lanewise(kind, f"{opcode} {value} to {kind}", int, signed, value)

    def reshape(self, value, lanes):
        source, kind = value.kind, Kind(value.kind.element, lanes)
        if source == kind:
            return value
        if not lanes:
            index = self.index_below(source.lanes)
            return self.define(
                kind, f"extractelement {value}, {index}", operator.getitem, value, index
            )
        if not source.lanes:
            return self.insert(self.constant(kind, *range(lanes)), value)
        return self.shuffle(value, value, lanes)

    def insert(self, vector, element):
        index = self.index_below(vector.kind.lanes)

        def compute(lanes, new, at):
            return np.where(np.arange(len(lanes)) == at, new, lanes)

        text = f"insertelement {vector}, {element}, {index}"
        return self.define(vector.kind, text, compute, vector, element, index)

    def shuffle(self, a, b, lanes):
        picks = self.random.choices(range(2 * a.kind.lanes), k=lanes)
        text = f"shufflevector {a}, {b}, {self.constant(Kind('i32', lanes), *picks)}"
        return self.define(Kind(a.kind.element, lanes), text, lambda *x: np.hstack(x)[picks], a, b)

    def call_text(self, name, result, *operands):
        kinds = ", ".join(str(operand.kind) for operand in operands)
        self.declarations[name] = f"declare {result} @{name}({kinds})"
        return f"call {result} @{name}({', '.join(map(str, operands))})"

    def intrinsic(self, name, *operands):
        kind = operands[0].kind
        text = self.call_text(f"llvm.{name}.{kind.suffix}", kind, *operands)
        if kind.is_float:
            return self.define(kind, text, FLOAT_INTRINSICS[name], *operands)
        function, _, signed = INTEGER_INTRINSICS[name]
        return self._lanewise(kind, text, function, signed, *operands)

    def random_binary(self, kind):
        random, a, b = self.random, self.pick(kind), self.pick(kind)
        if kind.is_float:
            return self.binary(random.choice(list(FLOAT_OPERATORS)), a, b)
        opcode = random.choice(("and", "or", "xor") if kind.bits == 1 else list(INTEGER_OPERATORS))
        if opcode in ("shl", "lshr", "ashr"):
            b = self.binary("and", b, self.constant(kind, kind.bits - 1))
        elif opcode[1:] in ("div", "rem"):
            b = self.binary(
                "add", self.binary("and", b, self.constant(kind, 15)), self.constant(kind, 1)
            )
        return self.binary(opcode, a, b)

    def random_condition(self, kind):
        relation = self.random.choice(RELATIONS)
        prefixes = "ou" if kind.is_float else [""] if relation in ("eq", "ne") else "su"
        return self.compare(
            self.random.choice(prefixes) + relation, self.pick(kind), self.pick(kind)
        )

    def random_select(self, kind):
        shape = Kind(self.random_kind().element, self.random.choice((0, kind.lanes)))
        return self.select(self.random_condition(shape), self.pick(kind), self.pick(kind))

    def random_intrinsic(self, kind):
        if kind.is_float:
            name = "fabs" if kind.bits == 64 else self.random.choice(list(FLOAT_INTRINSICS))
            return self.intrinsic(name, self.pick(kind))
        if kind.bits < 16:
            return self.random_binary(kind)
        name = self.random.choice(list(INTEGER_INTRINSICS))
        return self.intrinsic(name, *[self.pick(kind) for _ in range(INTEGER_INTRINSICS[name][1])])

    def random_rearrangement(self, kind):
        if not kind.lanes:
            vector = self.pick(Kind("i32", self.random.choice((3, 5, 17))))
            text = self.call_text(f"llvm.vector.reduce.add.{vector.kind.suffix}", I32, vector)
            return self.define(I32, text, lambda lanes: [sum(lanes.tolist())], vector)
        if self.random.random() < 0.5:
            return self.insert(self.pick(kind), self.pick(Kind(kind.element)))
        return self.shuffle(self.pick(kind), self.pick(kind), self.random.choice(LENGTHS[4:]))

    def random_expression(self):
        makers = [self.random_binary] * 4 + [self.random_select, self.random_intrinsic]
        return self.random.choice([*makers, self.random_rearrangement])(self.random_kind())

    def as_words(self, value):
        """`i32` lanes that depend on the value, but on neither a NaN's bits nor a zero's sign."""
        kind, words = value.kind, value.kind.of("i32")
        if kind.is_float:
            value = self.bounded(self.convert(value, "float"), 2.0**100)
            value = self.binary("fadd", value, self.constant(value.kind, 0))
            text = f"bitcast {value} to {words}"
            return self.define(words, text, lambda lanes: lanes.view(np.uint32), value)
        if kind.bits == 64:
            value = self.binary("xor", value, self.binary("lshr", value, self.constant(kind, 32)))
        return self.convert(value, "i32")


def _spelled(kind, lane):
    if kind.element == "half":
        return f"0xH{int(lane.view(np.uint16)):04X}"
    if kind.is_float:
        return "0x" + struct.pack(">d", lane).hex().upper()
    return ("false", "true")[lane] if kind.bits == 1 else str(kind.read(lane[None], True)[0])
