"""The resource names and type annotations that DXC takes out of the module that it ships.

A container has them in STAT. A listing has the names in its table of bindings.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from itertools import takewhile

from dxpass.dxil.binding_table import BINDINGS_TITLE, ID_PREFIXES
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.model.resources import Resource, declared_type, read_resources
from dxpass.formats.container.contents import container_of, read_program
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module

_BINDING_ROW = (
    r"; (\S+) +\S+ +\S+ +\S+ +(T|U|CB|S)(\d{1,10}) *[a-z]+(\d{1,10})(?:,space(\d{1,10}))?"
)


class Reflection:
    """`resources` are as they were when their names were recorded."""

    def __init__(
        self, resources: list[Resource], metadata: dict[str, tuple[MDNode, ...]] | None = None
    ) -> None:
        self.resources = resources
        self.metadata = metadata or {}


def reflection_of(module: Module) -> Reflection:
    container = container_of(module)
    if container.reflection is None:
        if part := container.part("STAT"):
            statistics = read_program(part)
            container.reflection = Reflection(read_resources(statistics), statistics.named_metadata)
        else:
            container.reflection = Reflection(_listed_resources(module.source_lines))
    return container.reflection


def ships_reflection(module: Module) -> bool:
    """Whether the container has its resource names in the DXIL part instead of STAT."""
    container = container_of(module)
    program = None if container.part("STAT") else container.part("DXIL")
    return program is not None and any(r.name for r in read_resources(read_program(program)))


def type_annotations(module: Module) -> tuple[MDNode, ...]:
    """STAT's `!dx.typeAnnotations`, which is the fuller one, or else the module's."""
    name = "dx.typeAnnotations"
    return reflection_of(module).metadata.get(name) or module.named_metadata.get(name, ())


def named_resources(module: Module) -> list[Resource]:
    """The module's resource table, with the names that were stripped from it put back."""
    resources = read_resources(module)
    if all(resource.name for resource in resources):
        return resources
    known = reflection_of(module).resources
    lost = Counter(r.resource_class for r in known) - Counter(r.resource_class for r in resources)
    # Removing a resource renumbers its class. Otherwise the ids hold, whatever has moved.
    keys: tuple[Callable[[Resource], object], ...] = (
        lambda r: (r.id, r.register),
        lambda r: r.register if lost[r.resource_class] else (r.resource_class, r.id),
        lambda r: r.register,
    )
    for key in keys:
        taken = {resource.name for resource in resources}
        unclaimed = {key(old): old for old in known if old.name not in taken}
        resources = [_with_name(r, unclaimed.get(key(r))) for r in resources]
    return resources


def _with_name(resource: Resource, old: Resource | None) -> Resource:
    if resource.name or old is None:
        return resource
    is_alike = old.symbol is None or declared_type(old.symbol) is declared_type(resource.symbol)
    return resource._replace(name=old.name) if is_alike else resource


def _listed_resources(lines: list[str]) -> list[Resource]:
    heading = list(takewhile(lambda line: not line or line[0] == ";", lines))
    if f"; {BINDINGS_TITLE}" not in heading:
        return []
    table = heading[heading.index(f"; {BINDINGS_TITLE}") :]
    return [
        Resource(
            ResourceClass(ID_PREFIXES.index(row[2])),
            ResourceKind.Invalid,
            id=int(row[3]),
            name=row[1],
            space=int(row[5] or 0),
            lower_bound=int(row[4]),
        )
        for row in map(re.compile(_BINDING_ROW).match, table)
        if row
    ]
