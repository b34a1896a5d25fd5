"""A plugin that counts how often each block runs, in a buffer that it adds."""

import dxpass
from dxpass.dxil import Op, add_resource, create_handle, emit
from dxpass.ir import I32

ADD = 0  # the first of atomicBinOp's operations


@dxpass.module_pass("count-blocks")
def count_blocks(module: dxpass.Module, cx: dxpass.Context, *, at: str = "u0:space9") -> None:
    """Count each block's executions in a new buffer, with one word for each block."""
    counts = add_resource(module, "BlockCounts", "RWByteAddressBuffer", at)
    blocks = [block for function in module.definitions() for block in function.blocks]
    for slot, block in enumerate(blocks):
        builder = dxpass.Builder.at_start(block)
        handle = create_handle(builder, counts)
        emit(builder, Op.AtomicBinOp, handle, ADD, 4 * slot, None, None, 1, overload=I32)
        cx.count("blocks instrumented")
