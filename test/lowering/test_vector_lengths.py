"""Vectors of every kind of length give the same results split, native, and taken down."""

import re

import numpy as np
import pytest
from lowering_kernels import kernel, legalized, results

LENGTHS = [1, 4, 5, 16, 17, 254, 255, 256, 257, 1024]
ROWS = [[3, 0], [7, 1], [12, 1000], [5, 255]]


def constant(type, values):
    return "<" + ", ".join(f"{type} {value}" for value in values) + ">"


def program(n):
    ints, floats, bools = f"<{n} x i32>", f"<{n} x float>", f"<{n} x i1>"
    ramp = constant("i32", range(n))
    return f"""
      %seed = trunc i64 %in0 to i32
      %where = trunc i64 %in1 to i32
      %index = urem i32 %where, {n}
      %one = insertelement {ints} poison, i32 %seed, i64 0
      %splat = shufflevector {ints} %one, {ints} poison, {ints} zeroinitializer
      %start = add {ints} %splat, {ramp}
      br label %loop
    loop:
      %v = phi {ints} [ %start, %entry ], [ %next, %loop ]
      %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
      %flipped = shufflevector {ints} %v, {ints} poison, {ints} {constant("i32", range(n)[::-1])}
      %next = call {ints} @llvm.dx.imad({ints} %v, {ints} splat (i32 3), {ints} %flipped)
      %i.next = add i32 %i, 1
      %again = icmp ult i32 %i.next, 2
      br i1 %again, label %loop, label %done
    done:
      %poked = insertelement {ints} %next, i32 99, i32 %index
      %weighted = mul {ints} %poked, {ramp}
      %sum = call i32 @llvm.vector.reduce.add({ints} %weighted)
      %out0 = zext i32 %sum to i64
      %picked = extractelement {ints} %next, i32 %index
      %out1 = zext i32 %picked to i64
      %small = and {ints} %poked, splat (i32 7)
      %real = uitofp {ints} %small to {floats}
      %dot = call float @llvm.dx.fdot({floats} %real, {floats} %real)
      %out2 = fptoui float %dot to i64
      %is.last = icmp eq {ints} %start, splat (i32 {n + 2})
      %any = call i1 @llvm.dx.any({bools} %is.last)
      %out3 = zext i1 %any to i64
      %across = call {ints} @llvm.dx.wave.reduce.umax({ints} %start)
      %last = extractelement {ints} %across, i32 {n - 1}
      %out4 = zext i32 %last to i64"""


def expected(n, seed, where):
    v = start = seed + np.arange(n)
    for _ in range(2):
        v = 3 * v + v[::-1]
    poked = v.copy()
    poked[where % n] = 99
    total = (poked * np.arange(n)).sum() % 2**32
    return [total, v[where % n], ((poked & 7) ** 2).sum(), n + 2 in start, 12 + n - 1]


def has_vectors(module):
    return re.search(r"<\d+ x ", str(module)) is not None


@pytest.mark.parametrize("n", LENGTHS)
def test_native_and_then_taken_down(n):
    wanted = [expected(n, *row) for row in ROWS]
    module = legalized(kernel(program(n), 2, 5, minor=9))
    assert has_vectors(module) == (n > 1)
    assert results(module, ROWS, 5) == wanted
    assert not has_vectors(legalized(module, minor=5))
    assert results(module, ROWS, 5) == wanted


@pytest.mark.parametrize("n", [1, 4, 5, 255])
def test_split_from_the_start(n):
    module = legalized(kernel(program(n), 2, 5))
    assert not has_vectors(module)
    assert results(module, ROWS, 5) == [expected(n, *row) for row in ROWS]


@pytest.mark.parametrize("minor", [6, 9])
@pytest.mark.parametrize(
    ("middle", "bits"),
    [("<2 x i32>", 32), ("<4 x i16>", 16), ("<8 x i8>", 8), ("<64 x i1>", 1), ("<16 x i4>", 4)],
)
def test_bitcasts_put_the_first_lane_lowest(middle, bits, minor):
    lanes = 64 // bits
    order = constant("i32", [*range(1, lanes), 0])
    body = f"""%real = bitcast i64 %in0 to double
    %lanes = bitcast double %real to {middle}
    %turned = shufflevector {middle} %lanes, {middle} poison, <{lanes} x i32> {order}
    %pair = bitcast {middle} %turned to <2 x float>
    %out0 = bitcast <2 x float> %pair to i64"""
    value = 0x4123456741ABCDEF
    wanted = (value >> bits | value << 64 - bits) % 2**64
    assert results(legalized(kernel(body, 1, minor=minor)), [[value]]) == [[wanted]]


def test_matrices_are_column_major():
    left, right = np.arange(6).reshape(2, 3), np.arange(12).reshape(4, 3) - 5
    flat = [constant("i64", matrix.flatten("F")) for matrix in (left, right)]
    body = f"""%a = insertelement <6 x i64> {flat[0]}, i64 %in0, i32 0
    %b = call <12 x i64> @llvm.matrix.transpose(<12 x i64> {flat[1]}, i32 4, i32 3)
    %c = call <8 x i64> @llvm.matrix.multiply(<6 x i64> %a, <12 x i64> %b, i32 2, i32 3, i32 4)
    """ + "\n".join(f"%out{i} = extractelement <8 x i64> %c, i32 {i}" for i in range(8))
    left[0, 0] = 11
    wanted = [int(x) % 2**64 for x in (left @ right.T).flatten("F")]
    assert results(legalized(kernel(body, 1, 8)), [[11]], 8) == [wanted]


@pytest.mark.parametrize("n", [3, 255])
def test_vectors_pass_through_calls_that_stay(n):
    type = f"<{n} x i64>"
    helper = f"""define internal {type} @scale({type} %v, i64 %k) noinline {{
      %one = insertelement {type} %v, i64 %k, i32 0
      %r = mul {type} %one, %v
      ret {type} %r
    }}"""
    body = f"""%v = insertelement {type} splat (i64 2), i64 %in0, i32 {n - 1}
    %r = call {type} @scale({type} %v, i64 %in0)
    %out0 = extractelement {type} %r, i32 0
    %out1 = extractelement {type} %r, i32 {n - 1}"""
    module = legalized(legalized(kernel(body, 1, 2, minor=9, extra=helper)), minor=6)
    assert "@scale" in str(module)
    assert not has_vectors(module)
    assert results(module, [[7]], 2) == [[14, 49]]


def test_vectors_inside_struct_values():
    pair = "{ <2 x i32>, <2 x i1> }"
    body = f"""%v = bitcast i64 %in0 to <2 x i32>
      %sum = call {pair} @llvm.uadd.with.overflow(<2 x i32> %v, <2 x i32> %v)
      %other = insertvalue {pair} zeroinitializer, <2 x i32> %v, 0
      %odd = trunc i64 %in0 to i1
      br i1 %odd, label %then, label %join
    then:
      br label %join
    join:
      %both = phi {pair} [ %sum, %entry ], [ %other, %then ]
      %low = extractvalue {pair} %both, 0
      %carry = extractvalue {pair} %both, 1
      %out0 = bitcast <2 x i32> %low to i64
      %mask = bitcast <2 x i1> %carry to i2
      %out1 = zext i2 %mask to i64"""
    module = legalized(kernel(body, 1, 2))
    assert not has_vectors(module)
    assert results(module, [[2**63 + 4], [5]], 2) == [[8, 2], [5, 0]]
