"""The numbered registers that translators from DXBC use, and DXBC's cycle counter."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dxpass.dxil.operations.calls import Op, OpInfo
from dxpass.execute.engine.lanes import Array, dtype_of, uniform, unsigned
from dxpass.execute.engine.threads import Handler, Threads

_ZERO = uniform(0)


class _Registers(dict[tuple[int, ...], Array]):
    """The bits in each register, by the operands that select it."""


def _selected(threads: Threads, selectors: tuple[Array, ...]) -> Iterator[tuple[int, ...]]:
    """Each register that some threads select. Meanwhile `mask` has those threads."""
    for first in threads.each(selectors[0]):
        for rest in _selected(threads, selectors[1:]) if selectors[1:] else [()]:
            yield first, *rest


def _load(threads: Threads, *selectors: Array) -> Array:
    registers, bits, dtype = threads.own(_Registers), _ZERO, dtype_of(threads.inst.type)
    for register in _selected(threads, selectors):
        bits = np.where(threads.mask, registers.get(register, _ZERO), bits)
    return bits.astype(f"u{dtype.itemsize}").view(dtype)


def _store(threads: Threads, *operands: Array) -> None:
    registers, bits = threads.own(_Registers), unsigned(operands[-1])
    for register in _selected(threads, operands[:-1]):
        registers[register] = np.where(threads.mask, bits, registers.get(register, _ZERO))


HANDLERS: dict[OpInfo, Handler] = {
    Op.TempRegLoad: _load,
    Op.TempRegStore: _store,
    Op.MinPrecXRegLoad: _load,
    Op.MinPrecXRegStore: _store,
    # A clock that stands still, so that a faster shader still has the same results.
    Op.CycleCounterLegacy: lambda threads: (_ZERO, _ZERO),
}
