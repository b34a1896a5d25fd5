"""Calls of `dx.op.*` functions, matched against the operation that their opcode names."""

from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.info import OpInfo
from dxpass.dxil.operations.table import ANY, OPS_BY_CODE
from dxpass.dxil.operations.types import DERIVED_TYPES, OVERLOAD_SOURCES, cbuffer_return
from dxpass.ir.constants import Undef, int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function
from dxpass.ir.types import FunctionType, Type, function_type
from dxpass.ir.values import Value

FIRST_EXPERIMENTAL = 0x80000000
_RESERVED = OpInfo(-1, "reserved", "v", "", 0, ANY, "v", "")
_RESERVED.name = "a reserved opcode"
_LAST_CORE = max(code for code in OPS_BY_CODE if code < FIRST_EXPERIMENTAL)
_LAST_EXPERIMENTAL = max(OPS_BY_CODE)


class Call(NamedTuple):
    """`stage` is that of the code around it: `library` in a library's ordinary function."""

    inst: Instruction
    op: OpInfo
    stage: Stage

    def arg(self, parameter: str) -> Value:
        return self.inst.operands[self.op.positions[parameter]]

    def number(self, parameter: str) -> int | None:
        return int_value(self.arg(parameter))

    def has(self, parameter: str) -> bool:
        """Whether the operand is anything but undef."""
        return not isinstance(self.arg(parameter), Undef)

    def named(self, prefix: str) -> list[str]:
        """The parameters of a numbered group, such as `coord0` to `coord3`."""
        return [name for name in self.op.positions if name[:-1] == prefix]


class Expected(NamedTuple):
    """The function that an opcode asks for, given the types that it is called with.

    `name` is empty if those types are too few to tell.
    """

    name: str = ""
    type: FunctionType | None = None
    legal: bool = False


def opcode_of(call: Instruction) -> int | None:
    return int_value(call.operands[0])


def operation(code: int | None, callee: Function) -> OpInfo | None:
    if code is None or not (code <= _LAST_CORE or FIRST_EXPERIMENTAL <= code <= _LAST_EXPERIMENTAL):
        return None
    op = OPS_BY_CODE.get(code, _RESERVED)
    # A retired operation's opcode is reserved now. Only its own function still claims it.
    is_claimed = "retired" not in op.traits or callee.name.startswith(f"dx.op.{op.function}.")
    return op if is_claimed else _RESERVED


def is_operation(function: Function) -> bool:
    return function.name.startswith("dx.op.") and bool(function.args) and not function.blocks


def expected_function(op: OpInfo, callee: Function, *, min_precision: bool) -> Expected:
    overloads = _overloads(op, callee.value_type)
    if len(overloads) != len(op.dimensions):
        return Expected()
    legal = op.allows(overloads)
    type = op.signature(overloads)
    if op.result == "$cb":
        type = function_type(cbuffer_return(overloads[0], min_precision=min_precision), type.params)
    # Linking renames structs, so an overload on one may go by any name.
    free_name = legal and not {"u", "o"}.isdisjoint(op.overloads) and same_type(type, callee)
    return Expected(callee.name if free_name else op.callee_name(overloads), type, legal)


def same_type(type: FunctionType | None, function: Function) -> bool:
    """Named structs count by name alone: their members are the module's to define."""
    return type is not None and type.text == function.value_type.text


def _overloads(op: OpInfo, type: FunctionType) -> tuple[Type, ...]:
    """As `OpInfo.overloads_from`, but the result has the first say where the types disagree."""
    sources = [at for at, each in enumerate(op.parameters, 1) if each.type in OVERLOAD_SOURCES]
    if sources and sources[0] >= len(type.params) and op.result not in OVERLOAD_SOURCES:
        return ()
    found = list(op.overloads_from(type.result, type.params[1:]))
    if op.result in OVERLOAD_SOURCES and found and DERIVED_TYPES[op.result][0] == 0:
        found[0] = OVERLOAD_SOURCES[op.result](type.result)
    return tuple(found)
