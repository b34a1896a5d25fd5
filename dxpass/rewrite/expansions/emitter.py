"""A builder for expansions: it writes arithmetic and DXIL operations on scalars or vectors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.calls import Op, OpInfo, emit, op_of
from dxpass.dxil.operations.precision import PRECISE, is_precise
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, ConstantExpr, const_int, const_number, constant_member
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import Module
from dxpass.ir.opcodes import FAST_MATH_FLAGS
from dxpass.ir.types import I8, I32, I64, IntType, StructType, Type, scalar_bits, shaped_like
from dxpass.ir.values import Value

# What an expansion gives: a value, the members of a struct, or nothing.
Result = Value | Sequence[Value] | None
OPERATION_WIDTHS = (16, 32, 64)
_SIGNED_OPS = (Op.IMax, Op.IMin, Op.FirstbitSHi)
_COMPARISONS = {Op.IMax: "sgt", Op.IMin: "slt", Op.UMax: "ugt", Op.UMin: "ult"}
_SIGNED_KIND = (0, const_int(I8, 0))


class Emitter(Builder):
    """Writes before `source`, the instruction being replaced, and with its fast-math flags.

    `operations` collects the calls of DXIL operations that it makes. With `split_follows`, it may
    leave vector operations for split-vectors where taking them apart here would be slower.
    """

    __slots__ = ("fast_math", "operations", "precise", "source", "split_follows", "target")

    def __init__(self, source: Instruction, target: Target, *, split_follows: bool = False) -> None:
        super().__init__(source.parent, source, source)
        self.split_follows = split_follows
        self.source = source
        self.target = target
        self.fast_math = tuple([flag for flag in source.flags if flag in FAST_MATH_FLAGS])
        self.precise = is_precise(source)
        if source.callee is not None and (self.module.typed_pointers or op_of(source)):
            # A DXIL operation carries no flags: it is fast unless marked.
            self.fast_math = () if self.precise else ("fast",)
        self.operations: list[tuple[OpInfo, Instruction]] = []

    def math(self, opcode: str, left: Value | float, right: Value | float) -> Value:
        """A binary instruction. Either operand may be a number."""
        if not isinstance(left, Value):
            assert isinstance(right, Value)
            left = const_number(right.type, left)
        return self.binary(opcode, left, right, self.fast_math if opcode[0] == "f" else ())

    def choose(self, condition: Value, if_true: Value | float, if_false: Value | float) -> Value:
        """A `select`. Numbers take the other choice's type, or else the source's."""
        types = [item.type for item in (if_true, if_false, self.source) if isinstance(item, Value)]
        first, second = (
            item if isinstance(item, Value) else const_number(types[0], item)
            for item in (if_true, if_false)
        )
        return self.select(condition, first, second)

    def convert(self, opcode: str, value: Value, element: Type) -> Value:
        """A cast of a scalar, or of each lane."""
        return self.cast(opcode, value, shaped_like(value.type, element))

    def lane(self, vector: Value, index: int) -> Value:
        if isinstance(vector, Constant) and not isinstance(vector, ConstantExpr):
            return constant_member(vector, index)
        return self.extract_element(vector, lane_index(self.module, index))

    def lanes(self, value: Value) -> Iterator[Value]:
        """Each lane, extracted when it is asked for. A scalar is its own only lane."""
        if not value.type.lanes:
            return iter([value])
        return (self.lane(value, index) for index in range(value.type.lanes))

    def insert_element(self, vector: Value, element: Value, index: Value | int) -> Instruction:
        lane = lane_index(self.module, index) if isinstance(index, int) else index
        return super().insert_element(vector, element, lane)

    def splat(self, value: Value, shape: Type) -> Value:
        if not shape.lanes:
            return value
        blank = self.unspecified(shaped_like(shape, value.type))
        first = self.insert_element(blank, value, 0)
        return self.shuffle(first, blank, [0] * shape.lanes)

    def op(self, op: OpInfo, *args: Value | float) -> Value:
        """Call an operation, also on vectors or integer widths that it has no overload for."""
        type = args[0].type if args and isinstance(args[0], Value) else I32
        if type.lanes and "<" not in op.overloads:
            return self.vector(self._each_lane(op, args))
        scalar = type.scalar
        if op in _COMPARISONS and scalar_bits(type) > 64 and isinstance(args[0], Value):
            return self.choose(self.compare(_COMPARISONS[op], args[0], args[1]), *args)
        if isinstance(scalar, IntType) and scalar.bits < 64 and "w" in op.overloads:
            is_native = scalar.bits in OPERATION_WIDTHS or (scalar.bits == 1 and op.allows([type]))
            if not is_native:
                return self.widened(op, *args)
        call = emit(self, op, *args)
        if self.precise:
            call.set_metadata(PRECISE, self.source.metadata.get(PRECISE) or md_tuple(1))
        self.operations.append((op, call))
        return call

    def members(self, op: OpInfo, *args: Value) -> list[Value]:
        """The members of an operation's struct result, each a vector if the arguments are."""
        results = self._each_lane(op, args)
        struct = results[0].type
        columns = [
            [self.extract_value(result, index) for result in results]
            for index in range(len(struct.parts))
        ]
        return [self.vector(column) if args[0].type.lanes else column[0] for column in columns]

    def widened(self, op: OpInfo, *args: Value | float) -> Value:
        """An integer operation, done in 32 or 64 bits to the same effect."""
        assert isinstance(args[0], Value)
        narrow = args[0].type
        wide = shaped_like(narrow, I32 if scalar_bits(narrow) < 32 else I64)
        spare = scalar_bits(wide) - scalar_bits(narrow)
        kinds = [parameter.type for parameter in op.parameters]
        signed = op in _SIGNED_OPS or ("sop" in op.positions and args[-1] in _SIGNED_KIND)
        extended = [
            self.resize(arg, wide, signed=signed)
            if kind == "$o" and isinstance(arg, Value)
            else arg
            for arg, kind in zip(args, kinds)
        ]
        result = self.op(op, *extended)
        if op in (Op.FirstbitHi, Op.FirstbitSHi):
            found = self.compare("ne", result, -1)
            return self.select(found, self.math("sub", result, spare), result)
        if op is Op.Bfrev:
            result = self.math("lshr", result, spare)
        if op.result == "$elt":
            return self.resize(result, narrow.scalar)
        return self.resize(result, narrow) if op.result == "$o" else result

    def dot(self, left: Sequence[Value], right: Sequence[Value], mad: OpInfo = Op.FMad) -> Value:
        """The dot product of two lists of scalars. `mad` tells floats and integers apart."""
        short = {2: Op.Dot2, 3: Op.Dot3, 4: Op.Dot4}.get(len(left))
        if mad is Op.FMad and short and short.allows([left[0].type]):
            return self.op(short, *left, *right)
        return self.sum_of_products(zip(left, right), mad)

    def sum_of_products(self, pairs: Iterator[tuple[Value, Value]], mad: OpInfo) -> Value:
        total = self.math("fmul" if mad is Op.FMad else "mul", *next(pairs))
        for a, b in pairs:
            total = self.op(mad, a, b, total)
        return total

    def fold(self, combine: str | Callable[[Value, Value], Value], items: Iterator[Value]) -> Value:
        """Combine values from left to right, by an opcode or a function."""
        total = next(items)
        for item in items:
            total = (
                self.math(combine, total, item)
                if isinstance(combine, str)
                else combine(total, item)
            )
        return total

    def finish(self, result: Result) -> None:
        """Put the result in the source's place."""
        source = self.source
        if isinstance(result, Value) and result.type is source.type:
            if isinstance(result, Instruction) and not result.name:
                result.name = source.name
            source.replace_uses_with(result)
        elif result is not None:
            self.replace_struct(result)
        source.erase()

    def replace_struct(self, result: Value | Sequence[Value]) -> None:
        """Send the source's uses to these members, or to a struct that has the same."""
        source = self.source
        assert isinstance(source.type, StructType)
        for user in [user for user in source.users if user.opcode == "extractvalue"]:
            if isinstance(result, Value):
                user.set_operands([result])
            else:
                user.replace_with(result[user.indices[0]])
        if source.users:
            whole: Value = self.unspecified(source.type)
            for index in range(len(source.type.fields)):
                member = (
                    self.extract_value(result, index)
                    if isinstance(result, Value)
                    else result[index]
                )
                whole = self.insert_value(whole, member, index)
            source.replace_uses_with(whole)

    def _each_lane(self, op: OpInfo, args: Sequence[Value | float]) -> list[Value]:
        assert isinstance(args[0], Value)

        def part(arg: Value | float, index: int) -> Value | float:
            return self.lane(arg, index) if isinstance(arg, Value) and arg.type.lanes else arg

        count = max(1, args[0].type.lanes)
        return [self.op(op, *[part(arg, index) for arg in args]) for index in range(count)]


def lane_index(module: Module, index: int) -> Constant:
    """LLVM numbers lanes in 64 bits, and DXC in 32."""
    return const_int(I32 if module.typed_pointers else I64, index)
