"""Moves between a value and the scalars that a resource operation takes or gives."""

from collections.abc import Sequence

from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, ConstantExpr, constant_member, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import DOUBLE, I32, I64, Type
from dxpass.ir.values import Value


def lanes_of(builder: Builder, value: Value) -> list[Value]:
    """A scalar alone, or a vector's elements, taken from where they were inserted if possible."""
    if not value.type.lanes:
        return [value]
    known: dict[int, Value] = {}
    while isinstance(value, Instruction) and value.opcode == "insertelement":
        lane = int_value(value.operands[2])
        if lane is None or lane in known:
            break
        known[lane] = value.operands[1]
        value = value.operands[0]
    for lane in range(value.type.lanes):
        if lane not in known:
            if isinstance(value, Constant) and not isinstance(value, ConstantExpr):
                known[lane] = constant_member(value, lane)
            else:
                known[lane] = builder.extract_element(value, lane)
    return [known[lane] for lane in range(value.type.lanes)]


def from_lanes(builder: Builder, lanes: Sequence[Value], type: Type) -> Value:
    return builder.vector(lanes) if type.lanes else lanes[0]


def forward_lanes(vector: Instruction) -> None:
    """Give the scalars of a vector from `from_lanes` to those who take only one of them."""
    inserts: list[Instruction] = []
    link: Value = vector
    while isinstance(link, Instruction):
        inserts.append(link)
        link = link.operands[0]
    for user in list(vector.users):
        lane = int_value(user.operands[1]) if user.opcode == "extractelement" else None
        if lane is not None and lane < len(inserts):
            user.replace_with(inserts[-1 - lane].operands[1])
    for insert in () if vector.users else inserts:
        insert.erase()


def split_into_words(builder: Builder, values: Sequence[Value]) -> list[Value]:
    """The low and high word of each 64-bit value."""
    words: list[Value] = []
    for value in values:
        if value.type is DOUBLE:
            pair = emit(builder, Op.SplitDouble, value)
            words += [builder.extract_value(pair, half) for half in (0, 1)]
        else:
            high = builder.binary("lshr", value, 32)
            words += [builder.resize(value, I32), builder.resize(high, I32)]
    return words


def join_words(builder: Builder, words: Sequence[Value], type: Type) -> list[Value]:
    values: list[Value] = []
    for low, high in zip(words[::2], words[1::2]):
        if type is DOUBLE:
            values.append(emit(builder, Op.MakeDouble, low, high))
        else:
            shifted = builder.binary("shl", builder.resize(high, I64), 32)
            values.append(builder.binary("or", builder.resize(low, I64), shifted))
    return values
