"""What Microsoft's validator demands of a root signature, alone and together with a shader."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence

from dxpass.dxil.clang.root_signatures import clang_root_signatures
from dxpass.dxil.enums import ResourceClass, Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.root_signature.bindings import (
    DENYING_FLAGS,
    FIRST_RESERVED_SPACE,
    RootElement,
    first_clash,
    is_addressable,
    root_bindings,
)
from dxpass.dxil.model.root_signature.description import (
    APPEND,
    DescriptorFlag,
    DescriptorTable,
    RootDescriptor,
    RootSignature,
    StaticSampler,
    Visibility,
)
from dxpass.dxil.model.root_signature.vocabulary import FILTERS, REDUCTION_SHIFT
from dxpass.ir.diagnostics import error_at
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Module

_VOLATILE = DescriptorFlag.DESCRIPTORS_VOLATILE
_BOUNDS_CHECKS = DescriptorFlag.DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS
_ROOT_FLAGS = 0x80000FFF
# At most one flag may say how long data stays as it is.
_DATA_FLAGS = (0, *[flag for name, flag in DescriptorFlag.__members__.items() if "DATA_" in name])
_SAMPLER_RANGE_FLAGS = {0, _VOLATILE, _BOUNDS_CHECKS, _VOLATILE | _BOUNDS_CHECKS}
_RANGE_FLAGS = {
    data | descriptors
    for data in _DATA_FLAGS
    for descriptors in _SAMPLER_RANGE_FLAGS
    if data != DescriptorFlag.DATA_STATIC or not descriptors & _VOLATILE
}
_COMPARING = 1
_VALID: dict[str, Container[int]] = {
    "visibility": range(len(Visibility)),
    "space": range(FIRST_RESERVED_SPACE),
    "size": range(1, UNBOUNDED + 1),
    "filter": FILTERS.values(),
    **dict.fromkeys(("address_u", "address_v", "address_w"), range(1, 6)),
    "max_anisotropy": range(17),
}
_COMPARISONS = range(1, 9)
_LEAST_LOD_BIAS, _MOST_LOD_BIAS = -16.0, 15.99


def sound_clang_signatures(module: Module) -> dict[Function, tuple[RootSignature, MDNode]]:
    """`clang_root_signatures`, or an error at the first one that has a fault of its own."""
    stated = clang_root_signatures(module)
    for signature, node in stated.values():
        for fault in own_faults(signature):
            raise error_at(node, fault, module)
    return stated


def own_faults(signature: RootSignature) -> Iterator[str]:
    """What is wrong with it whatever the shader."""
    if unknown := int(signature.flags) & ~_ROOT_FLAGS:
        yield f"the root signature has the unknown flags {unknown:#x}"
    for index, parameter in enumerate(signature.parameters):
        faults = list(_field_faults(parameter, flags=_DATA_FLAGS))
        if isinstance(parameter, DescriptorTable):
            faults += _table_faults(parameter)
        yield from (f"in root parameter {index}, {fault}" for fault in faults)
    for index, sampler in enumerate(signature.samplers):
        yield from (f"in static sampler {index}, {fault}" for fault in _sampler_faults(sampler))
    if clash := first_clash(signature):
        yield f"in the root signature, {clash[0]} and {clash[1]} bind the same register; move one"


def coverage_faults(
    signature: RootSignature, stage: Stage, resources: Sequence[Resource]
) -> Iterator[str]:
    """What keeps a shader from reaching its resources."""
    bindings = [binding for binding in root_bindings(signature) if binding.is_visible_to(stage)]
    if signature.flags & DENYING_FLAGS.get(stage, 0) and resources:
        yield f"the root signature denies {stage.name} shaders access; clear that flag"
    for resource in resources:
        bound = next((binding for binding in bindings if binding.covers(resource)), None)
        if bound is None:
            yield (
                f"the root signature does not bind {resource.label} for the {stage.name} stage; "
                "add a parameter that covers all of its registers"
            )
        elif isinstance(bound.element, RootDescriptor) and not is_addressable(resource):
            yield f"{resource.label} cannot be a root descriptor; put it in a table"


def _field_faults(
    element: RootElement | DescriptorTable, **particular: Container[int]
) -> Iterator[str]:
    fields = element._asdict()
    for name, valid in (_VALID | particular).items():
        if name in fields and int(fields[name]) not in valid:
            yield f"{fields[name]} is not valid for its {'count' if name == 'size' else name}"


def _table_faults(table: DescriptorTable) -> Iterator[str]:
    if len({row.resource_class == ResourceClass.Sampler for row in table.ranges}) > 1:
        yield "a descriptor table cannot mix samplers with other resources"
    end = 0
    for row in table.ranges:
        is_sampler = row.resource_class == ResourceClass.Sampler
        yield from _field_faults(row, flags=_SAMPLER_RANGE_FLAGS if is_sampler else _RANGE_FLAGS)
        start = end if row.offset == APPEND else row.offset
        end = UNBOUNDED + 1 if row.size == UNBOUNDED else start + row.size
        if start > UNBOUNDED:
            yield "a range follows an unbounded range, so it needs an explicit offset"
        elif end > UNBOUNDED + 1:
            yield "a range reaches past the table's last descriptor"
        if row.size != UNBOUNDED and row.register + row.size > UNBOUNDED + 1:
            yield "a range reaches past the last register"


def _sampler_faults(sampler: StaticSampler) -> Iterator[str]:
    yield from _field_faults(sampler)
    compares = sampler.filter >> REDUCTION_SHIFT == _COMPARING
    if compares and sampler.comparison not in _COMPARISONS:
        yield f"{sampler.comparison} is not valid for its comparison"
    if not _LEAST_LOD_BIAS <= (bias := sampler.lod_bias) <= _MOST_LOD_BIAS:
        yield f"its lod_bias is {bias:g}, not from {_LEAST_LOD_BIAS:g} to {_MOST_LOD_BIAS:g}"
    if math.isnan(sampler.min_lod) or math.isnan(sampler.max_lod):
        yield "its min_lod and max_lod must be numbers"
