"""The samplers that a root signature defines itself."""

from __future__ import annotations

import struct

from dxpass.dxil.enums import ResourceClass
from dxpass.execute.resources.views import (
    COMPARISONS,
    FILTERS,
    MAX_ANISOTROPY,
    Bindings,
    Sampler,
    Slot,
)
from dxpass.formats.container.binary import Fields
from dxpass.formats.container.root_signature import (
    RootSignature,
    embedded_root_signature,
    unpack_root_signature,
)
from dxpass.ir.module import Module

# These are keyed by Direct3D's numbers.
_ADDRESS_MODES = dict(enumerate(["Repeat", "Mirror", "Clamp", "Border", "MirrorOnce"], 1))
_COMPARISONS = dict(enumerate(COMPARISONS, 1))
_BORDERS = {0: (0, 0, 0, 0), 1: (0, 0, 0, 1), 2: (1, 1, 1, 1), 3: (0, 0, 0, 1), 4: (1, 1, 1, 1)}
_REDUCTIONS = ("Average", "Average", "Minimum", "Maximum")
_MIP_BIT, _MAG_BIT, _MIN_BIT, _ANISOTROPIC_BIT, _REDUCTION_BIT = 0, 2, 4, 6, 7


def static_samplers(module: Module) -> Bindings:
    part = embedded_root_signature(module)
    return samplers_of(unpack_root_signature(part)) if part else {}


def samplers_of(signature: RootSignature) -> Bindings:
    """A sampler with unknown modes is left unbound."""
    return {
        Slot(ResourceClass.Sampler, row["space"], row["register"]): _sampler(row)
        for row in signature.samplers
        if row["border"] in _BORDERS
        and all(row[f"address_{axis}"] in _ADDRESS_MODES for axis in "uvw")
    }


def _sampler(row: Fields) -> Sampler:
    least, most, bias = struct.unpack(
        "<3f", struct.pack("<3I", row["min_lod"], row["max_lod"], row["lod_bias"])
    )
    anisotropy = row["max_anisotropy"] if row["filter"] >> _ANISOTROPIC_BIT & 1 else 1
    return Sampler(
        min_filter=FILTERS[row["filter"] >> _MIN_BIT & 1],
        mag_filter=FILTERS[row["filter"] >> _MAG_BIT & 1],
        mip_filter=FILTERS[row["filter"] >> _MIP_BIT & 1],
        address=tuple(_ADDRESS_MODES[row[f"address_{axis}"]] for axis in "uvw"),
        border=_BORDERS[row["border"]],
        min_lod=least,
        max_lod=most,
        lod_bias=bias,
        comparison=_COMPARISONS.get(row["comparison"], "Never"),
        reduction=_REDUCTIONS[row["filter"] >> _REDUCTION_BIT & 3],
        max_anisotropy=min(max(anisotropy, 1), MAX_ANISOTROPY),
    )
