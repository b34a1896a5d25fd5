"""How much groupshared memory each function can reach."""

from collections import Counter

from dxpass.dxil.model.groupshared import groupshared_sizes
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Function, Global, Module


def groupshared_use(module: Module) -> Counter[Function]:
    """The bytes of the variables that each function and its callees use."""
    totals: Counter[Function] = Counter()
    for variable, size in groupshared_sizes(module).items():
        reached = postorder(using_functions(variable), using_functions)
        totals.update(dict.fromkeys(reached, size))
    return totals


def using_functions(symbol: Global) -> list[Function]:
    return list(dict.fromkeys([user.function for user in symbol.users]))
