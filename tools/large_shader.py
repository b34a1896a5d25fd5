"""A large compute shader in clang's IR: a chain of loads, vector arithmetic and branches."""

VEC = "<4 x float>"
HANDLE = f'target("dx.RawBuffer", {VEC}, 1, 0)'
BIND = "@llvm.dx.resource.handlefrombinding.tdx.RawBuffer_v4f32_1_0t"
POINTER = "@llvm.dx.resource.getpointer.p0.tdx.RawBuffer_v4f32_1_0t"
_LINES_PER_STEP = 16


def large_shader(lines: int) -> str:
    steps = "\n".join(map(_step, range(1, lines // _LINES_PER_STEP + 1)))
    return f"""target triple = "dxilv1.6-unknown-shadermodel6.6-compute"
define void @main() #0 {{
j0:
  %h = call {HANDLE} {BIND}(i32 0, i32 0, i32 1, i32 0, ptr null)
  %t = call i32 @llvm.dx.thread.id(i32 0)
  %r0 = fadd {VEC} zeroinitializer, splat (float 1.0)
{steps}
  ret void
}}
declare {HANDLE} {BIND}(i32, i32, i32, i32, ptr)
declare ptr {POINTER}({HANDLE}, i32)
declare i32 @llvm.dx.thread.id(i32)
declare float @llvm.dx.fdot.v4f32({VEC}, {VEC})
declare {VEC} @llvm.sin.v4f32({VEC})
attributes #0 = {{ noinline nounwind "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" }}
!dx.valver = !{{!0}}
!0 = !{{i32 1, i32 8}}
"""


def _step(i: int) -> str:
    return f"""  %i{i} = add i32 %t, {i}
  %p{i} = call ptr {POINTER}({HANDLE} %h, i32 %i{i})
  %a{i} = load {VEC}, ptr %p{i}, align 16
  %m{i} = fmul fast {VEC} %a{i}, %r{i - 1}
  %d{i} = call fast float @llvm.dx.fdot.v4f32({VEC} %m{i}, {VEC} %a{i})
  %c{i} = fcmp fast ogt float %d{i}, 5.000000e-01
  br i1 %c{i}, label %b{i}, label %j{i}
b{i}:
  %s{i} = call fast {VEC} @llvm.sin.v4f32({VEC} %m{i})
  %e{i} = insertelement {VEC} %s{i}, float %d{i}, i64 3
  br label %j{i}
j{i}:
  %r{i} = phi {VEC} [ %m{i}, %j{i - 1} ], [ %e{i}, %b{i} ]
  %f{i} = fadd fast {VEC} %r{i}, %a{i}
  %q{i} = call ptr {POINTER}({HANDLE} %h, i32 %i{i})
  store {VEC} %f{i}, ptr %q{i}, align 16"""
