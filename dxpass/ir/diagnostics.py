"""Errors, warnings and remarks, each with its place."""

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
    """`severity` is `error`, `warning` or `remark`. `code` is the name of the rule, if any.

    `source` is the place in the shader's source and the calls inlined around it, innermost first.
    `related` holds notes that have places of their own.
    """

    severity: str
    message: str
    location: Location = Location()
    code: str = ""
    notes: tuple[str, ...] = ()
    source: tuple[Location, ...] = ()
    related: "tuple[Diagnostic, ...]" = ()

    def __str__(self) -> str:
        place = f"{self.location}: " if self.location.file else ""
        rule = f" [{self.code}]" if self.code else ""
        lines = [f"{place}{self.severity}: {printable(self.message)}{rule}"]
        if self.location.excerpt:
            lines += _excerpt_lines(self.location.excerpt, self.location.column)
        lines += [f"note: {printable(note)}" for note in self.notes]
        return "\n".join([*lines, *map(str, self.related)])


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
        self.diagnostics = without_repeats(diagnostics)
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
    chain = source_chain(place) if isinstance(place, Instruction) else ()
    if chain:
        context += [f"compiled from {own_line(chain)}", *inlining_notes(chain)]
    return Diagnostic(severity, message, location, code, (*notes, *context), chain)


def source_chain(inst: Instruction) -> tuple[Location, ...]:
    """Its place in the shader's source, then each call that was inlined to bring it here."""
    chain: list[Location] = []
    seen = set()
    node: object = inst.metadata.get("dbg")
    while isinstance(node, MDNode) and node not in seen:
        seen.add(node)
        line, column, scope = node.get("line"), node.get("column"), node.get("scope")
        file = scope.get("file") if isinstance(scope, MDNode) else None
        name = file.get("filename") if isinstance(file, MDNode) else None
        if isinstance(line, int) and line:
            chain.append(
                Location(str(name or "<source>"), line, column if isinstance(column, int) else 0)
            )
        node = node.get("inlinedAt")
    return tuple(chain)


def own_line(chain: Sequence[Location]) -> Location:
    """The innermost place of a chain that is in the outermost one's file, and so in no header."""
    return next(place for place in chain if place.file == chain[-1].file)


def source_position(inst: Instruction) -> str:
    """`file:line:column` of the user's own line, if the instruction has debug info."""
    chain = source_chain(inst)
    return str(own_line(chain)) if chain else ""


def inlining_notes(chain: Sequence[Location]) -> list[str]:
    """Where the code is, if that is in a header."""
    return [f"inlined there from {chain[0]}"] if chain and own_line(chain) != chain[0] else []


def without_repeats(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One for all the copies that inlining or unrolling made of a piece of source.

    Where a header's code is at fault, notes list the other lines of the user's that reach it.
    """
    copies: dict[object, list[Diagnostic]] = {}
    for each in diagnostics:
        said = each.severity, each.message, each.code, each.location.file
        copies.setdefault((said, each.source[0]) if each.source else each, []).append(each)
    merged = []
    for first, *others in copies.values():
        if first.source and others:
            lines = dict.fromkeys(own_line(each.source) for each in (first, *others))
            also = [f"also reached from {line}" for line in list(lines)[1:]]
            first = first._replace(notes=tuple(dict.fromkeys([*first.notes, *also])))
        merged.append(first)
    return merged


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message that offers the nearest choice; empty if none is near."""
    from difflib import get_close_matches

    return "".join(
        f"; did you mean '{near}'?" for near in get_close_matches(word, list(choices), 1)
    )
