"""`!dx.targetTypes`: the five numbers that describe each of LinAlg's matrix types."""

from collections.abc import Iterable

from dxpass.ir.constants import Constant, int_value, undef
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import Module
from dxpass.ir.types import Type

_METADATA = "dx.targetTypes"
_NUMBERS = 5


def has_target_types(module: Module) -> bool:
    return _METADATA in module.named_metadata


def target_types(module: Module) -> dict[Type, list[int]]:
    """A malformed record is skipped, and of two for one type the first counts."""
    found: dict[Type, list[int]] = {}
    for node in module.named_metadata.get(_METADATA, ()):
        numbers = [min(n, 0xFFFFFFFF) for n in map(int_value, node.operands[1:]) if n is not None]
        is_whole = len(node.operands) - 1 == len(numbers) == _NUMBERS
        if is_whole and isinstance(sample := node.operands[0], Constant):
            found.setdefault(sample.type, numbers)
    return found


def add_target_type(module: Module, type: Type, numbers: Iterable[int]) -> None:
    records = module.named_metadata.get(_METADATA, ())
    module.set_metadata(_METADATA, [*records, md_tuple(undef(type), *numbers)])


def drop_target_types(module: Module) -> None:
    module.set_metadata(_METADATA, None)
