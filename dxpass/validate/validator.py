"""The validator: runs each subject's rules over the units that they ask for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import get_args

from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.linalg.ops import matrix_op_functions
from dxpass.dxil.model.container_state import is_as_read, is_root_signature_only
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Place, diagnose, without_repeats
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Module
from dxpass.validate import subjects
from dxpass.validate.rule import WARNING, Rule, Scope
from dxpass.validate.shader import Shader

# A unit, its place, and the rules for it.
_Work = Iterator[tuple[object, Place, list[Rule]]]


def violations(module: Module, cx: Context) -> list[Diagnostic]:
    """An error for each rule that this DXIL breaks, and the warnings."""
    if is_root_signature_only(module):
        return list(_findings(Shader(module, cx), subjects.ROOT_SIGNATURE))
    shipped = _as_shipped(module)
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


def _as_shipped(module: Module) -> Module:
    if not is_as_read(module):
        return module
    from dxpass.formats.container.reader import shipped_module

    return shipped_module(module)


def _check(shader: Shader) -> list[Diagnostic]:
    found = list(_findings(shader, subjects.FORM))
    if not _has_errors(found):
        found += [*_findings(shader, subjects.MODULE), *_matrix_findings(shader)]
    if not _has_errors(found):
        found += _findings(shader, subjects.CONTAINER)
    return sorted(without_repeats(found), key=lambda each: each.location.line)


def _rule_names(found: Iterable[Diagnostic]) -> set[str]:
    return {diagnostic.code for diagnostic in found}


def _has_errors(found: Iterable[Diagnostic]) -> bool:
    return any(diagnostic.severity == "error" for diagnostic in found)


def _findings(shader: Shader, names: Iterable[str]) -> Iterator[Diagnostic]:
    by_scope: dict[Scope, list[Rule]] = {scope: [] for scope in get_args(Scope)}
    for subject in names:
        for rule in subjects.rules_of(subject) if subjects.applies(subject, shader) else ():
            by_scope[rule.scope].append(rule)
    for scope, rules in by_scope.items():
        for unit, place, applicable in _work(shader, scope, rules) if rules else ():
            for rule in applicable:
                try:
                    for name, message, *elsewhere in rule.check(unit, shader):
                        severity = "warning" if name == WARNING else "error"
                        where = elsewhere[0] if elsewhere else place
                        yield diagnose(severity, where, message, shader.module, name)
                except DxpassError as malformed:
                    yield from malformed.diagnostics


def _work(shader: Shader, scope: Scope, rules: list[Rule]) -> _Work:
    module = shader.module
    match scope:
        case "module":
            yield module, module, rules
        case "entry":
            for entry in shader.entries.values():
                yield entry, entry.record.node, _rules_for(entry.stage, rules)
        case "resource":
            yield from [(resource, resource.node, rules) for resource in shader.resources]
        case "function":
            yield from [(function, function, rules) for function in module.functions.values()]
        case "call":
            by_op = {op: _rules_for(op, rules) for op in shader.uses.by_op}
            for call in shader.uses.sound:
                yield call, call.inst, by_op[call.op]
        case "instruction":
            for code in map(inventory_of, module.definitions()):
                possible = [rule for rule in rules if rule.when is None or rule.when(code)]
                by_opcode = {opcode: _rules_for(opcode, possible) for opcode in code.opcodes}
                for inst in code.having(*filter(by_opcode.get, by_opcode)):
                    if inst.callee is None or not is_debug_intrinsic(inst.intrinsic):
                        yield inst, inst, by_opcode[inst.opcode]


def _rules_for(key: object, rules: list[Rule]) -> list[Rule]:
    return [rule for rule in rules if key in rule.only or not rule.only]


def _matrix_findings(shader: Shader) -> list[Diagnostic]:
    """A call with the wrong types or in the wrong stage has its error already."""
    if not matrix_op_functions(shader.module):
        return []
    from dxpass.validate.linalg.faults import linalg_faults

    found = shader.cx.get(linalg_faults, shader.module)
    rejected = {diagnose("error", inst, "").location for inst in shader.uses.unsound}
    # That an old operand order is the cause is worth saying, though.
    return [x for x in found if x.location not in rejected or x.code == "Instr.CallOload"]
