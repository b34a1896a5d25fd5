"""Facts about DXIL, and the typed model of a shader. These names are for plugins."""

from typing import TYPE_CHECKING

from dxpass.lazy import lazy_exports

# Each name loads on first use, so that a compilation pays only for the parts that it needs.
_MODULES = {
    "dxil.enums": ("ComponentType", "Semantic", "ResourceClass", "ResourceKind", "Stage"),
    "dxil.flags": ("Flag",),
    "dxil.handle_builder": ("create_handle",),
    "dxil.model.entry_points": ("EntryPoint", "entry_points"),
    "dxil.model.entry_edits": (
        "pack_signatures",
        "set_num_threads",
        "set_signatures",
        "set_stage_state",
        "set_wave_size",
    ),
    "dxil.model.nodes": ("Launch", "NodeId", "NodePort", "NodeState"),
    "dxil.model.semantics": ("Interpolation", "Role"),
    "dxil.model.signatures": ("SignatureElement", "Signatures"),
    "dxil.model.stage_state": (
        "AmplificationState",
        "Domain",
        "DomainState",
        "GeometryState",
        "HullState",
        "InputPrimitive",
        "MeshState",
        "MeshTopology",
        "Partitioning",
        "PixelState",
        "RayState",
        "StreamTopology",
        "TessellatorOutput",
    ),
    "dxil.model.new_resources": ("add_resource",),
    "dxil.model.reflection": ("named_resources",),
    "dxil.model.resources": ("Resource",),
    "dxil.model.root_signature.description": (
        "DescriptorFlag",
        "DescriptorRange",
        "DescriptorTable",
        "RootConstants",
        "RootDescriptor",
        "RootFlag",
        "RootSignature",
        "StaticSampler",
        "Visibility",
    ),
    "dxil.model.root_signature.parser": ("parse_root_signature",),
    "dxil.model.root_signature.storage": (
        "all_root_signatures",
        "root_signature_of",
        "set_root_signature",
    ),
    "dxil.model.subobjects": ("Subobject", "SubobjectKind", "set_subobjects", "subobjects_of"),
    "dxil.model.target": ("set_shader_model", "set_validator_version", "target_of"),
    "dxil.operations.calls": ("Op", "calls", "emit", "op_of"),
}

if TYPE_CHECKING:
    from dxpass.dxil.enums import ComponentType as ComponentType
    from dxpass.dxil.enums import ResourceClass as ResourceClass
    from dxpass.dxil.enums import ResourceKind as ResourceKind
    from dxpass.dxil.enums import Semantic as Semantic
    from dxpass.dxil.enums import Stage as Stage
    from dxpass.dxil.flags import Flag as Flag
    from dxpass.dxil.handle_builder import create_handle as create_handle
    from dxpass.dxil.model.entry_edits import pack_signatures as pack_signatures
    from dxpass.dxil.model.entry_edits import set_num_threads as set_num_threads
    from dxpass.dxil.model.entry_edits import set_signatures as set_signatures
    from dxpass.dxil.model.entry_edits import set_stage_state as set_stage_state
    from dxpass.dxil.model.entry_edits import set_wave_size as set_wave_size
    from dxpass.dxil.model.entry_points import EntryPoint as EntryPoint
    from dxpass.dxil.model.entry_points import entry_points as entry_points
    from dxpass.dxil.model.new_resources import add_resource as add_resource
    from dxpass.dxil.model.nodes import Launch as Launch
    from dxpass.dxil.model.nodes import NodeId as NodeId
    from dxpass.dxil.model.nodes import NodePort as NodePort
    from dxpass.dxil.model.nodes import NodeState as NodeState
    from dxpass.dxil.model.reflection import named_resources as named_resources
    from dxpass.dxil.model.resources import Resource as Resource
    from dxpass.dxil.model.root_signature.description import DescriptorFlag as DescriptorFlag
    from dxpass.dxil.model.root_signature.description import DescriptorRange as DescriptorRange
    from dxpass.dxil.model.root_signature.description import DescriptorTable as DescriptorTable
    from dxpass.dxil.model.root_signature.description import RootConstants as RootConstants
    from dxpass.dxil.model.root_signature.description import RootDescriptor as RootDescriptor
    from dxpass.dxil.model.root_signature.description import RootFlag as RootFlag
    from dxpass.dxil.model.root_signature.description import RootSignature as RootSignature
    from dxpass.dxil.model.root_signature.description import StaticSampler as StaticSampler
    from dxpass.dxil.model.root_signature.description import Visibility as Visibility
    from dxpass.dxil.model.root_signature.parser import parse_root_signature as parse_root_signature
    from dxpass.dxil.model.root_signature.storage import all_root_signatures as all_root_signatures
    from dxpass.dxil.model.root_signature.storage import root_signature_of as root_signature_of
    from dxpass.dxil.model.root_signature.storage import set_root_signature as set_root_signature
    from dxpass.dxil.model.semantics import Interpolation as Interpolation
    from dxpass.dxil.model.semantics import Role as Role
    from dxpass.dxil.model.signatures import SignatureElement as SignatureElement
    from dxpass.dxil.model.signatures import Signatures as Signatures
    from dxpass.dxil.model.stage_state import AmplificationState as AmplificationState
    from dxpass.dxil.model.stage_state import Domain as Domain
    from dxpass.dxil.model.stage_state import DomainState as DomainState
    from dxpass.dxil.model.stage_state import GeometryState as GeometryState
    from dxpass.dxil.model.stage_state import HullState as HullState
    from dxpass.dxil.model.stage_state import InputPrimitive as InputPrimitive
    from dxpass.dxil.model.stage_state import MeshState as MeshState
    from dxpass.dxil.model.stage_state import MeshTopology as MeshTopology
    from dxpass.dxil.model.stage_state import Partitioning as Partitioning
    from dxpass.dxil.model.stage_state import PixelState as PixelState
    from dxpass.dxil.model.stage_state import RayState as RayState
    from dxpass.dxil.model.stage_state import StreamTopology as StreamTopology
    from dxpass.dxil.model.stage_state import TessellatorOutput as TessellatorOutput
    from dxpass.dxil.model.subobjects import Subobject as Subobject
    from dxpass.dxil.model.subobjects import SubobjectKind as SubobjectKind
    from dxpass.dxil.model.subobjects import set_subobjects as set_subobjects
    from dxpass.dxil.model.subobjects import subobjects_of as subobjects_of
    from dxpass.dxil.model.target import set_shader_model as set_shader_model
    from dxpass.dxil.model.target import set_validator_version as set_validator_version
    from dxpass.dxil.model.target import target_of as target_of
    from dxpass.dxil.operations.calls import Op as Op
    from dxpass.dxil.operations.calls import calls as calls
    from dxpass.dxil.operations.calls import emit as emit
    from dxpass.dxil.operations.calls import op_of as op_of
else:
    __all__, __getattr__, __dir__ = lazy_exports(__name__, _MODULES)
