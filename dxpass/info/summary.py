"""A description of a compiled shader in plain data, as `dxpass-info --json` prints it."""

import re
from collections.abc import Callable

from dxpass.analysis.flags.rules import Cause, cause_text
from dxpass.analysis.required_model import required_model
from dxpass.analysis.shader_flags import shader_flags
from dxpass.analysis.shader_reflection import reflection
from dxpass.core.context import Context
from dxpass.dxil.flags import FlagInfo, features_of
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.container_state import is_root_signature_only, parts_of
from dxpass.dxil.model.entry_points import stored_flags
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.dxil.model.source_text import source_files
from dxpass.dxil.model.subobjects import subobjects_of
from dxpass.dxil.model.target import target_of, version_text
from dxpass.formats.container.code import current_hash
from dxpass.formats.container.identity import pdb_name_in
from dxpass.formats.container.parts.counters import instruction_counts
from dxpass.info.entries import entries_data, functions_data
from dxpass.info.plain import Data
from dxpass.info.resources import constant_buffer_data, resource_data, structured_buffer_data
from dxpass.info.root_signatures import root_signature_data, subobject_data
from dxpass.ir.diagnostics import Diagnostic, source_position
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer
from dxpass.pipeline.manager import PassManager

_ARRAY_PLACES = ("local", "static", "tgsm")
# Each figure of Direct3D's reflection, and the counters that add up to it.
_COUNTS = {
    "instructions": ["insts"],
    "array_bytes": [f"array_{place}_bytes" for place in _ARRAY_PLACES],
    "array_accesses": [f"array_{place}_ldst" for place in _ARRAY_PLACES],
    "branches": ["branches"],
    "float": ["floats"],
    "int": ["ints"],
    "uint": ["uints"],
    "texture_samples": ["tex_norm"],
    "texture_loads": ["tex_load"],
    "texture_comparisons": ["tex_cmp"],
    "texture_biased_samples": ["tex_bias"],
    "texture_gradient_samples": ["tex_grad"],
    "texture_stores": ["tex_store"],
    "cuts": ["gs_cut"],
    "emits": ["gs_emit"],
    "barriers": ["barrier"],
    "atomics": ["atomic"],
}


def summary(module: Module, warn: Callable[[Diagnostic], object]) -> Data:
    """Everything that `docs/reflection.md` lists. clang's IR is legalized in place."""
    cx = PassManager("when<modern>(legalize)").run(module)
    reflected = cx.get(reflection, module)
    resources, constant_buffers = reflected
    structured_buffers = reflected.structured_buffers
    places = {resource: at for at, resource in enumerate(resources)}
    counts = instruction_counts(module)
    described = {
        **_target(module, cx),
        "entry_points": entries_data(module),
        "resources": list(map(resource_data, resources)),
        "constant_buffers": [constant_buffer_data(b, places[b.resource]) for b in constant_buffers],
        "structured_buffers": [
            structured_buffer_data(buffer, places[buffer.resource]) for buffer in structured_buffers
        ],
        "root_signature": root_signature_data(root_signature_of(module)),
        "functions": functions_data(module, resources),
        "subobjects": [subobject_data(each, module.origin) for each in subobjects_of(module)],
        "instruction_counts": {
            name: sum(counts[counter] for counter in counters) for name, counters in _COUNTS.items()
        },
        **_provenance(module),
        "features": _features(module, cx),
    }
    for diagnostic in cx.diagnostics:
        warn(diagnostic)
    return described


def _has_code(module: Module) -> bool:
    """A slim PDB and a root signature have none."""
    is_declared_only = bool(module.functions) and not module.definitions()
    return not (is_declared_only or is_root_signature_only(module))


def _target(module: Module, cx: Context) -> Data:
    target, is_shader = target_of(module), not is_root_signature_only(module)
    lowest = cx.get(required_model, module).lowest if _has_code(module) else None
    return {
        "stage": target.stage.name if is_shader else "rootsignature",
        "shader_model": version_text(target.model) if is_shader else None,
        "validator_version": lowest and version_text(target.validator),
        "lowest_shader_model": lowest and version_text(lowest),
        "flags": cx.get(shader_flags, module).mask if lowest else stored_flags(module),
    }


def _provenance(module: Module) -> Data:
    parts = {part.name: part for part in parts_of(module)}
    names = [node.operands[:1] for node in module.named_metadata.get("llvm.ident", ())]
    digest = current_hash(module)
    return {
        "parts": [{"name": part.name, "size": len(part.data)} for part in parts_of(module)],
        "compiler": next(
            (name for first in names for name in first if isinstance(name, str)), None
        ),
        "hash": digest.hex() if digest else None,
        "pdb_name": pdb_name_in(parts["ILDN"]) if "ILDN" in parts else None,
        "sources": list(source_files(module)),
    }


def _features(module: Module, cx: Context) -> list[Data]:
    printer = Printer(module)
    if not _has_code(module):
        return [_feature(info, True, [], printer) for info in features_of(stored_flags(module))]
    flags = cx.get(shader_flags, module)
    hidden, causes = sum(flags.undeclarable), flags.undeclarable | flags.causes
    return [
        _feature(info, not hidden & info.mask, causes.get(info.mask, []), printer)
        for info in features_of(flags.mask | hidden)
    ]


def _feature(info: FlagInfo, declared: bool, causes: list[Cause], printer: Printer) -> Data:
    return {
        "name": info.key,
        "description": info.description,
        "declared": declared,
        "causes": [_cause(cause, printer) for cause in causes],
    }


def _cause(cause: Cause, printer: Printer) -> Data:
    inst = cause if isinstance(cause, Instruction) else None
    return {
        # The number of a debug location means nothing here, and `source` has its content.
        "text": re.sub(r", !dbg !\d+", "", cause_text(cause, printer)),
        "function": inst and unmangled(inst.function.name),
        "line": (inst and inst.line) or None,
        "source": (inst and source_position(inst)) or None,
    }
