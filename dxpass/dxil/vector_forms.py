"""Which vectors a target can keep."""

from dxpass.dxil.enums import MAX_NATIVE_LANES, Stage
from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.calls import Op
from dxpass.ir.types import Type

# In any shader model, these stages may carry vectors to and from memory and other functions.
CARRYING_STAGES = (Stage.library, Stage.mesh, Stage.amplification)
# Each of these gives one result for all of a vector's lanes.
LANE_MIXING_OPS = (Op.FDot, Op.WaveMatch, Op.VectorReduceAnd, Op.VectorReduceOr)
_LARGEST_MATRIX = 16


def has_native_form(type: Type, target: Target) -> bool:
    """Whether the target can compute with values of this type as they are."""
    return not type.lanes or (target.has_native_vectors and 1 < type.lanes <= MAX_NATIVE_LANES)


def may_carry(type: Type, target: Target) -> bool:
    """Whether DXC would leave a value of this type whole at the boundaries of a function."""
    return target.stage in CARRYING_STAGES and type.lanes <= _LARGEST_MATRIX
