"""Which named metadata a DXIL module may have, and what each kind is for."""

from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module

# The validator refuses any other name, once a container's writer has moved some of these out.
_ALLOWED = frozenset(
    {"llvm.dbg.cu", "llvm.module.flags", "llvm.ident", "dx.version", "dx.valver", "dx.shaderModel"}
    | {"dx.resources", "dx.typeAnnotations", "dx.viewIdState", "dx.entryPoints", "dx.targetTypes"}
    | {"dx.rootSignature", "dx.subobjects", "dx.counters", "dx.dxrPayloadAnnotations"}
)
_SOURCE_PREFIX = "dx.source."
# These only describe the globals that they name.
_DESCRIPTIVE = ("llvm.dbg.cu", "dx.typeAnnotations")


def prune_named_metadata(module: Module) -> None:
    """Drop what DXIL forbids."""
    for name in list(module.named_metadata):
        if name not in _ALLOWED and not name.startswith(_SOURCE_PREFIX):
            module.set_metadata(name, None)


def retaining_metadata(module: Module) -> list[MDNode]:
    """The named nodes whose globals must stay even if no code uses them."""
    tables = module.named_metadata
    return [node for name in tables if name not in _DESCRIPTIVE for node in tables[name]]
