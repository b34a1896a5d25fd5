"""Debug info that earlier passes have left pointing at nothing."""

from pathlib import Path

import dxpass

SOURCE = Path(__file__).parents[1] / "CodeGen" / "DebugInfo" / "downgrade.ll"


def test_a_record_of_an_erased_global_becomes_undef():
    text = SOURCE.read_text().replace("#dbg_value(i32 %x, !23", "#dbg_value(ptr @total, !23")
    module = dxpass.parse(text)
    module.erase(module.variables["total"])
    dxpass.PassManager("downgrade-debug-info,type-pointers").run(module)
    back = dxpass.load(dxpass.to_bytes(module, "bc"))
    first = back.intrinsic_calls("llvm.dbg.value")[0]
    assert repr(first).startswith("call void @llvm.dbg.value(metadata i32 undef,")
