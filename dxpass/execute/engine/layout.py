"""Gives a module's variables their addresses, and its constants their values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from dxpass.analysis.pointers import gep_offset
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.model.resources import read_resources
from dxpass.execute.engine.lanes import Array, Lanes, dtype_of, is_object, signed, uniform
from dxpass.execute.engine.variables import MAX_OFFSET, Variable, pointer_to
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    ConstantFloat,
    ConstantInt,
    constant_members,
    int_value,
)
from dxpass.ir.diagnostics import Place, error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.text.spelling import spell_name
from dxpass.ir.types import ArrayType, PointerType, StructType, Type, member_count
from dxpass.ir.values import Value

MAX_VARIABLE_BYTES = 1 << 24


class Layout:
    def __init__(self, module: Module) -> None:
        self.sizes = DataLayout.of(module)
        self.variables: list[Variable] = []
        self.locals: list[Variable] = []
        self._resource_symbols = {resource.variable for resource in read_resources(module)}
        self._addresses: dict[Value, Array] = {}

    def members(self, type: Type) -> Iterator[tuple[int, Type]]:
        """The offset and type of each member of a struct, array or vector."""
        if isinstance(type, StructType):
            return zip(self.sizes.field_offsets(type), type.fields)
        step = self.sizes.size_of(type.parts[0])
        return ((index * step, type.parts[0]) for index in range(member_count(type)))

    def address(self, symbol: GlobalVariable) -> Array:
        if symbol not in self._addresses:
            self._addresses[symbol] = uniform(pointer_to(len(self.variables)), np.int64)
            self.variables.append(self._describe(symbol))
        return self._addresses[symbol]

    def local(self, alloca: Instruction) -> Variable:
        """It gets its address when it runs, since each call has its own copy."""
        self.locals.append(self._describe(alloca))
        return self.locals[-1]

    def steps(self, pointer: Type, indices: Sequence[Value]) -> tuple[int, dict[int, int]]:
        """A `getelementptr` as a fixed offset, and the stride of each index that varies."""
        assert isinstance(pointer, PointerType) and pointer.pointee is not None
        fixed, strides = gep_offset(pointer.pointee, indices, self.sizes)
        return max(-MAX_OFFSET, min(fixed, MAX_OFFSET)), strides

    def value(self, constant: Constant, place: Place) -> Lanes:
        """What is undefined is zero."""
        type = constant.type
        if isinstance(constant, ConstantInt):
            return uniform(constant.value, dtype_of(type))
        if isinstance(constant, ConstantFloat):
            return uniform(constant.bits, f"u{dtype_of(type).itemsize}").view(dtype_of(type))
        if isinstance(constant, GlobalVariable):
            return self.address(constant)
        if isinstance(constant, ConstantExpr):
            return self._address_expression(constant, place)
        if is_object(type) or not (type.lanes or isinstance(type, ArrayType | StructType)):
            return uniform(0, dtype_of(type))
        if self.sizes.size_of(type) > MAX_EXPANSION:
            raise error_at(place, f"a value of type {type} is too large to run")
        members = tuple([self.value(member, place) for member in constant_members(constant)])
        return np.stack([np.asarray(lane) for lane in members], axis=1) if type.lanes else members

    def _address_expression(self, expression: ConstantExpr, place: Place) -> Array:
        base, *indices = expression.operands
        if not isinstance(base.type, PointerType) or not isinstance(expression.type, PointerType):
            raise error_at(place, f"the executor cannot run a constant {expression.opcode}")
        return np.asarray(np.add(self.value(base, place), self.steps(base.type, indices)[0]))

    def _describe(self, symbol: GlobalVariable | Instruction) -> Variable:
        type = symbol.value_type
        size = self.sizes.size_of(type)
        if isinstance(symbol, Instruction):
            count = int_value(symbol.operands[0]) if symbol.operands else 1
            if count is None:
                raise error_at(symbol, "the executor cannot run an alloca whose size varies")
            size *= count
        if size > MAX_VARIABLE_BYTES and symbol in self._resource_symbols:
            # Only the address of a resource array matters, and an unbounded one has no real size.
            size = 0
        if size > MAX_VARIABLE_BYTES:
            raise error_at(symbol, f"a variable of {size} bytes is too large to run")
        if isinstance(symbol, Instruction):
            name = f"%{spell_name(symbol.name)}" if symbol.name else f"a local {type}"
            return Variable(name, "thread", size, 1)
        initial = np.zeros(size, np.uint8)
        if symbol.initializer is not None:
            self._initialize(initial, symbol.initializer, symbol)
        variable = Variable(f"@{spell_name(symbol.name)}", "thread", size, _unit(type), initial)
        if symbol.type.addrspace == GROUPSHARED_ADDRSPACE:
            return variable._replace(owner="group", can_race=True)
        return variable._replace(owner="dispatch") if symbol.is_constant else variable

    def _initialize(self, data: Array, constant: Constant, symbol: GlobalVariable) -> None:
        if isinstance(constant, ConstantAggregate):
            for (offset, _), member in zip(self.members(constant.type), constant.elements):
                self._initialize(data[offset:], member, symbol)
        elif isinstance(constant, ConstantInt | ConstantFloat):
            encoded = np.asarray(self.value(constant, symbol)).view(np.uint8)
            data[: len(encoded)] = encoded
        elif isinstance(constant, GlobalVariable | ConstantExpr):
            raise error_at(symbol, "the executor cannot keep an address in a variable")


def scaled_index(index: Array, stride: int) -> Array:
    reach = MAX_OFFSET // max(stride, 1)
    wide = signed(index).astype(np.int64)
    return (wide if 1 << 8 * index.itemsize - 1 <= reach else wide.clip(-reach, reach)) * stride


def _unit(type: Type) -> int:
    if member_count(type):
        return min(map(_unit, type.parts))
    return min(4, dtype_of(type).itemsize)
