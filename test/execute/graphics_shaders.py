"""Small shaders of any graphics stage for the executor's tests, and draws that use them."""

import re

import numpy as np
import yaml
from executor_shaders import with_operations

import dxpass
from dxpass.dxil.enums import ComponentType, Semantic
from dxpass.dxil.model.semantics import Interpolation
from dxpass.execute.harness.pipeline_file import parse_pipeline_file
from dxpass.pipeline.running import run_pipeline

TEMPLATE = """target triple = "dxil-ms-dx"
TYPES
%Res = type {{ i32 }}
{top}
define void @main() {attributes} {{
entry:
{body}
  ret void
}}
!dx.shaderModel = !{{!0}}
!dx.resources = !{{!1}}
!dx.entryPoints = !{{!2}}
!0 = !{{!"{profile}", i32 6, i32 8}}
!1 = !{{null, {uavs}, null, null}}
!2 = !{{void ()* @main, !"main", !{{{signatures}}}, !1, !{{{properties}}}}}
"""
STAGES = {
    **{"vs": "Vertex", "hs": "Hull", "ds": "Domain", "gs": "Geometry"},
    **{"ps": "Pixel", "as": "Amplification", "ms": "Mesh"},
}


def _signature(text):
    """Each word is `NAME:columns`, then any of `:u` for uint, `:3rows` and an interpolation."""
    elements = []
    for id, word in enumerate(text.split()):
        name, columns, *extras = word.split(":")
        rows = next((int(each[:-4]) for each in extras if each.endswith("rows")), 1)
        component = ComponentType.U32 if "u" in extras else ComponentType.F32
        modes = [Interpolation[each] for each in extras if each in Interpolation.__members__]
        mode = modes[0] if modes else Interpolation["constant" if "u" in extras else "linear"]
        semantic = Semantic[name[3:]] if name.startswith("SV_") else Semantic.Arbitrary
        indices = ", ".join(f"i32 {row}" for row in range(rows))
        elements.append(
            f'!{{i32 {id}, !"{name}", i8 {component:d}, i8 {semantic:d}, !{{{indices}}}, '
            f"i8 {mode:d}, i32 {rows}, i8 {columns}, i32 {4 * id}, i8 0, null}}"
        )
    return f"!{{{', '.join(elements)}}}" if elements else "null"


def stage_text(profile, body, inputs="", outputs="", others="", *, ordered=False, **parts):
    """`%out` in the body is a raw buffer at u0."""
    uav = f'!{{!{{i32 0, %Res* undef, !"Out", i32 0, i32 0, i32 1, i32 11, i1 0, i1 0, i1 {ordered:d}, null}}}}'
    if "%out" in body:
        body = f"  %out = CreateHandle(1, 0, 0, false)\n{body}"
    fields = {"top": "", "attributes": "", "properties": "", **parts}
    signatures = ", ".join(map(_signature, (inputs, outputs, others)))
    uavs = uav if "%out" in body else "null"
    return with_operations(
        TEMPLATE.format(profile=profile, body=body, signatures=signatures, uavs=uavs, **fields)
    )


def stage(*parts, **settings):
    return dxpass.parse(stage_text(*parts, **settings), name=f"{parts[0]}.ll")


def copying(signature, vertex="undef", tag=""):
    """Code that copies each input to the output of the same ID."""
    return "".join(
        f"  %c{tag}.{id}.{column} = LoadInput.f32({id}, 0, {column}, {vertex})\n"
        f"  StoreOutput.f32({id}, 0, {column}, %c{tag}.{id}.{column})\n"
        for id, word in enumerate(signature.split())
        for column in range(int(word.split(":")[1]))
    )


def passing(outputs="SV_Position:4 VALUE:1"):
    """A vertex shader that copies the attributes A, B and so on to these outputs."""
    inputs = " ".join(f"{name}:{word.split(':')[1]}" for name, word in zip("ABCD", outputs.split()))
    return stage("vs", copying(outputs), inputs, outputs)


def showing(element="VALUE:1", column=0, **settings):
    """A pixel shader whose colour is one input, and 1."""
    load = "LoadInput.i32" if ":u" in element else "LoadInput.f32"
    as_float = "uitofp i32 %raw to float" if ":u" in element else "bitcast float %raw to float"
    body = f"""
  %raw = {load}(0, 0, {column})
  %value = {as_float}
  StoreOutput.f32(0, 0, 0, %value)
  StoreOutput.f32(0, 0, 1, 1.0)"""
    return stage("ps", body, element, "SV_Target:2", **settings)


def pipeline_text(profiles, vertices, size=(4, 4), columns=(4, 1), groups=None, **bindings):
    width, height = size
    file = {
        "Shaders": [{"Stage": STAGES[profile], "Entry": "main"} for profile in profiles],
        "Buffers": [
            {"Name": "Vertices", "Format": "Float32", "Data": np.ravel(vertices).tolist()},
            {"Name": "Out", "Format": "UInt32", "FillSize": 4 * width * height},
            {"Name": "Image", "Format": "Float32", "Channels": 2, "FillSize": 8 * width * height}
            | {"OutputProps": {"Width": width, "Height": height, "Depth": 1}},
        ],
        "Bindings": {"RenderTarget": "Image", "VertexBuffer": "Vertices", **bindings},
        "DescriptorSets": [
            {
                "Resources": [
                    {
                        "Name": "Out",
                        "Kind": "RWByteAddressBuffer",
                        "DirectXBinding": {"Register": 0},
                    }
                ]
            }
        ],
    }
    file["Bindings"]["VertexAttributes"] = [
        {
            "Name": "ABCD"[at],
            "Format": "Float32",
            "Channels": count,
            "Offset": 4 * sum(columns[:at]),
        }
        for at, count in enumerate(columns)
    ]
    if groups:
        file["DispatchParameters"] = {"DispatchGroupCount": list(groups)}
    return yaml.safe_dump(file)


def draw(modules, vertices=(), size=(4, 4), options=None, **settings):
    """The image's values, with NaN where nothing was drawn, and the buffer at u0 in its shape."""
    profiles = [re.match(r"\w+", module.origin)[0] for module in modules]
    file = parse_pipeline_file(pipeline_text(profiles, vertices, size, **settings), "p.yaml")
    buffers = run_pipeline(modules, file, **options or {}).buffers
    values, drawn = buffers["Image"].image().transpose(2, 0, 1)
    return np.where(drawn, values, np.nan), buffers["Out"].data.reshape(size[::-1])


def at_pixels(*points, size=(4, 4), z=0.5):
    """Vertices for `passing`, from an x and y in pixels, and a value that is 1 unless given."""
    return [
        [2 * x / size[0] - 1, 1 - 2 * y / size[1], z, 1, *(value or [1])] for x, y, *value in points
    ]


def picture(image):
    """A row of characters for each row of pixels: the value as a digit, or a dot."""
    return ["".join("." if np.isnan(value) else str(int(value)) for value in row) for row in image]
