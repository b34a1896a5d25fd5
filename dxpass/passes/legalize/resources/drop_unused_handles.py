"""Removes the resources that a shader declares but never accesses."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import FROM_BINDING, FROM_IMPLICIT_BINDING
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.module import Global, Module
from dxpass.rewrite.symbols import erase_orphans


@module_pass("drop-unused-handles")
def drop_unused_handles(module: Module, cx: Context) -> None:
    """Remove clang's binding calls whose handle nothing uses.

    Unoptimized IR binds every resource of the source file. One that is left with no binding call
    takes no register, and needs no place in the root signature. A library's exported functions
    keep theirs: clang binds nothing there unless the source asks for it.
    """
    entries = set(entry_functions(module))
    exports = {
        each for each in module.definitions() if each not in entries and not each.is_internal
    }
    once_used: dict[Global, None] = {}
    # A resource's index may be the last use of another resource.
    while unused := [
        call
        for call in module.intrinsic_calls(FROM_BINDING, FROM_IMPLICIT_BINDING)
        if not call.users and call.function not in exports
    ]:
        for call in unused:
            operands = call.operands
            once_used |= {
                item: None for item in (call.callee, *operands) if isinstance(item, Global)
            }
            call.erase()
            erase_if_dead(*operands)
        cx.count("handles dropped", len(unused))
    erase_orphans(module, once_used)
