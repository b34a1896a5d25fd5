"""The handlers of the operations that mean the same in every stage."""

from dxpass.dxil.operations.calls import OpInfo
from dxpass.execute.engine.threads import Handler
from dxpass.execute.ops import (
    bit_ops,
    buffer_ops,
    handle_ops,
    linalg,
    math_ops,
    ray_query_ops,
    register_ops,
    sample_ops,
    texture_ops,
    thread_ops,
    wave_ops,
)

COMMON_HANDLERS: dict[OpInfo, Handler] = {
    **bit_ops.HANDLERS,
    **buffer_ops.HANDLERS,
    **handle_ops.HANDLERS,
    **linalg.HANDLERS,
    **math_ops.HANDLERS,
    **ray_query_ops.HANDLERS,
    **register_ops.HANDLERS,
    **sample_ops.HANDLERS,
    **texture_ops.HANDLERS,
    **thread_ops.HANDLERS,
    **wave_ops.HANDLERS,
}
