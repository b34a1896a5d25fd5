"""The integer intrinsics that LLVM's optimizer forms from other code, at any width."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.ir.constants import ConstantInt, const_number
from dxpass.ir.diagnostics import error_at
from dxpass.ir.types import I32, scalar_bits
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter, Result
from dxpass.rewrite.expansions.hlsl_expansions import magnitude
from dxpass.rewrite.expansions.intrinsic_rows import Row

# Gives the wrapped result, and whether it overflowed.
_Checked = Callable[[Emitter, Value, Value], Sequence[Value]]


def _count_zeros(op: OpInfo) -> Row:
    def lower(e: Emitter, x: Value, _: Value) -> Value:
        # The operation gives -1 for zero, which as unsigned is above every count.
        return e.resize(e.op(Op.UMin, e.op(op, x), scalar_bits(x.type)), x.type)

    return Row("I: I i1", lower)


def _swap_bytes(e: Emitter, x: Value) -> Value:
    bits = scalar_bits(x.type)
    if bits % 16:
        raise error_at(e.source, f"llvm.bswap needs an even number of bytes, not {x.type}")

    def moved(start: int) -> Value:
        distance = bits - 8 - 2 * start
        shifted = e.math("shl" if distance > 0 else "lshr", x, abs(distance))
        return (
            shifted if start in (0, bits - 8) else e.math("and", shifted, 255 << start + distance)
        )

    return e.fold("or", map(moved, range(0, bits, 8)))


def _funnel_shift(*, left: bool) -> Row:
    def lower(e: Emitter, high: Value, low: Value, amount: Value) -> Value:
        bits = scalar_bits(high.type)
        if isinstance(amount, ConstantInt) or bits == 1:
            count = amount.value % bits if isinstance(amount, ConstantInt) else 0
            if not count:
                return high if left else low
            up = count if left else bits - count
            return e.math("or", e.math("shl", high, up), e.math("lshr", low, bits - up))
        is_power_of_two = bits & bits - 1 == 0
        near = e.math("and", amount, bits - 1) if is_power_of_two else e.math("urem", amount, bits)
        # The other half moves in two steps, because a shift by the full width is undefined.
        far = e.math("sub", bits - 1, near)
        if left:
            upper, lower = e.math("shl", high, near), e.math("lshr", e.math("lshr", low, 1), far)
        else:
            upper, lower = e.math("shl", e.math("shl", high, 1), far), e.math("lshr", low, near)
        return e.math("or", upper, lower)

    return Row("I: I I I", lower)


def _unsigned_add(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
    total = e.math("add", a, b)
    return total, e.compare("ult", total, a)


def _unsigned_sub(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
    return e.math("sub", a, b), e.compare("ult", a, b)


def _signed_add(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
    total = e.math("add", a, b)
    return total, e.math("xor", e.compare("slt", total, a), e.compare("slt", b, 0))


def _signed_sub(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
    rest = e.math("sub", a, b)
    return rest, e.math("xor", e.compare("slt", rest, a), e.compare("sgt", b, 0))


def _unsigned_mul(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
    most = e.math("udiv", -1, e.op(Op.UMax, a, 1))
    return e.math("mul", a, b), e.compare("ugt", b, most)


def _signed_mul(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
    limit = _signed_limit(e, e.math("xor", a, b))
    most = e.math("udiv", limit, e.op(Op.UMax, magnitude(e, a), 1))
    too_large = e.math("and", e.compare("ne", a, 0), e.compare("ugt", magnitude(e, b), most))
    return e.math("mul", a, b), too_large


def _shift_left(back: str) -> _Checked:
    def checked(e: Emitter, a: Value, b: Value) -> Sequence[Value]:
        shifted = e.math("shl", a, b)
        return shifted, e.compare("ne", e.math(back, shifted, b), a)

    return checked


def _signed_limit(e: Emitter, sign: Value) -> Value:
    """The lowest number if `sign` is negative, else the highest."""
    lowest = 1 << scalar_bits(sign.type) - 1
    return e.choose(e.compare("slt", sign, 0), const_number(sign.type, lowest), lowest - 1)


def _with_overflow(checked: _Checked, op: OpInfo | None = None) -> Row:
    def lower(e: Emitter, a: Value, b: Value) -> Result:
        if op is None or a.type.scalar is not I32:
            return checked(e, a, b)
        return e.members(op, a, b) if a.type.lanes else e.op(op, a, b)

    return Row("I <i1>: I I", lower)


def _saturating(checked: _Checked, limit: int | None = None) -> Row:
    """Without a `limit`, it is the signed one on the side of the first argument."""

    def lower(e: Emitter, a: Value, b: Value) -> Value:
        result, overflowed = checked(e, a, b)
        return e.choose(overflowed, _signed_limit(e, a) if limit is None else limit, result)

    return Row("I: I I", lower)


def _three_way(less: str) -> Row:
    def lower(e: Emitter, a: Value, b: Value) -> Value:
        return e.choose(e.compare(less, a, b), -1, e.choose(e.compare(less, b, a), 1, 0))

    return Row("<I>: I I", lower)


ROWS = {
    "llvm.ctlz": _count_zeros(Op.FirstbitHi),
    "llvm.cttz": _count_zeros(Op.FirstbitLo),
    "llvm.bswap": Row("I: I", _swap_bytes),
    "llvm.fshl": _funnel_shift(left=True),
    "llvm.fshr": _funnel_shift(left=False),
    "llvm.uadd.with.overflow": _with_overflow(_unsigned_add, Op.UAddc),
    "llvm.usub.with.overflow": _with_overflow(_unsigned_sub),
    "llvm.umul.with.overflow": _with_overflow(_unsigned_mul),
    "llvm.sadd.with.overflow": _with_overflow(_signed_add),
    "llvm.ssub.with.overflow": _with_overflow(_signed_sub),
    "llvm.smul.with.overflow": _with_overflow(_signed_mul),
    "llvm.uadd.sat": _saturating(_unsigned_add, -1),
    "llvm.usub.sat": _saturating(_unsigned_sub, 0),
    "llvm.ushl.sat": _saturating(_shift_left("lshr"), -1),
    "llvm.sadd.sat": _saturating(_signed_add),
    "llvm.ssub.sat": _saturating(_signed_sub),
    "llvm.sshl.sat": _saturating(_shift_left("ashr")),
    "llvm.scmp": _three_way("slt"),
    "llvm.ucmp": _three_way("ult"),
}
