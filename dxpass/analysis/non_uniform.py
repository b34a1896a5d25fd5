"""`NonUniformResourceIndex` in clang's IR, where it is a call that gives its argument back."""

from dxpass.analysis.pointers import base_of
from dxpass.dxil.clang.bindings import NON_UNIFORM_INDEX
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Module
from dxpass.ir.values import Value


def marked_non_uniform(module: Module) -> set[Value]:
    """The marks, and every value that one flows into through arithmetic, variables and calls."""
    return set(postorder(list[Value](module.intrinsic_calls(NON_UNIFORM_INDEX)), _dependents))


def _dependents(value: Value) -> list[Value]:
    found: list[Value] = []
    for user in value.users:
        if user.opcode == "store":
            # The variable stands for all that it holds, so every load from it follows.
            found.append(base_of(user.operands[1]))
        elif user.intrinsic.startswith(("llvm.memcpy", "llvm.memmove")):
            found.append(base_of(user.operands[0]))
        elif user.opcode == "ret":
            found += user.function.calls()
        elif user.callee is not None and user.callee.blocks:
            found += [param for param, arg in zip(user.callee.args, user.args) if arg is value]
        elif not user.intrinsic.startswith("llvm.dx.resource"):
            found.append(user)
    return found
