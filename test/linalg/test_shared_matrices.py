"""Wave and group-scope operations, run as they are and emulated, against exact expectations."""

import numpy as np
import pytest
from matrix_shaders import EMULATED, GUARD, NATIVE, Shader, pack, padded, size_of, small_numbers

import dxpass
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.linalg.matrix_types import Layout, Scope, Use
from dxpass.dxil.operations.calls import Op
from dxpass.ir.builder import Builder
from dxpass.ir.constants import const_float, i32
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I16, I32, array_type, vector_type

both_ways = pytest.mark.parametrize("passes", [NATIVE, EMULATED])
both_scopes = pytest.mark.parametrize("scope", [Scope.Wave, Scope.ThreadGroup])


@both_ways
@pytest.mark.parametrize(
    ("scope", "threads", "wave_size", "a", "b", "c"),
    [
        (Scope.Wave, 32, 32, "F16", "F16", "F32"),
        (Scope.Wave, 11, 8, "I8", "U8", "I32"),
        (Scope.Wave, 3, 64, "F8_E4M3FN", "BFloat16", "F16"),
        (Scope.ThreadGroup, 70, 32, "F32", "F64", "F64"),
        (Scope.ThreadGroup, 9, 4, "I16", "U32", "I64"),
    ],
)
def test_products(passes, scope, threads, wave_size, a, b, c):
    shader = Shader(threads)
    x, y, z = small_numbers(a, 5, 6), small_numbers(b, 6, 7, seed=1), small_numbers(c, 5, 7, seed=2)
    left = shader.load(shader.matrix(a, 5, 6, Use.A, scope), 0, 6 * size_of(a))
    right = shader.load(shader.matrix(b, 6, 7, Use.B, scope), 512, 6 * size_of(b), 1)
    type, stride = shader.matrix(c, 5, 7, Use.Accumulator, scope), 7 * size_of(c)
    addend = shader.load(type, 1024, stride)
    shader.store(shader.op(Op.LinAlgMatrixMultiply, left, right, result=type), 0, stride)
    total = shader.op(Op.LinAlgMatrixMultiplyAccumulate, left, right, addend, result=type)
    shader.store(total, 5 * stride, stride)
    source = padded(pack(a, x), 512) + padded(pack(b, y.T), 512) + pack(c, z)
    found = shader.run(passes, source, bytes(10 * stride), wave_size=wave_size)
    assert found == pack(c, [x @ y, x @ y + z])


@both_ways
@both_scopes
@pytest.mark.parametrize("format", ["I8", "F8_E5M2", "F16", "U32"])
def test_transposing_and_storing_leave_the_padding_alone(passes, scope, format):
    shader = Shader(threads=8)
    values = small_numbers(format, 5, 6)
    matrix = shader.load(shader.matrix("F32", 5, 6, Use.A, scope), 0, 24)
    type = shader.matrix(format, 6, 5, Use.B, scope)
    shader.store(shader.op(Op.LinAlgCopyConvertMatrix, matrix, True, result=type), 0, 32)
    rows = [pack(format, row) for row in values.T]
    expected = b"".join(row + (GUARD * 2)[len(row) :] for row in rows)
    assert shader.run(passes, pack("F32", values), GUARD * 12) == expected


@both_ways
@pytest.mark.parametrize(("scope", "teams"), [(Scope.Wave, 6), (Scope.ThreadGroup, 2)])
@pytest.mark.parametrize("format", ["F16", "I32", "I8"])
def test_each_team_accumulates_once(passes, scope, teams, format):
    shader = Shader(threads=10)
    values, before = small_numbers("I8", 5, 5), small_numbers(format, 5, 5, seed=1)
    type = shader.matrix(format, 5, 5, Use.Accumulator, scope)
    threes = shader.op(Op.LinAlgFillMatrix, const_float(FLOAT, 3), result=type)
    addend = shader.load(shader.matrix("I8", 5, 5, Use.B, scope), 0, 5)
    total = shader.op(Op.LinAlgMatrixAccumulate, threes, addend, result=type)
    shader.accumulate(total, 0, 5 * size_of(format), Layout.ColumnMajor)
    found = shader.run(passes, pack("I8", values), pack(format, before), groups=2, wave_size=4)
    assert found == pack(format, before + teams * (values.T + 3))


@both_ways
@both_scopes
def test_elements_are_dealt_out_in_turn(passes, scope):
    shader = Shader(threads=8)
    builder, values = shader.builder, small_numbers("I16", 3, 4)
    matrix = shader.load(shader.matrix("I16", 3, 4, Use.Accumulator, scope), 0, 8)
    coordinate = shader.op(Op.LinAlgMatrixGetCoordinate, matrix, 1)
    facts = [
        shader.op(Op.LinAlgMatrixLength, matrix),
        *[builder.extract_element(coordinate, axis) for axis in (0, 1)],
        shader.op(Op.LinAlgMatrixGetElement, matrix, 1, result=I32),
        shader.op(Op.LinAlgMatrixQueryAccumulatorLayout),
    ]
    changed = matrix
    for slot in (1, 1000):
        value = shader.per_thread(20000)
        changed = shader.op(Op.LinAlgMatrixSetElement, changed, slot, value, result=matrix.type)
    shader.store(changed, 0, 8)
    shader.store(matrix, 24, 8)
    shader.store_vector(builder.vector(facts), shader.per_thread(20, 48))
    told = [[2, 2, n, values[2, n], 0] for n in range(4)] + [[1, -1, -1, 0, 0]] * 4
    expected = pack("I16", [*values[:2], [0, 20000, 32767, 32767], *values]) + pack("I32", told)
    assert shader.run(passes, pack("I16", values), bytes(len(expected))) == expected


@both_ways
@both_scopes
@pytest.mark.parametrize(
    ("format", "element"),
    [
        ("F32", FLOAT),
        ("F16", HALF),
        ("F64", DOUBLE),
        ("F32", vector_type(FLOAT, 4)),
        ("F16", vector_type(HALF, 3)),
        ("I16", I16),
        ("I8", I32),
        ("F16", vector_type(I32, 2)),
        ("F32", I32),
        ("I64", I32),
    ],
    ids=str,
)
def test_groupshared_round_trip(passes, scope, format, element):
    shader = Shader(threads=8)
    values, stride = small_numbers(format, 4, 4), 4 * size_of(format)
    memory = shader.groupshared(element, 64)
    type = shader.matrix(format, 4, 4, Use.Accumulator, scope)
    matrix = shader.load(type, 0, stride)
    by_rows = shader.builder.binary("lshr", shader.per_thread(1), 8)
    shader.op(Op.LinAlgMatrixStoreToMemory, matrix, memory, 3, 5, Layout.ColumnMajor)
    shader.op(
        Op.LinAlgMatrixAccumulateToMemory, matrix, memory, ComponentType[format], 3, 5, by_rows
    )
    shader.store(shader.op(Op.LinAlgMatrixLoadFromMemory, memory, 3, 5, 0, result=type), 0, stride)
    found = shader.run(passes, pack(format, values), bytes(4 * stride))
    assert found == pack(format, values + values.T)


@both_ways
@pytest.mark.parametrize(
    ("format", "element"), [("F16", HALF), ("F32", FLOAT), ("I8", I32)], ids=str
)
def test_waves_accumulate_in_groupshared_memory_together(passes, format, element):
    shader = Shader(threads=12)
    values, memory = small_numbers(format, 4, 4), shader.groupshared(element, 16)
    whole = shader.matrix(format, 4, 4, Use.Accumulator, Scope.ThreadGroup)
    ones = shader.op(Op.LinAlgFillMatrix, i32(1), result=whole)
    shader.op(Op.LinAlgMatrixStoreToMemory, ones, memory, 0, 4, 0)
    own = shader.load(shader.matrix("F32", 4, 4, Use.Accumulator, Scope.Wave), 0, 16)
    shader.op(Op.LinAlgMatrixAccumulateToMemory, own, memory, ComponentType[format], 0, 4, 0)
    total = shader.op(Op.LinAlgMatrixLoadFromMemory, memory, 0, 4, 0, result=whole)
    shader.store(total, 0, 4 * size_of(format))
    found = shader.run(passes, pack("F32", values), bytes(16 * size_of(format)), wave_size=4)
    assert found == pack(format, 1 + 3 * values)


@both_ways
@both_scopes
def test_phis_that_swap_two_matrices(passes, scope):
    shader = Shader(threads=4)
    type = shader.matrix("I32", 2, 2, Use.Accumulator, scope)
    first, second = (shader.op(Op.LinAlgFillMatrix, i32(n), result=type) for n in (1, 2))
    entry = shader.builder.block
    done = entry.split_before(entry.terminator)
    body = entry.function.add_block(after=entry)
    Builder(entry).jump(body)
    loop = Builder(body)
    a, b, turn = loop.phi(type), loop.phi(type), loop.phi(I32)
    following = loop.binary("add", turn, 1)
    for phi, start, again in ((a, first, b), (b, second, a), (turn, i32(0), following)):
        phi.set_incoming([(start, entry), (again, body)])
    loop.branch(loop.compare("ult", following, 4), body, done)
    shader.builder = Builder.at_start(done)
    shader.store(a, 0, 8)
    shader.store(b, 16, 8)
    assert shader.run(passes, b"", bytes(32)) == pack("I32", [2] * 4 + [1] * 4)


@both_ways
def test_an_array_of_matrices(passes):
    shader = Shader(threads=4)
    builder, type = shader.builder, shader.matrix("I32", 3, 3, Use.Accumulator, Scope.Wave)
    array = builder.alloca(array_type(type, 3))
    for n in range(3):
        matrix = shader.op(Op.LinAlgFillMatrix, i32(10 + n), result=type)
        builder.store(matrix, builder.gep(array.value_type, array, [0, n]))
    index = builder.extract_element(shader.load_vector("I32", 2, 0), 0)
    shader.store(builder.load(type, builder.gep(array.value_type, array, [0, index])), 0, 12)
    assert shader.run(passes, pack("I32", [1, 0]), bytes(36)) == pack("I32", np.full(9, 11))


def test_a_wave_operation_that_only_some_lanes_reach_is_reported():
    shader = Shader(threads=8)
    builder = shader.builder
    is_low = builder.compare("ult", shader.per_thread(1), 3)
    matrix = shader.load(shader.matrix("I32", 4, 4, Use.A, Scope.Wave), 0, 16)
    entry = builder.block
    body = entry.split_before(matrix)
    done = body.split_before(body.terminator)
    Builder(body).jump(done)
    Builder(entry).branch(is_low, body, done)
    with pytest.raises(dxpass.DxpassError, match="not every thread that shares this Wave matrix"):
        shader.run(NATIVE, bytes(64), b"")


def test_emulation_refuses_to_overflow_groupshared_memory():
    shader = Shader(threads=8)
    shader.groupshared(FLOAT, 8192)
    type = shader.matrix("F32", 4, 4, Use.A, Scope.ThreadGroup)
    matrix = shader.load(type, 0, 16)
    shader.store(shader.op(Op.LinAlgCopyConvertMatrix, matrix, True, result=type), 0, 16)
    with pytest.raises(dxpass.DxpassError, match="takes 16 bytes of groupshared memory"):
        shader.transformed(EMULATED)
