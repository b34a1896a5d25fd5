"""Wraps a few lines of modern IR in a kernel, and runs it on rows of numbers."""

import numpy as np

import dxpass
from dxpass.dxil.model.target import set_shader_model
from dxpass.ir.verifier import verify
from dxpass.pipeline.running import run

HANDLE = 'target("dx.RawBuffer", i64, 1, 0)'
NATIVE_16BIT = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"dx.nativelowprec", i32 1}'


def kernel(body, inputs, outputs=1, *, minor=6, native=True, extra=""):
    """`body` reads the i64 values %in0, %in1, ... and defines %out0, %out1, ..."""

    def pointer(name, handle, stride, index):
        return f"""
  %{name}.row = mul i32 %thread, {stride}
  %{name}.at = add i32 %{name}.row, {index}
  %{name}.ptr = call ptr @llvm.dx.resource.getpointer({HANDLE} {handle}, i32 %{name}.at)"""

    loads = [
        f"{pointer(f'in{i}', '%in', inputs, i)}\n  %in{i} = load i64, ptr %in{i}.ptr"
        for i in range(inputs)
    ]
    stores = [
        f"{pointer(f'out{i}', '%out', outputs, i)}\n  store i64 %out{i}, ptr %out{i}.ptr"
        for i in range(outputs)
    ]
    bind = f"call {HANDLE} @llvm.dx.resource.handlefrombinding"
    return f"""target triple = "dxil-pc-shadermodel6.{minor}-compute"
define void @main() "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" {{
entry:
  %in = {bind}(i32 0, i32 0, i32 1, i32 0, ptr null)
  %out = {bind}(i32 0, i32 1, i32 1, i32 0, ptr null)
  %thread = call i32 @llvm.dx.thread.id(i32 0){"".join(loads)}
{body}{"".join(stores)}
  ret void
}}
{extra}
{NATIVE_16BIT * native}
"""


def legalized(module, minor=None):
    module = dxpass.parse(module) if isinstance(module, str) else module
    if minor is not None:
        set_shader_model(module, (6, minor))
    dxpass.PassManager("legalize").run(module)
    verify(module)
    return module


def results(module, rows, outputs=1):
    """What each thread writes, given one row of inputs each."""
    padded = [*rows, *[rows[0]] * (-len(rows) % 4)]
    given = np.array([[value % 2**64 for value in row] for row in padded], np.uint64)
    taken = np.zeros((len(padded), outputs), np.uint64)
    found = run(module, {"u0": given, "u1": taken}, len(padded) // 4)["u1"]
    return found.tolist()[: len(rows)]


def signed(value, bits):
    return value - (value >> bits - 1 << bits)
