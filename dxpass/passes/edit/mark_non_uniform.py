"""Repairs resource indices that vary across a wave without saying so."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import FROM_HEAP, INDEX_OPERAND, NON_UNIFORM_INDEX
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, TRUE
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import Module
from dxpass.ir.types import I32, function_type
from dxpass.rewrite.locals.promotion import promote_variables
from dxpass.validate.lint import has_unpromoted_locals, lint_warnings
from dxpass.validate.lint.index_rules import non_uniform_indices


@module_pass("mark-non-uniform")
def mark_non_uniform(module: Module, cx: Context) -> None:
    """Add NonUniformResourceIndex to the indices that `Lint.NonUniformIndex` finds.

    If there are any in clang's unoptimized IR, its local variables are promoted first.
    """
    if has_unpromoted_locals(module):
        if not lint_warnings(module, cx, ["Lint.NonUniformIndex"]):
            return
        promote_variables(module, cx)
    for taker in dict.fromkeys(finding.culprit for finding in non_uniform_indices(module, cx)):
        assert isinstance(taker, Instruction)
        _mark(taker)
        cx.count("indices marked")


def _mark(taker: Instruction) -> None:
    if taker.opcode == "getelementptr":
        taker.set_metadata("dx.nonuniform", md_tuple(1))
    elif FALSE in taker.args:
        # In DXIL, and up to clang 21, the mark is the last i1 operand.
        taker.set_operand(max(n for n, arg in enumerate(taker.args) if arg is FALSE), TRUE)
    else:
        position = 0 if taker.intrinsic == FROM_HEAP else INDEX_OPERAND
        builder = Builder.before(taker)
        marker = builder.module.declare(NON_UNIFORM_INDEX, function_type(I32, [I32]))
        taker.set_operand(position, builder.call(marker, [taker.args[position]]))
