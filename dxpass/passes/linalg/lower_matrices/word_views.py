"""Groupshared arrays seen as words of another width, since atomics come in 32 and 64 bits only."""

from __future__ import annotations

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.linalg.ops import WORD_VIEWS
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import IntType, array_type
from dxpass.rewrite.symbols import erase_symbols


class WordViews:
    """A view is its own variable until merge-word-views, since a cast array cannot be flattened."""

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

    def record(self) -> list[GlobalVariable]:
        """List for merge-word-views the views that stand for another variable, and return them."""
        aliases: dict[GlobalVariable, str] = {}
        for variable, by_word in self.views.items():
            views = list(by_word.values())
            # If only matrices use the variable, its first view takes its place.
            real = variable if variable.users else views.pop(0)
            aliases.update(dict.fromkeys(views, real.name))
        erase_symbols(self.module, [variable for variable in self.views if not variable.users])
        if aliases:
            self.module.set_metadata(WORD_VIEWS, [md_tuple(*pair) for pair in aliases.items()])
        return list(aliases)
