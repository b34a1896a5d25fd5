"""Shaders and shortcuts that the container tests share."""

import zlib
from pathlib import Path

import dxpass
from dxpass.dxil.enums import ResourceClass
from dxpass.formats.container.envelope import unpack_container
from dxpass.formats.container.root_signature import (
    APPEND,
    CONSTANTS,
    ROOT_CBV,
    ROOT_SRV,
    ROOT_UAV,
    SAMPLER_FIELDS,
    TABLE,
    RootSignature,
    pack_root_signature,
    set_root_signature,
)
from dxpass.ir.constants import const_bytes, const_float
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.types import FLOAT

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
    ranges = [
        {"class": ResourceClass.SRV, "count": 4, "register": 0, "offset": APPEND},
        {"class": ResourceClass.UAV, "count": 1, "register": 1, "offset": 8},
    ]
    parameters = [
        {"kind": CONSTANTS, "values": 4},
        {"kind": ROOT_CBV, "register": 1, "space": 2},
        {"kind": TABLE, "visibility": 5, "ranges": ranges},
    ]
    values = (0, 3, 1, 1, 0, 16, 4, 2, 0, const_float(FLOAT, 4.5).bits)
    sampler = dict(zip(SAMPLER_FIELDS.split(), values))
    module = sample("ps_root_signature")
    set_root_signature(module, pack_root_signature(RootSignature(2, 1, parameters, [sampler])))
    return module


def with_subobjects():
    def root(flags, *parameters):
        return MDNode([const_bytes(pack_root_signature(RootSignature(2, flags, parameters, [])))])

    module = sample("lib_subobjects")
    nodes = [
        md_tuple("Everyone", 1, root(0, {"kind": ROOT_UAV}, {"kind": ROOT_SRV}), ""),
        md_tuple("PerHit", 2, root(0x80, {"kind": CONSTANTS, "register": 1, "values": 4}), ""),
        md_tuple("Solid", 11, 0, "", "", "Paint"),
        md_tuple("Link", 8, "PerHit", md_tuple("Solid", "Paint")),
        md_tuple("Sizes", 9, 16, 8),
        md_tuple("Depth", 10, 2),
        md_tuple("State", 0, 1),
    ]
    module.set_metadata("dx.subobjects", nodes)
    return module
