"""Recovers from a text's comments what its container held besides the module."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile

from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.model.container_state import ContainerState, Reflection
from dxpass.dxil.model.resources import Resource
from dxpass.formats.container.state import state_of_parts
from dxpass.formats.listing.binding_table import BINDINGS_TITLE, ID_PREFIXES
from dxpass.formats.listing.notes_reader import read_notes
from dxpass.ir.diagnostics import Diagnostic, Location

_BINDING_ROW = (
    r"; (\S+) +\S+ +\S+ +\S+ +(T|U|CB|S)(\d{1,10}) *[a-z]+(\d{1,10})(?:,space(\d{1,10}))?"
)
# Listings of dxpass 0.1 name under this title the parts that they lack.
_LEFT_OUT_TITLE = "; In the container, but not in this text:"


def state_in_comments(
    lines: list[str], origin: str, warn: Callable[[Diagnostic], object]
) -> ContainerState | None:
    """dxpass's notes, or else the resource names in the table that heads DXC's listings."""
    if state := read_notes(lines, origin):
        return state
    heading = list(takewhile(lambda line: not line or line[0] == ";", lines))
    if _LEFT_OUT_TITLE in heading:
        at = heading.index(_LEFT_OUT_TITLE)
        lost = takewhile(bool, [line[1:].strip() for line in heading[at + 1 :]])
        message = f"this listing lacks {', '.join(lost)}; list the container again to keep all"
        warn(Diagnostic("warning", message, Location(origin, at + 1)))
    if f"; {BINDINGS_TITLE}" not in heading:
        return None
    table = heading[heading.index(f"; {BINDINGS_TITLE}") :]
    resources = tuple(_resource(row) for row in map(re.compile(_BINDING_ROW).match, table) if row)
    return (
        state_of_parts()._replace(reflection=lambda: Reflection(resources)) if resources else None
    )


def _resource(row: re.Match[str]) -> Resource:
    name, prefix, id, register, space = row.groups()
    resource_class = ResourceClass(ID_PREFIXES.index(prefix))
    return Resource(
        resource_class, ResourceKind.Invalid, int(id), name, int(space or 0), int(register)
    )
