"""What each kind of instruction reads and writes."""

import pytest

import dxpass
from dxpass.analysis import Effects, Memory, effects_of
from dxpass.analysis.memory_effects import _READ_CONSTANTS, _WRITERS
from dxpass.dxil.operations.table import OPS_BY_CODE

CODE = """
%dx.types.Handle = type { i8* }
%dx.types.ResRet.i32 = type { i32, i32, i32, i32, i32 }
@shared = addrspace(3) global i32 undef
@table = internal constant i32 7
define void @f(%dx.types.Handle %h, i32* noalias %payload) {
  %a = load i32, i32* @table
  store i32 %a, i32* %payload
  %b = atomicrmw add i32 addrspace(3)* @shared, i32 1 seq_cst
  %c = call %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32 68, %dx.types.Handle %h, i32 0, i32 0)
  call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %b)
  call void @dx.op.barrier(i32 80, i32 9)
  %d = call i1 @dx.op.waveIsFirstLane(i32 110)
  ret void
}
declare %dx.types.ResRet.i32 @dx.op.bufferLoad.i32(i32, %dx.types.Handle, i32, i32)
declare void @dx.op.storeOutput.i32(i32, i32, i32, i8, i32)
declare void @dx.op.barrier(i32, i32)
declare i1 @dx.op.waveIsFirstLane(i32)
"""


def test_effects():
    assert list(map(effects_of, dxpass.parse(CODE).functions["f"].instructions())) == [
        Effects(Memory.Nothing, Memory.Nothing),
        Effects(Memory.Nothing, Memory.Private),
        Effects(Memory.GroupShared, Memory.GroupShared),
        Effects(Memory.Resources, Memory.Nothing),
        Effects(Memory.Stage, Memory.Stage),
        Effects(Memory.All, Memory.All, is_convergent=True),
        Effects(Memory.Stage, Memory.Nothing, is_convergent=True),
        Effects(Memory.Nothing, Memory.Nothing),
    ]


def test_the_tables_name_real_operations():
    functions = {op.function for op in OPS_BY_CODE.values()}
    listed = [*_READ_CONSTANTS, *[name for names in _WRITERS.values() for name in names]]
    assert [name for name in listed if not any(f.startswith(name) for f in functions)] == []


CASTS = """
@shared = addrspace(3) global i32 undef
define i32 @f(i1 %c, i32* %unknown) {
  %local = alloca i32
  %cast = addrspacecast i32 addrspace(3)* @shared to i32*
  %choice = select i1 %c, i32* %cast, i32* %local
  %before = load i32, i32 addrspace(3)* @shared
  store i32 7, i32* POINTER
  %after = load i32, i32 addrspace(3)* @shared
  %sum = add i32 %before, %after
  ret i32 %sum
}
"""


@pytest.mark.parametrize(
    ("pointer", "reaches"),
    [("%local", False), ("%cast", True), ("%choice", True), ("%unknown", True)],
)
def test_the_default_address_space_may_hide_groupshared_memory(pointer, reaches):
    code = dxpass.parse(CASTS.replace("POINTER", pointer)).functions["f"].instructions()
    [store] = [inst for inst in code if inst.opcode == "store"]
    assert (Memory.GroupShared in effects_of(store).writes) == reaches
