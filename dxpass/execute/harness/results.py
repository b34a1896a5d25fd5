"""The `Results` of a pipeline file: when two buffers count as equal."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dxpass.execute.engine.lanes import Array, unsigned
from dxpass.execute.harness.buffers import Buffer
from dxpass.execute.harness.yaml_nodes import Node
from dxpass.ir.diagnostics import Location

_SHOWN_MISMATCHES = 8
# The keys that each rule needs, and those that it may have.
_RULE_KEYS = {
    "BufferExact": ("", ""),
    "BufferFloatULP": ("ULPT", "DenormMode ZeroTolerance"),
    "BufferFloatEpsilon": ("Epsilon", "DenormMode"),
}


class Rule(NamedTuple):
    """With neither `ulps` nor `epsilon`, the bits must be equal."""

    ulps: int | None = None
    epsilon: float | None = None
    zero_tolerance: float = 0
    may_flush: bool = False

    @property
    def is_exact(self) -> bool:
        return self.ulps is None and self.epsilon is None

    def accepts(self, actual: Array, expected: Array) -> Array:
        if self.is_exact:
            return np.asarray(unsigned(actual) == unsigned(expected))
        wide = np.promote_types(actual.dtype, np.float32)
        distance = np.abs(actual.astype(wide) - expected)
        if self.ulps is None:
            close = distance < wide.type(self.epsilon)
        else:
            close = _ulps_apart(actual, expected) <= np.uint64(self.ulps)
        if self.zero_tolerance > 0:
            small = np.minimum(np.abs(actual), np.abs(expected)).astype(wide) <= self.zero_tolerance
            close = np.where(small, distance <= self.zero_tolerance, close)
        if self.may_flush and actual.itemsize > 2:
            is_tiny = np.abs(expected) < np.finfo(actual.dtype).tiny
            close |= is_tiny & (actual == 0) & (np.signbit(actual) == np.signbit(expected))
        has_nan = np.isnan(actual) | np.isnan(expected)
        both_nan = np.isnan(actual) & np.isnan(expected)
        return np.where(has_nan, both_nan, close | (actual == expected))


class Result(NamedTuple):
    name: str
    rule: Rule
    actual: str
    expected: str
    location: Location


def read_result(node: Node, buffers: dict[str, Buffer]) -> Result:
    common = "Result Rule Actual Expected"
    kind = node.fields(common, "ULPT Epsilon DenormMode ZeroTolerance")["Rule"].word(_RULE_KEYS)
    fields = node.fields(f"{common} {_RULE_KEYS[kind][0]}", _RULE_KEYS[kind][1])
    actual, expected = (buffers[fields[key].name(buffers)] for key in ("Actual", "Expected"))
    is_float = actual.data.dtype.kind == "f" and actual.data.dtype == expected.data.dtype
    if kind != "BufferExact" and not is_float:
        raise fields["Rule"].error(f"{kind} needs two buffers of one Float format")
    rule = Rule(
        fields["ULPT"].integer() if "ULPT" in fields else None,
        fields["Epsilon"].number() if "Epsilon" in fields else None,
        fields["ZeroTolerance"].number() if "ZeroTolerance" in fields else 0,
        "DenormMode" not in fields
        or fields["DenormMode"].word(("Any", "FTZ", "Preserve")) == "Any",
    )
    return Result(fields["Result"].text(), rule, actual.name, expected.name, node.location)


def differences(actual: Buffer, expected: Array, rule: Rule) -> list[str]:
    """A line for each of the first few values that the rule rejects."""
    found = actual.data
    if (len(found), found.nbytes) != (len(expected), expected.nbytes):
        sizes = [f"{len(data)} x {data[0].nbytes} bytes" for data in (expected, found)]
        return [f"{actual.name}: expected {sizes[0]}, got {sizes[1]}"]
    expected = expected.view(found.dtype)
    with np.errstate(all="ignore"):
        wrong = ~rule.accepts(found, expected)
    count, shown = int(np.count_nonzero(wrong)), []
    for _ in range(min(count, _SHOWN_MISMATCHES)):
        shown.append(divmod(int(wrong.argmax()), wrong.shape[1]))
        wrong[shown[-1]] = False
    lines = [
        f"{actual.name}{f'[{row}]' if len(found) > 1 else ''}[{index}]: "
        f"expected {_shown(expected[row], index)}, got {_shown(found[row], index)}"
        for row, index in shown
    ]
    more = count - len(lines)
    return [*lines, f"and {more} more of {found.size} values"] if more else lines


def _shown(values: Array, index: int) -> str:
    return f"{values[index]!s} (0x{unsigned(values)[index]:0{2 * values.itemsize}x})"


def _ulps_apart(first: Array, second: Array) -> Array:
    """As the suite counts: halves step through zero, and wider floats by their raw bits."""
    if first.itemsize == 2:
        first, second = _ordered(first), _ordered(second)
        return np.asarray(np.maximum(first, second) - np.minimum(first, second))
    difference = unsigned(first) - unsigned(second)
    return np.asarray(np.minimum(difference, -difference))


def _ordered(values: Array) -> Array:
    """Integers that rise by 1 from each float to the next."""
    bits = unsigned(values)
    return np.where(np.signbit(values), ~bits, bits | 1 << 8 * values.itemsize - 1)
