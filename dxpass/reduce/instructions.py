"""Reductions that delete instructions."""

from collections.abc import Sequence

from dxpass.ir.constants import Constant, const_number, undef, zero
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.module import Function, Module
from dxpass.ir.opcodes import TERMINATORS
from dxpass.ir.types import TOKEN, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.reduce.reduction import Reduction


def is_number(type: Type) -> bool:
    """Whether it is an integer, a float or a vector of them, and not a handle or the like."""
    return scalar_bits(type) > 0


def placeholder(type: Type) -> Constant:
    """What stands for a value that is gone. The validator refuses an undefined number."""
    return zero(type) if is_number(type) or type is TOKEN else undef(type)


def _removable(module: Module) -> list[Instruction]:
    return [
        inst
        for function in module.definitions()
        for inst in function.instructions()
        if inst.opcode not in TERMINATORS
    ]


def _delete(module: Module, chosen: Sequence[Instruction]) -> None:
    for inst in chosen:
        if inst.users:
            inst.replace_uses_with(placeholder(inst.type))
    erase_all(chosen)


def _delete_unless_needed(module: Module, chosen: Sequence[Instruction]) -> None:
    """No constant is a sound handle or pointer, so those stay while anything left uses them."""
    doomed = set(chosen)
    opaque = {inst for inst in chosen if not is_number(inst.type)}
    needed = postorder(
        [inst for inst in opaque if not doomed.issuperset(inst.users)],
        lambda inst: [x for x in inst.operands if isinstance(x, Instruction) and x in opaque],
    )
    doomed.difference_update(needed)
    _delete(module, [inst for inst in chosen if inst in doomed])


def _used(module: Module) -> list[Instruction]:
    return [inst for inst in _removable(module) if inst.users]


def _bypass(module: Module, chosen: Sequence[Instruction]) -> None:
    """Replace each by an earlier value, for a fault that a zero would fold away or make illegal."""
    earliest = {function: _earliest_values(function) for function in module.definitions()}
    for inst in chosen:
        own = () if inst.opcode == "phi" else inst.operands
        others = [*own, earliest[inst.function].get(inst.type)]
        usable = (x for x in others if x and x.type is inst.type and _is_live_variable(x))
        earlier = next((x for x in usable if x is not inst), None)
        if earlier is not None:
            inst.replace_with(earlier)
        elif is_number(inst.type):
            inst.replace_with(const_number(inst.type, 1))


def _earliest_values(function: Function) -> dict[Type, Value]:
    """The first of each type in the entry block, which dominates every other of that type."""
    values: list[Value] = [*function.args, *function.blocks[0]]
    return {value.type: value for value in reversed(values)}


def _is_live_variable(value: Value) -> bool:
    is_erased = isinstance(value, Instruction) and value.block is None
    return not (is_erased or isinstance(value, Constant))


INSTRUCTIONS = Reduction("instructions", _removable, _delete_unless_needed)
CHAINS = Reduction("chains of values", _used, _bypass)
HANDLES = Reduction(
    "handles and pointers",
    lambda module: [inst for inst in _used(module) if not is_number(inst.type)],
    _delete,
)
