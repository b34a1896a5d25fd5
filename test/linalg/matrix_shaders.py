"""Builds small shaders of matrix operations, and says in exact arithmetic what they must give."""

import math
import struct
import warnings
from fractions import Fraction
from functools import cache

import numpy as np

import dxpass
from dxpass.dxil.enums import ComponentType
from dxpass.dxil.linalg.matrix_types import MatrixType, declare_matrix_type
from dxpass.dxil.model.target import set_shader_model
from dxpass.dxil.operations.calls import Op, emit
from dxpass.ir.builder import Builder
from dxpass.ir.layout import MIN_PRECISION_LAYOUT, NATIVE_16BIT_LAYOUT
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I16, I32, I64, array_type, scalar_bits, vector_type
from dxpass.pipeline.running import run

NATIVE, EMULATED, UPGRADED = "legalize", "linalg-emulate,legalize", "coopvec-upgrade,legalize"
GUARD = b"\xa5\x5a\xc3\x3c" * 4
LANE_TYPES = {
    "F16": HALF,
    "F32": FLOAT,
    "F64": DOUBLE,
    "I16": I16,
    "U16": I16,
    "I64": I64,
    "U64": I64,
}
STRUCT_CODES = dict(
    zip(["I8", "U8", "I16", "U16", "I32", "U32", "I64", "U64", "F16", "F32", "F64"], "bBhHiIqQefd")
)
# Exponent bits, fraction bits, and the largest number.
FLOATS = {
    "F8_E4M3FN": (4, 3, 448),
    "F8_E5M2": (5, 2, 57344),
    "BFloat16": (8, 7, 255 * 2**120),
    "F16": (5, 10, 65504),
    "F32": (8, 23, (2**24 - 1) * 2**104),
    "F64": (11, 52, (2**53 - 1) * 2**971),
}
FORMATS = list({**STRUCT_CODES, **FLOATS})
SKELETON = """
target datalayout = "{layout}"
target triple = "dxil-ms-dx"
%dx.types.Handle = type {{ i8* }}
%dx.types.ResBind = type {{ i32, i32, i32, i8 }}
%dx.types.ResourceProperties = type {{ i32, i32 }}
%struct.ByteAddressBuffer = type {{ i32 }}
%struct.RWByteAddressBuffer = type {{ i32 }}
define void @main() {{
  %t0 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind zeroinitializer, i32 0, i1 false)
  %u0 = call %dx.types.Handle @dx.op.createHandleFromBinding(i32 217, %dx.types.ResBind {{ i32 0, i32 0, i32 0, i8 1 }}, i32 0, i1 false)
  %source = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %t0, %dx.types.ResourceProperties {{ i32 11, i32 0 }})
  %sink = call %dx.types.Handle @dx.op.annotateHandle(i32 216, %dx.types.Handle %u0, %dx.types.ResourceProperties {{ i32 4107, i32 0 }})
  ret void
}}
declare %dx.types.Handle @dx.op.annotateHandle(i32, %dx.types.Handle, %dx.types.ResourceProperties) #0
declare %dx.types.Handle @dx.op.createHandleFromBinding(i32, %dx.types.ResBind, i32, i1) #0
attributes #0 = {{ nounwind readnone }}
!dx.version = !{{!0}}
!dx.valver = !{{!0}}
!dx.shaderModel = !{{!1}}
!dx.resources = !{{!2}}
!dx.entryPoints = !{{!3}}
!0 = !{{i32 1, i32 {minor}}}
!1 = !{{!"cs", i32 6, i32 {minor}}}
!2 = !{{!4, !5, null, null}}
!3 = !{{void ()* @main, !"main", null, !2, !8}}
!4 = !{{!6}}
!5 = !{{!7}}
!6 = !{{i32 0, %struct.ByteAddressBuffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i32 0, null}}
!7 = !{{i32 0, %struct.RWByteAddressBuffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}}
!8 = !{{i32 0, i64 {flags}, i32 4, !9}}
!9 = !{{i32 {threads}, i32 1, i32 1}}
"""


class Shader:
    """Reads `source` at t0 and writes `sink` at u0."""

    def __init__(self, threads=1, minor=10, native_16bit=True):
        layout = NATIVE_16BIT_LAYOUT if native_16bit else MIN_PRECISION_LAYOUT
        flags = 16 | native_16bit << 23
        text = SKELETON.format(threads=threads, minor=minor, layout=layout, flags=flags)
        self.module = dxpass.parse(text)
        *_, self.source, self.sink, end = self.module.functions["main"].instructions()
        self.builder = Builder.before(end)

    def op(self, op, *args, result=None):
        return emit(self.builder, op, *args, result=result)

    def matrix(self, format, rows, columns, use, scope):
        matrix = MatrixType(ComponentType[format], rows, columns, use, scope)
        return declare_matrix_type(self.module, matrix)

    def per_thread(self, step, start=0):
        thread = self.op(Op.FlattenedThreadIdInGroup)
        return self.builder.offset(self.builder.scale(thread, step), start)

    def load(self, type, offset, stride, layout=0):
        op = Op.LinAlgMatrixLoadFromDescriptor
        return self.op(op, self.source, offset, stride, layout, 128, result=type)

    def store(self, matrix, offset, stride, layout=0):
        self.op(Op.LinAlgMatrixStoreToDescriptor, matrix, self.sink, offset, stride, layout, 128)

    def accumulate(self, matrix, offset, stride, layout):
        op = Op.LinAlgMatrixAccumulateToDescriptor
        self.op(op, matrix, self.sink, offset, stride, layout, 128)

    def load_vector(self, format, count, offset):
        type = vector_of(format, count)
        operands = self.source, offset, None, scalar_bits(type) // 8
        loaded = emit(self.builder, Op.RawBufferVectorLoad, *operands, overload=type)
        return self.builder.extract_value(loaded, 0)

    def store_vector(self, vector, offset):
        align = scalar_bits(vector.type) // 8
        self.op(Op.RawBufferVectorStore, self.sink, offset, None, vector, align)

    def groupshared(self, element, count):
        variable = self.module.add_variable("shared", array_type(element, count), 3)
        return self.builder.gep(variable.value_type, variable, [0, 0])

    def transformed(self, passes):
        module = dxpass.parse(str(self.module))
        if passes.startswith("linalg-emulate"):
            set_shader_model(module, (6, 6))
        dxpass.PassManager(f"{passes},verify").run(module)
        return module

    def run(self, passes, source, sink, groups=1, **options):
        """The sink afterwards. The bytes that follow it must stay as they were."""
        buffers = {"t0": source + GUARD, "u0": sink + GUARD}
        arrays = {key: np.frombuffer(data, np.uint8) for key, data in buffers.items()}
        with warnings.catch_warnings():
            # Most matrices here are packed more tightly than a GPU allows.
            warnings.filterwarnings("ignore", ".*a GPU needs a multiple")
            after = run(self.transformed(passes), arrays, groups, **options)["u0"].tobytes()
        assert after[len(sink) :] == GUARD
        return after[: len(sink)]


def size_of(format):
    return len(pack(format, [0]))


def vector_of(format, count):
    if format in LANE_TYPES:
        return vector_type(LANE_TYPES[format], count)
    return vector_type(I32, math.ceil(count * size_of(format) / 4))


@cache
def fp8_values(format):
    """By code, for the numbers."""
    exponent_bits, fraction_bits, largest = FLOATS[format]
    values = {}
    for code in range(128):
        exponent, fraction = divmod(code, 2**fraction_bits)
        significand = bool(exponent) + fraction / 2**fraction_bits
        value = significand * 2.0 ** (max(exponent, 1) + 1 - 2 ** (exponent_bits - 1))
        if value <= largest:
            values |= {code: value, code + 128: -value}
    return values | ({0x7C: math.inf, 0xFC: -math.inf} if format == "F8_E5M2" else {})


def pack(format, values):
    """Of values that the format holds exactly."""
    values = np.array(values, object).ravel().tolist()
    if format in STRUCT_CODES:
        return struct.pack(f"<{len(values)}{STRUCT_CODES[format]}", *values)
    if format == "BFloat16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    codes = {struct.pack("<f", value): code for code, value in fp8_values(format).items()}
    return bytes(codes[struct.pack("<f", value)] for value in values)


def converted(value, format):
    """What LinAlg's conversion gives for a finite number."""
    if format not in FLOATS:
        limits = np.iinfo(STRUCT_CODES[format])
        return max(limits.min, min(limits.max, round(value)))
    exponent_bits, fraction_bits, largest = FLOATS[format]
    size = abs(Fraction(value))
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    step = Fraction(2) ** (max(exponent, 2 - 2 ** (exponent_bits - 1)) - fraction_bits)
    size = round(size / step) * step
    if size > largest:
        size = largest if format == "F8_E4M3FN" else math.inf
    return math.copysign(size, value)


def small_numbers(format, *shape, seed=0):
    """Whole numbers that every format holds."""
    return np.random.default_rng(seed).integers(0 if format[0] == "U" else -4, 5, shape)


def padded(data, size):
    return data.ljust(size, b"\0")
