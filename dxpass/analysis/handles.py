"""Follows handles from where they are made to where they are used, in either dialect."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from dxpass.analysis.pointers import variable_behind
from dxpass.dxil.clang.bindings import binding_order, declared_resources, find_overlaps
from dxpass.dxil.clang.handle_types import describe_handle_in, is_handle_type
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.resources import Resource, constant_words, read_properties, read_resources
from dxpass.dxil.operations.calls import Op, calls, op_of
from dxpass.ir.constants import ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import I64
from dxpass.ir.values import Value

POINTER_INTRINSICS = ("llvm.dx.resource.getpointer", "llvm.dx.resource.getbasepointer")
COMPARISON_SAMPLER = 1
_COMPARING_INTRINSICS = ("llvm.dx.resource.samplecmp", "llvm.dx.resource.gather.cmp")
_ATOMIC_INTRINSICS = ("llvm.dx.resource.atomic", "llvm.dx.interlocked")


class HandleTracer:
    """A module's resources, and for each the handles and uses that belong to it.

    In clang's IR, pointers into a resource count as its handles, and `resources` has the implicit
    bindings placed. `declarations` holds what could not be placed.
    """

    def __init__(self, module: Module, table: list[Resource] | None = None) -> None:
        self._module = module
        self.declarations = declared_resources(module)
        self.resources = read_resources(module) if table is None else table
        # These hold positions in `resources`. A value keeps two at most: it is ambiguous by then.
        self._sources: dict[Value, tuple[int, ...]] = {}
        self._positions: dict[tuple[int, int], int] = {}
        makers = self._adopt_declarations()
        self._handles: list[list[Value]] = [[] for _ in self.resources]
        self._uses: list[dict[Instruction, None]] = [{} for _ in self.resources]
        for position, resource in enumerate(self.resources):
            self._positions.setdefault((resource.resource_class, resource.id), position)
        for call, position in [*makers, *self._dxil_makers()]:
            self._spread(call, position)
        for position in dict.fromkeys(position for _, position in makers):
            self._note_usage(position)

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
        return self._handles[self._positions[resource.resource_class, resource.id]]

    def uses(self, resource: Resource) -> list[Instruction]:
        """The instructions that act on it through a handle."""
        return list(self._uses[self._positions[resource.resource_class, resource.id]])

    def counter_steps(self, resource: Resource) -> dict[int, Instruction]:
        """A first update of its counter for each direction, 1 or -1, that occurs."""
        steps: dict[int, Instruction] = {}
        for use in self.uses(resource):
            updates = (
                use.intrinsic.endswith("updatecounter") or op_of(use) is Op.BufferUpdateCounter
            )
            if updates and isinstance(step := use.args[-1], ConstantInt):
                steps.setdefault(1 if step.signed > 0 else -1, use)
        return steps

    @cached_property
    def overlaps(self) -> list[tuple[Resource, Resource]]:
        return find_overlaps(self.resources)

    def _adopt_declarations(self) -> list[tuple[Instruction, int]]:
        """Add clang's resources to the table's, which has them already once lowering has begun."""
        known = {binding_order(each): position for position, each in enumerate(self.resources)}
        next_id = Counter(resource.resource_class for resource in self.resources)
        makers = []
        for resource in sorted(self.declarations.placed, key=binding_order):
            position = known.pop(binding_order(resource), len(self.resources))
            makers += [(call, position) for call in self.declarations.placed[resource]]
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

    def _note_usage(self, position: int) -> None:
        """Clang leaves it to the backend to find counters, 64-bit atomics and comparisons."""
        resource = self.resources[position]
        if any(map(is_comparison, self._uses[position])):
            self.resources[position] = resource = _in_comparison_mode(resource)
        if resource.is_uav and self.counter_steps(resource):
            self.resources[position] = resource = resource._replace(has_counter=True)
        if resource.is_uav and any(map(is_wide_atomic, self._uses[position])):
            self.resources[position] = resource._replace(atomic64=True)

    def _dxil_makers(self) -> Iterator[tuple[Instruction, int]]:
        made = calls(
            self._module, Op.CreateHandle, Op.CreateHandleFromBinding, Op.CreateHandleForLib
        )
        known: dict[object, int] = {}
        for position, each in enumerate(self.resources if made else ()):
            known.setdefault(
                (each.lower_bound, each.upper_bound, each.space, each.resource_class), position
            )
            known.setdefault((each.resource_class, each.id), position)
            if each.variable is not None:
                known.setdefault(each.variable, position)
        for call in made:
            op, first = op_of(call), call.operands[1]
            key: object
            if op is Op.CreateHandle:
                key = int_value(first), int_value(call.operands[2])
            elif op is Op.CreateHandleFromBinding:
                key = tuple(constant_words(first, 4) or ())
            else:
                key = loaded_variable(first)
            if key in known:
                yield call, known[key]

    def _spread(self, origin: Value, position: int) -> None:
        pending = [origin]
        while pending:
            value = pending.pop()
            sources = self._sources.get(value, ())
            if position in sources or len(sources) > 1:
                continue
            self._sources[value] = (*sources, position)
            self._handles[position].append(value)
            for user in value.users:
                carriers = _carriers(value, user)
                if carriers is None:
                    self._uses[position][user] = None
                else:
                    pending += carriers


def _carriers(value: Value, user: Instruction) -> list[Value] | None:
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
