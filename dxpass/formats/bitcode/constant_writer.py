"""Numbers and writes constants."""

from collections.abc import Iterable, Sequence

from dxpass.formats.bitcode.bit_writer import BlockWriter
from dxpass.formats.bitcode.codes import (
    CASTS,
    WORD_MASK,
    BlockId,
    ConstantCode,
    FormatError,
    encode_signed,
)
from dxpass.formats.bitcode.type_writer import TypeTable
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    Undef,
    is_zero,
)
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Global
from dxpass.ir.types import DOUBLE, FLOAT, I8, I16, I32, I64, StructType, Type, scalar_bits
from dxpass.ir.values import Value

# Arrays and vectors of these hold their numbers in their own record.
_DATA_TYPES = (I8, I16, I32, I64, FLOAT, DOUBLE)


def write_constants(
    wanted: Iterable[Constant], ids: dict[Value, int], types: TypeTable
) -> BlockWriter:
    """Give the next ids to the constants that have none, and to their parts."""
    by_type: dict[Type, list[Constant]] = {}
    compound: list[Constant] = []
    for constant in dict.fromkeys(wanted):
        if constant not in ids:
            simple = not isinstance(constant, (ConstantAggregate, ConstantExpr))
            (by_type.setdefault(constant.type, []) if simple else compound).append(constant)
    block = BlockWriter(BlockId.CONSTANTS)
    current = None
    grouped = [constant for group in by_type.values() for constant in group]
    for constant in grouped + postorder(compound, _parts):
        if constant not in ids:
            if constant.type is not current:
                current = constant.type
                block.record(ConstantCode.SET_TYPE, [types[current]])
            block.record(*_record(constant, ids, types))
            ids[constant] = len(ids)
    return block


def _parts(constant: Constant) -> Sequence[Constant]:
    if isinstance(constant, ConstantExpr):
        return constant.operands
    if isinstance(constant, ConstantAggregate) and not _data(constant):
        return constant.elements
    return ()


def _data(aggregate: ConstantAggregate) -> list[int]:
    """The elements' bits, if the aggregate can be written as plain data."""
    if isinstance(aggregate.type, StructType) or aggregate.elements[0].type not in _DATA_TYPES:
        return []
    numbers = [
        element.bits if isinstance(element, ConstantFloat) else element.value
        for element in aggregate.elements
        if isinstance(element, (ConstantInt, ConstantFloat))
    ]
    return numbers if len(numbers) == len(aggregate.elements) else []


def _record(constant: Constant, ids: dict[Value, int], types: TypeTable) -> tuple[int, list[int]]:
    if is_zero(constant):
        return ConstantCode.NULL, []
    if isinstance(constant, ConstantInt):
        bits = scalar_bits(constant.type)
        if bits <= 64:
            return ConstantCode.INTEGER, [encode_signed(constant.signed)]
        words = [constant.value >> shift & WORD_MASK for shift in range(0, bits, 64)]
        return ConstantCode.WIDE_INTEGER, [encode_signed(w - (w >> 63 << 64)) for w in words]
    if isinstance(constant, ConstantFloat):
        return ConstantCode.FLOAT, [constant.bits]
    if isinstance(constant, Undef):
        return ConstantCode.UNDEF, []
    if isinstance(constant, ConstantAggregate):
        if data := _data(constant):
            is_string = constant.elements[0].type is I8 and not constant.type.lanes
            return ConstantCode.STRING if is_string else ConstantCode.DATA, data
        return ConstantCode.AGGREGATE, [ids[element] for element in constant.elements]
    if isinstance(constant, Global):
        raise FormatError(f"@{constant.name} is used, but is not in the module")
    assert isinstance(constant, ConstantExpr)
    typed = [number for part in constant.operands for number in (types[part.type], ids[part])]
    if constant.value_type is None:
        return ConstantCode.CAST, [CASTS.index(constant.opcode), *typed]
    code = ConstantCode.INBOUNDS_GEP if "inbounds" in constant.flags else ConstantCode.GEP
    return code, [types[constant.value_type], *typed]
