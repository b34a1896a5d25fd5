"""Control flow and the call graph."""

from __future__ import annotations

from dxpass.analysis.calls import bottom_up_order, callees, reached_from
from dxpass.analysis.control_flow import block_order, dominators
from dxpass.dxil.operations.table import Op
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Function, Module
from dxpass.validate.op_calls import Call
from dxpass.validate.rule import Faults, on_call, on_function, on_module
from dxpass.validate.shader import Shader


@on_function
def loops_have_one_entrance_and_an_exit(function: Function, shader: Shader) -> Faults:
    if not function.blocks:
        return
    order, tree = shader.cx.get(block_order, function), shader.cx.get(dominators, function)
    position = {block: index for index, block in enumerate(order)}
    for block in order:
        for target in block.successors:
            if position[target] <= position[block] and not tree.dominates(target, block):
                message = "this branch closes a loop with several entrances; give it one header"
                yield "Flow.Reducible", message, block.terminator
                return
    exits = [block for block in order if not block.successors]
    leaving = set(postorder(exits, lambda block: block.predecessors))
    if trapped := [block for block in order if block not in leaving]:
        yield "Flow.DeadLoop", "this loop never ends; give it an exit", trapped[-1].terminator


@on_module
def nothing_recurses(module: Module, shader: Shader) -> Faults:
    edges = shader.cx.get(callees, module)
    reached = {*shader.called_from_outside, *reached_from(shader.hull_shaders, shader.cx)}
    for first, *others in shader.cx.get(bottom_up_order, module):
        if first in reached and (others or first in edges[first]):
            through = "".join(f", through @{other.name}" for other in others[:3])
            yield "Flow.NoRecursion", f"@{first.name} calls itself{through}; use a loop", first


@on_call(Op.OutputComplete)
def completed_record_is_left_alone(call: Call, shader: Shader) -> Faults:
    for user in call.arg("output").users:
        if user is not call.inst and shader.precedes(call.inst, user):
            message = "OutputComplete has already sent this record; move this use before it"
            yield "Instr.NodeRecordHandleUseAfterComplete", message, user
