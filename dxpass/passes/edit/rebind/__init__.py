"""The pass `rebind`."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import find_overlaps
from dxpass.dxil.model.registers import parse_register
from dxpass.dxil.model.resource_edits import LOWER_BOUND_FIELD, SPACE_FIELD, edit_resource_records
from dxpass.dxil.model.resources import UNBOUNDED, Resource, binding_constant
from dxpass.dxil.operations.calls import Op, calls
from dxpass.formats.container.contents import edit_container
from dxpass.formats.container.reflection import Reflection, named_resources, reflection_of
from dxpass.formats.container.root_bindings import FIRST_RESERVED_SPACE
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt, i32, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.values import Value
from dxpass.passes.edit.rebind.root_moves import Moves, move_root_bindings

_LISTED_AT_MOST = 20


@module_pass("rebind")
def rebind(module: Module, cx: Context, /, **settings: str) -> None:
    """Move resources, by register or by name: rebind<u0=u3:space1;Albedo=t7>.

    A register without a space is in space 0. All moves happen at once, so two resources can swap.
    The code, the metadata, the reflection and any root signature move together.
    """
    if not module.typed_pointers:
        raise error_at(module, "rebind works on DXIL; run legalize before it")
    if not settings:
        raise error_at(module, "say what to move, as in rebind<u0=u3:space1;Albedo=t7>")
    resources = named_resources(module)
    moves: Moves = {}
    for source, destination in settings.items():
        resource = _find(module, resources, source)
        if resource in moves:
            raise error_at(module, f"rebind is asked to move {resource.label} twice")
        moves[resource] = _moved(module, resource, destination)
    moves = {old: new for old, new in moves.items() if old != new}
    if not moves:
        return
    _refuse_overlaps(module, resources, moves)
    shifts = _handles_to_shift(module, resources, moves)
    move_root_bindings(module, moves)
    for call, old in shifts:
        _shift_handle(call, old, moves[old])
    edit_resource_records(
        module,
        {
            old.node: {SPACE_FIELD: i32(new.space), LOWER_BOUND_FIELD: i32(new.lower_bound)}
            for old, new in moves.items()
            if old.node
        },
    )
    if (known := reflection_of(module)).resources:
        moved = [moves.get(resource, resource) for resource in resources]
        edit_container(module).reflection = Reflection(moved, known.metadata)
    cx.count("resources moved", len(moves))


def _find(module: Module, resources: list[Resource], source: str) -> Resource:
    found = [resource for resource in resources if resource.name == source]
    if register := parse_register(source):
        resource_class, space, number = register
        found = [
            r
            for r in resources
            if (r.resource_class, r.space) == (resource_class, space)
            and r.lower_bound <= number <= r.upper_bound
        ] or found
        if found and found[0].lower_bound != number and found[0].name != source:
            raise error_at(
                module,
                f"{source} is inside the array {found[0].label}, which can only move as a whole; "
                f"write {found[0].register}=...",
            )
    if len(found) == 1:
        return found[0]
    listed = ", ".join([r.label for r in (found or resources)[:_LISTED_AT_MOST]]) or "none"
    if found:
        raise error_at(module, f"'{source}' stands for more than one resource: {listed}")
    is_nameless = resources and not register and not any(r.name for r in resources)
    hint = "; its names were stripped, so give the register" if is_nameless else ""
    raise error_at(module, f"the shader has no resource '{source}' (it has {listed}){hint}")


def _moved(module: Module, resource: Resource, destination: str) -> Resource:
    register = parse_register(destination)
    letter = resource.resource_class.letter
    if register is None or register[0] is not resource.resource_class:
        raise error_at(
            module,
            f"cannot move {resource.label} to '{destination}': it needs a '{letter}' register, "
            f"such as {letter}3 or {letter}3:space1",
        )
    moved = resource._replace(space=register[1], lower_bound=register[2])
    if moved.lower_bound >= UNBOUNDED or moved.upper_bound > UNBOUNDED:
        raise error_at(module, f"at {destination}, {resource.label} runs past the last register")
    if moved.space >= FIRST_RESERVED_SPACE:
        raise error_at(module, f"spaces from {FIRST_RESERVED_SPACE} on are reserved for the system")
    return moved


def _refuse_overlaps(module: Module, resources: list[Resource], moves: Moves) -> None:
    origins = {new: old for old, new in moves.items()}
    for pair in find_overlaps([moves.get(resource, resource) for resource in resources]):
        for moved, other in (pair, pair[::-1]):
            if moved in origins:
                raise error_at(
                    module,
                    f"at {moved.register}, {origins[moved].label} would overlap {other.label}; "
                    "choose a free register, or move both",
                )


def _handles_to_shift(
    module: Module, resources: list[Resource], moves: Moves
) -> list[tuple[Instruction, Resource]]:
    """Both operations count registers from 0, not from the start of the resource's range."""
    by_key: dict[object, Resource] = {(r.resource_class, r.id): r for r in resources}
    by_key |= {binding_constant(resource): resource for resource in resources}
    found = []
    for call in calls(module, Op.CreateHandle, Op.CreateHandleFromBinding):
        first, second = call.operands[1:3]
        is_by_id = isinstance(first, ConstantInt)
        resource = by_key.get((int_value(first), int_value(second)) if is_by_id else first)
        if resource is None:
            raise error_at(call, "cannot rebind: this handle matches no entry of !dx.resources")
        if resource in moves:
            found.append((call, resource))
    return found


def _shift_handle(call: Instruction, old: Resource, new: Resource) -> None:
    op = (
        Op.CreateHandle if isinstance(call.operands[1], ConstantInt) else Op.CreateHandleFromBinding
    )
    if op is Op.CreateHandleFromBinding:
        call.set_operand(op.positions["bind"], binding_constant(new))
    index = op.arg(call, "index")
    base, amount = _split_offset(index)
    amount = i32(amount + new.lower_bound - old.lower_bound).value
    if new.lower_bound != old.lower_bound:
        call.set_operand(op.positions["index"], Builder.before(call).offset(base, amount))
        if isinstance(index, Instruction) and not index.users:
            index.erase()


def _split_offset(index: Value) -> tuple[Value, int]:
    """`x + 3` as `x` and 3, so that moving a resource twice leaves one addition."""
    if isinstance(index, Instruction) and index.opcode == "add":
        amount = int_value(index.operands[1])
        if amount is not None:
            return index.operands[0], amount
    return index, 0
