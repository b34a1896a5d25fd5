"""What the search knows about one way of making a module smaller."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from dxpass.ir.module import Module


class Reduction(NamedTuple):
    """`targets` lists what could go, in an order that is the same for a clone of the module.

    `apply` takes any run of those targets out, and leaves the IR well formed.
    """

    name: str
    targets: Callable[[Module], Sequence[Any]]
    apply: Callable[[Module, Sequence[Any]], None]
