"""The records of `!dx.typeAnnotations` that describe functions."""

from __future__ import annotations

from dxpass.dxil.model.annotations import ANNOTATIONS, OF_FUNCTIONS
from dxpass.ir.constants import int_value
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.module import Function, Module
from dxpass.ir.types import PointerType, Type

_IN, _OUT, _INOUT = range(3)


def annotate_functions(module: Module) -> int:
    """Give each defined function that has no record one without semantics. Returns how many."""
    nodes = list(module.named_metadata.get(ANNOTATIONS, ()))
    lists = [n for n in nodes if n.operands and int_value(n.operands[0]) == OF_FUNCTIONS]
    pairs = [item for node in lists for item in node.operands[1:]]
    annotated = {item for item in pairs if isinstance(item, Function)}
    missing = [function for function in module.definitions() if function not in annotated]
    for function in missing:
        parameters = [_parameter(_direction(type)) for type in function.value_type.params]
        pairs += [function, md_tuple(_parameter(_OUT), *parameters)]
    if missing:
        others = [node for node in nodes if node not in lists]
        module.set_metadata(ANNOTATIONS, [*others, md_tuple(OF_FUNCTIONS, *pairs)])
    return len(missing)


def _direction(type: Type) -> int:
    return _INOUT if isinstance(type, PointerType) else _IN


def _parameter(direction: int) -> MDNode:
    """Its direction, its field annotation and its semantic indices."""
    return md_tuple(direction, md_tuple(), md_tuple())
