"""Between directions and the faces of a cube map."""

from __future__ import annotations

import numpy as np

from dxpass.execute.engine.lanes import Array, stacked

_X, _Y, _Z = np.eye(3)
# For each face: the directions in which u and v grow, and the one that it looks in.
_BASES = np.array(
    [
        *([-_Z, -_Y, _X], [_Z, -_Y, -_X]),
        *([_X, _Z, _Y], [_X, -_Z, -_Y]),
        *([_X, -_Y, _Z], [-_X, -_Y, -_Z]),
    ]
)


def face_of(direction: Array) -> Array:
    """On a tie, z comes before y and y before x."""
    axis = 2 - np.abs(direction[:, ::-1]).argmax(axis=1)
    return np.asarray(2 * axis + (np.take_along_axis(direction, axis[:, None], axis=1)[:, 0] < 0))


def project(direction: Array, face: Array) -> list[Array]:
    """Where a direction meets a face's plane: u and v, from 0 to 1 on the face."""
    u, v, depth = (_BASES[face] * direction[:, None, :]).sum(axis=2).T
    return [(u / depth + 1) / 2, (v / depth + 1) / 2]


def fold(x: Array, y: Array, face: Array, size: Array) -> list[Array]:
    """A texel's x, y and face, moved to the neighbouring face if it is past an edge."""
    on_plane = stacked((2 * x + 1) / size - 1, (2 * y + 1) / size - 1, np.ones(1))
    direction = (_BASES[face] * on_plane[:, :, None]).sum(axis=1)
    face = face_of(direction)
    texel = [np.floor(at * size).clip(0, size - 1) for at in project(direction, face)]
    return [*[at.astype(np.int64) for at in texel], face]
