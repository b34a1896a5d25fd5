"""Among many variables, pointer choices share their offsets. Each must still reach its own."""

import numpy as np
import pytest

import dxpass

BUFFER = 'target("dx.RawBuffer", i32, 1, 0)'
COUNT = 12


def shader(by_phi):
    """Array k holds 100k, 100k+1 and so on. Thread t picks array t, and steps on from there."""
    lines = []
    for k in range(COUNT):
        lines.append(f"%a{k} = alloca [{20 + k} x i32]")
        for i in range(20):
            lines.append(f"%e{k}.{i} = getelementptr i32, ptr %a{k}, i32 {i}")
            lines.append(f"store i32 {100 * k + i}, ptr %e{k}.{i}")
    lines += ["%p0 = getelementptr i32, ptr %a0, i32 0", "br label %b1"]
    for k in range(1, COUNT):
        lines += [f"b{k}:", f"%c{k} = icmp eq i32 %t, {k}"]
        lines.append(f"%n{k} = getelementptr i32, ptr %a{k}, i32 {'%odd' if k % 3 else k % 2}")
        lines.append(f"%s{k} = getelementptr i32, ptr %p{k - 1}, i32 1")
        if by_phi:
            lines += [f"br i1 %c{k}, label %y{k}, label %m{k}", f"y{k}:", f"br label %m{k}"]
            lines += [f"m{k}:", f"%p{k} = phi ptr [%n{k}, %y{k}], [%s{k}, %b{k}]"]
        else:
            lines.append(f"%p{k} = select i1 %c{k}, ptr %n{k}, ptr %s{k}")
        lines.append(f"br label %b{k + 1}")
    body = "\n".join(lines)
    return f"""target triple = "dxil-pc-shadermodel6.6-compute"
define void @main() "hlsl.numthreads"="{COUNT},1,1" "hlsl.shader"="compute" {{
%h = call {BUFFER} @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr null)
%t = call i32 @llvm.dx.thread.id(i32 0)
%odd = and i32 %t, 1
{body}
b{COUNT}:
%value = load i32, ptr %p{COUNT - 1}
%out = call ptr @llvm.dx.resource.getpointer({BUFFER} %h, i32 %t)
store i32 %value, ptr %out
ret void
}}"""


@pytest.mark.parametrize("by_phi", [False, True])
def test_each_thread_reads_the_array_that_it_chose(by_phi):
    result = dxpass.run(dxpass.parse(shader(by_phi)), {"u0": np.zeros(COUNT, np.uint32)})
    assert result["u0"].tolist() == [100 * t + t % 2 + COUNT - 1 - t for t in range(COUNT)]
