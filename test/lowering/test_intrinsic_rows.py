"""Every row of the intrinsic tables lowers to DXIL that passes validation."""

import pytest
from lowering_kernels import kernel, legalized

import dxpass
from dxpass.rewrite.expansions import float_intrinsics, integer_intrinsics, vector_intrinsics
from dxpass.rewrite.expansions.intrinsic_table import HLSL_ROWS

ROWS = {**HLSL_ROWS, **float_intrinsics.ROWS, **integer_intrinsics.ROWS, **vector_intrinsics.ROWS}
# These take operands that a signature cannot describe, or another stage. Other tests have them.
SPECIAL = (
    *("llvm.matrix.", "llvm.dx.discard", "llvm.dx.wave.ballot", "llvm.is.fpclass"),
    "llvm.dx.coverage",
    *("llvm.dx.view.id", "llvm.dx.inner.coverage", "llvm.dx.sample.index", "llvm.dx.start."),
)
DOUBLE_ONLY = ("llvm.fma", "llvm.dx.splitdouble")
BITS = {"i1": 1, "i32": 32, "half": 16, "float": 32, "double": 64}


def shaped(element, lanes):
    return f"<{lanes} x {element}>" if lanes else element


def call_of(name, index, lanes):
    """Lines that call the intrinsic on values made from %in0, and define %out<index>."""
    words = [side.split() for side in ROWS[name].signature.split(":")]
    kinds = {"F": "double" if name in DOUBLE_ONLY else "float", "I": "i32", "N": "i32"}
    overload = next((kinds[word] for word in words[1] if word in kinds), None)
    lanes = (
        3 if name == "llvm.dx.cross" else lanes or 2 * ("reduce." in name and ".dx." not in name)
    )

    def type_of(word):
        if word in kinds or word[0] == "<":
            return kinds.get(word.strip("<>"), word.strip("<>")), lanes
        return {"lane": overload, "I2": "i32"}.get(word, word), 0

    results, parameters = ([type_of(word) for word in side] for side in words)
    arguments = [
        "i32 0"
        if name.endswith((".id", ".id.in.group"))
        else f"{shaped(*type)} %{type[0]}.{type[1]}"
        for type in parameters
    ]
    spelled = ", ".join(shaped(*type) for type in results)
    spelled = f"{{ {spelled} }}" if len(results) > 1 else spelled
    call = f"call {spelled} @{name}({', '.join(arguments)})"
    if spelled == "void":
        return f"{call}\n%out{index} = add i64 %in0, 0"
    (element, count), value = results[0], f"%r{index}"
    lines = [f"{value} = {call}"]
    if len(results) > 1:
        lines.append(f"{value}.m = extractvalue {spelled} {value}, 0")
        value += ".m"
    if count:
        lines.append(f"{value}.e = extractelement {shaped(element, count)} {value}, i32 1")
        value += ".e"
    cast = "zext" if element[0] == "i" else "fptoui"
    return "\n".join([*lines, f"%out{index} = {cast} {element} {value} to i64"])


def every_row(lanes, minor):
    lines = []
    for element in BITS:
        cast = "trunc" if element[0] == "i" else "uitofp"
        lines.append(f"%{element}.0 = {cast} i64 %in0 to {element}")
        for count in {2, 3, lanes} - {0}:
            type = shaped(element, count)
            lines.append(
                f"%{element}.{count} = insertelement {type} zeroinitializer, {element} %{element}.0, i32 1"
            )
    names = [name for name in ROWS if not name.startswith(SPECIAL)]
    lines += [call_of(name, index, lanes) for index, name in enumerate(names)]
    return kernel("\n".join(lines), 1, len(names), minor=minor)


@pytest.mark.parametrize(("lanes", "minor"), [(0, 6), (3, 6), (5, 9)])
def test_every_row(lanes, minor):
    module = legalized(every_row(lanes, minor))
    dxpass.PassManager("validate").run(module)
    assert not [name for name in module.functions if name.startswith("llvm.")]
    assert ("dx.op.unary.v5f32" in module.functions) == (minor == 9)
