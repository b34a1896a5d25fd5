"""Copies what is needed of the libraries into one module."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from dxpass.dxil.model.annotations import annotation_lists, struct_annotations
from dxpass.dxil.model.library_records import (
    Annotations,
    annotations_of,
    concatenated_metadata,
    entry_record,
    set_annotations,
    set_library_entries,
)
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target_types import add_target_type, target_types
from dxpass.dxil.operations.calls import op_of
from dxpass.ir.clone import ModuleCloner
from dxpass.ir.constants import Constant
from dxpass.ir.diagnostics import Diagnostic, DxpassError, diagnose
from dxpass.ir.module import Function, Global, GlobalVariable, Module
from dxpass.ir.text.numbering import merge_equal_nodes
from dxpass.ir.types import Type, rename_structs
from dxpass.link.libraries.library import Library
from dxpass.link.libraries.resources import combined, disagreement, numbered, resource_keys
from dxpass.link.libraries.struct_names import StructNames
from dxpass.link.libraries.symbols import Symbols, display_name, is_builtin
from dxpass.rewrite.symbols import erase_symbols

Symbol = Function | GlobalVariable


class Merger:
    """Fills `module`. The libraries lose what is not needed.

    Afterwards `origins` names the library of each resource's global, and `used_members` has the
    constant-buffer members that any library reads, as a struct and a position.
    """

    def __init__(self, module: Module, symbols: Symbols, needed: set[Global]) -> None:
        self.module = module
        self.origins: dict[Global, str] = {}
        self.used_members: set[tuple[Type, int]] = set()
        self._symbols = symbols
        self._errors: list[Diagnostic] = []
        self._cloners: dict[Library, ModuleCloner] = {}
        # Symbols with the same key become one.
        self._keys: dict[Global, Hashable] = {}
        self._first: dict[Hashable, tuple[Symbol, Type]] = {}
        self._resources: dict[Hashable, Resource] = {}
        names = StructNames()
        for library in symbols.libraries:
            erase_symbols(library.module, [x for x in _symbols_of(library) if x not in needed])
            self._match(library, names)
        if self._errors:
            raise DxpassError(self._errors)
        self._copy_symbols()
        self._copy_metadata()

    def copy_of(self, function: Function) -> Function:
        made = self._cloners[self._symbols.library_of(function)].values[function]
        assert isinstance(made, Function)
        return made

    def _match(self, library: Library, names: StructNames) -> None:
        """Compare the library's shared symbols with those of the libraries before it."""
        names.begin(library.module)
        resources = resource_keys(library.resources)
        shared: dict[Symbol, Type] = {}
        for symbol in _symbols_of(library):
            if resource := library.resources.get(symbol):
                assert resource.symbol is not None
                self._keys[symbol], shared[symbol] = (
                    (Resource, resources[symbol]),
                    resource.symbol.type,
                )
            elif isinstance(symbol, Function) and is_builtin(symbol):
                continue
            elif not symbol.is_internal or symbol.name.startswith("dx."):
                self._keys[symbol], shared[symbol] = symbol.name, symbol.value_type
        for symbol, type in shared.items():
            if first := self._first.get(self._keys[symbol]):
                self._report(symbol, self._clash(symbol, first[0]) or names.match(type, first[1]))
            if resource := library.resources.get(symbol):
                key = self._keys[symbol]
                self._resources[key] = combined(self._resources.get(key, resource), resource)
        renames, done = names.end(), dict[Type, Type]()
        self._cloners[library] = ModuleCloner(self.module, renames)
        for symbol, type in shared.items():
            type = rename_structs(type, renames, done)
            settled = self._first.setdefault(self._keys[symbol], (symbol, type))[1]
            if settled is not type and not self._errors:
                self._report(symbol, f"its type is {type} here, and {settled} there")

    def _clash(self, symbol: Symbol, first: Symbol) -> str:
        if resource := self._symbols.library_of(symbol).resources.get(symbol):
            return disagreement(resource, self._resources[self._keys[symbol]])
        if symbol.__class__ is not first.__class__:
            return "one is a function and the other a variable"
        if isinstance(symbol, GlobalVariable) and not symbol.name.startswith("dx."):
            return "both define it; make it static, or use it in only one of them"
        return ""

    def _report(self, symbol: Symbol, fault: str) -> None:
        if not fault:
            return
        subject = "the function" if isinstance(symbol, Function) else "the variable"
        subject += f" {display_name(symbol)}"
        if resource := self._symbols.library_of(symbol).resources.get(symbol):
            subject = f"the resource '{resource.name}'"
        other = self._first[self._keys[symbol]][0].module.origin
        message = f"{subject} conflicts with the one in {other}: {fault}"
        self._errors.append(diagnose("error", symbol, message))

    def _copy_symbols(self) -> None:
        owned = [(x, self._cloners[each]) for each in self._cloners for x in _symbols_of(each)]
        made: dict[Hashable, Global] = {}
        defined = []
        # A name that others refer to must not be taken by a private symbol.
        for symbol, cloner in sorted(owned, key=lambda pair: pair[0] not in self._keys):
            key = self._keys.get(symbol, symbol)
            if isinstance(symbol, Function) and is_builtin(symbol):
                cloner.values[symbol] = self._builtin(symbol, cloner)
            elif key not in made and self._is_chosen(symbol):
                made[key] = cloner.declare(symbol)
                defined.append((symbol, cloner))
                self.origins[made[key]] = symbol.module.origin
        for symbol, cloner in owned:
            if symbol in self._keys:
                cloner.values[symbol] = made[self._keys[symbol]]
        for symbol, cloner in defined:
            cloner.define(symbol)

    def _is_chosen(self, symbol: Symbol) -> bool:
        return not isinstance(symbol, Function) or self._symbols.resolved(symbol) is symbol

    def _builtin(self, function: Function, cloner: ModuleCloner) -> Function:
        """An operation's name holds that of the struct that it works on, which may be new."""
        name, type = function.name, cloner.type(function.value_type)
        if type is not function.value_type:
            call = function.calls()[0]
            if op := op_of(call):
                name = op.callee_name([cloner.type(each) for each in op.overloads_of(call)])
        assert isinstance(type, function.value_type.__class__)
        return self.module.declare(name, type, function.attributes)

    def _copy_metadata(self) -> None:
        module, annotations = self.module, Annotations({}, {}, {})
        records, table = [], []
        for library, cloner in self._cloners.items():
            source = library.module
            for name, nodes in concatenated_metadata(source).items():
                listed = [*module.named_metadata.get(name, ()), *map(cloner.node, nodes)]
                same = merge_equal_nodes(listed)
                module.set_metadata(name, dict.fromkeys(same.get(each, each) for each in listed))
            self._add_annotations(annotations, source, cloner)
            for type, numbers in target_types(source).items():
                if type not in target_types(module):
                    add_target_type(module, type, numbers)
            records += [
                cloner.node(entry_record(entry))
                for function, entry in library.entries.items()
                if function in cloner.values and self._is_chosen(function)
            ]
        for key, resource in self._resources.items():
            cloner = self._cloners[self._symbols.library_of(self._first[key][0])]
            assert resource.symbol is not None
            symbol = cloner.value(resource.symbol)
            assert isinstance(symbol, Constant)
            table.append(resource._replace(symbol=symbol, node=None))
        write_resources(module, numbered(table))
        set_annotations(module, annotations)
        set_library_entries(module, records)

    def _add_annotations(self, merged: Annotations, source: Module, cloner: ModuleCloner) -> None:
        own = annotations_of(source)
        for into, found in ((merged.structs, own.structs), (merged.payloads, own.payloads)):
            for type, node in found.items():
                into.setdefault(cloner.type(type), cloner.node(node))
        for function, node in own.functions.items():
            if self._is_chosen(function):
                merged.functions.setdefault(self.copy_of(function), cloner.node(node))
        for type, struct in struct_annotations(source, annotation_lists(source)).items():
            used = [at for at, field in enumerate(struct.fields) if field.is_used]
            self.used_members.update((cloner.type(type), at) for at in used)


def _symbols_of(library: Library) -> Iterator[Symbol]:
    yield from list(library.module.variables.values())
    yield from list(library.module.functions.values())
