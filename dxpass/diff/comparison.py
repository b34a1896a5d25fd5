"""Compares two modules, section by section."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dxpass.analysis.shader_reflection import reflection
from dxpass.core.context import Context
from dxpass.diff import declarations
from dxpass.diff.alignment import align
from dxpass.diff.code import Body, Line, compare_bodies
from dxpass.diff.spelling import Operands, name_table_ids
from dxpass.dxil.model.container_state import has_container_state
from dxpass.dxil.model.named_metadata import other_metadata
from dxpass.dxil.model.stripping import strip_debug_info
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Module

_Sections = dict[str, list[str]]


class Section(NamedTuple):
    """A part of the shader in which the two differ. `lines` has the unchanged ones too."""

    title: str
    lines: list[Line]


def compare(old: Module, new: Module) -> list[Section]:
    """The sections that differ. Neither module is changed."""
    sides = _Side(old), _Side(new)
    try:
        before, after = _decoded(*sides)
    except DxpassError:
        # IR that is no shader, or whose records are malformed, still has its plain metadata.
        # A container holds more than that, so there the comparison would be incomplete.
        if any(map(has_container_state, (old, new))):
            raise
        before, after = (side.plain(side.module.named_metadata) for side in sides)
    else:
        for side in sides:
            name_table_ids(side.module, side.operands)
    sections = [Section(title, _compare_lines(before[title], after[title])) for title in before]
    sections += _functions(*sides)
    return [each for each in sections if any(mark != " " for mark, _ in each.lines)]


class _Side:
    """One of the two shaders, in a copy of its own without debug info."""

    def __init__(self, original: Module) -> None:
        self.module = module = original.clone()
        strip_debug_info(module)
        self.operands = Operands(module)

    def plain(self, named: Mapping[str, Iterable[MDNode]]) -> _Sections:
        return {
            "target": declarations.target_lines(self.module),
            "metadata": declarations.metadata_lines(named, self.operands),
            "globals": declarations.global_lines(self.module, self.operands),
        }

    def functions(self) -> dict[str, Function]:
        return {self.operands[function]: function for function in self.module.definitions()}

    def heading(self, function: Function | None) -> list[str]:
        return [declarations.heading(function, self.operands)] if function else []


def _decoded(*sides: _Side) -> Iterator[_Sections]:
    reflections = [Context(side.module).get(reflection, side.module) for side in sides]
    # A stripped shader has lost its names, which is no difference in what it does.
    with_names = all(resource.name for each in reflections for resource in each.resources)
    with_members = not any(
        buffer.offsets_are_inferred for each in reflections for buffer in each.constant_buffers
    )
    for side, reflected in zip(sides, reflections):
        module, operands = side.module, side.operands
        yield {
            "flags": declarations.flag_lines(module),
            "entry points": list(declarations.entry_lines(module, operands)),
            "signatures": list(declarations.signature_lines(module)),
            "resources": list(declarations.resource_lines(reflected, operands, with_names)),
            "constant buffers": list(declarations.member_lines(reflected)) if with_members else [],
            "root signature": list(declarations.root_signature_lines(module)),
            "subobjects": declarations.subobject_lines(module),
            **side.plain(other_metadata(module)),
        }


def _functions(old: _Side, new: _Side) -> Iterator[Section]:
    before, after = old.functions(), new.functions()
    for name in before | after:
        ours, theirs = before.get(name), after.get(name)
        lines = _compare_lines(old.heading(ours), new.heading(theirs))
        lines += compare_bodies(Body(ours, old.operands), Body(theirs, new.operands))
        yield Section(f"function {name}", lines)


def _compare_lines(old: Iterable[str], new: Iterable[str]) -> list[Line]:
    before, after = list(old), list(new)
    lines: list[Line] = []
    x = y = 0
    for a, b in [*align([(before, after)]), (len(before), len(after))]:
        lines += [("-", text) for text in before[x:a]] + [("+", text) for text in after[y:b]]
        lines += [(" ", text) for text in before[a : a + 1]]
        x, y = a + 1, b + 1
    return lines
