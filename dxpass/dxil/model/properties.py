"""The tagged list of properties at the end of an entry point's record."""

from __future__ import annotations

from dxpass.dxil.model.records import Record


class Tag:
    """The tags in an entry point's list of properties."""

    ShaderFlags = 0
    GeometryState = 1
    DomainState = 2
    HullState = 3
    NumThreads = 4
    AutoBindingSpace = 5
    RayPayloadSize = 6
    RayAttributeSize = 7
    ShaderKind = 8
    MeshState = 9
    AmplificationState = 10
    WaveSize = 11
    RootSignature = 12
    NodeLaunchType = 13
    NodeIsProgramEntry = 14
    NodeId = 15
    NodeLocalRootArgumentsTableIndex = 16
    NodeShareInputOf = 17
    NodeDispatchGrid = 18
    NodeMaxRecursionDepth = 19
    NodeInputs = 20
    NodeOutputs = 21
    NodeMaxDispatchGrid = 22
    RangedWaveSize = 23
    GroupSharedLimit = 24


# The form of each property's node, as `Record.require` takes it. None marks a property that is a
# bare integer, and "" a node of any form.
PROPERTY_FORMS: dict[int, str | None] = {
    **dict.fromkeys([Tag.ShaderFlags, Tag.RayPayloadSize, Tag.RayAttributeSize, Tag.ShaderKind]),
    **dict.fromkeys([Tag.NodeLaunchType, Tag.NodeIsProgramEntry, Tag.NodeMaxRecursionDepth]),
    **dict.fromkeys([Tag.NodeLocalRootArgumentsTableIndex, Tag.GroupSharedLimit]),
    **dict.fromkeys([Tag.NumThreads, Tag.NodeDispatchGrid, Tag.NodeMaxDispatchGrid], "iii"),
    **dict.fromkeys([Tag.NodeId, Tag.NodeShareInputOf], "si"),
    **dict.fromkeys([Tag.NodeInputs, Tag.NodeOutputs, Tag.RootSignature], ""),
    Tag.AutoBindingSpace: "",
    Tag.WaveSize: "i",
    Tag.RangedWaveSize: "iii",
    Tag.GeometryState: "iiiii",
    Tag.DomainState: "ii",
    Tag.HullState: "Fiiiiif",
    Tag.MeshState: "niiii",
    Tag.AmplificationState: "ni",
}


def property_node(properties: Record, tag: int) -> Record | None:
    """The node of the property with this tag, checked against its form."""
    index = properties.tags().get(tag)
    if index is None or properties.field(index) is None:
        return None
    node, form = properties.child(index, "an entry property"), PROPERTY_FORMS[tag]
    return node.require(form) if form else node
