"""The pass that turns LLVM's and HLSL's intrinsics into DXIL operations."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.target import Target, target_of, version_text
from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.dxil.operations.families import DISPATCHED_STAGES
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import DEBUG_PREFIX
from dxpass.ir.module import Function, Module
from dxpass.passes.legalize.instructions.drop_hints import HINTS
from dxpass.rewrite.expansions.emitter import Emitter
from dxpass.rewrite.expansions.intrinsic_rows import Row
from dxpass.rewrite.expansions.intrinsic_table import row_of

_LEFT_TO_OTHER_PASSES = (
    *("llvm.dx.resource.", "llvm.dx.interlocked.", "llvm.mem", "llvm.lifetime.", DEBUG_PREFIX),
)
_NEEDING_SIGNATURES = ("llvm.dx.load.input", "llvm.dx.store.output")


@module_pass("lower-intrinsics")
def lower_intrinsics(module: Module, cx: Context, *, emulate: bool = False) -> None:
    """Turn arithmetic, wave and thread intrinsics into DXIL operations.

    Vectors stay whole wherever an operation has a vector overload in any shader model;
    split-vectors takes apart those that the target cannot keep. An operation that is newer than
    the target is an error, unless `emulate` is given and older operations can do its work. That
    option relies on split-vectors to follow.
    """
    intrinsics = [
        function
        for function in module.functions.values()
        if function.intrinsic
        and function.intrinsic not in HINTS
        and not function.intrinsic.startswith(_LEFT_TO_OTHER_PASSES)
    ]
    if not intrinsics:
        return
    target = target_of(module)
    stages = {entry.function: entry.stage for entry in entry_points(module) if target.is_library}
    for intrinsic in intrinsics:
        row = _checked_row(intrinsic, cx)
        if row is None:
            continue
        for call in intrinsic.calls():
            emitter = Emitter(call, target, split_follows=emulate)
            emitter.finish(row.lower(emitter, *call.args))
            for op, made in emitter.operations:
                stage = stages.get(made.function, target.stage)
                _check_operation(op, made, target, stage, cx, emulate)
            cx.count("intrinsics lowered")
    module.erase_uncalled(intrinsics)


def _checked_row(intrinsic: Function, cx: Context) -> Row | None:
    """None if the intrinsic is not called, or after reporting why it cannot be lowered."""
    calls = intrinsic.calls()
    if not calls:
        return None
    name = intrinsic.intrinsic
    row = row_of(name)
    if name in _NEEDING_SIGNATURES:
        problem = (
            f"{name} refers to a shader's inputs or outputs, but clang's IR carries no signature "
            "to describe them; compile this shader stage with DXC"
        )
    elif row is None:
        problem = f"unknown intrinsic @{intrinsic.name}: dxpass has no lowering for it"
    elif not row.accepts(intrinsic.value_type):
        problem = f"{name} is called as {intrinsic.value_type}, but its type is {row.describe()}"
    else:
        return row
    cx.error(calls[0], problem)
    return None


def _check_operation(
    op: OpInfo, call: Instruction, target: Target, stage: Stage, cx: Context, emulate: bool
) -> None:
    needed = (6, 6) if "deriv" in op.traits and stage in DISPATCHED_STAGES else op.min_model
    if stage is Stage.invalid and target.model >= (6, 0):
        cx.error(call, f"the DXIL operation {op} needs a target that names a shader stage")
    elif stage not in op.stages and stage is not Stage.invalid:
        where = "a library function" if stage is Stage.library else f"a {stage.name} shader"
        allowed = ", ".join(other.name for other in sorted(op.stages))
        cx.error(call, f"the DXIL operation {op} cannot run in {where}; it needs: {allowed}")
    elif (6, 0) <= target.model < needed and op is not Op.FDot:
        from dxpass.rewrite.expansions.older_operations import replace_with_older

        if not (emulate and replace_with_older(call, target)):
            cx.error(
                call,
                f"the DXIL operation {op} needs shader model {version_text(needed)} here, "
                f"but the target is {version_text(target.model)}",
            )
