"""Facts about DXIL, and typed views of a module's DXIL metadata. These names are for plugins."""

from dxpass.dxil.enums import ResourceClass, ResourceKind, Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.handle_builder import create_handle
from dxpass.dxil.model.new_resources import add_resource
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target import set_shader_model, set_validator_version, target_of
from dxpass.dxil.operations.calls import Op, calls, emit, op_of

__all__ = [
    "Flag",
    "Op",
    "Resource",
    "ResourceClass",
    "ResourceKind",
    "Stage",
    "add_resource",
    "calls",
    "create_handle",
    "emit",
    "op_of",
    "set_shader_model",
    "set_validator_version",
    "target_of",
]
