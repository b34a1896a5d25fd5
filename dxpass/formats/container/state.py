"""Gives a module the state that its container's other parts hold. They are decoded on demand."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import ContainerState, Reflection
from dxpass.dxil.model.subobjects import Subobject
from dxpass.formats.container.envelope import read_program
from dxpass.ir.module import Module


def state_of_parts(parts: Iterable[Part] = ()) -> ContainerState:
    state = ContainerState(tuple(parts))
    shader_hash = state.part("HASH")
    return state._replace(
        hash_covers_source=shader_hash is not None and any(shader_hash.data[:4]),
        reflection=cache(lambda: _reflection(state.part("STAT"))),
        subobjects=cache(lambda: _subobjects(state.part("RDAT"))),
        ships_reflection=cache(lambda: _holds_reflection(state.part("DXIL"))),
        describe=_describe,
    )


def _reflection(statistics: Part | None) -> Reflection:
    if statistics is None:
        return Reflection()
    from dxpass.formats.container.parts.statistics import reflection_in

    return reflection_in(read_program(statistics))


def _subobjects(runtime_data: Part | None) -> tuple[Subobject, ...]:
    if runtime_data is None:
        return ()
    from dxpass.formats.container.parts.subobjects import read_subobjects

    return read_subobjects(runtime_data)


def _holds_reflection(program: Part | None) -> bool:
    """Whether the code has names or annotations that stripping would remove."""
    if program is None:
        return False
    from dxpass.dxil.model.stripping import strip_reflection

    shipped = read_program(program)
    before = dict(shipped.named_metadata)
    strip_reflection(shipped)
    return shipped.named_metadata != before


def _describe(module: Module) -> str:
    from dxpass.formats.listing.notes_writer import container_notes

    return container_notes(module)
