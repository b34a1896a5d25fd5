"""What a row of the intrinsic tables is: a signature, and the way to lower a call."""

from __future__ import annotations

from collections.abc import Callable

from dxpass.dxil.operations.calls import OpInfo
from dxpass.ir.types import (
    DOUBLE,
    FLOAT,
    HALF,
    I1,
    I32,
    VOID,
    FloatType,
    FunctionType,
    IntType,
    StructType,
    Type,
    shaped_like,
)
from dxpass.ir.values import Value
from dxpass.rewrite.expansions.emitter import Emitter, Result

_FIXED = {type.text: type for type in (VOID, I1, I32, HALF, FLOAT, DOUBLE)}
_KINDS: dict[str, tuple[type[Type], ...]] = {
    "F": (FloatType,),
    "I": (IntType,),
    "N": (FloatType, IntType),
}
_KIND_NAMES = {"F": "floating-point", "I": "integer", "N": "numeric"}


class Row:
    """`signature` is `result: parameters`, in these words:

    - `F`, `I`, `N`: the overload, a floating-point, integer or any number or vector of them.
      With a digit, as in `I2`, another such type, of any length.
    - `i32` and the like: that type. `<i32>`: that type, in as many lanes as the overload has.
    - `<I>`: any integer type in as many lanes. `lane`: the overload's element. `any`: any type.
    - A result of several words is a struct.

    `lower` takes an Emitter and the arguments. Without `mixes_lanes`, each lane of a vector
    result follows from the same lane of the arguments. `op` is the DXIL operation that gives the
    same numbers from the same arguments, if there is one.
    """

    __slots__ = ("lower", "mixes_lanes", "op", "signature")

    def __init__(
        self,
        signature: str,
        lower: Callable[..., Result],
        *,
        mixes_lanes: bool = False,
        op: OpInfo | None = None,
    ) -> None:
        self.signature = signature
        self.lower = lower
        self.mixes_lanes = mixes_lanes
        self.op = op

    def accepts(self, type: FunctionType) -> bool:
        results, parameters = (side.split() for side in self.signature.split(":"))
        is_struct = len(results) > 1 and isinstance(type.result, StructType)
        given = type.result.parts if is_struct else (type.result,)
        if (len(given), len(type.params)) != (len(results), len(parameters)):
            return False
        pairs = list(zip(parameters + results, type.params + given))
        overload = next((found for word, found in pairs if word in _KINDS), VOID)
        return all(_matches(word, found, overload) for word, found in pairs)

    def describe(self) -> str:
        """The signature, for a message."""
        results, parameters = (side.split() for side in self.signature.split(":"))
        kind = next((word for word in parameters + results if word in _KINDS), None)

        def spell(words: list[str]) -> str:
            return ", ".join("T" if word in _KINDS else _spell(word) for word in words)

        result = spell(results) if len(results) == 1 else f"{{ {spell(results)} }}"
        where = f", where T is one {_KIND_NAMES[kind]} scalar or vector type" if kind else ""
        return f"{result} ({spell(parameters)}){where}"


def _spell(word: str) -> str:
    if word[0] == "<":
        return f"{_KIND_NAMES.get(word[1:-1], word[1:-1])} for each lane"
    return "T's element" if word == "lane" else _KIND_NAMES.get(word[0], word)


def _matches(word: str, type: Type, overload: Type) -> bool:
    if word[0] in _KINDS:
        return isinstance(type.scalar, _KINDS[word[0]]) and (len(word) > 1 or type is overload)
    if word == "<I>":
        return isinstance(type.scalar, IntType) and type.lanes == overload.lanes
    if word[0] == "<":
        return type is shaped_like(overload, _FIXED[word[1:-1]])
    return word == "any" or type is (overload.scalar if word == "lane" else _FIXED[word])


def direct(signature: str, op: OpInfo, *constants: int) -> Row:
    """A row for an intrinsic that is one operation, with `constants` after its arguments."""
    return Row(
        signature, lambda e, *args: e.op(op, *args, *constants), op=None if constants else op
    )


def with_members(signature: str, op: OpInfo) -> Row:
    """The same for a struct result, where the intrinsic's members may be vectors."""

    def lower(e: Emitter, *args: Value) -> Result:
        return e.members(op, *args) if args[0].type.lanes else e.op(op, *args)

    return Row(signature, lower)
