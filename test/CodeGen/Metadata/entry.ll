; RUN: dxpass-opt -passes=legalize %s | FileCheck %s --check-prefixes=CHECK,SM66
; RUN: dxpass-opt -passes=legalize -shader-model=6.9 %s | FileCheck %s --check-prefixes=CHECK,SM69
; RUN: not dxpass-opt -passes=legalize -shader-model=6.5 %s 2>&1 | FileCheck %s --check-prefix=WAVE
; RUN: not dxpass-opt -passes=emit-metadata -mtriple=dxil-pc-shadermodel6.6-pixel %s 2>&1 | FileCheck %s --check-prefix=STAGE

; WAVE: error: a wave size needs shader model 6.6
; STAGE: error: the entry point is a compute shader, but the target is pixel

; CHECK: target triple = "dxil-ms-dx"
; CHECK: br i1 {{.*}}, !llvm.loop [[LOOP:![0-9]+]]
; CHECK-NOT: "hlsl.
; CHECK-NOT: !custom
; SM66: !{i32 1, i32 8}
; SM66: !{!"cs", i32 6, i32 6}
; SM69: !{i32 1, i32 9}
; SM69: !{!"cs", i32 6, i32 9}
; CHECK: !{void ()* @main, !"main", null, null, [[PROPERTIES:![0-9]+]]}
; SM66: [[PROPERTIES]] = !{i32 4, !{{[0-9]+}}, i32 11, !{{[0-9]+}}}
; SM69: [[PROPERTIES]] = !{i32 4, !{{[0-9]+}}, i32 23, !{{[0-9]+}}}
; CHECK-NEXT: !{i32 8, i32 4, i32 1}
; SM66-NEXT: !{i32 32}
; SM69-NEXT: !{i32 32, i32 0, i32 0}
; CHECK: [[LOOP]] = distinct !{[[LOOP]], [[HINT:![0-9]+]]}
; CHECK: [[HINT]] = !{!"llvm.loop.unroll.disable"}

target triple = "dxil-pc-shadermodel6.6-compute"

define void @main() convergent "hlsl.shader"="compute" "hlsl.numthreads"="8,4,1" "hlsl.wavesize"="32,0,0" {
entry:
  %n = call i32 @llvm.dx.group.id(i32 0)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.dx.group.memory.barrier.with.group.sync()
  %next = add i32 %i, 1
  %more = icmp samesign ult i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !1
done:
  ret void
}

!dx.valver = !{!0}
!custom = !{!2}
!0 = !{i32 1, i32 8}
!1 = distinct !{!1, !2, !3}
!2 = !{!"llvm.loop.mustprogress"}
!3 = !{!"llvm.loop.unroll.disable"}
