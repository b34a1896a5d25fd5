"""Attributes of functions and calls, each held as LLVM spells it: `nounwind`, `align 4`."""

from typing import NamedTuple

from dxpass.ir.text.spelling import quote, unescape
from dxpass.ir.types import Type


class TypeAttribute(str):
    """An attribute such as `byval(%T)`, which also keeps the type that it names."""

    type: Type


class Attributes(NamedTuple):
    """`params` may be shorter than the parameter list.

    `bundles` gives a call's operand bundles as (tag, count). Their operands follow the arguments.
    """

    function: tuple[str, ...] = ()
    result: tuple[str, ...] = ()
    params: tuple[tuple[str, ...], ...] = ()
    convention: str = ""
    bundles: tuple[tuple[str, int], ...] = ()

    def param(self, index: int) -> tuple[str, ...]:
        return self.params[index] if index < len(self.params) else ()

    def string(self, key: str) -> str | None:
        """The value of the function attribute `"key"="value"`; None if it is absent."""
        quoted = f'"{key}"'
        for attribute in self.function:
            if attribute.startswith(quoted):
                return split_string_attribute(attribute)[1]
        return None


NO_ATTRIBUTES = Attributes()


def string_attribute(key: str, value: str = "") -> str:
    return f"{quote(key)}={quote(value)}" if value else quote(key)


def split_string_attribute(attribute: str) -> tuple[str, str]:
    key, _, value = attribute[1:-1].partition('"="')
    return unescape(key), unescape(value)
