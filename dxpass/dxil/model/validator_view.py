"""A module as DXC's validator reads it, where that differs from what the module says."""

from copy import copy

from dxpass.dxil.model.container_state import is_as_read
from dxpass.dxil.model.records import RESOURCE_TABLE
from dxpass.dxil.model.resources import entry_resource_table
from dxpass.dxil.model.target import NEWEST_MODEL
from dxpass.ir.metadata import md_tuple
from dxpass.ir.module import Module


def as_validated(module: Module) -> Module:
    """A view that shares the module's code, with the metadata that DXC's validator goes by.

    It sees no resources unless the first entry point refers to their table. DXC's
    assembler gives its own version to a module that names no validator.
    """
    named = dict(module.named_metadata)
    if not entry_resource_table(module):
        named.pop(RESOURCE_TABLE, None)
    if not is_as_read(module):
        named.setdefault("dx.valver", (md_tuple(1, NEWEST_MODEL[1]),))
    if named == module.named_metadata:
        return module
    view = copy(module)
    view.named_metadata = named
    return view
