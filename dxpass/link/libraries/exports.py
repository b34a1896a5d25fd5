"""Chooses the functions that a linked library offers, and their names."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dxpass.dxil.mangling import renamed, unmangled
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.library_records import (
    annotations_of,
    entry_record,
    set_annotations,
    set_library_entries,
)
from dxpass.dxil.model.subobjects import SubobjectKind, set_subobjects, subobjects_of
from dxpass.ir.clone import clone_function
from dxpass.ir.diagnostics import DxpassError, suggestion
from dxpass.ir.module import Function, Module
from dxpass.link.libraries.symbols import Symbols, display_name


def find_entry(symbols: Symbols, name: str) -> Function:
    shaders = [function for library in symbols.libraries for function in library.entries]
    named = _functions_named(symbols, name)
    found = [function for function in named if function in shaders]
    if len(found) == 1:
        return found[0]
    if found:
        choices = " or ".join(function.name.lstrip("\x01") for function in found)
        raise DxpassError(f"several shaders are named '{name}'; ask for {choices}")
    if named:
        raise DxpassError(
            f"'{name}' in {named[0].module.origin} is a function and not a shader; "
            'give it an attribute such as [shader("compute")]'
        )
    names = [unmangled(function.name) for function in shaders]
    advice = suggestion(name, names) or f"; they have {', '.join(names) or 'none'}"
    raise DxpassError(f"no library has a shader '{name}'{advice}")


def find_exports(symbols: Symbols, wanted: Iterable[str]) -> dict[str, Function]:
    """The function for each new name. A name that is not mangled stands for every overload."""
    found: dict[str, Function] = {}
    for text in wanted:
        new, _, old = text.rpartition("=")
        functions = _functions_named(symbols, old)
        if not functions:
            advice = suggestion(old, map(unmangled, symbols.definitions))
            raise DxpassError(f"cannot export '{old}', which no library exports{advice}")
        for function in functions:
            name = renamed(function.name, new) if new else function.name
            other = found.setdefault(name, function)
            if other is not function:
                both = [f"{display_name(x)} of {x.module.origin}" for x in (other, function)]
                raise DxpassError(f"cannot export both {' and '.join(both)} as '{unmangled(name)}'")
    return found


def _functions_named(symbols: Symbols, name: str) -> list[Function]:
    return [
        function
        for known, function in symbols.definitions.items()
        if name in (known, known.lstrip("\x01"), unmangled(known))
    ]


def export_only(module: Module, exports: Mapping[str, Function]) -> None:
    """Give these functions these names, and hide the others."""
    exported = set(exports.values())
    entries = {each.function: each for each in entry_points(module) if each.function in exported}
    visible = exported.union(*[entry.functions for entry in entries.values()])
    old_names = {function: function.name for function in exported}
    for function in module.definitions():
        if function not in visible:
            function.update(linkage="internal")
        # Names may be swapped, so each is vacated first.
        if exports.get(function.name, function) is not function:
            module.rename(function, f"{function.name}.hidden")
    annotations, records = annotations_of(module), []
    new_names: dict[Function, str] = {}
    for name, original in sorted(exports.items(), key=lambda pair: pair[0] != pair[1].name):
        if module.functions.get(name, original) is not original or name in module.variables:
            raise DxpassError(f"cannot export '{unmangled(name)}': the libraries import that name")
        function = original
        if original in new_names:
            function = clone_function(original, name)
            function.update(linkage="external")
            if original in annotations.functions:
                annotations.functions[function] = annotations.functions[original]
        elif name != original.name:
            module.rename(original, name)
        new_names.setdefault(original, name)
        if original in entries:
            records.append(entry_record(entries[original], function))
    set_annotations(module, annotations)
    set_library_entries(module, records)
    _follow_renames(module, {old_names[function]: name for function, name in new_names.items()})


def _follow_renames(module: Module, names: Mapping[str, str]) -> None:
    """Hit groups and associations name the shaders that they apply to."""
    names = {**{unmangled(old): unmangled(new) for old, new in names.items()}, **names}
    subobjects = []
    for each in subobjects_of(module):
        values = each.values
        if each.kind is SubobjectKind.HitGroup:
            values = tuple(names.get(x, x) if isinstance(x, str) else x for x in values)
        elif each.association:
            values = values[0], tuple(names.get(x, x) for x in each.association[1])
        subobjects.append(each._replace(values=values))
    set_subobjects(module, subobjects)
