"""Finds writes to the IR's fields that bypassed its methods, and so its change counters."""

from __future__ import annotations

from operator import attrgetter

from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, GlobalVariable, Module

_INSTRUCTION_FIELDS = attrgetter(
    *("type", "opcode", "operands", "flags", "callee", "attributes", "targets", "predicate"),
    *("value_type", "align", "indices", "ordering", "metadata"),
)
_SYMBOL_FIELDS = ("name", "value_type", "linkage", "qualifiers", "align", "section", "metadata")
_VARIABLE_FIELDS = attrgetter(*_SYMBOL_FIELDS, "initializer", "is_constant")
_FUNCTION_FIELDS = attrgetter(*_SYMBOL_FIELDS, "attributes")


class EditAudit:
    """Make one before a pass runs, and ask it for `unrecorded_edit` afterwards.

    A function or symbol that differs though its counter stood still is always found. With
    `each_instruction`, a write is found even if the pass made proper edits to the same function.
    """

    def __init__(self, unit: Module | Function, *, each_instruction: bool) -> None:
        self._module = module = unit.module if isinstance(unit, Function) else unit
        self._each_instruction = each_instruction
        functions = [unit] if isinstance(unit, Function) else module.definitions()
        self._outlines = {each: (each.version, _outline(each)) for each in functions}
        self._fields = {i: _INSTRUCTION_FIELDS(i) for f in functions for i in f.instructions()}
        self._metadata_version = module.metadata_version
        self._header, self._symbols = _header(module), _symbols(unit)
        self._unit = unit
        if each_instruction:
            module._watch_edits(self._record)

    def _record(self, inst: Instruction) -> None:
        self._fields[inst] = _INSTRUCTION_FIELDS(inst)

    def unrecorded_edit(self) -> Instruction | Function | GlobalVariable | Module | None:
        module = self._module
        module._watch_edits(None)
        for function, (version, outline) in self._outlines.items():
            is_untouched = function.version == version
            if is_untouched and _outline(function) != outline:
                return function
            if is_untouched or self._each_instruction:
                for inst in function.instructions():
                    if self._fields.get(inst) != _INSTRUCTION_FIELDS(inst):
                        return inst
        if module.metadata_version == self._metadata_version:
            if _header(module) != self._header:
                return module
            for symbol, fields in _symbols(self._unit).items():
                if self._symbols.get(symbol, fields) != fields:
                    return symbol
        return None


def _outline(function: Function) -> list[object]:
    values = [*function.args, *function.blocks, *[i for b in function.blocks for i in b]]
    return [(value, value.name) for value in values]


def _header(module: Module) -> object:
    return module.triple, module.datalayout, module.typed_pointers, module.named_metadata.copy()


def _symbols(unit: Module | Function) -> dict[Function | GlobalVariable, object]:
    if isinstance(unit, Function):
        return {unit: _FUNCTION_FIELDS(unit)}
    found: dict[Function | GlobalVariable, object] = {}
    found.update((each, _VARIABLE_FIELDS(each)) for each in unit.variables.values())
    found.update((each, _FUNCTION_FIELDS(each)) for each in unit.functions.values())
    return found
