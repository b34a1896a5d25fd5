"""The shader flags that clang's intrinsics will set once they are DXIL operations."""

from dxpass.analysis.flags.operations import Facts, clamp_flags, handle_flags, typed_load_flags
from dxpass.analysis.handles import is_wide_atomic
from dxpass.dxil.clang.bindings import FROM_BINDING, FROM_HEAP, FROM_IMPLICIT_BINDING
from dxpass.dxil.clang.intrinsics import intrinsic_facts
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE, ResourceClass
from dxpass.dxil.flags import Flag
from dxpass.ir.constants import Constant
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32, PointerType

_RESOURCE = "llvm.dx.resource."
_IMPLICIT_SAMPLES = ("sample", "samplebias", "samplecmp")
_TYPED_LOADS = ("load.typedbuffer", "load.level", "load.ms")
_LOADS_WITH_STATUS = ("load.typedbuffer", "load.rawbuffer")


def intrinsic_flags(call: Instruction, facts: Facts) -> int:
    name = call.intrinsic
    flags = intrinsic_facts(name).flags
    if name in (FROM_BINDING, FROM_IMPLICIT_BINDING, FROM_HEAP):
        resource = facts.handles.properties_of(call)
        if name == FROM_HEAP and resource is not None:
            is_sampler = resource.resource_class is ResourceClass.Sampler
            flags |= Flag.SamplerHeapIndexing if is_sampler else Flag.ResourceHeapIndexing
        return flags | handle_flags(resource)
    if is_wide_atomic(call) and isinstance(pointer := call.args[0].type, PointerType):
        flags |= Flag.AtomicInt64OnGroupShared * (pointer.addrspace == GROUPSHARED_ADDRSPACE)
    if name.startswith(_RESOURCE) and call.args:
        flags |= _access_flags(call, name.removeprefix(_RESOURCE), facts)
    return flags


def _access_flags(call: Instruction, access: str, facts: Facts) -> int:
    flags = 0
    resource = facts.handles.properties_of(call.args[0])
    through_pointer = list(call.users) if access == "getpointer" else []
    reads = access in _TYPED_LOADS or any(user.opcode == "load" for user in through_pointer)
    if reads and resource is not None and resource.kind.is_typed:
        flags |= typed_load_flags(resource, facts.target)
    if access in _LOADS_WITH_STATUS and any(u.indices == (1,) and u.users for u in call.users):
        flags |= Flag.TiledResources
    if resource is not None and any(map(is_wide_atomic, [call, *through_pointer])):
        flags |= Flag.AtomicInt64OnTypedResource * resource.kind.is_typed
        flags |= Flag.AtomicInt64OnHeapResource * (facts.handles.resource_of(call.args[0]) is None)
    if access.startswith("sample") or access in ("load.level", "load.ms"):
        clamped = access.endswith(".clamp")
        offset = call.args[-1 - clamped * (len(call.args) > 1)]
        varies = offset.type.scalar is I32 and not isinstance(offset, Constant)
        flags |= Flag.AdvancedTextureOps * (varies and len(call.args) > 3)
        flags |= Flag.UsesDerivatives * (access.removesuffix(".clamp") in _IMPLICIT_SAMPLES)
        flags |= clamp_flags(call.args[-1], facts.target) if clamped else 0
    return flags
