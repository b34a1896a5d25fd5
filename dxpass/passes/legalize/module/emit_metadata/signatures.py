"""Fills in what clang leaves open in a signature: interpolation and packing."""

from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.model.entry_edits import pack_signatures
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.packing import COLUMN_COUNT, REGISTER_COUNT
from dxpass.dxil.model.semantics import INPUTS, OUTPUTS, Interpolation
from dxpass.dxil.model.signatures import SignatureElement, Signatures
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

_RASTERIZED = ((Stage.vertex, OUTPUTS), (Stage.pixel, INPUTS))
# SV_Position is in screen space already.
_WITHOUT_PERSPECTIVE = {
    Interpolation.linear: Interpolation.noperspective,
    Interpolation.linear_centroid: Interpolation.noperspective_centroid,
    Interpolation.linear_sample: Interpolation.noperspective_sample,
}


def completed_signatures(module: Module, entry: EntryPoint) -> Signatures:
    """A signature that clang has packed keeps its places. The masks wait for the final code."""
    completed = []
    for kind, stated in enumerate(entry.signatures):
        for position, element in enumerate(stated):
            _check_element(module, position, element)
        is_rasterized = (entry.stage, kind) in _RASTERIZED
        elements = tuple(
            x._replace(interpolation=_mode(x) if is_rasterized else Interpolation.undefined)
            for x in stated
        )
        unplaced = [x for x in elements if x.role.takes_a_register and not x.is_allocated]
        if unplaced and any(each.is_allocated for each in elements):
            message = f"'{unplaced[0].name}' has no register, but others have; pack all or none"
            raise error_at(unplaced[0].node, message, module)
        if unplaced:
            alone = Signatures(*[elements if at == kind else () for at in (INPUTS, OUTPUTS)])
            elements = pack_signatures(module, entry, alone)[kind]
        completed.append(elements)
    return Signatures(*completed)


def _check_element(module: Module, position: int, element: SignatureElement) -> None:
    if element.id != position:
        problem = f"has the ID {element.id}, but stands at position {position}"
    elif not (1 <= element.rows <= REGISTER_COUNT and 1 <= element.columns <= COLUMN_COUNT):
        problem = f"must have 1 to {REGISTER_COUNT} rows and 1 to {COLUMN_COUNT} columns"
    elif len(element.semantic_indices) != element.rows:
        problem = "must have one semantic index for each row"
    else:
        return
    raise error_at(element.node, f"the signature element '{element.name}' {problem}", module)


def _mode(element: SignatureElement) -> Interpolation:
    mode = element.interpolation
    if mode is Interpolation.undefined:
        is_float = "F" in element.component.name
        mode = Interpolation.linear if is_float else Interpolation.constant
    if element.system_value is Semantic.Position:
        return _WITHOUT_PERSPECTIVE.get(mode, mode)
    return mode
