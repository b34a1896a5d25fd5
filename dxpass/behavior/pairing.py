"""Finds which resource of one shader is which of the other, whatever their numbering."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable

from dxpass.dxil.model.resources import UNBOUNDED, Resource

Key = Callable[[Resource], Hashable | None]


def _name(resource: Resource) -> Hashable | None:
    return (resource.resource_class, resource.name) if resource.name else None


def _register(resource: Resource) -> Hashable | None:
    return None if resource.lower_bound == UNBOUNDED else resource.register


def _shape(resource: Resource) -> Hashable:
    return resource.resource_class, resource.kind, resource.size, resource.element_text


def by_id(resource: Resource) -> Hashable:
    return resource.resource_class, resource.id


def paired(
    first: list[Resource], second: list[Resource], *, keeps_ids: bool = False
) -> dict[Resource, Resource]:
    """For each of `second` that has one, its counterpart in `first`.

    Names come first, then registers, and then the order among resources of one shape. Where the
    tables differ only in their registers, resources have moved, and their ids count.
    """
    is_moved = _ids(first) == _ids(second) and {*map(_register, first)} != {*map(_register, second)}
    keys: list[Key] = [by_id] if keeps_ids else [_name, by_id if is_moved else _register]
    pairs: dict[Resource, Resource] = {}
    for key in keys:
        taken = set(pairs.values())
        left = _unique([each for each in first if each not in taken], key)
        right = _unique([each for each in second if each not in pairs], key)
        pairs |= {each: left[found] for found, each in right.items() if found in left}
    taken = set(pairs.values())
    for each in second:
        if each not in pairs:
            # Two different names at two different registers are two resources.
            alike = (x for x in first if _shape(x) == _shape(each) and not (x.name and each.name))
            if match := next((x for x in alike if x not in taken), None):
                pairs[each] = match
                taken.add(match)
    return pairs


def _ids(resources: list[Resource]) -> set[Hashable]:
    return {(each.id, _shape(each)) for each in resources}


def _unique(resources: list[Resource], key: Key) -> dict[Hashable, Resource]:
    counts = Counter(map(key, resources))
    return {key(each): each for each in resources if key(each) and counts[key(each)] == 1}
