"""The signatures that modern IR states in `!dx.semantic.signatures`."""

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.signatures import Signatures, read_signatures
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module

# An element starts with the fields of DXIL's. Its masks and stream follow in place of a tag list.
_FIELDS, _SHARED_FIELDS = 13, 10


def clang_signatures(module: Module) -> dict[object, Signatures]:
    """By function. Each node is `!{function, inputs, outputs}`."""
    found: dict[object, Signatures] = {}
    stages: dict[object, Stage] = {entry.function: entry.stage for entry in entry_points(module)}
    for node in module.named_metadata.get("dx.semantic.signatures", ()):
        record = Record(module, node, "an entry point's signatures", 3)
        lists = [record.child(at).children("a signature element", _FIELDS) for at in (1, 2)]
        as_dxil = MDNode([MDNode(list(map(_as_dxil, elements))) for elements in lists])
        stage = stages.get(record.field(0), Stage.invalid)
        found[record.field(0)] = read_signatures(Record(module, as_dxil, record.what), stage)
    return found


def _as_dxil(element: Record) -> MDNode:
    node = MDNode((*element.node.operands[:_SHARED_FIELDS], None))
    node.line = element.node.line
    return node
