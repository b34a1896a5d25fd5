"""Makes each buffer, texture, sampler and scene when a shader first takes a handle to it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dxpass.behavior.demands import Demand
from dxpass.behavior.memory import Contents, GeneratedMemory, Writes
from dxpass.behavior.numbers import draw
from dxpass.behavior.scenes import new_scene
from dxpass.behavior.trial import Run
from dxpass.dxil.enums import ComponentType, ResourceClass, ResourceKind
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.operations.families import CUBES
from dxpass.execute.engine.lanes import DType
from dxpass.execute.engine.memory import Memory
from dxpass.execute.resources.texels import CUBE_FACES, SHAPES, level_sizes
from dxpass.execute.resources.views import (
    ADDRESS_MODES,
    Bindable,
    Descriptor,
    Descriptors,
    Sampler,
    Slot,
    View,
)
from dxpass.execute.stages.registers import component_dtype
from dxpass.ir.types import scalar_bits

MAX_RESOURCES = 2048
# Stands for the element of an index that is outside its array.
STRAY = -1
_BUFFER_BYTES, _BUFFER_ELEMENTS, _MAX_BUFFER_BYTES = 1 << 20, 4096, 4 << 20
_CONSTANT_BYTES = 1 << 16
_MIP_LEVELS, _SAMPLES = 4, 4
# A prime number of values repeats through a texture without lining up with its rows.
_DISTINCT_TEXELS = 1021
# By the number of coordinates. They are large enough for a thread's ID.
_WRITABLE_EXTENTS = {1: (4096, 1, 1), 2: (512, 128, 1), 3: (128, 32, 16)}
_COMPARISONS = ("Less", "LessEqual", "Greater", "GreaterEqual")


class Identity(NamedTuple):
    """Names one resource in both shaders. One place in a heap is a resource for each `shape`."""

    label: str
    element: int | None
    shape: str

    def __str__(self) -> str:
        index = "" if self.element is None else f"[{self.element}]"
        return f"{'the counter of ' * (self.shape == 'counter')}{self.label}{index}"


class Written(NamedTuple):
    view: View
    resource: Resource
    contents: Contents
    writes: Writes


class Needs(NamedTuple):
    """Of the first shader. One that asks for sizes may loop over them, so it gets small ones."""

    has_small_resources: bool
    texels: Demand
    wide_atomics: Collection[Resource | None]


class GeneratedDescriptors(Descriptors):
    """`labels` names each resource of the table, by its class and id, as the other shader does."""

    def __init__(
        self,
        declared: list[Resource],
        labels: Mapping[tuple[ResourceClass, int], str],
        run: Run,
        needs: Needs,
    ) -> None:
        super().__init__({}, declared)
        self.written: dict[Identity, Written] = {}
        self._labels, self._run, self._needs = labels, run, needs
        self._identities: dict[Slot, Identity] = {}
        self._slots: dict[Identity, Slot] = {}

    def handle(self, descriptor: Descriptor) -> int:
        slot, resource, _ = descriptor
        if resource is None:
            return super().handle(descriptor)
        identity = self._identity(slot, resource)
        if identity not in self._slots:
            if len(self._slots) == MAX_RESOURCES:
                raise self._run.threads.error(f"it uses over {MAX_RESOURCES} resources")
            while slot in self.bindings:
                slot = slot.after(1 << 32)
            self._slots[identity], self._identities[slot] = slot, identity
            self.bindings[slot] = self._new(identity, resource)
        return super().handle(Descriptor(self._slots[identity], resource))

    def stray(self, resource: Resource) -> int:
        """A handle for the threads whose index is outside this array."""
        return self.handle(Descriptor(Slot.first_of(resource).after(STRAY), resource))

    def _identity(self, slot: Slot, resource: Resource) -> Identity:
        kind = resource.kind
        is_plain = kind.is_raw_or_structured or kind in (ResourceKind.CBuffer, ResourceKind.TBuffer)
        shape = f"{resource.resource_class.name} {'bytes' if is_plain else kind.name}"
        if resource.node is not None:
            element = slot.number - Slot.first_of(resource).number
            label = self._labels[resource.resource_class, resource.id]
            return Identity(label, None if resource.size == 1 and not element else element, shape)
        if slot.space is None:
            return Identity(str(slot).partition("[")[0], slot.number & 0xFFFFFFFF, shape)
        return self._identities[slot]._replace(shape=shape)

    def _new(self, identity: Identity, resource: Resource) -> Bindable:
        trial, kind = self._run.trial, resource.kind
        key: object = identity
        if resource in self._needs.wide_atomics:
            resource = resource._replace(atomic64=True)
        if identity.element == STRAY:
            key = identity, self._run.choices.undefined
        if kind is ResourceKind.Sampler:
            return trial.input(key, _new_sampler)
        if kind is ResourceKind.RTAccelerationStructure:
            return trial.input(key, new_scene)
        if kind.is_texture and not resource.is_uav:
            return trial.input(key, lambda random: self._texture(random, identity, resource))
        form, contents = trial.input(key, lambda random: self._blank(random, identity, resource))
        view = View(**vars(form))
        self._attach(view, identity, resource, contents)
        if resource.is_uav and kind.is_raw_or_structured:
            counter = View(view.name, view.memory, np.dtype(np.uint32))
            identity = identity._replace(shape="counter")
            self._attach(counter, identity, resource, trial.input(identity, self._counter))
            view.counter = counter.memory
        return view

    def _attach(self, view: View, key: Identity, resource: Resource, contents: Contents) -> None:
        writes, races = Writes() if resource.is_uav else None, self._run.choices.races
        view.memory = GeneratedMemory(contents, writes, self._run, (races or {}).get(key))
        if writes is not None and key.element != STRAY:
            self.written[key] = Written(view, resource, contents, writes)

    def _counter(self, random: Generator) -> Contents:
        """There is room for each thread to consume an element, or to append one."""
        count = random.integers(130, 160, 1).astype(np.uint32)
        return Contents(4, random, self._run.trial.style).preset(0, count)

    def _blank(
        self, random: Generator, identity: Identity, resource: Resource
    ) -> tuple[View, Contents]:
        """A view without memory, and contents that are made as they are loaded."""
        view, kind = _new_view(identity, resource), resource.kind
        unit = resource.stride or view.dtype.itemsize * view.channels
        if kind in SHAPES and kind is not ResourceKind.TypedBuffer:
            is_small = self._needs.has_small_resources or kind.is_feedback
            large = _WRITABLE_EXTENTS[sum(SHAPES[kind])]
            view.extent = _small_extent(random, kind) if is_small else large
            view.mip_levels = _MIP_LEVELS if kind.is_feedback else 1
            size = _texel_count(view, kind) * unit
        elif kind in (ResourceKind.CBuffer, ResourceKind.TBuffer):
            size = max(_CONSTANT_BYTES, resource.byte_size)
        elif self._needs.has_small_resources:
            size = int(random.integers(200, 300)) * (16 if kind is ResourceKind.RawBuffer else unit)
        else:
            size = max(_BUFFER_BYTES, _BUFFER_ELEMENTS * unit)
        contents = Contents(min(size, _MAX_BUFFER_BYTES), random, self._run.trial.style)
        if kind.is_feedback:
            contents.preset(0, np.full(size, 0x7F, np.uint8))
        for offset, byte in self._run.trial.fixed.get(identity.label, {}).items():
            contents.preset(offset, np.array([byte], np.uint8))
        return view, contents

    def _texture(self, random: Generator, identity: Identity, resource: Resource) -> View:
        """Sampling reads a texture's memory directly, so all of it is made at once."""
        view, kind = _new_view(identity, resource), resource.kind
        view.extent = _small_extent(random, kind)
        view.mip_levels = 1 if kind.is_multisampled else _MIP_LEVELS
        count = _texel_count(view, kind) * view.channels
        style, demand = self._run.trial.style, self._needs.texels
        values = draw(random, style, demand, view.dtype, min(count, _DISTINCT_TEXELS))
        view.memory = Memory(np.resize(values, count).view(np.uint8))
        return view


def _new_view(identity: Identity, resource: Resource) -> View:
    samples = (resource.sample_count or _SAMPLES) if resource.kind.is_multisampled else 1
    dtype, channels = _format(resource)
    memory = Memory(np.zeros(0, np.uint8))
    return View(str(identity), memory, dtype, channels, samples=min(samples, 16))


def _format(resource: Resource) -> tuple[DType, int]:
    if resource.kind.is_feedback:
        return np.dtype(np.uint8), 1
    if not resource.kind.is_typed:
        return np.dtype(np.uint32), 1
    dtype = component_dtype(resource.component)
    dtype = np.dtype(np.uint32) if dtype is None else dtype
    channels, element = resource.component_count or 4, resource.element_type
    is_wide = resource.atomic64 or (element is not None and scalar_bits(element.scalar) == 64)
    if is_wide and resource.component in (ComponentType.U32, ComponentType.I32):
        # A 64-bit element is declared as words.
        return dtype, 2 if resource.atomic64 else min(4, 2 * channels)
    return (np.dtype(np.uint64) if dtype.itemsize == 8 else dtype), min(4, channels)


def _small_extent(random: Generator, kind: ResourceKind) -> tuple[int, int, int]:
    """No two axes are alike, so that mixing them up shows."""
    width, height, depth = (int(random.integers(low, low + 6)) for low in (26, 18, 12))
    if random.random() < 0.25 and kind is ResourceKind.Texture2D:
        width, height = 5 * width, 6 * height
    if kind in CUBES:
        return depth, depth, CUBE_FACES * (1 if kind is ResourceKind.TextureCube else 3)
    coordinates = sum(SHAPES[kind])
    return width, height if coordinates > 1 else 1, depth if coordinates > 2 else 1


def _texel_count(view: View, kind: ResourceKind) -> int:
    assert view.extent is not None
    sizes = level_sizes(view.extent, view.mip_levels, SHAPES[kind][0])
    return int(sizes.prod(axis=1).sum()) * view.samples


def _new_sampler(random: Generator) -> Sampler:
    """Mostly one that blends and repeats, with which every change of a coordinate shows."""
    filter = "Linear" if random.random() < 0.8 else "Nearest"
    address = ADDRESS_MODES[random.integers(len(ADDRESS_MODES))]
    return Sampler(
        filter,
        filter,
        filter,
        "Repeat" if random.random() < 0.6 else address,
        border=tuple(random.random(4).tolist()),
        lod_bias=float(random.choice([0, 0.25, -1.5, -3])),
        comparison=_COMPARISONS[random.integers(len(_COMPARISONS))],
    )
