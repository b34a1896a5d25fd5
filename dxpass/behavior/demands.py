"""What the code does with each value, which says what inputs are worth giving it.

An index should be in range, a loop's bound small, and a compared value often near its constant.
This only steers the choice of inputs: a verdict never rests on it.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import NamedTuple

from dxpass.analysis.handles import handle_key, positions_by_key
from dxpass.analysis.loop_forest import loops
from dxpass.analysis.pointers import base_of
from dxpass.core.context import Context
from dxpass.dxil.linalg.components import COMPONENTS
from dxpass.dxil.linalg.matrix_types import is_matrix, read_matrix_types
from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.operations.calls import Op, OpInfo, op_of
from dxpass.ir.constants import Constant, ConstantFloat, ConstantInt, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function, GlobalVariable, Module
from dxpass.ir.opcodes import COMPARES, PURE
from dxpass.ir.types import FloatType, PointerType, StructType, member_count, member_type
from dxpass.ir.values import Argument, Value

_MAX_CONSTANTS = 24
_LOOP_LIMIT, _HANDLE_LIMIT, _SHORT_LOOP = 8, 6, 256


class Demand(NamedTuple):
    """Good values are below `limit`, if that is not 0, and multiples of `step`.

    With `ends_loop`, a large one may never finish. With `as_float`, its bits are a float's.
    """

    limit: int = 0
    step: int = 1
    ends_loop: bool = False
    as_float: bool = False
    constants: tuple[float, ...] = ()

    def __or__(self, other: Demand) -> Demand:
        return Demand(
            min(self.limit or other.limit, other.limit or self.limit),
            max(self.step, other.step),
            self.ends_loop or other.ends_loop,
            self.as_float or other.as_float,
            tuple(dict.fromkeys(self.constants + other.constants))[:_MAX_CONSTANTS],
        )


ANY = Demand()
_ENDS_LOOP = Demand(_LOOP_LIMIT, ends_loop=True)
_MATRIX_PLACE = Demand(512, step=128)
# By the names of operations' parameters.
_PARAMETERS = {
    name: demand
    for names, demand in {
        "rowIndex inputRowIndex row gsVertexAxis VertexID quadLane component col": Demand(3),
        "mipLevel mipLevelOrSampleCount sampleIndex LOD lod bias clamp": Demand(4),
        "coord0 coord1 coord2 offset0 offset1 offset2 threadLocalIndex": Demand(12),
        "index regIndex lane": Demand(16),
        "ArrayIndex arrayIndex numRecords": Demand(4),
        "numVertices numPrimitives": Demand(64),
        "vertexIndex primitiveIndex PrimitiveIndex": Demand(4),
        "wot elementOffset byteOffset": Demand(16, step=4),
        "matrixOffset biasOffset arrayOffset matrixStride offset stride": _MATRIX_PLACE,
        "layout": Demand(2),
        "TMin tMin": Demand(constants=(0.0,)),
        "TMax tMax": Demand(constants=(100.0,)),
        "RayFlags rayFlags": Demand(constants=(0,)),
        "InstanceInclusionMask instanceInclusionMask": Demand(constants=(0xFF,)),
    }.items()
    for name in names.split()
}
_ROW_LOADS = (Op.CBufferLoadLegacy, Op.BufferLoad, Op.RawBufferLoad)
_AS_FLOAT = (Op.BitcastI16toF16, Op.BitcastI32toF32, Op.BitcastI64toF64, Op.MakeDouble)


def merged(demands: Iterable[Demand]) -> Demand:
    return reduce(Demand.__or__, demands, ANY)


class Demands:
    """Of the values in some blocks. A variable has the demands of all that is loaded from it."""

    def __init__(self, module: Module, blocks: list[Block]) -> None:
        self._module = module
        self._demands: dict[Value, Demand] = {}
        self._stored: dict[Value, list[Value]] = defaultdict(list)
        self._returned: dict[Function, list[Value]] = defaultdict(list)
        resources = read_resources(module)
        self._sizes = {key: resources[at].size for key, at in positions_by_key(resources).items()}
        self._columns: dict[tuple[Instruction, int], list[Demand | None]] = {}
        pending = [*self._loop_conditions(blocks)]
        for block in blocks:
            for inst in block.instructions():
                pending += self._own_demands(inst)
        self.constants = merged(demand for _, demand in pending).constants
        while pending:
            value, demand = pending.pop()
            if isinstance(value, Constant) and not isinstance(value, GlobalVariable):
                continue
            if (demand := self.of(value) | demand) != self.of(value):
                self._demands[value] = demand
                pending += self._passed_on(value, demand)

    def of(self, value: Value) -> Demand:
        return self._demands.get(value, ANY)

    def of_memory(self, inst: Instruction, columns: int) -> list[Demand | None]:
        """For each of the numbers that an operation loads at once; None for one that is unused."""
        if (inst, columns) not in self._columns:
            self._columns[inst, columns] = self._by_column(inst, columns)
        return self._columns[inst, columns]

    def _by_column(self, inst: Instruction, columns: int) -> list[Demand | None]:
        op = op_of(inst)
        if op and op not in _ROW_LOADS and self._has_floats(inst):
            # Matrices are loaded as their bits.
            return [self.of(inst)._replace(as_float=True)]
        if op not in _ROW_LOADS or any(user.opcode != "extractvalue" for user in inst.users):
            return [self.of(inst)]
        has_status = op is not Op.CBufferLoadLegacy
        parts: list[Demand | None] = [None] * (len(inst.type.parts) - has_status)
        for user in inst.users:
            if (index := user.indices[0]) < len(parts):
                parts[index] = self.of(user) | (parts[index] or ANY)
        used: list[Demand | None] = [part for part in parts if part]
        return used if len(used) == columns else parts[:columns]

    def _has_floats(self, inst: Instruction) -> bool:
        for type in (value.type for value in (inst, *inst.operands)):
            if is_matrix(type):
                return COMPONENTS[read_matrix_types(self._module)[type].component].is_float
            if isinstance(type.scalar, FloatType):
                return True
        return False

    def _loop_conditions(self, blocks: list[Block]) -> Iterator[tuple[Value, Demand]]:
        context = Context(self._module)
        for function in dict.fromkeys(block.function for block in blocks):
            for loop in context.get(loops, function):
                if (loop.max_trip_count or math.inf) > _SHORT_LOOP:
                    for source, _ in loop.exits:
                        yield from ((each, _ENDS_LOOP) for each in source.terminator.operands[:1])

    def _own_demands(self, inst: Instruction) -> Iterator[tuple[Value, Demand]]:
        opcode, operands = inst.opcode, inst.operands
        if opcode in COMPARES or opcode == "switch":
            numbers = [number for number in map(_number, operands) if number is not None]
            yield from ((each, Demand(constants=tuple(numbers))) for each in operands[:2])
        elif opcode == "getelementptr":
            yield from _array_indices(inst)
        elif opcode in ("extractelement", "insertelement"):
            yield operands[-1], Demand(operands[0].type.lanes)
        elif opcode == "bitcast" and isinstance(inst.type.scalar, FloatType):
            yield operands[0], Demand(as_float=True)
        elif opcode == "store":
            self._stored[base_of(operands[1])].append(operands[0])
        elif opcode == "ret":
            self._returned[inst.function] += operands
        elif op := op_of(inst):
            yield from self._parameter_demands(inst, op)

    def _parameter_demands(self, call: Instruction, op: OpInfo) -> Iterator[tuple[Value, Demand]]:
        for parameter, operand in zip(op.parameters, call.operands[1:]):
            demand = _PARAMETERS.get(parameter.name)
            if op in _AS_FLOAT:
                yield operand, Demand(as_float=True)
            elif parameter.name == "index" and op.result == "res":
                size = self._sizes.get(handle_key(call), _HANDLE_LIMIT)
                yield operand, Demand(min(size, _HANDLE_LIMIT))
            elif demand and not (parameter.name.startswith("coord") and parameter.type != "i32"):
                yield operand, demand

    def _passed_on(self, value: Value, demand: Demand) -> Iterator[tuple[Value, Demand]]:
        """What a demand on a value means for the values that it is made of."""
        yield from ((stored, demand) for stored in self._stored.get(value, ()))
        if isinstance(value, Argument):
            at = value.function.args.index(value)
            yield from ((call.operands[at], demand) for call in value.function.calls())
        if not isinstance(value, Instruction):
            return
        opcode, operands, op = value.opcode, value.operands, op_of(value)
        if opcode == "load":
            yield base_of(operands[0]), demand
        elif value.callee in self._returned:
            yield from ((each, demand) for each in self._returned[value.callee])
        elif opcode in ("phi", "select", "extractvalue", "extractelement"):
            sources = operands[1:] if opcode == "select" else operands
            yield from ((each, demand) for each in sources)
        elif opcode == "bitcast" or op in _AS_FLOAT:
            if isinstance(value.type.scalar, FloatType):
                yield operands[-1], demand
        elif opcode in COMPARES:
            if demand.ends_loop:
                yield from ((each, _ENDS_LOOP) for each in operands)
        elif op:
            sources = tuple(x for p, x in zip(op.parameters, operands[1:]) if p.type == "$o")
            yield from ((each, demand._replace(as_float=False)) for each in sources)
        elif opcode in PURE and opcode != "getelementptr":
            before = _undone(value, demand._replace(as_float=False))
            yield from ((each, before) for each in operands)


def _number(value: Value) -> float | None:
    if isinstance(value, ConstantInt):
        return value.signed
    return value.value if isinstance(value, ConstantFloat) and math.isfinite(value.value) else None


def _array_indices(gep: Instruction) -> Iterator[tuple[Value, Demand]]:
    pointer = gep.operands[0].type
    type = pointer.pointee if isinstance(pointer, PointerType) else None
    for index in gep.operands[2:] if type else ():
        assert type is not None
        yield index, Demand(min(member_count(type), _SHORT_LOOP) or _HANDLE_LIMIT)
        type = member_type(type, int_value(index) or 0 if isinstance(type, StructType) else 0)


def _undone(inst: Instruction, demand: Demand) -> Demand:
    """The demand on the other operand of arithmetic with a constant."""
    numbers = [number for number in map(_number, inst.operands) if number]
    if len(inst.operands) != 2 or not numbers:
        return demand
    opcode, number, constants = inst.opcode.removeprefix("f"), numbers[0], demand.constants
    if opcode in ("and", "urem", "srem") and 0 < number <= _SHORT_LOOP:
        return Demand(constants=constants)
    if opcode in ("add", "sub"):
        offset = number if opcode == "sub" else -number
        return demand._replace(constants=_possible(each + offset for each in constants))
    if opcode in ("shl", "lshr", "ashr"):
        number = 2.0 ** (number % 64)
    if opcode in ("div", "udiv", "sdiv", "lshr", "ashr"):
        return demand._replace(constants=_possible(each * number for each in constants), step=1)
    if opcode in ("mul", "shl"):
        limit = math.ceil(min(demand.limit, max(2, demand.limit / abs(number))))
        scaled = _possible(each / number for each in constants)
        return Demand(limit, 1, demand.ends_loop, False, scaled)
    return demand


def _possible(constants: Iterable[float]) -> tuple[float, ...]:
    """Those that an input can hold. Undoing the arithmetic of a loop makes ever larger ones."""
    return tuple(
        each
        for each in constants
        if (abs(each) < 1 << 64 if isinstance(each, int) else math.isfinite(each))
    )
