"""Turns the model's values into JSON's types."""

import math
from enum import Enum
from typing import Any

from dxpass.dxil.mangling import unmangled
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function

Data = dict[str, Any]


def plain(value: Any) -> Any:
    """A named tuple becomes an object, without the metadata that it was read from."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Function):
        return unmangled(value.name)
    if hasattr(value, "_asdict"):
        fields = value._asdict().items()
        return {name: plain(field) for name, field in fields if not isinstance(field, MDNode)}
    if isinstance(value, tuple):
        return list(map(plain, value))
    # JSON has no infinity and no NaN.
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
