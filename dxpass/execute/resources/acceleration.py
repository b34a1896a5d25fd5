"""Acceleration structures: the geometry that rays are traced against."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from dxpass.execute.engine.lanes import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

T = TypeVar("T")
IDENTITY = np.eye(3, 4, dtype=np.float32)
# In the order of their bits in Direct3D's instance flags.
INSTANCE_FLAGS = (
    "TriangleCullDisable",
    "TriangleFrontCounterclockwise",
    "ForceOpaque",
    "ForceNonOpaque",
)
MAX_INSTANCE_ID = (1 << 24) - 1


class Geometry:
    """Triangles, as an array of shape `(n, 3, 3)`, or boxes, as one of shape `(n, 2, 3)`.

    A triangle is three vertices; for an indexed mesh, pass `vertices[indices]`. A box is its lowest
    and highest corner, and bounds a procedural primitive. One whose first x is NaN is inactive.
    """

    def __init__(self, primitives: ArrayLike, *, opaque: bool = True) -> None:
        self.primitives = np.array(primitives, np.float32)
        self.opaque = opaque
        if self.primitives.shape[1:] not in ((3, 3), (2, 3)):
            raise ValueError(
                "expected triangles of shape (n, 3, 3) or boxes of shape (n, 2, 3), "
                f"not {self.primitives.shape}"
            )

    @property
    def is_procedural(self) -> bool:
        """Whether it holds boxes."""
        return bool(self.primitives.shape[1] == 2)


class Instance:
    """A bottom-level structure's geometries, placed in the world.

    `transform` is the 3x4 matrix from object space to world space. `contribution` is added to the
    index of the hit group. `flags` are among `TriangleCullDisable`,
    `TriangleFrontCounterclockwise`, `ForceOpaque` and `ForceNonOpaque`.
    """

    def __init__(
        self,
        geometries: Iterable[Geometry],
        *,
        transform: ArrayLike = IDENTITY,
        id: int = 0,
        mask: int = 0xFF,
        contribution: int = 0,
        flags: Iterable[str] = (),
    ) -> None:
        self.geometries = _all_of(Geometry, geometries)
        self.transform = np.array(transform, np.float32)
        self.id, self.mask, self.contribution = id, mask, contribution
        self.flags = frozenset([flags] if isinstance(flags, str) else flags)
        if len({geometry.is_procedural for geometry in self.geometries}) > 1:
            raise ValueError("an instance holds triangles or boxes, but not both")
        if self.transform.shape != (3, 4):
            raise ValueError(f"a transform has the shape (3, 4), not {self.transform.shape}")
        if unknown := sorted(self.flags.difference(INSTANCE_FLAGS)):
            raise ValueError(f"{unknown[0]!r} is not one of {', '.join(INSTANCE_FLAGS)}")
        if {"ForceOpaque", "ForceNonOpaque"} <= self.flags:
            raise ValueError("ForceOpaque and ForceNonOpaque exclude each other")
        if not (0 <= id <= MAX_INSTANCE_ID and 0 <= contribution <= MAX_INSTANCE_ID):
            raise ValueError(f"an id and a contribution must be from 0 to {MAX_INSTANCE_ID}")
        if not 0 <= mask <= 0xFF:
            raise ValueError("a mask must be from 0 to 255")


class AccelerationStructure:
    """A top-level acceleration structure, to bind as a `RaytracingAccelerationStructure`."""

    def __init__(self, instances: Iterable[Instance]) -> None:
        self.instances = _all_of(Instance, instances)


def transformed(matrix: Array, vectors: Array, *, as_points: bool) -> Array:
    """Rows of three numbers by a 3x4 matrix, rounded once. Only points are translated."""
    wide = vectors.astype(np.float64)
    moved = sum(wide[..., axis, None] * matrix[:, axis] for axis in range(3))
    return np.asarray(moved + matrix[:, 3] if as_points else moved, np.float32)


def inverted(matrix: Array) -> Array | None:
    """None for a 3x4 matrix that flattens space, whose instance no ray can hit."""
    linear = matrix[:, :3].astype(np.float64)
    if not np.isfinite(matrix).all() or np.linalg.det(linear) == 0:
        return None
    inverse = np.linalg.inv(linear)
    # Adding zero turns -0 into 0.
    return np.asarray(np.column_stack([inverse, -inverse @ matrix[:, 3]]) + 0.0, np.float32)


def _all_of(kind: type[T], given: Iterable[T]) -> Sequence[T]:
    items = tuple(given)
    for item in items:
        if not isinstance(item, kind):
            raise TypeError(f"expected a list of {kind.__name__}, not of {type(item).__name__}")
    return items
