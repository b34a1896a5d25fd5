"""Resource names and type annotations, from wherever the shader keeps them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from dxpass.dxil.model.annotations import annotation_lists
from dxpass.dxil.model.container_state import (
    Reflection,
    container_of,
    edit_container,
    has_container_state,
    set_part,
)
from dxpass.dxil.model.resources import Resource, declared_type, read_resources
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module


def reflection_of(module: Module) -> Reflection:
    """What is kept beside the module. It is empty for a module that holds its own names."""
    return container_of(module).reflection()


def set_reflection(module: Module, reflection: Reflection) -> None:
    """Replace what is kept beside a module that was read with reflection."""
    edit_container(module, "STAT", reflection=lambda: reflection)


def drop_reflection(module: Module) -> None:
    """Forget what is kept beside the module, so that its container gets no STAT part."""
    if has_container_state(module) and (has_reflection(module) or ships_reflection(module)):
        set_part(module, "STAT", None)
        edit_container(module, reflection=Reflection, has_reflection=False, ships_reflection=bool)


def leave_reflection_to_pdb(module: Module) -> bool:
    """Drop only the STAT part, if the rest of the reflection stays out of the container anyway."""
    if not container_of(module).debug_is_separate or ships_reflection(module):
        return False
    set_part(module, "STAT", None)
    edit_container(module, has_reflection=False)
    return True


def has_reflection(module: Module) -> bool:
    """Whether the module's container gets a STAT part. One that was read without it gets none."""
    stated = container_of(module).has_reflection
    return implies_reflection(module) if stated is None else stated


def implies_reflection(module: Module) -> bool:
    """Whether there is anything to put into a STAT part."""
    if annotation_lists(module) or reflection_of(module).has_instruction_counts:
        return True
    return bool(type_annotations(module)) or any(r.name for r in named_resources(module))


def ships_reflection(module: Module) -> bool:
    """Whether the code for Direct3D keeps its names, as after `dxc -Qkeep_reflect_in_dxil`."""
    return container_of(module).ships_reflection()


def type_annotations(module: Module) -> tuple[MDNode, ...]:
    """The reflection's `!dx.typeAnnotations`, which is the fuller one, or else the module's."""
    return reflection_of(module).annotations or annotation_lists(module)


def named_resources(module: Module) -> list[Resource]:
    """The module's resources, with the names that were stripped from its table put back."""
    resources = read_resources(module)
    if all(resource.name for resource in resources):
        return resources
    known = reflection_of(module).resources
    lost = Counter(r.resource_class for r in known) - Counter(r.resource_class for r in resources)
    # `write_resources` keeps ids and registers in step, so the first key finds every name. The
    # others serve text that was edited by hand: there, removing a resource renumbers its class,
    # and moving one keeps its id.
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
