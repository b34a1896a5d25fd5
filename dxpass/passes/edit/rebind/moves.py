"""Turns settings such as `u0=u3`, `Albedo=t7` and `space0=space5` into moves of registers."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.model.registers import parse_register
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.root_signature.bindings import FIRST_RESERVED_SPACE, root_bindings
from dxpass.dxil.model.root_signature.storage import all_root_signatures
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

_LISTED_AT_MOST = 20
_SPACE = re.compile(r"space(\d{1,10})", re.ASCII | re.IGNORECASE)
_RUN = re.compile(r"(([tubs])\d+)-(?:\2(\d{1,10}))?(:\w+)?", re.ASCII | re.IGNORECASE)


class Move(NamedTuple):
    """The registers from `first` to `last` go to `new_first` and on, in `new_space`.

    A name is one shader's own, so a move by name leaves alone what only other stages see.
    """

    resource_class: ResourceClass
    space: int
    first: int
    last: int
    new_space: int
    new_first: int
    is_by_name: bool

    def touches(self, registers: Resource) -> bool:
        return (
            (self.resource_class, self.space) == (registers.resource_class, registers.space)
            and self.first <= registers.upper_bound
            and registers.lower_bound <= self.last
        )


class Plan(NamedTuple):
    """`spaces` applies to the registers that no move takes.

    `resources` gives each of the shader's resources as it will be, whether it moves or not.
    """

    moves: list[Move]
    spaces: dict[int, int]
    resources: dict[Resource, Resource]

    def placed(self, module: Module, registers: Resource, moves: Iterable[Move]) -> Resource:
        """Where a run goes that lies wholly inside or outside each of these moves."""
        for move in moves:
            if move.touches(registers):
                start = registers.lower_bound + move.new_first - move.first
                return _at(module, registers, move.new_space, start)
        return registers._replace(space=self.spaces.get(registers.space, registers.space))


def plan_moves(module: Module, resources: list[Resource], settings: dict[str, str]) -> Plan:
    plan = Plan([], {}, {})
    for source, destination in settings.items():
        space = _SPACE.fullmatch(source)
        if space and (_SPACE.fullmatch(destination) or all(r.name != source for r in resources)):
            _add_space(module, plan, int(space[1]), destination)
            continue
        registers, is_by_name = _source(module, resources, source)
        new = _destination(module, registers, destination)
        if registers in plan.resources or any(move.touches(registers) for move in plan.moves):
            raise error_at(module, f"rebind is asked to move {registers.label} twice")
        if registers.lower_bound == UNBOUNDED:
            # A library's resource that has no register yet is in no root signature.
            plan.resources[registers] = new
        else:
            old = registers.space, registers.lower_bound, registers.upper_bound
            place = new.space, new.lower_bound
            plan.moves.append(Move(registers.resource_class, *old, *place, is_by_name))
    for resource in resources:
        moves = plan.moves if resource.lower_bound != UNBOUNDED else []
        plan.resources.setdefault(resource, plan.placed(module, resource, moves))
    return plan


def _add_space(module: Module, plan: Plan, space: int, destination: str) -> None:
    new = _SPACE.fullmatch(destination)
    if new is None:
        raise error_at(module, f"a space moves to a space, as in space{space}=space5")
    if space in plan.spaces:
        raise error_at(module, f"rebind is asked to move space{space} twice")
    _refuse_reserved(module, max(space, int(new[1])))
    plan.spaces[space] = int(new[1])


def _source(module: Module, resources: list[Resource], source: str) -> tuple[Resource, bool]:
    """The resource or the run of registers that is to move, and whether it was given by name."""
    named = [resource for resource in resources if resource.name == source]
    run = _parse_run(module, source)
    found = [r for r in resources if run and _overlap(r, run)]
    if run and found:
        is_single = parse_register(source) is not None
        for resource in found:
            is_cut = resource.lower_bound < run.lower_bound or (
                resource.upper_bound > run.upper_bound and not is_single
            )
            if is_cut and resource.name == source:
                return resource, True
            if is_cut:
                raise error_at(
                    module,
                    f"{source} is inside the array {resource.label}, which can only move as a "
                    f"whole; write {resource.register}=...",
                )
        if not is_single or len(found) == 1:
            return found[0] if is_single else run, False
    elif len(named) == 1:
        return named[0], True
    elif run and not named and _is_in_root_signature(module, run):
        return run, False
    candidates = found or named
    listed = ", ".join([r.label for r in (candidates or resources)[:_LISTED_AT_MOST]]) or "none"
    if candidates:
        raise error_at(module, f"'{source}' stands for more than one resource: {listed}")
    hint = ""
    if run and all_root_signatures(module):
        hint = ", and no root signature binds it"
    elif resources and not run and not any(r.name for r in resources):
        hint = "; its names were stripped, so give the register"
    raise error_at(module, f"the shader has no resource '{source}' (it has {listed}){hint}")


def _parse_run(module: Module, text: str) -> Resource | None:
    """`t2`, `t0-t3`, or `t4-` for all from t4 on. Each may end in a space."""
    run = _RUN.fullmatch(text)
    register = parse_register(run[1] + (run[4] or "") if run else text)
    if register is None or register[2] >= UNBOUNDED:
        return None
    resource_class, space, first = register
    size = 1 if run is None else int(run[3]) - first + 1 if run[3] else UNBOUNDED
    if size < 1 or (size != UNBOUNDED and first + size > UNBOUNDED):
        raise error_at(module, f"{text} is no run of registers; write one such as t0-t3")
    return Resource(resource_class, ResourceKind.Invalid, space=space, lower_bound=first, size=size)


def _overlap(first: Resource, second: Resource) -> bool:
    return (
        (first.resource_class, first.space) == (second.resource_class, second.space)
        and first.lower_bound != UNBOUNDED
        and first.lower_bound <= second.upper_bound
        and second.lower_bound <= first.upper_bound
    )


def _is_in_root_signature(module: Module, run: Resource) -> bool:
    return any(
        _overlap(binding.registers, run)
        for stored in all_root_signatures(module)
        for binding in root_bindings(stored.signature)
    )


def _destination(module: Module, registers: Resource, destination: str) -> Resource:
    register = parse_register(destination)
    letter = registers.resource_class.letter
    if register is None or register[0] is not registers.resource_class:
        raise error_at(
            module,
            f"cannot move {registers.label} to '{destination}': it needs a '{letter}' register, "
            f"such as {letter}3 or {letter}3:space1",
        )
    _refuse_reserved(module, register[1])
    return _at(module, registers, *register[1:])


def _at(module: Module, registers: Resource, space: int, first: int) -> Resource:
    moved = registers._replace(space=space, lower_bound=first)
    if first >= UNBOUNDED or moved.upper_bound > UNBOUNDED:
        place = f"{moved.resource_class.letter}{first}"
        raise error_at(module, f"at {place}, {registers.label} runs past the last register")
    return moved


def _refuse_reserved(module: Module, space: int) -> None:
    if space >= FIRST_RESERVED_SPACE:
        raise error_at(module, f"spaces from {FIRST_RESERVED_SPACE} on are reserved for the system")
