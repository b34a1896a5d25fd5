"""Follows pointers back to their root and forward to their uses."""

from __future__ import annotations

from collections.abc import Iterable

from dxpass.analysis.congruences import Congruences
from dxpass.analysis.pointers import ADDRESSING, Step, derivation, gep_offset
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt, Undef, i32
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Module
from dxpass.ir.types import I8, I32, PointerType, Type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.offsets import Offset

STEPS = frozenset({*ADDRESSING, "freeze"})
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


def byte_step(site: Builder, pointer: Value, offset: Value) -> Value:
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
        base, chain = derivation(pointer, STEPS, self._known)
        root, offset = self._known.setdefault(base, (base, Offset()))
        for step in reversed(chain):
            if step.opcode == "getelementptr":
                offset += self._distance(step)
            if len(offset.terms) > _MOST_TERMS and isinstance(step, Instruction):
                offset = offset.summed(Builder.before(step))
            self._known[step] = root, offset
        return root, offset

    def _distance(self, gep: Step) -> Offset:
        assert gep.value_type is not None
        indices = gep.operands[1:]
        fixed, strides = gep_offset(gep.value_type, indices, self.layout, self._stride)
        total = Offset(fixed)
        for position, stride in strides.items():
            if isinstance(gep, Instruction) and not isinstance(indices[position], Undef):
                total += self._index(gep, _before_extension(indices[position]), stride) * stride
        return total

    def _stride(self, type: Type) -> int:
        """DXIL's layout gives `i8` four bytes, but `byte_step` counts single ones with it."""
        return 1 if type is I8 else self.layout.size_of(type)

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
