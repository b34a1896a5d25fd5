import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import llvmlite.binding
import numpy
import pytest

import dxpass
from dxpass import analysis, dxil

LIGHTING = Path(__file__).parents[2] / "examples" / "lighting.ll"
MAIN_JOB = "legalize,shader-flags"
SMALL = """
target triple = "dxil-pc-shadermodel6.0-compute"
@name = private constant [4 x i8] c"Out\\00"
define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %h = call target("dx.RawBuffer", <2 x i32>, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 1, i32 0, ptr @name)
  %i = call i32 @llvm.dx.thread.id(i32 0)
  %least = call i32 @llvm.dx.wave.reduce.umin.i32(i32 %i)
  %v = insertelement <2 x i32> <i32 7, i32 poison>, i32 %least, i64 1
  %p = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", <2 x i32>, 1, 0) %h, i32 %i)
  store <2 x i32> %v, ptr %p
  ret void
}
"""


def compiled(source, pipeline=MAIN_JOB):
    module = dxpass.load(source)
    dxpass.PassManager(pipeline).run(module)
    return module


def test_public_names(snapshot):
    packages = (dxpass, analysis, dxil, dxpass.ir)
    assert all(getattr(package, name) for package in packages for name in package.__all__)
    assert {package.__name__: sorted(package.__all__) for package in packages} == snapshot


def test_the_main_job(snapshot):
    assert str(compiled(SMALL.encode())) == snapshot


def test_legal_dxil_comes_back_unchanged():
    container = dxpass.to_bytes(compiled(LIGHTING))
    assert dxpass.to_bytes(compiled(container)) == container


@pytest.mark.parametrize(("name", "start"), [("a.ll", b";"), ("a.bc", b"BC"), ("A.CSO", b"DXBC")])
def test_the_extension_picks_the_format(tmp_path, name, start):
    dxpass.save(compiled(LIGHTING), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert "main" in dxpass.load(tmp_path / name).functions


def test_an_llvmlite_module_is_taken():
    foreign = llvmlite.binding.parse_assembly(
        "define float @f(float %x) {\n%y = fneg float %x\nret float %y\n}"
    )
    assert "fsub float -0.000000e+00, %x" in str(compiled(foreign, "legalize-instructions"))


def test_printed_modern_ir_is_read_by_llvm():
    text = str(dxpass.load(LIGHTING))
    assert llvmlite.binding.parse_assembly(text).get_function("main").name == "main"


def test_diagnostics_are_objects_and_nothing_is_printed(capfd):
    with pytest.raises(dxpass.DxpassError) as raised:
        compiled(SMALL.replace("wave.reduce.umin", "wave.teleport").encode())
    (found,) = raised.value.diagnostics
    assert (found.severity, found.location.line, found.location.column) == ("error", 7, 3)
    assert "llvm.dx.wave.teleport" in found.message
    cx = dxpass.PassManager("print<resource-map>").run(dxpass.parse(SMALL))
    assert cx.output.startswith("Resource 'Out' (u0)")
    assert capfd.readouterr() == ("", "")


def test_analyses_are_available_after_a_run():
    module = dxpass.parse(SMALL)
    cx = dxpass.PassManager(MAIN_JOB).run(module)
    (cause,) = cx.get(analysis.shader_flags, module).causes[dxil.Flag.WaveOps]
    assert dxil.op_of(cause) is dxil.Op.WaveActiveOp
    resources = cx.get(analysis.resource_map, module)
    assert [dxil.op_of(use) for use in resources.uses(resources.resources[0])] == [
        dxil.Op.BufferStore
    ]
    assert list(cx.get(analysis.call_graph, module)) == [module.functions["main"]]
    assert len(cx.get(analysis.cfg_graph, module.functions["main"])) == 1


def test_threads_share_one_manager():
    manager = dxpass.PassManager(MAIN_JOB)

    def build(source):
        module = dxpass.load(source)
        manager.run(module)
        return dxpass.to_bytes(module)

    sources = [LIGHTING, SMALL.encode()] * 6
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(build, sources)) == list(map(build, sources))


def test_nothing_keeps_a_module_alive():
    module = compiled(LIGHTING)
    dxpass.to_bytes(module)
    gone = weakref.ref(module)
    del module
    # An interned constant may hold a global, and is itself let go by the first sweep.
    gc.collect()
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize("profile", ["6.0-compute", "6.6-compute", "6.3-library", "6.6-library"])
@pytest.mark.parametrize("kind", ["RWBuffer<uint>", "RWStructuredBuffer<uint>"])
def test_an_added_resource_is_valid_and_works(profile, kind):
    module = compiled(SMALL.replace("6.0-compute", profile).encode())
    extra = dxil.add_resource(module, "Extra", kind, "u3:space1")
    builder = dxpass.Builder.before(module.functions["main"].blocks[-1].terminator)
    handle, offset = dxil.create_handle(builder, extra), 0 if extra.stride else None
    dxil.emit(builder, dxil.Op.AtomicBinOp, handle, 0, 1, offset, None, 5, overload=dxpass.ir.I32)
    dxpass.PassManager("shader-flags,validate").run(module)

    zeros = {"Out": numpy.zeros((4, 2), numpy.uint32), "Extra": numpy.zeros(2, numpy.uint32)}
    assert dxpass.run(dxpass.load(dxpass.to_bytes(module)), zeros)["Extra"].tolist() == [0, 20]


@pytest.mark.parametrize(
    ("kind", "register", "complaint"),
    [
        ("RWBuffer<uint>", "u0", "overlap 'Out'"),
        ("RWBuffer<uint>", "t0", "takes a register like u0"),
        ("RWSamplerState", "s0", "not a resource type"),
    ],
)
def test_a_resource_that_cannot_be_added(kind, register, complaint):
    with pytest.raises(dxpass.DxpassError, match=complaint):
        dxil.add_resource(compiled(SMALL.encode()), "Extra", kind, register)
