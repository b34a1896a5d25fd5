"""The fields that PSV0 and RDAT both have, filled from the model."""

from dxpass.dxil.binary import Fields
from dxpass.dxil.enums import ResourceClass, Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.model.validator_view import as_validated
from dxpass.ir.module import Module

_RUNTIME_ORDER = (ResourceClass.CBV, ResourceClass.Sampler, ResourceClass.SRV, ResourceClass.UAV)
_STAGES_WITH_STATE = (Stage.hull, Stage.domain, Stage.geometry, Stage.mesh, Stage.amplification)


def stage_fields(entry: EntryPoint) -> Fields:
    """The parts' layouts name their fields as the model's states do."""
    state = getattr(entry, entry.stage.name)._asdict() if entry.stage in _STAGES_WITH_STATE else {}
    return state | {
        "has_position": entry.has_position,
        "has_depth": entry.pixel.depth is not None,
        "per_sample": entry.pixel.per_sample,
    }


def runtime_resources(module: Module) -> list[Resource]:
    """The resources, in the order that the runtime lists them. They are the validator's."""
    resources = read_resources(as_validated(module))
    return sorted(resources, key=lambda r: _RUNTIME_ORDER.index(r.resource_class))
