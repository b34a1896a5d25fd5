"""Thread-scope operations, run as they are and emulated, against exact expectations."""

import math

import numpy as np
import pytest
from matrix_shaders import (
    EMULATED,
    FLOATS,
    FORMATS,
    GUARD,
    NATIVE,
    Shader,
    converted,
    fp8_values,
    pack,
    padded,
    size_of,
    small_numbers,
    vector_of,
)

import dxpass
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.linalg.matrix_types import Layout, Scope, Use
from dxpass.dxil.operations.calls import Op

both_ways = pytest.mark.parametrize("passes", [NATIVE, EMULATED])
EDGES = [0, 1, -1, 0.5, 1.5, 2.5, -2.5, 17, 19, 127.5, -128.5, 255.5, 300, 464, 465, 2049, 2051]
EDGES += [61439, 61440, 65519, 65520, -40000, 2**-9, 2**-10, 3 * 2**-10, 2**-17, 3 * 2**-25, -0.0]
EDGES += [2**31, -(2**31) - 300, 2**32, 2**63, -(2**63), 2**64, 1e30, 2**51 + 0.5]
# Just past a BFloat16 tie, by less than a float can tell.
TIES = [sign * (2**n + 2 ** (n - 8) + 1) for n in (25, 30, 39, 55, 62) for sign in (1, -1)]


@both_ways
@pytest.mark.parametrize(
    ("format", "rows", "columns"), [("F16", 8, 16), ("F16", 16, 16), ("F32", 4, 8), ("I8", 5, 7)]
)
def test_outer_products_add_to_the_destination(passes, format, rows, columns):
    shader = Shader(threads=5)
    left = small_numbers(format, 5, 16, seed=1)
    right = small_numbers(format, 5, 16, seed=2)
    before = small_numbers(format, rows, columns) + 9
    step = 16 * size_of(format)
    a = shader.load_vector(format, rows, shader.per_thread(step))
    b = shader.load_vector(format, columns, shader.per_thread(step, 5 * step))
    type = shader.matrix(format, rows, columns, Use.Accumulator, Scope.Thread)
    product = shader.op(Op.LinAlgMatrixOuterProduct, a, b, result=type)
    shader.accumulate(product, 128, 0, Layout.OuterProductOptimal)
    found = shader.run(passes, pack(format, [left, right]), GUARD * 8 + pack(format, before))
    assert found == GUARD * 8 + pack(format, before + left[:, :rows].T @ right[:, :columns])


@both_ways
@pytest.mark.parametrize(
    ("format", "count"),
    [
        ("F16", 4),
        ("F16", 8),
        ("F32", 8),
        ("F16", 7),
        ("I16", 3),
        ("I32", 5),
        ("I64", 2),
        ("F64", 3),
    ],
)
def test_vectors_add_to_the_destination_from_every_group(passes, format, count):
    shader = Shader(threads=6)
    vectors, before = small_numbers(format, 6, count, seed=1), small_numbers(format, count) + 9
    vector = shader.load_vector(format, count, shader.per_thread(count * size_of(format)))
    shader.op(Op.LinAlgVectorAccumulateToDescriptor, shader.sink, 64, 64, vector)
    found = shader.run(passes, pack(format, vectors), GUARD * 4 + pack(format, before), groups=3)
    assert found == GUARD * 4 + pack(format, before + 3 * vectors.sum(axis=0))


@both_ways
@pytest.mark.parametrize(
    ("weights", "inputs", "output", "layout"),
    [
        ("F16", "F16", "F16", Layout.RowMajor),
        ("F8_E4M3FN", "F8_E5M2", "F16", Layout.ColumnMajor),
        ("BFloat16", "BFloat16", "F32", Layout.MulOptimal),
        ("I8", "U8", "I32", Layout.MulOptimalTranspose),
        ("U8", "I8", "I16", Layout.OuterProductOptimal),
        ("F64", "F32", "F64", Layout.OuterProductOptimalTranspose),
        ("I16", "I32", "I64", Layout.RowMajor),
    ],
)
def test_matrix_times_vector_plus_bias(passes, weights, inputs, output, layout):
    shader = Shader(threads=2)
    matrix, x = small_numbers(weights, 3, 7), small_numbers(inputs, 2, 8, seed=1)
    bias = small_numbers(output, 3, seed=2)
    lines = matrix.T if layout % 2 else matrix
    stride = 16 * size_of(weights) if layout < 2 else 0
    data = b"".join(padded(pack(weights, line), stride) for line in lines)
    loaded = shader.load(shader.matrix(weights, 3, 7, Use.A, Scope.Thread), 256, stride, layout)
    vector = shader.load_vector(inputs, 7, shader.per_thread(8 * size_of(inputs)))
    operands = loaded, True, vector, ComponentType[inputs], shader.load_vector(output, 3, 128)
    result = shader.op(Op.LinAlgMatVecMulAdd, *operands, result=vector_of(output, 3))
    shader.store_vector(result, shader.per_thread(3 * size_of(output)))
    source = padded(pack(inputs, x), 128) + padded(pack(output, bias), 128) + data
    expected = pack(output, x[:, :7] @ matrix.T + bias)
    assert shader.run(passes, source, bytes(len(expected))) == expected


@pytest.mark.parametrize("layout", [Layout.RowMajor, Layout.ColumnMajor, Layout.MulOptimal])
@pytest.mark.parametrize(("weights", "shift"), [("F16", 0), ("F16", 2), ("I8", 0), ("I8", 3)])
def test_weights_are_loaded_four_words_at_a_time(weights, shift, layout):
    """The sides leave a rest after the whole runs, and `shift` starts the matrix within a word."""
    shader, (rows, depth) = Shader(), (35, 37)
    output = "F32" if weights == "F16" else "I32"
    matrix, x = small_numbers(weights, rows, depth), small_numbers(output, depth, seed=1)
    stride = 80 if layout < 2 else 0
    lines = matrix.T if layout % 2 else matrix
    data = b"".join(padded(pack(weights, line), stride) for line in lines)
    type = shader.matrix(weights, rows, depth, Use.A, Scope.Thread)
    operands = shader.load(type, 256 + shift, stride, layout), True
    operands += shader.load_vector(output, depth, 0), ComponentType[output]
    shader.store_vector(shader.op(Op.LinAlgMatVecMul, *operands, result=vector_of(output, rows)), 0)
    source, expected = padded(pack(output, x), 256 + shift) + data, pack(output, matrix @ x)
    assert shader.run(EMULATED, source, bytes(len(expected))) == expected
    loads = dxpass.dxil.calls(shader.transformed("lower-matrices"), Op.RawBufferLoad)
    assert {load.callee.name for load in loads} == {"dx.op.rawBufferLoad.i32"}
    assert max(Op.RawBufferLoad.arg(load, "mask").value for load in loads) == 15


@both_ways
def test_each_thread_may_choose_its_matrix(passes):
    shader = Shader(threads=2)
    matrix = small_numbers("F32", 4, 4)
    type = shader.matrix("F32", 4, 4, Use.A, Scope.Thread)
    is_first = shader.builder.compare("eq", shader.per_thread(1), 0)
    chosen = shader.builder.select(is_first, shader.load(type, 0, 16), shader.load(type, 0, 16, 1))
    x = shader.load_vector("F32", 4, 0)
    y = shader.op(Op.LinAlgMatVecMul, chosen, True, x, ComponentType.F32, result=x.type)
    shader.store_vector(y, shader.per_thread(16))
    expected = pack("F32", [matrix @ matrix[0], matrix.T @ matrix[0]])
    assert shader.run(passes, pack("F32", matrix), bytes(32)) == expected


def run_conversions(passes, source, data, targets):
    """Each thread converts eight elements to each format."""
    count = len(data) // size_of(source)
    shader = Shader(threads=count // 8)
    vector = shader.load_vector(source, 8, shader.per_thread(8 * size_of(source)))
    for number, target in enumerate(targets):
        kinds = ComponentType[source], ComponentType[target]
        result = shader.op(Op.LinAlgConvert, vector, *kinds, result=vector_of(target, 8))
        shader.store_vector(result, shader.per_thread(8 * size_of(target), 8 * count * number))
    found = shader.run(passes, data, bytes(8 * count * len(targets)))
    return {t: found[8 * count * n :][: count * size_of(t)] for n, t in enumerate(targets)}


@both_ways
@pytest.mark.parametrize("source", FORMATS)
def test_conversions_round_to_even_and_saturate(passes, source):
    edges = EDGES if source in FLOATS else EDGES + TIES
    values = [value for edge in edges if math.isfinite(value := converted(edge, source))]
    values += [0] * (-len(values) % 8)
    expected = {target: pack(target, [converted(v, target) for v in values]) for target in FORMATS}
    assert run_conversions(passes, source, pack(source, values), FORMATS) == expected


@both_ways
@pytest.mark.parametrize("format", ["F8_E4M3FN", "F8_E5M2"])
def test_every_fp8_code_has_its_value(passes, format):
    found = run_conversions(passes, format, bytes(range(256)), ["F32"])["F32"]
    expected = [fp8_values(format).get(code, math.nan) for code in range(256)]
    np.testing.assert_array_equal(np.frombuffer(found, np.float32), expected)


@both_ways
def test_nan_and_infinity_convert(passes):
    data = pack("F32", [math.nan, math.inf, -math.inf, 0] * 2)
    assert run_conversions(passes, "F32", data, ["I8", "F8_E4M3FN", "F8_E5M2"]) == {
        "I8": pack("I8", [0, 127, -128, 0] * 2),
        "F8_E4M3FN": b"\x7f\x7e\xfe\x00" * 2,
        "F8_E5M2": b"\x7f\x7c\xfc\x00" * 2,
    }


def test_emulated_code_does_not_grow_with_the_matrix():
    def size(rows, depth):
        shader = Shader()
        matrix = shader.load(shader.matrix("F16", rows, depth, Use.A, Scope.Thread), 0, 256)
        operands = matrix, True, shader.load_vector("F16", depth, 0), ComponentType.F16
        shader.store_vector(
            shader.op(Op.LinAlgMatVecMul, *operands, result=vector_of("F16", rows)), 0
        )
        return len(shader.transformed(EMULATED).functions["main"].instructions())

    assert size(128, 128) < 2 * size(64, 64)


def test_a_misaligned_offset_is_reported():
    shader = Shader()
    shader.op(
        Op.LinAlgVectorAccumulateToDescriptor, shader.sink, 3, 64, shader.load_vector("F16", 4, 0)
    )
    with pytest.raises(dxpass.DxpassError, match="offset or the stride is not a multiple of 2"):
        shader.run(NATIVE, bytes(8), bytes(16))


@pytest.mark.parametrize(
    ("offset", "stride", "message"),
    [(4, 16, "offset is 4"), (0, 20, "stride is 20"), (128, 32, "")],
)
def test_a_misaligned_matrix_gets_a_warning(offset, stride, message, recwarn):
    shader = Shader()
    type = shader.matrix("F32", 4, 4, Use.A, Scope.Thread)
    place = shader.source, offset, stride, Layout.RowMajor, 128
    shader.op(Op.LinAlgMatrixLoadFromDescriptor, *place, result=type)
    arrays = {"t0": np.zeros(256, np.uint8)}
    dxpass.run(shader.module, arrays)
    assert [message in str(each.message) for each in recwarn] == [True] * bool(message)
