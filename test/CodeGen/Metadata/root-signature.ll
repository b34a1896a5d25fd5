; RUN: dxpass-opt -disable-output '-passes=print<dxil-root-signature>' %s 2>&1 | FileCheck %s
; RUN: not dxpass-opt -dxil-post-optimization-validation %s 2>&1 | FileCheck %s --check-prefix=FAULT

target triple = "dxil-pc-shadermodel6.6-pixel"

define void @shade() "hlsl.shader"="pixel" {
  %typed = call target("dx.TypedBuffer", float, 0, 0, 0) @llvm.dx.resource.handlefrombinding(i32 1, i32 6, i32 1, i32 0, ptr null)
  %unbound = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 9, i32 1, i32 0, ptr null)
  ret void
}

; FAULT: error: the root signature denies pixel shaders access
; FAULT: error: t6:space1 cannot be a root descriptor
; FAULT: error: the root signature does not bind u9 for the pixel stage
!dx.rootsignatures = !{!0}
!0 = !{ptr @shade, !{!1, !2, !3, !4}, i32 2}

; CHECK:      Root Signature Definitions
; CHECK-NEXT: Definition for 'shade':
; CHECK-NEXT: Flags: 0x000020
; CHECK-NEXT: Version: 2
; CHECK-NEXT: RootParametersOffset: 24
; CHECK-NEXT: NumParameters: 3
!1 = !{!"RootFlags", i32 32}
; CHECK-NEXT: - Parameter Type: Constants32Bit
; CHECK-NEXT:   Shader Visibility: All
; CHECK-NEXT:   Register Space: 8
; CHECK-NEXT:   Shader Register: 7
; CHECK-NEXT:   Num 32 Bit Values: 12
!2 = !{!"RootConstants", i32 0, i32 7, i32 8, i32 12}
; CHECK-NEXT: - Parameter Type: SRV
; CHECK-NEXT:   Shader Visibility: Pixel
; CHECK-NEXT:   Register Space: 1
; CHECK-NEXT:   Shader Register: 6
; CHECK-NEXT:   Flags: 8
!3 = !{!"RootSRV", i32 5, i32 6, i32 1, i32 8}
; CHECK-NEXT: - Parameter Type: DescriptorTable
; CHECK-NEXT:   Shader Visibility: All
; CHECK-NEXT:   NumRanges: 1
; CHECK-NEXT:   - Range Type: UAV
; CHECK-NEXT:     Register Space: 0
; CHECK-NEXT:     Base Shader Register: 2
; CHECK-NEXT:     Num Descriptors: 3
; CHECK-NEXT:     Offset In Descriptors From Table Start: 40
; CHECK-NEXT:     Flags: 1
!4 = !{!"DescriptorTable", i32 0, !{!"UAV", i32 3, i32 2, i32 0, i32 40, i32 1}}
; CHECK-NEXT: NumStaticSamplers: 0
; CHECK-NEXT: StaticSamplersOffset: 116
