import pytest

import dxpass
from dxpass.pipeline.observers import VerifyEach

SOURCE = "define i32 @f() {\n%x = add i32 1, 2\nret i32 %x\n}\ndefine void @g() {\nret void\n}"


@dxpass.function_pass("say")
def say(function, cx, *, word="hi", times=1, loud_voice=False):
    cx.print(f"{(word.upper() if loud_voice else word) * times} {function.name}")


def output_of(pipeline, *plugins, **options):
    manager = dxpass.PassManager(pipeline, plugins=[say, *plugins])
    return manager.run(dxpass.parse(SOURCE), **options).output.splitlines()


def test_neighbouring_function_passes_nest_together():
    assert output_of("say<word=a>,say<word=b>") == ["a f", "b f", "a g", "b g"]
    assert output_of("function(say<word=a>), function(say<word=b>)") == ["a f", "a g", "b f", "b g"]


def test_options_are_typed_by_their_defaults():
    assert output_of("say<times=0x2;loud-voice>")[0] == "HIHI f"
    assert output_of("say<no-loud-voice;word=12>")[0] == "12 f"


def test_conditions():
    assert output_of("when<dxil>(say),verify,when<changed>(say)") == []
    assert output_of("simplify,when<changed>(when<modern>(say))") == ["hi f", "hi g"]


def test_a_printed_pipeline_reads_back():
    text = str(dxpass.PassManager("legalize,dxil-op-lower,strip<debug>"))
    assert str(dxpass.PassManager(text)) == text


def test_wrong_pipelines(snapshot):
    messages = {}
    for pipeline in [
        *("legalise", "say<time=1>", "say<times=x>", "say<word=a;word=b>", "legalize<x>"),
        *(
            "function(verify)",
            "say(say)",
            "when<never>(say)",
            "say,",
            "function(say",
            "say<x",
            "say)",
        ),
    ]:
        with pytest.raises(dxpass.DxpassError) as raised:
            output_of(pipeline)
        messages[pipeline] = str(raised.value).splitlines()[0]
    assert messages == snapshot


def test_deep_nesting_is_refused():
    with pytest.raises(dxpass.DxpassError, match="nested more than 64"):
        dxpass.PassManager("module(" * 5000 + "verify" + ")" * 5000)


def test_a_crash_names_the_pass_and_the_function():
    crash = dxpass.function_pass("crash")(lambda function, cx: 1 // 0)
    with pytest.raises(
        dxpass.DxpassError, match="the pass 'crash' failed on function @f"
    ) as raised:
        output_of("crash", crash)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_verify_each_catches_broken_ir_and_silent_edits():
    breaks = dxpass.function_pass("breaks")(lambda function, cx: function.blocks[0].last.erase())
    with pytest.raises(dxpass.DxpassError, match="the pass 'breaks' broke the IR"):
        output_of("breaks", breaks, observers=[VerifyEach()])
    sneaks = dxpass.function_pass("sneaks")(
        lambda f, cx: setattr(f.blocks[0].first, "opcode", "sub")
    )
    with pytest.raises(dxpass.DxpassError, match="wrote to the IR's fields directly"):
        output_of("sneaks", sneaks, observers=[VerifyEach()])


def test_plugins_belong_to_one_manager():
    assert output_of("say")
    with pytest.raises(dxpass.DxpassError, match="unknown pass 'say'"):
        dxpass.PassManager("say")


def test_an_entry_point_brings_in_a_pass(tmp_path, monkeypatch):
    (tmp_path / "greeter.py").write_text(
        "import dxpass\ngreet = dxpass.module_pass('greet')(lambda module, cx: cx.print('hello'))"
    )
    record = tmp_path / "greeter-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: greeter\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[dxpass.passes]\ngreeter = greeter\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert output_of("greet") == ["hello"]
