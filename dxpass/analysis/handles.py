"""Follows handles from where they are made to where they are used, in either dialect."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from dxpass.analysis.pointers import variable_behind
from dxpass.dxil.clang.bindings import (
    FROM_BINDING,
    FROM_IMPLICIT_BINDING,
    INDEX_OPERAND,
    binding_order,
    declared_resources,
    find_overlaps,
)
from dxpass.dxil.clang.handle_types import describe_handle_in, is_handle_type
from dxpass.dxil.enums import COMPARISON_SAMPLER, ResourceClass
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.resources import Resource, constant_words, read_properties, read_resources
from dxpass.dxil.operations.calls import Op, calls, op_of
from dxpass.ir.constants import ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import I64
from dxpass.ir.values import Argument, Value

POINTER_INTRINSICS = ("llvm.dx.resource.getpointer", "llvm.dx.resource.getbasepointer")
_COMPARING_INTRINSICS = ("llvm.dx.resource.samplecmp", "llvm.dx.resource.gather.cmp")
_ATOMIC_INTRINSICS = ("llvm.dx.resource.atomic", "llvm.dx.interlocked")
_MAKING_OPS = (Op.CreateHandle, Op.CreateHandleFromBinding, Op.CreateHandleForLib)
_DECLARING_INTRINSICS = (FROM_BINDING, FROM_IMPLICIT_BINDING)
T = TypeVar("T")
# For each resource, what was found of it in each function.
_ByFunction = list[dict[Function, dict[T, None]]]


class HandleTracer:
    """A module's resources, and for each the handles and uses that belong to it.

    In clang's IR, pointers into a resource count as its handles, and `resources` has the implicit
    bindings placed. `declarations` holds what could not be placed.
    """

    def __init__(self, module: Module, table: list[Resource] | None = None) -> None:
        self._module = module
        self._version, self._metadata_version = module.version, module.metadata_version
        self._table = read_resources(module) if table is None else table
        self.declarations = declared_resources(module)
        self._native_16bit = bool(self.declarations.placed) and has_native_16bit(module)
        self.resources = self._table.copy()
        # Each handle's origins, as positions in `resources`. Keep at most two: that is enough to
        # report the handle as ambiguous.
        self._sources: dict[Value, tuple[int, ...]] = {}
        self._declared = self._adopt_declarations()
        self._declaring_calls = _declaring_calls(module.intrinsic_calls(*_DECLARING_INTRINSICS))
        self._handles: _ByFunction[Value] = [{} for _ in self.resources]
        self._uses: _ByFunction[Instruction] = [{} for _ in self.resources]
        self._found_in: dict[Function, set[int]] = {}
        # The functions that pass handles to each other; None once any function could get one.
        self._linked: set[Function] | None = set()
        self._positions = positions_by_key(self.resources)
        for call in [*self._declared, *calls(module, *_MAKING_OPS)]:
            self._trace_from(call)
        self._as_declared = self.resources.copy()
        # For a resource of clang's and a kind of use, the functions that have such a use.
        self._users: dict[tuple[int, object], set[Function]] = {}
        for function, positions in self._found_in.items() if self._declared else ():
            self._note_usage(function, positions)

    def _catch_up(self, table: list[Resource]) -> bool:
        """Trace the edited functions again. False if the edits may reach further than that."""
        module = self._module
        if module.metadata_version != self._metadata_version and (
            table != self._table
            or (self._declared and has_native_16bit(module) != self._native_16bit)
        ):
            return False
        edited = module.functions_edited_since(self._version)
        if self._linked is None or not self._linked.isdisjoint(edited):
            return False
        for function in edited:
            made = inventory_of(function).calls
            declaring = _declaring_calls(c for c in made if c.intrinsic in _DECLARING_INTRINSICS)
            if declaring.get(function) != self._declaring_calls.get(function):
                return False
            positions = self._forget(function)
            for call in made:
                if call in self._declared or op_of(call) in _MAKING_OPS:
                    self._trace_from(call)
            if self._declared:
                self._note_usage(function, positions | self._found_in.get(function, set()))
        self._version, self._metadata_version = module.version, module.metadata_version
        return self._linked is not None and self._linked.isdisjoint(edited)

    def _forget(self, function: Function) -> set[int]:
        positions = self._found_in.pop(function, set())
        for position in positions:
            self._uses[position].pop(function, None)
            for handle in self._handles[position].pop(function):
                # A pass that holds this result may still ask about a handle that it has erased.
                if not isinstance(handle, Instruction) or handle.block is not None:
                    self._sources.pop(handle, None)
        return positions

    def resource_of(self, handle: Value) -> Resource | None:
        """The one bound resource that a handle stands for; None if there is none, or several."""
        sources = self._sources.get(handle, ())
        return self.resources[sources[0]] if len(sources) == 1 else None

    def properties_of(self, handle: Value) -> Resource | None:
        """What the handle's annotation or type says, else the table. It covers heap handles."""
        if isinstance(handle, Instruction) and op_of(handle) is Op.AnnotateHandle:
            return read_properties(handle.operands[2])
        if handle not in self._sources and is_handle_type(handle.type):
            described = describe_handle_in(self._module, handle.type)
            compares = any(map(is_comparison, handle.users))
            return _in_comparison_mode(described) if compares else described
        return self.resource_of(handle)

    def handles(self, resource: Resource) -> list[Value]:
        """The calls that make its handles, and every value that passes one on."""
        found = self._handles[self._positions[resource.resource_class, resource.id]]
        return [handle for handles in found.values() for handle in handles]

    def uses(self, resource: Resource) -> list[Instruction]:
        """The instructions that act on it through a handle."""
        found = self._uses[self._positions[resource.resource_class, resource.id]]
        return [use for uses in found.values() for use in uses]

    def counter_steps(self, resource: Resource) -> dict[int, Instruction]:
        """A first update of its counter for each direction, 1 or -1, that occurs."""
        steps: dict[int, Instruction] = {}
        for use in self.uses(resource):
            if _updates_counter(use) and isinstance(step := use.args[-1], ConstantInt):
                steps.setdefault(1 if step.signed > 0 else -1, use)
        return steps

    @cached_property
    def overlaps(self) -> list[tuple[Resource, Resource]]:
        return find_overlaps(self.resources)

    def _adopt_declarations(self) -> dict[Instruction, int]:
        """Add clang's resources to the table's, which has them already once lowering has begun."""
        known = {binding_order(each): position for position, each in enumerate(self.resources)}
        next_id = Counter(resource.resource_class for resource in self.resources)
        makers: dict[Instruction, int] = {}
        for resource in sorted(self.declarations.placed, key=binding_order):
            position = known.pop(binding_order(resource), len(self.resources))
            makers.update(dict.fromkeys(self.declarations.placed[resource], position))
            if position < len(self.resources):
                listed = self.resources[position]
                self.resources[position] = resource._replace(
                    id=listed.id,
                    symbol=listed.symbol,
                    has_counter=listed.has_counter,
                    atomic64=listed.atomic64,
                    sampler_kind=listed.sampler_kind,
                )
            else:
                self.resources.append(resource._replace(id=next_id[resource.resource_class]))
                next_id[resource.resource_class] += 1
        return makers

    def _note_usage(self, function: Function, positions: set[int]) -> None:
        """Clang leaves it to the backend to find counters, 64-bit atomics and comparisons."""
        for position in positions:
            uses = self._uses[position].get(function, {})
            is_used = {}
            for test in (is_comparison, _updates_counter, is_wide_atomic):
                users = self._users.setdefault((position, test), set())
                (users.add if any(map(test, uses)) else users.discard)(function)
                is_used[test] = bool(users)
            resource = self._as_declared[position]
            if is_used[is_comparison]:
                resource = _in_comparison_mode(resource)
            if resource.is_uav:
                resource = resource._replace(
                    has_counter=resource.has_counter or is_used[_updates_counter],
                    atomic64=resource.atomic64 or is_used[is_wide_atomic],
                )
            self.resources[position] = resource

    def _trace_from(self, maker: Instruction) -> None:
        position = self._declared.get(maker)
        if position is None and (position := self._positions.get(handle_key(maker))) is None:
            return
        pending: list[Instruction | Argument] = [maker]
        while pending:
            value = pending.pop()
            sources = self._sources.get(value, ())
            is_detached = isinstance(value, Instruction) and value.block is None
            if position in sources or len(sources) > 1 or is_detached:
                continue
            function = value.function
            self._sources[value] = (*sources, position)
            self._found_in.setdefault(function, set()).add(position)
            self._handles[position].setdefault(function, {})[value] = None
            for user in value.users:
                carriers = _carriers(value, user)
                if carriers is None:
                    self._uses[position].setdefault(function, {})[user] = None
                else:
                    self._note_links(user)
                    pending += carriers

    def _note_links(self, user: Instruction) -> None:
        slot = user.operands[1] if user.opcode == "store" else None
        if user.opcode == "ret" or (slot and not isinstance(slot, Instruction)):
            self._linked = None
        elif self._linked is not None and user.callee is not None and user.callee.blocks:
            self._linked |= {user.function, user.callee}


def positions_by_key(resources: Sequence[Resource]) -> dict[object, int]:
    """Where in `resources` each `handle_key` leads: an ID, a binding or a library's variable."""
    positions: dict[object, int] = {}
    for position, each in enumerate(resources):
        positions.setdefault((each.resource_class, each.id), position)
        binding = each.lower_bound, each.upper_bound, each.space, each.resource_class
        positions.setdefault(binding, position)
        if each.variable is not None:
            positions.setdefault(each.variable, position)
    return positions


def handle_key(maker: Instruction) -> object:
    """How a DXIL operation that makes a handle names its resource."""
    op, first = op_of(maker), maker.operands[1]
    if op is Op.CreateHandle:
        return int_value(first), int_value(maker.operands[2])
    if op is Op.CreateHandleFromBinding:
        return tuple(constant_words(first, 4) or ())
    return loaded_variable(first)


def _declaring_calls(found: Iterable[Instruction]) -> dict[Function, set[object]]:
    """All that `declared_resources` reads of each function's code."""
    by_function: dict[Function, set[object]] = {}
    for call in found:
        label = call.args[-1].initializer if isinstance(call.args[-1], GlobalVariable) else None
        read = call, call.callee, call.type, call.operands[:INDEX_OPERAND], label
        by_function.setdefault(call.function, set()).add(read)
    return by_function


def _carriers(value: Value, user: Instruction) -> Sequence[Instruction | Argument] | None:
    """The values that `user` passes a handle on to; None if it acts on the resource instead."""
    if user.opcode in ("phi", "select", "getelementptr"):
        return [user]
    if user.opcode == "ret":
        return list(user.function.calls())
    if user.opcode == "store" and user.operands[0] is value:
        slot = user.operands[1]
        return [load for load in slot.users if load.opcode == "load" and load.operands[0] is slot]
    if user.callee is not None and user.callee.blocks:
        return [param for param, arg in zip(user.callee.args, user.operands) if arg is value]
    if user.intrinsic in POINTER_INTRINSICS or op_of(user) is Op.AnnotateHandle:
        return [user]
    return None


def is_comparison(inst: Instruction) -> bool:
    """Whether this samples or gathers with a comparison, in clang's IR."""
    return inst.intrinsic.startswith(_COMPARING_INTRINSICS)


def _in_comparison_mode(resource: Resource) -> Resource:
    """Clang gives a `SamplerComparisonState` the same type as a `SamplerState`."""
    is_sampler = resource.resource_class is ResourceClass.Sampler
    return resource._replace(sampler_kind=COMPARISON_SAMPLER) if is_sampler else resource


def _updates_counter(inst: Instruction) -> bool:
    return inst.intrinsic.endswith("updatecounter") or op_of(inst) is Op.BufferUpdateCounter


def is_wide_atomic(inst: Instruction) -> bool:
    """Whether this is a 64-bit atomic in clang's IR."""
    atomic = inst.opcode in ("atomicrmw", "cmpxchg") or inst.intrinsic.startswith(
        _ATOMIC_INTRINSICS
    )
    return atomic and any(arg.type is I64 for arg in inst.args[-1:])


def loaded_variable(value: Value) -> GlobalVariable | None:
    """The global that a value was loaded from, directly or as an array element."""
    if not (isinstance(value, Instruction) and value.opcode == "load"):
        return None
    return variable_behind(value.operands[0])
