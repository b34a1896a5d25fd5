"""Finds what lowered code needs but a DXIL module cannot provide."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.groupshared import groupshared_sizes, module_budget
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import is_op_function
from dxpass.ir.intrinsics import is_bookkeeping
from dxpass.ir.module import Module


@module_pass("check-linkage")
def check_linkage(module: Module, cx: Context) -> None:
    """Refuse what lowered code still needs from outside, and groupshared memory past the limit."""
    target = target_of(module)
    for function in module.functions.values():
        if function.blocks or is_op_function(function):
            continue
        for user in list(function.users)[:1]:
            if function.intrinsic and not is_bookkeeping(function.intrinsic):
                cx.error(user, f"the intrinsic {function.intrinsic} has no form in DXIL")
            elif not function.intrinsic and not target.is_library:
                cx.error(user, f"@{function.name} has no body, which only a library allows")
    symbols = {resource.variable for resource in read_resources(module)}
    shared = groupshared_sizes(module)
    for variable in module.variables.values():
        is_imported = variable.initializer is None and variable not in shared
        if variable.users and is_imported and variable not in symbols:
            cx.error(variable, f"@{variable.name} has no initializer, and DXIL cannot import one")
    shared_bytes, budget = sum(shared.values()), module_budget(module)
    if shared_bytes > budget and not target.is_library:
        cx.error(
            module,
            f"the shader uses {shared_bytes} bytes of groupshared memory, over the limit of "
            f"{budget}",
        )
