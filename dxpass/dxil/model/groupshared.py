"""The groupshared memory that a module declares, and how much a stage may have."""

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE, Stage
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.sizes import GROUPSHARED_BYTES
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable, Module

_MESH_BYTES = 28 << 10


def groupshared_sizes(module: Module) -> dict[GlobalVariable, int]:
    """The size of each groupshared variable in bytes."""
    shared = [v for v in module.variables.values() if v.type.addrspace == GROUPSHARED_ADDRSPACE]
    layout = DataLayout.of(module)
    return {variable: layout.size_of(variable.value_type) for variable in shared}


def groupshared_budget(entry: EntryPoint) -> int:
    """The most bytes that the entry point may use: its own limit, or else its stage's."""
    if entry.groupshared_limit is not None:
        return entry.groupshared_limit
    return _MESH_BYTES if entry.stage is Stage.mesh else GROUPSHARED_BYTES


def module_budget(module: Module) -> int:
    """The budget of the entry point that has the least."""
    budgets = [groupshared_budget(entry) for entry in entry_points(module) if entry.function]
    return min(budgets, default=GROUPSHARED_BYTES)
