"""Small graphics shaders for the tests of the entry-point model."""

import re

import dxpass
from dxpass.dxil import ComponentType, Interpolation, Semantic, SignatureElement, Signatures

_CALL = re.compile(r"call (\w+) (@dx\.op\.[\w.]+)\((.*)\)")


def element(name="A", columns=4, rows=1, mode="linear", component="F32", index=0, stream=0):
    semantic = Semantic[name[3:]] if name.startswith("SV_") else Semantic.Arbitrary
    indices = tuple(range(index, index + rows))
    kinds = ComponentType[component], semantic
    return SignatureElement(
        0, name, *kinds, indices, Interpolation[mode], rows, columns, stream=stream
    )


def load(name, position, column, row=0, op="loadInput.f32(i32 4", last=", i32 undef"):
    return f"%{name} = call float @dx.op.{op}, i32 {position}, i32 {row}, i8 {column}{last})\n"


def store(value, position, column, row=0, op="storeOutput.f32(i32 5"):
    return f"call void @dx.op.{op}, i32 {position}, i32 {row}, i8 {column}, float {value})\n"


def shader(profile, body="", *signatures, top="", properties="null", validator=8, attributes=""):
    """DXIL with these signatures packed, and with no masks or tables."""
    stage, _, minor = profile.split("_")
    declared = {
        name: f"declare {result} {name}({', '.join(a.split()[0] for a in args.split(', '))})"
        for result, name, args in _CALL.findall(body + top)
    }
    declarations = "\n".join(declared.values())
    module = dxpass.parse(
        f"""target triple = "dxil-ms-dx"
{top}
define void @main() {attributes} {{
entry:
{body}
ret void
}}
{declarations}
!dx.version = !{{!0}}
!dx.valver = !{{!1}}
!dx.shaderModel = !{{!2}}
!dx.entryPoints = !{{!3}}
!0 = !{{i32 1, i32 {minor}}}
!1 = !{{i32 1, i32 {validator}}}
!2 = !{{!"{stage}", i32 6, i32 {minor}}}
!3 = !{{void ()* @main, !"main", null, null, {properties}}}
"""
    )
    entry = entry_of(module)
    packed = dxpass.dxil.pack_signatures(module, entry, Signatures(*map(tuple, signatures)))
    dxpass.dxil.set_signatures(module, entry, packed)
    return module


def entry_of(module):
    return dxpass.dxil.entry_points(module)[0]


def run(module, pipeline):
    return dxpass.PassManager(pipeline).run(module)
