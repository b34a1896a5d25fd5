"""The threads that run together, as the handler of an operation sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from dxpass.execute.engine.lanes import Array, padded
from dxpass.execute.resources.views import Descriptors
from dxpass.ir.diagnostics import Diagnostic, DxpassError, diagnose
from dxpass.ir.instructions import Instruction

if TYPE_CHECKING:
    from dxpass.execute.engine.variables import Variables

# Called with the Threads, then the operands after the opcode. See `handlers.py`.
Handler = Callable[..., Any]
T = TypeVar("T")


def lanewise(function: Callable[..., Any]) -> Handler:
    """The handler of an operation that depends on nothing but its operands."""
    return lambda threads, *operands: function(*operands)


class Launch(NamedTuple):
    """What all threads of a dispatch share.

    `group_lanes` is the threads of a group, padded to whole waves if the shader can tell.
    `warnings` keeps the first for each instruction.
    """

    groups: tuple[int, ...]
    group_shape: tuple[int, ...]
    group_lanes: int
    wave_size: int
    square_quads: bool
    native_16bit: bool
    descriptors: Descriptors
    warnings: dict[Instruction, Diagnostic]


class Threads:
    """Whole groups, one after another, each in the order of `SV_GroupIndex`.

    `inst` is the instruction that is running, and `mask` says which threads run it.
    """

    inst: Instruction
    variables: Variables

    def __init__(self, launch: Launch, first_group: int, group_count: int) -> None:
        self.launch = launch
        self.first_group = first_group
        self.group_count = group_count
        self.count = group_count * launch.group_lanes
        self.group, self.index_in_group = np.divmod(np.arange(self.count), launch.group_lanes)
        self.exists: Array = self.index_in_group < np.prod(launch.group_shape)
        self.population = np.count_nonzero(self.exists)
        self.mask = self.exists

    @cached_property
    def id_in_group(self) -> tuple[Array, ...]:
        ids = _coordinates(np.arange(self.launch.group_lanes), self.launch.group_shape)
        return tuple(np.tile(axis, self.group_count) for axis in ids)

    @cached_property
    def group_id(self) -> tuple[Array, ...]:
        ids = _coordinates(self.first_group + np.arange(self.group_count), self.launch.groups)
        return tuple(np.repeat(axis, self.launch.group_lanes) for axis in ids)

    @cached_property
    def lane_in_wave(self) -> Array:
        return self.index_in_group % self.launch.wave_size

    @cached_property
    def first_in_wave(self) -> Array:
        return np.arange(self.count) - self.lane_in_wave

    def spread(self, value: Array) -> Array:
        """With one entry for each thread, even if the value is uniform."""
        return np.broadcast_to(value, (self.count, *value.shape[1:]))

    def by_wave(self, value: Array) -> Array:
        """With the first axis split into waves and their lanes."""
        return self.spread(value).reshape(-1, self.launch.wave_size, *value.shape[1:])

    def by_group(self, value: Array) -> Array:
        return self.spread(value).reshape(self.group_count, -1, *value.shape[1:])

    def active(self, condition: Array) -> Array:
        """A condition for each thread or for each of its lanes, false in idle threads."""
        return np.asarray(padded(self.mask, condition.ndim) & condition)

    def each(self, value: Array) -> Iterator[int]:
        """The distinct values of an integer. Meanwhile `mask` has the threads with that value."""
        if len(value) == 1 or (value == value[0]).all():
            yield int(value[0])
            return
        mask = self.mask
        for distinct in np.unique(value[mask]):
            self.mask = mask & (value == distinct)
            yield int(distinct)
        self.mask = mask

    def constant(self, value: Array, what: str) -> int:
        """An operand that must be the same in every thread."""
        values = value if len(value) == 1 else value[self.mask]
        if len(values) > 1 and (values != values[0]).any():
            raise self.error(f"{what} must be the same in every thread")
        return int(values[0])

    def choice(self, code: Array, choices: Sequence[T], what: str) -> T:
        """What a constant operand selects."""
        index = self.constant(code, f"the {what}")
        if index >= len(choices):
            raise self.error(f"there is no {what} {index}")
        return choices[index]

    def name(self, thread: int) -> str:
        own = ", ".join(str(axis[thread]) for axis in self.id_in_group)
        group = ", ".join(str(axis[thread]) for axis in self.group_id)
        return f"thread ({own}) of group ({group})"

    def first(self, condition: Array) -> int | None:
        """The first running thread in which a condition holds for any lane."""
        if not condition.any():
            return None
        found = self.active(condition).reshape(self.count, -1).any(axis=1)
        return int(found.argmax()) if found.any() else None

    def error(self, message: str, thread: int | None = None) -> DxpassError:
        """An exception to raise. It names the instruction and a thread that runs it."""
        return DxpassError([self._diagnostic("error", message, thread)])

    def forbid(self, condition: Array, message: str) -> None:
        if (thread := self.first(condition)) is not None:
            raise self.error(message, thread)

    def warn(self, message: str, thread: int) -> None:
        if self.inst not in self.launch.warnings:
            self.launch.warnings[self.inst] = self._diagnostic("warning", message, thread)

    def _diagnostic(self, severity: str, message: str, thread: int | None) -> Diagnostic:
        name = self.name(int(self.mask.argmax()) if thread is None else thread)
        return diagnose(severity, self.inst, f"in {name}: {message}")


def _coordinates(index: Array, shape: tuple[int, ...]) -> list[Array]:
    width, height, _ = shape
    axes = index % width, index // width % height, index // (width * height)
    return [axis.astype(np.uint32) for axis in axes]
