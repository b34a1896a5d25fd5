"""A module as DXC's validator reads it, where that differs from what the module says."""

from copy import copy

from dxpass.dxil.model.container_state import is_as_read
from dxpass.dxil.model.target import NEWEST_MODEL
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.module import Module


def as_validated(module: Module) -> Module:
    """A view that shares the module's code, with the metadata that DXC's validator goes by.

    It finds the resources through the first entry point, not through `!dx.resources`. DXC's
    assembler gives its own version to a module that names no validator.
    """
    named = dict(module.named_metadata)
    first = named["dx.entryPoints"][0].operands if named.get("dx.entryPoints") else ()
    tables = tuple(field for field in first[3:4] if isinstance(field, MDNode))
    if tables != named.get("dx.resources", ()):
        named["dx.resources"] = tables
    if not is_as_read(module):
        named.setdefault("dx.valver", (md_tuple(1, NEWEST_MODEL[1]),))
    if named == module.named_metadata:
        return module
    view = copy(module)
    view.named_metadata = named
    return view
