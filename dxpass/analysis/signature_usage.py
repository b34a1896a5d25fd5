"""Which columns of its signatures a shader reads and writes."""

from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.signatures import Signatures
from dxpass.dxil.operations.calls import Op
from dxpass.dxil.operations.signature_access import STORES, access_of

# DXC leaves out the operations that evaluate an input, and a hull shader's reads of its outputs.
_COUNTED = (Op.LoadInput, Op.LoadPatchConstant, *STORES)


def with_usage_masks(entry: EntryPoint) -> Signatures:
    """The entry point's signatures, with the two masks of each element taken from its code."""
    found = [
        [element._replace(usage_mask=0, dynamic_mask=0) for element in signature]
        for signature in entry.signatures
    ]
    for function in entry.functions:
        for inst in function.instructions():
            access = access_of(inst, entry.signatures)
            if access and access.op in _COUNTED:
                element, bit = found[access.signature][access.position], 1 << access.column
                found[access.signature][access.position] = element._replace(
                    usage_mask=element.usage_mask | bit,
                    dynamic_mask=element.dynamic_mask | (bit if access.row is None else 0),
                )
    return Signatures(*map(tuple, found))
