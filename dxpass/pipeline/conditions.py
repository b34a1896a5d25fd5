"""The conditions of `when<condition>(passes)`. They spare a module the passes it cannot need."""

from collections.abc import Callable

from dxpass.analysis.foreign_code import (
    calls_intrinsics,
    has_foreign_instructions,
    has_unused_symbols,
)
from dxpass.dxil.clang.root_signatures import has_clang_root_signatures
from dxpass.dxil.flags import Flag
from dxpass.dxil.linalg.ops import WORD_VIEWS, matrix_op_functions
from dxpass.dxil.model.clang_signatures import CLANG_SIGNATURES
from dxpass.dxil.model.entry_points import stored_flags
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import op_of
from dxpass.ir.constants import Constant
from dxpass.ir.intrinsics import CONVERGENCE_TOKENS, LIFETIME_MARKERS
from dxpass.ir.inventory import instructions_in
from dxpass.ir.module import Module
from dxpass.ir.types import TargetType


def _declares_markers(module: Module, changed: bool) -> bool:
    return any(function.intrinsic in LIFETIME_MARKERS for function in module.functions.values())


def _has_helpers(module: Module, changed: bool) -> bool:
    return any(function.users for function in module.definitions())


def _has_locals(module: Module, changed: bool) -> bool:
    if any(
        not each.is_constant and each.linkage != "external" for each in module.variables.values()
    ):
        return True
    return bool(instructions_in(module, "alloca"))


def _chooses_handles(module: Module, changed: bool) -> bool:
    return any(isinstance(i.type, TargetType) for i in instructions_in(module, "phi", "select"))


def _needs_constant_offsets(module: Module, changed: bool) -> bool:
    """A gather, which has two offsets and not three, may always compute them."""
    return target_of(module).model < (6, 7) and any(
        not isinstance(op.arg(call, f"offset{axis}"), Constant)
        for name, function in module.functions.items()
        if name.startswith(("dx.op.sample", "dx.op.textureLoad"))
        for call in function.users
        if (op := op_of(call)) and "offset2" in op.positions
        for axis in range(3)
    )


def _has_tokens(module: Module, changed: bool) -> bool:
    return any(each.intrinsic.startswith(CONVERGENCE_TOKENS) for each in module.functions.values())


def _branches_backwards(module: Module, changed: bool) -> bool:
    """Every cycle has such a branch, whatever the order of the blocks."""
    seen = set()
    for function in module.definitions():
        for block in function.blocks:
            seen.add(block)
            if not seen.isdisjoint(block.successors):
                return True
    return False


# Each is told the module, and whether the passes before it in the same list have changed that.
CONDITIONS: dict[str, Callable[[Module, bool], bool]] = {
    "modern": lambda module, changed: not module.typed_pointers,
    "clang": lambda module, changed: not module.typed_pointers and module.triple.startswith("dxil"),
    "dxil": lambda module, changed: module.typed_pointers,
    "unoptimized": lambda module, changed: bool(stored_flags(module) & Flag.DisableOptimizations),
    "changed": lambda module, changed: changed,
    "calls": _has_helpers,
    "tokens": _has_tokens,
    "loops": _branches_backwards,
    "variable-offsets": _needs_constant_offsets,
    "intrinsics": lambda module, changed: calls_intrinsics(module),
    "foreign-code": lambda module, changed: has_foreign_instructions(module),
    "unused": lambda module, changed: has_unused_symbols(module),
    "no-triple": lambda module, changed: not module.triple,
    "old-validator": lambda module, changed: (0, 0) < target_of(module).validator < (1, 5),
    "locals": _has_locals,
    "handle-choices": _chooses_handles,
    "linalg": lambda module, changed: bool(matrix_op_functions(module)),
    "signatures": lambda module, changed: CLANG_SIGNATURES in module.named_metadata,
    "relabelled": lambda module, changed: module.relabelled_from is not None,
    "word-views": lambda module, changed: WORD_VIEWS in module.named_metadata,
    "lifetimes": _declares_markers,
    "cbuffers": lambda module, changed: "hlsl.cbs" in module.named_metadata,
    "debug-info": lambda module, changed: "llvm.dbg.cu" in module.named_metadata,
    "root-signature": lambda module, changed: has_clang_root_signatures(module),
}
