"""Compares two modules by running each entry point that they share."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

from dxpass.analysis.calls import reached_from
from dxpass.behavior.pairing import by_id, paired
from dxpass.behavior.results import EntryComparison, RunComparison, RunDifference
from dxpass.behavior.subject import Labels, Subject
from dxpass.behavior.trials import Settings, Trials
from dxpass.core.context import Context
from dxpass.dxil.constructors import constructors_of
from dxpass.dxil.enums import Stage
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, exported_functions
from dxpass.dxil.model.reflection import named_resources
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target import target_of
from dxpass.execute.options import Options
from dxpass.execute.stages.base import PATCH, PRIMITIVE
from dxpass.execute.stages.registers import keyed_rows, semantic_key
from dxpass.ir.diagnostics import DxpassError, error_at, suggestion
from dxpass.ir.module import Module


def compare_modules(
    first: Module,
    second: Module,
    settings: Settings,
    *,
    entry: str = "",
    ignore: Collection[str] = (),
    wave_size: int | None = None,
    keeps_ids: bool = False,
    ignores_new_resources: bool = False,
    reaching: str | None = None,
    fixed: Mapping[Resource, Mapping[int, int]] | None = None,
) -> RunComparison:
    """Both are DXIL. `keeps_ids` says that resources may have moved, but have the same ids.

    With `reaching`, only what runs the function of that name is compared. `fixed` gives bytes of
    the first module's constant buffers, by offset.
    """
    tables = named_resources(first), named_resources(second)
    pairs = paired(*tables, keeps_ids=keeps_ids)
    labels = _labels(*tables, pairs)
    _check_known(ignore, (first, second), tables)
    ignored = {prefix + semantic_key(name) for name in ignore for prefix in ("", PATCH, PRIMITIVE)}
    for side, table in enumerate(tables):
        for each in table:
            is_new = ignores_new_resources and side == 1 and each not in pairs
            if is_new or each.name in ignore or each.register in ignore:
                ignored.add(labels[side][each.resource_class, each.id])
    by_label = {labels[0][x.resource_class, x.id]: data for x, data in (fixed or {}).items()}
    settings = settings._replace(ignored=frozenset(ignored), fixed=by_label)
    # Whatever cannot run is found before anything runs.
    prepared = [
        _prepare(name, (first, second), points, Options(wave_size, check_races=False))
        for name, points in _paired_entries(first, second, entry)
        if reaching is None or _runs(points[0], reaching)
    ]
    entries = [
        each if isinstance(each, EntryComparison) else Trials(name, each, labels, settings).run()
        for name, each in prepared
    ]
    notes = [
        f"{old.label} of A is at {new.register} in B"
        for new, old in pairs.items()
        if new.register != old.register and not old.register.endswith("?")
    ]
    return RunComparison(tuple(entries), settings.seed, tuple(notes))


def _check_known(
    names: Collection[str], modules: tuple[Module, Module], tables: tuple[list[Resource], ...]
) -> None:
    known = [name for table in tables for each in table for name in (each.name, each.register)]
    for entry in (entry for module in modules for entry in entry_points(module)):
        _, *signatures = entry.signatures
        known += [key for signature in signatures for key, _, _ in keyed_rows(signature)]
    for name in names:
        if not name or (name not in known and semantic_key(name) not in known):
            message = f"neither shader has an output or resource '{name}' to ignore"
            raise error_at(modules[0], message + suggestion(name, known))


def _labels(
    first: list[Resource], second: list[Resource], pairs: dict[Resource, Resource]
) -> list[Labels]:
    names: dict[object, str] = {}
    taken: set[str] = set()
    for side, each in [*[(0, x) for x in first], *[(1, x) for x in second if x not in pairs]]:
        label = each.label
        while label in taken:
            label += "'"
        taken.add(label)
        names[side, by_id(each)] = label
    return [
        {(each.resource_class, each.id): names[0, by_id(each)] for each in first},
        {
            (x.resource_class, x.id): names[(0, by_id(pairs[x])) if x in pairs else (1, by_id(x))]
            for x in second
        },
    ]


def _runnable(module: Module) -> dict[str, EntryPoint]:
    listed = [*entry_points(module), *exported_functions(module)]
    points = {point.name: point for point in listed if point.function is not None}
    if not points:
        raise error_at(module, "there is no entry point or exported function to run")
    return points


def _paired_entries(
    first: Module, second: Module, wanted: str
) -> Iterator[tuple[str, tuple[EntryPoint, EntryPoint | None]]]:
    """A shader that is no library is compared with the one entry point that it came from."""
    left, right = _runnable(first), _runnable(second)
    is_single = [target_of(module).stage is not Stage.library for module in (first, second)]
    if wanted and not is_single[0]:
        known = [unmangled(name) for name in left]
        left = {name: each for name, each in left.items() if wanted in (name, unmangled(name))}
        if not left:
            offer = suggestion(wanted, known) or f"; it has {', '.join(known)}"
            raise error_at(first, f"there is no entry point '{wanted}'{offer}")
    if len(left) == len(right) == 1 and any(is_single):
        (own,), (other,) = left.values(), right.values()
        yield unmangled(own.name), (own, other)
        return
    by_short_name = {unmangled(name): each for name, each in right.items()}
    shared = [name for name in left if unmangled(name) in by_short_name]
    for name in shared if is_single[1] and shared else left:
        match = right.get(name)
        if match is None and (any(is_single) or left[name].stage is not Stage.library):
            match = by_short_name.get(unmangled(name))
        yield unmangled(name), (left[name], match)


def _runs(point: EntryPoint, name: str) -> bool:
    """Whether the function of this name may run as part of the entry point."""
    module = point.functions[0].module
    roots = [*point.functions, *constructors_of(module)]
    return any(each.name == name for each in reached_from(roots, Context(module)))


def _kind(point: EntryPoint | None) -> str:
    if point is None:
        return "nothing"
    return "a function" if point.stage is Stage.library else f"a {point.stage.name} shader"


def _prepare(
    name: str,
    modules: tuple[Module, Module],
    points: tuple[EntryPoint, EntryPoint | None],
    options: Options,
) -> tuple[str, tuple[Subject, Subject] | EntryComparison]:
    left, right = points
    if right is None or left.stage is not right.stage:
        kinds = [_kind(each) for each in points]
        difference = RunDifference(name, "the entry point", "", (), kinds[0], kinds[1], 0)
        return name, EntryComparison(name, "differ", differences=(difference,))
    try:
        return name, (Subject(modules[0], left, options), Subject(modules[1], right, options))
    except DxpassError as error:
        return name, EntryComparison(name, "failed", errors=tuple(error.diagnostics))
