"""Builds the graph of what can make what differ between threads."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from dxpass.analysis.divergence.control import Control
from dxpass.analysis.divergence.graph import Fact, Graph, Node, Reason, Scope, Source
from dxpass.analysis.divergence.launches import Threads, launches
from dxpass.analysis.divergence.regions import Region, Regions
from dxpass.analysis.divergence.sources import Origin, Sources
from dxpass.analysis.divergence.thread_ids import scope_from_group_shape
from dxpass.analysis.handles import POINTER_INTRINSICS
from dxpass.analysis.local_access import MEMSET, TRANSFERS
from dxpass.analysis.loop_forest import Loop
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.dxil.enums import CBUFFER_ADDRSPACE, GROUPSHARED_ADDRSPACE, Stage
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.operations.intrinsics import how_it_varies, operation_behind
from dxpass.dxil.operations.table import Op
from dxpass.dxil.operations.traits import Varies
from dxpass.ir.constants import Undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, GlobalVariable, Module
from dxpass.ir.opcodes import PURE
from dxpass.ir.types import VOID
from dxpass.ir.values import Argument, LocalValue, Value

_UNCALLED = Threads(frozenset([Stage.library]))
_LIMITS = {Varies.WAVE_PICK: Scope.WAVE, Varies.QUAD_PICK: Scope.QUAD}
_SAME_IN_EACH_ITERATION = (Varies.OPERANDS, Varies.THREAD_ID, Varies.INPUT)


class Dependences:
    """A function is analysed once for all its calls: a parameter differs if any argument does."""

    def __init__(self, module: Module, cx: Context) -> None:
        self.graph = Graph()
        self._module = module
        self._launches = cx.get(launches, module)
        self._sources = Sources(module, cx.get(resource_map, module))
        self._outside = {*entry_functions(module), *self._launches.exported}
        self._contents: defaultdict[Region, Fact] = defaultdict(Fact)
        self._reads: defaultdict[Region, list[Instruction]] = defaultdict(list)
        self._writes: defaultdict[Region, list[Instruction]] = defaultdict(list)
        self._controls = {each: Control(each, self.graph, cx) for each in module.definitions()}
        # The innermost loop in which a value can change, if there is one.
        self._changes_in: dict[Value, Loop | None] = {}
        # For a value, the blocks that only lanes with the first lane's value enter, and that value.
        self._agreed: defaultdict[Value, list[tuple[Block, Value]]] = defaultdict(list)
        for function, control in self._controls.items():
            self._add_function(function, control)
        for region in self._reads:
            self._add_region(region)

    @cached_property
    def _regions(self) -> Regions:
        return Regions(self._module, self._outside)

    def _threads(self, function: Function) -> Threads:
        return self._launches.threads.get(function, _UNCALLED)

    def _start(self, node: Node, place: Value, origin: Origin | None, threads: Threads) -> None:
        if origin:
            scope = min(origin.scope, Scope.GROUP) if threads.group_size == 1 else origin.scope
            verb = "may differ" if origin.is_doubt else "differs"
            reason = Reason(place, f"{origin.subject} {verb} between {scope.unit}")
            self.graph.sources.append(Source(node, scope, reason, origin.is_doubt))

    def _add_function(self, function: Function, control: Control) -> None:
        threads = self._threads(function)
        is_export = function in self._launches.exported
        for argument in function.args if function in self._outside else ():
            self._start(argument, argument, Origin(Scope.LANE, "this argument", is_export), threads)
        if is_export:
            origin = Origin(Scope.LANE, "whether another module calls this", is_doubt=True)
            self._start(control.called, function, origin, threads)
        for block in control.forest.order:
            for inst in block.instructions():
                self._add_instruction(inst, control, threads)
            self._note_agreement(block.terminator)
        # A phi may use what comes later, so its turn is last.
        for block in control.forest.order:
            for phi in block.phis():
                self._add_phi(phi, control)

    def _add_instruction(self, inst: Instruction, control: Control, threads: Threads) -> None:
        edges, opcode, callee = self.graph.edges, inst.opcode, inst.callee
        operands, is_stable = inst.args, opcode in PURE
        if callee and callee.blocks:
            self._add_call(inst, callee, control)
            operands = ()
        elif inst.intrinsic in TRANSFERS and len(operands) > 1:
            self._writes[self._regions.of(operands[0])].append(inst)
            if inst.intrinsic != MEMSET:
                self._add_read(inst, operands[1])
        elif callee and inst.type is not VOID:
            varies = how_it_varies(inst)
            self._start(inst, inst, self._sources.of_call(inst, varies, threads), threads)
            is_stable = varies in _SAME_IN_EACH_ITERATION
            if varies in _LIMITS:
                self.graph.limits[inst] = _LIMITS[varies]
            elif varies in (Varies.WAVE_READ, Varies.QUAD_READ):
                operands = operands[-1:]
            elif varies is Varies.WAVE_TOTAL:
                operands = ()
        elif opcode == "load":
            region = self._add_read(inst, operands[0])
            is_stable = len(region.roots) == 1 and _is_read_only(region.roots[0])
        elif opcode == "store":
            self._writes[self._regions.of(operands[1])].append(inst)
        elif opcode in ("atomicrmw", "cmpxchg"):
            self._start(
                inst, inst, Origin(Scope.LANE, "the result of an atomic operation"), threads
            )
        elif opcode == "phi":
            operands = ()
        elif opcode == "ret":
            edges[inst].append(control.result)
        elif (limit := scope_from_group_shape(inst, threads, control.forest)) is not None:
            self.graph.limits[inst] = limit
        for operand in operands:
            self._add_use(operand, inst, inst, control)
        if control.tangle:
            edges[control.tangle].append(inst)
        if loop := control.forest.loop_of(inst.parent):
            self._changes_in[inst] = self._loop_of_operands(inst, loop) if is_stable else loop

    def _add_use(self, value: Value, user: Instruction, target: Node, control: Control) -> None:
        if not isinstance(value, LocalValue):
            return
        for block, first_lane in self._agreed.get(value, ())[-1:]:
            around = self._changes_in.get(first_lane)
            is_current = around is None or user in around
            if is_current and control.forest.dominators.dominates(block, user.parent):
                value = first_lane
        self.graph.edges[value].append(target)
        loop = self._changes_in.get(value)
        if loop and user not in loop:
            self.graph.edges[control.left(loop, user.parent)].append(target)

    def _loop_of_operands(self, inst: Instruction, own: Loop) -> Loop | None:
        found = [loop for each in inst.args if (loop := self._changes_in.get(each))]
        if any(inst not in loop for loop in found):
            return own
        return max(found, key=lambda loop: loop.depth, default=None)

    def _note_agreement(self, branch: Instruction) -> None:
        """Under `if (x == WaveReadLaneFirst(x))`, compilers use the two values interchangeably."""
        test = branch.operands[0] if branch.opcode == "br" and branch.operands else None
        if not isinstance(test, Instruction) or test.predicate not in ("eq", "ne"):
            return
        equal, unequal = branch.targets if test.predicate == "eq" else branch.targets[::-1]
        if equal is not unequal and len(equal.users) == 1:
            for value, first in (test.operands, test.operands[::-1]):
                if not isinstance(first, Instruction) or first.args[-1:] != (value,):
                    continue
                if operation_behind(first) is Op.WaveReadLaneFirst:
                    self._agreed[value].append((equal, first))

    def _add_phi(self, phi: Instruction, control: Control) -> None:
        for value in phi.operands:
            self._add_use(value, phi, phi, control)
        for join, values in control.choices(phi):
            distinct = set(values)
            if len(distinct) > 1:
                # A lane that took an undefined value is unlikely to use it.
                defined = [value for value in distinct if not isinstance(value, Undef)]
                edges = self.graph.edges if len(defined) > 1 else self.graph.doubtful_edges
                edges[join].append(phi)

    def _add_call(self, call: Instruction, callee: Function, control: Control) -> None:
        inner, edges = self._controls[callee], self.graph.edges
        for argument, parameter in zip(call.args, callee.args):
            self._add_use(argument, call, parameter, control)
        made = Fact(Reason(call, "the function is called from here"))
        edges[call.parent].append(made)
        edges[made].append(inner.called)
        edges[inner.result].append(call)

    def _add_read(self, inst: Instruction, pointer: Value) -> Region:
        region = self._regions.of(pointer)
        self._reads[region].append(inst)
        self.graph.edges[self._contents[region]].append(inst)
        return region

    def _add_region(self, region: Region) -> None:
        """Each thread has its own locals. They differ once threads store different values, or store
        to different places, or some store and others do not. The order of accesses is ignored."""
        contents, reads, writes = self._contents[region], self._reads[region], self._writes[region]
        for root in region.roots:
            owner = root.function if isinstance(root, Instruction | Argument) else None
            threads = self._threads(owner) if owner else _UNCALLED
            place = reads[0] if owner is None else root
            self._start(contents, place, self._sources.of_memory(root, threads), threads)
        if region.roots and not any(map(_is_private, region.roots)):
            return
        for inst in region.escapes:
            origin = Origin(Scope.LANE, "what this writes", operation_behind(inst) is None)
            self._start(contents, inst, origin, self._threads(inst.function))
        for write in writes:
            self.graph.edges[write].append(contents)
        everything = [*region.roots, *reads, *writes]
        owners = {each.function if isinstance(each, Instruction) else None for each in everything}
        if len(owners) == 1 and (owner := owners.pop()):
            self._controls[owner].add_local_writes(writes, reads)
        else:
            for write in writes:
                self.graph.edges[write.parent].append(write)


def _is_private(root: Value) -> bool:
    if isinstance(root, GlobalVariable):
        return root.type.addrspace != GROUPSHARED_ADDRSPACE
    if not isinstance(root, Instruction):
        return True
    is_record = operation_behind(root) in (Op.GetMeshPayload, Op.GetNodeRecordPtr)
    return not (is_record or root.intrinsic in POINTER_INTRINSICS)


def _is_read_only(root: Value) -> bool:
    return isinstance(root, GlobalVariable) and (
        root.is_constant or root.type.addrspace == CBUFFER_ADDRSPACE
    )
