"""Shaders and shortcuts that the container tests share."""

import zlib
from pathlib import Path

import dxpass
from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.root_signature.description import (
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootSignature,
    StaticSampler,
    Visibility,
)
from dxpass.dxil.model.root_signature.storage import set_root_signature
from dxpass.formats.container.envelope import unpack_container
from dxpass.ir.constants import const_bytes
from dxpass.ir.metadata import MDNode, md_tuple

INPUTS = Path(__file__).parent.parent / "Inputs" / "container"


def sample(name):
    return dxpass.load(INPUTS / f"{name}.ll")


def parts_of(data):
    return {part.name: part.data for part in unpack_container(data, "test")[1]}


def checksum(data):
    return f"{zlib.crc32(data):08x}"


def reloaded(module):
    return dxpass.load(dxpass.to_bytes(module))


def after(passes, module):
    dxpass.PassManager(passes).run(module)
    return module


def rewritten(module):
    """The container that is written once something has changed."""
    module.version += 1
    return dxpass.to_bytes(module)


def with_root_signature():
    """Tint at b0, Image at t2 in a table of t0 to t3, and the static sampler Point at s0."""
    ranges = (
        DescriptorRange(ResourceClass.SRV, 0, size=4),
        DescriptorRange(ResourceClass.UAV, 1, offset=8),
    )
    parameters = (
        RootConstants(0, values=4),
        RootDescriptor(ResourceClass.CBV, 1, space=2),
        DescriptorTable(ranges, Visibility.PIXEL),
    )
    sampler = StaticSampler(0, filter=0, address_u=3, max_lod=4.5)
    module = sample("ps_root_signature")
    set_root_signature(module, RootSignature(parameters, (sampler,), flags=1))
    return module


def with_subobjects():
    def root(flags, *parameters):
        return MDNode([const_bytes(bytes(RootSignature(parameters, flags=flags)))])

    module = sample("lib_subobjects")
    buffers = RootDescriptor(ResourceClass.UAV, 0), RootDescriptor(ResourceClass.SRV, 0)
    nodes = [
        md_tuple("Everyone", 1, root(0, *buffers), ""),
        md_tuple("PerHit", 2, root(0x80, RootConstants(1, values=4)), ""),
        md_tuple("Solid", 11, 0, "", "", "Paint"),
        md_tuple("Link", 8, "PerHit", md_tuple("Solid", "Paint")),
        md_tuple("Sizes", 9, 16, 8),
        md_tuple("Depth", 10, 2),
        md_tuple("State", 0, 1),
    ]
    module.set_metadata("dx.subobjects", nodes)
    return module
