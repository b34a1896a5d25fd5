"""Small compute shaders for the executor's tests, made from a body."""

import re

import numpy as np

import dxpass
from dxpass.dxil.operations.table import Op
from dxpass.ir.types import DOUBLE, FLOAT, HALF, I1, I16, I32, I64, StructType
from dxpass.pipeline.running import run

TYPES = {str(type): type for type in (HALF, FLOAT, DOUBLE, I1, I16, I32, I64)}
TYPES |= {"f32": FLOAT}
RAW, STRUCTURED, TYPED = 11, 12, 10
TEMPLATE = """target triple = "dxil-ms-dx"
{types}
%Res = type {{ {element} }}
{top}
define void @main() {attributes} {{
entry:
  %out = CreateHandle(1, 0, 0, false)
  %in = CreateHandle(0, 0, 0, false)
  %sampler = CreateHandle(3, 0, 0, false)
  %t = ThreadId.i32(0)
  %at = shl i32 %t, 2
{body}
  ret void
}}
!dx.shaderModel = !{{!0}}
!dx.resources = !{{!1}}
!dx.entryPoints = !{{!2}}
!0 = !{{!"cs", i32 6, i32 9}}
!1 = !{{!{{!4}}, !{{!3}}, null, !{{!5}}}}
!2 = !{{void ()* @main, !"main", null, !1, !{{i32 0, i64 8388608, i32 4, !{{{threads}}}}}}}
!3 = !{{i32 0, %Res* undef, !"Out", i32 0, i32 0, i32 {outputs}, i32 {out_kind}, i1 0, i1 0, i1 0, !{{i32 1, i32 {out_stride}}}}}
!4 = !{{i32 0, %Res* undef, !"In", i32 0, i32 0, i32 1, i32 {in_kind}, i32 0, null}}
!5 = !{{i32 0, %Res* undef, !"S", i32 0, i32 0, i32 1, i32 0, null}}
"""


def shader_text(
    body, *, threads=(8, 1, 1), top="", attributes="", in_kind=RAW, out_kind=RAW, outputs=1
):
    """`Name.type(a, b)` calls a DXIL operation, with missing arguments undef.

    `emit %x` stores an i32 at the thread's place in Out; `%x = input` reads In likewise.
    """
    text = TEMPLATE.format(
        types="TYPES",
        element="<4 x float>",
        top=top,
        attributes=attributes,
        body=body,
        threads=", ".join(f"i32 {count}" for count in threads),
        in_kind=in_kind,
        out_kind=out_kind,
        out_stride=8 * (out_kind == STRUCTURED),
        outputs=outputs,
    )
    text = re.sub(
        r"emit (\S+)", r"BufferStore.i32(%out, %at, undef, \1, undef, undef, undef, 1)", text
    )
    text = re.sub(
        r"(%\w+) = input",
        r"\1.row = BufferLoad.i32(%in, %at)\n  \1 = extractvalue %dx.types.ResRet.i32 \1.row, 0",
        text,
    )
    return with_operations(text)


def with_operations(text):
    """Spell out each `Name.type(a, b)`, and put the structs that they need in place of TYPES."""
    structs, declarations = {}, {}

    def expand(found):
        op = getattr(Op, found[1])
        overloads = [TYPES[found[2]]] if found[2] else []
        type, name = op.signature(overloads), op.callee_name(overloads)
        structs.update({part: None for part in type.parts if isinstance(part, StructType)})
        declarations[f"declare {type.result} @{name}({', '.join(map(str, type.params))})"] = None
        given = [op.code, *filter(None, found[3].split(", ")), *["undef"] * len(type.params)]
        return f"call {type.result} @{name}({', '.join(f'{t} {v}' for t, v in zip(type.params, given))})"

    text = re.sub(r"(?<= )([A-Z]\w+)(?:\.(\w+))?\(([^()]*)\)", expand, text)
    definitions = "\n".join(f"{struct} = type {struct.body}" for struct in structs)
    return text.replace("TYPES", definitions) + "\n".join(declarations)


def shader(body, **settings):
    return dxpass.parse(shader_text(body, **settings), name="test.ll")


def outputs(module, count=8, given=(), groups=1, **options):
    """What the threads emit. A place that none writes holds 99."""
    arrays = {"Out": np.full(count, 99, np.uint32), "In": np.array(given, np.uint32)}
    return run(module, arrays, groups, **options)["Out"].tolist()
