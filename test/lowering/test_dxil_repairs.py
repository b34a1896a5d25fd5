"""`legalize` repairs what compilers leave in DXIL, and leaves legal DXIL alone."""

import numpy as np
import pytest

import dxpass

SHADER = """target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%Buffer = type { i32 }
define void @main() {
entry:
  %h = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %t = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %at = shl i32 %t, 2
  %foldable = add i32 %at, 0
BODY
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %h, i32 %foldable, i32 undef, i32 %r, i32 undef, i32 undef, i32 undef, i8 1)
  ret void
}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1) nounwind readonly
declare i32 @dx.op.threadId.i32(i32, i32) nounwind readnone
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8) nounwind
TOP
!dx.version = !{!3}
!dx.valver = !{!4}
!dx.shaderModel = !{!5}
!dx.resources = !{!0}
!dx.entryPoints = !{!1}
!0 = !{null, !{!2}, null, null}
!1 = !{void ()* @main, !"main", null, !0, !{i32 0, i64 16, i32 4, !{i32 4, i32 1, i32 1}}}
!2 = !{i32 0, %Buffer* undef, !"", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!3 = !{i32 1, i32 0}
!4 = !{i32 1, i32 8}
!5 = !{!"cs", i32 6, i32 0}
"""
PLAIN = "%r = add i32 %t, 1"
OVERFLOW = """%pair = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %t, i32 -2147483648)
  %over = extractvalue { i32, i1 } %pair, 1
  %r = zext i1 %over to i32"""
BITMAP = """%by = trunc i32 %t to i23
  %bits = lshr i23 4194309, %by
  %bit = and i23 %bits, 1
  %r = zext i23 %bit to i32"""
COVERED_SWITCH = """%low = and i32 %t, 1
  switch i32 %low, label %never [ i32 0, label %even  i32 1, label %join ]
never:
  unreachable
even:
  br label %join
join:
  %r = phi i32 [ 7, %entry ], [ 5, %even ]"""
IRREDUCIBLE = """%odd = trunc i32 %t to i1
  br i1 %odd, label %a, label %b
a:
  %x = phi i32 [ 1, %entry ], [ %r, %b ]
  %more = add i32 %x, 3
  br label %b
b:
  %y = phi i32 [ 1, %entry ], [ %more, %a ]
  %r = shl i32 %y, 1
  %again = icmp ult i32 %r, 9
  br i1 %again, label %a, label %done
done:"""


def shader(body, top=""):
    return SHADER.replace("BODY", body).replace("TOP", top)


def legalized(text):
    module = dxpass.parse(text)
    dxpass.PassManager("legalize,validate").run(module)
    return module


@pytest.mark.parametrize(
    ("body", "top", "expected"),
    [
        (OVERFLOW, "declare { i32, i1 } @llvm.umul.with.overflow.i32(i32, i32)", [0, 0, 1, 1]),
        ("%r = call i32 @llvm.ctpop.i32(i32 %t)", "declare i32 @llvm.ctpop.i32(i32)", [0, 1, 1, 2]),
        (BITMAP, "", [1, 0, 1, 0]),
        (COVERED_SWITCH, "", [5, 7, 5, 7]),
        (IRREDUCIBLE, "", [10, 22, 10, 22]),
        ("%r = or i32 %t, undef", "", [0, 1, 2, 3]),
        (PLAIN, "declare i32 @dx.op.tempRegLoad.i32(i32, i32)", [1, 2, 3, 4]),
        (PLAIN, "@unused = internal global i32 0", [1, 2, 3, 4]),
    ],
)
def test_repair(body, top, expected):
    with pytest.raises(dxpass.DxpassError):
        dxpass.PassManager("validate").run(dxpass.parse(shader(body, top)))
    module = legalized(shader(body, top))
    assert dxpass.run(module, {"u0": np.zeros(4, np.uint32)})["u0"].tolist() == expected


def test_legal_dxil_is_not_touched():
    assert str(legalized(shader(PLAIN))) == str(dxpass.parse(shader(PLAIN)))


def test_a_missing_triple_is_supplied_and_nothing_else_changes():
    text = shader(PLAIN)
    assert str(legalized(text.partition("\n")[2])) == str(dxpass.parse(text))


def test_an_old_validator_gets_function_annotations_once():
    module = legalized(shader(PLAIN).replace("i32 1, i32 8", "i32 1, i32 4"))
    assert "!{i32 1, void ()* @main, !" in str(module)
    assert str(legalized(str(module))) == str(module)


def test_an_intrinsic_without_a_lowering_is_named():
    text = shader("%r = call i32 @llvm.readcyclecounter()", "declare i32 @llvm.readcyclecounter()")
    with pytest.raises(dxpass.DxpassError, match=r":10:\d+: error: .*llvm.readcyclecounter"):
        legalized(text)
