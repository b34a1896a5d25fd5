"""Checks that a module is well-formed IR. Whether it is legal DXIL is the validator's question."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from dxpass.ir.diagnostics import DxpassError, Place, diagnose, suggestion
from dxpass.ir.dominance import DominatorTree, postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS, VOID_INTRINSICS
from dxpass.ir.module import Block, Function, Module
from dxpass.ir.opcodes import CALL_MARKERS, FLAGS, TERMINATORS
from dxpass.ir.references import globals_in
from dxpass.ir.types import VOID, IntType, PointerType
from dxpass.ir.typing_rules import TYPING_RULES
from dxpass.ir.values import Argument

Faults = Iterator[tuple[Place, str]]
_MOST_REPORTED = 20
_KNOWN_FLAGS = FLAGS | CALL_MARKERS
_DXC_RULE = "Bitcode.Valid"
_MEMORY_ARGUMENTS: dict[str, list[type]] = {
    "llvm.memcpy": [PointerType, PointerType, IntType],
    "llvm.memmove": [PointerType, PointerType, IntType],
    "llvm.memset": [PointerType, IntType, IntType],
}


def verify(unit: Module | Function, *, edited: bool = False) -> None:
    """Raises DxpassError with the first faults found.

    With `edited`, an error shows the instruction as it is now, not the input line it came from.
    """
    faults = _function_faults(unit) if isinstance(unit, Function) else _module_faults(unit)
    module = unit.module if isinstance(unit, Function) else unit
    code = _DXC_RULE if module.typed_pointers else ""
    found = []
    for place, message in islice(faults, _MOST_REPORTED):
        error = diagnose("error", place, message, code=code)
        if edited and isinstance(place, Instruction):
            error = error._replace(location=error.location._replace(excerpt=f"  {place!r}"))
        found.append(error)
    if found:
        raise DxpassError(found)


def _module_faults(module: Module) -> Faults:
    for variable in module.variables.values():
        if variable.initializer and variable.initializer.type is not variable.value_type:
            yield variable, f"the initializer of @{variable.name} must be {variable.value_type}"
        for symbol in globals_in([variable.initializer]):
            if isinstance(symbol, Function) and symbol.name.startswith("llvm."):
                yield variable, f"@{symbol.name} is an intrinsic, which has no address"
    for function in module.functions.values():
        if function.name.startswith(VOID_INTRINSICS):
            yield from _intrinsic_call_faults(function)
    for function in module.definitions():
        yield from _function_faults(function)


def _intrinsic_call_faults(intrinsic: Function) -> Faults:
    """Passes delete these calls freely, and take a marker's last argument for its variable."""
    for call in intrinsic.calls():
        if call.type is not VOID:
            yield call, f"a call of @{intrinsic.name} must be void"
        elif intrinsic.intrinsic in LIFETIME_MARKERS and not (
            len(call.args) in (1, 2) and isinstance(call.args[-1].type, PointerType)
        ):
            yield call, f"@{intrinsic.name} takes a pointer, with or without a size before it"
        elif kinds := _MEMORY_ARGUMENTS.get(intrinsic.intrinsic):
            given = [type(arg.type) for arg in call.args[: len(kinds)]]
            if given != kinds:
                second = "a pointer" if kinds[1] is PointerType else "a byte"
                yield call, f"@{intrinsic.name} takes a pointer, {second} and a length"


def _function_faults(function: Function) -> Faults:
    if not function.blocks:
        return
    broken = list(_block_faults(function))
    if broken:
        yield from broken
        return
    entry, *others = function.blocks
    tree = DominatorTree(entry, lambda block: block.successors) if others else None
    functions = function.module.functions
    for block in function.blocks:
        earlier: set[Instruction] = set()
        reachable = tree is None or block in tree
        for inst in block.instructions():
            opcode = inst.opcode
            try:
                if wrong := TYPING_RULES[opcode](inst):
                    yield inst, f"invalid {opcode}: {wrong}"
            except KeyError:
                yield inst, f"'{opcode}' is not an opcode{suggestion(opcode, TYPING_RULES)}"
            except (IndexError, ValueError):
                yield inst, f"invalid {opcode}: it has the wrong number of operands"
            if inst.flags and not _KNOWN_FLAGS.issuperset(inst.flags):
                unknown = min(set(inst.flags) - _KNOWN_FLAGS)
                yield inst, f"'{unknown}' is not a flag{suggestion(unknown, _KNOWN_FLAGS)}"
            if inst.callee is not None and functions.get(inst.callee.name) is not inst.callee:
                yield inst, f"@{inst.callee.name} is not in the module"
            if opcode in TERMINATORS and inst.next is not None:
                yield inst, f"a {opcode} must be the last instruction of its block"
            for index, operand in enumerate(inst.operands):
                if isinstance(operand, Instruction):
                    if operand in earlier and opcode != "phi":
                        continue
                    home = operand.block
                    if home is None or home.function is not function:
                        yield inst, f"operand {index} of this {opcode} is not in the function"
                        continue
                    user = inst.targets[index] if opcode == "phi" else block
                    if home is user:
                        available = opcode == "phi" or not reachable
                    else:
                        available = tree is not None and tree.dominates(home, user)
                    if not available:
                        yield inst, f"operand {index} is not computed on every path to this use"
                elif isinstance(operand, Argument) and operand.function is not function:
                    yield inst, f"operand {index} is an argument of another function"
            if opcode == "phi" and inst.prev is not None and inst.prev.opcode != "phi":
                yield inst, "a phi must come before the other instructions of its block"
            earlier.add(inst)
    yield from _phi_faults(function)
    if tree is not None:
        yield from _cycle_faults([block for block in function.blocks if block not in tree])


def _cycle_faults(unreachable: list[Block]) -> Faults:
    """Dominance rules cycles out in reachable code. LLVM lets them be here; no pass could."""
    members = {inst: None for block in unreachable for inst in block if inst.opcode != "phi"}

    def sources(inst: Instruction) -> list[Instruction]:
        return [x for x in inst.operands if isinstance(x, Instruction) and x in members]

    done: set[Instruction] = set()
    for inst in postorder(members, sources):
        if not done.issuperset(sources(inst)):
            yield inst, "this is computed from itself; remove its block, which nothing reaches"
        done.add(inst)


def _block_faults(function: Function) -> Faults:
    own = set(function.blocks)
    for block in function.blocks:
        if block.last is None or block.last.opcode not in TERMINATORS:
            yield block.last or function, "a block must end in ret, br, switch or unreachable"
        elif not own.issuperset(block.last.targets):
            yield block.last, "it branches to a block that is not in the function"
    if function.blocks[0].users:
        yield next(iter(function.blocks[0].users)), "nothing may branch to the entry block"


def _phi_faults(function: Function) -> Faults:
    edges: dict[Block, list[Block]] = {}
    for block in function.blocks:
        for successor in block.successors:
            edges.setdefault(successor, []).append(block)
    for block in function.blocks:
        sources = edges.get(block, [])
        distinct = set(sources)
        for phi in block.phis():
            # Only where a block leads here twice do the entries need counting.
            if len(phi.targets) == len(sources) == len(distinct) and distinct == set(phi.targets):
                continue
            if Counter(phi.targets) != Counter(sources):
                yield phi, "a phi needs one entry for each edge into its block, and no others"
            elif len(set(phi.incoming)) != len(distinct):
                yield phi, "a phi has different values for one predecessor"
