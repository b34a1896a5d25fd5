"""Takes the resources that no code uses out of a DXIL module's table."""

from __future__ import annotations

from collections import Counter

from dxpass.analysis.handles import handle_key, positions_by_key
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.operations.calls import Op, calls
from dxpass.dxil.operations.effects import erase_if_dead, has_side_effects
from dxpass.ir.constants import i32
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.values import Value


def drop_unused_resources(module: Module) -> int:
    """The others keep their registers, and are numbered anew. Returns how many went."""
    table = read_resources(module)
    owners = positions_by_key(table)
    makers = calls(module, Op.CreateHandle, Op.CreateHandleFromBinding)
    named = {handle_key(call) for call in makers}
    # A handle that matches no record could stand for any of them.
    if not named <= owners.keys():
        return 0
    used = {owners[key] for key in named}
    kept = [each for position, each in enumerate(table) if position in used or _is_read(each)]
    if len(kept) == len(table):
        return 0
    for position, resource in enumerate(table):
        if position not in used and not _is_read(resource):
            erase_if_dead(*_derived_from(resource))
    keep_resources(module, kept)
    return len(table) - len(kept)


def keep_resources(module: Module, kept: list[Resource]) -> None:
    """Make these the whole table. Ids must be dense, so they move up, in `createHandle` too."""
    counts: Counter[int] = Counter()
    ids: dict[object, int] = {}
    for resource in kept:
        ids[resource.resource_class, resource.id] = counts[resource.resource_class]
        counts[resource.resource_class] += 1
    for call in calls(module, Op.CreateHandle):
        if (new_id := ids.get(handle_key(call))) is not None:
            call.set_operand(Op.CreateHandle.positions["rangeId"], i32(new_id))
    write_resources(module, [each._replace(id=ids[each.resource_class, each.id]) for each in kept])


def _is_read(resource: Resource) -> bool:
    """A library's resource is a variable. An unused one may have a load that goes nowhere."""
    return any(
        inst.callee is not None or has_side_effects(inst) for inst in _derived_from(resource)
    )


def _derived_from(resource: Resource) -> list[Instruction]:
    """The instructions that take its variable, or pass on what they make of it."""
    roots: list[Value] = [resource.variable] if resource.variable else []
    found = postorder(roots, lambda value: () if _is_call(value) else value.users)
    return [value for value in found if isinstance(value, Instruction)]


def _is_call(value: Value) -> bool:
    return isinstance(value, Instruction) and value.callee is not None
