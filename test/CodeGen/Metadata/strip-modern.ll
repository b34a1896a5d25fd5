; RUN: dxpass-opt -passes=strip-modern %s | FileCheck %s

; CHECK: @table = internal unnamed_addr constant [2 x i32] [i32 1, i32 undef]
; CHECK: @shared = external addrspace(3) global i32
@table = private unnamed_addr constant [2 x i32] [i32 1, i32 poison]
@shared = hidden local_unnamed_addr addrspace(3) global i32 zeroinitializer

; CHECK: define float @f(float %x, i32 %i, ptr nocapture %p) #0 {
define hidden noundef float @f(float nofpclass(nan inf) %x, i32 %i, ptr captures(none) dereferenceable(4) %p) nounwind willreturn memory(read) "frame-pointer"="all" {
; CHECK-NEXT: fmul fast float %x, undef
  %a = fmul reassoc nnan ninf nsz arcp afn float %x, poison
; CHECK-NEXT: fadd nsz float
  %b = fadd nsz contract float %a, %x
; CHECK-NEXT: or i32 %i, 1
  %c = or disjoint i32 %i, 1
; CHECK-NEXT: getelementptr inbounds i32
  %d = getelementptr inbounds nuw i32, ptr %p, i32 %c
; CHECK-NEXT: load i32, ptr %d, align 4{{$}}
  %e = load i32, ptr %d, align 4, !noundef !{}
; CHECK-NEXT: atomicrmw add ptr addrspace(3) @shared, i32 %e seq_cst{{$}}
  %g = atomicrmw add ptr addrspace(3) @shared, i32 %e syncscope("workgroup") monotonic, align 4
  ret float %b
}

; CHECK: attributes #0 = { nounwind readonly }
