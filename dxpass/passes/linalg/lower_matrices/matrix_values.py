"""Where the matrices of one function are kept, and the instructions that only move them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from dxpass.dxil.linalg.components import COMPONENTS
from dxpass.dxil.linalg.matrix_types import MatrixType, Scope
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.operations.calls import Op, calls
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, undef, zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import Type, array_type
from dxpass.ir.values import Value
from dxpass.passes.linalg._element_numbers import carrier
from dxpass.passes.linalg.lower_matrices.arrays import (
    Array,
    load_item,
    local_array,
    store_item,
)
from dxpass.passes.linalg.lower_matrices.element_memory import flat_index, leaves
from dxpass.passes.linalg.lower_matrices.matrix_teams import Element, Staging, Team, form_team
from dxpass.passes.linalg.lower_matrices.vector_products import Runs
from dxpass.passes.linalg.lower_matrices.word_views import WordViews

# These pass lines as long as a side of their result among a team.
_EXCHANGING_OPS = (
    Op.LinAlgMatrixMultiply,
    Op.LinAlgMatrixMultiplyAccumulate,
    Op.LinAlgCopyConvertMatrix,
)
_MAX_SLOTS = 4 * MAX_EXPANSION
# Emits the code that gives one element.
Formula: TypeAlias = Callable[[Builder, Element], Value]


class ModuleStorage:
    """What the functions of a module share. `variables` stand in for variables of matrices."""

    def __init__(self, module: Module, types: Mapping[Type, MatrixType]) -> None:
        self.types = types
        results = [types[call.type] for call in calls(module, *_EXCHANGING_OPS)]
        sides = [max(m.shape) for m in results if m.scope == Scope.ThreadGroup]
        self.staging = Staging(module, max(sides, default=0))
        self.views = WordViews(module)
        self.variables: dict[Value, Array] = {}


class MatrixValues:
    """Each matrix value has an array of its own, or a formula that is emitted where it is used."""

    def __init__(self, storage: ModuleStorage, entries: Sequence[EntryPoint]) -> None:
        self.storage = storage
        self.entries = entries
        self.formulas: dict[Value, Formula] = {}
        # For a matrix that stays in its buffer, how to read it in whole words.
        self.runs: dict[Value, Runs] = {}
        self._arrays: dict[Value, Array] = {}
        self._teams: dict[int, Team] = {}
        self._inboxes: dict[Instruction, Array] = {}

    def admit(self, place: Instruction, type: Type) -> None:
        """Check that a matrix type can be emulated, and form its team."""
        matrix = self.storage.types.get(type)
        if matrix is None or matrix.component not in COMPONENTS or matrix.scope not in list(Scope):
            raise error_at(place, f"{type} has no valid record in !dx.targetTypes")
        if matrix.scope not in self._teams:
            team = form_team(place, matrix.scope, self.entries, self.storage.staging)
            self._teams[matrix.scope] = team
        if not 0 < self._teams[matrix.scope].capacity(matrix) <= _MAX_SLOTS:
            size = f"{matrix.rows}x{matrix.columns}"
            raise error_at(place, f"a {size} matrix is empty, or too large for a thread to keep")

    def describe(self, value: Value) -> tuple[MatrixType, Team]:
        matrix = self.storage.types[value.type]
        return matrix, self._teams[matrix.scope]

    def read(self, builder: Builder, value: Value, element: Element) -> Value:
        if value in self.formulas:
            return self.formulas[value](builder, element)
        if isinstance(value, Constant):
            return zero(self._carrier(value))
        return load_item(builder, self._arrays[value], element.slot)

    def array(self, builder: Builder, value: Value) -> Array:
        return self._arrays.get(value) or self._copy(builder, value, self._new(builder, value))

    def reserve(self, builder: Builder, value: Value) -> Array:
        self._arrays[value] = self._new(builder, value)
        return self._arrays[value]

    def define(self, builder: Builder, value: Value, formula: Formula) -> Array:
        return self._fill(builder, value, self.reserve(builder, value), formula)

    def select(self, builder: Builder, inst: Instruction) -> None:
        condition, *choices = inst.operands
        self.define(
            builder, inst, lambda b, e: b.select(condition, *[self.read(b, c, e) for c in choices])
        )

    def load(self, builder: Builder, inst: Instruction) -> None:
        source = self._pointee(builder, inst, inst, inst.operands[0])
        self.define(builder, inst, lambda b, element: load_item(b, source, element.slot))

    def store(self, builder: Builder, inst: Instruction) -> None:
        value, pointer = inst.operands
        self._copy(builder, value, self._pointee(builder, inst, value, pointer))

    def phi(self, builder: Builder, inst: Instruction) -> None:
        """Edges write to an inbox, since the phi's old value may be needed until it is passed."""
        inbox = self._inboxes[inst] = self._new(builder, inst)
        self.define(builder, inst, lambda b, element: load_item(b, inbox, element.slot))

    def send(self, builder: Builder, value: Value, phi: Instruction) -> None:
        self._copy(builder, value, self._inboxes[phi])

    def _carrier(self, value: Value) -> Type:
        return carrier(COMPONENTS[self.storage.types[value.type].component])

    def _new(self, builder: Builder, like: Value) -> Array:
        matrix, team = self.describe(like)
        return local_array(builder, self._carrier(like), team.capacity(matrix))

    def _fill(self, builder: Builder, like: Value, array: Array, formula: Formula) -> Array:
        matrix, team = self.describe(like)
        with team.each_element(builder, matrix) as element:
            store_item(builder, array, element.slot, formula(builder, element))
        return array

    def _copy(self, builder: Builder, value: Value, to: Array) -> Array:
        return self._fill(builder, value, to, lambda b, element: self.read(b, value, element))

    def _pointee(self, builder: Builder, inst: Instruction, like: Value, pointer: Value) -> Array:
        variable, index = flat_index(builder, pointer)
        is_local = isinstance(variable, Instruction) and variable.opcode == "alloca"
        is_static = isinstance(variable, GlobalVariable) and not variable.type.addrspace
        if not (is_local or is_static):
            raise error_at(
                inst, "a matrix in memory must be in a local or static, or an array of them"
            )
        assert isinstance(variable, Instruction | GlobalVariable)
        matrix, team = self.describe(like)
        # Functions that share a variable may have teams of different sizes.
        room = team.capacity(matrix) if is_local else matrix.size
        if variable not in self.storage.variables:
            element, length = self._carrier(like), room * leaves(variable.value_type)[1]
            made = (
                local_array(builder, element, length)
                if is_local
                else _static(builder, element, length)
            )
            self.storage.variables[variable] = made
        return self.storage.variables[variable]._replace(start=builder.scale(index, room))


def _static(builder: Builder, element: Type, length: int) -> Array:
    variable = builder.module.add_variable("linalg.static", array_type(element, length))
    variable.update(linkage="internal", initializer=undef(variable.value_type))
    return Array(variable, element, length)
