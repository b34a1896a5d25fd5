"""What the memory passes cannot do gets an error that says what and where."""

import pytest

import dxpass

RAW = 'target("dx.RawBuffer", i32, 1, 0)'
TEXELS = 'target("dx.TypedBuffer", <2 x i32>, 1, 0, 0)'
CBUFFER = 'target("dx.CBuffer", <{ i32 }>)'
ASKEW = 'target("dx.CBuffer", <{ i16, i32 }>)'
PASSES = "forward-handles,lower-pointer-access,flatten-memory,type-pointers"


def pointer_into(handle):
    return f"%p = call ptr @llvm.dx.resource.getpointer({handle} %x, i32 0)\n"


CASES = {
    "takes a pointer into a resource": (RAW, pointer_into(RAW) + "call void @outside(ptr %p)"),
    "no atomic nand on a resource": (
        RAW,
        pointer_into(RAW) + "atomicrmw nand ptr %p, i32 1 acq_rel",
    ),
    "needs a resource of scalars": (
        TEXELS,
        pointer_into(TEXELS) + "atomicrmw add ptr %p, i64 1 acq_rel",
    ),
    "writes to a constant buffer": (CBUFFER, pointer_into(CBUFFER) + "store i32 1, ptr %p"),
    "no atomic fadd on float": ("ptr", "atomicrmw fadd ptr %x, float 1.0 acq_rel"),
    "unknown intrinsic llvm.dx.interlocked.mul": (
        "ptr",
        "call i32 @llvm.dx.interlocked.mul(ptr %x, i32 1)",
    ),
    "size is known only at run time": ("i32", "alloca float, i32 %x"),
    "too many for one llvm.memset": (
        "ptr",
        "call void @llvm.memset.p0.i32(ptr %x, i8 0, i32 2000000000, i1 false)",
    ),
    "an integer length": ("ptr", "call void @llvm.memset(ptr %x, i8 0, float 4.0, i1 false)"),
    "cannot keep a member of type <3 x i1>": ("ptr byval({ <3 x i1> })", "store i8 1, ptr %x"),
    "not aligned in its constant buffer": (
        ASKEW,
        pointer_into(ASKEW) + "%q = getelementptr i8, ptr %p, i32 2\nload i32, ptr %q",
    ),
    "too large to store at once": ("ptr", "store [99999999 x i32] zeroinitializer, ptr %x"),
    "takes a resource as a parameter": ("ptr", f"load {RAW}, ptr %x"),
    "may change the resource in @held": (RAW, f"store {RAW} %x, ptr @held"),
    "cannot keep a value of type ptr": ("ptr", "%p = alloca ptr\nstore ptr null, ptr %x"),
    "no byte offsets": ("i32", "%p = call ptr @source()\ngetelementptr i8, ptr %p, i32 %x"),
}


@pytest.mark.parametrize("message", CASES)
def test_refusal_names_the_construct_and_its_line(message):
    parameter, body = CASES[message]
    lines = [f"define void @f({parameter} %x) {{", *body.splitlines(), "ret void", "}"]
    lines += ["declare void @outside(ptr)", "declare ptr @source()"]
    lines += [f"@held = internal global {RAW} poison"]
    lines += ['target triple = "dxil-pc-shadermodel6.6-library"']
    with pytest.raises(dxpass.DxpassError) as caught:
        dxpass.PassManager(PASSES).run(dxpass.parse("\n".join(lines)))
    (found,) = caught.value.diagnostics
    assert message in found.message
    assert found.location.line == 1 + len(body.splitlines())


def test_a_type_with_countless_members_is_refused_quickly():
    types = [f"%t{n + 1} = type {{ %t{n}, %t{n} }}" for n in range(50)]
    text = "\n".join(["%t0 = type { i32 }", *types]) + (
        "\ndefine void @f(ptr byval(%t50) %x) {\nstore i32 1, ptr %x\nret void\n}"
    )
    with pytest.raises(dxpass.DxpassError, match="too many nested members"):
        dxpass.PassManager("flatten-memory").run(dxpass.parse(text))
