"""Finds the reads whose value is at hand, in one walk down the dominator tree.

The walk keeps a clock. It notes when each value was seen and when each region was last written,
and a value holds if no write that may overlap it is later. Where paths meet, a region that any of
them wrote counts as written: those are the blocks at which SSA form would give it a phi.
"""

from __future__ import annotations

from typing import NamedTuple

from dxpass.analysis.control_flow import dominators
from dxpass.analysis.loop_forest import LoopForest, loops
from dxpass.analysis.memory_effects import Memory, Purity, PurityCache, effects_of, memory_behind
from dxpass.core.context import Context
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.traits import Trait
from dxpass.ir.constants import Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Block, Function
from dxpass.ir.scoped_tables import ScopedWalk
from dxpass.ir.values import Value
from dxpass.passes.optimize.forward_memory.locations import Location, Locations, Region

_SHARED = Memory.GroupShared | Memory.Resources
# The dominance frontiers of a nest of loops grow with the square of its depth.
_MOST_LEVELS = 64


class _Writes(NamedTuple):
    """The time of a region's last write, and of its last one of another family than that one's."""

    last: int = 0
    family: object = None
    last_of_others: int = 0


def remove_redundant_loads(function: Function, locations: Locations, cx: Context) -> int:
    """Returns how many reads lost their users, and stores went that changed nothing."""
    forest = cx.get(loops, function)
    if not forest.is_reducible or any(loop.height > _MOST_LEVELS for loop in forest.top_level):
        return 0
    forwarder = _Forwarder(forest, locations, ScopedWalk(cx.get(dominators, function)))
    return forwarder.run()


class _Forwarder:
    def __init__(self, forest: LoopForest, locations: Locations, walk: ScopedWalk) -> None:
        self._forest = forest
        self._locations = locations
        self._walk = walk
        self._purity = PurityCache()
        self._clock = 0
        self._writes: dict[Region, _Writes] = {}
        self._seen: dict[object, tuple[Value, int]] = {}

    def run(self) -> int:
        written = {
            inst: regions
            for block in self._forest.order
            for inst in block.instructions()
            if (regions := self._written_by(inst))
        }
        merges, count = self._merges(written), 0
        for block in self._walk:
            for region in merges.get(block, ()):
                self._note_write(region)
            for inst in block.instructions():
                self._clock += 1
                location = self._locations.of(inst)
                if location and inst.opcode == "store":
                    count += self._store(inst, location)
                elif inst in written:
                    for region in written[inst]:
                        self._note_write(region)
                elif inst.users and (value := self._earlier_value(inst, location)):
                    inst.replace_uses_with(value)
                    count += 1
        return count

    def _store(self, store: Instruction, location: Location) -> bool:
        """Returns whether it went, as it does if the thread's own memory has the value already."""
        value, is_own = store.operands[0], memory_behind(location.variable) is Memory.Private
        if is_own and self._held_at(location) is value:
            store.erase()
            return True
        self._note_write(location.variable, location.family)
        if not isinstance(value, Undef):
            self._remember(location, value)
        return False

    def _held_at(self, location: Location) -> Value | None:
        changed = self._last_write(location.variable, location.family)
        if not self._locations.is_sealed(location.variable):
            changed = max(changed, self._last_write(memory_behind(location.variable)))
        return self._seen_since(location, changed)

    def _seen_since(self, key: object, changed: int) -> Value | None:
        value, time = self._seen.get(key, (None, 0))
        return value if time >= changed else None

    def _written_by(self, inst: Instruction) -> list[Region]:
        if inst.opcode == "store" and (location := self._locations.of(inst)):
            return [location.variable]
        if inst.intrinsic in LIFETIME_MARKERS:
            return [self._locations.base_of(inst.args[-1])]
        purity = self._purity.of(inst)
        if purity is Purity.WRITES:
            # A barrier shows other threads' writes, but cannot change this thread's own memory.
            op = op_of(inst)
            return list(_SHARED if op and Trait.barrier in op.traits else effects_of(inst).writes)
        # Lanes of a wave may pass values through memory with no more than a wave operation between.
        op = op_of(inst) if purity is Purity.UNIQUE else None
        return list(_SHARED) if op and Trait.wave in op.traits and not op.effect else []

    def _merges(self, written: dict[Instruction, list[Region]]) -> dict[Block, list[Region]]:
        writers: dict[Region, dict[Block, None]] = {}
        for inst, regions in written.items():
            for region in regions:
                writers.setdefault(region, {})[inst.parent] = None
        merges: dict[Block, list[Region]] = {}
        for loop in self._forest:
            merges[loop.header] = list(_SHARED)
            for region in _SHARED:
                writers.setdefault(region, {})[loop.header] = None
        frontiers = self._forest.dominators.frontiers()
        for region, blocks in writers.items():
            joins: set[Block] = set()
            pending = list(blocks)
            while pending:
                for join in frontiers[pending.pop()]:
                    if join not in joins:
                        joins.add(join)
                        pending.append(join)
                        merges.setdefault(join, []).append(region)
        return merges

    def _note_write(self, region: Region, family: object = None) -> None:
        self._clock += 1
        old = self._writes.get(region, _Writes())
        others = old.last_of_others if family is not None and family == old.family else old.last
        self._walk.set(self._writes, region, _Writes(self._clock, family, others))

    def _last_write(self, region: Region, family: object = None) -> int:
        writes = self._writes.get(region, _Writes())
        is_own_family = family is not None and family == writes.family
        return writes.last_of_others if is_own_family else writes.last

    def _remember(self, key: object, value: Value) -> None:
        self._walk.set(self._seen, key, (value, self._clock))

    def _earlier_value(self, inst: Instruction, location: Location | None) -> Value | None:
        key: object = location
        if location is not None:
            value = self._held_at(location)
        elif (memory := self._read_by_operation(inst)) is not None:
            key = (inst.callee, inst.operands, frozenset(inst.metadata.keys() - {"dbg"}))
            value = self._seen_since(key, max(map(self._last_write, memory), default=0))
        else:
            return None
        if value is not None and self._is_usable(value, inst):
            return value
        self._remember(key, inst)
        return None

    def _read_by_operation(self, inst: Instruction) -> Memory | None:
        """What a DXIL operation reads, if an equal one that dominates it gives the same result."""
        op, purity = op_of(inst), self._purity.of(inst)
        # An earlier sample or derivative ran in all the lanes that run the later one.
        if op is None or purity is Purity.PURE or op.effect not in ("rn", "ro"):
            return None
        memory = effects_of(inst).reads
        return None if memory & (Memory.Private | Memory.GroupShared) else memory

    def _is_usable(self, value: Value, inst: Instruction) -> bool:
        """After a loop, a derivative would be of values from different iterations."""
        if inst.callee is None or not isinstance(value, Instruction):
            return True
        loop = self._forest.loop_of(value.parent)
        return loop is None or inst in loop
