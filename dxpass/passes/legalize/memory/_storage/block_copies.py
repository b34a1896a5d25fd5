"""Turns `memcpy`, `memmove` and `memset` into loads and stores."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import gcd

from dxpass.analysis.congruences import Congruences
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantInt, i32, zero
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.types import (
    I8,
    I16,
    I32,
    IntType,
    PointerType,
    Type,
    int_type,
    scalar_bits,
    vector_type,
)
from dxpass.ir.values import Argument, Value
from dxpass.passes.legalize.memory._storage.addresses import Addresses, byte_step
from dxpass.passes.legalize.memory._storage.pieces import from_bits, reinterpret
from dxpass.passes.legalize.memory._storage.shapes import Shape, width_of

Span = tuple[int, Type]
_WORD = 4
_I24 = int_type(24)


def expand_copy(
    call: Instruction,
    addresses: Addresses,
    shape_of: Callable[[Value], Shape | None],
    lanes: int = 1,
    *,
    keeps_gaps: bool,
) -> None:
    """Move the scalars that the roots' shapes have in common, up to `lanes` at a time.

    With `keeps_gaps`, the bytes between them move too: a variable has those, and a resource not.
    """
    kinds = [PointerType, IntType if _is_fill(call) else PointerType, IntType]
    if [type(arg.type) for arg in call.args[:3]] != kinds:
        source = "a byte" if _is_fill(call) else "a source"
        raise error_at(call, f"{call.intrinsic} takes a pointer, {source} and an integer length")
    length = call.operands[2]
    if not isinstance(length, ConstantInt):
        _expand_as_loop(call, addresses)
    elif length.value > _WORD * MAX_EXPANSION:
        raise error_at(call, f"{length.value} bytes are too many for one {call.intrinsic}")
    else:
        spans = _spans(call, length.value, addresses, shape_of, keeps_gaps)
        _move(Builder.before(call), call, [(i32(at), type) for at, type in _grouped(spans, lanes)])
    call.erase()


def _is_fill(call: Instruction) -> bool:
    return call.intrinsic.startswith("llvm.memset")


def _spans(
    call: Instruction,
    length: int,
    addresses: Addresses,
    shape_of: Callable[[Value], Shape | None],
    keeps_gaps: bool,
) -> list[Span]:
    traced = map(addresses.trace, call.operands[: 1 if _is_fill(call) else 2])
    sides = [(shape, offset) for root, offset in traced if (shape := shape_of(root))]
    if not sides:
        return _words(0, length)
    # Clang 22 counts 16 bytes for a `float3` that takes 12, so its copies may run past one side.
    length = min([length, *[shape.size - at.constant for shape, at in sides if not at.terms]])
    (first, start), (last, other) = sides[0], sides[-1]
    spans = [span for at, type in first.cut(start, length) for span in _clipped(at, type, length)]
    if keeps_gaps:
        return _with_gaps([span for span in spans if span[1] is not I8], length)
    return _join_bytes(
        [(at, type) for at, type in spans if any(last.cut(other + at, width_of(type)))]
    )


def _with_gaps(spans: list[Span], length: int) -> list[Span]:
    filled: list[Span] = []
    end = 0
    for start, type in spans:
        filled += [*_words(end, start), (start, type)]
        end = start + width_of(type)
    return filled + _words(end, length)


def _join_bytes(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, type in spans:
        first, before = joined[-1] if joined else (0, I32)
        if type is I8 and before in (I8, I16, _I24) and first + width_of(before) == start:
            joined[-1] = first, int_type(scalar_bits(before) + 8)
        else:
            joined.append((start, type))
    return joined


def _clipped(start: int, type: Type, length: int) -> list[Span]:
    end = start + width_of(type)
    return (
        [(start, type)] if start >= 0 and end <= length else _words(max(0, start), min(end, length))
    )


def _words(start: int, end: int) -> list[Span]:
    """The widest integers, of up to a word, that make up a range."""
    spans: list[Span] = []
    for size in (_WORD, 2, 1):
        while start + size <= end:
            spans.append((start, int_type(8 * size)))
            start += size
    return spans


def _grouped(spans: Iterable[Span], lanes: int) -> list[Span]:
    groups: list[Span] = []
    for start, type in spans:
        if groups and scalar_bits(type) in (16, 32, 64) and groups[-1][1].scalar is type:
            first, count = groups[-1][0], groups[-1][1].lanes or 1
            if count < lanes and first + count * width_of(type) == start:
                groups[-1] = first, vector_type(type, count + 1)
                continue
        groups.append((start, type))
    return groups


def _move(site: Builder, call: Instruction, spans: list[tuple[Value, Type]]) -> None:
    """Every load comes before every store, as overlapping sides need."""
    target, source = call.operands[:2]
    if _is_fill(call):
        values = [_filling(site, source, type) for _, type in spans]
    else:
        values = [site.load(type, _pointer(site, source, at, type)) for at, type in spans]
    for (at, type), value in zip(spans, values):
        site.store(value, _pointer(site, target, at, type))


def _pointer(site: Builder, base: Value, offset: Value, type: Type) -> Value:
    assert isinstance(base.type, PointerType)
    typed = site.module.pointer_to(type, base.type.addrspace)
    return site.cast("bitcast", byte_step(site, base, offset), typed)


def _filling(site: Builder, byte: Value, type: Type) -> Value:
    if type.lanes:
        return site.vector([_filling(site, byte, type.scalar)] * type.lanes)
    if not scalar_bits(type):
        return zero(type)
    ones = int.from_bytes(b"\1" * width_of(type), "little")
    if isinstance(byte, ConstantInt):
        return from_bits(type, byte.value * ones)
    word = site.resize(byte, int_type(scalar_bits(type)))
    return site.once((byte, type), lambda: reinterpret(site, site.scale(word, ones), type))


def _expand_as_loop(call: Instruction, addresses: Addresses) -> None:
    site = Builder.before(call)
    step = gcd(*Congruences().of(call.operands[2]), _WORD)
    length = site.resize(call.operands[2], I32)
    count = site.binary("lshr", length, step.bit_length() - 1)
    backwards = None
    if call.intrinsic == "llvm.memmove":
        (root, target), (other, source) = map(addresses.trace, call.operands[:2])
        if root is other:
            backwards = site.compare("sgt", target.value(site), source.value(site))
        elif _may_overlap(root, other):
            raise error_at(call, "cannot tell which way to move bytes through a pointer parameter")
    with site.loop(count) as number:
        if backwards is not None:
            from_end = site.binary("sub", site.offset(count, -1), number)
            number = site.select(backwards, from_end, number)
        _move(site, call, [(site.binary("mul", number, step, ("nsw",)), int_type(8 * step))])


def _may_overlap(*roots: Value) -> bool:
    """A parameter may point into a global or into another parameter, but not into a local."""
    if any(isinstance(root, Instruction) and root.opcode == "alloca" for root in roots):
        return False
    parameters = [root for root in roots if isinstance(root, Argument)]
    return bool(parameters) and not any(
        "noalias" in each.function.attributes.param(each.index) for each in parameters
    )
