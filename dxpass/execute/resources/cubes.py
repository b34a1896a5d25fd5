"""Between directions and the faces of a cube map, which are +x, -x, +y, -y, +z and -z."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from dxpass.execute.engine.lanes import Array

_X, _Y, _Z = np.eye(3)
# For each face: the directions in which u and v grow, and the one that it looks in.
_BASES = np.array(
    [
        *([-_Z, -_Y, _X], [_Z, -_Y, -_X]),
        *([_X, _Z, _Y], [_X, -_Z, -_Y]),
        *([_X, -_Y, _Z], [-_X, -_Y, -_Z]),
    ]
)
# The same as an axis and a sign, so that an infinite component spoils only itself.
_AXES = np.abs(_BASES).argmax(axis=2).T
_SIGNS = _BASES.sum(axis=2).T.astype(np.float32)


def face_of(direction: Sequence[Array]) -> Array:
    """On a tie, z comes before y and y before x."""
    x, y, z = direction
    is_y = np.abs(y) >= np.abs(x)
    major = np.where(is_y, y, x)
    is_z = np.abs(z) >= np.abs(major)
    return np.asarray(np.where(is_z, 4, 2 * is_y) + (np.where(is_z, z, major) < 0))


def _on_face(vector: Sequence[Array], face: Array) -> list[Array]:
    """A vector's components along a face's u and v, and towards the face."""
    *components, face = np.broadcast_arrays(*vector, face)
    flat, lanes = np.concatenate(components), np.arange(len(face))
    return [
        flat.take(axes.take(face) * len(face) + lanes) * signs.take(face)
        for axes, signs in zip(_AXES, _SIGNS)
    ]


def project(direction: Sequence[Array], face: Array) -> list[Array]:
    """Where a direction meets a face's plane: u and v, from 0 to 1 on the face."""
    u, v, depth = _on_face(direction, face)
    return [(u / depth + 1) / 2, (v / depth + 1) / 2]


def project_slope(direction: Sequence[Array], slope: Sequence[Array], face: Array) -> list[Array]:
    """The derivative of `project`, given that of the direction."""
    *position, depth = _on_face(direction, face)
    *steps, depth_step = _on_face(slope, face)
    return [(step - at / depth * depth_step) / (2 * depth) for at, step in zip(position, steps)]


def fold(x: Array, y: Array, face: Array, size: Array) -> list[Array]:
    """A texel's x, y and face, moved to the neighbouring face if it is past an edge."""
    x, y, face, size = np.broadcast_arrays(x, y, face, size)
    folded = [x.copy(), y.copy(), face.copy()]
    past = np.flatnonzero((np.minimum(x, y) < 0) | (np.maximum(x, y) >= size))
    size, (along_u, along_v, towards) = size[past], _BASES[face[past]].transpose(1, 2, 0)
    u, v = [(2 * at[past] + 1) / size - 1 for at in (x, y)]
    direction = list(along_u * u + along_v * v + towards)
    folded[2][past] = neighbour = face_of(direction)
    for cells, at in zip(folded, project(direction, neighbour)):
        cells[past] = np.floor(at * size).clip(0, size - 1)
    return folded
