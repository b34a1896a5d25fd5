"""The folder and the executor share no arithmetic. On every operation, they must agree."""

import random

import numpy as np
import pytest

import dxpass
from dxpass.dxil import Op, add_resource, create_handle, emit
from dxpass.ir.constants import Constant, const_float, const_int, float_from_bits
from dxpass.ir.opcodes import FCMP_PREDICATES, FLOAT_BINARY, INTEGER_BINARY
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I1, I16, I32, I64, FloatType
from dxpass.rewrite.folding.operations import FOLDED_OPS

SHADER = """target triple = "dxil-ms-dx"
define void @main() {
  ret void
}
!dx.shaderModel = !{!0}
!dx.entryPoints = !{!1}
!0 = !{!"cs", i32 6, i32 9}
!1 = !{void ()* @main, !"main", null, null, !{i32 0, i64 8388608, i32 4, !{i32 4, i32 1, i32 1}}}
"""
SAMPLES = 60
FLOATS, INTEGERS = (HALF, FLOAT, DOUBLE), (I16, I32, I64)
EDGES = (0.0, -0.0, 0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -1e-4, -1e-10, -1e-30, 1e-20, 65504)
EDGES += (2.0**15, 2.0**31, -(2.0**31), 2.0**32, 2.0**63, 3e38, np.inf, -np.inf, np.nan)
# The host's two maths libraries may differ in the last place.
LIBRARY_OPS = (Op.Cos, Op.Sin, Op.Tan, Op.Acos, Op.Asin, Op.Atan, Op.Hcos, Op.Hsin, Op.Htan)
LIBRARY_OPS += (Op.Exp, Op.Log)


def number(type, rng):
    bits = rng.getrandbits(type.bits)
    if isinstance(type, FloatType):
        value = rng.choice([rng.choice(EDGES), rng.uniform(-1, 1), rng.uniform(0, 40), None])
        return float_from_bits(type, bits) if value is None else const_float(type, value)
    sign = 1 << type.bits - 1
    edge = rng.choice([0, 1, -1, 2, sign, sign - 1, type.bits, type.bits - 1])
    return const_int(type, rng.choice([edge, rng.randrange(40), bits, bits >> rng.randrange(64)]))


def disagreements(make, *, last_place=0):
    """`make` takes a builder and a source of constants, and gives one instruction."""
    rng, module = random.Random(1), dxpass.parse(SHADER)
    builder = dxpass.Builder.at_start(module.functions["main"].blocks[0])
    out = create_handle(builder, add_resource(module, "Out", "RWByteAddressBuffer", "u0"))
    texts, stores = [], []
    for slot in range(SAMPLES):
        value = make(builder, lambda type: number(type, rng))
        texts.append(f"{value.opcode} {value.predicate} {[repr(x) for x in value.operands]}")
        value = builder.cast("zext", value, I32) if value.type is I1 else value
        unused = (None, None, None)
        stores.append(emit(builder, Op.RawBufferStore, out, 8 * slot, None, value, *unused, 1, 8))

    def results():
        words = dxpass.run(module, {"Out": np.zeros(SAMPLES, np.uint64)})["Out"]
        return words.astype(f"u{value.type.bits // 8}")

    before = results()
    dxpass.PassManager("simplify").run(module)
    after = results()
    folded = sum(isinstance(Op.RawBufferStore.arg(each, "value0"), Constant) for each in stores)
    assert folded >= SAMPLES // 5, "too few were folded to compare"
    same = np.maximum(before, after) - np.minimum(before, after) <= last_place
    if isinstance(value.type, FloatType):
        as_float = f"f{before.itemsize}"
        same |= np.isnan(before.view(as_float)) & np.isnan(after.view(as_float))
    return [f"{texts[i]}: {before[i]:#x} folds to {after[i]:#x}" for i in np.flatnonzero(~same)]


def overloads(op):
    return [(type,) for type in FLOATS + INTEGERS if op.allows([type])] or [()]


@pytest.mark.parametrize(
    ("op", "overload"), [(op, each) for op in FOLDED_OPS for each in overloads(op)], ids=str
)
def test_operation(op, overload):
    types = op.signature(overload).params[1:]
    if op in (Op.Ubfe, Op.Ibfe) and overload != (I32,):
        pytest.skip("DXIL defines bit fields of 32 bits only")
    slack = 2 if op in LIBRARY_OPS else 0

    def make(builder, pick):
        return emit(builder, op, *map(pick, types), overload=overload)

    assert disagreements(make, last_place=slack) == []


@pytest.mark.parametrize(
    ("opcode", "type"),
    [(opcode, type) for opcode in sorted(INTEGER_BINARY) for type in INTEGERS]
    + [(opcode, type) for opcode in sorted(FLOAT_BINARY) for type in FLOATS],
    ids=str,
)
def test_binary_instruction(opcode, type):
    assert disagreements(lambda b, pick: b.binary(opcode, pick(type), pick(type))) == []


@pytest.mark.parametrize(
    ("predicate", "type"),
    [(predicate, FLOAT) for predicate in FCMP_PREDICATES]
    + [(p, I32) for p in ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")],
    ids=str,
)
def test_comparison(predicate, type):
    assert disagreements(lambda b, pick: b.compare(predicate, pick(type), pick(type))) == []


def casts():
    for narrow, wide in ((0, 1), (0, 2), (1, 2)):
        yield from [(opcode, INTEGERS[narrow], INTEGERS[wide]) for opcode in ("zext", "sext")]
        yield "trunc", INTEGERS[wide], INTEGERS[narrow]
        yield "fpext", FLOATS[narrow], FLOATS[wide]
        yield "fptrunc", FLOATS[wide], FLOATS[narrow]
    for integer in INTEGERS:
        for real in FLOATS:
            same_size = ("bitcast",) if integer.bits == real.bits else ()
            yield from [(opcode, integer, real) for opcode in ("uitofp", "sitofp", *same_size)]
            yield from [(opcode, real, integer) for opcode in ("fptoui", "fptosi", *same_size)]


@pytest.mark.parametrize(("opcode", "source", "result"), list(casts()), ids=str)
def test_cast(opcode, source, result):
    assert disagreements(lambda b, pick: b.cast(opcode, pick(source), result)) == []
