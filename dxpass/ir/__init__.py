"""The IR: types, values, instructions and modules. These names are for plugins."""

from dxpass.ir.constants import Constant, ConstantFloat, ConstantInt, const_number, undef
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I1, I8, I16, I32, I64, VOID, Type, vector_type
from dxpass.ir.values import Value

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
    "Type",
    "Value",
    "const_number",
    "undef",
    "vector_type",
]
