"""Finds the stores that are overwritten before any read, or that no read follows."""

from __future__ import annotations

from dxpass.analysis.loop_forest import Loop, LoopForest, loops
from dxpass.analysis.memory_effects import Memory, Purity, PurityCache, effects_of, memory_behind
from dxpass.core.context import Context
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.values import Value
from dxpass.passes.optimize.forward_memory.locations import FIXED, Location, Locations


def remove_dead_stores(function: Function, locations: Locations, cx: Context) -> int:
    """Returns how many went."""
    forest = cx.get(loops, function)
    purity = PurityCache()
    dead = {
        store: None for block in forest.order for store in _overwritten(block, locations, purity)
    }
    if forest.is_reducible:
        dead |= dict.fromkeys(_never_read(forest, locations))
    for store in dead:
        store.erase()
    return len(dead)


def _overwritten(block: Block, locations: Locations, purity: PurityCache) -> list[Instruction]:
    """Within one block, from its end upwards."""
    dead = []
    # The locations that are written further down, with no read between.
    sealed: dict[Value, set[Location]] = {}
    exposed: dict[Value, set[Location]] = {}
    outputs: set[tuple[Value, ...]] = set()
    for inst in reversed(block.instructions()):
        if location := locations.of(inst):
            variable = location.variable
            later = sealed if locations.is_sealed(variable) else exposed
            if inst.opcode == "store":
                if location in later.setdefault(variable, set()):
                    dead.append(inst)
                elif memory_behind(variable) is Memory.Private:
                    later[variable].add(location)
            elif inst.users:
                later.pop(variable, None)
        elif op_of(inst) is Op.StoreOutput:
            # An output keeps its last value. The first three parameters name it.
            if inst.operands[:4] in outputs:
                dead.append(inst)
            outputs.add(inst.operands[:4])
        elif purity.of(inst) is not Purity.PURE:
            reads = effects_of(inst).reads
            if reads & Memory.Private:
                exposed.clear()
            if reads & Memory.Stage:
                outputs.clear()
    return dead


def _never_read(forest: LoopForest, locations: Locations) -> list[Instruction]:
    """The stores to sealed locals that come after every load that may see them."""
    outermost: dict[Loop | None, Loop | None] = {None: None}
    for each in forest:
        outermost[each] = outermost[each.parent] or each
    stores: list[tuple[Instruction, Location, int]] = []
    # The time of the last load: by variable for a varying index, and else by location.
    last_load: dict[Value | Location, int] = {}
    last_of_any: dict[Value, int] = {}
    time = 0
    for block in forest.order:
        loop = outermost[forest.loop_of(block)]
        time += loop is None or loop.header is block
        for inst in block.instructions():
            # In a loop any access may follow any other, so time stands still.
            time += loop is None
            location = locations.of(inst)
            if location is None or not locations.is_sealed(location.variable):
                continue
            if inst.opcode == "store":
                stores.append((inst, location, time))
            elif inst.users:
                last_load[location if location.family is FIXED else location.variable] = time
                last_of_any[location.variable] = time

    def last_reader(location: Location) -> int:
        if location.family is FIXED:
            return max(last_load.get(location, 0), last_load.get(location.variable, 0))
        return last_of_any.get(location.variable, 0)

    return [store for store, location, time in stores if last_reader(location) < time]
