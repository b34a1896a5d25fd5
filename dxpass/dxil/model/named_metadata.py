"""Which named metadata a DXIL module may have, and what each kind is for."""

from collections.abc import Collection

from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.records import ENTRY_POINTS
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Module

# The validator refuses any other name, once a container's writer has moved some of these out.
_ALLOWED = frozenset(
    {"llvm.dbg.cu", "llvm.module.flags", "llvm.ident", "dx.version", "dx.valver", "dx.shaderModel"}
    | {"dx.resources", "dx.typeAnnotations", "dx.viewIdState", "dx.entryPoints", "dx.targetTypes"}
    | {"dx.rootSignature", "dx.subobjects", "dx.counters", "dx.dxrPayloadAnnotations"}
)
_SOURCE_PREFIX = "dx.source."
# These only describe the globals that they name.
_DESCRIPTIVE = ("llvm.dbg.cu", "dx.typeAnnotations")
# The model reads each of these as objects of its own.
_DECODED = (
    *(ENTRY_POINTS, "dx.resources", "dx.typeAnnotations", "dx.subobjects"),
    *("dx.rootSignature", "dx.rootsignatures"),
)
# These say who made the shader and how long it is, not what it is.
_INCIDENTAL = ("llvm.ident", "dx.counters")


def prune_named_metadata(module: Module) -> None:
    """Drop what DXIL forbids."""
    for name in list(module.named_metadata):
        if name not in _ALLOWED and not name.startswith(_SOURCE_PREFIX):
            module.set_metadata(name, None)


def retaining_metadata(module: Module) -> list[MDNode]:
    """The named nodes whose globals must stay even if no code uses them."""
    tables = module.named_metadata
    return [node for name in tables if name not in _DESCRIPTIVE for node in tables[name]]


def remove_entry_points(module: Module, functions: Collection[Function]) -> None:
    """Remove the records of these entry points of a library. The functions stay."""
    kept = [each.record.node for each in entry_points(module) if each.function not in functions]
    module.set_metadata(ENTRY_POINTS, kept)


def other_metadata(module: Module) -> dict[str, tuple[MDNode, ...]]:
    """What matters and is not an entry point, resource, annotation, subobject or root signature."""
    return {
        name: nodes
        for name, nodes in module.named_metadata.items()
        if name not in _DECODED and name not in _INCIDENTAL
    }
