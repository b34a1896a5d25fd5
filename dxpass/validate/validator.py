"""The validator: runs each subject's rules over the units that they ask for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from types import ModuleType

from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.model.container_state import is_root_signature_only
from dxpass.formats.container.reader import shipped_module
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Place, diagnose, without_repeats
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Module
from dxpass.validate.linalg.faults import linalg_faults
from dxpass.validate.rule import WARNING, Rule, Scope
from dxpass.validate.rules import (
    container_rules,
    form_rules,
    metadata_rules,
    pipeline_state_rules,
    root_signature_rules,
    warning_rules,
)
from dxpass.validate.rules.code import (
    attachment_rules,
    barrier_rules,
    declaration_rules,
    flow_rules,
    instruction_rules,
    operation_rules,
    type_rules,
)
from dxpass.validate.rules.resources import (
    buffer_rules,
    cbuffer_rules,
    handle_rules,
    resource_rules,
    texture_rules,
)
from dxpass.validate.rules.stages import (
    compatibility_rules,
    entry_rules,
    io_rules,
    mesh_rules,
    packing_rules,
    ray_rules,
    signature_rules,
    tessellation_rules,
)
from dxpass.validate.shader import Shader

_MODULE_SUBJECTS = (
    *(metadata_rules, entry_rules, tessellation_rules, mesh_rules, ray_rules),
    *(signature_rules, packing_rules, io_rules, resource_rules, cbuffer_rules),
    *(declaration_rules, flow_rules, type_rules, instruction_rules, attachment_rules),
    *(operation_rules, handle_rules, buffer_rules, texture_rules, barrier_rules),
    *(compatibility_rules, warning_rules),
)


def violations(module: Module, cx: Context) -> list[Diagnostic]:
    """An error for each rule that this DXIL breaks, and the warnings."""
    if is_root_signature_only(module):
        return list(_findings(Shader(module, cx), [root_signature_rules]))
    shipped = shipped_module(module)
    found = _check(Shader(shipped, cx if shipped is module else Context(shipped)))
    if shipped is not module and _has_errors(found):
        # The debug module can say where in the source the errors are, if it has the same ones.
        located = _check(Shader(module, cx))
        found = located if _rule_names(located) == _rule_names(found) else found
    return found


@analysis_pass
def validation(module: Module, cx: Context) -> list[Diagnostic]:
    """The violations, cached so that `validate` and the check of the output share one run."""
    return violations(module, cx)


def _check(shader: Shader) -> list[Diagnostic]:
    # Each round takes for granted what the rounds before it have checked.
    found = list(_findings(shader, [form_rules]))
    if not _has_errors(found):
        found += [*_findings(shader, _MODULE_SUBJECTS), *_matrix_findings(shader)]
    if not _has_errors(found):
        found += _findings(shader, [container_rules, pipeline_state_rules, root_signature_rules])
    return sorted(without_repeats(found), key=lambda each: each.location.line)


def _rule_names(found: Iterable[Diagnostic]) -> set[str]:
    return {diagnostic.code for diagnostic in found}


def _has_errors(found: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in found)


def _findings(shader: Shader, subjects: Iterable[ModuleType]) -> Iterator[Diagnostic]:
    members = [member for subject in subjects for member in vars(subject).values()]
    rules = [member for member in members if isinstance(member, Rule)]
    for scope in dict.fromkeys(rule.scope for rule in rules):
        applicable: dict[object, list[Rule]] = {}
        for unit, key, place in _units(shader, scope):
            if key not in applicable:
                applicable[key] = [
                    rule
                    for rule in rules
                    if rule.scope == scope and (key in rule.only or not rule.only)
                ]
            for rule in applicable[key]:
                try:
                    for name, message, *elsewhere in rule.check(unit, shader):
                        severity = "warning" if name == WARNING else "error"
                        where = elsewhere[0] if elsewhere else place
                        yield diagnose(severity, where, message, shader.module, name)
                except DxpassError as malformed:
                    yield from malformed.diagnostics


def _units(shader: Shader, scope: Scope) -> Iterable[tuple[object, object, Place]]:
    """Each unit, the key that `Rule.only` selects by, and the unit's place."""
    module = shader.module
    match scope:
        case "module":
            return [(module, None, module)]
        case "entry":
            return [(entry, entry.stage, entry.record.node) for entry in shader.entries.values()]
        case "resource":
            return [(resource, None, resource.node) for resource in shader.resources]
        case "function":
            return [(function, None, function) for function in module.functions.values()]
        case "instruction":
            return (
                (inst, inst.opcode, inst)
                for function in module.definitions()
                for inst in function.instructions()
                if not is_debug_intrinsic(inst.intrinsic)
            )
        case "call":
            return ((call, call.op, call.inst) for call in shader.uses.sound)


def _matrix_findings(shader: Shader) -> list[Diagnostic]:
    """A call with the wrong types or in the wrong stage has its error already."""
    found = shader.cx.get(linalg_faults, shader.module)
    rejected = {diagnose("error", inst, "").location for inst in shader.uses.unsound}
    # That an old operand order is the cause is worth saying, though.
    return [x for x in found if x.location not in rejected or x.code == "Instr.CallOload"]
