"""Binds NumPy arrays to a shader's resources."""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np

from dxpass.analysis.shader_reflection import ConstantBuffer, reflection
from dxpass.core.context import Context
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.reflection import named_resources
from dxpass.dxil.model.registers import parse_register
from dxpass.dxil.model.resources import Resource
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.memory import Memory
from dxpass.execute.harness.constant_buffers import filled
from dxpass.execute.options import Options
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.execute.resources.texels import SHAPES
from dxpass.execute.resources.views import Bindable, Bindings, Sampler, Slot, View, new_counter
from dxpass.execute.stages.compute import dispatch
from dxpass.execute.stages.groups import MAX_GROUPS
from dxpass.ir.diagnostics import Diagnostic, error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Module
from dxpass.ir.types import scalar_bits


def run_arrays(
    module: Module,
    inputs: Mapping[str | int, Any],
    groups: Sequence[int],
    options: Options,
    entry: str,
) -> tuple[dict[str | int, Any], list[Diagnostic]]:
    """Run DXIL on copies of the inputs. The result is those copies, and the warnings."""
    if not 1 <= len(groups) <= 3 or not all(0 <= count <= MAX_GROUPS for count in groups):
        raise ValueError(f"groups must be one to three counts of at most {MAX_GROUPS}")
    bindings, outputs = bind_arrays(module, inputs)
    return outputs, dispatch(module, bindings, (*groups, 1, 1)[:3], options, entry).warnings


def bind_arrays(
    module: Module, inputs: Mapping[str | int, Any]
) -> tuple[Bindings, dict[str | int, Any]]:
    """Bindings to copies of the inputs, and those copies. A dict becomes its buffer's bytes."""
    table = _Table(module)
    bindings: Bindings = {}
    outputs: dict[str | int, Any] = {}
    owners: dict[Slot, str | int] = {}
    for key, given in inputs.items():
        members = [
            table.constants(key, member) if isinstance(member, Mapping) else _copy(member)
            for member in (given if isinstance(given, list) else [given])
        ]
        outputs[key] = members if isinstance(given, list) else members[0]
        for offset, member in enumerate(members):
            slot = table.slot(key, is_sampler=isinstance(member, Sampler)).after(offset)
            if (owner := owners.setdefault(slot, key)) != key:
                raise ValueError(f"{slot} is bound twice, by '{owner}' and by '{key}'")
            if isinstance(member, np.ndarray):
                member = _view(str(key), member, table.resource_at(slot))
            bindings[slot] = member
    return bindings, outputs


class _Table:
    """Finds a shader's resources by key and by register."""

    def __init__(self, module: Module) -> None:
        self._module, self._resources = module, named_resources(module)
        self._by_name = {each.name: each for each in reversed(self._resources)}
        self._by_start = {_place(Slot.first_of(each)): each for each in reversed(self._resources)}
        self._starts = sorted(self._by_start)

    def slot(self, key: str | int, *, is_sampler: bool = False) -> Slot:
        if not isinstance(key, str):
            return Slot.in_heap(operator.index(key), sampler=is_sampler)
        if key in self._by_name:
            return Slot.first_of(self._by_name[key])
        if register := parse_register(key):
            return Slot(*register)
        known = ", ".join(resource.label for resource in self._resources) or "none"
        message = f"'{key}' is neither a register nor a resource; the shader has {known}"
        raise error_at(self._module, message)

    def resource_at(self, slot: Slot) -> Resource | None:
        place = _place(slot)
        if slot.space is None or not (after := bisect_right(self._starts, place)):
            return None
        start = self._starts[after - 1]
        resource = self._by_start[start]
        return resource if start[:2] == place[:2] and place[2] - start[2] < resource.size else None

    def constants(self, key: str | int, values: Mapping[str, Any]) -> Array:
        resource = self.resource_at(self.slot(key))
        if buffer := resource and self._constant_buffers.get(Slot.first_of(resource)):
            return filled(buffer, values)
        raise TypeError(
            f"'{key}' takes no dict, as it is not a constant buffer that the shader declares"
        )

    @cached_property
    def _constant_buffers(self) -> dict[Slot, ConstantBuffer]:
        buffers = Context(self._module).get(reflection, self._module).constant_buffers
        return {Slot.first_of(buffer.resource): buffer for buffer in buffers}


def _place(slot: Slot) -> tuple[int, int, int]:
    return slot.resource_class, slot.space or 0, slot.number


def _copy(member: object) -> Array | Bindable:
    if isinstance(member, AccelerationStructure):
        return member
    if isinstance(member, Sampler | View):
        return deepcopy(member)
    if not isinstance(member, np.ndarray) or member.dtype.kind not in "iufV":
        raise TypeError(
            "expected a NumPy array of numbers, a View, a Sampler or an AccelerationStructure, "
            f"not {member!r}"
        )
    return member.astype(member.dtype.newbyteorder("="), order="C")


def _refuse_default_width(name: str, array: Array, resource: Resource) -> None:
    """NumPy makes 64-bit numbers unless told otherwise, and a shader would read their halves."""
    element = resource.element_type
    is_wide = array.dtype in (np.float64, np.int64)
    if is_wide and element and resource.kind is not ResourceKind.RawBuffer:
        parts = postorder([element], lambda type: type.parts)
        if all(scalar_bits(part) < 64 for part in parts):
            raise ValueError(
                f"'{name}' holds {array.dtype}, but {resource.label} has no 64-bit numbers; "
                "give the array the shader's type, such as np.float32"
            )


def _view(name: str, array: Array, resource: Resource | None) -> View:
    """A texture's axes are layers or depth, height, width and channels, as far as it has them."""
    view = View(name, Memory(array.reshape(-1).view(np.uint8)), array.dtype, counter=new_counter())
    kind = resource.kind if resource else ResourceKind.TypedBuffer
    if resource:
        _refuse_default_width(name, array, resource)
    if kind not in SHAPES:
        return view
    axes = sum(SHAPES[kind]) + kind.is_multisampled
    if resource and not axes <= array.ndim <= axes + 1:
        raise ValueError(f"'{name}' is a {kind.name}: it takes {axes} axes and then the channels")
    if array.ndim > axes:
        view.channels = max(1, array.shape[-1])
    elif resource and kind is ResourceKind.TypedBuffer:
        view.channels = max(1, resource.component_count)
    if kind.is_texture or kind.is_feedback:
        sizes = list(array.shape[:axes])
        view.samples = sizes.pop() if kind.is_multisampled else 1
        width, height, depth = [*sizes[::-1], 1, 1][:3]
        view.extent = width, height, depth
    return view
