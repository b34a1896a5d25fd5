"""`IsHelperLane()`, which before shader model 6.6 reads a variable that the pixel shader sets.

A library can only set it in its own shaders and at its own discards, so a link does that afresh.
"""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, calls, emit
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import I32
from dxpass.rewrite.symbols import erase_symbols

_VARIABLE = "dx.ishelper"


def settle_helper_lanes(module: Module) -> None:
    if variable := module.variables.get(_VARIABLE):
        _replace_by_operation(variable)
    target = target_of(module)
    can_be_pixel = target.stage in (Stage.pixel, Stage.library)
    if can_be_pixel and target.model < Op.IsHelperLane.min_model and calls(module, Op.IsHelperLane):
        _replace_by_variable(module)


def _replace_by_operation(variable: GlobalVariable) -> None:
    for user in list(variable.users):
        if user.opcode == "load":
            builder = Builder.before(user)
            user.replace_with(builder.cast("zext", emit(builder, Op.IsHelperLane), user.type))
        elif user.opcode == "store":
            user.erase()
        else:
            raise error_at(user, f"@{_VARIABLE} may only be loaded and stored")
    erase_symbols(variable.module, [variable])


def _replace_by_variable(module: Module) -> None:
    target = target_of(module)
    variable = module.add_variable(_VARIABLE, I32)
    is_shared = target.is_library and target.validator > (1, 6)
    variable.update(initializer=i32(0), linkage="external" if is_shared else "internal")
    for call in calls(module, Op.IsHelperLane):
        builder = Builder.before(call)
        call.replace_with(builder.compare("ne", builder.load(I32, variable), 0))
    for call in calls(module, Op.Discard):
        builder = Builder.before(call)
        ends = builder.cast("zext", call.operands[1], I32)
        builder.store(builder.binary("or", builder.load(I32, variable), ends), variable)
    for entry in entry_points(module):
        if entry.function and entry.stage is Stage.pixel:
            code = entry.function.blocks[0].instructions()
            builder = Builder.before(next(inst for inst in code if inst.opcode != "alloca"))
            is_uncovered = builder.compare("eq", emit(builder, Op.Coverage, overload=I32), 0)
            builder.store(builder.cast("zext", is_uncovered, I32), variable)
