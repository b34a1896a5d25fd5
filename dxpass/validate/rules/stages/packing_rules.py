"""How the elements of one signature go together."""

from __future__ import annotations

from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import INPUTS, Element, Interpolation, Role
from dxpass.dxil.operations.families import DEPTHS, RAY_STAGES
from dxpass.dxil.operations.table import Op
from dxpass.validate.packing import REGISTER_COUNT, Registers, checked_elements
from dxpass.validate.rule import Faults, on_entry
from dxpass.validate.shader import Shader

_TARGET_COUNT = 8


@on_entry(*(stage for stage in Stage if stage not in RAY_STAGES))
def elements_go_together(entry: EntryPoint, shader: Shader) -> Faults:
    for signature in range(len(entry.signatures)):
        _, streams, repeated = checked_elements(entry, signature, shader)
        if repeated:
            message = f"'{repeated.name}' repeats a semantic index; give it one of its own"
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
                yield from _view_id_has_room(elements[0], registers)


def _targets_are_distinct(elements: list[Element]) -> Faults:
    taken: set[int] = set()
    for element in elements:
        first, count = element.stated.start_row, element.stated.rows
        if element.role is not Role.target:
            continue
        rows = range(first, first + count if 0 <= first <= _TARGET_COUNT - count else first)
        if not taken.isdisjoint(rows):
            yield "Meta.NoSemanticOverlap", f"target {first} is taken; use another", element.node
        if count > 1:
            yield "Sm.NoPSOutputIdx", "give each render target an element of one row", element.node
        taken.update(rows)


def _system_values_come_once(elements: list[Element]) -> Faults:
    seen: set[Semantic] = set()
    for element in elements:
        semantic = Semantic.Depth if element.semantic in DEPTHS else element.semantic
        repeatable = element.role in (Role.clip, Role.target) or semantic is Semantic.Barycentrics
        if semantic in seen and element.is_system_value and not repeatable:
            is_depth = semantic is Semantic.Depth
            name = "Sm.PSMultipleDepthSemantic" if is_depth else "Meta.DuplicateSysValue"
            yield name, f"the signature has SV_{semantic.name} already; keep one", element.node
        seen.add(semantic)


def _distances_fit(elements: list[Element]) -> Faults:
    rows: set[int] = set()
    columns = 0
    for stated in (element.stated for element in elements if element.role is Role.clip):
        rows.update(range(stated.start_row, stated.start_row + min(stated.rows, 3)))
        columns += stated.columns
        if len(rows) > 2:
            yield "Meta.ClipCullMaxRows", "pack clip and cull distances into two rows", stated.node
        if columns > 8:
            yield "Meta.ClipCullMaxComponents", "use 8 clip and cull distances at most", stated.node


def _barycentrics_differ(elements: list[Element]) -> Faults:
    seen: set[bool] = set()
    for stated in (each.stated for each in elements if each.semantic is Semantic.Barycentrics):
        flat = stated.interpolation in Interpolation.NO_PERSPECTIVE
        if flat in seen:
            message = "keep one SV_Barycentrics with perspective and one without"
            yield "Meta.BarycentricsTwoPerspectives", message, stated.node
        seen.add(flat)


def _elements_are_packed(elements: list[Element], registers: Registers) -> Faults:
    for element in elements:
        packed = element.role.takes_a_register and element.role is not Role.target
        if packed and element.is_allocated and (clash := registers.place(element)):
            yield clash[0], f"'{element.name}': {clash[1]}", element.node


def _view_id_has_room(sample: Element, registers: Registers) -> Faults:
    stated = sample.stated._replace(
        rows=1, columns=1, component=ComponentType.U32, interpolation=Interpolation.CONSTANT
    )
    places = (
        Element(
            stated._replace(start_row=row, start_column=column), Role.generated, Semantic.ViewID
        )
        for row in range(REGISTER_COUNT)
        for column in range(4)
    )
    if all(map(registers.clash, places)):
        yield "Sm.ViewIDNeedsSlot", "the inputs leave no room for SV_ViewID; free one column"
