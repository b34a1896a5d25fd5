"""`NonUniformResourceIndex` in clang's IR, where it is a call that gives its argument back."""

from dxpass.dxil.clang.bindings import NON_UNIFORM_INDEX
from dxpass.ir.module import Module
from dxpass.ir.opcodes import PURE
from dxpass.ir.values import Value


def marked_non_uniform(module: Module) -> set[Value]:
    """The marks, and every value that is computed from one."""
    pending = module.intrinsic_calls(NON_UNIFORM_INDEX)
    found: set[Value] = set(pending)
    while pending:
        for user in pending.pop().users:
            computes = user.opcode in PURE or user.opcode == "phi" or user.intrinsic
            if computes and user not in found and not user.intrinsic.startswith("llvm.dx.resource"):
                found.add(user)
                pending.append(user)
    return found
