"""Refuses, before any lowering, a target or entry point that DXIL cannot describe."""

from math import prod

from dxpass.analysis.flags.types import scan_function
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import PROFILE_PREFIXES, Semantic, Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.target import (
    NEWEST_MODEL,
    Target,
    module_flag,
    set_validator_version,
    states_validator,
    target_of,
    version_text,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module
from dxpass.ir.types import VOID

_CLANG_VALIDATOR = (1, 8)
# The other stages need signatures or state that clang's IR does not carry.
_SELF_CONTAINED_STAGES = (Stage.compute, Stage.vertex, Stage.pixel, Stage.raygeneration)
# Clang 21 reads SV_Position from a global in this address space.
_INPUT_ADDRSPACE = 7
_MOST_THREADS, _MOST_THREADS_BY_AXIS = 1024, (1024, 1024, 64)


@module_pass("check-target")
def check_target(module: Module, cx: Context) -> None:
    """Check that clang's IR names a target and entry points that DXIL can have.

    The validator version is raised to the first that knows the shader model.
    """
    target = target_of(module)
    if target.stage not in PROFILE_PREFIXES or not (6, 0) <= target.model <= NEWEST_MODEL:
        raise error_at(
            module,
            f"the target '{module.triple}' is not a shader stage of shader model 6.0 to "
            f"{version_text(NEWEST_MODEL)}; give one: -mtriple=dxil-pc-shadermodel6.6-compute",
        )
    if not states_validator(module):
        set_validator_version(module, max(_CLANG_VALIDATOR, target.dxil_version))
    elif (0, 0) < target.validator < target.dxil_version:
        if target.validator != _CLANG_VALIDATOR:
            old, new = version_text(target.validator), version_text(target.dxil_version)
            cx.warning(module, f"validator {old} predates {target.profile}; targeting {new}")
        set_validator_version(module, target.dxil_version)
    entries = [entry for entry in entry_points(module) if entry.function is not None]
    if not entries and not target.is_library:
        cx.error(module, 'no function is the entry point; mark one with "hlsl.shader"="STAGE"')
    _check_inputs_are_declared(module, entries, cx)
    for entry in entries:
        _check_entry(entry, target, cx)
    if target.model < (6, 2) and module_flag(module, "dx.nativelowprec"):
        _refuse_16bit(module, cx)


def _check_inputs_are_declared(module: Module, entries: list[EntryPoint], cx: Context) -> None:
    for variable in module.variables.values():
        if variable.type.addrspace == _INPUT_ADDRSPACE and variable.users:
            cx.error(
                variable,
                f"@{variable.name} refers to a shader's inputs, but clang's IR carries no "
                "signature to describe them; compile this shader stage with DXC",
            )
    declared = [element.semantic for entry in entries for element in entry.signatures.inputs]
    if Semantic.SampleIndex not in declared:
        for call in module.intrinsic_calls("llvm.dx.sample.index"):
            cx.error(
                call, "only a signature can make a shader run for each sample; compile it with DXC"
            )


def _check_entry(entry: EntryPoint, target: Target, cx: Context) -> None:
    function, threads = entry.function, entry.num_threads
    assert function is not None
    if entry.stage not in _SELF_CONTAINED_STAGES and not entry.record:
        cx.error(function, f"clang's IR carries no signature for a {entry.stage.name} shader")
    elif (function.args or function.value_type.result is not VOID) and not entry.record:
        cx.error(function, "an entry point takes no parameters and returns nothing")
    elif entry.stage is Stage.compute and not threads:
        cx.error(function, 'a compute shader needs "hlsl.numthreads"="X,Y,Z"')
    elif threads and not (
        0 < prod(threads) <= _MOST_THREADS and all(map(int.__le__, threads, _MOST_THREADS_BY_AXIS))
    ):
        cx.error(function, f"a group has 1 to 1024 threads, at most 64 deep, not {threads}")


def _refuse_16bit(module: Module, cx: Context) -> None:
    for function in module.definitions():
        for flags, inst in scan_function(function, vectors_count=True).causes:
            if flags & Flag.LowPrecisionPresent:
                cx.error(inst, "native 16-bit types need shader model 6.2")
                return
