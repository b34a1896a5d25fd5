"""Which outputs of a graphics shader depend on which inputs, and on SV_ViewID.

This is a backward slice from each output, through data and control dependences. As in DXC, nothing
flows through a resource or an evaluated input. DXC also misses what flows through a phi of values
from above its branch, or through a callee's stores; the slice has both, since edits make them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from dxpass.analysis.calls import reached_from
from dxpass.analysis.control_flow import control_dependence, dominators
from dxpass.analysis.pointers import ADDRESSING
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.dependencies import Dependencies, DependencyTable
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.packing import COLUMN_COUNT, REGISTER_COUNT
from dxpass.dxil.model.semantics import OUTPUTS, PATCH_CONSTANTS
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.stage_state import STREAM_COUNT
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.signature_access import STORES, Access, access_of
from dxpass.ir.constants import ConstantExpr
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Module
from dxpass.ir.types import PointerType
from dxpass.ir.values import Value

# A set of sources is an int, with a bit for each input scalar, each patch constant, and the view.
_SCALARS = REGISTER_COUNT * COLUMN_COUNT
_FIRST_INPUT, _FIRST_PATCH_CONSTANT, _VIEW_ID = 0, _SCALARS, 2 * _SCALARS
_ATOMICS = ("atomicrmw", "cmpxchg")


@analysis_pass
def io_dependencies(module: Module, cx: Context) -> Dependencies | None:
    """The tables of `!dx.viewIdState`, from the code. None for a compute shader or a library."""
    entries = entry_points(module)
    if not entries or target_of(module).stage in (Stage.compute, Stage.library):
        return None
    entry = entries[0]
    sources = _Slice(entry, cx).sources_of_outputs()
    inputs = _scalar_count(entry.signatures.inputs)
    patch_constants = _scalar_count(entry.signatures.patch_constants)

    def table(signature: int, stream: int) -> DependencyTable:
        scalars = _scalar_count(entry.signatures[signature], stream)
        found = [sources.get((signature, stream, scalar), 0) for scalar in range(scalars)]

        def masks(first: int, count: int) -> tuple[int, ...]:
            return tuple(
                sum((bits >> source & 1) << scalar for scalar, bits in enumerate(found))
                for source in range(first, first + count)
            )

        return DependencyTable(
            scalars,
            masks(_VIEW_ID, 1)[0],
            masks(_FIRST_INPUT, inputs if scalars else 0),
            masks(_FIRST_PATCH_CONSTANT, patch_constants if entry.stage is Stage.domain else 0),
        )

    streams = range(STREAM_COUNT if entry.stage is Stage.geometry else 1)
    tables = [table(OUTPUTS, stream) for stream in streams]
    if entry.stage in (Stage.hull, Stage.mesh):
        tables.append(table(PATCH_CONSTANTS, 0))
    return Dependencies(inputs, tuple(tables))


class _Slice:
    """The dependence graph. Its nodes are instructions, blocks, the contents of a variable as
    `("memory", variable)`, and output scalars as `(signature, stream, scalar)`. A function stands
    for all the calls that lead to it.
    """

    def __init__(self, entry: EntryPoint, cx: Context) -> None:
        self._entry = entry
        self._cx = cx
        self._edges: dict[Hashable, list[Hashable]] = defaultdict(list)
        self._sources: dict[Hashable, int] = defaultdict(int)
        self._outputs: dict[Hashable, None] = {}
        for function in reached_from(entry.functions, cx):
            for call in function.calls():
                self._edges[function] += [call, call.function]
            deciders = cx.get(control_dependence, function) if function.blocks else {}
            for block, branches in deciders.items():
                self._edges[block] = [branch.terminator for branch in branches]
                for inst in block:
                    self._add(inst)

    def sources_of_outputs(self) -> dict[Hashable, int]:
        """Operands come first in postorder, so only cycles take more than one round."""
        edges, sources = self._edges, self._sources
        order = postorder(self._outputs, lambda node: edges.get(node, ()))
        changed = True
        while changed:
            changed = False
            for node in order:
                bits = before = sources[node]
                for needed in edges.get(node, ()):
                    bits |= sources[needed]
                if bits != before:
                    sources[node], changed = bits, True
        return sources

    def _add(self, inst: Instruction) -> None:
        needs = self._edges[inst]
        needs += [inst.parent, *[each for each in inst.operands if isinstance(each, Instruction)]]
        if inst.opcode == "phi":
            needs += self._blocks_that_choose(inst)
        if inst.opcode == "load" or inst.opcode in _ATOMICS:
            needs += [("memory", variable) for variable in _variables(inst.operands[0])]
        if inst.opcode == "store" or inst.opcode in _ATOMICS:
            for variable in _variables(inst.operands[1 if inst.opcode == "store" else 0]):
                self._edges["memory", variable] += [inst, inst.function]
        if inst.callee is None:
            return
        needs += [block.terminator for block in inst.callee.blocks if not block.successors]
        for parameter, argument in zip(inst.callee.args if inst.callee.blocks else (), inst.args):
            for variable in _variables(argument) if isinstance(argument.type, PointerType) else ():
                needs.append(("memory", variable))
                self._edges["memory", variable].append(("memory", parameter))
        if op_of(inst) is Op.ViewID:
            self._sources[inst] = 1 << _VIEW_ID
        elif access := access_of(inst, self._entry.signatures):
            self._add_access(inst, access)

    def _add_access(self, call: Instruction, access: Access) -> None:
        for scalar in _scalars(access):
            output = (access.signature, access.element.stream, scalar)
            if access.op in STORES:
                # The row or vertex that is written does not count, only the value.
                self._edges[output] += [call.parent, *call.operands[4:5]]
                self._outputs[output] = None
            elif access.op is Op.LoadOutputControlPoint:
                self._edges[call].append(output)
            elif access.op is Op.LoadInput:
                self._sources[call] |= 1 << _FIRST_INPUT + scalar
            elif access.op is Op.LoadPatchConstant and self._entry.stage is Stage.domain:
                self._sources[call] |= 1 << _FIRST_PATCH_CONSTANT + scalar

    def _blocks_that_choose(self, phi: Instruction) -> Iterator[Block]:
        """For each edge, the highest block that leads only to its value.

        The branches that decide those blocks choose the value. A branch between two edges with one
        value does not.
        """
        tree = self._cx.get(dominators, phi.function)
        incoming = [(value, block) for value, block in phi.incoming if block in tree]
        # Each value claims the dominators between its edge and its definition. None marks a block
        # where the claims of two values meet.
        claims: dict[Block, Value | None] = {block: value for value, block in incoming}
        for value, block in incoming:
            home = value.block if isinstance(value, Instruction) else None
            while block is not home and (above := tree.parent.get(block)):
                if above in claims:
                    if claims[above] is not value:
                        claims[above] = None
                    break
                claims[above], block = value, above
        for value, block in incoming:
            while claims[block] is value and (above := tree.parent.get(block)):
                if claims.get(above) is not value:
                    break
                block = above
            yield block


def _variables(pointer: Value) -> list[Value]:
    """The globals and allocas that the pointer may lead into."""
    return [each for each in postorder([pointer], _pointers_behind) if not _pointers_behind(each)]


def _pointers_behind(pointer: Value) -> Sequence[Value]:
    if not isinstance(pointer, Instruction | ConstantExpr):
        return ()
    if pointer.opcode in ADDRESSING:
        return pointer.operands[:1]
    if pointer.opcode == "select":
        return pointer.operands[1:]
    return pointer.operands if pointer.opcode == "phi" else ()


def _is_in_registers(element: SignatureElement) -> bool:
    fits_rows = 0 <= element.start_row <= REGISTER_COUNT - element.rows
    return fits_rows and 0 <= element.start_column <= COLUMN_COUNT - element.columns


def _scalars(access: Access) -> list[int]:
    element = access.element
    if not _is_in_registers(element):
        return []
    rows = range(element.rows) if access.row is None else [access.row]
    column = element.start_column + access.column
    return [(element.start_row + row) * COLUMN_COUNT + column for row in rows]


def _scalar_count(elements: Iterable[SignatureElement], stream: int = 0) -> int:
    """One more than the number of the last scalar in use."""
    ends = [
        (each.start_row + each.rows - 1) * COLUMN_COUNT + each.start_column + each.columns
        for each in elements
        if each.stream == stream and each.rows and _is_in_registers(each)
    ]
    return max(ends, default=0)
