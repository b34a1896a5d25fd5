"""Operands that the validator accepts as variables but rejects as certain constants.

It rejects an index that is out of range even in code that never runs, so folding can make a valid
shader invalid. Choosing another index would change what an out-of-range read gives. Instead the
constant is computed by an instruction, as in `add i32 9, 0`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

from dxpass.analysis.handles import handle_key, positions_by_key
from dxpass.analysis.pointers import step_offset
from dxpass.core.context import Context
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.resources import Resource, constant_words, read_properties, read_resources
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.dxil.operations.families import BIAS_RANGE, FINITE_ONLY
from dxpass.dxil.operations.signature_access import SIGNATURE_OF
from dxpass.dxil.sizes import ROW_BYTES
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantFloat, ConstantInt, Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function
from dxpass.ir.types import ArrayType
from dxpass.ir.values import Value


def hide_rejected_constants(function: Function, cx: Context) -> None:
    """Call this after any edit that may have made an operand constant. Each gets a warning."""
    limits = _Limits(function)
    for inst in function.instructions():
        if inst.callee is not None:
            op = op_of(inst)
            for name, is_rejected in _RULES.get(op, ()) if op else ():
                assert op is not None
                value = op.arg(inst, name)
                if isinstance(value, ConstantInt | ConstantFloat) and is_rejected(
                    inst, value.value, limits
                ):
                    _hide(inst, op.positions[name], f"the operand '{name}' of {op}", cx)
        elif inst.opcode == "getelementptr":
            if is_out_of_bounds(inst):
                # One variable index is enough, and an index into a struct must stay constant.
                is_array = isinstance(inst.value_type, ArrayType) and len(inst.operands) > 2
                _hide(inst, 2 if is_array else 1, "this address", cx)
        elif inst.opcode in ("udiv", "sdiv") and int_value(inst.operands[1]) == 0:
            _hide(inst, 1, "this divisor", cx)


def is_out_of_bounds(address: Instruction) -> bool:
    """Whether a `getelementptr` has constant indices that lead outside what it indexes."""
    module = address.function.module
    if not (module.typed_pointers or isinstance(address.value_type, ArrayType)):
        return False
    if len(address.operands) < 2 or not isinstance(address.operands[-1], ConstantInt):
        return False
    layout = DataLayout.of(module)
    offset, size = step_offset(address, layout), layout.size_of(address.value_type)
    # An array of no elements stands for one of unknown length.
    return offset is not None and size > 0 and not 0 <= offset < size


def _hide(inst: Instruction, position: int, what: str, cx: Context) -> None:
    value = inst.operands[position]
    opcode = "add" if isinstance(value, ConstantInt) else "fadd"
    inst.set_operand(position, Builder.before(inst).binary(opcode, value, 0))
    cx.warning(inst, f"{what} is out of range whenever this runs")


class _Limits:
    """What the module's tables allow. They are read only if an operand needs them."""

    def __init__(self, function: Function) -> None:
        self._function = function

    @cached_property
    def entries(self) -> list[EntryPoint]:
        """Those whose signatures the function may use."""
        entries = [entry for entry in entry_points(self._function.module) if entry.record]
        return [entry for entry in entries if self._function in entry.functions]

    @cached_property
    def _table(self) -> dict[object, Resource]:
        resources = read_resources(self._function.module)
        return {key: resources[at] for key, at in positions_by_key(resources).items()}

    def resource(self, handle: Value) -> Resource | None:
        """The validator looks no further than the call that gives the handle."""
        op = op_of(handle)
        if not isinstance(handle, Instruction):
            return None
        if op is Op.AnnotateHandle:
            return read_properties(handle.operands[2])
        names_a_record = op in (Op.CreateHandle, Op.CreateHandleForLib)
        return self._table.get(handle_key(handle)) if names_a_record else None


def _outside_record(call: Instruction, register: float, limits: _Limits) -> bool:
    resource = limits.resource(call)
    return resource is not None and not resource.lower_bound <= register <= resource.upper_bound


def _outside_binding(call: Instruction, register: float, limits: _Limits) -> bool:
    binding = constant_words(call.operands[1], 4)
    return binding is not None and not binding[0] <= register <= binding[1]


def _past_cbuffer(call: Instruction, offset: float, limits: _Limits) -> bool:
    resource = limits.resource(call.operands[1]) if offset else None
    return resource is not None and 0 < resource.byte_size <= offset


def _past_rows(call: Instruction, row: float, limits: _Limits) -> bool:
    op, position = op_of(call), int_value(call.operands[1])
    if not row or op is None or position is None:
        return False
    signatures = [entry.signatures[SIGNATURE_OF[op]] for entry in limits.entries]
    return any(position < len(each) and row >= each[position].rows for each in signatures)


def _past_vertices(call: Instruction, vertex: float, limits: _Limits) -> bool:
    counts = [
        entry.geometry.input_vertices if entry.stage is Stage.geometry else entry.patch.input_points
        for entry in limits.entries
        if entry.stage in (Stage.geometry, Stage.hull, Stage.domain)
    ]
    return any(vertex >= count for count in counts)


def _lacks_hint(call: Instruction, bits: float, limits: _Limits) -> bool:
    return bits > 0 and isinstance(Op.MaybeReorderThread.arg(call, "coherenceHint"), Undef)


# A parameter, and a test of the call and of that parameter's constant value.
_Rule = tuple[str, Callable[[Instruction, float, _Limits], bool]]
_BIAS: _Rule = ("bias", lambda call, bias, _: not BIAS_RANGE[0] <= bias <= BIAS_RANGE[1])
_RULES: dict[OpInfo, list[_Rule]] = {
    **{op: [(op.parameters[1].name, _past_rows)] for op in SIGNATURE_OF},
    **{op: [("value", lambda call, value, _: math.isinf(value))] for op in FINITE_ONLY},
    Op.CreateHandle: [("index", _outside_record)],
    Op.CreateHandleFromBinding: [("index", _outside_binding)],
    Op.CBufferLoad: [("byteOffset", _past_cbuffer)],
    Op.CBufferLoadLegacy: [
        ("regIndex", lambda call, row, limits: _past_cbuffer(call, row * ROW_BYTES, limits))
    ],
    Op.SampleBias: [_BIAS],
    Op.SampleCmpBias: [_BIAS],
    Op.HitObject_LoadLocalRootTableConstant: [("offset", lambda call, offset, _: offset % 4 > 0)],
    Op.MaybeReorderThread: [("numCoherenceHintBitsFromLSB", _lacks_hint)],
}
_RULES[Op.LoadInput].append(("gsVertexAxis", _past_vertices))
