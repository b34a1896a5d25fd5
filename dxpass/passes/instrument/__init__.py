"""The `instrument` pass. It uses only the public API, so a plugin can start as a copy of it.

`nan_checks` and `bounds_checks` say what to test and where, `log_writer` builds the code that
records a failed test, and `log_layout` describes the bytes.
"""

from __future__ import annotations

import zlib

from dxpass import Block, Builder, Context, DxpassError, Function, Instruction, Module, module_pass
from dxpass.dxil import add_resource, entry_points
from dxpass.ir import ConstantFloat, ConstantInt
from dxpass.passes.instrument.bounds_checks import bounds_checks
from dxpass.passes.instrument.log_layout import MAGIC, MOST_RECORDS, VERSION, Header, Option
from dxpass.passes.instrument.log_writer import Check, LogWriter, header_stores
from dxpass.passes.instrument.nan_checks import nan_checks
from dxpass.rewrite import refresh_flags

_WRITES_NOTHING = ("readnone", "readonly", "argmemonly")


@module_pass("instrument", requires="dxil")
def instrument(
    module: Module,
    cx: Context,
    *,
    nan: bool = False,
    bounds: bool = False,
    blocks: bool = False,
    at: str = "u0:space99",
    records: int = 64,
) -> None:
    """Make the shader log to a new `RWByteAddressBuffer`, which `dxpass-info --log` explains.

    `nan` logs where NaNs first appear, `bounds` logs indices that are out of range, and `blocks`
    counts how often each block runs. With none of them it does all three. The buffer is bound
    `at` a register, and has room for the details of `records` faults.
    """
    if not 0 <= records <= MOST_RECORDS:
        raise DxpassError(f"instrument keeps from 0 to {MOST_RECORDS} records, not {records}")
    for store in header_stores(module):
        cx.error(store, "this shader is instrumented already; start from the original")
        return
    functions = module.definitions()
    if not functions:
        cx.warning(module, "this library has no code to instrument")
        return
    if not (nan or bounds or blocks):
        nan = bounds = blocks = True
    wanted = {Option.NAN: nan, Option.BOUNDS: bounds, Option.BLOCKS: blocks}

    # All is planned on the original code, so that no check is itself checked.
    code = [inst for function in functions for inst in function.instructions()]
    counted = [block for function in functions for block in function.blocks] if blocks else []
    checks = [*(nan_checks(code) if nan else ()), *(bounds_checks(code, cx) if bounds else ())]
    options = sum(option for option in wanted if wanted[option])
    fingerprint = _fingerprint(code, checks)
    header = Header(MAGIC, VERSION, fingerprint, options, len(counted), len(checks), records)

    log = add_resource(module, "DxpassLog", "RWByteAddressBuffer", at)
    stages = {entry.function: entry.stage for entry in entry_points(module)}
    writers = {}
    for function in functions:
        writers[function] = LogWriter(_after_allocas(function), log, header, stages.get(function))
    for number, block in enumerate(counted):
        writers[block.function].count_block(_builder_for(block, writers[block.function]), number)
    # Each check splits its block. Going from top to bottom, no instruction has to move twice.
    position = {inst: index for index, inst in enumerate(code)}
    for number, check in sorted(enumerate(checks), key=lambda pair: position[pair[1].inst]):
        writers[check.inst.function].add_check(check, number)
    for function, writer in writers.items():
        _allow_writes(function)
        if function.linkage != "internal" or not function.calls():
            writer.write_header()

    refresh_flags(module, cx)
    cx.count("blocks counted", len(counted))
    cx.count("checks added", len(checks))
    cx.remark(module, f"bind {header.size} bytes of zeros at {log.register} for the log")


def _allow_writes(function: Function) -> None:
    """An optimizer would drop or merge the calls of a function that claims to write nothing."""
    claimants: list[Function | Instruction] = [function, *function.calls()]
    for claimant in claimants:
        kept = tuple(word for word in claimant.attributes.function if word not in _WRITES_NOTHING)
        claimant.update(attributes=claimant.attributes._replace(function=kept))


def _after_allocas(function: Function) -> Builder:
    """Gathers the entry block's variables at its top, where splitting the block leaves them."""
    entry = function.blocks[0]
    first = next(inst for inst in entry if inst.opcode != "alloca")
    for inst in entry:
        if inst.opcode == "alloca" and all(isinstance(n, ConstantInt) for n in inst.operands):
            inst.detach()
            entry.insert(inst, first)
    return Builder.before(first)


def _builder_for(block: Block, writer: LogWriter) -> Builder:
    """Near the block's start, with the source line of its first statement."""
    start = writer.first_original if block is block.function.blocks[0] else None
    start = start or next(inst for inst in block if inst.opcode != "phi")
    statement: Instruction | None = start
    while statement and (statement.intrinsic or "dbg" not in statement.metadata):
        statement = statement.next
    return Builder(block, start, like=statement)


def _fingerprint(code: list[Instruction], checks: list[Check]) -> int:
    """It tells shaders apart, but not a build with debug info from the same one without."""
    checked = {check.inst for check in checks}
    summary = [
        (
            inst.opcode,
            inst.predicate,
            inst in checked,
            [each.value for each in inst.operands if isinstance(each, ConstantInt | ConstantFloat)],
        )
        for inst in code
        if not inst.intrinsic.startswith("llvm.dbg.")
    ]
    return zlib.crc32(repr(summary).encode()) or 1
