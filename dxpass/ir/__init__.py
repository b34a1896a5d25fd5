"""The IR: types, values, instructions and modules. These names are for plugins."""

from dxpass.ir.constants import (
    Constant,
    ConstantFloat,
    ConstantInt,
    const_number,
    int_value,
    undef,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I8,
    I16,
    I32,
    I64,
    VOID,
    ArrayType,
    PointerType,
    Type,
    VectorType,
    array_type,
    function_type,
    scalar_bits,
    struct_type,
    vector_type,
)
from dxpass.ir.values import Value
from dxpass.ir.verifier import verify

__all__ = [
    "DOUBLE",
    "FLOAT",
    "HALF",
    "I1",
    "I8",
    "I16",
    "I32",
    "I64",
    "VOID",
    "ArrayType",
    "Constant",
    "ConstantFloat",
    "ConstantInt",
    "GlobalVariable",
    "MDNode",
    "PointerType",
    "Type",
    "Value",
    "VectorType",
    "array_type",
    "const_number",
    "error_at",
    "function_type",
    "int_value",
    "scalar_bits",
    "struct_type",
    "undef",
    "vector_type",
    "verify",
]
