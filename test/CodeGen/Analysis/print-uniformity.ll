; RUN: dxpass-opt -passes='print<uniformity>' -disable-output %s 2>&1 | FileCheck %s
; RUN: dxpass-opt -passes='dot-cfg<prefix=%t;names-only>' -disable-output %s
; RUN: FileCheck %s --check-prefix=DOT < %t.joins.dot

target triple = "dxilv1.6-unknown-shadermodel6.6-library"

@shared = addrspace(3) global i32 undef

; CHECK-LABEL: function 'sources'
define void @sources() #0 {
; CHECK: varies     %x = {{.*}} ; SV_DispatchThreadID.x differs between lanes
  %x = call i32 @llvm.dx.thread.id(i32 0)
; CHECK: group      %y =
  %y = call i32 @llvm.dx.thread.id(i32 1)
; CHECK: group      %whole =
  %whole = lshr i32 %x, 6
; CHECK: varies     %half =
  %half = lshr i32 %x, 5
; CHECK: wave       %first =
  %first = call i32 @llvm.dx.wave.readlane.first.i32(i32 %x)
; CHECK: group      %kept =
  %kept = call i32 @llvm.dx.wave.readlane.first.i32(i32 %y)
; CHECK: wave       %sum =
  %sum = call i32 @llvm.dx.wave.reduce.sum.i32(i32 1)
; CHECK: dispatch   %lanes =
  %lanes = call i32 @llvm.dx.wave.get.lane.count()
  store i32 %x, ptr addrspace(3) @shared
; CHECK: group      %read = {{.*}} ; groupshared memory differs between groups
  %read = load i32, ptr addrspace(3) @shared
; CHECK: varies     %old =
  %old = atomicrmw add ptr addrspace(3) @shared, i32 1 seq_cst
  ret void
}

; CHECK-LABEL: function 'joins'
; DOT: b0 [label="%entry:\l"]
; DOT: b1 [label="%test:\l", color=red
define void @joins() #0 {
entry:
  %x = call i32 @llvm.dx.flattened.thread.id.in.group()
  %lanes = call i32 @llvm.dx.wave.get.lane.count()
  %odd = trunc i32 %x to i1
  %wide = icmp ugt i32 %lanes, 32
  br i1 %wide, label %test, label %rest
test:
  br i1 %odd, label %end, label %rest
; The lanes that left do not make those that stayed disagree.
; CHECK: varies   %rest:  ; lanes may go different ways at this branch
; CHECK: dispatch   %same =
rest:
  %same = phi i32 [ 1, %entry ], [ 2, %test ]
  br label %end
; CHECK: dispatch %end:
; CHECK: varies     %mixed = {{.*}} ; paths that bring different values meet here
end:
  %mixed = phi i32 [ 1, %rest ], [ 2, %test ]
  ret void
}

; CHECK-LABEL: function 'loop'
define void @loop() #0 {
entry:
  %x = call i32 @llvm.dx.thread.id(i32 0)
  br label %body
; CHECK: varies   %body:
; CHECK: dispatch   %i =
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %fixed = call i32 @llvm.dx.wave.get.lane.count()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %x
  br i1 %more, label %body, label %end
; CHECK: varies     %after = {{.*}} ; threads may leave this loop in different iterations
; CHECK: dispatch   %still =
end:
  %after = add i32 %i, 1
  %still = add i32 %fixed, 1
  ret void
}

; CHECK-LABEL: function 'strided'
define void @strided() #0 {
entry:
  %lane = call i32 @llvm.dx.flattened.thread.id.in.group()
  br label %body
; CHECK: group    %body:
body:
  %i = phi i32 [ %lane, %entry ], [ %next, %body ]
  %next = add i32 %i, 64
; CHECK: varies     %ragged =
  %ragged = icmp ult i32 %next, 250
  %more = icmp ult i32 %next, 256
  br i1 %more, label %body, label %end
end:
  ret void
}

; CHECK-LABEL: function 'locals'
define void @locals() #0 {
entry:
  %inner = alloca i32
  %outer = alloca i32
  %passed = alloca i32
  %x = call i32 @llvm.dx.thread.id(i32 0)
  %odd = trunc i32 %x to i1
  store i32 0, ptr %outer
  br i1 %odd, label %then, label %end
then:
  store i32 1, ptr %inner
  store i32 1, ptr %outer
; CHECK: dispatch   %a =
  %a = load i32, ptr %inner
  br label %end
end:
; CHECK: varies     %b =
  %b = load i32, ptr %outer
  call void @fill(ptr %passed, i32 %x)
; CHECK: varies     %c =
  %c = load i32, ptr %passed
  ret void
}

; CHECK-LABEL: function 'fill'
; CHECK: dispatch argument 0
; CHECK: varies   argument 1
define internal void @fill(ptr %to, i32 %value) {
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: function 'exported'
; CHECK: varies   argument 0  ; this argument may differ between lanes
define void @exported(i32 %a) {
  ret void
}

; CHECK-LABEL: function 'tangled'
; CHECK: varies     %p = {{.*}} ; this function has a cycle with two entrances
define void @tangled() #0 {
entry:
  %first = call i1 @llvm.dx.wave.is.first.lane()
  br i1 %first, label %a, label %b
a:
  %p = phi i32 [ 0, %entry ], [ 1, %b ]
  br label %b
b:
  br label %a
}

attributes #0 = { "hlsl.numthreads"="64,1,1" "hlsl.shader"="compute" }
