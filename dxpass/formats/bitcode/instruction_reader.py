"""Turns records into instructions. Most type errors are the verifier's to find."""

from collections.abc import Callable, Iterator

from dxpass.formats.bitcode import codes
from dxpass.formats.bitcode.codes import ID_MASK, FormatError, FunctionCode, decode_signed
from dxpass.formats.bitcode.constant_reader import element_pointer
from dxpass.formats.bitcode.metadata_reader import MetadataReader
from dxpass.formats.bitcode.type_reader import alignment
from dxpass.ir import opcodes, types
from dxpass.ir.constants import i32
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.types import I1, METADATA, VOID, FloatType, Type
from dxpass.ir.values import MetadataValue, Value

Fields = Iterator[int]
_CONVENTION_MASK = 0x3FF
_ALLOCA_ALIGNMENT_MASK = 0x1F


def _flags(opcode: str, stored: int) -> tuple[str, ...]:
    if not stored:
        return ()
    meanings = codes.FLAG_BITS.get(opcode, ())
    if stored & 1 and meanings and meanings[0][0] == "fast":
        return ("fast",)
    return tuple([word for word, bits in meanings if stored & bits == bits])


def _ordering(scope: int, *orderings: int) -> tuple[str, ...]:
    if not all(0 < ordering < len(opcodes.ORDERINGS) for ordering in orderings):
        raise FormatError("an atomic instruction has no valid ordering")
    words = tuple([opcodes.ORDERINGS[ordering] for ordering in orderings])
    return words if scope else ("singlethread", *words)


class InstructionReader(MetadataReader):
    """Each form takes a record's fields one by one."""

    blocks: dict[int, Block]

    def __init__(self, data: bytes, origin: str) -> None:
        super().__init__(data, origin)
        self.forms: dict[int, Callable[[Fields], Instruction]] = {
            FunctionCode.BINARY: self._binary,
            FunctionCode.CAST: self._cast,
            FunctionCode.COMPARE: self._compare,
            FunctionCode.SELECT: self._select,
            FunctionCode.EXTRACT_ELEMENT: self._extract_element,
            FunctionCode.INSERT_ELEMENT: self._insert_element,
            FunctionCode.SHUFFLE: self._shuffle,
            FunctionCode.EXTRACT_VALUE: self._extract_value,
            FunctionCode.INSERT_VALUE: self._insert_value,
            FunctionCode.PHI: self._phi,
            FunctionCode.CALL: self._call,
            FunctionCode.ALLOCA: self._alloca,
            FunctionCode.GEP: self._gep,
            FunctionCode.LOAD: self._load,
            FunctionCode.STORE: self._store,
            FunctionCode.ATOMIC_LOAD: lambda fields: self._atomic(self._load(fields), fields),
            FunctionCode.ATOMIC_STORE: lambda fields: self._atomic(self._store(fields), fields),
            FunctionCode.ATOMIC_RMW: self._atomic_rmw,
            FunctionCode.COMPARE_EXCHANGE: self._compare_exchange,
            FunctionCode.FENCE: lambda fields: self._ordered(Instruction("fence", VOID), fields),
            FunctionCode.RETURN: lambda fields: Instruction("ret", VOID, self._rest(fields)[:1]),
            FunctionCode.BRANCH: self._branch,
            FunctionCode.SWITCH: self._switch,
            FunctionCode.UNREACHABLE: lambda fields: Instruction("unreachable", VOID),
        }

    def _value(self, distance: int, type: Type) -> Value:
        """An operand whose type is known."""
        if 0 < distance <= len(self.values) and type is not METADATA:
            return self.values[-distance]
        index = len(self.values) - distance & ID_MASK
        if type is METADATA:
            return MetadataValue(self.metadata_at(index))
        return self.value_at(index, type)

    def _typed(self, distance: int, fields: Fields) -> Value:
        """An operand whose type follows it if the value is yet to come."""
        if 0 < distance <= len(self.values):
            return self.values[-distance]
        return self._value(distance, self.value_type(next(fields)))

    def _next(self, fields: Fields) -> Value:
        return self._typed(next(fields), fields)

    def _rest(self, fields: Fields) -> tuple[Value, ...]:
        return tuple([self._typed(distance, fields) for distance in fields])

    def _pair(self, fields: Fields) -> tuple[Value, Value]:
        left = self._typed(next(fields), fields)
        return left, self._value(next(fields), left.type)

    def _binary(self, fields: Fields) -> Instruction:
        operands = self._pair(fields)
        type = operands[0].type
        names = codes.FLOAT_BINARY if isinstance(type.scalar, FloatType) else codes.INTEGER_BINARY
        opcode = names[next(fields)]
        return Instruction(opcode, type, operands, _flags(opcode, next(fields, 0)))

    def _cast(self, fields: Fields) -> Instruction:
        value, type = self._next(fields), self.value_type(next(fields))
        return Instruction(codes.CASTS[next(fields)], type, (value,))

    def _compare(self, fields: Fields) -> Instruction:
        operands, number = self._pair(fields), next(fields)
        if number < codes.FIRST_ICMP_PREDICATE:
            opcode, predicate = "fcmp", opcodes.FCMP_PREDICATES[number]
        else:
            opcode, predicate = "icmp", opcodes.ICMP_PREDICATES[number - codes.FIRST_ICMP_PREDICATE]
        type = types.shaped_like(operands[0].type, I1)
        inst = Instruction(opcode, type, operands, _flags(opcode, next(fields, 0)))
        inst.predicate = predicate
        return inst

    def _select(self, fields: Fields) -> Instruction:
        choices = self._pair(fields)
        return Instruction("select", choices[0].type, (self._next(fields), *choices))

    def _extract_element(self, fields: Fields) -> Instruction:
        vector = self._next(fields)
        return Instruction("extractelement", vector.type.scalar, (vector, self._next(fields)))

    def _insert_element(self, fields: Fields) -> Instruction:
        vector = self._next(fields)
        element = self._value(next(fields), vector.type.scalar)
        return Instruction("insertelement", vector.type, (vector, element, self._next(fields)))

    def _shuffle(self, fields: Fields) -> Instruction:
        vectors, mask = self._pair(fields), self._next(fields)
        type = types.shaped_like(mask.type, vectors[0].type.scalar)
        return Instruction("shufflevector", type, (*vectors, mask))

    def _extract_value(self, fields: Fields) -> Instruction:
        aggregate = self._next(fields)
        inst = Instruction("extractvalue", aggregate.type, (aggregate,))
        inst.indices = tuple(fields)
        for index in inst.indices:
            inst.type = types.member_type(inst.type, index)
        return inst

    def _insert_value(self, fields: Fields) -> Instruction:
        aggregate = self._next(fields)
        inst = Instruction("insertvalue", aggregate.type, (aggregate, self._next(fields)))
        inst.indices = tuple(fields)
        return inst

    def _phi(self, fields: Fields) -> Instruction:
        type = self.value_type(next(fields))
        entries = list(zip(fields, fields, strict=True))
        values = [self._value(decode_signed(distance), type) for distance, _ in entries]
        inst = Instruction("phi", type, tuple(values))
        inst.targets = tuple([self.blocks[block] for _, block in entries])
        return inst

    def _call(self, fields: Fields) -> Instruction:
        attributes, details = next(fields), next(fields)
        stated = self.type(next(fields)) if details & codes.CALL_EXPLICIT_TYPE else None
        callee = self._next(fields)
        if not isinstance(callee, Function):
            raise FormatError("DXIL has no indirect calls")
        type = callee.value_type
        if stated not in (None, type):
            raise FormatError(f"a function of type {type} is called as {stated}")
        args = tuple([self._value(next(fields), param) for param in type.params])
        flags: tuple[str, ...] = ()
        if details & (codes.CALL_TAIL | codes.CALL_MUST_TAIL):
            flags = ("musttail",) if details & codes.CALL_MUST_TAIL else ("tail",)
        inst = Instruction("call", type.result, args + self._rest(fields), flags, callee)
        inst.attributes = self.attributes(attributes, details >> 1 & _CONVENTION_MASK)
        return inst

    def _alloca(self, fields: Fields) -> Instruction:
        held, count_type, count_id, details = fields
        type = self.value_type(held)
        if not details & codes.ALLOCA_EXPLICIT_TYPE:
            (type,) = type.parts
        count = self.value_at(count_id, self.value_type(count_type))
        inst = Instruction("alloca", types.pointer_type(type), () if count is i32(1) else (count,))
        inst.value_type = type
        inst.align = alignment(details & _ALLOCA_ALIGNMENT_MASK)
        return inst

    def _gep(self, fields: Fields) -> Instruction:
        flags, source = ("inbounds",) if next(fields) else (), self.value_type(next(fields))
        operands = self._rest(fields)
        inst = Instruction("getelementptr", element_pointer(source, [*operands]), operands, flags)
        inst.value_type = source
        return inst

    def _load(self, fields: Fields) -> Instruction:
        pointer = self._next(fields)
        return self._access(Instruction("load", self.value_type(next(fields)), (pointer,)), fields)

    def _store(self, fields: Fields) -> Instruction:
        pointer = self._next(fields)
        return self._access(Instruction("store", VOID, (self._next(fields), pointer)), fields)

    def _access(self, inst: Instruction, fields: Fields) -> Instruction:
        inst.align = alignment(next(fields))
        inst.flags = ("volatile",) if next(fields) else ()
        return inst

    def _atomic(self, inst: Instruction, fields: Fields) -> Instruction:
        inst.flags = ("atomic", *inst.flags)
        return self._ordered(inst, fields)

    def _ordered(self, inst: Instruction, fields: Fields) -> Instruction:
        ordering, scope = fields
        inst.ordering = _ordering(scope, ordering)
        return inst

    def _atomic_rmw(self, fields: Fields) -> Instruction:
        pointer = self._next(fields)
        value = self._value(next(fields), pointer.type.parts[0])
        inst = Instruction("atomicrmw", value.type, (pointer, value))
        inst.predicate = opcodes.ATOMIC_OPERATIONS[: codes.ATOMIC_OPERATION_COUNT][next(fields)]
        inst.flags = ("volatile",) if next(fields) else ()
        return self._ordered(inst, fields)

    def _compare_exchange(self, fields: Fields) -> Instruction:
        pointer, values = self._next(fields), self._pair(fields)
        volatile, on_success, scope, on_failure, weak = fields
        flags = ("weak",) * bool(weak) + ("volatile",) * bool(volatile)
        type = types.struct_type((values[0].type, I1))
        inst = Instruction("cmpxchg", type, (pointer, *values), flags)
        inst.ordering = _ordering(scope, on_success, on_failure)
        return inst

    def _branch(self, fields: Fields) -> Instruction:
        first, *rest = fields
        inst = Instruction("br", VOID, (self._value(rest[1], I1),) if rest else ())
        inst.set_targets([self.blocks[block] for block in (first, *rest[:1])])
        return inst

    def _switch(self, fields: Fields) -> Instruction:
        type, distance, default, *cases = fields
        if len(cases) % 2:
            raise FormatError("a switch has a case without a target")
        value = self._value(distance, self.value_type(type))
        inst = Instruction("switch", VOID, (value, *map(self.constant_at, cases[::2])))
        inst.set_targets([self.blocks[block] for block in (default, *cases[1::2])])
        return inst
