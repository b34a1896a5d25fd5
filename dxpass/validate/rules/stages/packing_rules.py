"""How the elements of one signature go together."""

from __future__ import annotations

from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.packing import REGISTER_COUNT, Conflict, Registers
from dxpass.dxil.model.semantics import (
    INPUTS,
    Interpolation,
    Role,
)
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.operations.families import DEPTHS, RAY_STAGES
from dxpass.dxil.operations.table import Op
from dxpass.validate.packing import checked_elements
from dxpass.validate.rule import Faults, on_entry
from dxpass.validate.shader import Shader

_TARGET_COUNT = 8
_CONFLICTS = {
    Conflict.rows: ("Meta.SignatureOutOfRange", f"keep it within rows 0 to {REGISTER_COUNT - 1}"),
    Conflict.columns: ("Meta.SignatureOutOfRange", "keep it within columns 0 to 3"),
    Conflict.indexing: (
        "Meta.SignatureIndexConflict",
        "an array and a system value share row {row}; move one",
    ),
    Conflict.interpolation: (
        "Meta.InterpModeInOneRow",
        "it shares row {row} with '{other}'; interpolate them alike, or move one",
    ),
    Conflict.width: (
        "Meta.SignatureDataWidth",
        "it shares row {row} with '{other}'; make them equally wide, or move one",
    ),
    Conflict.overlap: ("Meta.SignatureOverlap", "it overlaps '{other}' in row {row}; move one"),
    Conflict.order: ("Meta.SignatureIllegalComponentOrder", "in row {row}, swap it with '{other}'"),
}


@on_entry(*(stage for stage in Stage if stage not in RAY_STAGES))
def elements_go_together(entry: EntryPoint, shader: Shader) -> Faults:
    for signature in range(len(entry.signatures)):
        _, streams, repeated = checked_elements(entry, signature, shader)
        if repeated:
            message = (
                f"'{repeated.canonical_name}' repeats a semantic index; give it one of its own"
            )
            yield "Meta.NoSemanticOverlap", message, repeated.node
        for elements in streams.values():
            yield from _targets_are_distinct(elements)
            yield from _system_values_come_once(elements)
            yield from _distances_fit(elements)
            yield from _barycentrics_differ(elements)
            registers = Registers(min_precision=shader.min_precision)
            yield from _elements_are_packed(elements, registers)
            reads_view = signature == INPUTS and shader.calls_in(entry.function, Op.ViewID)
            if reads_view and shader.target.stage is Stage.pixel:
                yield from _view_id_has_room(registers)


def _targets_are_distinct(elements: list[SignatureElement]) -> Faults:
    taken: set[int] = set()
    for element in elements:
        first, count = element.start_row, element.rows
        if element.role is not Role.target:
            continue
        rows = range(first, first + count if 0 <= first <= _TARGET_COUNT - count else first)
        if not taken.isdisjoint(rows):
            yield "Meta.NoSemanticOverlap", f"target {first} is taken; use another", element.node
        if count > 1:
            yield "Sm.NoPSOutputIdx", "give each render target an element of one row", element.node
        taken.update(rows)


def _system_values_come_once(elements: list[SignatureElement]) -> Faults:
    seen: set[Semantic] = set()
    for element in elements:
        semantic = Semantic.Depth if element.system_value in DEPTHS else element.system_value
        repeatable = element.role in (Role.clip, Role.target) or semantic is Semantic.Barycentrics
        if semantic in seen and element.is_system_value and not repeatable:
            is_depth = semantic is Semantic.Depth
            name = "Sm.PSMultipleDepthSemantic" if is_depth else "Meta.DuplicateSysValue"
            yield name, f"the signature has SV_{semantic.name} already; keep one", element.node
        seen.add(semantic)


def _distances_fit(elements: list[SignatureElement]) -> Faults:
    rows: set[int] = set()
    columns = 0
    for element in (each for each in elements if each.role is Role.clip):
        rows.update(range(element.start_row, element.start_row + min(element.rows, 3)))
        columns += element.columns
        if len(rows) > 2:
            yield "Meta.ClipCullMaxRows", "pack clip and cull distances into two rows", element.node
        if columns > 8:
            yield (
                "Meta.ClipCullMaxComponents",
                "use 8 clip and cull distances at most",
                element.node,
            )


def _barycentrics_differ(elements: list[SignatureElement]) -> Faults:
    seen: set[bool] = set()
    for element in (each for each in elements if each.system_value is Semantic.Barycentrics):
        flat = element.interpolation.is_noperspective
        if flat in seen:
            message = "keep one SV_Barycentrics with perspective and one without"
            yield "Meta.BarycentricsTwoPerspectives", message, element.node
        seen.add(flat)


def _elements_are_packed(elements: list[SignatureElement], registers: Registers) -> Faults:
    for element in elements:
        packed = element.role.takes_a_register and element.role is not Role.target
        if not (packed and element.is_allocated):
            continue
        if clash := registers.clash(element):
            name, cure = _CONFLICTS[clash.conflict]
            cure = cure.format(row=clash.row, other=clash.other.canonical_name)
            yield name, f"'{element.canonical_name}': {cure}", element.node
        else:
            registers.add(element)


def _view_id_has_room(registers: Registers) -> Faults:
    view_id = SignatureElement(
        0, "SV_ViewID", ComponentType.U32, Semantic.ViewID, (0,), Interpolation.constant, 1, 1
    )
    if registers.find_room(view_id._replace(role=Role.generated)) is None:
        yield "Sm.ViewIDNeedsSlot", "the inputs leave no room for SV_ViewID; free one column"
