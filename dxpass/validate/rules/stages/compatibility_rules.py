"""Whether an entry point offers what its code, and the code that it calls, needs."""

from __future__ import annotations

from dxpass.analysis.calls import reached_from
from dxpass.analysis.shader_flags import shader_flags
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.nodes import Launch
from dxpass.dxil.model.target import version_text
from dxpass.dxil.operations.families import GROUP_STAGES
from dxpass.formats.container.requirements import LinkNeeds, function_requirements
from dxpass.ir.module import Function, Module
from dxpass.validate.rule import Faults, on_module
from dxpass.validate.shader import Shader


@on_module
def entries_offer_what_their_code_needs(module: Module, shader: Shader) -> Faults:
    flags = shader.cx.get(shader_flags, module).of_function
    needs = function_requirements(module, dict(shader.entries.items()), flags)
    for root, entry in shader.entries.items():
        if not root.blocks or entry.stage is Stage.invalid:
            continue
        unplaced = {name for name, *_ in _conflicts(entry, needs[root], flags[root], shader)}
        # Callees come first, so each conflict is laid on the function that brings it in.
        for function in reached_from([root], shader.cx) if unplaced else ():
            found = _conflicts(entry, needs[function], flags[function], shader)
            new = {name: message for name, message, *_ in found if name in unplaced}
            unplaced -= new.keys()
            if new:
                yield *_summary(root, function), root
            for name, message in new.items():
                yield name, f"@{function.name} {message}", function


def _summary(root: Function, culprit: Function) -> tuple[str, str]:
    if culprit is root:
        return "Sm.IncompatibleOperation", f"@{root.name} does what this kind of entry cannot"
    return "Sm.IncompatibleCallInEntry", f"this kind of entry cannot call @{culprit.name}"


def _conflicts(entry: EntryPoint, need: LinkNeeds, flags: int, shader: Shader) -> Faults:
    stage, model = entry.stage, shader.target.model
    is_lone_thread = stage is Stage.node and entry.node.launch is Launch.thread
    if not need.stages >> stage & 1:
        yield "Sm.IncompatibleStage", f"cannot run in a {stage.name} shader; change the stage"
    if model < need.model:
        yield "Sm.IncompatibleShaderModel", f"needs shader model {version_text(need.model)}"
    if flags & Flag.RequiresGroup and (is_lone_thread or stage not in GROUP_STAGES):
        yield "Sm.IncompatibleRequiresGroup", "needs a thread group; use a stage that has one"
    if not flags & Flag.UsesDerivatives or stage not in GROUP_STAGES:
        return
    x, y, z = entry.num_threads or (0, 0, 0)
    if is_lone_thread:
        yield "Sm.IncompatibleDerivLaunch", "takes derivatives; make the launch broadcasting"
    if stage is not Stage.node and model < (6, 6):
        yield "Sm.IncompatibleDerivInComputeShaderModel", "takes derivatives; target model 6.6"
    if x % 4 if (y, z) == (1, 1) else x % 2 or y % 2:
        yield (
            "Sm.IncompatibleThreadGroupDim",
            f"takes derivatives, but {x}x{y}x{z} threads make no whole quads; "
            "use a row of a multiple of 4, or an even X and Y",
        )
