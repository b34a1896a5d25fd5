; RUN: dxpass-opt -passes=downgrade-debug-info,type-pointers %s | FileCheck %s

; clang's entry points have no subprogram, but the code that is inlined into them has locations.

target triple = "dxil-pc-shadermodel6.6-library"

; CHECK-LABEL: define void @main()
; CHECK-NEXT: add i32 1, 2, !dbg [[FOREIGN:![0-9]+]]
; CHECK-NEXT: ret void, !dbg [[OWN:![0-9]+]]
define void @main() {
  %x = add i32 1, 2, !dbg !DILocation(line: 3, scope: !3)
  ret void, !dbg !DILocation(line: 11, scope: !2)
}

; CHECK-LABEL: define void @other()
; CHECK-NEXT: ret void, !dbg [[BORROWED:![0-9]+]]
define void @other() {
  ret void, !dbg !DILocation(line: 12, scope: !2)
}

; CHECK: [[MAIN:![0-9]+]] = distinct !DISubprogram(name: "main", {{.*}} function: void ()* @main)
; CHECK: [[OTHER:![0-9]+]] = distinct !DISubprogram(name: "other", {{.*}} flags: DIFlagArtificial, {{.*}} function: void ()* @other)
; CHECK: [[FOREIGN]] = !DILocation(line: 3, scope: {{![0-9]+}}, inlinedAt: [[IN_MAIN:![0-9]+]])
; CHECK: [[IN_MAIN]] = !DILocation(line: 10, scope: [[MAIN]])
; CHECK: [[OWN]] = !DILocation(line: 11, scope: [[MAIN]])
; CHECK: [[BORROWED]] = !DILocation(line: 12, scope: [[MAIN]], inlinedAt: [[IN_OTHER:![0-9]+]])
; CHECK: [[IN_OTHER]] = !DILocation(line: 0, scope: [[OTHER]])

!llvm.dbg.cu = !{!0}

!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "a.hlsl", directory: ".")
!2 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 10, spFlags: DISPFlagDefinition, unit: !0)
!3 = distinct !DISubprogram(name: "initialize", scope: !1, file: !1, line: 2, spFlags: DISPFlagDefinition, unit: !0)
