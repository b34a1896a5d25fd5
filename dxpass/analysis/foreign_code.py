"""Quick tests for what a compiler may leave in DXIL although the validator refuses it.

`legalize` repairs a module only if one of them holds, so that legal DXIL comes back unchanged and
pays for no more than this.
"""

from __future__ import annotations

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.effects import MAY_BE_UNDEFINED
from dxpass.ir.constants import Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_bookkeeping
from dxpass.ir.module import Module
from dxpass.ir.references import globals_in
from dxpass.ir.types import I1, I16, I32, I64, IntType

_FOREIGN_OPCODES = frozenset({"insertvalue", "fneg", "freeze", "ptrtoint", "inttoptr"})
_SUSPECT_OPCODES = _FOREIGN_OPCODES | {"unreachable", "udiv", "sdiv"}


def calls_intrinsics(module: Module) -> bool:
    """Whether it calls one of LLVM's intrinsics that DXIL does not keep."""
    return any(
        function.intrinsic and function.users and not is_bookkeeping(function.intrinsic)
        for function in module.functions.values()
    )


def has_foreign_instructions(module: Module) -> bool:
    """Whether it has an instruction, an integer width or an undefined operand that DXIL lacks."""
    types = set()
    for function in module.definitions():
        for inst in function.instructions():
            if inst.callee is not None:
                continue
            types.add(inst.type)
            if inst.opcode == "phi":
                continue
            if inst.opcode in _SUSPECT_OPCODES and _is_foreign(inst):
                return True
            for operand in inst.operands:
                types.add(operand.type)
                if isinstance(operand, Undef):
                    spare = MAY_BE_UNDEFINED.get(inst.opcode)
                    if spare is None or operand is not inst.operands[spare]:
                        return True
    return any(isinstance(type, IntType) for type in types - {I1, I16, I32, I64})


def _is_foreign(inst: Instruction) -> bool:
    if inst.opcode == "unreachable":
        op = op_of(inst.prev) if inst.prev is not None else None
        return op is None or op.effect != "nr"
    return inst.opcode in _FOREIGN_OPCODES or int_value(inst.operands[1]) == 0


def has_unused_symbols(module: Module) -> bool:
    """Whether it has a declaration, or a static or groupshared variable, that nothing uses."""
    for function in module.functions.values():
        if not (function.blocks or function.users or is_bookkeeping(function.intrinsic)):
            return True
    variables = module.variables.values()
    unused = {
        variable
        for variable in variables
        if not variable.users
        and (variable.linkage == "internal" or variable.type.addrspace == GROUPSHARED_ADDRSPACE)
    }
    return bool(unused and unused.difference(globals_in(each.initializer for each in variables)))
