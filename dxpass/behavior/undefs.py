"""Gives each use of `undef` a value of its own, which a run chooses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from dxpass.behavior.trial import Run
from dxpass.dxil.operations.calls import op_of
from dxpass.execute.engine.lanes import Lanes, is_object
from dxpass.execute.engine.program import Code, Step
from dxpass.ir.constants import Constant, ConstantAggregate, Undef, constant_members
from dxpass.ir.types import FloatType, IntType, member_count
from dxpass.ir.values import Value


class Undefs:
    def __init__(self, codes: Iterable[Code]) -> None:
        # Each use's table of constants, its key there, the constant, and its value as zeros.
        self._uses: list[tuple[dict[Value, Any], Value, Constant, Lanes]] = []
        for code in codes:
            blocks = {block.block: block for block in code.blocks}.values()
            for block in blocks:
                block.steps[:] = [self._step(code, step) for step in block.steps]
                for edge in {id(edge): edge for edge in block.edges}.values():
                    edge.values[:] = [self._own(code, value) for value in edge.values]
            # A terminator finds its operand by itself, so all terminators share one value.
            for value in {each for block in blocks for each in block.terminator.operands[:1]}:
                if isinstance(value, Undef) and _has_undefined_number(value):
                    self._uses.append((code.constants, value, value, code.constants[value]))

    def choose(self, run: Run) -> None:
        for constants, key, constant, zeros in self._uses:
            constants[key] = _chosen(run, constant, zeros)

    def _step(self, code: Code, step: Step) -> Step:
        """An operation's unused coordinates and offsets are `undef` too, and must stay 0."""
        if not any(isinstance(each, Undef | ConstantAggregate) for each in step.operands):
            return step
        op = op_of(step.inst)
        is_data = [each.type.startswith("$") for each in op.parameters] if op else None
        operands = [
            self._own(code, value, is_open=is_data is None or is_data[at])
            for at, value in enumerate(step.operands)
        ]
        return step._replace(operands=tuple(operands))

    def _own(self, code: Code, value: Value, *, is_open: bool = True) -> Value:
        if not isinstance(value, Constant) or not _has_undefined_number(value):
            return value
        key = Undef(value.type)
        code.constants[key] = code.constants[value]
        if is_open:
            self._uses.append((code.constants, key, value, code.constants[value]))
        return key


def _has_undefined_number(constant: Constant) -> bool:
    if isinstance(constant, ConstantAggregate):
        return any(map(_has_undefined_number, constant.elements))
    type = constant.type
    is_number = isinstance(type.scalar, IntType | FloatType)
    return isinstance(constant, Undef) and not is_object(type) and (is_number or bool(type.parts))


def _chosen(run: Run, constant: Constant, zeros: Lanes) -> Lanes:
    if not _has_undefined_number(constant):
        return zeros
    if isinstance(zeros, tuple):
        return tuple(_chosen(run, *pair) for pair in zip(constant_members(constant), zeros))
    if isinstance(constant, Undef):
        is_number = isinstance(constant.type.scalar, IntType | FloatType)
        return run.undefined(zeros.dtype, zeros.shape) if is_number else zeros
    assert member_count(constant.type) == zeros.shape[1]
    is_undefined = [isinstance(lane, Undef) for lane in constant_members(constant)]
    return np.where(is_undefined, run.undefined(zeros.dtype, zeros.shape), zeros)
