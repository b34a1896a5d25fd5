"""Errors, warnings and remarks, each with its place."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from dxpass.ir.constants import Constant
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Block, Function, Global, Module
from dxpass.ir.text.spelling import printable, spell_name
from dxpass.ir.values import Argument

Place: TypeAlias = Instruction | Block | Argument | Constant | MDNode | Module | None
_EXCERPT_WIDTH = 240


class Location(NamedTuple):
    """`line` and `column` count from 1 and are 0 if unknown. `offset` is a byte in a binary file.

    `excerpt` is the line of text, or for a module that was not text, the instruction.
    """

    file: str = ""
    line: int = 0
    column: int = 0
    offset: int | None = None
    excerpt: str = ""

    def __str__(self) -> str:
        if self.offset is not None:
            return f"{printable(self.file)}:byte {self.offset}"
        return printable(self.file) + "".join(f":{n}" for n in (self.line, self.column) if n)


class Diagnostic(NamedTuple):
    """`severity` is `error`, `warning` or `remark`. `code` is the validation rule, if any."""

    severity: str
    message: str
    location: Location = Location()
    code: str = ""
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location.file else ""
        rule = f" [{self.code}]" if self.code else ""
        lines = [f"{place}{self.severity}: {printable(self.message)}{rule}"]
        if self.location.excerpt:
            lines += _excerpt_lines(self.location.excerpt, self.location.column)
        return "\n".join(lines + [f"note: {printable(note)}" for note in self.notes])


def _excerpt_lines(excerpt: str, column: int) -> list[str]:
    start = max(0, column - _EXCERPT_WIDTH * 3 // 4)
    shown = excerpt[start : start + _EXCERPT_WIDTH].replace("\t", " ")
    caret = " " * len(printable(shown[: column - 1 - start])) + "^"
    return [printable(shown), caret] if column else [printable(shown)]


class DxpassError(Exception):
    """Bad input or a failed check. `diagnostics` has every finding, warnings included."""

    def __init__(self, diagnostics: Iterable[Diagnostic] | str) -> None:
        if isinstance(diagnostics, str):
            diagnostics = [Diagnostic("error", diagnostics)]
        self.diagnostics = list(dict.fromkeys(diagnostics))
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class DxpassWarning(UserWarning):
    """The category of the Python warnings that `save` and `to_bytes` give. It has `diagnostic`."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def raise_warnings(diagnostics: Sequence[Diagnostic]) -> None:
    """If there is a warning among these, raise them all, with each warning made an error."""
    if any(each.severity == "warning" for each in diagnostics):
        raise DxpassError(
            each._replace(severity="error") if each.severity == "warning" else each
            for each in diagnostics
        )


def error_at(place: Place, message: str, module: Module | None = None) -> DxpassError:
    """An exception to raise. A metadata node does not know its module: pass that too."""
    return DxpassError([diagnose("error", place, message, module)])


def error_in_file(file: str, message: str, offset: int | None = None) -> DxpassError:
    return DxpassError([Diagnostic("error", message, Location(file, offset=offset))])


def diagnose(
    severity: str,
    place: Place,
    message: str,
    module: Module | None = None,
    code: str = "",
    notes: Iterable[str] = (),
) -> Diagnostic:
    if isinstance(place, Block):
        place = place.first or place.function
    elif isinstance(place, Argument):
        place = place.function
    function: Function | None = None
    if isinstance(place, Instruction) and place.block is not None:
        function = place.function
    owner = function or place
    module = owner.module if isinstance(owner, Global) else module
    module = place if isinstance(place, Module) else module
    if module is None:
        return Diagnostic(severity, message, Location(), code, tuple(notes))
    line = place.line if isinstance(place, Instruction | Global | MDNode) else 0
    context = []
    if 0 < line <= len(module.source_lines):
        text = module.source_lines[line - 1].rstrip()
        location = Location(module.origin, line, len(text) - len(text.lstrip()) + 1, None, text)
    else:
        location = Location(module.origin, excerpt=f"  {place!r}" if function else "")
        if function:
            context.append(f"in function @{spell_name(function.name)}")
    if isinstance(place, Instruction) and (source := source_position(place)):
        context.append(f"compiled from {source}")
    return Diagnostic(severity, message, location, code, (*notes, *context))


def source_position(inst: Instruction) -> str:
    """`file:line:column` in the shader's source, if the instruction has debug info."""
    location = inst.metadata.get("dbg")
    if location is None or not location.get("line"):
        return ""
    scope = location.get("scope")
    file = scope.get("file") if isinstance(scope, MDNode) else None
    name = file.get("filename") if isinstance(file, MDNode) else None
    parts = (name or "<source>", location.get("line"), location.get("column"))
    return ":".join(str(part) for part in parts if part)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message that offers the nearest choice; empty if none is near."""
    from difflib import get_close_matches

    return "".join(
        f"; did you mean '{near}'?" for near in get_close_matches(word, list(choices), 1)
    )
