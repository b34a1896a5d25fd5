"""Runs any one shader stage by itself, on arrays.

    stage = prepare_stage(module, find_entry(module, name), bindings, options)
    outputs = stage.run({each.key: ... for each in stage.inputs}, count)
    stage.runner.report()

Each class says what its inputs and outputs are. The views in `bindings` change in place.
"""

from __future__ import annotations

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.execute.engine.instructions import Maker
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Bindings
from dxpass.execute.stages.base import ShaderStage
from dxpass.execute.stages.compute import ComputeStage
from dxpass.execute.stages.exported import FunctionStage
from dxpass.execute.stages.geometry import GeometryStage
from dxpass.execute.stages.mesh import AmplificationStage, MeshStage
from dxpass.execute.stages.patches import DomainStage, HullStage
from dxpass.execute.stages.pixel import PixelStage
from dxpass.execute.stages.rays.single import RayStage
from dxpass.execute.stages.vertex import VertexStage
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

STAGES: dict[Stage, type[ShaderStage]] = {
    Stage.compute: ComputeStage,
    Stage.vertex: VertexStage,
    Stage.hull: HullStage,
    Stage.domain: DomainStage,
    Stage.geometry: GeometryStage,
    Stage.pixel: PixelStage,
    Stage.amplification: AmplificationStage,
    Stage.mesh: MeshStage,
    **dict.fromkeys(RAY_STAGES, RayStage),
    Stage.library: FunctionStage,
}


def prepare_stage(
    module: Module,
    entry: EntryPoint,
    bindings: Bindings,
    options: Options,
    stand_in: Maker | None = None,
) -> ShaderStage:
    """Raises if the executor lacks the stage, or anything that the shader uses."""
    if entry.stage not in STAGES:
        what = (
            "a work graph's node" if entry.stage is Stage.node else f"a {entry.stage.name} shader"
        )
        raise error_at(entry.function, f"the executor cannot run {what}")
    return STAGES[entry.stage](module, entry, bindings, options, stand_in)
