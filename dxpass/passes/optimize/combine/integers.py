"""Patterns of integers and comparisons. `rewrite/folding/` has those that add no instruction."""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op
from dxpass.dxil.operations.families import DISPATCHED_STAGES
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, Constant, const_number, is_zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import SWAPPED_PREDICATES
from dxpass.ir.types import scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.optimize.combine.matching import integer, inverted, single_use, widened_bool
from dxpass.rewrite.folding.arithmetic import fold_integers
from dxpass.rewrite.folding.identities import made_by
from dxpass.rewrite.patterns import pattern

_WITHOUT_HELPERS = (Stage.vertex, Stage.hull, Stage.domain, Stage.geometry, *DISPATCHED_STAGES)


@pattern("and", "or", "xor")
def logic_before_casts(inst: Instruction, builder: Builder) -> Value | None:
    """`zext(a) & zext(b)` is `zext(a & b)`, and likewise for shifts by one amount."""
    left, right = (single_use(x, "zext", "sext", "shl", "lshr") for x in inst.operands)
    if left and right and left is not right and left.opcode == right.opcode:
        (a, *rest), (b, *other_rest) = left.operands, right.operands
        if a.type is b.type and rest == other_rest:
            merged = builder.binary(inst.opcode, a, b)
            return builder.insert(Instruction(left.opcode, inst.type, (merged, *rest)))
    number = integer(inst.operands[1])
    if left and number and number.value == 1 and (truth := widened_bool(left)):
        return builder.cast("zext", builder.binary(inst.opcode, truth, 1), inst.type)
    return None


@pattern("and", "or")
def de_morgan(inst: Instruction, builder: Builder) -> Value | None:
    a, b = (inverted(x) if single_use(x, "xor") else None for x in inst.operands)
    if a is None or b is None:
        return None
    return builder.binary("xor", builder.binary("or" if inst.opcode == "and" else "and", a, b), 1)


@pattern("and", "or", "xor")
def repeated_operand(inst: Instruction, builder: Builder) -> Value | None:
    """`(a ^ b) ^ b` is `a`, `(a & b) & b` is `a & b`, and `(a & b) | b` is `b`."""
    for first, b in (inst.operands, inst.operands[::-1]):
        if inverted(first) is b:
            return const_number(inst.type, inst.opcode != "and")
        inner = made_by(first, "and", "or", "xor")
        if inner is None or b not in inner.operands:
            continue
        if inner.opcode == inst.opcode:
            return inner.operands[inner.operands[0] is b] if inst.opcode == "xor" else inner
        if "xor" not in (inner.opcode, inst.opcode):
            return b
    return None


@pattern("or", "xor", "add")
def masks_of_one_value(inst: Instruction, builder: Builder) -> Value | None:
    """`(x & 3) | (x & 12)` is `x & 15`."""
    left, right = (made_by(operand, "and") for operand in inst.operands)
    if not left or not right or left.operands[0] is not right.operands[0]:
        return None
    a, b = integer(left.operands[1]), integer(right.operands[1])
    if not a or not b or (a.value & b.value and inst.opcode != "or"):
        return None
    return builder.binary("and", left.operands[0], a.value | b.value)


@pattern("and", "or")
def one_test_for_zero(inst: Instruction, builder: Builder) -> Value | None:
    """`a != 0 || b != 0` is `(a | b) != 0`."""
    left, right = (single_use(operand, "icmp") for operand in inst.operands)
    wanted = "ne" if inst.opcode == "or" else "eq"
    if not left or not right or not left.predicate == right.predicate == wanted:
        return None
    (a, nothing), (b, other) = left.operands, right.operands
    if nothing is not other or not is_zero(nothing) or not scalar_bits(a.type):
        return None
    return builder.compare(wanted, builder.binary("or", a, b), nothing)


@pattern("mul", "shl")
def scale_before_offset(inst: Instruction, builder: Builder) -> Value | None:
    """`(i + 1) * 16` is `i * 16 + 16`, so that neighbouring addresses share the product."""
    total, factor = single_use(inst.operands[0], "add"), integer(inst.operands[1])
    offset = integer(total.operands[1]) if total else None
    if total is None or factor is None or offset is None:
        return None
    product = builder.binary(inst.opcode, total.operands[0], inst.operands[1])
    return builder.binary("add", product, fold_integers(inst.opcode, offset, factor).value)


@pattern(Op.IsHelperLane)
def no_helpers(call: Instruction, builder: Builder) -> Value | None:
    """Only pixel shaders have helper lanes."""
    stage = target_of(builder.module).stage
    return FALSE if stage in _WITHOUT_HELPERS else None


@pattern("icmp")
def compare_before_arithmetic(inst: Instruction, builder: Builder) -> Value | None:
    """`x + 3 == 5` is `x == 2`, and `a - b == 0` is `a == b`."""
    inner, number = single_use(inst.operands[0], "add", "xor", "sub"), integer(inst.operands[1])
    if inst.predicate not in ("eq", "ne") or inner is None or number is None:
        return None
    a, b = inner.operands
    if (constant := integer(b)) and inner.opcode != "sub":
        undone = (
            number.value - constant.value
            if inner.opcode == "add"
            else number.value ^ constant.value
        )
        return builder.compare(inst.predicate, a, undone)
    is_difference = number.value == 0 and inner.opcode != "add"
    return builder.compare(inst.predicate, a, b) if is_difference else None


@pattern("icmp")
def compare_before_extension(inst: Instruction, builder: Builder) -> Value | None:
    left, right = (made_by(operand, "zext", "sext") for operand in inst.operands)
    if not left or not right or left.opcode != right.opcode or inst.predicate not in ("eq", "ne"):
        return None
    a, b = left.operands[0], right.operands[0]
    if a.type is not b.type:
        return None
    if scalar_bits(a.type) == 1:
        return builder.binary("xor", a, b) if inst.predicate == "ne" else None
    return builder.compare(inst.predicate, a, b)


@pattern("icmp")
def strict_comparison(inst: Instruction, builder: Builder) -> Value | None:
    """One spelling for each test, so that value numbering finds the equal ones."""
    left, number = inst.operands[0], integer(inst.operands[1])
    predicate = inst.predicate
    if number is None:
        is_reversed = predicate[1:] in ("gt", "ge") and not any(
            isinstance(x, Constant) for x in inst.operands
        )
        return (
            builder.compare(SWAPPED_PREDICATES[predicate], inst.operands[1], left)
            if is_reversed
            else None
        )
    if (predicate, number.value) in (("ugt", 0), ("ult", 1)):
        return builder.compare("ne" if predicate == "ugt" else "eq", left, 0)
    if predicate[1:] not in ("le", "ge"):
        return None
    bits = scalar_bits(number.type)
    start, value = (-(1 << bits - 1), number.signed) if predicate[0] == "s" else (0, number.value)
    bound = value + (1 if predicate[1] == "l" else -1)
    if not start <= bound < start + (1 << bits):
        return const_number(inst.type, 1)
    return builder.compare(f"{predicate[:2]}t", left, bound)


@pattern("uitofp", "sitofp")
def convert_before_extension(inst: Instruction, builder: Builder) -> Value | None:
    truth = widened_bool(inst.operands[0])
    return truth and builder.cast("uitofp", truth, inst.type)


@pattern("trunc")
def narrow_arithmetic(inst: Instruction, builder: Builder) -> Value | None:
    """The low bits of these results follow from the low bits of their operands."""
    wide = single_use(inst.operands[0], "add", "sub", "mul", "and", "or", "xor")
    if wide is None or scalar_bits(inst.type) < 16:
        return None
    narrow: list[Value] = []
    for operand in wide.operands:
        extension = made_by(operand, "zext", "sext")
        if number := integer(operand):
            narrow.append(const_number(inst.type, number.value))
        elif extension and extension.operands[0].type is inst.type:
            narrow.append(extension.operands[0])
        else:
            return None
    return builder.binary(wide.opcode, narrow[0], narrow[1])


@pattern(Op.IMad, Op.UMad)
def trivial_integer_mad(call: Instruction, builder: Builder) -> Value | None:
    _, a, b, addend = call.operands
    for factor, other in ((integer(a), b), (integer(b), a)):
        if factor and factor.value <= 1:
            return builder.binary("add", other, addend) if factor.value else addend
    number = integer(addend)
    return builder.binary("mul", a, b) if number and number.value == 0 else None


@pattern(Op.IMin, Op.IMax, Op.UMin, Op.UMax)
def extreme_of_one(call: Instruction, builder: Builder) -> Value | None:
    return call.operands[1] if call.operands[1] is call.operands[2] else None


PATTERNS = (
    *(logic_before_casts, de_morgan, repeated_operand, masks_of_one_value),
    *(one_test_for_zero, scale_before_offset, no_helpers),
    *(compare_before_arithmetic, compare_before_extension, strict_comparison),
    *(convert_before_extension, narrow_arithmetic, trivial_integer_mad, extreme_of_one),
)
