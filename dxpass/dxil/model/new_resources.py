"""Adds resources to compiled DXIL."""

import re

from dxpass.dxil.clang.bindings import find_overlaps
from dxpass.dxil.clang.handle_types import describe_handle
from dxpass.dxil.clang.symbol_types import symbol_type
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.handle_builder import library_symbol
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.registers import parse_register
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import UNBOUNDED, Resource, read_resources
from dxpass.dxil.model.root_signature.extension import bind_in_root_signatures
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.families import CUBES
from dxpass.ir.constants import undef
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module
from dxpass.ir.types import FLOAT, HALF, I8, I16, I32, Type, struct_type, target_type, vector_type

_DECLARATION = r"(RW)?(\w+)(?:<([a-z]+?(?:16_t)?)([1-4]?)>)?"
# Each scalar's type, and whether it is signed.
_SCALARS: dict[str, tuple[Type, bool]] = {
    **{"float": (FLOAT, False), "half": (HALF, False), "int": (I32, True), "uint": (I32, False)},
    **{"int16_t": (I16, True), "uint16_t": (I16, False)},
}


def add_resource(
    module: Module, name: str, hlsl_type: str, register: str, *, count: int = 1
) -> Resource:
    """Bind a resource, as in `add_resource(module, "Hits", "RWBuffer<uint>", "u0:space9")`.

    The type is `SamplerState`, `ByteAddressBuffer`, or a `Buffer`, `StructuredBuffer`, texture or
    `ConstantBuffer` of a scalar or vector, with `RW` where HLSL allows it. `create_handle` makes
    the handles, and `shader-flags` afterwards brings the flags up to date.

    A root signature that does not bind the register gets one more parameter, at its end: a root
    descriptor for a single raw, structured or constant buffer, and otherwise a descriptor table.
    """
    if not module.typed_pointers:
        raise error_at(module, "resources can only be added to DXIL; run legalize first")
    resource, binding = _described(hlsl_type), parse_register(register)
    if resource is None:
        raise error_at(module, f"'{hlsl_type}' is not a resource type that can be added")
    if _packs_16_bits(resource) and not has_native_16bit(module):
        raise error_at(module, f"a {hlsl_type} needs a shader with native 16-bit types")
    letter = resource.resource_class.letter
    if binding is None or binding[0] is not resource.resource_class or count < 1:
        raise error_at(module, f"a {hlsl_type} takes a register like {letter}0 or {letter}0:space1")
    if max(binding[1], binding[2] + count - 1) >= UNBOUNDED:
        raise error_at(module, f"at {register}, '{name}' runs past the last register")
    known = read_resources(module)
    resource = resource._replace(
        id=sum(each.resource_class is resource.resource_class for each in known),
        name=name,
        space=binding[1],
        lower_bound=binding[2],
        size=count,
    )
    for pair in find_overlaps([*known, resource]):
        if resource in pair:
            raise error_at(module, f"the registers of {pair[1].label} overlap {pair[0].label}")
    bind_in_root_signatures(module, resource)
    type = symbol_type(resource)
    is_library = target_of(module).is_library
    symbol = library_symbol(module, name, type) if is_library else undef(module.pointer_to(type))
    resource = resource._replace(symbol=symbol)
    write_resources(module, [*known, resource])
    return resource


def _packs_16_bits(resource: Resource) -> bool:
    """Whether its size counts two bytes for a scalar. With minimum precision, each takes four."""
    element = resource.element_type
    if element is None or resource.kind.is_typed:
        return False
    return any(type.scalar in (HALF, I16) for type in (element, *element.parts))


def _described(hlsl_type: str) -> Resource | None:
    found = re.fullmatch(_DECLARATION, hlsl_type)
    if found is None or (found[3] and found[3] not in _SCALARS):
        return None
    writeable, kind = int(bool(found[1])), found[2]
    scalar, signed = _SCALARS[found[3] or "float"]
    lanes = int(found[4] or 1) if found[3] else 4
    element = vector_type(scalar, lanes) if lanes > 1 else scalar
    dimension = ResourceKind.__members__.get(kind, ResourceKind.Invalid)
    handle = {
        "SamplerState": target_type("dx.Sampler", [], [0]),
        "ByteAddressBuffer": target_type("dx.RawBuffer", [I8], [writeable, 0]),
        "StructuredBuffer": target_type("dx.RawBuffer", [element], [writeable, 0]),
        "Buffer": target_type("dx.TypedBuffer", [element], [writeable, 0, int(signed)]),
        "ConstantBuffer": target_type("dx.CBuffer", [struct_type([element])]),
    }.get(kind)
    if handle is None and dimension.is_texture and not (writeable and dimension in CUBES):
        handle = target_type("dx.Texture", [element], [writeable, 0, int(signed), int(dimension)])
    resource = describe_handle(handle) if handle else None
    fits = resource and (resource.resource_class is ResourceClass.UAV) == writeable
    return resource if fits else None
