"""What each instruction reads and writes, in either dialect."""

import enum
from typing import NamedTuple

from dxpass.analysis.pointers import Bases, base_of
from dxpass.dxil.enums import CBUFFER_ADDRSPACE, GROUPSHARED_ADDRSPACE, ResourceClass
from dxpass.dxil.model.resources import read_properties
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.effects import has_side_effects, is_lane_dependent, is_pure
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Function, GlobalVariable
from dxpass.ir.opcodes import PURE, TERMINATORS
from dxpass.ir.types import PointerType
from dxpass.ir.values import Argument, Value


class Memory(enum.Flag):
    """The kinds of state that a shader can change. An access to one never affects another.

    `Private` is a thread's locals, statics and payloads. `Resources` is buffers, textures and node
    records. `Stage` is what only operations reach, such as outputs and ray queries.
    """

    Nothing = 0
    Private = enum.auto()
    GroupShared = enum.auto()
    Resources = enum.auto()
    Stage = enum.auto()
    All = Private | GroupShared | Resources | Stage


class Effects(NamedTuple):
    """`is_convergent` says that the result depends on which threads run the instruction together.

    Constants, such as those of a constant buffer or a read-only resource, are not counted as read.
    """

    reads: Memory
    writes: Memory
    is_convergent: bool = False


_NONE = Effects(Memory.Nothing, Memory.Nothing)
# The `readonly` operations that read nothing that a shader can write, by their `dx.op.` names.
_READ_CONSTANTS = (
    *("createHandle", "createHandleForLib", "cbufferLoad", "cbufferLoadLegacy"),
    *("getDimensions", "checkAccessFullyMapped"),
)
# The operations that write one kind of memory, by the start of their names. Others may write all.
_WRITERS = {
    Memory.Resources: (
        *("bufferStore", "rawBufferStore", "rawBufferVectorStore", "textureStore", "atomic"),
        *("bufferUpdateCounter", "writeSamplerFeedback"),
    ),
    Memory.Stage: (
        *("storeOutput", "storePatchConstant", "storeVertexOutput", "storePrimitiveOutput"),
        *("emit", "cutStream", "setMeshOutputCounts", "rayQuery_", "allocateRayQuery"),
    ),
}


def effects_of(inst: Instruction) -> Effects:
    """What an instruction may read and write. A call of a function with a body may do anything."""
    if inst.opcode == "load" and not inst.flags:
        return Effects(memory_behind(inst.operands[0]), Memory.Nothing)
    if inst.opcode == "store" and not inst.flags:
        return Effects(Memory.Nothing, memory_behind(inst.operands[1]))
    if inst.opcode in ("load", "store", "atomicrmw", "cmpxchg"):
        memory = memory_behind(inst.operands[inst.opcode == "store"])
        return Effects(memory, memory)
    if inst.opcode == "fence":
        return Effects(Memory.All, Memory.All)
    if inst.callee is None or is_pure(inst) or is_debug_intrinsic(inst.intrinsic):
        return _NONE
    op, writes = op_of(inst), has_side_effects(inst)
    memory = _memory_of_operation(op, inst, writes) if op else Memory.All
    return Effects(memory, memory if writes else Memory.Nothing, is_lane_dependent(inst))


def memory_behind(pointer: Value, base: Value | None = None) -> Memory:
    """The kind of memory that a pointer leads into. Give its `base` if that is at hand."""
    assert isinstance(pointer.type, PointerType)
    base = base or base_of(pointer)
    addrspace = pointer.type.addrspace
    if not addrspace and isinstance(base.type, PointerType):
        # A cast to the default address space leaves the memory where it is.
        addrspace = base.type.addrspace
    if addrspace == CBUFFER_ADDRSPACE or (isinstance(base, GlobalVariable) and base.is_constant):
        return Memory.Nothing
    if addrspace:
        return Memory.GroupShared if addrspace == GROUPSHARED_ADDRSPACE else Memory.Resources
    is_alloca = isinstance(base, Instruction) and base.opcode == "alloca"
    if is_alloca or isinstance(base, GlobalVariable):
        return Memory.Private
    if _may_hide_cast(base):
        return Memory.Private | Memory.GroupShared | Memory.Resources
    # In clang's IR, a pointer into a buffer is in the default address space too.
    return Memory.Private | Memory.Resources if pointer.type.pointee is None else Memory.Private


def _may_hide_cast(base: Value) -> bool:
    """Whether it passes on a pointer that may have been cast from another address space."""
    if isinstance(base, Argument):
        return "noalias" not in base.function.attributes.param(base.index)
    return isinstance(base, Instruction) and not (base.intrinsic or op_of(base))


def _memory_of_operation(op: OpInfo, call: Instruction, writes: bool) -> Memory:
    if writes:
        kinds = [kind for kind, names in _WRITERS.items() if op.function.startswith(names)]
        return kinds[0] if kinds else Memory.All
    if op.function in _READ_CONSTANTS:
        return Memory.Nothing
    # Wave operations read the stage too: `discard` takes a lane out of them.
    handles = [arg for arg, p in zip(call.operands[1:], op.parameters) if p.type == "res"]
    memory = Memory.Resources if handles else Memory.Stage
    if handles and all(map(_is_read_only, handles)):
        memory = Memory.Nothing
    for operand in call.operands:
        if isinstance(operand.type, PointerType):
            memory |= memory_behind(operand)
    return memory


def _is_read_only(handle: Value) -> bool:
    """Whether the call that gives a handle says that it is no UAV."""
    if not isinstance(handle, Instruction):
        return False
    op = op_of(handle)
    if op is Op.CreateHandle:
        return int_value(handle.operands[1]) not in (ResourceClass.UAV, None)
    resource = read_properties(handle.operands[2]) if op is Op.AnnotateHandle else None
    return resource is not None and not resource.is_uav


class Purity(enum.IntEnum):
    """A summary of an instruction's effects, from the easiest to optimize to the hardest."""

    # Equal operands give equal results anywhere.
    PURE = enum.auto()
    # Equal operands give equal results until memory is written.
    READS = enum.auto()
    # It may be deleted if unused, but never merged with another, as a wave operation.
    UNIQUE = enum.auto()
    # It must stay although it writes nothing, as a branch.
    PINNED = enum.auto()
    WRITES = enum.auto()


_PURITY_BY_OPCODE = {
    **dict.fromkeys(PURE, Purity.PURE),
    **dict.fromkeys(("phi", "alloca"), Purity.UNIQUE),
    **dict.fromkeys(TERMINATORS, Purity.PINNED),
}


class PurityCache:
    """A faster and coarser `effects_of`, which looks at each callee only once."""

    def __init__(self) -> None:
        self._calls: dict[tuple[Function, Value | None], Purity] = {}
        self.bases = Bases()

    def of(self, inst: Instruction) -> Purity:
        callee = inst.callee
        if callee is None:
            return _PURITY_BY_OPCODE.get(inst.opcode) or self._of_access(inst)
        # One declaration serves several DXIL operations, which the first operand tells apart.
        key = (callee, None if callee.intrinsic or not inst.operands else inst.operands[0])
        known = self._calls.get(key)
        if known is None:
            known = self._calls[key] = _call_purity(inst)
        return known

    def _of_access(self, inst: Instruction) -> Purity:
        if inst.opcode != "load" or inst.flags:
            return Purity.WRITES
        pointer = inst.operands[0]
        return Purity.READS if memory_behind(pointer, self.bases.of(pointer)) else Purity.PURE


def _call_purity(call: Instruction) -> Purity:
    if has_side_effects(call):
        return Purity.PINNED if is_debug_intrinsic(call.intrinsic) else Purity.WRITES
    if is_lane_dependent(call):
        return Purity.UNIQUE
    op = op_of(call)
    reads_constants = op is not None and op.function in _READ_CONSTANTS
    return Purity.PURE if reads_constants or is_pure(call) else Purity.READS
