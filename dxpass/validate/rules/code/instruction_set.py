"""Which of LLVM's instructions DXIL has."""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import BINARY, COMPARES, NUMERIC_CASTS
from dxpass.validate.op_calls import is_operation
from dxpass.validate.shader import Shader

VECTOR_OPCODES = ("insertelement", "extractelement", "shufflevector")
# All but calls, whose operands have rules of their own.
ORDINARY = (
    *(BINARY | COMPARES | NUMERIC_CASTS),
    *("ret", "br", "switch", "phi", "select", "bitcast", "addrspacecast", "extractvalue"),
    *("alloca", "load", "store", "getelementptr", "atomicrmw", "cmpxchg", *VECTOR_OPCODES),
)
ALWAYS_ALLOWED = {"call", *ORDINARY}.difference(VECTOR_OPCODES)
_LENIENT_PROFILES = (Stage.library, Stage.mesh, Stage.amplification)


def is_allowed(inst: Instruction, shader: Shader) -> bool:
    if inst.opcode in ALWAYS_ALLOWED:
        return True
    is_lenient = shader.target.stage in _LENIENT_PROFILES
    if inst.opcode in VECTOR_OPCODES:
        return is_lenient or shader.target.has_native_vectors
    callee = inst.prev.callee if inst.prev and inst.opcode == "unreachable" else None
    if callee is None:
        return False
    return is_lenient and is_operation(callee) and "noreturn" in callee.attributes.function
