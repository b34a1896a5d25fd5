"""Makes the variables that take an old one's place, and hands its other duties over to them."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.ir.builder import Builder
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantFloat,
    ConstantInt,
    Undef,
    const_aggregate,
    const_int,
    constant_members,
    undef,
    zero,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.limits import MAX_EXPANSION
from dxpass.ir.metadata import MDNode, fragment_word
from dxpass.ir.module import GlobalVariable
from dxpass.ir.types import (
    I8,
    I64,
    ArrayType,
    StructType,
    Type,
    innermost,
    member_count,
    scalar_bits,
)
from dxpass.ir.values import MetadataValue
from dxpass.passes.legalize.memory._storage.pieces import bits_of, from_bits
from dxpass.passes.legalize.memory._storage.shapes import width_of
from dxpass.passes.legalize.memory.flatten_memory.columns import Columns, Part

Variable = Instruction | GlobalVariable


def new_variable(old: Variable, type: Type, name: str) -> Variable:
    """A global is named apart until the old one is gone, and is left without an initializer."""
    alignment = max(width_of(innermost(type)), 1 if scalar_bits(innermost(type)) else old.align)
    if isinstance(old, Instruction):
        return Builder.before(old).alloca(type, alignment, name if old.name else "")
    new = old.module.add_variable(name, type, old.type.addrspace)
    new.update(linkage=old.linkage, qualifiers=old.qualifiers, is_constant=old.is_constant)
    new.update(align=alignment, line=old.line)
    return new


def part_initializer(
    old: GlobalVariable, columns: Columns, part: Part, layout: DataLayout
) -> Constant | None:
    if not isinstance(old.initializer, ConstantAggregate | ConstantInt | ConstantFloat):
        return _blank_like(old.initializer, part.type)
    if part.count > MAX_EXPANSION:
        raise error_at(old, f"the initializer of @{old.name} is too large to flatten")
    image: dict[int, int] = {}
    for start, scalar in _scalars(old.initializer, 0, layout):
        image.update(enumerate(bits_of(scalar).to_bytes(width_of(scalar.type), "little"), start))
    values = []
    for start in columns.sources(part):
        data = bytes([image.get(at, 0) for at in range(start, start + width_of(part.scalar))])
        values.append(from_bits(part.held, int.from_bytes(data, "little")))
    return values[0] if part.count == 1 else const_aggregate(part.type, values)


def collapsed_initializer(old: GlobalVariable, type: Type) -> Constant | None:
    """The same elements, in an array of one dimension."""
    if not isinstance(old.initializer, ConstantAggregate):
        return _blank_like(old.initializer, type)
    if member_count(type) > MAX_EXPANSION:
        raise error_at(old, f"the initializer of @{old.name} is too large to flatten")
    elements: list[Constant] = [old.initializer]
    while isinstance(elements[0].type, ArrayType):
        elements = [member for element in elements for member in constant_members(element)]
    return const_aggregate(type, elements)


def _blank_like(initializer: Constant | None, type: Type) -> Constant | None:
    if initializer is None:
        return None
    return undef(type) if isinstance(initializer, Undef) else zero(type)


def _scalars(constant: Constant, start: int, layout: DataLayout) -> Iterator[tuple[int, Constant]]:
    type = constant.type
    if isinstance(constant, ConstantInt | ConstantFloat):
        yield start, constant
    elif isinstance(constant, ConstantAggregate) and isinstance(type, StructType):
        for offset, member in zip(layout.field_offsets(type), constant.elements):
            yield from _scalars(member, start + offset, layout)
    elif isinstance(constant, ConstantAggregate):
        stride = layout.size_of(constant.elements[0].type)
        if stride * len(constant.elements) > layout.size_of(type):
            bits = sum(bits_of(x) << n * scalar_bits(type) for n, x in enumerate(constant.elements))
            data = bits.to_bytes(layout.size_of(type), "little")
            yield from ((at, const_int(I8, byte)) for at, byte in enumerate(data, start))
            return
        for index, member in enumerate(constant.elements):
            yield from _scalars(member, start + index * stride, layout)


def move_lifetime_marker(
    marker: Instruction, variables: list[Variable], layout: DataLayout
) -> None:
    builder = Builder.before(marker)
    for variable in variables:
        size = [const_int(I64, layout.size_of(variable.value_type))] * (len(marker.args) - 1)
        pointer = builder.cast("bitcast", variable, marker.args[-1].type)
        assert marker.callee is not None
        builder.call(marker.callee, [*size, pointer])
    marker.erase()


def move_declaration(call: Instruction, pieces: list[tuple[Variable, int, int]], size: int) -> None:
    """Tell the debugger which new variable holds which bytes (start, length) of the old one."""
    expression = call.operands[2].content if isinstance(call.operands[2], MetadataValue) else None
    is_plain = isinstance(expression, MDNode) and not expression.operands
    word = fragment_word(call.function.module.typed_pointers)
    for variable, start, length in pieces:
        operands = [MetadataValue(variable), *call.operands[1:]]
        if length < size:
            fragment = MDNode([word, 8 * start, 8 * length], "DIExpression")
            operands[2] = MetadataValue(fragment)
        if is_plain or length >= size:
            Builder.before(call).insert(call.clone(operands))
    call.erase()
