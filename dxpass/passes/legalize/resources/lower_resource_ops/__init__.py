"""Replaces each resource intrinsic by DXIL operations, and then the handles that they took."""

from collections.abc import Iterable

from dxpass.analysis.handles import POINTER_INTRINSICS
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import NON_UNIFORM_INDEX
from dxpass.dxil.model.target import target_of
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.references import globals_in
from dxpass.passes.legalize.resources.lower_resource_ops.access import PREFIX, Access
from dxpass.passes.legalize.resources.lower_resource_ops.buffer_lowering import BUFFER_LOWERINGS
from dxpass.passes.legalize.resources.lower_resource_ops.handle_lowering import (
    HANDLE_INTRINSICS,
    HandleLowering,
)
from dxpass.rewrite.resource_table import declare_bound_resources


@module_pass("lower-resource-ops")
def lower_resource_ops(module: Module, cx: Context) -> None:
    """Lower clang's handles, and the `llvm.dx.resource.*` calls on them, to DXIL operations.

    Accesses through pointers must have become such calls first: see `lower-pointer-access`.
    """
    callees = [f for f in module.functions.values() if f.intrinsic.startswith(PREFIX)]
    if not callees:
        return
    passive = (*HANDLE_INTRINSICS, NON_UNIFORM_INDEX)
    accesses = [call for f in callees if f.intrinsic not in passive for call in f.calls()]
    handles = lower_accesses(module, cx, accesses)
    cx.raise_errors()
    variables = []
    for call in module.intrinsic_calls(*HANDLE_INTRINSICS):
        for user in list(call.users):
            holder = _unread_variable(user)
            if holder is None:
                raise error_at(user, f"DXIL cannot pass a resource's handle to this {user.opcode}")
            variables.append(holder)
            user.erase()
        handles.lower(call, call)
        variables += [arg for arg in call.args if isinstance(arg, GlobalVariable)]
        call.erase()
    for call in module.intrinsic_calls(NON_UNIFORM_INDEX):
        if [arg.type for arg in call.args] != [call.type]:
            raise error_at(call, f"{NON_UNIFORM_INDEX} takes the index and gives it back")
        call.replace_with(call.args[0])
    in_initializers = set(globals_in(each.initializer for each in module.variables.values()))
    for unused in dict.fromkeys([*callees, *variables]):
        if not unused.users and unused not in in_initializers:
            module.erase(unused)


def _unread_variable(store: Instruction) -> GlobalVariable | None:
    """The global that this stores to, if nothing but stores use it."""
    variable = store.operands[-1]
    if not isinstance(variable, GlobalVariable):
        return None
    written = all(use.opcode == "store" and use.operands[1] is variable for use in variable.users)
    return variable if written else None


def lower_accesses(module: Module, cx: Context, accesses: Iterable[Instruction]) -> HandleLowering:
    """Each call that cannot be lowered gets an error of its own."""
    declare_bound_resources(module, cx)
    cx.raise_errors()
    target = target_of(module)
    handles = HandleLowering(module, target, cx.get(resource_map, module))
    for call in accesses:
        # Lowering one call may take with it another that only it used.
        if call.block is None:
            continue
        try:
            _lower(Access(call, target, handles))
            cx.count("accesses lowered")
        except DxpassError as error:
            cx.diagnostics += error.diagnostics
    return handles


def _lower(access: Access) -> None:
    if access.name in BUFFER_LOWERINGS:
        BUFFER_LOWERINGS[access.name](access)
        return
    from dxpass.passes.legalize.resources.lower_resource_ops.texture_lowering import (
        TEXTURE_LOWERINGS,
        lower_texture_access,
    )

    if access.name in TEXTURE_LOWERINGS:
        lower_texture_access(access)
    elif access.call.intrinsic in POINTER_INTRINSICS:
        raise access.error("has no DXIL operation; run lower-pointer-access first")
    else:
        raise error_at(access.call, f"unknown intrinsic {access.call.intrinsic}")
