"""What the passes that rewrite matrix operations do first and last."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.dxil.linalg import is_matrix
from dxpass.dxil.linalg_ops import matrix_op_calls, matrix_op_functions
from dxpass.dxil.ops import OpInfo, op_of
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import Type
from dxpass.passes.linalg.check_linalg import check_linalg


def checked_calls(module: Module, cx: Context) -> dict[Instruction, OpInfo]:
    """The calls of both families, in layout order. Raises DxpassError unless all are valid."""
    check_linalg(module, cx)
    cx.raise_errors()
    found = {}
    for call in matrix_op_calls(module):
        op = op_of(call)
        if op is None or not _is_well_typed(call, op):
            raise error_at(call, "the opcode or the types of this call fit no matrix operation")
        found[call] = op
    return found


def _is_well_typed(call: Instruction, op: OpInfo) -> bool:
    assert call.callee is not None
    overloads = op.overloads_of(call)
    return (
        call.callee.name.startswith(f"dx.op.{op.function}")
        and op.allows(overloads)
        and all(map(_fills, overloads, op.dimensions))
        and op.signature(overloads) is call.callee.value_type
    )


def _fills(type: Type, dimension: str) -> bool:
    return dimension != "o" or is_matrix(type)


def drop_unused_declarations(module: Module) -> None:
    for function in matrix_op_functions(module):
        if not function.users:
            module.erase(function)
