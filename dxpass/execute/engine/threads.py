"""The threads that run together, as the handler of an operation sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from dxpass.execute.engine.lanes import Array, padded
from dxpass.execute.engine.warning_log import Hazard, WarningLog
from dxpass.execute.resources.views import Descriptors
from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.ir.instructions import Instruction

if TYPE_CHECKING:
    from dxpass.execute.engine.resource_races import ResourceRaces
    from dxpass.execute.engine.variables import Variables

# Called with the Threads, then the operands after the opcode. See `handlers.py`.
Handler = Callable[..., Any]
T = TypeVar("T")


def lanewise(function: Callable[..., Any]) -> Handler:
    """The handler of an operation that depends on nothing but its operands."""
    return lambda threads, *operands: function(*operands)


class Launch(NamedTuple):
    """What all threads of a run share.

    A group has `group_size` threads and takes `group_lanes` lanes: it is padded to whole waves if
    the shader can tell. In a stage that has no groups, each wave counts as one.
    `races` is None if nobody looks for them.
    """

    group_size: int
    group_lanes: int
    wave_size: int
    native_16bit: bool
    descriptors: Descriptors
    has_groups: bool
    warnings: WarningLog
    races: ResourceRaces | None


class Roster(NamedTuple):
    """Who the lanes of a batch are.

    `name` describes one for a message. `ids` gives up to three numbers for each of some lanes, by
    which a trace picks its thread. Where a lane carries on a thread of another batch, as the
    shaders of one ray do, `numbers` tells which.
    """

    name: Callable[[int], str]
    ids: Callable[[Array], Sequence[Array]]
    numbers: Callable[[], Array] | None = None

    @classmethod
    def counting(cls, noun: str, first: int) -> Roster:
        return cls(lambda lane: f"{noun} {first + lane}", lambda lanes: [first + lanes])

    @classmethod
    def of_pixels(cls, x: Array, y: Array) -> Roster:
        return cls(lambda lane: f"pixel ({x[lane]}, {y[lane]})", lambda at: [x[at], y[at]])


class Threads:
    """Whole groups, one after another. Each four lanes in a row are a quad.

    `inst` is the instruction that is running. These have a flag for each lane:

    - `exists`: the lane is a thread, not padding.
    - `mask`: the thread runs `inst`.
    - `helper`: the thread runs only so that its quad has derivatives. None if no thread does.
    - `ended`: the thread stopped before its entry point returned. None if no thread did.
    """

    inst: Instruction
    variables: Variables

    def __init__(self, launch: Launch, exists: Array, roster: Roster) -> None:
        self.launch = launch
        self.count = len(exists)
        self.group_count = self.count // launch.group_lanes
        self.exists = self.mask = exists
        self.helper: Array | None = None
        self.ended: Array | None = None
        self.population = np.count_nonzero(exists)
        self.steps = 0
        self.roster, self.name = roster, roster.name
        self._states: dict[type, Any] = {}

    def attach(self, *states: object) -> None:
        """Give handlers what the stage knows, such as thread IDs or inputs. See `state`."""
        self._states.update({type(state): state for state in states})

    def has(self, kind: type) -> bool:
        return kind in self._states

    def state(self, kind: type[T]) -> T:
        """The attached object of this class."""
        if kind not in self._states:
            raise self.error("this operation has no meaning in this shader stage")
        found: T = self._states[kind]
        return found

    def own(self, kind: type[T]) -> T:
        """State that an operation keeps for these threads. `kind()` makes it on first use."""
        if kind not in self._states:
            self.attach(kind())
        return self.state(kind)

    def end(self, lanes: Array) -> None:
        """Stop these of the running threads for good, even inside a callee."""
        lanes = self.mask & lanes
        if lanes.any():
            self.ended = lanes if self.ended is None else self.ended | lanes
            self.mask = self.mask & ~lanes

    def demote(self, lanes: Array) -> None:
        """Turn these of the running threads into helper lanes."""
        lanes = self.mask & lanes
        if lanes.any():
            self.helper = lanes if self.helper is None else self.helper | lanes

    @property
    def real(self) -> Array:
        """The running threads that are not helpers."""
        return self.mask if self.helper is None else self.mask & ~self.helper

    @cached_property
    def group(self) -> Array:
        return np.arange(self.count) // self.launch.group_lanes

    @cached_property
    def index_in_group(self) -> Array:
        """The lane's place in its group. It is `SV_GroupIndex` unless quads are 2x2."""
        return np.arange(self.count) % self.launch.group_lanes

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

    def pad(self, value: Array) -> Array:
        """A value for each thread that was asked for, with zeros for the lanes after them."""
        missing = self.count - len(value)
        if len(value) == 1 or not missing:
            return value
        return np.concatenate([value, np.zeros((missing, *value.shape[1:]), value.dtype)])

    def first(self, condition: Array) -> int | None:
        """The first running thread in which a condition holds for any lane.

        Helpers do not count. Their inputs lie outside the primitive, so their indices may stray.
        """
        if not condition.any():
            return None
        holds = padded(self.real, condition.ndim) & condition
        found = holds.reshape(self.count, -1).any(axis=1)
        return int(found.argmax()) if found.any() else None

    def error(self, message: str, thread: int | None = None, code: str = "") -> DxpassError:
        """An exception to raise. It names the instruction and a thread that runs it.

        The warnings so far follow the error, as they may tell its cause.
        """
        log, name = (
            self.launch.warnings,
            self.name(int(self.mask.argmax()) if thread is None else thread),
        )
        error = log.at("error", self.inst, f"in {name}: {message}")
        if error.source:
            error = error._replace(notes=(*error.notes, f"the instruction is {self.inst!r}"))
        return DxpassError([error._replace(code=code), *log.merged()])

    def forbid(self, condition: Array, message: str) -> None:
        if (thread := self.first(condition)) is not None:
            raise self.error(message, thread)

    def warn(self, hazard: Hazard, message: str, thread: int, *related: Diagnostic) -> None:
        self.launch.warnings.add(self.inst, hazard, f"in {self.name(thread)}: {message}", *related)
