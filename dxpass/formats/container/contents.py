"""What a module's container held besides the module. It is kept in `module.container`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dxpass.formats.container.binary import Part
from dxpass.formats.container.envelope import program_bitcode
from dxpass.ir.module import Module

if TYPE_CHECKING:
    from dxpass.formats.container.parts.subobjects import Subobject
    from dxpass.formats.container.reflection import Reflection


class Container:
    """`data` is the file as it was read, and `version` the module's version at that time.

    `reflection` and `subobjects` are None until their parts are first read. After that they, and
    not the parts, are what gets written.
    """

    def __init__(self, data: bytes = b"", parts: list[Part] | None = None, version: int = -1):
        self.data = data
        self.parts = parts or []
        self.version = version
        self.reflection: Reflection | None = None
        self.subobjects: list[Subobject] | None = None

    def part(self, name: str) -> Part | None:
        return next((part for part in self.parts if part.name == name), None)


def container_of(module: Module) -> Container:
    """For a module that came in no container, an empty one that is not kept."""
    return module.container if isinstance(module.container, Container) else Container()


def edit_container(module: Module) -> Container:
    """The module's container, to be changed. A module that has none gets an empty one."""
    module.container = container = container_of(module)
    module.version += 1
    return container


def is_as_read(module: Module) -> bool:
    """Whether the module came in a container, and nothing has changed either since."""
    return container_of(module).version == module.version


def read_program(part: Part) -> Module:
    """The module in a DXIL, ILDB or STAT part."""
    from dxpass.formats.bitcode.reader import read_bitcode

    bitcode = program_bitcode(part)
    return read_bitcode(bitcode.data, part.origin, bitcode.offset)
