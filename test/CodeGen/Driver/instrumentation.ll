; RUN: dxpass-opt -disable-output -passes=verify,simplify -print-before=simplify -print-after=simplify %s 2>&1 | FileCheck %s --check-prefix=AROUND
; AROUND-NOT: IR Dump {{.*}} verify
; AROUND: ; *** IR Dump Before simplify on f ***
; AROUND: add i32 1, 2
; AROUND: ; *** IR Dump After simplify on f ***
; AROUND: ret i32 3

; RUN: dxpass-opt -disable-output -passes=verify,simplify -print-before-all -print-after-all %s 2>&1 | FileCheck %s --check-prefix=ALL
; ALL: IR Dump Before verify on [module]
; ALL: IR Dump After verify on [module]
; ALL: IR Dump Before simplify on f

; RUN: dxpass-opt -disable-output -passes=verify,simplify -print-changed %s 2>&1 | FileCheck %s --check-prefix=CHANGED
; CHANGED: IR Dump At Start
; CHANGED: IR Dump After verify on [module] omitted because no change
; CHANGED: IR Dump After simplify on f ***

; RUN: dxpass-opt -disable-output -passes=simplify -print-changed=diff %s 2>&1 | FileCheck %s --check-prefix=DIFF
; DIFF: {{^}}-  %x = add i32 1, 2
; DIFF: {{^}}+  ret i32 3

; RUN: dxpass-opt -passes=verify,simplify -opt-bisect-limit=1 %s 2>&1 | FileCheck %s --check-prefix=BISECT
; BISECT: BISECT: running pass (1) verify on [module]
; BISECT: BISECT: NOT running pass (2) simplify on f
; BISECT: add i32 1, 2

; RUN: dxpass-opt -disable-output -passes='print<resource-map>,print<shader-flags>,simplify,print<resource-map>' -debug-pass-manager %s 2>&1 | FileCheck %s --check-prefix=CACHE
; CACHE: Running analysis: resource-map on [module]
; CACHE: Running pass: print<shader-flags> on [module]
; CACHE: Reusing analysis: resource-map on [module]
; CACHE: Running pass: simplify on f
; CACHE: Reusing analysis: resource-table on [module]
; CACHE-NEXT: Updating analysis: resource-map on [module]

; RUN: dxpass-opt -disable-output -passes=simplify,shader-flags --time-passes --stats %s 2>&1 | FileCheck %s --check-prefix=REPORTS
; REPORTS: Statistics Collected
; REPORTS: {{[0-9]+}} simplify -
; REPORTS: Pass execution timing report
; REPORTS: %) simplify
; REPORTS: 1 0 shader-flags

; RUN: dxpass-opt -passes='verify,simplify,module(simplify,strip<debug>)' -print-pipeline-passes | FileCheck %s --check-prefix=PIPELINE
; PIPELINE: verify,function(simplify),function(simplify),strip<debug>

; RUN: dxpass-opt -print-passes | FileCheck %s --check-prefix=LIST
; LIST: legalize
; LIST: Module passes:
; LIST: legalize-lifetimes<stores-only>
; LIST: Function passes:
; LIST: dxil-op-lower

define i32 @f() {
  %x = add i32 1, 2
  ret i32 %x
}
