"""The operations, and the members of DXIL's enumerations, that rules treat alike."""

from dxpass.dxil.enums import ComponentType, ResourceKind, Semantic, Stage
from dxpass.dxil.operations.calls import Op

# A node has a thread group too, unless its launch is by thread.
DISPATCHED_STAGES = (Stage.compute, Stage.mesh, Stage.amplification)
GROUP_STAGES = (*DISPATCHED_STAGES, Stage.node)
RAY_STAGES = tuple(stage for stage in Stage if Stage.raygeneration <= stage <= Stage.callable)
HIT_STAGES = (Stage.closesthit, Stage.anyhit)
PAYLOAD_STAGES = (*HIT_STAGES, Stage.miss, Stage.callable)
# These have a third signature: of patch constants, or of a mesh's primitives.
PATCH_STAGES = (Stage.hull, Stage.domain, Stage.mesh)

CUBES = (ResourceKind.TextureCube, ResourceKind.TextureCubeArray)
DEPTHS = (Semantic.Depth, Semantic.DepthLessEqual, Semantic.DepthGreaterEqual)
COMPONENTS_OF_16_BITS = (ComponentType.I16, ComponentType.U16, ComponentType.F16)

DERIVATIVES = (Op.DerivCoarseX, Op.DerivCoarseY, Op.DerivFineX, Op.DerivFineY)
# A function may hold one call of each.
ONCE_ONLY = (Op.SetMeshOutputCounts, Op.GetMeshPayload, Op.DispatchMesh)
RAW_LOADS = (Op.RawBufferLoad, Op.RawBufferVectorLoad)
# Shader model 6.8 brought these. Their last operand is their semantics.
NEWER_BARRIERS = (Op.BarrierByMemoryType, Op.BarrierByMemoryHandle, Op.BarrierByNodeRecordHandle)
# The validator rejects these of an infinite constant, and a constant bias outside this range.
FINITE_ONLY = (Op.Asin, Op.Acos, Op.Log, *DERIVATIVES)
BIAS_RANGE = (-16, 15.99)
