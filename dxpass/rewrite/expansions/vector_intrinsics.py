"""LLVM's reductions and matrix intrinsics. A matrix is a vector in column-major order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import chain

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.ir.constants import int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.types import FloatType, Type
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter
from dxpass.rewrite.expansions.float_intrinsics import extremum
from dxpass.rewrite.expansions.hlsl_expansions import reduce_bits
from dxpass.rewrite.expansions.intrinsic_rows import Row


def _by_opcode(opcode: str) -> Row:
    return Row("lane: I", lambda e, x: e.fold(opcode, e.lanes(x)))


def _by_function(kind: str, combine: Callable[..., Value]) -> Row:
    return Row(f"lane: {kind}", lambda e, x: e.fold(partial(combine, e), e.lanes(x)))


def _by_op(kind: str, op: OpInfo) -> Row:
    return _by_function(kind, lambda e, a, b: e.op(op, a, b))


def _from_start(opcode: str) -> Row:
    return Row("lane: lane F", lambda e, start, x: e.fold(opcode, chain([start], e.lanes(x))))


def _check_shape(e: Emitter, type: Type, rows: int, columns: int, element: Type) -> None:
    if not type.lanes or type.lanes != rows * columns or type.scalar is not element:
        raise error_at(
            e.source,
            f"{e.source.intrinsic} needs constant dimensions that fit its vectors: "
            f"{type} is no {rows}x{columns} matrix of {element}",
        )


def _transpose(e: Emitter, matrix: Value, *dimensions: Value) -> Value:
    rows, columns = (int_value(dimension) or 0 for dimension in dimensions)
    _check_shape(e, matrix.type, rows, columns, matrix.type.scalar)
    order = [column * rows + row for row in range(rows) for column in range(columns)]
    return e.shuffle(matrix, e.unspecified(matrix.type), order)


def _multiply(e: Emitter, left: Value, right: Value, *dimensions: Value) -> Value:
    rows, inner, columns = (int_value(dimension) or 0 for dimension in dimensions)
    element = left.type.scalar
    _check_shape(e, left.type, rows, inner, element)
    _check_shape(e, right.type, inner, columns, element)
    _check_shape(e, e.source.type, rows, columns, element)
    if rows * inner * columns > MAX_EXPANSION:
        raise error_at(e.source, f"this product takes over {MAX_EXPANSION} multiplications")
    a, b = list(e.lanes(left)), list(e.lanes(right))
    mad = Op.FMad if isinstance(element, FloatType) else Op.IMad
    return e.vector(
        [
            e.dot(a[row::rows], b[column * inner : (column + 1) * inner], mad)
            for column in range(columns)
            for row in range(rows)
        ]
    )


ROWS = {
    "llvm.vector.reduce.add": _by_opcode("add"),
    "llvm.vector.reduce.mul": _by_opcode("mul"),
    "llvm.vector.reduce.xor": _by_opcode("xor"),
    "llvm.vector.reduce.and": Row("lane: I", lambda e, x: reduce_bits(e, "and", x)),
    "llvm.vector.reduce.or": Row("lane: I", lambda e, x: reduce_bits(e, "or", x)),
    "llvm.vector.reduce.smax": _by_op("I", Op.IMax),
    "llvm.vector.reduce.smin": _by_op("I", Op.IMin),
    "llvm.vector.reduce.umax": _by_op("I", Op.UMax),
    "llvm.vector.reduce.umin": _by_op("I", Op.UMin),
    "llvm.vector.reduce.fmax": _by_op("F", Op.FMax),
    "llvm.vector.reduce.fmin": _by_op("F", Op.FMin),
    "llvm.vector.reduce.fmaximum": _by_function("F", extremum(Op.FMax)),
    "llvm.vector.reduce.fminimum": _by_function("F", extremum(Op.FMin)),
    "llvm.vector.reduce.fadd": _from_start("fadd"),
    "llvm.vector.reduce.fmul": _from_start("fmul"),
    "llvm.matrix.transpose": Row("N: N i32 i32", _transpose, mixes_lanes=True),
    "llvm.matrix.multiply": Row("N2: N N2 i32 i32 i32", _multiply, mixes_lanes=True),
}
