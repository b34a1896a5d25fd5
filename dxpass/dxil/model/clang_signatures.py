"""The signatures that modern IR states in `!dx.semantic.signatures`."""

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.records import Record
from dxpass.dxil.model.signatures import Signatures, read_signatures
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Module

CLANG_SIGNATURES = "dx.semantic.signatures"
# An element starts with the fields of DXIL's. Its masks and stream follow in place of a tag list:
# the masks are left to the back end, and only geometry shaders have streams.
_FIELDS, _SHARED_FIELDS = 13, 10


def clang_signatures(module: Module, function: Function, stage: Stage) -> Signatures | None:
    """None if the module states none. Each node is `!{function, inputs, outputs}`."""
    nodes = module.named_metadata.get(CLANG_SIGNATURES, ())
    records = [Record(module, node, "an entry point's list of signatures", 3) for node in nodes]
    own = [record for record in records if record.field(0) is function]
    if not own:
        return None
    if len(own) > 1:
        raise own[1].malformed(f"@{function.name} has one already")
    lists = [own[0].child(at).children("a signature element", _FIELDS) for at in (1, 2)]
    as_dxil = MDNode([MDNode(list(map(_as_dxil, elements))) for elements in lists])
    return read_signatures(Record(module, as_dxil, own[0].what), stage)


def _as_dxil(element: Record) -> MDNode:
    node = MDNode((*element.node.operands[:_SHARED_FIELDS], None))
    node.line = element.node.line
    return node
