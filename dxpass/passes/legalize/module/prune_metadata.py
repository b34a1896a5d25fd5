"""Removes the metadata that the validator does not know."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.named_metadata import prune_named_metadata
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.module import Module

_ATTACHMENTS = frozenset(
    {"dbg", "llvm.loop", "dx.controlflow.hints", "dx.precise", "dx.nonuniform"}
)
_DEBUG_FLAGS = ("Dwarf Version", "Debug Info Version")
# What a linker does when two modules state one flag. LLVM 3.7 knows six ways.
_WARN, _OLD_BEHAVIORS = 2, range(1, 7)


@module_pass("prune-metadata")
def prune_metadata(module: Module, cx: Context) -> None:
    """Drop the metadata that DXIL forbids, and give module flags a behavior that 3.7 knows."""
    for function in module.definitions():
        for inst in function.instructions():
            prune_attachments(inst)
    prune_named_metadata(module)
    prune_module_flags(module)


def prune_attachments(inst: Instruction) -> None:
    if not _ATTACHMENTS.issuperset(inst.metadata):
        kept = {kind: node for kind, node in inst.metadata.items() if kind in _ATTACHMENTS}
        inst.update(metadata=kept)


def prune_module_flags(module: Module) -> None:
    """Modern IR keeps them all, since they hold the compiler's options."""
    kept = [
        _with_old_behavior(node)
        for node in module.named_metadata.get("llvm.module.flags", ())
        if len(node.operands) == 3
        and (node.operands[1] in _DEBUG_FLAGS or not module.typed_pointers)
    ]
    module.set_metadata("llvm.module.flags", kept or None)


def _with_old_behavior(flag: MDNode) -> MDNode:
    is_old = int_value(flag.operands[0]) in _OLD_BEHAVIORS
    return flag if is_old else md_tuple(_WARN, *flag.operands[1:])
