"""Follows pointers back to their root and forward to their uses."""

from __future__ import annotations

from collections.abc import Iterable

from dxpass.analysis.congruences import Congruences
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantExpr, ConstantInt, Undef, i32
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Module
from dxpass.ir.types import I8, I32, PointerType, StructType, member_type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.offsets import Offset, Site

STEPS = frozenset({"getelementptr", "bitcast", "addrspacecast", "freeze"})
CHOICES = ("phi", "select")
COPIES = frozenset(
    {"llvm.memcpy", "llvm.memmove", "llvm.memset", "llvm.memcpy.inline", "llvm.memset.inline"}
)
# More are added up as they come, so that a long chain of steps costs linear time.
_MOST_TERMS = 8
_POINTER_OPERANDS = {"load": 0, "store": 1, "atomicrmw": 0, "cmpxchg": 0}


def accessed_pointer(inst: Instruction) -> Value | None:
    """The address of a load, a store or an atomic."""
    index = _POINTER_OPERANDS.get(inst.opcode)
    return None if index is None else inst.operands[index]


def _source(pointer: Value) -> Value | None:
    if isinstance(pointer, Instruction | ConstantExpr) and pointer.opcode in STEPS:
        return pointer.operands[0]
    return None


class Uses:
    """What is done with a root: the `steps` that derive pointers, and the `ends` that use them."""

    __slots__ = ("ends", "steps")

    def __init__(self, root: Value) -> None:
        steps: dict[Instruction, None] = {}
        ends: dict[Instruction, None] = {}
        pending = [root]
        while pending:
            for user in pending.pop().users:
                if user.opcode not in STEPS:
                    ends[user] = None
                elif user not in steps:
                    steps[user] = None
                    pending.append(user)
        self.steps = list(steps)
        self.ends = list(ends)


def ends_of(roots: Iterable[Value]) -> list[Instruction]:
    return list({end: None for root in roots for end in Uses(root).ends})


def byte_step(site: Site, pointer: Value, offset: Value) -> Value:
    """A pointer some bytes further on, until its accesses are rewritten."""
    if offset is i32(0):
        return pointer
    assert isinstance(pointer.type, PointerType)
    in_bytes = site.cast("bitcast", pointer, site.module.pointer_to(I8, pointer.type.addrspace))
    return site.gep(I8, in_bytes, [offset])


class Addresses:
    """Remembers its answers: replace no value that an offset may use while it is in use."""

    def __init__(self, module: Module) -> None:
        self.layout = DataLayout.of(module)
        self._known: dict[Value, tuple[Value, Offset]] = {}
        self._congruences = Congruences()

    def trace(self, pointer: Value) -> tuple[Value, Offset]:
        """The root that a pointer is derived from, and its distance from it in bytes."""
        chain: dict[Value, None] = {}
        while pointer not in self._known:
            source = _source(pointer)
            if source is None or pointer in chain:
                self._known[pointer] = pointer, Offset()
            else:
                chain[pointer] = None
                pointer = source
        root, offset = self._known[pointer]
        for step in reversed(chain):
            assert isinstance(step, Instruction | ConstantExpr)
            if step.opcode == "getelementptr":
                offset += self._distance(step)
            if len(offset.terms) > _MOST_TERMS and isinstance(step, Instruction):
                offset = offset.summed(Site.of(step))
            self._known[step] = root, offset
        return root, offset

    def _distance(self, gep: Instruction | ConstantExpr) -> Offset:
        type = gep.value_type
        assert type is not None
        total = Offset()
        for depth, index in enumerate(gep.operands[1:]):
            if depth and isinstance(type, StructType) and isinstance(index, ConstantInt):
                total += self.layout.field_offsets(type)[index.value]
                type = type.fields[index.value]
                continue
            type = member_type(type, 0) if depth else type
            stride = 1 if type is I8 else self.layout.size_of(type)
            if isinstance(index, ConstantInt):
                total += index.signed * stride
            elif isinstance(gep, Instruction) and not isinstance(index, Undef):
                total += self._index(gep, _before_extension(index), stride) * stride
        return total

    def _index(self, gep: Instruction, index: Value, stride: int) -> Offset:
        """A byte index hides its true stride in the arithmetic that gave it."""
        if stride != 1:
            return Offset(0, ((index, 1),), _is_choice(index))
        modulus, residue = self._congruences.of(index)
        if modulus == 0:
            return Offset(residue)
        return Offset(residue, ((_quotient(gep, index, modulus, residue), modulus),), True)


def _is_choice(index: Value) -> bool:
    return isinstance(index, Instruction) and index.opcode == "select"


def _before_extension(index: Value) -> Value:
    """Addresses have 32 bits, so an index that was widened from 32 needs no widening."""
    if isinstance(index, Instruction) and index.opcode in ("zext", "sext"):
        return index.operands[0] if index.operands[0].type is I32 else index
    return index


def _quotient(gep: Instruction, index: Value, modulus: int, residue: int) -> Value:
    if modulus == 1:
        return index
    if isinstance(index, Instruction) and "nsw" in index.flags and not residue:
        factor = index.operands[1].value if isinstance(index.operands[1], ConstantInt) else 0
        if modulus == {"mul": factor, "shl": 1 << min(factor, 32)}.get(index.opcode):
            return index.operands[0]
    builder = Builder.before(gep)
    if scalar_bits(index.type) != 32:
        index = builder.resize(index, I32, signed=True)
    if modulus & (modulus - 1):
        return builder.binary("sdiv", builder.offset(index, -residue), modulus)
    return builder.binary("ashr", index, modulus.bit_length() - 1)
