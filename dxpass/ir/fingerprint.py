"""Notices changes that bypassed the editing methods, and so left `module.version` as it was."""

from operator import attrgetter

from dxpass.ir.metadata import reachable_nodes
from dxpass.ir.module import Module

_SYMBOL = attrgetter("name", "type", "value_type", "linkage", "qualifiers", "align", "section")
_INSTRUCTION = attrgetter(
    *("name", "type", "opcode", "operands", "flags", "callee", "attributes", "targets"),
    *("predicate", "value_type", "align", "indices", "ordering"),
)


def fingerprint(module: Module) -> int:
    """A hash of every field. Values count by identity, so it holds for this object alone."""
    items: list[object] = [module.triple, module.datalayout, *module.named_metadata.items()]
    for variable in module.variables.values():
        items += [_SYMBOL(variable), variable.initializer, variable.is_constant]
    for function in module.functions.values():
        items += [_SYMBOL(function), function.attributes, *[arg.name for arg in function.args]]
        items += [(block, block.name) for block in function.blocks]
        items += map(_INSTRUCTION, function.instructions())
    items += [(node, node.operands) for node in reachable_nodes(module.metadata_roots())]
    return hash(tuple(items))
