"""A ray-tracing pipeline's shader tables, and what their local root data binds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dxpass.dxil.binary import Part
from dxpass.dxil.enums import ResourceClass, Stage
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.root_signature.description import RootConstants, RootSignature
from dxpass.dxil.model.root_signature.serialized import unpack_root_signature
from dxpass.dxil.model.subobjects import subobjects_of
from dxpass.execute.resources.static_samplers import samplers_of
from dxpass.execute.resources.views import Bindings, Slot, View
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

MAX_TRACE_DEPTH = 31
MAX_LOCAL_ROOT_BYTES = 4064
_ADDRESS_BYTES = 8


class Shader(NamedTuple):
    module: Module
    entry: EntryPoint


class Record(NamedTuple):
    """One entry of a shader table. `name` is that of its only shader, or of its hit group."""

    name: str
    shaders: Mapping[Stage, Shader]
    local_root_data: bytes = b""


class RayPipeline(NamedTuple):
    """`max_depth` is how deep `TraceRay` may nest. `flags` are added to every ray's."""

    ray_generation: Record
    miss: Sequence[Record] = ()
    hit_groups: Sequence[Record] = ()
    callables: Sequence[Record] = ()
    max_depth: int = 1
    flags: int = 0

    @property
    def records(self) -> list[Record]:
        return [self.ray_generation, *self.miss, *self.hit_groups, *self.callables]


def global_samplers(shader: Shader, record: Record) -> Bindings:
    """The static samplers of the global root signature among the library's subobjects."""
    signature = _associated(shader, record, "GlobalRootSignature")
    return samplers_of(signature) if signature else {}


def local_bindings(shader: Shader, record: Record) -> Bindings:
    """The root constants and static samplers of the shader's local root signature.

    Its descriptors and tables are GPU addresses, which mean nothing here, so they bind nothing.
    Nor do constants past the end of the record's data, which matters only if the shader reads them.
    """
    signature = _associated(shader, record, "LocalRootSignature")
    if signature is None:
        return {}
    bindings, data, end = samplers_of(signature), record.local_root_data, 0
    for parameter in signature.parameters:
        if not isinstance(parameter, RootConstants):
            end += -end % _ADDRESS_BYTES + _ADDRESS_BYTES
            continue
        start, end = end, end + 4 * parameter.values
        if end > len(data):
            break
        slot = Slot(ResourceClass.CBV, parameter.space, parameter.register)
        constants = np.frombuffer(data[start:end], np.uint8)
        bindings[slot] = View.of(constants, name=f"the local root data of '{record.name}'")
    return bindings


def _associated(shader: Shader, record: Record, kind: str) -> RootSignature | None:
    """The root signature that names the shader or its hit group, or else the default one.

    A default is associated with an empty list of exports, or else with nothing at all.
    """
    module, entry = shader
    subobjects = subobjects_of(module)
    signatures = {each.name: each.root_signature for each in subobjects if each.kind.name == kind}
    associations = [pair for each in subobjects if (pair := each.association)]
    associations = [(name, exports) for name, exports in associations if name in signatures]
    own = {entry.name, unmangled(entry.name), record.name}
    chosen = (
        {name for name, exports in associations if own.intersection(exports)}
        or {name for name, exports in associations if not exports}
        or signatures.keys() - {name for name, _ in associations}
    )
    distinct = {signatures[name] for name in chosen}
    if len(distinct) > 1:
        names = ", ".join(sorted(chosen))
        raise error_at(entry.function, f"it has more than one {kind}: {names}")
    data = distinct.pop() if distinct else None
    return unpack_root_signature(Part(f"a {kind}", data, module.origin)) if data else None
