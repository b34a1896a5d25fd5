"""What types each instruction takes and gives. A rule returns what is wrong, or None."""

from collections.abc import Callable

from dxpass.ir.builder import indexed_type
from dxpass.ir.constants import Constant, ConstantExpr, ConstantInt, Undef, constant_members
from dxpass.ir.instructions import Instruction
from dxpass.ir.opcodes import (
    ATOMIC_OPERATIONS,
    CASTS,
    FCMP_PREDICATES,
    FLOAT_BINARY,
    ICMP_PREDICATES,
    INTEGER_BINARY,
)
from dxpass.ir.types import (
    I1,
    I32,
    VOID,
    FloatType,
    IntType,
    PointerType,
    Type,
    is_first_class,
    member_count,
    member_type,
    scalar_bits,
    shaped_like,
    struct_type,
)
from dxpass.ir.values import Value

# For each cast: the source's kind, the result's kind, and whether it widens (1) or narrows (-1).
_CASTS: dict[str, tuple[type[Type], type[Type], int]] = {
    "trunc": (IntType, IntType, -1),
    "zext": (IntType, IntType, 1),
    "sext": (IntType, IntType, 1),
    "fptrunc": (FloatType, FloatType, -1),
    "fpext": (FloatType, FloatType, 1),
    "fptoui": (FloatType, IntType, 0),
    "fptosi": (FloatType, IntType, 0),
    "uitofp": (IntType, FloatType, 0),
    "sitofp": (IntType, FloatType, 0),
    "ptrtoint": (PointerType, IntType, 0),
    "inttoptr": (IntType, PointerType, 0),
    "addrspacecast": (PointerType, PointerType, 0),
}


def is_valid_cast(opcode: str, source: Type, result: Type) -> bool:
    if opcode == "bitcast":
        if isinstance(source, PointerType) and isinstance(result, PointerType):
            return source.addrspace == result.addrspace
        bits = [scalar_bits(type) * max(1, type.lanes) for type in (source, result)]
        return bits[0] == bits[1] != 0
    source_kind, result_kind, direction = _CASTS[opcode]
    return (
        isinstance(source.scalar, source_kind)
        and isinstance(result.scalar, result_kind)
        and source.lanes == result.lanes
        and (not direction or (scalar_bits(result) - scalar_bits(source)) * direction > 0)
    )


def _arithmetic(kind: type[Type], wanted: str) -> Callable[[Instruction], str | None]:
    def rule(inst: Instruction) -> str | None:
        type = inst.type
        if inst.operands[0].type is not type or inst.operands[-1].type is not type:
            return f"the operands and the result must all be {type}"
        return None if isinstance(type.scalar, kind) else f"it takes {wanted}, not {type}"

    return rule


def _cast(inst: Instruction) -> str | None:
    source = inst.operands[0].type
    if is_valid_cast(inst.opcode, source, inst.type):
        return None
    return f"it cannot turn {source} into {inst.type}"


def _compare(inst: Instruction) -> str | None:
    left, right = inst.operands
    kinds = FloatType if inst.opcode == "fcmp" else (IntType, PointerType)
    if left.type is not right.type or not isinstance(left.type.scalar, kinds):
        return f"it cannot compare {left.type} with {right.type}"
    allowed = FCMP_PREDICATES if inst.opcode == "fcmp" else ICMP_PREDICATES
    if inst.predicate not in allowed:
        return f"'{inst.predicate}' is not one of its predicates: {', '.join(allowed)}"
    if inst.type.scalar is not I1 or inst.type.lanes != left.type.lanes:
        return f"its result must be {shaped_like(left.type, I1)}"
    return None


def _select(inst: Instruction) -> str | None:
    condition, if_true, if_false = inst.operands
    if condition.type.scalar is not I1 or condition.type.lanes not in (0, inst.type.lanes):
        return f"the condition must be i1, or one i1 for each lane, not {condition.type}"
    same = if_true.type is if_false.type is inst.type
    return None if same else f"it cannot choose between {if_true.type} and {if_false.type}"


def _phi(inst: Instruction) -> str | None:
    for value in inst.operands:
        if value.type is not inst.type:
            return f"it gives {inst.type} but receives {value.type}"
    return None


def _element(inst: Instruction) -> str | None:
    vector, index = inst.operands[0].type, inst.operands[-1].type
    inserting = inst.opcode == "insertelement"
    element = inst.operands[1].type if inserting else inst.type
    if not vector.lanes or not isinstance(index, IntType):
        return f"it takes a vector and an integer index, not {vector} and {index}"
    if element is not vector.scalar or (inserting and inst.type is not vector):
        return f"{element} is not the element of {vector}"
    return None


def _shuffle(inst: Instruction) -> str | None:
    left, right, mask = inst.operands
    if not left.type.lanes or left.type is not right.type:
        return f"it takes two vectors of one type, not {left.type} and {right.type}"
    has_mask_type = mask.type.lanes and mask.type.scalar is I32
    if not has_mask_type or not isinstance(mask, Constant) or isinstance(mask, ConstantExpr):
        return "the mask must be a constant vector of i32"
    for lane in constant_members(mask):
        inside = isinstance(lane, ConstantInt) and lane.value < 2 * left.type.lanes
        if not inside and not isinstance(lane, Undef):
            return "the mask names a lane that neither vector has"
    if inst.type.scalar is not left.type.scalar or inst.type.lanes != mask.type.lanes:
        return f"its result cannot be {inst.type}"
    return None


def _member(inst: Instruction) -> str | None:
    type = aggregate = inst.operands[0].type
    for index in inst.indices:
        if type.lanes or not 0 <= index < member_count(type):
            return f"{type} has no member {index}"
        type = member_type(type, index)
    inserting = inst.opcode == "insertvalue"
    member = inst.operands[1].type if inserting else inst.type
    if not inst.indices or member is not type or (inserting and inst.type is not aggregate):
        return f"that member of {aggregate} is {type}, not {member}"
    return None


def _access(pointer: Value, type: Type) -> str | None:
    if not isinstance(pointer.type, PointerType):
        return f"the address must be a pointer, not {pointer.type}"
    if pointer.type.pointee not in (None, type):
        return f"{pointer.type} does not point to {type}"
    return None if is_first_class(type) else f"memory cannot hold {type}"


def _alloca(inst: Instruction) -> str | None:
    if inst.operands and not isinstance(inst.operands[0].type, IntType):
        return "the count must be an integer"
    return _access(inst, inst.value_type)


def _gep(inst: Instruction) -> str | None:
    pointer, *indices = inst.operands
    if not all(isinstance(index.type, IntType) for index in indices):
        return "every index must be a scalar integer"
    try:
        reached = indexed_type(inst.value_type, indices)
    except IndexError:
        return f"the indices lead to no member of {inst.value_type}"
    return _access(pointer, inst.value_type) or _access(inst, reached)


def _atomic(inst: Instruction) -> str | None:
    if inst.opcode == "atomicrmw" and inst.predicate not in ATOMIC_OPERATIONS:
        return f"'{inst.predicate}' is not one of its operations: {', '.join(ATOMIC_OPERATIONS)}"
    pointer, value = inst.operands[0], inst.operands[-1]
    result = value.type if inst.opcode == "atomicrmw" else struct_type((value.type, I1))
    if inst.operands[1].type is not value.type or inst.type is not result:
        return f"its values must be {value.type} and its result {result}"
    return _access(pointer, value.type)


def _call(inst: Instruction) -> str | None:
    assert inst.callee is not None
    type = inst.callee.value_type
    given = tuple([arg.type for arg in inst.args])
    if type.variadic:
        given = given[: len(type.params)]
    if given == type.params and inst.type is type.result:
        return None
    return f"@{inst.callee.name} is {type}, not {inst.type} ({', '.join(map(str, given))})"


def _branch(inst: Instruction) -> str | None:
    if inst.operands and inst.operands[0].type is not I1:
        return f"the condition must be i1, not {inst.operands[0].type}"
    return None if len(inst.targets) == len(inst.operands) + 1 else "a target is missing"


def _switch(inst: Instruction) -> str | None:
    value, *cases = inst.operands
    if not isinstance(value.type, IntType):
        return f"it takes an integer, not {value.type}"
    if not all(isinstance(case, ConstantInt) and case.type is value.type for case in cases):
        return f"every case must be a constant {value.type}"
    return None if len(set(cases)) == len(cases) else "two cases have the same value"


def _return(inst: Instruction) -> str | None:
    given = inst.operands[0].type if inst.operands else VOID
    wanted = inst.function.value_type.result
    return None if given is wanted else f"the function returns {wanted}, not {given}"


def _anything(inst: Instruction) -> None:
    return None


TYPING_RULES: dict[str, Callable[[Instruction], str | None]] = {
    **dict.fromkeys(INTEGER_BINARY, _arithmetic(IntType, "integers")),
    **dict.fromkeys([*FLOAT_BINARY, "fneg"], _arithmetic(FloatType, "floating-point values")),
    **dict.fromkeys(CASTS, _cast),
    "freeze": _arithmetic(Type, "a value"),
    "icmp": _compare,
    "fcmp": _compare,
    "select": _select,
    "phi": _phi,
    "extractelement": _element,
    "insertelement": _element,
    "shufflevector": _shuffle,
    "extractvalue": _member,
    "insertvalue": _member,
    "alloca": _alloca,
    "load": lambda inst: _access(inst.operands[0], inst.type),
    "store": lambda inst: _access(inst.operands[1], inst.operands[0].type),
    "getelementptr": _gep,
    "atomicrmw": _atomic,
    "cmpxchg": _atomic,
    "fence": _anything,
    "call": _call,
    "br": _branch,
    "switch": _switch,
    "ret": _return,
    "unreachable": _anything,
}
