"""Where a type's scalars lie: at source offsets, which pointers count in, and at target offsets."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from math import gcd

from dxpass.dxil.clang.buffer_layout import padding_fields
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, TRUE
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.layout import DataLayout
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.types import (
    I1,
    I32,
    ArrayType,
    StructType,
    Type,
    VectorType,
    int_type,
    scalar_bits,
)
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.offsets import Offset

# A scalar's type, or None for padding; how far into it a place is; whether that is certain.
Hit = tuple[Type | None, int, bool]


def width_of(scalar: Type) -> int:
    """In bytes. Handles and pointers take four."""
    return (scalar_bits(scalar) + 7) // 8 or 4


class Shape:
    """A scalar, or padding if `type` is None. `same` means that both kinds of offset agree."""

    __slots__ = ("same", "size", "type", "weight")

    def __init__(self, type: Type | None, size: int, same: bool = True, weight: int = 1) -> None:
        """`weight` is how many shapes a search may have to visit."""
        if weight > MAX_EXPANSION:
            raise DxpassError(f"the type {str(type)[:80]} has too many nested members to lay out")
        self.weight = weight
        self.type = type
        self.size = size
        self.same = same

    def hits(self, place: int, period: int) -> set[Hit]:
        """What lies at `place`, and at every multiple of `period` from it."""
        if period >= self.size:
            place, period = place % period if period else place, 0
        if not period and not 0 <= place < self.size:
            return set()
        return self._hits(place % period if period else place, period)

    def _hits(self, place: int, period: int) -> set[Hit]:
        return {(self.type, place if self.type else 0, not period)}

    def cut(self, offset: Offset, size: int, *, whole: bool = False) -> Iterator[tuple[int, Type]]:
        """The scalars that `size` bytes overlap, with their distances from `offset`.

        Where the offset may reach different scalars, these are integers that fit them all, or
        with `whole`, one integer if some scalar has that size.
        """
        done, period = 0, offset.period
        while done < size:
            found = [
                (t, at, sure) for t, at, sure in self.hits(offset.constant + done, period) if t
            ]
            if not found:
                done += 1
                continue
            type, at, sure = found[0]
            widths = [width_of(t) - at for t, at, _ in found]
            if len(found) > 1 or not sure:
                step = size if whole and size in widths else min(size - done, *widths)
                type, at = int_type(8 * (step & -step)), 0
            yield done - at, type
            done += width_of(type) - at


class Repeat(Shape):
    """An array or vector. `stride` is between targets; sources are the element's size apart."""

    __slots__ = ("element", "stride")

    def __init__(self, type: Type, element: Shape, count: int, stride: int) -> None:
        same = element.same and stride == element.size
        super().__init__(type, element.size * count, same, element.weight)
        self.element = element
        self.stride = stride

    def _hits(self, place: int, period: int) -> set[Hit]:
        return self.element.hits(place, gcd(period, self.element.size))


class Member:
    """`index` is its field number; None for padding and for a value that is only wrapped in it."""

    __slots__ = ("index", "shape", "source", "target")

    def __init__(self, shape: Shape, source: int, target: int, index: int | None = None) -> None:
        self.shape = shape
        self.source = source
        self.target = target
        self.index = index


class Record(Shape):
    """A struct, or a value with the padding after it. The gaps between members become padding."""

    __slots__ = ("members", "starts")

    def __init__(self, type: Type, members: Iterable[Member], size: int) -> None:
        self.members: list[Member] = []
        end = 0
        same = True
        for member in members:
            if member.shape.size:
                self._pad(end, member.source)
                self.members.append(member)
                end = member.source + member.shape.size
                same = same and member.shape.same and member.source == member.target
        self._pad(end, size)
        self.starts = [member.source for member in self.members]
        super().__init__(type, size, same, sum(member.shape.weight for member in self.members))

    def _pad(self, start: int, end: int) -> None:
        if start < end:
            self.members.append(Member(Shape(None, end - start), start, start))

    def near(self, place: int, period: int) -> list[Member]:
        return self.members if period else [self.members[bisect_right(self.starts, place) - 1]]

    def _hits(self, place: int, period: int) -> set[Hit]:
        near = self.near(place, period)
        return {hit for member in near for hit in member.shape.hits(place - member.source, period)}


class Shapes:
    """Builds the shapes of variables, whose two offsets agree. Subclasses move the targets."""

    def __init__(self, layout: DataLayout) -> None:
        self.layout = layout
        self._known: dict[Type, Shape] = {}

    def of(self, type: Type) -> Shape:
        if type not in self._known:
            self._known[type] = self._build(type)
        return self._known[type]

    def target_stride(self, type: ArrayType | VectorType) -> int:
        return self.layout.size_of(type.element)

    def target_offsets(self, type: StructType) -> Iterable[int]:
        return self.layout.field_offsets(type)

    def _build(self, type: Type) -> Shape:
        size = self.layout.size_of(type)
        if isinstance(type, StructType):
            places = zip(type.fields, self.layout.field_offsets(type), self.target_offsets(type))
            padding = padding_fields(type, self.layout)
            members = [
                Member(self.of(field), source, target, index)
                for index, (field, source, target) in enumerate(places)
                if index not in padding
            ]
            return Record(type, members, size)
        if isinstance(type, ArrayType | VectorType):
            shape: Shape = Repeat(type, self.of(type.element), type.count, self.target_stride(type))
            if type.lanes and shape.size > size:
                # The lanes are single bits.
                shape = Shape(int_type(8 * size), size)
        else:
            scalar = I32 if type is I1 and size == 4 else type
            shape = Shape(scalar, width_of(scalar))
        return shape if shape.size >= size else Record(type, [Member(shape, 0, 0)], size)


class Spot:
    """One place that an offset may reach. Of several, the last whose `condition` holds is meant."""

    __slots__ = ("condition", "indices", "rest", "shape", "target")

    def __init__(self, shape: Shape, rest: Offset) -> None:
        self.shape = shape
        self.rest = rest
        self.target = rest
        self.indices: list[Offset] = []
        self.condition: Value | None = None


def locate(
    shape: Shape, offset: Offset, site: Builder, stop: Callable[[Shape, Offset], bool]
) -> list[Spot]:
    """Descend to scalars and padding, or to where `stop` says."""
    period = offset.period
    if period >= shape.size and period:
        offset, period = Offset(offset.constant % period), 0
    if not period and not 0 <= offset.constant < shape.size:
        return [Spot(Shape(None, 0), offset)]
    if stop(shape, offset) or not isinstance(shape, Repeat | Record):
        return [Spot(shape, offset)]
    if isinstance(shape, Repeat):
        index, rest = offset.divide(shape.element.size, site)
        spots = locate(shape.element, rest, site, stop)
        for spot in spots:
            spot.target += index * shape.stride
            spot.indices.insert(0, index)
        return spots
    spots = []
    for member in _reachable_members(shape, offset):
        inside = locate(member.shape, offset + -member.source, site, stop)
        reached = site.compare("uge", offset.value(site), member.source) if spots else None
        for spot in inside:
            spot.target += member.target
            spot.indices[:0] = [] if member.index is None else [Offset(member.index)]
            if reached is not None:
                spot.condition = (
                    site.binary("and", reached, spot.condition) if spot.condition else reached
                )
        spots += inside
    return spots


def _reachable_members(record: Record, offset: Offset) -> list[Member]:
    place, period = offset.constant, offset.period
    members = [m for m in record.near(place, period) if m.shape.hits(place - m.source, period)]
    # An array's index stays within the array, so it cannot lead to the padding beside it.
    return members if offset.chosen else [m for m in members if m.shape.type] or members


def choose(site: Builder, options: Iterable[tuple[Spot, Value]]) -> Value:
    """The value that goes with the spot that is meant."""
    (_, chosen), *others = options
    for spot, value in others:
        assert spot.condition is not None
        if value is not chosen:
            chosen = site.select(spot.condition, value, chosen)
    return chosen


def presence(site: Builder, spots: list[Spot]) -> Value | None:
    """Whether the spot that is meant is no padding; None if none of them is."""
    present = choose(site, [(spot, TRUE if spot.shape.type else FALSE) for spot in spots])
    return None if present is TRUE else present
