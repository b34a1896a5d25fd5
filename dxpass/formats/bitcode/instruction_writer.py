"""Turns instructions into records. Flags that LLVM 3.7 lacks are hints, and are left out."""

from collections.abc import Callable, Iterable
from functools import cache

from dxpass.formats.bitcode import codes
from dxpass.formats.bitcode.codes import FormatError, FunctionCode, encode_signed
from dxpass.formats.bitcode.type_writer import AttributeTable, TypeTable
from dxpass.ir import opcodes
from dxpass.ir.attributes import NO_ATTRIBUTES
from dxpass.ir.constants import i32
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block
from dxpass.ir.values import Value

Record = tuple[int, list[int]]
ONE = i32(1)
_BINARY_CODES = {
    opcode: code for code, opcode in (*enumerate(codes.INTEGER_BINARY), *codes.FLOAT_BINARY.items())
}
_CAST_CODES = {opcode: code for code, opcode in enumerate(codes.CASTS)}
_CALL_MARKERS = {"tail": codes.CALL_TAIL, "musttail": codes.CALL_TAIL | codes.CALL_MUST_TAIL}
_SINGLE_THREAD = ("singlethread", 'syncscope("singlethread")')


@cache
def _flag_fields(opcode: str, flags: tuple[str, ...]) -> tuple[int, ...]:
    stored = 0
    for word, bits in codes.FLAG_BITS.get(opcode, ()):
        if word in flags:
            stored |= bits
    return (stored,) if stored else ()


def _ordering_fields(inst: Instruction) -> list[int]:
    """The ordering, the scope, and for `cmpxchg` the ordering on failure."""
    fields = [opcodes.ORDERINGS.index(word) for word in inst.ordering if word in opcodes.ORDERINGS]
    fields.insert(1, inst.ordering[0] not in _SINGLE_THREAD)
    return fields


def _access_fields(inst: Instruction) -> list[int]:
    fields = [inst.align.bit_length(), "volatile" in inst.flags]
    return fields + _ordering_fields(inst) if inst.ordering else fields


class InstructionWriter:
    """Each form takes an instruction and `here`, the id that the next value gets."""

    def __init__(self, ids: dict[Value, int], types: TypeTable, attributes: AttributeTable) -> None:
        self.ids = ids
        self.types = types
        self.attributes = attributes
        self.block_ids: dict[Block, int] = {}
        self.forms: dict[str, Callable[[Instruction, int], Record]] = {
            **dict.fromkeys(opcodes.BINARY, self._binary),
            **dict.fromkeys(opcodes.CASTS, self._cast),
            **dict.fromkeys(opcodes.COMPARES, self._compare),
            "select": self._select,
            "extractelement": self._listing(FunctionCode.EXTRACT_ELEMENT),
            "insertelement": self._insert_element,
            "shufflevector": self._shuffle,
            "extractvalue": self._listing(FunctionCode.EXTRACT_VALUE),
            "insertvalue": self._listing(FunctionCode.INSERT_VALUE),
            "phi": self._phi,
            "call": self._call,
            "alloca": self._alloca,
            "getelementptr": self._gep,
            "load": self._load,
            "store": self._store,
            "atomicrmw": self._atomic_rmw,
            "cmpxchg": self._compare_exchange,
            "fence": lambda inst, here: (FunctionCode.FENCE, _ordering_fields(inst)),
            "ret": self._listing(FunctionCode.RETURN),
            "br": self._branch,
            "switch": self._switch,
            "unreachable": self._listing(FunctionCode.UNREACHABLE),
        }

    def _typed(self, values: Iterable[Value], here: int) -> list[int]:
        """Operands, each with its type if it is yet to come."""
        fields = []
        for value in values:
            distance = here - self.ids[value]
            fields.append(distance)
            if distance <= 0:
                fields.append(self.types[value.type])
        return fields

    def _pair(self, left: Value, right: Value, here: int) -> list[int]:
        """Two operands, of which the first implies the other's type."""
        first, second = here - self.ids[left], here - self.ids[right]
        return [first, second] if first > 0 else [first, self.types[left.type], second]

    def _listing(self, code: int) -> Callable[[Instruction, int], Record]:
        def form(inst: Instruction, here: int) -> Record:
            fields = self._typed(inst.operands, here)
            fields += inst.indices
            return code, fields

        return form

    def _binary(self, inst: Instruction, here: int) -> Record:
        left, right = inst.operands
        fields = self._pair(left, right, here)
        fields.append(_BINARY_CODES[inst.opcode])
        if inst.flags:
            fields += _flag_fields(inst.opcode, inst.flags)
        return FunctionCode.BINARY, fields

    def _cast(self, inst: Instruction, here: int) -> Record:
        fields = self._typed(inst.operands, here)
        fields += (self.types[inst.type], _CAST_CODES[inst.opcode])
        return FunctionCode.CAST, fields

    def _compare(self, inst: Instruction, here: int) -> Record:
        left, right = inst.operands
        fields = self._pair(left, right, here)
        if inst.opcode == "fcmp":
            fields.append(opcodes.FCMP_PREDICATES.index(inst.predicate))
            fields += _flag_fields(inst.opcode, inst.flags)
        else:
            fields.append(
                codes.FIRST_ICMP_PREDICATE + opcodes.ICMP_PREDICATES.index(inst.predicate)
            )
        return FunctionCode.COMPARE, fields

    def _select(self, inst: Instruction, here: int) -> Record:
        condition, if_true, if_false = inst.operands
        fields = self._pair(if_true, if_false, here)
        return FunctionCode.SELECT, fields + self._typed((condition,), here)

    def _insert_element(self, inst: Instruction, here: int) -> Record:
        vector, element, index = inst.operands
        fields = self._pair(vector, element, here)
        return FunctionCode.INSERT_ELEMENT, fields + self._typed((index,), here)

    def _shuffle(self, inst: Instruction, here: int) -> Record:
        left, right, mask = inst.operands
        return FunctionCode.SHUFFLE, [*self._pair(left, right, here), here - self.ids[mask]]

    def _phi(self, inst: Instruction, here: int) -> Record:
        fields = [self.types[inst.type]]
        for value, block in zip(inst.operands, inst.targets):
            fields += (encode_signed(here - self.ids[value]), self.block_ids[block])
        return FunctionCode.PHI, fields

    def _call(self, inst: Instruction, here: int) -> Record:
        callee, ids = inst.callee, self.ids
        assert callee is not None
        type = callee.value_type
        fields = [0, codes.CALL_EXPLICIT_TYPE, self.types[type], here - ids[callee]]
        if inst.attributes is not NO_ATTRIBUTES:
            fields[0] = self.attributes[inst.attributes]
            fields[1] |= codes.CONVENTIONS[inst.attributes.convention] << 1
        if inst.flags:
            fields[1] |= _CALL_MARKERS.get(inst.flags[0], 0)
        fixed = len(type.params)
        for arg in inst.operands[:fixed]:
            fields.append(here - ids[arg])
        if type.variadic:
            fields += self._typed(inst.operands[fixed:], here)
        return FunctionCode.CALL, fields

    def _alloca(self, inst: Instruction, here: int) -> Record:
        count = inst.operands[0] if inst.operands else ONE
        fields = [self.types[inst.value_type], self.types[count.type], self.ids[count]]
        return FunctionCode.ALLOCA, [*fields, inst.align.bit_length() | codes.ALLOCA_EXPLICIT_TYPE]

    def _gep(self, inst: Instruction, here: int) -> Record:
        fields = ["inbounds" in inst.flags, self.types[inst.value_type]]
        return FunctionCode.GEP, fields + self._typed(inst.operands, here)

    def _load(self, inst: Instruction, here: int) -> Record:
        fields = [*self._typed(inst.operands, here), self.types[inst.type], *_access_fields(inst)]
        return FunctionCode.ATOMIC_LOAD if inst.ordering else FunctionCode.LOAD, fields

    def _store(self, inst: Instruction, here: int) -> Record:
        fields = self._typed(inst.operands[::-1], here) + _access_fields(inst)
        return FunctionCode.ATOMIC_STORE if inst.ordering else FunctionCode.STORE, fields

    def _atomic_rmw(self, inst: Instruction, here: int) -> Record:
        operation = opcodes.ATOMIC_OPERATIONS.index(inst.predicate)
        if operation >= codes.ATOMIC_OPERATION_COUNT:
            raise FormatError(f"DXIL has no 'atomicrmw {inst.predicate}'")
        pointer, value = inst.operands
        fields = [*self._pair(pointer, value, here), operation, "volatile" in inst.flags]
        return FunctionCode.ATOMIC_RMW, fields + _ordering_fields(inst)

    def _compare_exchange(self, inst: Instruction, here: int) -> Record:
        pointer, expected, new = inst.operands
        fields = self._typed((pointer,), here) + self._pair(expected, new, here)
        fields += ("volatile" in inst.flags, *_ordering_fields(inst), "weak" in inst.flags)
        return FunctionCode.COMPARE_EXCHANGE, fields

    def _branch(self, inst: Instruction, here: int) -> Record:
        fields = list(map(self.block_ids.__getitem__, inst.targets))
        if inst.operands:
            fields.append(here - self.ids[inst.operands[0]])
        return FunctionCode.BRANCH, fields

    def _switch(self, inst: Instruction, here: int) -> Record:
        (value, default), *cases = inst.incoming
        fields = [self.types[value.type], here - self.ids[value], self.block_ids[default]]
        for case, target in cases:
            fields += (self.ids[case], self.block_ids[target])
        return FunctionCode.SWITCH, fields
