"""Patterns of the instructions that move lanes."""

from __future__ import annotations

from dxpass.dxil.model.target import target_of
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, Undef, constant_member, int_value, undef
from dxpass.ir.instructions import Instruction
from dxpass.ir.types import I32
from dxpass.ir.values import Value
from dxpass.rewrite.folding.identities import made_by
from dxpass.rewrite.patterns import pattern

# How many moves one lane is followed through, and the most lanes that are followed.
_MOST_MOVES = 32
_Lane = tuple[Value, int]


def _origin(vector: Value, lane: int) -> _Lane:
    """The earliest vector that holds this lane's value, and where."""
    for _ in range(_MOST_MOVES):
        if shuffle := made_by(vector, "shufflevector"):
            left, right, mask = shuffle.operands
            assert isinstance(mask, Constant)
            picked, count = int_value(constant_member(mask, lane)), left.type.lanes
            if picked is None:
                break
            vector, lane = (left, picked) if picked < count else (right, picked - count)
        elif (insertion := made_by(vector, "insertelement")) is None:
            break
        elif int_value(insertion.operands[2]) not in (lane, None):
            vector = insertion.operands[0]
        elif int_value(insertion.operands[2]) == lane and (found := _taken(insertion.operands[1])):
            vector, lane = found
        else:
            break
    return vector, lane


def _taken(element: Value) -> _Lane | None:
    extraction = made_by(element, "extractelement")
    lane = int_value(extraction.operands[1]) if extraction else None
    if extraction is None or lane is None or lane >= extraction.operands[0].type.lanes:
        return None
    return extraction.operands[0], lane


@pattern("extractelement")
def extract_from_origin(inst: Instruction, builder: Builder) -> Value | None:
    """It also gives the index one type, so that value numbering finds the equal ones."""
    taken = _taken(inst)
    if taken is None:
        return None
    vector, lane = _origin(*taken)
    is_same = (vector, lane) == taken and inst.operands[1].type is I32
    return (
        None if is_same or isinstance(vector, Constant) else builder.extract_element(vector, lane)
    )


@pattern("shufflevector", "insertelement")
def one_shuffle(inst: Instruction, builder: Builder) -> Value | None:
    """A series of moves that takes all its lanes from one vector is a shuffle of that."""
    if inst.type.lanes > _MOST_MOVES and inst.opcode != "shufflevector":
        return None
    if all(user.opcode == "insertelement" for user in inst.users):
        return None
    lanes = [_origin(inst, lane) for lane in range(inst.type.lanes)]
    source, *others = {vector for vector, _ in lanes}
    if others or source is inst or isinstance(source, Undef):
        return None
    picked = [lane for _, lane in lanes]
    if source.type is inst.type and picked == list(range(len(picked))):
        return source
    if inst.opcode == "shufflevector" and source in inst.operands:
        return None
    # A library before shader model 6.9 only passes vectors, and a linker expects no shuffles.
    may_shuffle = inst.opcode == "shufflevector" or target_of(builder.module).has_native_vectors
    return builder.shuffle(source, undef(source.type), picked) if may_shuffle else None


PATTERNS = (extract_from_origin, one_shuffle)
