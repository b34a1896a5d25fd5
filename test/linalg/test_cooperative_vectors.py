"""Operations 305 to 308, run as they are, upgraded and emulated, against exact expectations."""

import numpy as np
import pytest
from matrix_shaders import (
    EMULATED,
    UPGRADED,
    Shader,
    pack,
    padded,
    size_of,
    small_numbers,
    vector_of,
)

import dxpass
from dxpass.dxil.operations.calls import Op
from dxpass.pipeline.running import run

AS_IS = "verify"
every_way = pytest.mark.parametrize("passes", [AS_IS, UPGRADED, EMULATED])
OLD = {"I16": 2, "U16": 3, "I32": 4, "U32": 5, "F16": 8, "F32": 9, "U8": 19, "I8": 20}
OLD |= {"F8_E4M3FN": 21, "F8_E5M2": 22}
PACKED = {"I8": 17, "U8": 18}


def multiply_add(shader, lanes, inputs, weights, bias, output, shape, layout=(0, False), stride=0):
    """The vector is at 0, the bias at 1024 and the matrix at 1152."""
    rows, depth = shape
    vector = shader.load_vector(lanes, depth, 0), lanes[0] == "U", PACKED.get(lanes, OLD[inputs])
    matrix = shader.source, 1152, OLD[weights], rows, depth, *layout, stride
    operands = *vector, *matrix, shader.source, 1024, OLD[bias], output[0] == "U"
    shader.store_vector(shader.op(Op.MatVecMulAdd, *operands, result=vector_of(output, rows)), 0)


def layer_data(vector, bias, matrix):
    return padded(vector, 1024) + padded(bias, 128) + matrix


@every_way
@pytest.mark.parametrize(
    ("formats", "layout", "native_16bit"),
    [
        (("F16", "F16", "F16", "F16", "F16"), (0, False), True),
        (("F16", "F8_E4M3FN", "F8_E4M3FN", "F8_E5M2", "F16"), (1, False), True),
        (("I8", "I8", "I8", "I32", "I32"), (2, False), False),
        (("U8", "U8", "I8", "I8", "I32"), (2, True), False),
        (("F32", "I8", "U8", "I16", "I32"), (3, True), False),
        (("F32", "F16", "F16", "F16", "F32"), (3, False), False),
        (("U32", "U8", "U8", "U16", "U32"), (0, False), True),
    ],
)
def test_products(passes, formats, layout, native_16bit):
    lanes, _, weights, stored, output = formats
    shader = Shader(minor=9, native_16bit=native_16bit)
    matrix, x = small_numbers(weights, 5, 6), small_numbers(lanes, 6, seed=1)
    bias = small_numbers(stored, 5, seed=2)
    lines = matrix.T if layout[0] == 1 or layout[1] else matrix
    stride = 16 if layout[0] < 2 else 0
    multiply_add(shader, *formats, matrix.shape, layout, stride)
    data = b"".join(padded(pack(weights, line), stride) for line in lines)
    expected = pack(output, matrix @ x + bias)
    source = layer_data(pack(lanes, x), pack(stored, bias), data)
    assert shader.run(passes, source, bytes(len(expected))) == expected


@every_way
def test_signs_of_bytes_and_of_inputs(passes):
    shader = Shader(minor=9)
    multiply_add(shader, "U32", "I8", "U8", "I8", "I32", (2, 4), stride=4)
    x, bias = pack("U32", [2**32 - 1, 1, 0, 0]), pack("I8", [-100, 0])
    source = layer_data(x, bias, pack("U8", [[200, 255, 0, 0], [1, 0, 0, 0]]))
    assert shader.run(passes, source, bytes(8)) == pack("I32", [200 * 127 + 255 - 100, 127])


@every_way
@pytest.mark.parametrize(
    ("lanes", "format", "rows", "columns"),
    [("F16", "F16", 8, 16), ("F16", "F16", 16, 16), ("F16", "F32", 4, 8), ("I32", "I8", 5, 7)],
)
def test_outer_products(passes, lanes, format, rows, columns):
    shader = Shader(threads=3, minor=9)
    values, before = (
        small_numbers(lanes, 3, 2, 16),
        small_numbers(format, rows, columns, seed=1) + 9,
    )
    step = 16 * size_of(lanes)
    a = shader.load_vector(lanes, rows, shader.per_thread(2 * step))
    b = shader.load_vector(lanes, columns, shader.per_thread(2 * step, step))
    shader.op(Op.OuterProductAccumulate, a, b, shader.sink, 0, OLD[format], 3, 0)
    expected = before + values[:, 0, :rows].T @ values[:, 1, :columns]
    assert shader.run(passes, pack(lanes, values), pack(format, before)) == pack(format, expected)


@every_way
@pytest.mark.parametrize(("format", "count"), [("F16", 4), ("F16", 8), ("F32", 8), ("F16", 5)])
def test_vector_accumulation(passes, format, count):
    shader = Shader(threads=4, minor=9)
    vectors, before = small_numbers(format, 4, count), small_numbers(format, count, seed=1) + 9
    vector = shader.load_vector(format, count, shader.per_thread(count * size_of(format)))
    shader.op(Op.VectorAccumulate, vector, shader.sink, 0)
    found = shader.run(passes, pack(format, vectors), pack(format, before))
    assert found == pack(format, before + vectors.sum(axis=0))


def test_a_k_past_linalgs_limit_is_emulated_but_not_upgraded():
    shader = Shader(minor=9)
    matrix, x = small_numbers("I32", 2, 200), small_numbers("I32", 200, seed=1)
    multiply_add(shader, *["I32"] * 5, matrix.shape, stride=800)
    source = layer_data(pack("I32", x), b"", pack("I32", matrix))
    assert shader.run(EMULATED, source, bytes(8)) == pack("I32", matrix @ x)
    with pytest.raises(dxpass.DxpassError, match="its K is 200, and LinAlg allows 4 to 128"):
        shader.transformed(UPGRADED)


@pytest.mark.parametrize(("format", "layout"), [("I32", 0), ("I32", 1), ("I8", 0), ("I8", 1)])
def test_a_large_k_is_split_on_request(format, layout):
    shader = Shader(minor=9)
    matrix, x = small_numbers(format, 2, 250), small_numbers(format, 250, seed=1)
    stride = 16 if layout else 1024
    multiply_add(shader, *[format] * 3, "I32", "I32", matrix.shape, (layout, False), stride)
    data = b"".join(padded(pack(format, line), stride) for line in (matrix.T if layout else matrix))
    source = layer_data(pack(format, x), pack("I32", [7, 9]), data)
    found = shader.run("coopvec-upgrade<split>,legalize", source, bytes(8))
    assert found == pack("I32", matrix @ x + [7, 9])


@pytest.mark.parametrize(
    "passes", [AS_IS, "coopvec-upgrade<whole-bounds>", "linalg-emulate<whole-bounds>,legalize"]
)
@pytest.mark.parametrize("missing", [0, 1])
def test_an_access_that_is_partly_out_of_bounds_is_void(passes, missing):
    shader = Shader(minor=9)
    multiply_add(shader, *["I32"] * 5, (2, 4), stride=32)
    shader.op(Op.VectorAccumulate, shader.load_vector("I32", 4, 0), shader.sink, 64)
    buffers = {"t0": np.ones(300 - missing, np.int32), "u0": np.zeros(20 - missing, np.int32)}
    found = run(shader.transformed(passes), buffers)["u0"].tolist()
    assert (found[:2], found[16:]) == (([1, 1], [0] * 3) if missing else ([5, 5], [1] * 4))
