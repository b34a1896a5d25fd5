"""Groupshared arrays seen as words of another width, since atomics come in 32 and 64 bits only."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.ir.constants import const_expr
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import IntType, array_type
from dxpass.passes.legalize.memory.flatten_memory import flatten_memory
from dxpass.rewrite.symbols import erase_symbols


class WordViews:
    """A view is a variable of its own until `resolve`, because a cast array cannot be flattened."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.size_of = DataLayout.of(module).size_of
        self.views: dict[GlobalVariable, dict[IntType, GlobalVariable]] = {}

    def view(self, call: Instruction, variable: GlobalVariable, word: IntType) -> GlobalVariable:
        views = self.views.setdefault(variable, {})
        if word not in views:
            size = word.bits // 8
            count, rest = divmod(self.size_of(variable.value_type), size)
            if rest:
                advice = f"pad @{variable.name} to a multiple of {size} bytes"
                raise error_at(call, f"emulation reaches this matrix in whole words; {advice}")
            type = array_type(word, count)
            views[word] = self.module.add_variable("linalg.words", type, GROUPSHARED_ADDRSPACE)
            views[word].update(align=size)
        return views[word]

    def resolve(self, cx: Context) -> None:
        if not self.views:
            return
        names = {variable: variable.name for variable in self.views if variable.users}
        erase_symbols(self.module, [variable for variable in self.views if variable not in names])
        flatten_memory(self.module, cx)
        for old, by_word in self.views.items():
            first, *_ = views = list(by_word.values())
            real = self.module.variables.get(names[old]) if old in names else first
            if real is None or self.size_of(real.value_type) != self.size_of(first.value_type):
                message = f"@{names[old]} holds a matrix, and is accessed as other types too"
                raise error_at(next(iter(first.users)), f"{message}; use an array of uint")
            real.update(align=max(real.align, *[view.align for view in views]))
            for view in views:
                if view is not real:
                    view.replace_uses_with(const_expr("bitcast", view.type, [real]))
                    self.module.erase(view)
