"""The HLSL text that DXC embeds in a module with debug info, or keeps in its PDB."""

import re

from dxpass.dxil.model.container_state import container_of
from dxpass.ir.diagnostics import Diagnostic, Location, Place, diagnose, own_line, source_chain
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module


def source_files(module: Module) -> dict[str, str]:
    """The text of each file that the shader was compiled from, by its name."""
    for part in container_of(module).pdb_parts:
        if part.name == "SRCI":
            from dxpass.dxil.model.source_part import read_sources

            return read_sources(part)
    files = [node.operands for node in module.named_metadata.get("dx.source.contents", ())]
    return {
        file[0]: file[1]
        for file in files
        if len(file) == 2 and isinstance(file[0], str) and isinstance(file[1], str) and file[0]
    }


def embed_sources(module: Module) -> None:
    """Put the files that only the module's PDB holds into the module."""
    if files := source_files(module):
        module.set_metadata("dx.source.contents", map(MDNode, files.items()))


class SourceText:
    """Gives places in the source the lines that they lie in, where the module has them."""

    def __init__(self, module: Module) -> None:
        self._texts = {_plain(name): text for name, text in source_files(module).items()}
        self._lines: dict[str, list[str]] = {}
        self._module = module

    def diagnose(self, severity: str, place: Place, message: str) -> Diagnostic:
        """At the user's own line of HLSL, or without debug info at the line of IR."""
        chain = source_chain(place) if isinstance(place, Instruction) else ()
        if not chain:
            return diagnose(severity, place, message, self._module)
        return Diagnostic(severity, message, self.with_excerpt(own_line(chain)), source=chain)

    def with_excerpt(self, place: Location) -> Location:
        name = _plain(place.file)
        if name not in self._lines:
            self._lines[name] = re.split(r"\r\n?|\n", self._texts.get(name, ""))
        text = "".join(self._lines[name][place.line - 1 : place.line])
        # Compilers count a line's bytes, and a caret or an editor its characters.
        before = text.encode(errors="surrogateescape")[: max(place.column - 1, 0)]
        if len(before) != place.column - 1:
            return place
        column = len(before.decode(errors="surrogateescape")) + 1
        return place._replace(column=column, excerpt=text.rstrip())


def _plain(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")
