"""Finds LinAlg and cooperative-vector operations. Every `legalize` imports it: keep it light."""

from __future__ import annotations

from dxpass.dxil.operations.calls import Op
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, Module

COOPVEC_OPS = (Op.MatVecMul, Op.MatVecMulAdd, Op.OuterProductAccumulate, Op.VectorAccumulate)
_PREFIXES = ("dx.op.linAlg", *[f"dx.op.{op.function}" for op in COOPVEC_OPS])
# Between the steps of linalg-emulate: pairs of a view and the name of the variable that it shows.
WORD_VIEWS = "dxpass.word.views"


def matrix_op_functions(module: Module) -> list[Function]:
    """The declarations of both families."""
    return [function for name, function in module.functions.items() if name.startswith(_PREFIXES)]


def matrix_op_calls(module: Module) -> list[Instruction]:
    """Their calls, in layout order."""
    found = {call for function in matrix_op_functions(module) for call in function.calls()}
    callers = {call.function for call in found}
    functions = [function for function in module.functions.values() if function in callers]
    return [inst for function in functions for inst in function.instructions() if inst in found]
