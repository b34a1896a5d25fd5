"""One thread's values, as Python's numbers and as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from dxpass.execute.engine.lanes import Lanes, signed


def of_lane(value: Lanes, lane: int) -> Any:
    """A NumPy scalar, or a tuple of them for a vector or struct. Integers are signed, as in IR."""
    if isinstance(value, tuple):
        return tuple(of_lane(member, lane) for member in value)
    own = (signed(value) if value.dtype.kind == "u" else value)[lane if len(value) > 1 else 0]
    return tuple(own.reshape(-1)) if own.ndim else own


def spelled(value: Any) -> str:
    """A float has the fewest digits that tell it from its neighbours in its own type."""
    if isinstance(value, tuple):
        return f"({', '.join(map(spelled, value))})"
    return str(value).lower() if isinstance(value, bool | np.bool_) else str(value)
