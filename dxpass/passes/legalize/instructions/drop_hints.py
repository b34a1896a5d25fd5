"""The pass that removes what only guides LLVM's optimizer."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.constants import zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.types import TOKEN, VOID

# These give back their first argument.
_IDENTITIES = (
    *("llvm.expect", "llvm.expect.with.probability", "llvm.ssa.copy", "llvm.annotation"),
    *("llvm.ptr.annotation", "llvm.launder.invariant.group", "llvm.strip.invariant.group"),
)
# For these, zero is always a right answer where they give one.
_MARKERS = (
    *("llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.sideeffect", "llvm.donothing"),
    *("llvm.experimental.convergence.entry", "llvm.experimental.convergence.loop"),
    *("llvm.experimental.convergence.anchor", "llvm.invariant.start", "llvm.invariant.end"),
    *("llvm.var.annotation", "llvm.codeview.annotation", "llvm.pseudoprobe", "llvm.fake.use"),
    *("llvm.prefetch", "llvm.is.constant"),
)
HINTS = frozenset(_IDENTITIES + _MARKERS)


@module_pass("drop-hints")
def drop_hints(module: Module, cx: Context) -> None:
    """Remove convergence tokens, assumptions and other hints that DXIL has no form for.

    What was computed only for a hint goes with it.
    """
    for hint in [function for function in module.functions.values() if function.intrinsic in HINTS]:
        for call in hint.calls():
            if call.block is not None:
                _drop(call)
                cx.count("hints dropped")
        if not hint.users:
            module.erase(hint)


def _drop(call: Instruction) -> None:
    operands = call.operands
    if call.type is TOKEN:
        for user in list(call.users):
            if user.attributes.bundles:
                user.set_operands(user.args)
                user.update(attributes=user.attributes._replace(bundles=()))
    if call.intrinsic in _IDENTITIES:
        if not operands or operands[0].type is not call.type:
            raise error_at(call, f"{call.intrinsic} must return the type of its first argument")
        call.replace_uses_with(operands[0])
    elif call.type is not VOID:
        call.replace_uses_with(zero(call.type))
    call.erase()
    erase_if_dead(*[operand for operand in operands if operand.type is not TOKEN])
