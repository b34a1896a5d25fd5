"""One input of a link."""

from __future__ import annotations

from dxpass.dxil.constructors import constructors_of
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.library_records import annotations_of, set_annotations
from dxpass.dxil.model.reflection import named_resources
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.source_text import embed_sources
from dxpass.dxil.model.target import Target
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Global, Module


class Library:
    """A copy of a library, which the link edits, and what it declared before any edit.

    `target` is what it was compiled for.
    """

    def __init__(self, module: Module, target: Target) -> None:
        self.module = module
        self.target = target
        self.entries = {each.function: each for each in entry_points(module) if each.function}
        self.constructors = constructors_of(module)
        self.resources: dict[Global, Resource] = {}
        for resource in named_resources(module):
            if resource.variable is None:
                message = f"{resource.label} has no global, which a library's resource needs"
                raise error_at(resource.node, message, module)
            self.resources[resource.variable] = resource

    def __str__(self) -> str:
        return self.module.origin


def take_in_container(module: Module) -> None:
    """Put the annotations and sources from beside the module into it, to be merged with it."""
    embed_sources(module)
    set_annotations(module, annotations_of(module, with_reflection=True))
