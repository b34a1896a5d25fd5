"""What a shader's container holds besides the module. It is kept in `module.container`.

The state is immutable, so copies of a module share it, and an edit replaces it. The reader that
made it supplies the functions that decode it, which run only when someone asks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from dxpass.dxil.binary import Part
from dxpass.ir.fingerprint import fingerprint
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module

if TYPE_CHECKING:
    from dxpass.dxil.model.resources import Resource
    from dxpass.dxil.model.subobjects import Subobject


class Reflection(NamedTuple):
    """What DXC takes out of the module that it ships, and keeps in the STAT part.

    `resources` have their names, and the ids and registers that they had when those were recorded.
    `annotations` is `!dx.typeAnnotations`. Instruction counts are taken afresh from the code.
    """

    resources: tuple[Resource, ...] = ()
    annotations: tuple[MDNode, ...] = ()
    has_instruction_counts: bool = False


class Source(NamedTuple):
    """A container as it was read, with the version and named metadata that its module had then.

    `code_version` and `fingerprint` are those of the module while it is known to hold the code
    that the container ships. `read` gives the module afresh.
    """

    data: bytes
    parts: tuple[Part, ...]
    version: int
    metadata: dict[str, tuple[MDNode, ...]]
    code_version: int
    fingerprint: int
    has_debug_module: bool
    read: Callable[[], Module]


class ContainerState(NamedTuple):
    """`parts` are those that the container has now.

    `stale` names the ones whose bytes are out of date, because `reflection` or `subobjects` has
    been replaced. `has_reflection` says whether to write a STAT part; None leaves that to what the
    module holds. `ships_reflection` says whether the code that Direct3D gets keeps its names,
    where a debug module stands in for it. `describe` gives the state as comments for IR text.

    `pdb_parts` are the source and the compiler's version from the shader's PDB. With
    `debug_is_separate`, the debug info came from there and stays out of the container.
    `code_digest` tells which code the HASH and ILDN parts stand for.
    """

    parts: tuple[Part, ...] = ()
    source: Source | None = None
    stale: frozenset[str] = frozenset()
    has_reflection: bool | None = None
    hash_covers_source: bool = False
    pdb_parts: tuple[Part, ...] = ()
    debug_is_separate: bool = False
    code_digest: Callable[[], bytes] = bytes
    reflection: Callable[[], Reflection] = Reflection
    subobjects: Callable[[], tuple[Subobject, ...]] = tuple
    ships_reflection: Callable[[], bool] = bool
    describe: Callable[[Module], str] = lambda module: ""

    def part(self, name: str) -> Part | None:
        return next((part for part in self.parts if part.name == name), None)


_EMPTY = ContainerState()


def container_of(module: Module) -> ContainerState:
    """The module's state, or an empty one if the module is all there is."""
    return module.container if isinstance(module.container, ContainerState) else _EMPTY


def has_container_state(module: Module) -> bool:
    return container_of(module) is not _EMPTY


def edit_container(module: Module, *stale: str, **changes: Any) -> None:
    """Replace fields of the state, and mark the parts that no longer match them."""
    state = container_of(module)
    edited = state._replace(stale=state.stale.union(stale), **changes)
    if edited == state:
        return
    source, before = state.source, module.version
    module.touch_metadata()
    if source and source.code_version == before:
        edited = edited._replace(source=source._replace(code_version=module.version))
    module.container = edited


def is_code_as_read(module: Module) -> bool:
    """Whether the module surely ships the code that it came with. Only its state has changed."""
    source = container_of(module).source
    if source is None or source.code_version != module.version:
        return False
    return source.fingerprint == fingerprint(module)


@contextmanager
def leaving_shipped_code(module: Module) -> Iterator[None]:
    """Around an edit of a debug module that removes only what its container does not ship."""
    source = container_of(module).source
    was_as_read = source is not None and source.has_debug_module and is_code_as_read(module)
    yield
    if source and was_as_read:
        source = source._replace(code_version=module.version, fingerprint=fingerprint(module))
        module.container = container_of(module)._replace(source=source)


def forget_pdb(module: Module) -> None:
    """Drop what was read from the shader's PDB besides its module."""
    edit_container(module, pdb_parts=(), debug_is_separate=False)


def is_as_read(module: Module) -> bool:
    """Whether the module came in a container, and no edit has been recorded since."""
    source = container_of(module).source
    return source is not None and source.version == module.version


def file_as_read(module: Module) -> bytes:
    """The container's bytes, or none once the module has changed."""
    source = container_of(module).source
    return source.data if source and is_as_read(module) else b""


def parts_of(module: Module) -> tuple[Part, ...]:
    """The parts that came with the module, less those that were removed."""
    return container_of(module).parts


def parts_as_read(module: Module) -> tuple[Part, ...]:
    """The container's parts, or none once the module has changed and they must be built again."""
    return parts_of(module) if is_as_read(module) else ()


def set_part(module: Module, name: str, data: bytes | None) -> None:
    """Replace or add a part that does not follow from the module. None removes it."""
    state = container_of(module)
    old = state.part(name)
    if data == (old.data if old else None):
        return
    new = [] if data is None else [Part(name, data, module.origin)]
    at = state.parts.index(old) if old else len(state.parts)
    later = [part for part in state.parts[at:] if part.name != name]
    edit_container(module, parts=(*state.parts[:at], *new, *later))


def stores_root_signature(module: Module) -> bool:
    """Whether it has a serialized one. Asking loads none of the code that reads it."""
    return "dx.rootSignature" in module.named_metadata or bool(container_of(module).part("RTS0"))


def is_root_signature_only(module: Module) -> bool:
    """Whether the module stands for a file that holds a root signature and no shader."""
    is_empty = not module.functions and "dx.entryPoints" not in module.named_metadata
    state = container_of(module)
    return is_empty and state.part("RTS0") is not None and state.part("DXIL") is None
