; RUN: dxpass-opt -passes=inline -verify-each %s | FileCheck %s

target triple = "dxilv1.6-unknown-shadermodel6.6-library"

%struct.Pair = type { i32, float }

; CHECK-NOT: {{@magnitude|@consume}}
define internal i32 @magnitude(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %flipped = sub i32 0, %x
  ret i32 %flipped
keep:
  ret i32 %x
}

; `noinline` cannot save a function that takes a struct.
define internal void @consume(ptr byval(%struct.Pair) %pair) noinline {
  store i32 0, ptr %pair
  ret void
}

; CHECK: define internal float @kept(
define internal float @kept(float %x) noinline {
  ret float %x
}

; CHECK-LABEL: define i32 @twice(
; CHECK: icmp slt i32 %a, 0
; CHECK: [[FIRST:%.*]] = phi i32
; CHECK: icmp slt i32 [[FIRST]], 0
; CHECK: [[SECOND:%.*]] = phi i32
; CHECK-NEXT: ret i32 [[SECOND]]
define i32 @twice(i32 %a) {
  %b = call i32 @magnitude(i32 %a)
  %c = call i32 @magnitude(i32 %b)
  ret i32 %c
}

; CHECK-LABEL: define float @by_value(
; CHECK-NEXT: [[COPY:%.*]] = alloca %struct.Pair
; CHECK-NEXT: call void @llvm.memcpy.p0.p0.i32(ptr [[COPY]], ptr %pair, i32 8, i1 false)
; CHECK-NEXT: store i32 0, ptr [[COPY]]
; CHECK-NEXT: call float @kept(
define float @by_value(ptr %pair) {
  call void @consume(ptr byval(%struct.Pair) %pair)
  %x = call float @kept(float 1.0)
  ret float %x
}
