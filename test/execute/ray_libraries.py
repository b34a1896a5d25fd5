"""Small ray-tracing libraries for tests, made from each shader's body."""

import re

from executor_shaders import TYPES

import dxpass
from dxpass.dxil.enums import Stage
from dxpass.dxil.operations.table import Op
from dxpass.ir.types import FLOAT, I32, StructType, pointer_type, struct_type

PAYLOAD, ATTRIBUTES = struct_type([I32, FLOAT], "struct.P"), struct_type([FLOAT, FLOAT], "struct.A")
OVERLOADS = TYPES | {"P": pointer_type(PAYLOAD), "A": pointer_type(ATTRIBUTES)}
# From (0, 0, 0) along +z.
RAY = "0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 100.0"
LOCALS = {"p": "%struct.P", "a": "%struct.A"}
PARAMETERS = {"raygeneration": "", "intersection": "", "miss": "p", "callable": "p"}
PROLOGUE = """  %out = CreateHandle(1, 0, 0, false)
  %scene = CreateHandle(0, 0, 0, false)
  %local = CreateHandle(2, 0, 0, false)
  %x = DispatchRaysIndex.i32(0)
  %trail = getelementptr %struct.P, %struct.P* %p, i32 0, i32 0
  %value = getelementptr %struct.P, %struct.P* %p, i32 0, i32 1
  %u = getelementptr %struct.A, %struct.A* %a, i32 0, i32 0
"""
# A ray generation shader ends by storing its payload at its own place in Out.
EPILOGUE = """  %found = load i32, i32* %trail
  %at = shl i32 %x, 2
  BufferStore.i32(%out, %at, undef, %found, undef, undef, undef, 1)
"""
NOTE = """define internal void @note(i32* %trail, i32 %digit) {
  %old = load i32, i32* %trail
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, i32* %trail
  ret void
}
define internal void @note_float(i32* %trail, float %value) {
  %digit = fptoui float %value to i32
  call void @note(i32* %trail, i32 %digit)
  ret void
}
"""
METADATA = """!dx.shaderModel = !{!0}
!dx.resources = !{!1}
!0 = !{!"lib", i32 6, i32 9}
!1 = !{!{!2}, !{!3}, !{!4}, null}
!2 = !{i32 0, %struct.A* undef, !"Scene", i32 0, i32 0, i32 1, i32 16, i32 0, null}
!3 = !{i32 0, %struct.A* undef, !"Out", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 0, null}
!4 = !{i32 0, %struct.A* undef, !"Local", i32 0, i32 0, i32 1, i32 8, null}
!5 = !{null, !"", null, !1, null}
"""


def library(shaders, metadata=""):
    """`shaders` has a stage's name and a body for each name. `%p` and `%a` are always there.

    `Name.type(a, b)` calls a DXIL operation. `note X` adds a decimal digit to the payload's trail.
    """
    text, numbers = NOTE + METADATA + metadata, ["!5"]
    for number, (name, (stage, body)) in enumerate(shaders.items(), 100):
        taken = PARAMETERS.get(stage, "pa")
        parameters = ", ".join(f"{LOCALS[each]}* %{each}" for each in taken)
        allocas = "".join(
            f"  %{n} = alloca {type}\n" for n, type in LOCALS.items() if n not in taken
        )
        epilogue = EPILOGUE if stage == "raygeneration" else ""
        type = f"void ({', '.join(f'{LOCALS[each]}*' for each in taken)})*"
        properties = f"i32 8, i32 {int(Stage[stage])}, i32 6, i32 {8 if taken else 0}"
        text += f"""define void @{name}({parameters}) {{
entry:
{allocas}{PROLOGUE}  {body}
{epilogue}  ret void
}}
!{number} = !{{{type} @{name}, !"{name}", null, null, !{{{properties}}}}}
"""
        numbers.append(f"!{number}")
    text = re.sub(r" note float (\S+)", r" call void @note_float(i32* %trail, float \1)", text)
    text = re.sub(r" note (\S+)", r" call void @note(i32* %trail, i32 \1)", text)
    structs, declarations = dict.fromkeys([PAYLOAD, ATTRIBUTES]), {}

    def expand(found):
        op, overloads = getattr(Op, found[1]), [OVERLOADS[found[2]]] if found[2] else []
        type, name = op.signature(overloads), op.callee_name(overloads)
        structs.update({part: None for part in type.parts if isinstance(part, StructType)})
        declarations[f"declare {type.result} @{name}({', '.join(map(str, type.params))})"] = None
        given = zip(type.params, [op.code, *filter(None, found[3].split(", "))], strict=True)
        return f"call {type.result} @{name}({', '.join(f'{t} {v}' for t, v in given)})"

    text = re.sub(r"(?<= )([A-Z]\w+)(?:\.(\w+))?\(([^()]*)\)", expand, text)
    lines = [
        'target triple = "dxil-ms-dx"',
        *[f"{struct} = type {struct.body}" for struct in structs],
        f"{text}!dx.entryPoints = !{{{', '.join(numbers)}}}",
        *declarations,
    ]
    return dxpass.parse("\n".join(lines), name="rays.ll")


def trace(flags=0, contribution=0, multiplier=0, miss=0, op="TraceRay"):
    return f"{op}.P(%scene, {int(flags)}, 255, {contribution}, {multiplier}, {miss}, {RAY}, %p)"
