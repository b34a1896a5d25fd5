"""Moves resources to other registers, in the code, the metadata and the root signatures."""

from dxpass.analysis.handles import handle_key, positions_by_key
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.bindings import find_overlaps
from dxpass.dxil.model.reflection import named_resources
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import Resource, binding_constant
from dxpass.dxil.operations.calls import Op, calls, op_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import i32, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.values import Value
from dxpass.passes.edit.rebind.moves import plan_moves
from dxpass.passes.edit.rebind.root_moves import move_root_bindings

# Each resource that moves, as it was and as it will be.
Moves = dict[Resource, Resource]


@module_pass("rebind", requires="dxil")
def rebind(module: Module, cx: Context, /, **settings: str) -> None:
    """Move resources, by register or by name: rebind<u0=u3:space1;Albedo=t7>.

    A register without a space is in space 0. All moves happen at once, so two resources can swap.
    space0=space5 moves a whole space, and t0-t3=t8 a run of registers. The code, the metadata, the
    reflection and any root signature move together. A register that only the root signature binds
    moves too, so the same moves keep a signature the same in all the shaders that share it.
    """
    if not settings:
        raise error_at(module, "say what to move, as in rebind<u0=u3:space1;Albedo=t7>")
    resources = named_resources(module)
    plan = plan_moves(module, resources, settings)
    moves = {old: new for old, new in plan.resources.items() if old != new}
    _refuse_overlaps(module, resources, moves)
    shifts = _handles_to_shift(module, resources, moves) if moves else []
    move_root_bindings(module, plan)
    for call, old in shifts:
        _shift_handle(call, old, moves[old])
    if moves:
        write_resources(module, [moves.get(resource, resource) for resource in resources])
        cx.count("resources moved", len(moves))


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
    positions = positions_by_key(resources)
    found = []
    for call in calls(module, Op.CreateHandle, Op.CreateHandleFromBinding):
        position = positions.get(handle_key(call))
        if position is None:
            raise error_at(call, "cannot rebind: this handle matches no entry of !dx.resources")
        if resources[position] in moves:
            found.append((call, resources[position]))
    return found


def _shift_handle(call: Instruction, old: Resource, new: Resource) -> None:
    op = op_of(call)
    assert op is not None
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
