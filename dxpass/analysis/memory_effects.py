"""What each instruction reads and writes, in either dialect."""

from __future__ import annotations

import enum
from typing import NamedTuple

from dxpass.analysis.pointers import base_of
from dxpass.dxil.enums import CBUFFER_ADDRSPACE, GROUPSHARED_ADDRSPACE
from dxpass.dxil.operations.calls import OpInfo, op_of
from dxpass.dxil.operations.effects import has_side_effects, is_lane_dependent, is_pure
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import PointerType
from dxpass.ir.values import Value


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

    Constants, such as those of a constant buffer, are not counted as read.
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


def memory_behind(pointer: Value) -> Memory:
    """The kind of memory that a pointer leads into."""
    assert isinstance(pointer.type, PointerType)
    base, addrspace = base_of(pointer), pointer.type.addrspace
    if addrspace == CBUFFER_ADDRSPACE or (isinstance(base, GlobalVariable) and base.is_constant):
        return Memory.Nothing
    if addrspace:
        return Memory.GroupShared if addrspace == GROUPSHARED_ADDRSPACE else Memory.Resources
    is_alloca = isinstance(base, Instruction) and base.opcode == "alloca"
    # In clang's IR, a pointer into a buffer is in the default address space too.
    if is_alloca or isinstance(base, GlobalVariable) or pointer.type.pointee is not None:
        return Memory.Private
    return Memory.Private | Memory.Resources


def _memory_of_operation(op: OpInfo, call: Instruction, writes: bool) -> Memory:
    if writes:
        kinds = [kind for kind, names in _WRITERS.items() if op.function.startswith(names)]
        return kinds[0] if kinds else Memory.All
    if op.function in _READ_CONSTANTS:
        return Memory.Nothing
    # Wave operations read the stage too: `discard` takes a lane out of them.
    memory = Memory.Resources if any(p.type == "res" for p in op.parameters) else Memory.Stage
    for operand in call.operands:
        if isinstance(operand.type, PointerType):
            memory |= memory_behind(operand)
    return memory
