"""Builds the smallest DXIL around the part that a test is about."""

import re

from dxpass.core.context import Context
from dxpass.formats.codec import decode
from dxpass.validate.validator import violations

HANDLE = "%dx.types.Handle"
FLOATS = "%dx.types.ResRet.f32"
_PRELUDE = """\
target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"
%dx.types.Handle = type { i8* }
%dx.types.HitObject = type { i8* }
%dx.types.NodeRecordHandle = type { i8* }
%dx.types.ResBind = type { i32, i32, i32, i8 }
%dx.types.ResourceProperties = type { i32, i32 }
%dx.types.ResRet.f32 = type { float, float, float, float, i32 }
%dx.types.ResRet.f64 = type { double, double, double, double, i32 }
%dx.types.CBufRet.f32 = type { float, float, float, float }
%dx.types.Dimensions = type { i32, i32, i32, i32 }
%Four = type { <4 x float> }
%Wide = type { <4 x double> }
%Pair = type { float, float }
"""
THREADS = "i32 4, !{i32 8, i32 8, i32 1}"
_CALL = re.compile(r"call (.+?) (@dx\.op\.[\w.]+)\((.*)\)")


def shader(profile="cs_6_0", body="", *, top="", props=None, io=(), table=(), named="", params=""):
    """`io` is the three signatures and `table` the four resource lists, each a list of records.

    The operations that are called get declared. A library's `props` start with its entry's kind.
    """
    stage, major, minor = profile.split("_")
    props = (THREADS if stage == "cs" else "") if props is None else props
    declarations = {
        name: f"declare {result} {name}({', '.join(map(_type_of, _split(args)))})"
        for result, name, args in _CALL.findall(body + "\n" + top)
    }
    types = ", ".join(map(_type_of, _split(params)))
    own = f'void ({types})* @main, !"main", {_lists(io, 3)}'
    resources, properties = _lists(table, 4), f"!{{{props}}}" if props else "null"
    if table:
        named, resources = f"{named}\n!dx.resources = !{{!8}}\n!8 = {resources}", "!8"
    entries = [f"{own}, {resources}, {properties}"]
    if stage == "lib":
        entries = [f'null, !"", null, {resources}, null', f"{own}, null, {properties}"]
    return "\n".join(
        [
            _PRELUDE + top,
            f"define void @main({params}) {{\nentry:\n{body}\nret void\n}}",
            *declarations.values(),
            f"!dx.version = !{{!0}}\n!0 = !{{i32 1, i32 {minor}}}",
            "!dx.valver = !{!1}\n!1 = !{i32 1, i32 10}",
            f'!dx.shaderModel = !{{!2}}\n!2 = !{{!"{stage}", i32 {major}, i32 {minor}}}',
            f"!dx.entryPoints = !{{{', '.join(f'!{3 + at}' for at in range(len(entries)))}}}",
            *[f"!{3 + at} = !{{{entry}}}" for at, entry in enumerate(entries)],
            named,
        ]
    )


def _split(args):
    return [arg for arg in re.sub(r" \{.*?\}", " constant", args).split(", ") if arg]


def _type_of(arg):
    return arg.rpartition(" ")[0]


def _lists(lists, count):
    nodes = [f"!{{{', '.join(records)}}}" if records else "null" for records in lists]
    return f"!{{{', '.join((nodes + ['null'] * count)[:count])}}}" if lists else "null"


def element(name="A", kind=0, *, type=9, mode=0, rows=1, cols=4, at=(0, 0), index=0, stream=0):
    indices = ", ".join(f"i32 {index + row}" for row in range(rows))
    return (
        f'!{{i32 0, !"{name}", i8 {type}, i8 {kind}, !{{{indices}}}, i8 {mode}, i32 {rows}, '
        f"i8 {cols}, i32 {at[0]}, i8 {at[1]}, !{{i32 0, i32 {stream}}}}}"
    )


def record(details, *, id=0, register=0, symbol="%Four* undef"):
    return f'!{{i32 {id}, {symbol}, !"R{id}", i32 0, i32 {register}, i32 1, {details}}}'


def heap(name, basic, detail=0):
    """A handle with these two words of properties."""
    return (
        f"%{name}.0 = call {HANDLE} @dx.op.createHandleFromHeap(i32 218, i32 0, i1 false, i1 false)\n"
        f"%{name} = call {HANDLE} @dx.op.annotateHandle(i32 216, {HANDLE} %{name}.0, "
        f"%dx.types.ResourceProperties {{ i32 {basic}, i32 {detail} }})\n"
    )


def findings(source):
    module = decode(source.encode() if isinstance(source, str) else source, "in", lambda _: None)
    return violations(module, Context(module))


def broken_rules(source):
    return {found.code for found in findings(source) if found.severity == "error"}
