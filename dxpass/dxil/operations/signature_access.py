"""The operations that read or write a signature's elements."""

from typing import NamedTuple

from dxpass.dxil.model.semantics import INPUTS, OUTPUTS, PATCH_CONSTANTS
from dxpass.dxil.model.signatures import SignatureElement, Signatures
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction

EVALUATIONS = (Op.EvalCentroid, Op.EvalSampleIndex, Op.EvalSnapped)
STORES = (Op.StoreOutput, Op.StoreVertexOutput, Op.StorePrimitiveOutput, Op.StorePatchConstant)
# Each takes an element's position in this signature, then a row and a column.
SIGNATURE_OF: dict[OpInfo, int] = {
    **dict.fromkeys([Op.LoadInput, Op.AttributeAtVertex, *EVALUATIONS], INPUTS),
    **dict.fromkeys([Op.StoreOutput, Op.StoreVertexOutput, Op.LoadOutputControlPoint], OUTPUTS),
    **dict.fromkeys([Op.StorePrimitiveOutput, Op.StorePatchConstant], PATCH_CONSTANTS),
    Op.LoadPatchConstant: PATCH_CONSTANTS,
}


class Access(NamedTuple):
    """One scalar read or write. `row` and `column` count within the element; None is any row."""

    op: OpInfo
    signature: int
    position: int
    element: SignatureElement
    row: int | None
    column: int


def access_of(call: Instruction, signatures: Signatures) -> Access | None:
    """None if the call is no access, or names no scalar of the signatures."""
    op = op_of(call)
    if op is None or op not in SIGNATURE_OF or len(call.operands) < 4:
        return None
    elements = signatures[SIGNATURE_OF[op]]
    position, row, column = map(int_value, call.operands[1:4])
    if position is None or column is None or position >= len(elements):
        return None
    element = elements[position]
    if column >= min(element.columns, 4) or (row or 0) >= element.rows:
        return None
    return Access(op, SIGNATURE_OF[op], position, element, row, column)
