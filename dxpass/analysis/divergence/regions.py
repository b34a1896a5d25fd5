"""Sorts a module's pointers into regions, such that two in different regions never alias.

This is Steensgaard's analysis: pointers that flow together share a region, and all the pointers
that are stored in one region lead into one other.
"""

from __future__ import annotations

from dxpass.analysis.local_access import TRANSFERS
from dxpass.analysis.pointers import ADDRESSING, base_of
from dxpass.dxil.operations.intrinsics import operation_behind
from dxpass.dxil.operations.table import Op
from dxpass.ir.constants import Constant, ConstantExpr
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import PointerType
from dxpass.ir.values import Value

_PASSING = (*ADDRESSING, "phi", "select", "freeze")
_HARMLESS_INTRINSICS = ("llvm.lifetime.", "llvm.invariant.", "llvm.dx.resource.handlefrom")


class Region:
    """`roots` are where its pointers come from. `escapes` may write to it in ways not followed."""

    __slots__ = ("escapes", "merged_into", "pointee", "roots")

    def __init__(self) -> None:
        self.merged_into: Region | None = None
        self.pointee: Region | None = None
        self.roots: list[Value] = []
        self.escapes: list[Instruction] = []

    def resolved(self) -> Region:
        region = self
        while region.merged_into:
            region.merged_into = region.merged_into.merged_into or region.merged_into
            region = region.merged_into
        return region


class Regions:
    """`outside` lists the functions whose arguments come from beyond the module."""

    def __init__(self, module: Module, outside: set[Function]) -> None:
        self._regions: dict[Value, Region] = {}
        roots: list[Value] = list(module.variables.values())
        escapes: list[tuple[Value, Instruction]] = []
        for function in module.definitions():
            if function in outside:
                roots += filter(is_pointer, function.args)
            for inst in function.instructions():
                pointers = [each for each in inst.operands if isinstance(each.type, PointerType)]
                if (pointers or is_pointer(inst)) and not self._follow(inst, pointers):
                    escapes += [(pointer, inst) for pointer in pointers]
                    if is_pointer(inst):
                        roots.append(inst)
        for variable in module.variables.values():
            if variable.initializer and is_pointer(variable.initializer):
                self._merge(self._pointee(variable), self.of(variable.initializer))
        # Whoever has a pointer can reach all that it leads to.
        for pointer in [*[pointer for pointer, _ in escapes], *filter(_is_foreign, roots)]:
            self._merge(self.of(pointer), self._pointee(pointer))
        for root in roots:
            self.of(root).roots.append(root)
        for pointer, inst in escapes:
            self.of(pointer).escapes.append(inst)

    def of(self, pointer: Value) -> Region:
        if isinstance(pointer, ConstantExpr):
            pointer = base_of(pointer)
        if isinstance(pointer, Constant) and not isinstance(pointer, GlobalVariable | Function):
            # Null and undefined pointers lead nowhere, so they must not tie regions together.
            return Region()
        if pointer not in self._regions:
            self._regions[pointer] = Region()
        return self._regions[pointer].resolved()

    def _follow(self, inst: Instruction, pointers: list[Value]) -> bool:
        """Merge the regions that an instruction connects. False if it is not understood."""
        opcode, callee = inst.opcode, inst.callee
        if opcode in _PASSING and is_pointer(inst) and pointers:
            for pointer in pointers:
                self._merge(self.of(inst), self.of(pointer))
        elif opcode == "load":
            if is_pointer(inst):
                self._merge(self.of(inst), self._pointee(inst.operands[0]))
        elif opcode == "store":
            if is_pointer(inst.operands[0]):
                self._merge(self.of(inst.operands[0]), self._pointee(inst.operands[1]))
        elif opcode == "ret":
            self._merge(self.of(inst.function), self.of(pointers[0]))
        elif callee and callee.blocks:
            for parameter, argument in [*zip(callee.args, inst.args), (inst, callee)]:
                if is_pointer(parameter):
                    self._merge(self.of(parameter), self.of(argument))
        elif inst.intrinsic in TRANSFERS and pointers:
            self._merge(self._pointee(pointers[0]), self._pointee(pointers[-1]))
        else:
            only_reads = opcode == "icmp" or operation_behind(inst) is Op.DispatchMesh
            return only_reads or inst.intrinsic.startswith(_HARMLESS_INTRINSICS)
        return True

    def _pointee(self, pointer: Value) -> Region:
        region = self.of(pointer)
        region.pointee = region.pointee or Region()
        return region.pointee

    def _merge(self, first: Region, second: Region) -> None:
        while (kept := second.resolved()) is not (lost := first.resolved()):
            lost.merged_into = kept
            if not (kept.pointee and lost.pointee):
                kept.pointee = kept.pointee or lost.pointee
                return
            first, second = lost.pointee, kept.pointee


def is_pointer(value: Value) -> bool:
    return isinstance(value.type, PointerType)


def _is_foreign(root: Value) -> bool:
    is_local = isinstance(root, Instruction) and root.opcode == "alloca"
    return not (is_local or isinstance(root, GlobalVariable))
