"""Runs a vertex shader: one thread for each vertex."""

from __future__ import annotations

from dxpass.dxil.operations.calls import Op
from dxpass.execute.engine.threads import Roster
from dxpass.execute.stages.base import (
    SIGNATURE_HANDLERS,
    Invocations,
    Outputs,
    ShaderStage,
    lane_items,
    system_handlers,
)
from dxpass.execute.stages.registers import Registers, Values


class VertexStage(ShaderStage):
    """Each input and output is (vertices, columns)."""

    handlers = SIGNATURE_HANDLERS | system_handlers(
        Op.StartVertexLocation, Op.StartInstanceLocation
    )

    def _run_batch(self, values: Values, items: range) -> Values:
        signatures = self.entry.signatures
        with self.runner.start(len(items), Roster.counting("vertex", items[0])) as threads:
            inputs = Registers(signatures.inputs, threads.count).fill(values)
            outputs = Outputs(signatures.outputs, threads.count, self.runner.blank)
            threads.attach(Invocations(values, lane_items(threads, len(items)), inputs), outputs)
            self.runner.call(threads, self.runner.function)
        return outputs.values((len(items),))
