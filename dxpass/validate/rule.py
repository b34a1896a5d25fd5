"""How a rule is declared.

A rule is a generator that takes one unit and the Shader. It yields DXC's name for what is broken
and a message, then a place if that is not the unit. WARNING stands for the name where DXC's
validator has no objection.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

from dxpass.ir.diagnostics import Place

if TYPE_CHECKING:
    from dxpass.dxil.enums import Stage
    from dxpass.dxil.model.entry_points import EntryPoint
    from dxpass.dxil.model.resources import Resource
    from dxpass.dxil.operations.info import OpInfo
    from dxpass.ir.instructions import Instruction
    from dxpass.ir.inventory import Inventory
    from dxpass.ir.module import Function, Module
    from dxpass.validate.op_calls import Call
    from dxpass.validate.shader import Shader

WARNING = ""
U = TypeVar("U")
Fault: TypeAlias = tuple[str, str] | tuple[str, str, Place]
Faults: TypeAlias = Iterator[Fault]
Check: TypeAlias = Callable[[U, "Shader"], Faults]
# Rules run scope by scope, in this order.
Scope: TypeAlias = Literal["module", "entry", "call", "function", "resource", "instruction"]


class Rule(NamedTuple):
    """`only` holds the stages, opcodes or operations that it applies to; empty for all.

    A rule for instructions passes over a function for which `when` is false, so that may be false
    only where no instruction can break the rule.
    """

    scope: Scope
    only: frozenset[object]
    check: Check[Any]
    when: Callable[[Inventory], object] | None = None


def on_module(check: Check[Module]) -> Rule:
    return Rule("module", frozenset(), check)


def on_resource(check: Check[Resource]) -> Rule:
    return Rule("resource", frozenset(), check)


def on_function(check: Check[Function]) -> Rule:
    """Declarations are included."""
    return Rule("function", frozenset(), check)


def on_entry(*stages: Stage) -> Callable[[Check[EntryPoint]], Rule]:
    return lambda check: Rule("entry", frozenset(stages), check)


def on_instruction(
    *opcodes: str, when: Callable[[Inventory], object] | None = None
) -> Callable[[Check[Instruction]], Rule]:
    return lambda check: Rule("instruction", frozenset(opcodes), check, when)


def on_call(*ops: OpInfo) -> Callable[[Check[Call]], Rule]:
    """It sees only calls whose types are right and whose operation the stage may use."""
    return lambda check: Rule("call", frozenset(ops), check)


def within(name: str, what: str, value: float, low: float, high: float) -> Faults:
    if value < low or value > high:
        yield name, f"{what} is {value}; make it {low} to {high}"


def at_most(name: str, what: str, value: int, limit: int) -> Faults:
    if value > limit:
        yield name, f"{what} is {value}; reduce it to {limit} or less"
