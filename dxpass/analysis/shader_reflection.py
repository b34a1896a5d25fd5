"""Resource names and constant-buffer layouts, from wherever the shader keeps them."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.layout.cbuffer import LayoutReader, Member
from dxpass.dxil.model.reflection import named_resources, type_annotations
from dxpass.dxil.model.resources import Resource
from dxpass.ir.module import Module

_STEP = r"(\w+)((?:\[\d{1,10}\])*)"


class ConstantBuffer(NamedTuple):
    """A `cbuffer`, `tbuffer` or `ConstantBuffer<T>`.

    Without reflection, members have no names, and their inferred offsets miss any `packoffset`.
    """

    resource: Resource
    members: tuple[Member, ...]
    offsets_are_inferred: bool

    def find(self, path: str) -> Member | None:
        """What `Lights[1].color` names, with its offset from the start of the buffer."""
        found = Member("", 0, "", 0, members=self.members)
        for text in path.split("."):
            step = re.fullmatch(_STEP, text)
            if step is None or found.dimensions:
                return None
            member = next((each for each in found.members if each.name == step[1]), None)
            indices = list(map(int, re.findall(r"\d+", step[2])))
            if member is None or len(indices) > len(member.dimensions):
                return None
            offset, dimensions = found.offset + member.offset, member.dimensions
            for index in indices:
                if index >= dimensions[0]:
                    return None
                dimensions = dimensions[1:]
                offset += index * math.prod(dimensions) * member.stride
            found = member._replace(name=path, offset=offset, dimensions=dimensions)
        return found


class ShaderReflection(NamedTuple):
    """`resources` is the resource map's list, with the names that were stripped put back."""

    resources: list[Resource]
    constant_buffers: list[ConstantBuffer]


@analysis_pass
def reflection(module: Module, cx: Context) -> ShaderReflection:
    """Resource names and constant-buffer members.

    They come from the container's STAT part, else from the module's own annotations. Without
    either, members have no names and are placed by HLSL's packing rules.
    """
    if module.typed_pointers:
        resources = named_resources(module)
    else:
        resources = cx.get(resource_map, module).resources
    layouts = LayoutReader(module, type_annotations(module))
    buffers = [
        ConstantBuffer(resource, layouts.members(type), not layouts.states_offsets(type))
        for resource in resources
        if resource.kind in (ResourceKind.CBuffer, ResourceKind.TBuffer)
        and (type := resource.element_type)
    ]
    return ShaderReflection(resources, buffers)
