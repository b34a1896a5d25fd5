"""What is refused in the inputs and outputs of clang's IR."""

import pytest
from stage_shaders import run

import dxpass

LOAD = "%a = call float @llvm.dx.load.input.f32(i32 0, i32 0, i8 0, i32 poison)"


def stated(id=0, rows=1, columns=2, row=-1, column=-1):
    return (
        f'!{{i32 {id}, !"A", i32 9, i32 0, !{{i32 {id}}}, i32 0, i32 {rows}, i8 {columns}, '
        f"i32 {row}, i8 {column}, i8 0, i8 0, i32 0}}"
    )


@pytest.mark.parametrize(
    ("body", "inputs", "message"),
    [
        (LOAD, None, "carries no signature"),
        ("%p = load <4 x float>, ptr addrspace(7) @sv_position", None, "carries no signature"),
        ("%s = call i32 @llvm.dx.sample.index()", stated(), "run for each sample"),
        (LOAD.replace("(i32 0", "(i32 1"), stated(), "gives @main no input 1"),
        (LOAD.replace("i8 0", "i8 2"), stated(), "reaches past the input 'A'"),
        (LOAD.replace("float", "i32").replace("f32", "i32"), stated(), "cannot move i32"),
        (LOAD.replace("i8 0", "i32 0, i8 0"), stated(), r"takes \(i32 element, i32 row"),
        ("", stated(id=1), "has the ID 1, but stands at position 0"),
        ("", stated(columns=5), "1 to 4 columns"),
        ("", stated(rows=2), "one semantic index for each row"),
        ("", f"{stated(row=0, column=0)}, {stated(id=1)}", "pack all or none"),
    ],
)
def test_refusals(body, inputs, message):
    signatures = f"!dx.semantic.signatures = !{{!0}}\n!0 = !{{ptr @main, !{{{inputs}}}, null}}"
    module = dxpass.parse(f"""target triple = "dxil-pc-shadermodel6.0-pixel"
@sv_position = external hidden addrspace(7) externally_initialized constant <4 x float>
define void @main() "hlsl.shader"="pixel" {{
  {body}
  ret void
}}
{signatures if inputs else ""}
""")
    with pytest.raises(dxpass.DxpassError, match=message):
        run(module, "legalize")
