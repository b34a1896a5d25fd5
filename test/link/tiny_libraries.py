"""Small libraries in the form that DXC gives them."""

import re

import numpy as np

import dxpass

_CALL = re.compile(r'call (\S+) (@"[^"]+"|@[\w.]+)\((.*)\)')
HANDLE = "%dx.types.Handle"
UNPLACED = -1


def resource(
    name, letter="u", register=UNPLACED, space=UNPLACED, count=1, stride=4, element="float"
):
    return name, letter, register, space, count, stride, element


def handle(result, source, letter="u"):
    """A structured buffer's handle, from the value that its global holds."""
    return (
        f"%{result}.raw = call {HANDLE} @dx.op.createHandleForLib.dx.types.Handle(i32 160, {HANDLE} {source})\n"
        f"%{result} = call {HANDLE} @dx.op.annotateHandle(i32 216, {HANDLE} %{result}.raw, "
        f"%dx.types.ResourceProperties {{ i32 {4108 if letter == 'u' else 12}, i32 4 }})\n"
    )


def fetch(result, name, index=None, count=0):
    pointer = f"@{name}"
    text = ""
    if index is not None:
        pointer, array = f"%{result}.at", f"[{count} x {HANDLE}]"
        text = f"{pointer} = getelementptr {array}, {array}* @{name}, i32 0, i32 {index}\n"
    return text + f"%{result} = load {HANDLE}, {HANDLE}* {pointer}\n"


def read(result, source, at=0):
    return handle(f"{result}.h", source, "t") + (
        f"%{result}.all = call %dx.types.ResRet.f32 @dx.op.rawBufferLoad.f32(i32 139, {HANDLE} %{result}.h, i32 {at}, i32 0, i8 1, i32 4)\n"
        f"%{result} = extractvalue %dx.types.ResRet.f32 %{result}.all, 0\n"
    )


def write(value, at=0, name="Out"):
    tag = f"out{at}".replace("%", "")
    return (
        fetch(f"{tag}.v", name)
        + handle(tag, f"%{tag}.v")
        + f"call void @dx.op.rawBufferStore.f32(i32 140, {HANDLE} %{tag}, i32 {at}, i32 0, float {value}, "
        "float undef, float undef, float undef, i8 1, i32 4)\n"
    )


def main(body):
    return f"define void @main() {{\nentry:\n{body}\nret void\n}}\n"


def returning(name, body, value, parameters="", linkage=""):
    return (
        f"define {linkage} float @{name}({parameters}) {{\nentry:\n{body}\nret float {value}\n}}\n"
    )


def library(name, code, *resources, minor=6, entries=None, extra="", layout=32):
    """Functions that are called and not defined get declarations. `@main` is a compute shader."""
    if entries is None:
        entries = (
            {"main": "i32 8, i32 5, i32 4, !{i32 1, i32 1, i32 1}"} if "@main(" in code else {}
        )
    declared = {
        callee: f"declare {result} {callee}({', '.join(_parameter_types(args))})"
        for result, callee, args in _CALL.findall(code)
        if not re.search(rf"(define|declare) .*{re.escape(callee)}\(", code)
    }
    top, records = [], {"t": [], "u": []}
    for label, letter, register, space, count, stride, element in resources:
        held, shown = HANDLE, f"%class.{label}"
        top.append(f"{shown} = type {{ {element} }}")
        if count > 1:
            held, shown = f"[{count} x {held}]", f"[{count} x {shown}]"
        top.append(f"@{label} = external constant {held}")
        traits = "i1 false, i1 false, i1 false" if letter == "u" else "i32 0"
        records[letter].append(
            f'!{{i32 {len(records[letter])}, {shown}* bitcast ({held}* @{label} to {shown}*), !"{label}", '
            f"i32 {space}, i32 {register}, i32 {count}, i32 12, {traits}, !{{i32 1, i32 {stride}}}}}"
        )
    lists = [f"!{{{', '.join(each)}}}" if each else "null" for each in records.values()]
    shaders = [
        f'!{10 + at} = !{{void ()* @{entry}, !"{entry}", null, null, !{{{properties}}}}}'
        for at, (entry, properties) in enumerate(entries.items())
    ]
    lines = [
        f'target datalayout = "e-m:e-p:32:32-i1:32-i8:{8 if layout == 16 else 32}-i16:{layout}-i32:32-i64:64-f16:{layout}-f32:32-f64:64-n8:16:32:64"',
        'target triple = "dxil-ms-dx"',
        f"{HANDLE} = type {{ i8* }}",
        "%dx.types.ResourceProperties = type { i32, i32 }",
        "%dx.types.ResRet.f32 = type { float, float, float, float, i32 }",
        *top,
        code,
        *declared.values(),
        "!dx.version = !{!0}\n!dx.valver = !{!1}\n!dx.shaderModel = !{!2}",
        "!dx.resources = !{!3}" if resources else "",
        f"!dx.entryPoints = !{{{', '.join(['!4', *[f'!{10 + at}' for at in range(len(shaders))]])}}}",
        f"!0 = !{{i32 1, i32 {min(minor, 10)}}}",
        "!1 = !{i32 0, i32 0}" if minor == 15 else "!1 = !{i32 1, i32 8}",
        f'!2 = !{{!"lib", i32 6, i32 {minor}}}',
        f"!3 = !{{{lists[0]}, {lists[1]}, null, null}}",
        f'!4 = !{{null, !"", null, {"!3" if resources else "null"}, null}}',
        *shaders,
        extra,
    ]
    return dxpass.parse("\n".join(lines), name=name)


def _parameter_types(arguments):
    flat = re.sub(r"\{.*?\}", "value", arguments)
    return [each.rpartition(" ")[0] for each in flat.split(", ") if each]


def results(shader, count=1, **inputs):
    arrays = {
        name: [np.float32(x) for x in value] if isinstance(value, tuple) else np.float32(value)
        for name, value in inputs.items()
    }
    return dxpass.run(shader, {"Out": np.zeros(count, np.float32), **arrays})["Out"].tolist()
