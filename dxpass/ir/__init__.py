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
    Type,
    array_type,
    function_type,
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
    "Constant",
    "ConstantFloat",
    "ConstantInt",
    "GlobalVariable",
    "Type",
    "Value",
    "array_type",
    "const_number",
    "error_at",
    "function_type",
    "int_value",
    "struct_type",
    "undef",
    "vector_type",
    "verify",
]
