"""The bindings that clang's IR declares through its handle intrinsics."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from dxpass.dxil.clang.handle_types import describe_handle
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.ir.constants import bytes_value, int_value
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.text.spelling import from_bytes
from dxpass.ir.types import I1, I32

FROM_BINDING = "llvm.dx.resource.handlefrombinding"
FROM_IMPLICIT_BINDING = "llvm.dx.resource.handlefromimplicitbinding"
FROM_HEAP = "llvm.dx.resource.handlefromheap"
NON_UNIFORM_INDEX = "llvm.dx.resource.nonuniformindex"
INDEX_OPERAND = 3


class Declarations(NamedTuple):
    """Each resource with the calls that make its handles.

    `unplaced` are implicit bindings that found no room. `unknown` are calls whose binding is not
    constant yet, as in unoptimized IR before `promote-locals`.
    """

    placed: dict[Resource, list[Instruction]]
    unplaced: dict[Resource, list[Instruction]]
    unknown: list[Instruction]


def declared_resources(module: Module) -> Declarations:
    """Implicit bindings take the lowest free registers, in the order that clang numbered them."""
    found = Declarations({}, {}, [])
    implicit: dict[Resource, list[Instruction]] = {}
    calls = module.intrinsic_calls(FROM_BINDING, FROM_IMPLICIT_BINDING)
    native_16bit = bool(calls) and has_native_16bit(module)
    for call in calls:
        resource = _declared_by(call, module, native_16bit)
        if resource is None:
            found.unknown.append(call)
        else:
            table = found.placed if call.intrinsic == FROM_BINDING else implicit
            table.setdefault(resource, []).append(call)
    if implicit:
        registers = FreeRegisters(found.placed)
        for resource in sorted(implicit, key=lambda resource: resource.id):
            start = registers.take(resource)
            table = found.unplaced if start is None else found.placed
            table[resource._replace(id=0, lower_bound=start or 0)] = implicit[resource]
    return found


def find_overlaps(resources: Iterable[Resource]) -> list[tuple[Resource, Resource]]:
    """Each resource that starts inside an earlier one's range, after that one."""
    overlaps = []
    widest: dict[tuple[int, int], Resource] = {}
    for resource in sorted(resources, key=binding_order):
        if resource.lower_bound == UNBOUNDED:
            continue
        key = resource.resource_class, resource.space
        earlier = widest.setdefault(key, resource)
        if earlier is not resource and resource.lower_bound <= earlier.upper_bound:
            overlaps.append((earlier, resource))
        if resource.upper_bound > earlier.upper_bound:
            widest[key] = resource
    return overlaps


def binding_order(resource: Resource) -> tuple[int, int, int, int]:
    return resource.resource_class, resource.space, resource.lower_bound, resource.size


def _declared_by(call: Instruction, module: Module, native_16bit: bool) -> Resource | None:
    """For an implicit binding, `id` holds clang's order number."""
    args = call.args
    types = [arg.type for arg in args]
    if types[:4] != [I32] * 4 or len(args) > 6 or (len(args) == 6 and types[4] is not I1):
        raise error_at(call, f"{call.intrinsic} takes four i32 values and a name")
    described = describe_handle(call.type, module.datalayout, native_16bit)
    if described.kind is ResourceKind.Invalid:
        raise error_at(call, f"{call.type} is not a resource type that DXIL has")
    first, second, size = map(int_value, args[:3])
    if first is None or second is None or size is None:
        return None
    label = args[-1].initializer if isinstance(args[-1], GlobalVariable) else None
    name = from_bytes((bytes_value(label) or b"").partition(b"\0")[0])
    # An unbounded range has size -1 up to clang 22, and 0 after it.
    described = described._replace(name=name, size=size or UNBOUNDED)
    if call.intrinsic == FROM_BINDING:
        return described._replace(space=first, lower_bound=second)
    return described._replace(id=first, space=second)


class FreeRegisters:
    """The free ranges of each class and space, as sorted (first, last) pairs."""

    def __init__(self, taken: Iterable[Resource]) -> None:
        self._free: dict[tuple[int, int], list[tuple[int, int]]] = {}
        for resource in sorted(taken, key=binding_order):
            free = self._ranges(resource)
            if free and free[-1][1] >= resource.lower_bound:
                self._cut(free, len(free) - 1, resource.lower_bound, resource.upper_bound)

    def take(self, resource: Resource) -> int | None:
        free = self._ranges(resource)
        for index, (first, last) in enumerate(free):
            end = UNBOUNDED if resource.size == UNBOUNDED else first + resource.size - 1
            if end <= last:
                self._cut(free, index, first, end)
                return first
        return None

    def _ranges(self, resource: Resource) -> list[tuple[int, int]]:
        return self._free.setdefault((resource.resource_class, resource.space), [(0, UNBOUNDED)])

    @staticmethod
    def _cut(free: list[tuple[int, int]], index: int, low: int, high: int) -> None:
        first, last = free[index]
        left = [(first, low - 1), (max(first, high + 1), last)]
        free[index : index + 1] = [(start, end) for start, end in left if start <= end]
