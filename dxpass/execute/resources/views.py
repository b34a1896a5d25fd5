"""What a shader's registers and heaps are bound to."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.execute.engine.lanes import Array, DType
from dxpass.execute.engine.memory import Combine, Memory
from dxpass.execute.resources.acceleration import AccelerationStructure
from dxpass.ir.instructions import Instruction

TILE_BYTES = 64 << 10
MAX_ANISOTROPY = 16
MAX_MIP_LEVELS = 17
FILTERS = ("Nearest", "Linear")
ADDRESS_MODES = ("Clamp", "Repeat", "Mirror", "Border", "MirrorOnce")
REDUCTIONS = ("Average", "Minimum", "Maximum")
COMPARISONS: dict[str, Combine] = {
    "Never": lambda reference, texel: np.zeros_like(reference < texel),
    "Less": np.less,
    "Equal": np.equal,
    "LessEqual": np.less_equal,
    "Greater": np.greater,
    "NotEqual": np.not_equal,
    "GreaterEqual": np.greater_equal,
    "Always": lambda reference, texel: np.ones_like(reference < texel),
}


@dataclass(eq=False)
class View:
    """A buffer or texture. `dtype` and `channels` are the format, for typed access.

    `extent` is a texture's width, height, and depth or layers; its mip levels follow one another.
    The `samples` of a texel lie together.
    `mapped_bytes` is how much of a reserved resource has memory behind it.
    """

    name: str
    memory: Memory
    dtype: DType
    channels: int = 1
    extent: tuple[int, int, int] | None = None
    mip_levels: int = 1
    samples: int = 1
    mapped_bytes: int | None = None
    counter: Memory | None = None

    def __post_init__(self) -> None:
        if min(self.channels, self.samples) < 1 or not 1 <= self.mip_levels <= MAX_MIP_LEVELS:
            raise ValueError(
                f"a view has at least one channel and sample, and 1 to {MAX_MIP_LEVELS} mip levels"
            )
        if self.extent is not None and (len(self.extent) != 3 or min(self.extent) < 0):
            raise ValueError("an extent is a width, a height, and a depth or number of layers")

    @classmethod
    def of(cls, array: Array, *, name: str = "a view", count: int = 0, **layout: Any) -> View:
        """A view of a copy of the array, whose counter starts at `count`. `layout` sets fields."""
        data = array.astype(array.dtype.newbyteorder("="), order="C").reshape(-1)
        return cls(
            name, Memory(data.view(np.uint8)), data.dtype, counter=new_counter(count), **layout
        )

    @property
    def array(self) -> Array:
        """Its contents, along one axis."""
        return self.memory.data.view(self.dtype)

    @property
    def count(self) -> int:
        """The value of its counter; 0 if it has none."""
        return int(self.counter.data.view(np.uint32)[0]) if self.counter else 0

    @property
    def size(self) -> int:
        return len(self.memory.data)

    def is_mapped(self, offsets: Array) -> Array:
        return np.ones(1, bool) if self.mapped_bytes is None else offsets < self.mapped_bytes

    def reaches(self, offsets: Array, size: int) -> Array:
        """Where an access of `size` bytes finds memory."""
        inside = self.memory.holds(offsets, size)
        return inside if self.mapped_bytes is None else inside & self.is_mapped(offsets)


def new_counter(count: int = 0) -> Memory:
    return Memory(np.array([count], np.uint32).view(np.uint8))


@dataclass(frozen=True)
class Sampler:
    """The words are those of FILTERS, ADDRESS_MODES, COMPARISONS and REDUCTIONS.

    `address` is one mode for all axes, or one for each. A `max_anisotropy` above 1 makes the
    filter anisotropic.
    """

    min_filter: str = "Linear"
    mag_filter: str = "Linear"
    mip_filter: str = "Nearest"
    address: str | tuple[str, ...] = "Clamp"
    border: tuple[float, ...] = (0, 0, 0, 0)
    min_lod: float = 0.0
    max_lod: float = math.inf
    lod_bias: float = 0.0
    comparison: str = "Never"
    reduction: str = "Average"
    max_anisotropy: int = 1

    @property
    def addresses(self) -> tuple[str, ...]:
        """The mode of each of three axes. Those that `address` leaves out are clamped."""
        if isinstance(self.address, str):
            return (self.address,) * 3
        return (*self.address, "Clamp", "Clamp", "Clamp")[:3]

    def without_filtering(self) -> Sampler:
        """The sampler that addresses alike and reads the one nearest texel."""
        return replace(
            self, min_filter="Nearest", mag_filter="Nearest", mip_filter="Nearest", max_anisotropy=1
        )

    def __post_init__(self) -> None:
        for word, choices in (
            *[(word, FILTERS) for word in (self.min_filter, self.mag_filter, self.mip_filter)],
            *[(word, ADDRESS_MODES) for word in self.addresses],
            (self.reduction, REDUCTIONS),
            (self.comparison, tuple(COMPARISONS)),
        ):
            if word not in choices:
                raise ValueError(f"{word!r} is not one of {', '.join(choices)}")
        if not 1 <= self.max_anisotropy <= MAX_ANISOTROPY:
            raise ValueError(f"max_anisotropy must be from 1 to {MAX_ANISOTROPY}")
        if len(self.border) != 4:
            raise ValueError("a border colour has four components")


class Slot(NamedTuple):
    """A register; with a `space` of None, a place in the resource or sampler heap."""

    resource_class: ResourceClass
    space: int | None
    number: int

    @classmethod
    def in_heap(cls, index: int, *, sampler: bool) -> Slot:
        return cls(ResourceClass.Sampler if sampler else ResourceClass.SRV, None, index)

    @classmethod
    def first_of(cls, resource: Resource) -> Slot:
        """A resource that a library leaves without a register gets a negative space to itself."""
        if resource.lower_bound == UNBOUNDED:
            return cls(resource.resource_class, ~resource.id, 0)
        return cls(resource.resource_class, resource.space, resource.lower_bound)

    def after(self, offset: int) -> Slot:
        return self._replace(number=self.number + offset)

    def __str__(self) -> str:
        if self.space is None:
            heap = "Sampler" if self.resource_class is ResourceClass.Sampler else "Resource"
            return f"{heap}DescriptorHeap[{self.number}]"
        if self.space < 0:
            return f"{self.resource_class.letter}?"
        space = f":space{self.space}" if self.space else ""
        return f"{self.resource_class.letter}{self.number}{space}"


Bindable = View | Sampler | AccelerationStructure
Bindings = dict[Slot, Bindable]


class Descriptor(NamedTuple):
    """What a handle stands for: a slot, and what the shader takes it to be.

    `unmarked` is the instruction that chose the slot, if it did so by an index that may vary and
    that lacks NonUniformResourceIndex.
    """

    slot: Slot
    resource: Resource | None
    unmarked: Instruction | None = None

    @property
    def label(self) -> str:
        name = self.resource and self.resource.name
        return f"{self.slot} ('{name}')" if name else str(self.slot)


class Bound(NamedTuple):
    """A handle, as the handler of an operation gets it."""

    view: View
    resource: Resource


@dataclass
class Descriptors:
    """A handle's value is an index into `known`. Zero is the undefined handle.

    `declared` is the shader's resource table. `has_unmarked` says whether any in `known` is.
    """

    bindings: Bindings
    declared: list[Resource]
    known: list[Descriptor | None] = field(default_factory=lambda: [None])
    has_unmarked: bool = False
    _handles: dict[Descriptor, int] = field(default_factory=dict)

    @cached_property
    def by_id(self) -> dict[tuple[int, int], Resource]:
        """By class and ID."""
        return {(each.resource_class, each.id): each for each in reversed(self.declared)}

    @cached_property
    def by_binding(self) -> dict[tuple[int, ...], Resource]:
        """By the first and last register, the space and the class."""
        return {
            (each.lower_bound, each.upper_bound, each.space, each.resource_class): each
            for each in reversed(self.declared)
        }

    def handle(self, descriptor: Descriptor) -> int:
        if descriptor not in self._handles:
            self._handles[descriptor] = len(self.known)
            self.known.append(descriptor)
            self.has_unmarked |= descriptor.unmarked is not None
        return self._handles[descriptor]
