"""Choices among different resources that the shader's author did not make."""

import numpy as np
import pytest

import dxpass
from dxpass.pipeline.running import run

HANDLE = 'target("dx.RawBuffer", i32, 1, 0)'
MERGED_BY_CLANG_21 = f"""
  %first = icmp eq i32 %odd, 0
  %h = select i1 %first, {HANDLE} %single, {HANDLE} %element
"""
INDEXED = f"""
  %array = alloca [2 x {HANDLE}]
  store {HANDLE} %single, ptr %array
  %second = getelementptr i8, ptr %array, i32 4
  store {HANDLE} %element, ptr %second
  %slot = getelementptr {HANDLE}, ptr %array, i32 %odd
  %h = load {HANDLE}, ptr %slot
"""


def shader(choice, clang, attributes):
    flag = "i1 false," if clang == 21 else ""
    bind = f"call {HANDLE} @llvm.dx.resource.handlefrombinding"
    return dxpass.parse(f"""
target triple = "dxil-pc-shadermodel6.6-compute"
define void @main() #0 {{
  %t = call i32 @llvm.dx.thread.id(i32 0)
  %odd = and i32 %t, 1
  %single = {bind}(i32 0, i32 0, i32 1, i32 0, {flag} ptr null)
  %element = {bind}(i32 0, i32 1, i32 2, i32 1, {flag} ptr null)
  {choice}
  %p = call ptr @llvm.dx.resource.getpointer({HANDLE} %h, i32 %t)
  store i32 7, ptr %p
  ret void
}}
attributes #0 = {{ {attributes} "hlsl.numthreads"="4,1,1" "hlsl.shader"="compute" }}
!llvm.ident = !{{!0}}
!0 = !{{!"clang version {clang}.1.0"}}
""")


@pytest.mark.parametrize(
    ("choice", "clang", "attributes"),
    [(MERGED_BY_CLANG_21, 21, ""), (INDEXED, 22, "noinline optnone")],
    ids=["merged by clang 21", "unoptimized array"],
)
def test_each_thread_writes_to_the_resource_that_it_chose(choice, clang, attributes):
    buffers = {name: np.zeros(4, np.uint32) for name in ("u0", "u1", "u2")}
    after = run(shader(choice, clang, attributes), buffers, groups=1)
    assert {name: data.tolist() for name, data in after.items()} == {
        "u0": [7, 0, 7, 0],
        "u1": [0, 0, 0, 0],
        "u2": [0, 7, 0, 7],
    }


@pytest.mark.parametrize("choice", [MERGED_BY_CLANG_21, INDEXED], ids=["select", "array"])
def test_later_optimized_code_may_not_choose(choice):
    with pytest.raises(dxpass.DxpassError, match="no unique resource"):
        dxpass.PassManager("legalize").run(shader(choice, 22, ""))
