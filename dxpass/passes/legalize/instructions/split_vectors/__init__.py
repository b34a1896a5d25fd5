"""The pass that splits vector instructions, and its rules for which ones."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import function_pass
from dxpass.dxil.enums import MAX_NATIVE_LANES
from dxpass.dxil.model.target import Target, target_of
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.vector_forms import LANE_MIXING_OPS, has_native_form, may_carry
from dxpass.ir.constants import ConstantInt
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.opcodes import BINARY, CASTS, COMPARES
from dxpass.ir.types import scalar_bits

_CARRYING = frozenset({"extractelement", "insertelement", "shufflevector", "load", "store", "phi"})
_SPLITTABLE = _CARRYING | BINARY | CASTS | COMPARES | {"select", "fneg", "freeze", "call"}


@function_pass("split-vectors")
def split_vectors(
    function: Function, cx: Context, *, native_too: bool = False, lane_names: bool = True
) -> None:
    """Split the vector instructions that the target cannot keep into one for each lane.

    From shader model 6.9 that leaves all but one-lane vectors and bitcasts that change the number
    of lanes, unless `native-too` is given. Arguments, results and the operands of other calls stay
    whole: see split-signatures and legalize-buffer-ops. The lanes of `%x` are `%x.i0` and so on;
    `no-lane-names` leaves them unnamed, which can halve a container.
    """
    found = _vector_instructions(function)
    if not found:
        return
    target = target_of(function.module)
    if any(inst.opcode in ("insertvalue", "extractvalue") for inst in found):
        from dxpass.rewrite.splitting.aggregate_splitter import split_aggregates

        if not function.module.typed_pointers and split_aggregates(function):
            found = _vector_instructions(function)
    wanted = _splittable(found)
    if target.has_native_vectors and not native_too:
        wanted = [inst for inst in wanted if not _is_native(inst, target)]
    if function.module.typed_pointers and _is_as_dxc_leaves_it(wanted, target):
        return
    for inst in wanted:
        if inst.type.lanes > MAX_NATIVE_LANES:
            raise error_at(inst, f"{inst.type} is too long: a vector has at most 1,024 elements")
    if wanted:
        from dxpass.passes.legalize.instructions.split_vectors.lane_splitter import LaneSplitter

        splitter = LaneSplitter(function, target, lane_names)
        cx.count("instructions split", splitter.run(set(wanted).__contains__))


def _vector_instructions(function: Function) -> list[Instruction]:
    found = []
    for inst in function.instructions():
        if inst.type.lanes:
            found.append(inst)
            continue
        for operand in inst.operands:
            if operand.type.lanes:
                found.append(inst)
                break
    return found


def _splittable(found: list[Instruction]) -> list[Instruction]:
    kept = []
    verdicts: dict[object, bool] = {}
    for inst in found:
        if inst.callee is not None:
            kind = inst.callee, op_of(inst)
            if kind not in verdicts:
                verdicts[kind] = _can_split_call(inst, inst.callee)
            if not verdicts[kind]:
                continue
        if inst.opcode in _SPLITTABLE:
            kept.append(inst)
    return kept


def _can_split_call(inst: Instruction, callee: Function) -> bool:
    if op := op_of(inst):
        is_elementwise = op.result in ("$o", "$o_i1", "$o_i32") and op.parameters[0].type == "$o"
        return (is_elementwise or op in LANE_MIXING_OPS) and op.has_types_of(inst)
    if not (inst.type.lanes and inst.intrinsic):
        return False
    from dxpass.rewrite.expansions.intrinsic_table import row_of

    row = row_of(inst.intrinsic)
    return row is not None and not row.mixes_lanes and row.accepts(callee.value_type)


def _is_native(inst: Instruction, target: Target) -> bool:
    if inst.opcode == "bitcast" and inst.type.lanes != inst.operands[0].type.lanes:
        return False
    # legalize-integers takes an integer of over 64 bits apart only as a scalar.
    types = [value.type for value in (inst, *inst.operands)]
    return all(has_native_form(type, target) and scalar_bits(type) <= 64 for type in types)


def _is_as_dxc_leaves_it(wanted: list[Instruction], target: Target) -> bool:
    if all(_only_carries(inst, target) for inst in wanted):
        return True
    # For `any` or `all` of one element, DXC builds a one-lane vector and reduces it.
    return (
        target.has_native_vectors
        and all(inst.opcode == "insertelement" or op_of(inst) in LANE_MIXING_OPS for inst in wanted)
        and all(inst.type.lanes <= 1 for inst in wanted)
    )


def _only_carries(inst: Instruction, target: Target) -> bool:
    """Whether DXC leaves such an instruction at the boundaries of a function."""
    if inst.opcode not in _CARRYING:
        return False
    if inst.opcode in ("extractelement", "insertelement"):
        vector = inst.operands[0]
        is_built_here = isinstance(vector, Instruction) and vector.opcode == "insertelement"
        if is_built_here and inst.opcode == "extractelement":
            return False
        if not isinstance(inst.operands[-1], ConstantInt):
            return False
    return all(may_carry(value.type, target) for value in (inst, *inst.operands))
