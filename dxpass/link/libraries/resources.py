"""Merges the libraries' resources by name, and gives a shader's their registers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping

from dxpass.dxil.clang.bindings import FreeRegisters, find_overlaps
from dxpass.dxil.mangling import scope_of
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.ir.diagnostics import DxpassError, error_in_file
from dxpass.ir.module import Global

# What two declarations of one resource must agree on, and how a message calls it.
_DECLARED = {
    "resource_class": "class",
    "kind": "kind",
    "count_text": "count",
    "element_text": "element",
    "sample_count": "sample count",
    "feedback_type": "feedback type",
    "sampler_kind": "sampler kind",
    "globally_coherent": "globallycoherent",
    "reorder_coherent": "reordercoherent",
    "rasterizer_ordered": "rasterizer ordering",
}


def resource_keys(resources: Mapping[Global, Resource]) -> dict[Global, Hashable]:
    """What identifies each of a library's resources to the other libraries."""
    keys = {each: (found.name, scope_of(each.name)) for each, found in resources.items()}
    counts = Counter(keys.values())
    # Two constant buffers of one library may share a name.
    return {each: key if key[0] and counts[key] == 1 else each.name for each, key in keys.items()}


def disagreement(here: Resource, there: Resource) -> str:
    """Empty if they declare the same thing. One may leave the register to the other."""
    for field, noun in _DECLARED.items():
        ours, theirs = (getattr(each, field) for each in (here, there))
        if ours != theirs:
            ours, theirs = (getattr(each, "name", each) for each in (ours, theirs))
            return f"its {noun} is {ours} here, and {theirs} there"
    if _is_placed(here) and _is_placed(there) and here.register != there.register:
        return f"it is at {here.register} here, and at {there.register} there"
    spaces = [_stated_space(here), _stated_space(there)]
    if None not in spaces and spaces[0] != spaces[1]:
        return f"it is in space {spaces[0]} here, and in space {spaces[1]} there"
    return ""


def combined(first: Resource, other: Resource) -> Resource:
    """The counter and 64-bit atomics follow from the code, so either library may bring them."""
    binder = other if _is_placed(other) or _stated_space(other) is not None else first
    binder = first if _is_placed(first) else binder
    return first._replace(
        space=binder.space,
        lower_bound=binder.lower_bound,
        has_counter=first.has_counter or other.has_counter,
        atomic64=first.atomic64 or other.atomic64,
    )


def numbered(resources: Iterable[Resource]) -> list[Resource]:
    """In the order of their names, as Microsoft's linker lists them."""
    counts: Counter[int] = Counter()
    table = []
    for resource in sorted(resources, key=lambda each: (each.resource_class, each.name)):
        table.append(resource._replace(id=counts[resource.resource_class]))
        counts[resource.resource_class] += 1
    return table


def with_registers(resources: list[Resource], origins: Mapping[Global, str]) -> list[Resource]:
    """Each that has no register takes the lowest free ones. `origins` names their libraries."""

    def origin(resource: Resource) -> str:
        assert resource.variable is not None
        return origins[resource.variable]

    placed = list(filter(_is_placed, resources))
    errors = [
        error_in_file(
            origin(later), f"{later.label} overlaps {earlier.label} of {origin(earlier)}"
        ).diagnostics[0]
        for earlier, later in find_overlaps(placed)
    ]
    if errors:
        raise DxpassError(errors)
    free, table = FreeRegisters(placed), []
    for resource in resources:
        if not _is_placed(resource):
            resource = resource._replace(space=_stated_space(resource) or 0)
            start = free.take(resource)
            if start is None:
                message = f"space {resource.space} has no room left for '{resource.name}'"
                raise error_in_file(origin(resource), f"{message}; give it a register")
            resource = resource._replace(lower_bound=start)
        table.append(resource)
    return table


def _is_placed(resource: Resource) -> bool:
    return resource.lower_bound != UNBOUNDED


def _stated_space(resource: Resource) -> int | None:
    """DXC writes space 0 for a constant buffer that states nothing."""
    is_default = resource.space == UNBOUNDED or (resource.space == 0 and not _is_placed(resource))
    return None if is_default else resource.space
