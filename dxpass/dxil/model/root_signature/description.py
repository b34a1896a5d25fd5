"""A root signature as immutable values. The defaults are those of HLSL's language.

Fields that hold one of Direct3D's enumerations are plain integers, because a malformed signature
must still reach the validator.
"""

from __future__ import annotations

from enum import IntEnum, IntFlag
from typing import NamedTuple

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.target import Version

# As a range's offset: right after the range before it.
APPEND = 0xFFFFFFFF
FLOAT_MAX = 3.4028234663852886e38
# Direct3D's limit on the size of the parameters, in 32-bit words.
MAX_WORDS = 64


class Visibility(IntEnum):
    """The stage that sees a root parameter or static sampler."""

    ALL = 0
    VERTEX = 1
    HULL = 2
    DOMAIN = 3
    GEOMETRY = 4
    PIXEL = 5
    AMPLIFICATION = 6
    MESH = 7


class RootFlag(IntFlag):
    """The flags of a whole root signature."""

    ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT = 0x1
    DENY_VERTEX_SHADER_ROOT_ACCESS = 0x2
    DENY_HULL_SHADER_ROOT_ACCESS = 0x4
    DENY_DOMAIN_SHADER_ROOT_ACCESS = 0x8
    DENY_GEOMETRY_SHADER_ROOT_ACCESS = 0x10
    DENY_PIXEL_SHADER_ROOT_ACCESS = 0x20
    ALLOW_STREAM_OUTPUT = 0x40
    LOCAL_ROOT_SIGNATURE = 0x80
    DENY_AMPLIFICATION_SHADER_ROOT_ACCESS = 0x100
    DENY_MESH_SHADER_ROOT_ACCESS = 0x200
    CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED = 0x400
    SAMPLER_HEAP_DIRECTLY_INDEXED = 0x800


class DescriptorFlag(IntFlag):
    """When descriptors and their data may change. A root descriptor takes the `DATA_` flags."""

    DESCRIPTORS_VOLATILE = 0x1
    DATA_VOLATILE = 0x2
    DATA_STATIC_WHILE_SET_AT_EXECUTE = 0x4
    DATA_STATIC = 0x8
    DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS = 0x10000


class RootConstants(NamedTuple):
    """A constant buffer whose `values` 32-bit numbers are stored in the root arguments."""

    register: int
    values: int
    space: int = 0
    visibility: int = Visibility.ALL


class RootDescriptor(NamedTuple):
    """The address of one buffer, stored in the root arguments. `flags` needs version 1.1."""

    resource_class: ResourceClass
    register: int
    space: int = 0
    visibility: int = Visibility.ALL
    flags: int = 0


class DescriptorRange(NamedTuple):
    """`size` registers in a table, from its slot `offset`. `flags` needs version 1.1.

    A `size` of 0xFFFFFFFF is unbounded. The default offset follows the range before.
    """

    resource_class: ResourceClass
    register: int
    size: int = 1
    space: int = 0
    offset: int = APPEND
    flags: int = 0


class DescriptorTable(NamedTuple):
    """A root parameter that points to a run of descriptors in a heap."""

    ranges: tuple[DescriptorRange, ...]
    visibility: int = Visibility.ALL


class StaticSampler(NamedTuple):
    """A sampler that the root signature defines, in Direct3D's numbers. `flags` needs 1.2."""

    register: int
    space: int = 0
    visibility: int = Visibility.ALL
    filter: int = 0x55
    address_u: int = 1
    address_v: int = 1
    address_w: int = 1
    lod_bias: float = 0.0
    max_anisotropy: int = 16
    comparison: int = 4
    border: int = 2
    min_lod: float = 0.0
    max_lod: float = FLOAT_MAX
    flags: int = 0


RootParameter = RootConstants | RootDescriptor | DescriptorTable


class RootSignature(NamedTuple):
    """A root signature of version 1.0, 1.1 or 1.2. `_replace` gives an edited copy.

    `str()` gives it in HLSL's root signature language, and `bytes()` serializes it.
    """

    parameters: tuple[RootParameter, ...] = ()
    samplers: tuple[StaticSampler, ...] = ()
    flags: int = 0
    version: Version = (1, 1)

    @property
    def words(self) -> int:
        """The size of the root arguments in 32-bit words. Direct3D allows 64."""
        return sum(map(_words, self.parameters))

    def __str__(self) -> str:
        from dxpass.dxil.model.root_signature.printer import root_signature_text

        return root_signature_text(self)

    def __bytes__(self) -> bytes:
        from dxpass.dxil.model.root_signature.serialized import pack_root_signature

        return pack_root_signature(self)


def _words(parameter: RootParameter) -> int:
    if isinstance(parameter, RootConstants):
        return parameter.values
    return 2 if isinstance(parameter, RootDescriptor) else 1
