"""The samplers that a root signature defines itself."""

from __future__ import annotations

from dxpass.dxil.enums import ResourceClass
from dxpass.dxil.model.root_signature.description import RootSignature, StaticSampler
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.execute.resources.views import (
    COMPARISONS,
    FILTERS,
    MAX_ANISOTROPY,
    Bindings,
    Sampler,
    Slot,
)
from dxpass.ir.module import Module

# These are keyed by Direct3D's numbers.
_ADDRESS_MODES = dict(enumerate(["Repeat", "Mirror", "Clamp", "Border", "MirrorOnce"], 1))
_COMPARISONS = dict(enumerate(COMPARISONS, 1))
_BORDERS = {0: (0, 0, 0, 0), 1: (0, 0, 0, 1), 2: (1, 1, 1, 1), 3: (0, 0, 0, 1), 4: (1, 1, 1, 1)}
_REDUCTIONS = ("Average", "Average", "Minimum", "Maximum")
_MIP_BIT, _MAG_BIT, _MIN_BIT, _ANISOTROPIC_BIT, _REDUCTION_BIT = 0, 2, 4, 6, 7


def static_samplers(module: Module) -> Bindings:
    signature = root_signature_of(module)
    return samplers_of(signature) if signature else {}


def samplers_of(signature: RootSignature) -> Bindings:
    """A sampler with unknown modes is left unbound."""
    return {
        Slot(ResourceClass.Sampler, row.space, row.register): _sampler(row)
        for row in signature.samplers
        if row.border in _BORDERS and all(mode in _ADDRESS_MODES for mode in _address_modes(row))
    }


def _sampler(row: StaticSampler) -> Sampler:
    anisotropy = row.max_anisotropy if row.filter >> _ANISOTROPIC_BIT & 1 else 1
    return Sampler(
        min_filter=FILTERS[row.filter >> _MIN_BIT & 1],
        mag_filter=FILTERS[row.filter >> _MAG_BIT & 1],
        mip_filter=FILTERS[row.filter >> _MIP_BIT & 1],
        address=tuple(_ADDRESS_MODES[mode] for mode in _address_modes(row)),
        border=_BORDERS[row.border],
        min_lod=row.min_lod,
        max_lod=row.max_lod,
        lod_bias=row.lod_bias,
        comparison=_COMPARISONS.get(row.comparison, "Never"),
        reduction=_REDUCTIONS[row.filter >> _REDUCTION_BIT & 3],
        max_anisotropy=min(max(anisotropy, 1), MAX_ANISOTROPY),
    )


def _address_modes(row: StaticSampler) -> tuple[int, ...]:
    return row.address_u, row.address_v, row.address_w
