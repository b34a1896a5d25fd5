; A library's resource is a variable, which goes with its record.
; RUN: dxpass-opt -S '-passes=default<O2>,validate' %s | FileCheck %s

; CHECK-NOT: Dead
; CHECK: !{i32 0, {{.*}}, !"Live",
; CHECK-NOT: Dead
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"

%"class.Buffer<float>" = type { float }
%dx.types.Handle = type { i8* }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }

@"\01?Dead@@3PAV?$Buffer@M@@A" = external constant [4 x %"class.Buffer<float>"], align 4
@"\01?Live@@3V?$Buffer@M@@A" = external constant %"class.Buffer<float>", align 4
@dx.nothing.a = internal constant [1 x i32] zeroinitializer

define float @"\01?f@@YAMI@Z"(i32 %i) #0 {
  %1 = load %"class.Buffer<float>", %"class.Buffer<float>"* @"\01?Live@@3V?$Buffer@M@@A"
  %2 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  %3 = and i32 %i, 1
  %4 = add i32 0, %3
  %5 = icmp ugt i32 %4, 1
  %6 = icmp ne i1 %5, false
  %7 = icmp ne i1 %6, false
  br i1 %7, label %8, label %14

  %9 = getelementptr inbounds [4 x %"class.Buffer<float>"], [4 x %"class.Buffer<float>"]* @"\01?Dead@@3PAV?$Buffer@M@@A", i32 0, i32 %i
  %10 = load %"class.Buffer<float>", %"class.Buffer<float>"* %9
  %11 = call %dx.types.Handle @"dx.op.createHandleForLib.class.Buffer<float>"(i32 160, %"class.Buffer<float>" %10)
  %12 = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %11, i32 0, i32 undef)
  %13 = extractvalue %dx.types.ResRet.f32 %12, 0
  br label %18

  %15 = call %dx.types.Handle @"dx.op.createHandleForLib.class.Buffer<float>"(i32 160, %"class.Buffer<float>" %1)
  %16 = call %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32 68, %dx.types.Handle %15, i32 %i, i32 undef)
  %17 = extractvalue %dx.types.ResRet.f32 %16, 0
  br label %18

  %19 = phi float [ %13, %8 ], [ %17, %14 ]
  %20 = load i32, i32* getelementptr inbounds ([1 x i32], [1 x i32]* @dx.nothing.a, i32 0, i32 0)
  ret float %19
}

declare %dx.types.ResRet.f32 @dx.op.bufferLoad.f32(i32, %dx.types.Handle, i32, i32) #1

declare %dx.types.Handle @"dx.op.createHandleForLib.class.Buffer<float>"(i32, %"class.Buffer<float>") #1

attributes #0 = { nounwind }
attributes #1 = { nounwind readonly }

!llvm.ident = !{!0}
!dx.version = !{!1}
!dx.valver = !{!2}
!dx.shaderModel = !{!3}
!dx.resources = !{!4}
!dx.typeAnnotations = !{!9}
!dx.entryPoints = !{!16}

!0 = !{!"dxc(private) 1.9.0.15466 (main, 9a3e225da-dirty)"}
!1 = !{i32 1, i32 3}
!2 = !{i32 1, i32 10}
!3 = !{!"lib", i32 6, i32 3}
!4 = !{!5, null, null, null}
!5 = !{!6, !8}
!6 = !{i32 0, [4 x %"class.Buffer<float>"]* @"\01?Dead@@3PAV?$Buffer@M@@A", !"Dead", i32 -1, i32 -1, i32 4, i32 10, i32 0, !7}
!7 = !{i32 0, i32 9}
!8 = !{i32 1, %"class.Buffer<float>"* @"\01?Live@@3V?$Buffer@M@@A", !"Live", i32 -1, i32 -1, i32 1, i32 10, i32 0, !7}
!9 = !{i32 1, float (i32)* @"\01?f@@YAMI@Z", !10}
!10 = !{!11, !14}
!11 = !{i32 1, !12, !13}
!12 = !{i32 7, i32 9}
!13 = !{}
!14 = !{i32 0, !15, !13}
!15 = !{i32 7, i32 5}
!16 = !{null, !"", null, !4, !17}
!17 = !{i32 0, i64 1}

