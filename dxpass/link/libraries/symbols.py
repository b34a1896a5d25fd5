"""Finds the definition behind each declaration, and what a set of functions needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from dxpass.dxil.mangling import unmangled
from dxpass.dxil.operations.calls import is_op_function
from dxpass.ir.diagnostics import Diagnostic, DxpassError, diagnose, suggestion
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Function, Global, GlobalVariable
from dxpass.ir.references import globals_in
from dxpass.link.libraries.library import Library
from dxpass.rewrite.symbols import symbols_used_by

# A definition with such a linkage gives way to any other.
_WEAK = ("linkonce", "linkonce_odr", "weak", "weak_odr", "available_externally")


def display_name(symbol: Global) -> str:
    """For messages. DXC adds to the mangled name of a variable as it reshapes it."""
    return f"'{unmangled(symbol.name)}'"


def is_builtin(function: Function) -> bool:
    return is_op_function(function) or function.name.startswith("llvm.")


class Symbols:
    """The functions that the libraries offer each other. Raises DxpassError for duplicates."""

    def __init__(self, libraries: Sequence[Library]) -> None:
        self.libraries = libraries
        self.definitions: dict[str, Function] = {}
        self._owners = {library.module: library for library in libraries}
        self._uses: dict[Global, list[Global]] = {}
        errors = []
        for function in [f for each in libraries for f in each.module.definitions()]:
            if function.is_internal and function not in self.library_of(function).entries:
                continue
            first = self.definitions.setdefault(function.name, function)
            if first is function or function.linkage in _WEAK:
                continue
            if first.linkage in _WEAK:
                self.definitions[function.name] = function
            else:
                message = f"the function {display_name(function)} is defined both here and in"
                errors.append(diagnose("error", function, f"{message} {first.module.origin}"))
        if errors:
            raise DxpassError(errors)
        self._state = {
            constructor: self._variables(self._reach([constructor]))
            for library in libraries
            for constructor in library.constructors
        }

    def library_of(self, symbol: Global) -> Library:
        return self._owners[symbol.module]

    def resolved(self, function: Function) -> Function:
        """What a call of it runs; itself if that is not known."""
        return function if function.is_internal else self.definitions.get(function.name, function)

    def needed_by(self, roots: Iterable[Function]) -> set[Global]:
        """All that they may use, with the constructors of the static variables among that."""
        roots = list(roots)
        return self._reach([*roots, *self.constructors_for(roots)])

    def constructors_for(self, roots: Iterable[Function]) -> list[Function]:
        """Those that must run first, each after the ones whose variables it may read."""

        def before(functions: Iterable[Function]) -> list[Function]:
            used = self._reach(functions)
            return [each for each, state in self._state.items() if self._sets(each, state & used)]

        if not self._state:
            return []
        return postorder(before(roots), lambda constructor: before([constructor]))

    def missing(self, needed: set[Global]) -> list[Diagnostic]:
        """An error for each needed function that has no body anywhere."""
        errors = []
        for library in self.libraries:
            for function in library.module.functions.values():
                if function not in needed or is_builtin(function) or self.resolved(function).blocks:
                    continue
                call = next(user for user in function.users if user.function in needed)
                message = (
                    f"{display_name(call.function)} calls {display_name(function)}, which "
                    f"is not defined in {' or '.join(map(str, self.libraries))}"
                )
                errors.append(diagnose("error", call, message + self._nearest(function)))
        return errors

    def _nearest(self, missing: Function) -> str:
        name = unmangled(missing.name)
        for other in [f for each in self.libraries for f in each.module.definitions()]:
            if unmangled(other.name) == name and other.is_internal:
                return f"; {other.module.origin} has one of that name, but does not export it"
            if unmangled(other.name) == name:
                mine, theirs = (each.name.lstrip("\x01") for each in (missing, other))
                where = f"{other.module.origin} defines it with other types"
                return f"; {where}, as {theirs} and not {mine}"
        return suggestion(name, map(unmangled, self.definitions))

    def _reach(self, roots: Iterable[Global]) -> set[Global]:
        return set(postorder(list(roots), self._used_by))

    def _used_by(self, symbol: Global) -> list[Global]:
        if symbol not in self._uses:
            if isinstance(symbol, GlobalVariable):
                used = list(globals_in([symbol.initializer]))
            elif isinstance(symbol, Function) and self.resolved(symbol) is not symbol:
                used = [self.resolved(symbol)]
            else:
                assert isinstance(symbol, Function)
                entry = self.library_of(symbol).entries.get(symbol)
                used = [*symbols_used_by(symbol), *(entry.functions if entry else ())]
            self._uses[symbol] = used
        return self._uses[symbol]

    def _variables(self, symbols: set[Global]) -> set[Global]:
        """Those that a constructor could set."""
        return {
            each
            for each in symbols
            if isinstance(each, GlobalVariable) and not each.is_constant
            if each not in self.library_of(each).resources
        }

    @staticmethod
    def _sets(constructor: Function, variables: set[Global]) -> bool:
        return any(variable.module is constructor.module for variable in variables)
