"""The conditions of `when<condition>(passes)`. They spare a module the passes it cannot need."""

from collections.abc import Callable

from dxpass.ir.module import Module

_LINALG_CALLEES = ("dx.op.linAlg", "dx.op.matVec", "dx.op.outerProduct", "dx.op.vectorAccumulate")


def _calls(*prefixes: str) -> Callable[[Module, bool], bool]:
    return lambda module, changed: any(name.startswith(prefixes) for name in module.functions)


def _has_helpers(module: Module, changed: bool) -> bool:
    return any(function.users for function in module.definitions())


def _has_locals(module: Module, changed: bool) -> bool:
    if any(
        not each.is_constant and each.linkage != "external" for each in module.variables.values()
    ):
        return True
    return any(i.opcode == "alloca" for each in module.definitions() for i in each.instructions())


# Each is told the module, and whether the passes before it in the same list have changed that.
CONDITIONS: dict[str, Callable[[Module, bool], bool]] = {
    "modern": lambda module, changed: not module.typed_pointers,
    "dxil": lambda module, changed: module.typed_pointers,
    "changed": lambda module, changed: changed,
    "calls": _has_helpers,
    "locals": _has_locals,
    "linalg": _calls(*_LINALG_CALLEES),
    "lifetimes": _calls("llvm.lifetime."),
    "cbuffers": lambda module, changed: "hlsl.cbs" in module.named_metadata,
    "debug-info": lambda module, changed: "llvm.dbg.cu" in module.named_metadata,
    "root-signature": lambda module, changed: "dx.rootsignatures" in module.named_metadata,
}
