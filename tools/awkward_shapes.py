"""Shaders in clang's IR whose form tempts a pass to do quadratic work. Each takes its size."""

from collections.abc import Callable

Shape = Callable[[int], str]
BUFFER = 'target("dx.RawBuffer", i32, 1, 0)'
BIND = "@llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t"
POINTER = "@llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i32_1_0t"
# Each shape, with the smaller of the two sizes that it is measured at.
SHAPES: dict[str, tuple[int, Shape]] = {}


def shape(size: int) -> Callable[[Shape], Shape]:
    return lambda function: SHAPES.setdefault(function.__name__, (size, function))[1]


def each(n: int, pattern: str, separator: str = "\n") -> str:
    """`pattern` for i in 0..n-1, with j = i + 1."""
    return separator.join(
        pattern.replace("{i}", str(i)).replace("{j}", str(i + 1)) for i in range(n)
    )


def shader(body: str, top: str = "", model: int = 6, attachment: str = "") -> str:
    """`body` may use %x0 and %c, and must define %result."""
    return f"""target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
target triple = "dxilv1.{model}-unknown-shadermodel6.{model}-compute"
{top}
define void @main() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {attachment} {{
entry:
%h = call {BUFFER} {BIND}(i32 0, i32 0, i32 1, i32 0, ptr null)
%out = call ptr {POINTER}({BUFFER} %h, i32 0)
%x0 = load i32, ptr %out
%c = icmp eq i32 %x0, 7
{body}
store i32 %result, ptr %out
ret void
}}
declare {BUFFER} {BIND}(i32, i32, i32, i32, ptr)
declare ptr {POINTER}({BUFFER}, i32)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
"""


def result(value: str) -> str:
    return f"\n%result = add i32 {value}, 1"


@shape(300)
def diamonds(n: int) -> str:
    step = "b{i}:\n%c{i} = icmp ult i32 %x{i}, {j}\nbr i1 %c{i}, label %t{i}, label %m{i}\nt{i}:\n%y{i} = mul i32 %x{i}, 3\nbr label %m{i}\nm{i}:\n%x{j} = phi i32 [%x{i}, %b{i}], [%y{i}, %t{i}]\nbr label %b{j}"
    return shader(f"br label %b0\n{each(n, step)}\nb{n}:" + result(f"%x{n}"))


def nest(n: int, inside: str, after: str = "") -> str:
    heads = "\n".join(
        f"h{j}:\n%i{j} = phi i32 [0, %h{j - 1}], [%n{j}, %l{j}]\nbr label %h{j + 1}"
        for j in range(1, n + 1)
    )
    latches = "\n".join(
        f"l{j}:\n%n{j} = add i32 %i{j}, 1\n%d{j} = icmp ult i32 %n{j}, %x0\nbr i1 %d{j}, label %h{j}, label %l{j - 1}"
        for j in range(n, 0, -1)
    )
    return f"br label %h0\nh0:\nbr label %h1\n{heads}\nh{n + 1}:\n{inside}\nbr label %l{n}\n{latches}\nl0:\n{after}"


@shape(200)
def loop_nest(n: int) -> str:
    bump = "%v = load i32, ptr %a\n%w = add i32 %v, 1\nstore i32 %w, ptr %a"
    return shader(
        "%a = alloca i32\nstore i32 0, ptr %a\n" + nest(n, bump, "%result = load i32, ptr %a")
    )


@shape(200)
def if_nest(n: int) -> str:
    down = each(
        n,
        "b{i}:\n%c{i} = icmp ugt i32 %x0, {i}\nstore i32 {i}, ptr %a\nbr i1 %c{i}, label %b{j}, label %e{i}",
    )
    up = "\n".join(f"e{i + 1}:\nbr label %e{i}" for i in reversed(range(n)))
    return shader(
        f"%a = alloca i32\nbr label %b0\n{down}\nb{n}:\nbr label %e{n}\n{up}\ne0:\n%result = load i32, ptr %a"
    )


@shape(1000)
def switch(n: int) -> str:
    cases, arms = (
        each(n, "i32 {i}, label %b{i}"),
        each(n, "b{i}:\n%y{i} = mul i32 %x0, {i}\nbr label %e"),
    )
    return shader(
        f"switch i32 %x0, label %e [{cases}]\n{arms}\ne:\n%result = phi i32 [0, %entry], {each(n, '[%y{i}, %b{i}]', ', ')}"
    )


@shape(1000)
def switch_to_one_block(n: int) -> str:
    cases = each(n, "i32 {i}, label %e")
    return shader(
        f"switch i32 %x0, label %d [{cases}]\nd:\nstore i32 1, ptr %out\nbr label %e\ne:\n%result = phi i32 [1, %d], {each(n, '[5, %entry]', ', ')}"
    )


@shape(500)
def early_exits(n: int) -> str:
    step = "b{i}:\n%c{i} = icmp eq i32 %x0, {i}\nstore i32 {j}, ptr %a\nbr i1 %c{i}, label %e, label %b{j}"
    return shader(
        f"%a = alloca i32\nbr label %b0\n{each(n, step)}\nb{n}:\nbr label %e\ne:\n%result = load i32, ptr %a"
    )


@shape(500)
def continues(n: int) -> str:
    step = "b{i}:\n%c{i} = icmp eq i32 %v, {i}\nstore i32 {j}, ptr %a\nbr i1 %c{i}, label %head, label %b{j}"
    return shader(
        f"%a = alloca i32\nstore i32 %x0, ptr %a\nbr label %head\nhead:\n%v = load i32, ptr %a\nbr label %b0\n{each(n, step)}\nb{n}:"
        + result("%v")
    )


@shape(500)
def phi_rotation(n: int) -> str:
    phis = each(n, "%p{j} = phi i32 [{i}, %entry], [%p{i}, %l]")
    return shader(
        f"br label %l\nl:\n%p0 = phi i32 [%x0, %entry], [%result, %l]\n{phis}"
        + result(f"%p{n}")
        + "\n%d = icmp ult i32 %result, 9\nbr i1 %d, label %l, label %e\ne:"
    )


@shape(200)
def folding_loops(n: int) -> str:
    """Each loop's phi becomes trivial only once the loop before it has folded."""
    step = "b{i}:\nbr label %l{i}\nl{i}:\n%k{j} = phi i32 [%k{i}, %b{i}], [%u{i}, %l{i}]\n%z{i} = mul i32 %k{i}, %x0\n%u{i} = add i32 %k{j}, %z{i}\n%w{i} = load i32, ptr %out\n%d{i} = icmp eq i32 %w{i}, %u{i}\nstore i32 {j}, ptr %out\nbr i1 %d{i}, label %l{i}, label %b{j}"
    return shader(f"%k0 = add i32 0, 0\nbr label %b0\n{each(n, step)}\nb{n}:" + result(f"%k{n}"))


@shape(100)
def locals_across_blocks(n: int) -> str:
    """As in -O0 code: n variables that are set first and read last, with n branches between."""
    step = "b{i}:\n%c{i} = icmp ult i32 %x0, {j}\nbr i1 %c{i}, label %t{i}, label %b{j}\nt{i}:\nstore i32 {i}, ptr %a{i}\nbr label %b{j}"
    total = each(n, "%v{i} = load i32, ptr %a{i}\n%x{j} = add i32 %x{i}, %v{i}")
    return shader(
        f"{each(n, '%a{i} = alloca i32')}\n{each(n, 'store i32 %x0, ptr %a{i}')}\nbr label %b0\n{each(n, step)}\nb{n}:\n{total}"
        + result(f"%x{n}")
    )


@shape(100)
def pointers_to_pointers(n: int) -> str:
    down = "\n".join(f"%q{i} = load ptr, ptr %q{i + 1}" for i in reversed(range(n)))
    chain = each(n, "%a{j} = alloca ptr\nstore ptr %a{i}, ptr %a{j}")
    return shader(
        f"%a0 = alloca i32\nstore i32 %x0, ptr %a0\n{chain}\n%q{n} = getelementptr i8, ptr %a{n}, i32 0\n{down}\n%result = load i32, ptr %q0"
    )


@shape(100)
def struct_copies(n: int) -> str:
    step = "%a{j} = alloca %S\ncall void @llvm.memcpy.p0.p0.i32(ptr %a{j}, ptr %a{i}, i32 16, i1 false)"
    return shader(
        f"%a0 = alloca %S\nstore i32 %x0, ptr %a0\n{each(n, step)}\n%result = load i32, ptr %a{n}",
        "%S = type {i32, float, i32, i32}",
    )


@shape(300)
def gep_chain(n: int) -> str:
    step = "%p{j} = getelementptr i32, ptr %p{i}, i32 %x0\n%v{i} = load i32, ptr %p{j}\n%x{j} = add i32 %x{i}, %v{i}"
    return shader(
        f"%p0 = alloca [64 x i32]\nstore i32 %x0, ptr %p0\n{each(n, step)}" + result(f"%x{n}")
    )


@shape(40)
def pointer_selects(n: int) -> str:
    """A choice among n arrays, read once."""
    step = "%a{j} = alloca [4 x i32]\nstore i32 {i}, ptr %a{j}\n%c{i} = icmp eq i32 %x0, {i}\n%p{j} = select i1 %c{i}, ptr %a{j}, ptr %p{i}"
    return shader(f"%p0 = alloca [4 x i32]\n{each(n, step)}\n%result = load i32, ptr %p{n}")


@shape(200)
def pointer_phis(n: int) -> str:
    step = "b{i}:\nbr i1 %c, label %t{i}, label %m{i}\nt{i}:\nstore i32 {i}, ptr %p{i}\n%q{i} = getelementptr i32, ptr %p{i}, i32 1\nbr label %m{i}\nm{i}:\n%p{j} = phi ptr [%p{i}, %b{i}], [%q{i}, %t{i}]\nbr label %b{j}"
    return shader(
        f"%p0 = alloca [{n + 1} x i32]\nbr label %b0\n{each(n, step)}\nb{n}:\n%result = load i32, ptr %p{n}"
    )


@shape(200)
def handle_selects(n: int) -> str:
    step = f"%g{{i}} = call {BUFFER} {BIND}(i32 1, i32 0, i32 -1, i32 {{j}}, ptr null)\n%c{{i}} = icmp eq i32 %x{{i}}, {{i}}\n%h{{j}} = select i1 %c{{i}}, {BUFFER} %g{{i}}, {BUFFER} %h{{i}}\n%p{{i}} = call ptr {POINTER}({BUFFER} %h{{j}}, i32 0)\n%x{{j}} = load i32, ptr %p{{i}}"
    return shader(
        f"%h0 = call {BUFFER} {BIND}(i32 1, i32 0, i32 -1, i32 0, ptr null)\n{each(n, step)}"
        + result(f"%x{n}")
    )


@shape(200)
def resources(n: int) -> str:
    step = f"%h{{i}} = call {BUFFER} {BIND}(i32 0, i32 {{j}}, i32 1, i32 0, ptr null)\n%p{{i}} = call ptr {POINTER}({BUFFER} %h{{i}}, i32 %x{{i}})\n%x{{j}} = load i32, ptr %p{{i}}"
    return shader(each(n, step) + result(f"%x{n}"))


@shape(200)
def implicit_resources(n: int) -> str:
    implicit = BIND.replace("frombinding", "fromimplicitbinding")
    step = f"%h{{i}} = call {BUFFER} {implicit}(i32 {{i}}, i32 0, i32 1, i32 0, ptr null)\n%p{{i}} = call ptr {POINTER}({BUFFER} %h{{i}}, i32 %x{{i}})\n%x{{j}} = load i32, ptr %p{{i}}"
    return shader(
        each(n, step) + result(f"%x{n}"), f"declare {BUFFER} {implicit}(i32, i32, i32, i32, ptr)"
    )


def call_chain(n: int, attribute: str) -> str:
    top = each(
        n,
        f"define internal i32 @f{{j}}(i32 %a) {attribute} {{\n%b = mul i32 %a, %a\n%r = call i32 @f{{i}}(i32 %b)\n%s = xor i32 %r, %a\nret i32 %s\n}}",
    )
    return shader(
        f"%result = call i32 @f{n}(i32 %x0)",
        "define internal i32 @f0(i32 %a) {\nret i32 %a\n}\n" + top,
    )


@shape(300)
def inlined_chain(n: int) -> str:
    return call_chain(n, "")


@shape(300)
def noinline_chain(n: int) -> str:
    return call_chain(n, "noinline")


@shape(100)
def inout_chain(n: int) -> str:
    """-O0 code that hands a reference down a chain of calls."""
    top = each(
        n,
        "define internal void @f{j}(ptr %a) {\n%s = alloca ptr\nstore ptr %a, ptr %s\n%p = load ptr, ptr %s\ncall void @f{i}(ptr %p)\nret void\n}",
    )
    leaf = "define internal void @f0(ptr %a) {\nstore i32 3, ptr %a\nret void\n}\n"
    return shader(
        f"%a = alloca i32\ncall void @f{n}(ptr %a)\n%result = load i32, ptr %a", leaf + top
    )


@shape(200)
def library(n: int) -> str:
    one = f"define i32 @e{{i}}(i32 %a) {{\n%h = call {BUFFER} {BIND}(i32 0, i32 {{j}}, i32 1, i32 0, ptr null)\n%p = call ptr {POINTER}({BUFFER} %h, i32 %a)\n%v = load i32, ptr %p\nret i32 %v\n}}"
    return shader(result("%x0"), each(n, one)).replace("6.6-compute", "6.6-library")


@shape(100)
def entry_points(n: int) -> str:
    one = f'@s{{i}} = internal global i32 0\ndefine void @e{{i}}() "hlsl.numthreads"="1,1,1" "hlsl.shader"="compute" {{\n%h = call {BUFFER} {BIND}(i32 0, i32 {{j}}, i32 1, i32 0, ptr null)\n%p = call ptr {POINTER}({BUFFER} %h, i32 0)\n%v = load i32, ptr @s{{i}}\nstore i32 %v, ptr %p\nret void\n}}'
    return shader(result("%x0"), each(n, one)).replace("6.6-compute", "6.6-library")


@shape(300)
def statics(n: int) -> str:
    step = "%p{i} = getelementptr i32, ptr @g{i}, i32 %x{i}\n%x{j} = load i32, ptr %p{i}\nstore i32 %x{i}, ptr @g{i}"
    return shader(
        each(n, step) + result(f"%x{n}"),
        each(n, "@g{i} = internal global [2 x i32] [i32 {i}, i32 1]"),
    )


@shape(20000)
def constant_table(n: int) -> str:
    return shader(
        "%p = getelementptr i32, ptr @t, i32 %x0\n%result = load i32, ptr %p",
        f"@t = internal constant [{n} x i32] [{each(n, 'i32 {i}', ', ')}]",
    )


@shape(2000)
def table_of_structs(n: int) -> str:
    rows = each(n, "%S {i32 {i}, float 1.0, [2 x i32] [i32 {j}, i32 2]}", ", ")
    return shader(
        "%p = getelementptr %S, ptr @t, i32 %x0, i32 2, i32 %x0\n%result = load i32, ptr %p",
        f"%S = type {{i32, float, [2 x i32]}}\n@t = internal constant [{n} x %S] [{rows}]",
    )


@shape(200)
def wide_struct(n: int) -> str:
    step = "%p{i} = getelementptr %S, ptr %a, i32 %x0, i32 {i}\n%x{j} = load i32, ptr %p{i}\nstore i32 %x{i}, ptr %p{i}"
    return shader(
        f"%a = alloca [2 x %S]\n{each(n, step)}" + result(f"%x{n}"),
        f"%S = type {{{each(n, 'i32', ', ')}, float}}",
    )


@shape(200)
def wide_struct_value(n: int) -> str:
    build = each(n, "%s{j} = insertvalue %S %s{i}, i32 %x0, {i}")
    total = each(n, f"%v{{i}} = extractvalue %S %s{n}, {{i}}\n%x{{j}} = mul i32 %x{{i}}, %v{{i}}")
    return shader(
        f"%s0 = freeze %S zeroinitializer\n{build}\n{total}" + result(f"%x{n}"),
        f"%S = type {{{each(n, 'i32', ', ')}}}",
    )


@shape(400)
def cbuffer_members(n: int) -> str:
    handle = 'target("dx.CBuffer", %__cblayout_K)'
    bind = "@llvm.dx.resource.handlefrombinding.tdx.CBuffer_Kt"
    top = (
        f"%__cblayout_K = type <{{{each(n, 'i32', ', ')}}}>\n@K.cb = global {handle} poison\ndeclare {handle} {bind}(i32, i32, i32, i32, ptr)\n"
        f"{each(n, '@m{i} = external hidden addrspace(2) global i32')}\n!hlsl.cbs = !{{!0}}\n!0 = !{{ptr @K.cb, {each(n, 'ptr addrspace(2) @m{i}', ', ')}}}"
    )
    reads = each(n, "%v{i} = load i32, ptr addrspace(2) @m{i}\n%x{j} = add i32 %x{i}, %v{i}")
    return shader(
        f"%k = call {handle} {bind}(i32 0, i32 0, i32 1, i32 0, ptr null)\nstore {handle} %k, ptr @K.cb\n{reads}"
        + result(f"%x{n}"),
        top,
    )


def lane_by_lane(n: int, model: int) -> str:
    t = f"<{n} x i32>"
    build = each(
        n,
        f"%y{{i}} = mul i32 %x0, {{j}}\n%v{{j}} = insertelement {t} %v{{i}}, i32 %y{{i}}, i32 {{i}}",
    )
    total = each(
        n, f"%e{{i}} = extractelement {t} %w, i32 {{i}}\n%x{{j}} = xor i32 %x{{i}}, %e{{i}}"
    )
    return shader(
        f"%v0 = freeze {t} zeroinitializer\n{build}\n%w = mul {t} %v{n}, %v{n}\n{total}"
        + result(f"%x{n}"),
        model=model,
    )


@shape(102)
def lanes_split(n: int) -> str:
    return lane_by_lane(n, 6)


@shape(102)
def lanes_native(n: int) -> str:
    return lane_by_lane(n, 9)


@shape(102)
def lanes_through_local(n: int) -> str:
    t = f"<{n} x i32>"
    fill = each(
        n,
        "%p{i} = getelementptr i32, ptr %a, i32 {i}\n%y{i} = mul i32 %x0, {j}\nstore i32 %y{i}, ptr %p{i}",
    )
    return shader(
        f"%a = alloca {t}\n{fill}\n%v = load {t}, ptr %a\n%w = mul {t} %v, %v\n%result = extractelement {t} %w, i32 %x0"
    )


@shape(300)
def scoped_arrays(n: int) -> str:
    step = "%a{i} = alloca [4 x i32]\ncall void @llvm.lifetime.start.p0(ptr %a{i})\n%p{i} = getelementptr i32, ptr %a{i}, i32 %x{i}\nstore i32 {i}, ptr %p{i}\n%x{j} = load i32, ptr %a{i}\ncall void @llvm.lifetime.end.p0(ptr %a{i})"
    return shader(each(n, step) + result(f"%x{n}"), model=5)


@shape(500)
def same_names(n: int) -> str:
    """One small function, with named values, inlined n times."""
    top = "define internal i32 @f(i32 %a) {\nentry:\n%c = icmp ult i32 %a, 5\nbr i1 %c, label %then, label %end\nthen:\n%mul = mul i32 %a, %a\nbr label %end\nend:\n%r = phi i32 [%a, %entry], [%mul, %then]\nret i32 %r\n}"
    return shader(each(n, "%x{j} = call i32 @f(i32 %x{i})") + result(f"%x{n}"), top)


DEBUG = """!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, producer: "clang", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.hlsl", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!90 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
"""


@shape(300)
def debug_scopes(n: int) -> str:
    nodes = each(
        n,
        '!9{j} = distinct !DILexicalBlock(scope: !9{i}, file: !1, line: {j})\n!8{j} = !DILocation(line: {j}, scope: !9{j})\n!7{j} = !DILocalVariable(name: "v{i}", scope: !9{j}, file: !1, line: {j}, type: !4)',
    )
    step = "%x{j} = mul i32 %x{i}, %x0, !dbg !8{j}\n#dbg_value(i32 %x{j}, !7{j}, !DIExpression(), !8{j})"
    return shader(each(n, step) + result(f"%x{n}"), DEBUG + nodes, attachment="!dbg !90")


@shape(100)
def debug_inlined_chain(n: int) -> str:
    nodes = each(
        n + 1,
        '!6{i} = distinct !DISubprogram(name: "f{i}", scope: !1, file: !1, line: 1, type: !3, spFlags: DISPFlagDefinition, unit: !0)\n!8{i} = !DILocation(line: {j}, scope: !6{i})',
    )
    top = each(
        n,
        "define internal i32 @f{j}(i32 %a) !dbg !6{j} {\n%b = mul i32 %a, %a, !dbg !8{j}\n%r = call i32 @f{i}(i32 %b), !dbg !8{j}\nret i32 %r\n}",
    )
    top += "\ndefine internal i32 @f0(i32 %a) !dbg !60 {\nret i32 %a\n}\n!5 = !DILocation(line: 1, scope: !90)\n"
    return shader(
        f"%result = call i32 @f{n}(i32 %x0), !dbg !5",
        DEBUG + nodes + "\n" + top,
        attachment="!dbg !90",
    )
