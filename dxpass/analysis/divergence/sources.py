"""Where differences between threads start."""

from __future__ import annotations

from typing import NamedTuple

from dxpass.analysis.divergence.graph import Scope
from dxpass.analysis.divergence.launches import Threads
from dxpass.analysis.divergence.thread_ids import axis_of, extent_of
from dxpass.analysis.handles import POINTER_INTRINSICS, HandleTracer
from dxpass.dxil.clang.handle_types import is_handle_type
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE, Semantic, Stage
from dxpass.dxil.model.entry_points import entry_points
from dxpass.dxil.model.semantics import Interpolation
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.dxil.operations.traits import Varies
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import IntType
from dxpass.ir.values import Argument, Value

_OWN_SCOPES = {
    Varies.GROUP: Scope.GROUP,
    **dict.fromkeys((Varies.WAVE, Varies.WAVE_TOTAL, Varies.WAVE_READ), Scope.WAVE),
    **dict.fromkeys((Varies.QUAD, Varies.QUAD_READ), Scope.QUAD),
    Varies.LANE: Scope.LANE,
}
_HLSL_NAMES = {
    Op.ThreadId: "SV_DispatchThreadID",
    Op.ThreadIdInGroup: "SV_GroupThreadID",
    Op.FlattenedThreadIdInGroup: "SV_GroupIndex",
    Op.GroupId: "SV_GroupID",
    Op.ViewID: "SV_ViewID",
    Op.AtomicBinOp: "the result of an atomic operation",
    Op.AtomicCompareExchange: "the result of an atomic operation",
}
# These are declared as not interpolated, yet are not the primitive's.
_PER_PIXEL = (Semantic.SampleIndex, Semantic.Coverage, Semantic.InnerCoverage)
# In these, a local root signature may give each lane resources of its own.
_WITH_LOCAL_BINDINGS = {*RAY_STAGES, Stage.library} - {Stage.raygeneration}


class Origin(NamedTuple):
    """`subject` names what differs. A doubt might differ, though nothing shows that it does."""

    scope: Scope
    subject: str
    is_doubt: bool = False


class Sources:
    def __init__(self, module: Module, handles: HandleTracer) -> None:
        self._handles = handles
        self._inputs = {
            (entry.function, element.id): element
            for entry in entry_points(module)
            for element in entry.signatures.inputs
        }

    def of_call(self, call: Instruction, varies: Varies, threads: Threads) -> Origin | None:
        """What a call of a declaration adds to the differences in its operands."""
        op = operation_behind(call)
        if varies is Varies.OPERANDS:
            if op is Op.CreateHandleForLib and threads.stages & _WITH_LOCAL_BINDINGS:
                return Origin(Scope.LANE, "a resource of a local root signature", is_doubt=True)
            return None
        if op is None:
            return Origin(Scope.LANE, "the result of this call", is_doubt=True)
        subject = _HLSL_NAMES.get(op) or f"the result of {op}"
        if varies is Varies.THREAD_ID:
            axis = axis_of(call)
            scope = Scope.LANE
            if extent_of(call, threads) == 1:
                scope = Scope.GROUP if op is Op.ThreadId else Scope.DISPATCH
            return Origin(scope, subject if axis is None else f"{subject}.{'xyz'[axis]}")
        if varies is Varies.INPUT:
            return self._of_input(call, threads)
        if varies is Varies.MEMORY:
            operands = call.args[1:] if op_of(call) else call.args
            handles = [each for each in operands if _is_handle(each)]
            return max(filter(None, map(self._of_resource, handles)), default=None)
        if varies is Varies.UNKNOWN:
            return Origin(Scope.LANE, subject, is_doubt=True)
        if varies is Varies.GROUP and threads.ungrouped:
            return Origin(Scope.LANE, subject)
        return Origin(_OWN_SCOPES[varies], subject) if varies in _OWN_SCOPES else None

    def of_memory(self, root: Value, threads: Threads) -> Origin | None:
        """How what a pointer leads to differs before the shader has stored anything there."""
        if isinstance(root, GlobalVariable):
            is_shared = root.type.addrspace == GROUPSHARED_ADDRSPACE
            return Origin(Scope.GROUP, "groupshared memory") if is_shared else None
        if isinstance(root, Argument):
            is_export = Stage.library in threads.stages
            return Origin(Scope.LANE, "the data that the caller passes", is_export)
        assert isinstance(root, Instruction)
        if root.intrinsic in POINTER_INTRINSICS and root.args:
            return self._of_resource(root.args[0])
        if op_of(root) in (Op.GetMeshPayload, Op.GetNodeRecordPtr):
            return Origin(Scope.GROUP, "the record that this points to")
        return None if root.opcode == "alloca" else Origin(Scope.LANE, "this memory", is_doubt=True)

    def _of_resource(self, handle: Value) -> Origin | None:
        """Threads that read one address see one value, unless it may be written meanwhile."""
        resource = self._handles.properties_of(handle)
        if resource is None:
            return Origin(Scope.LANE, "what this resource holds", is_doubt=True)
        if resource.rasterizer_ordered:
            return Origin(Scope.LANE, "what a rasterizer-ordered view holds")
        if resource.globally_coherent:
            return Origin(Scope.WAVE, "globallycoherent memory, which other groups may write,")
        return Origin(Scope.GROUP, "what a UAV holds") if resource.is_uav else None

    def _of_input(self, call: Instruction, threads: Threads) -> Origin:
        operands = call.args[1:] if op_of(call) else call.args
        element = (
            self._inputs.get((call.function, int_value(operands[0]) or 0)) if operands else None
        )
        if element is None:
            # A pixel shader's integer inputs are never interpolated.
            name, is_flat = "this input", isinstance(call.type.scalar, IntType)
        else:
            name = f"the input {element.name}"
            is_flat = element.interpolation is Interpolation.constant
            is_flat = is_flat and element.semantic not in _PER_PIXEL
        # A wave may hold several primitives, but a quad lies within one.
        return Origin(
            Scope.QUAD if is_flat and threads.stages == {Stage.pixel} else Scope.LANE, name
        )


def _is_handle(value: Value) -> bool:
    return value.type is HANDLE or is_handle_type(value.type)
