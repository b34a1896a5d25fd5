"""LLVM's own instructions."""

from __future__ import annotations

from dxpass.analysis.pointers import variable_behind
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.operations.effects import MAY_BE_UNDEFINED
from dxpass.ir.constants import ConstantExpr, ConstantInt, Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import Inventory
from dxpass.ir.types import (
    I8,
    I64,
    PointerType,
    StructType,
    Type,
    innermost,
    member_type,
    pointer_type,
    scalar_bits,
)
from dxpass.ir.values import Value
from dxpass.validate.rule import WARNING, Faults, on_instruction
from dxpass.validate.rules.code.instruction_set import (
    ALWAYS_ALLOWED,
    ORDINARY,
    VECTOR_OPCODES,
    is_allowed,
)
from dxpass.validate.rules.code.type_rules import is_operation_result
from dxpass.validate.shader import Shader

_GENERIC_ADDRSPACE, _NODE_RECORD_ADDRSPACE = 4, 6
_DIVISION_RULES = {"sdiv": "Instr.NoIDivByZero", "udiv": "Instr.NoUDivByZero"}


@on_instruction(when=lambda code: code.opcodes - ALWAYS_ALLOWED)
def instruction_is_in_dxil(inst: Instruction, shader: Shader) -> Faults:
    if is_allowed(inst, shader):
        return
    if inst.opcode in VECTOR_OPCODES:
        cure = "run scalarize-vectors, or target shader model 6.9"
    elif inst.opcode == "unreachable":
        cure = "return instead"
    else:
        cure = "rewrite the code without it"
    yield "Instr.Allowed", f"{shader.target.profile} has no {inst.opcode} here; {cure}"


def _may_read_undef(code: Inventory) -> bool:
    return any(isinstance(leaf, (Undef, ConstantExpr)) for leaf in code.other_leaves)


@on_instruction(*(opcode for opcode in ORDINARY if opcode != "phi"), when=_may_read_undef)
def operands_are_defined(inst: Instruction, shader: Shader) -> Faults:
    for index, operand in enumerate(inst.operands):
        if isinstance(operand, Undef):
            spare = MAY_BE_UNDEFINED.get(inst.opcode)
            wrong = spare is None or operand is not inst.operands[spare]
        else:
            wrong = isinstance(operand, ConstantExpr) and any(
                isinstance(inner, Undef) for inner in operand.operands
            )
        if wrong and is_allowed(inst, shader):
            yield "Instr.NoReadingUninitialized", f"operand {index} is undef; give it a value"


@on_instruction("call", when=lambda code: any(call.intrinsic for call in code.calls))
def lifetime_has_a_constant_size(inst: Instruction, shader: Shader) -> Faults:
    is_marker = inst.intrinsic.startswith("llvm.lifetime.")
    if is_marker and (not inst.operands or int_value(inst.operands[0]) is None):
        yield "Bitcode.Valid", "make the size in a lifetime marker a constant"


@on_instruction("sdiv", "udiv", "srem", "urem")
def divisor_is_not_zero(inst: Instruction, shader: Shader) -> Faults:
    if int_value(inst.operands[1]) == 0:
        yield _DIVISION_RULES.get(inst.opcode, WARNING), "this divides by zero; change the divisor"


@on_instruction("extractvalue")
def only_results_are_taken_apart(inst: Instruction, shader: Shader) -> Faults:
    whole = inst.operands[0]
    from_exchange = isinstance(whole, Instruction) and whole.opcode == "cmpxchg"
    if not from_exchange and not is_operation_result(whole.type):
        yield (
            "Instr.ExtractValue",
            f"{whole.type} is no operation's result; load its members singly",
        )


@on_instruction("getelementptr", "load", "store")
def constant_address_is_in_bounds(inst: Instruction, shader: Shader) -> Faults:
    address = inst if inst.opcode == "getelementptr" else inst.operands[-1]
    is_folded = isinstance(address, ConstantExpr) and address.opcode == "getelementptr"
    if not (address is inst or is_folded) or not isinstance(address, Instruction | ConstantExpr):
        return
    base, *indices = address.operands
    steps = [index.signed for index in indices if isinstance(index, ConstantInt)]
    if len(steps) < len(indices) or not steps or not isinstance(base.type, PointerType):
        return
    whole = base.type.parts[0]
    start = _byte_offset(whole, steps, shader)
    stop = start + shader.layout.size_of(address.type.parts[0])
    room = shader.layout.size_of(whole)
    if start < 0 or stop > room:
        # DXC's validator skips constant expressions, and its arithmetic wraps.
        name = "Instr.InBoundsAccess" if not is_folded and stop % 2**32 > room else WARNING
        yield name, f"this address is at byte {start} of {whole}; keep the indices in bounds"


def _byte_offset(type: Type, steps: list[int], shader: Shader) -> int:
    offset = steps[0] * shader.layout.size_of(type)
    for step in steps[1:]:
        inner = member_type(type, step)
        if isinstance(type, StructType):
            offset += shader.layout.field_offsets(type)[step]
        else:
            offset += step * shader.layout.size_of(inner)
        type = inner
    return offset


@on_instruction("addrspacecast")
def address_space_is_kept(inst: Instruction, shader: Shader) -> Faults:
    if _GENERIC_ADDRSPACE not in (_addrspace(inst), _addrspace(inst.operands[0])):
        yield "Instr.NoGenericPtrAddrSpaceCast", "use the pointer in its own address space"


@on_instruction("bitcast")
def bitcast_keeps_the_layout(inst: Instruction, shader: Shader) -> Faults:
    types = [inst.operands[0].type, inst.type]
    if inst.type is pointer_type(I8) and shader.target.model >= (6, 6):
        return
    if isinstance(inst.type, PointerType):
        types = [type.parts[0] for type in types]
        if len(set(map(shader.layout.size_of, types))) > 1:
            yield "Instr.PtrBitCast", f"{types[0]} and {types[1]} differ in size; index instead"
            return
        types = [innermost(type) for type in types]
    if any(isinstance(type, StructType) for type in types) and not shader.target.is_library:
        yield "Instr.StructBitCast", "only a library may bitcast a struct; copy member by member"
    elif shader.min_precision and any(0 < scalar_bits(x) <= 24 and not x.lanes for x in types):
        # Under minimum precision, DXC counts 32 bits for every lane of a vector.
        yield "Instr.MinPrecisonBitCast", "minimum precision has no fixed bits; use 16-bit types"


@on_instruction("atomicrmw", "cmpxchg")
def atomic_is_on_shared_memory(inst: Instruction, shader: Shader) -> Faults:
    pointer = inst.operands[0]
    if inst.operands[1].type is I64 and shader.target.model < (6, 6):
        yield "Sm.OpcodeInInvalidFunction", "64-bit atomics need shader model 6.6"
    if _addrspace(pointer) not in (GROUPSHARED_ADDRSPACE, _NODE_RECORD_ADDRSPACE):
        yield (
            "Instr.AtomicOpNonGroupsharedOrRecord",
            "this memory is private; use group-shared memory or a node's record",
        )
    base = variable_behind(pointer)
    if base is not None and base.is_constant:
        yield "Instr.AtomicConst", f"@{base.name} is a constant; make it a variable"


@on_instruction(
    *("getelementptr", "bitcast", "phi", "select", "addrspacecast", "load", "alloca"),
    when=lambda code: any(isinstance(type, PointerType) for type in code.result_types),
)
def groupshared_pointer_has_one_variable(inst: Instruction, shader: Shader) -> Faults:
    if _addrspace(inst) == GROUPSHARED_ADDRSPACE and variable_behind(inst) is None:
        yield (
            "Instr.FailToResloveTGSMPointer",
            "a group-shared pointer must lead to one variable; choose among indices instead",
        )


def _addrspace(value: Value) -> int | None:
    return value.type.addrspace if isinstance(value.type, PointerType) else None
