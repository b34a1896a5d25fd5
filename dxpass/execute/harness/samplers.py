"""The `Samplers` of a pipeline file."""

from __future__ import annotations

from typing import Any

from dxpass.execute.harness.yaml_nodes import Node
from dxpass.execute.resources.views import ADDRESS_MODES, COMPARISONS, FILTERS, Sampler

_SAMPLER_WORDS = {
    "MinFilter": ("min_filter", FILTERS),
    "MagFilter": ("mag_filter", FILTERS),
    "Address": ("address", ADDRESS_MODES),
    "ComparisonOp": ("comparison", tuple(COMPARISONS)),
}
_SAMPLER_NUMBERS = {"MinLOD": "min_lod", "MaxLOD": "max_lod", "MipLODBias": "lod_bias"}


def read_samplers(nodes: list[Node]) -> dict[str, Sampler]:
    samplers: dict[str, Sampler] = {}
    for name, sampler in map(_sampler, nodes):
        samplers[name.new_name(samplers)] = sampler
    return samplers


def _sampler(node: Node) -> tuple[Node, Sampler]:
    fields = node.fields("Name", " ".join(["Kind", *_SAMPLER_WORDS, *_SAMPLER_NUMBERS]))
    settings: dict[str, Any] = {}
    for key, value in fields.items():
        if key in _SAMPLER_WORDS:
            settings[_SAMPLER_WORDS[key][0]] = value.word(_SAMPLER_WORDS[key][1])
        elif key in _SAMPLER_NUMBERS:
            settings[_SAMPLER_NUMBERS[key]] = value.number()
    sampler = Sampler(**settings)
    compares = (
        "Kind" in fields and fields["Kind"].word(("Sampler", "SamplerComparison")) != "Sampler"
    )
    if compares != (sampler.comparison != "Never"):
        raise node.error("a ComparisonOp and 'Kind: SamplerComparison' need each other")
    return fields["Name"], sampler
