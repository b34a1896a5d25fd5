"""Turns matrix operations into loops over ordinary ones."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from dxpass.analysis.calls import reached_from
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.linalg.matrix_types import is_matrix, read_matrix_types
from dxpass.dxil.linalg.ops import COOPVEC_OPS, matrix_op_functions
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.groupshared import groupshared_sizes, module_budget
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.model.target_types import drop_target_types, has_target_types
from dxpass.dxil.operations.calls import Op, calls, op_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.dominance import erase_unreachable_blocks, postorder
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import I64, Type
from dxpass.ir.values import Value
from dxpass.passes.linalg._coopvec_translation import Translation
from dxpass.passes.linalg.lower_matrices.matrix_operations import OPERATIONS, Operation
from dxpass.passes.linalg.lower_matrices.matrix_values import MatrixValues, ModuleStorage
from dxpass.passes.linalg.lower_matrices.vector_values import Elements, put_together
from dxpass.validate.linalg.meaning import checked_calls

_MOVES: dict[str, Callable[[MatrixValues, Builder, Instruction], None]] = {
    "phi": MatrixValues.phi,
    "select": MatrixValues.select,
    "load": MatrixValues.load,
    "store": MatrixValues.store,
}


@module_pass("lower-matrices")
def lower_matrices(module: Module, cx: Context, *, whole_bounds: bool = False) -> None:
    """Rewrite LinAlg and cooperative-vector operations to loops: the first step of linalg-emulate.

    Accumulation stays atomic, and the optimal layouts are tight row-major. The option whole-bounds
    is that of coopvec-upgrade. merge-word-views must follow.
    """
    found = checked_calls(module, cx)
    if not found and not has_target_types(module):
        return
    for call, op in found.items():
        if op in COOPVEC_OPS:
            Translation(call, op, whole_bounds=whole_bounds).run()
    storage = ModuleStorage(module, read_matrix_types(module))
    properties_of = cx.get(resource_map, module).properties_of
    for function, entries in _entries_reaching(module, cx).items():
        _emulate_function(function, MatrixValues(storage, entries), properties_of)
    _erase_matrix_variables(module)
    aliases = storage.views.record()
    _mark_wide_atomics(module, cx)
    module.erase_uncalled(matrix_op_functions(module))
    drop_target_types(module)
    _check_groupshared_size(module, list(storage.staging.variables.values()), aliases)
    cx.count("operations emulated", len(found))


def _mark_wide_atomics(module: Module, cx: Context) -> None:
    """The resource table says which resources 64-bit atomics reach."""
    atomics = calls(module, Op.AtomicBinOp, Op.AtomicCompareExchange)
    handles = [call.operands[1] for call in atomics if call.type is I64]
    if handles:
        reached = set(map(cx.get(resource_map, module).resource_of, handles))
        records = {resource.node for resource in reached if resource}
        table = read_resources(module)
        write_resources(
            module, [r._replace(atomic64=r.atomic64 or r.node in records) for r in table]
        )


def _entries_reaching(module: Module, cx: Context) -> dict[Function, list[EntryPoint]]:
    """Empty for a function that code outside the module may call."""
    found: dict[Function, list[EntryPoint]] = {function: [] for function in module.definitions()}
    entries = {e.function: e for e in entry_points(module) if e.function and e.function.blocks}
    for root, entry in entries.items():
        for function in reached_from([root], cx):
            found[function].append(entry)
    exported = [f for f in found if f not in entries and f.linkage == "external"]
    return found | {function: [] for function in reached_from(exported, cx)}


def _emulate_function(
    function: Function, matrices: MatrixValues, properties_of: Callable[[Value], Resource | None]
) -> None:
    if any(_holds_matrix(argument.type) for argument in function.args):
        raise error_at(function, "DXIL cannot pass a matrix to a function; inline this one")
    if not any(map(_is_matrix_work, function.instructions())):
        return
    order = erase_unreachable_blocks(function)
    work = [inst for block in order for inst in block.instructions() if _is_matrix_work(inst)]
    for inst in work:
        if op_of(inst) not in OPERATIONS and inst.opcode not in _MOVES:
            raise _stray_matrix(inst)
        for type in _matrix_types(inst):
            matrices.admit(inst, type)
    sites = {inst: _first_after_phis(inst) for inst in work}
    edges = [
        (value, inst, source.terminator)
        for inst in work
        if inst.opcode == "phi"
        for value, source in dict.fromkeys(inst.incoming)
        if not isinstance(value, Undef)
    ]
    vectors: dict[Value, Elements] = {}
    for inst in work:
        builder = Builder.before(sites[inst])
        if (op := op_of(inst)) is None:
            _MOVES[inst.opcode](matrices, builder, inst)
            continue
        operation = Operation(builder, inst, matrices, vectors, properties_of)
        if (result := OPERATIONS[op](operation, *inst.operands[1:])) is not None:
            inst.replace_uses_with(result)
    for value, phi, terminator in edges:
        matrices.send(Builder.before(terminator), value, phi)
    _deliver_vectors(sites, vectors)
    operands = [operand for inst in work for operand in inst.operands if operand not in sites]
    erase_all(work)
    erase_if_dead(*operands)


def _deliver_vectors(
    work: Mapping[Instruction, Instruction], vectors: Mapping[Value, Elements]
) -> None:
    """Make real vectors of the results that other instructions than matrix operations use."""
    for call in work:
        if call in vectors and any(user not in work for user in call.users):
            call.replace_uses_with(put_together(Builder.before(call), vectors[call], call.type))


def _matrix_types(inst: Instruction) -> list[Type]:
    return [value.type for value in (inst, *inst.operands) if is_matrix(value.type)]


def _is_matrix_work(inst: Instruction) -> bool:
    return op_of(inst) in OPERATIONS or bool(_matrix_types(inst))


def _first_after_phis(inst: Instruction) -> Instruction:
    while inst.opcode == "phi" and inst.next is not None:
        inst = inst.next
    return inst


def _holds_matrix(type: Type) -> bool:
    return is_matrix(type) or any(map(_holds_matrix, type.parts))


def _stray_matrix(inst: Instruction) -> DxpassError:
    advice = "keep matrices in variables or arrays, and inline the functions that pass them"
    return error_at(inst, f"cannot emulate a matrix that goes through this {inst.opcode}; {advice}")


def _erase_matrix_variables(module: Module) -> None:
    """Nothing reads or writes them any more, which leaves addresses and lifetime markers."""
    variables = [v for v in module.variables.values() if _holds_matrix(v.value_type)]
    roots: list[Value] = [*variables]
    for function in module.definitions():
        allocas = [inst for inst in function.instructions() if inst.opcode == "alloca"]
        roots += [inst for inst in allocas if _holds_matrix(inst.value_type)]
    found = postorder(roots, lambda value: value.users)
    doomed = [inst for inst in found if isinstance(inst, Instruction)]
    for inst in reversed(doomed):
        is_marker = inst.intrinsic in LIFETIME_MARKERS
        if not is_marker and inst.opcode not in ("alloca", "getelementptr", "bitcast"):
            raise _stray_matrix(inst)
    markers = dict.fromkeys(inst.callee for inst in doomed)
    erase_all(doomed)
    for symbol in (*variables, *markers):
        if symbol is not None and not symbol.users:
            module.erase(symbol)


def _check_groupshared_size(
    module: Module, added: list[GlobalVariable], aliases: list[GlobalVariable]
) -> None:
    sizes, budget = groupshared_sizes(module), module_budget(module)
    own = sum(sizes.get(variable, 0) for variable in added)
    if own and sum(size for each, size in sizes.items() if each not in aliases) > budget:
        raise error_at(
            next(iter(added[0].users)),
            f"emulating matrices of ThreadGroup scope takes {own} bytes of groupshared memory, "
            f"which brings the shader past {budget}; free that much",
        )
