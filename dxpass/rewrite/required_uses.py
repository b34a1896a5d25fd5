"""Instructions that the validator wants to see, even where they do nothing.

Each column of a system output must be written somewhere, and each resource of a library must be
used. Deleting dead code can take the last such instruction away.
"""

from __future__ import annotations

from collections.abc import Iterable

from dxpass.dxil.model.resources import read_resources
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, calls, emit, op_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, ConstantInt, i32, zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function, Global, GlobalVariable
from dxpass.ir.types import ArrayType
from dxpass.ir.values import Value

_OUTPUT_STORES = (Op.StoreOutput, Op.StorePatchConstant, Op.StoreVertexOutput)

# By opcode, signature element and column: the declaration that is called to write it.
WrittenColumns = dict[tuple[Value, Value, Value], Function]


def written_columns(function: Function) -> WrittenColumns:
    """Take this before deleting blocks, for `restore_output_stores`."""
    return {
        (inst.operands[0], inst.operands[1], inst.operands[3]): inst.callee
        for inst in inventory_of(function).calls
        if inst.callee and inst.callee.name.startswith("dx.op.store")
        if op_of(inst) in _OUTPUT_STORES
        and isinstance(inst.operands[1], ConstantInt)
        and isinstance(inst.operands[3], ConstantInt)
    }


def restore_output_stores(function: Function, before: WrittenColumns) -> None:
    """Write the columns that have lost their last store, in a block that never runs."""
    after = written_columns(function) if before else {}
    lost = {key: callee for key, callee in before.items() if key not in after}
    if not lost:
        return
    # A mesh shader may write only after it has set its output counts, which it does once.
    counts = calls(function, Op.SetMeshOutputCounts)
    place = counts[0].next if counts else function.blocks[0].terminator
    assert place is not None
    head = place.parent
    tail = head.split_before(place)
    builder = Builder(function.add_block(after=head), like=place)
    Builder(head, like=place).branch(FALSE, builder.block, tail)
    if not counts and any(code is i32(Op.StoreVertexOutput.code) for code, _, _ in lost):
        emit(builder, Op.SetMeshOutputCounts, 0, 0)
    for (code, element, column), callee in lost.items():
        _, _, row, _, *rest = map(zero, callee.value_type.params)
        builder.call(callee, [code, element, row, column, *rest])
    builder.jump(tail)


def restore_resource_uses(function: Function, once_used: Iterable[Global]) -> None:
    """Load each resource of a library that has lost its last use. It keeps its record that way."""
    module = function.module
    unused = [x for x in once_used if isinstance(x, GlobalVariable) and not x.users]
    if not unused or not module.typed_pointers or not target_of(module).is_library:
        return
    # From shader model 6.6 a record holds a cast of the variable, and that counts as a use.
    symbols = {resource.symbol for resource in read_resources(module)}
    builder = Builder.before(function.blocks[0].terminator)
    for variable in filter(symbols.__contains__, unused):
        address: GlobalVariable | Instruction = variable
        type = variable.value_type
        while isinstance(type, ArrayType):
            # No constant index is within an unbounded array, whose type has no elements.
            index = builder.binary("add", i32(0), 0)
            address, type = builder.gep(type, address, (0, index)), type.element
        builder.load(type, address)
