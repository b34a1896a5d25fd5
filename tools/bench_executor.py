"""Times the executor on large dispatches and a draw, against the same arithmetic in plain NumPy.

Usage: python tools/bench_executor.py [--groups N]
"""

from __future__ import annotations

import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial

import click
import numpy as np

import dxpass
from dxpass.dxil.enums import ResourceClass
from dxpass.execute.engine.lanes import Array
from dxpass.execute.engine.memory import Memory
from dxpass.execute.harness.pipeline_file import parse_pipeline_file
from dxpass.execute.options import Options
from dxpass.execute.resources.views import Slot, View
from dxpass.execute.stages.compute import dispatch

THREADS, ROUNDS, WAVE = 256, 32, 32
SHADER = f"""
target triple = "dxil-ms-dx"
%dx.types.Handle = type {{ i8* }}
%dx.types.ResRet.f32 = type {{ float, float, float, float, i32 }}
%Data = type {{ i32 }}
@tile = addrspace(3) global [{THREADS} x float] undef
define void @main() {{
entry:
  %data = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %local = and i32 %id, {THREADS - 1}
  %at = shl i32 %id, 2
  %row = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %data,
    i32 %at, i32 undef)
  %first = extractvalue %dx.types.ResRet.f32 %row, 0
  br label %loop
loop:
  %round = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = phi float [ %first, %entry ], [ %y, %latch ]
BODY
  %next = add i32 %round, 1
  %done = icmp eq i32 %next, {ROUNDS}
  br i1 %done, label %exit, label %loop
exit:
  call void @dx.op.bufferStore.f32(i32 69, %dx.types.Handle %data, i32 %at, i32 undef,
    float %y, float undef, float undef, float undef, i8 1)
  ret void
}}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.threadId.i32(i32, i32)
declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32)
declare void @dx.op.bufferStore.f32(i32, %dx.types.Handle, i32, i32, float, float, float, float, i8)
declare float @dx.op.waveActiveOp.f32(i32, float, i8, i8)
declare void @dx.op.barrier(i32, i32)
!dx.shaderModel = !{{!0}}
!dx.resources = !{{!1}}
!dx.entryPoints = !{{!2}}
!0 = !{{!"cs", i32 6, i32 0}}
!1 = !{{null, !{{!3}}, null, null}}
!2 = !{{void ()* @main, !"main", null, !1, !{{i32 4, !{{i32 {THREADS}, i32 1, i32 1}}}}}}
!3 = !{{i32 0, %Data* undef, !"Data", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 0, null}}
"""
ARITHMETIC = """
  %rest = fsub float 1.0, %x
  %product = fmul float %rest, %x
  %y = fmul float %product, 3.75
  br label %latch
latch:
"""
DIVERGENT = """
  %low = fcmp olt float %x, 0.5
  br i1 %low, label %grow, label %shrink
grow:
  %grown = fmul float %x, 1.875
  br label %latch
shrink:
  %top = call float @dx.op.waveActiveOp.f32(i32 119, float %x, i8 3, i8 0)
  %gap = fsub float %top, %x
  %shrunk = fadd float %gap, 0.125
  br label %latch
latch:
  %y = phi float [ %grown, %grow ], [ %shrunk, %shrink ]
"""
TILE = f"getelementptr [{THREADS} x float], [{THREADS} x float] addrspace(3)* @tile, i32 0"
GROUPSHARED = f"""
  %own = {TILE}, i32 %local
  store float %x, float addrspace(3)* %own
  call void @dx.op.barrier(i32 80, i32 9)
  %mirror = sub i32 {THREADS - 1}, %local
  %other = {TILE}, i32 %mirror
  %theirs = load float, float addrspace(3)* %other
  call void @dx.op.barrier(i32 80, i32 9)
  %part = fmul float %theirs, 0.25
  %y = fadd float %part, %x
  br label %latch
latch:
"""

WIDTH, HEIGHT, PIXEL_ROUNDS = 1920, 1080, 50
PIPELINE = f"""
Shaders: [{{Stage: Vertex}}, {{Stage: Pixel}}]
Buffers:
  - {{Name: Corners, Format: Float32, Data: [-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0, 1]}}
  - {{Name: Image, Format: Float32, Channels: 4, FillSize: {16 * WIDTH * HEIGHT},
     OutputProps: {{Width: {WIDTH}, Height: {HEIGHT}}}}}
Bindings:
  VertexBuffer: Corners
  VertexAttributes: [{{Name: PLACE, Format: Float32, Channels: 4, Offset: 0}}]
  RenderTarget: Image
"""
STAGE = """
target triple = "dxil-ms-dx"
define void @main() {{
{body}
  ret void
}}
declare float @dx.op.loadInput.f32(i32, i32, i32, i8, i32)
declare void @dx.op.storeOutput.f32(i32, i32, i32, i8, float)
declare float @dx.op.binary.f32(i32, float, float)
declare float @dx.op.tertiary.f32(i32, float, float, float)
!dx.shaderModel = !{{!0}}
!dx.entryPoints = !{{!1}}
!0 = !{{!"{profile}", i32 6, i32 0}}
!1 = !{{void ()* @main, !"main", !{{!{{!2}}, !{{{outputs}}}, null}}, null, null}}
!2 = !{{i32 0, !"PLACE", i8 9, i8 0, !{{i32 0}}, i8 2, i32 1, i8 4, i32 0, i8 0, null}}
!3 = !{{i32 1, !"SV_Position", i8 9, i8 3, !{{i32 0}}, i8 4, i32 1, i8 4, i32 1, i8 0, null}}
!4 = !{{i32 0, !"SV_Target", i8 9, i8 16, !{{i32 0}}, i8 0, i32 1, i8 4, i32 0, i8 0, null}}
"""
LOAD = "%{} = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 0, i8 {}, i32 undef)\n"
STORE = "call void @dx.op.storeOutput.f32(i32 5, i32 {}, i32 0, i8 {}, float %{})\n"
# Six cheap instructions, where the executor's own overhead shows most.
PIXEL_ROUND = """
  %xy{0} = fmul float %x{0}, %y{0}
  %gap{0} = fsub float %x{0}, %xy{0}
  %top{0} = call float @dx.op.binary.f32(i32 35, float %gap{0}, float %y{0})
  %x{1} = call float @dx.op.tertiary.f32(i32 46, float %top{0}, float 0.125, float %x0)
  %sum{0} = fadd float %xy{0}, %y0
  %y{1} = fmul float %sum{0}, 0.25
"""


def pixel_shaders() -> list[dxpass.Module]:
    """A vertex shader that passes its input on, and a pixel shader that computes with it."""
    vertex = "".join(
        LOAD.format(axis, column) + STORE.format(0, column, axis) + STORE.format(1, column, axis)
        for column, axis in enumerate("xyzw")
    )
    pixel = LOAD.format("x0", 0) + LOAD.format("y0", 1)
    pixel += "".join(PIXEL_ROUND.format(step, step + 1) for step in range(PIXEL_ROUNDS))
    for column, axis in enumerate("xyxy"):
        pixel += STORE.format(0, column, f"{axis}{PIXEL_ROUNDS}")
    return [
        dxpass.parse(STAGE.format(body=vertex, profile="vs", outputs="!2, !3")),
        dxpass.parse(STAGE.format(body=pixel, profile="ps", outputs="!4")),
    ]


def pixels(x0: Array, y0: Array) -> tuple[Array, Array]:
    x, y = x0, y0
    for _ in range(PIXEL_ROUNDS):
        xy = x * y
        x, y = np.maximum(x - xy, y) * 0.125 + x0, (xy + y0) * 0.25
    return x, y


def arithmetic(x: Array) -> Array:
    return np.asarray((1 - x) * x * 3.75)


def divergent(x: Array) -> Array:
    waves = x.reshape(-1, WAVE)
    top = waves.max(axis=1, keepdims=True)
    return np.where(waves < 0.5, waves * 1.875, top - waves + 0.125).reshape(-1)


def groupshared(x: Array) -> Array:
    return np.asarray(x.reshape(-1, THREADS)[:, ::-1].reshape(-1) * 0.25 + x)


def repeat(step: Callable[[Array], Array], values: Array) -> Array:
    for _ in range(ROUNDS):
        values = step(values)
    return values


def execute(module: dxpass.Module, values: Array) -> tuple[Array, int]:
    data = values.copy()
    view = View("Data", Memory(data.view(np.uint8)), data.dtype)
    groups = (len(data) // THREADS, 1, 1)
    report = dispatch(module, {Slot(ResourceClass.UAV, 0, 0): view}, groups, Options())
    return data, report.lane_instructions


def seconds(action: Callable[[], object]) -> float:
    return min(timeit.repeat(action, timer=time.process_time, number=1, repeat=3))


def time_draw() -> None:
    """The executor's time includes the vertex shader, the rasterizer and the depth test."""
    shaders, pipeline = pixel_shaders(), parse_pipeline_file(PIPELINE, "the pipeline")
    across, down = ((2 * np.arange(size) + 1) / size - 1 for size in (WIDTH, HEIGHT))
    places = np.meshgrid(across.astype(np.float32), -down.astype(np.float32))
    tracemalloc.start()
    image = dxpass.run_pipeline(shaders, pipeline).buffers["Image"].image()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    if not np.allclose(image, np.stack(2 * pixels(*places), axis=2), atol=1e-6):
        raise click.ClickException("pixels: the executor and NumPy disagree")
    ours = seconds(partial(dxpass.run_pipeline, shaders, pipeline))
    row("pixels", WIDTH * HEIGHT * 6 * PIXEL_ROUNDS, ours, seconds(partial(pixels, *places)))
    click.echo(f"The {WIDTH}x{HEIGHT} draw allocates at most {peak >> 20} MiB.")


def row(name: str, instructions: int, ours: float, plain: float) -> None:
    rate = instructions / ours / 1e6
    click.echo(f"{name:<13} {rate:21.0f} {ours:8.3f} {plain:8.3f} {ours / plain:6.1f}")


@click.command(help=__doc__)
@click.option("--groups", default=4096, show_default=True, help=f"Groups of {THREADS} threads.")
def main(groups: int) -> None:
    values = np.random.default_rng(0).random(groups * THREADS, np.float32)
    click.echo("kernel        M lane-instructions/s  seconds  NumPy's  ratio")
    for body, step in (ARITHMETIC, arithmetic), (DIVERGENT, divergent), (GROUPSHARED, groupshared):
        module = dxpass.parse(SHADER.replace("BODY", body))
        result, count = execute(module, values)
        if not np.array_equal(result, repeat(step, values)):
            raise click.ClickException(f"{step.__name__}: the executor and NumPy disagree")
        ours = seconds(partial(execute, module, values))
        row(step.__name__, count, ours, seconds(partial(repeat, step, values)))
    time_draw()


if __name__ == "__main__":
    main()
