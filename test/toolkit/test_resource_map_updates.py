"""After an edit, the resource map traces only what has changed, and equals a fresh one."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dxpass
from dxpass.analysis import handles, resource_map

BUFFER = 'target("dx.RawBuffer", i32, 1, 0)'
FUNCTION = """
define void @f{n}(i32 %i) #0 {{
  %h = call {t} @llvm.dx.resource.handlefrombinding(i32 0, i32 {n}, i32 1, i32 0, ptr null)
  %s = call {t} @llvm.dx.resource.handlefrombinding(i32 1, i32 0, i32 1, i32 0, ptr null)
  %c = call i32 @llvm.dx.resource.updatecounter({t} %h, i8 1)
  call void @llvm.dx.resource.store.rawbuffer({t} %h, i32 %i, i32 0, i32 %c)
  call void @llvm.dx.resource.store.rawbuffer({t} %s, i32 %i, i32 0, i32 %c)
  ret void
}}"""


def library(count, dxil):
    functions = [FUNCTION.format(n=n, t=BUFFER) for n in range(count)]
    head = 'target triple = "dxilv1.6-pc-shadermodel6.6-library"'
    module = dxpass.parse("\n".join([head, *functions, 'attributes #0 = { "hlsl.export" }']))
    if dxil:
        dxpass.PassManager("legalize").run(module)
    return module


def contents(found):
    return [
        (each, set(found.uses(each)), {h: found.resource_of(h) for h in found.handles(each)})
        for each in found.resources
    ]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.booleans(), st.lists(st.tuples(st.integers(0, 2), st.integers(0, 20), st.integers(0, 3))))
def test_an_updated_map_equals_a_fresh_one(dxil, edits):
    module = library(3, dxil)
    cx = dxpass.Context(module)
    cx.get(resource_map, module)
    for function, position, kind in edits:
        code = module.definitions()[function].instructions()[:-1]
        inst = code[position % len(code)] if code else None
        if inst and kind == 0:
            inst.replace_with(dxpass.ir.undef(inst.type))
        elif inst:
            inst.replace_uses_with(dxpass.Builder.before(inst).insert(inst.clone(inst.operands)))
        if kind != 1:
            fresh = dxpass.Context(module).get(resource_map, module)
            assert contents(cx.get(resource_map, module)) == contents(fresh)


@pytest.mark.parametrize("dxil", [False, True])
def test_a_function_pass_that_edits_and_asks_is_linear(dxil, monkeypatch):
    @dxpass.function_pass("edit-and-ask")
    def edit_and_ask(function, cx):
        dxpass.Builder.at_start(function.blocks[0]).binary("add", function.args[0], 1)
        cx.get(resource_map, function.module)

    module, traced = library(30, dxil), Counter()
    trace = handles.HandleTracer._trace_from
    monkeypatch.setattr(
        handles.HandleTracer, "_trace_from", lambda *args: traced.update(args[1:]) or trace(*args)
    )
    dxpass.PassManager("edit-and-ask", plugins=[edit_and_ask]).run(module)
    assert len(traced) >= 60 and max(traced.values()) <= 3
