"""The rules by which Direct3D 12 accepts or refuses shaders as one pipeline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from dxpass.dxil.enums import ComponentType, Semantic, Stage
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.dxil.model.semantics import PATCH_CONSTANTS
from dxpass.dxil.model.stage_state import InputPrimitive, TessellatorOutput
from dxpass.ir.diagnostics import Diagnostic, diagnose
from dxpass.ir.module import Module
from dxpass.link.inputs import Warn, dxil_copy, require_valid, settle, warn_in_python
from dxpass.link.stages.sequence import (
    Boundary,
    Port,
    RowKey,
    Shader,
    boundaries,
    in_running_order,
)

# The rasterizer makes these for a pixel shader if the stage before it does not write them.
_RASTERIZER_MAKES = (Semantic.IsFrontFace, Semantic.ShadingRate)
# With one of these before it, a pixel shader gets only the SV_PrimitiveID that they write.
_MAKE_PRIMITIVES = (Stage.geometry, Stage.mesh)
_TESSELLATED = {
    TessellatorOutput.point: InputPrimitive.point,
    TessellatorOutput.line: InputPrimitive.line,
    TessellatorOutput.triangle_cw: InputPrimitive.triangle,
    TessellatorOutput.triangle_ccw: InputPrimitive.triangle,
}
# The types that the runtime tells apart, which sees a bool as a uint.
_TYPE_NAMES = {
    **{ComponentType.I1: "uint", ComponentType.U32: "uint", ComponentType.I32: "int"},
    **{ComponentType.F32: "float", ComponentType.F16: "float16_t"},
    **{ComponentType.I16: "int16_t", ComponentType.U16: "uint16_t"},
}
_MIN_PRECISION_NAMES = _TYPE_NAMES | {
    ComponentType.F16: "min16float",
    ComponentType.I16: "min16int",
    ComponentType.U16: "min16uint",
}


def check_pipeline(stages: Iterable[Module], *, on_warning: Warn | None = None) -> None:
    """Raise DxpassError if Direct3D 12 would refuse these shaders as one pipeline.

    The stages may come in any order. The error names every semantic that differs, and how.
    Warnings go to `on_warning`, or else to Python's `warnings`.
    """
    warn = on_warning or warn_in_python
    checked_shaders([dxil_copy(module, warn) for module in stages], warn)


def checked_shaders(modules: Sequence[Module], warn: Warn) -> list[Shader]:
    """The shaders in the order in which they run, if they make a pipeline."""
    shaders = in_running_order(modules)
    for shader in shaders:
        require_valid(shader.module, f"Direct3D refuses {shader} whatever the other stages are")
    settle(_findings(shaders), warn)
    return shaders


def _findings(shaders: list[Shader]) -> Iterator[Diagnostic]:
    by_stage = {shader.stage: shader for shader in shaders}
    for producer, consumer in pairwise(shaders):
        for boundary in boundaries(producer, consumer):
            yield from _signature_faults(boundary)
        if consumer.stage is Stage.pixel and not producer.entry.has_position:
            message = f"this {producer.stage.name} shader does not write SV_Position"
            yield _error(producer, f"{message}, which the rasterizer needs for {consumer}")
    if Stage.hull in by_stage:
        hull = by_stage[Stage.hull]
        yield from _patch_faults(hull, by_stage[Stage.domain])
        if Stage.geometry in by_stage:
            yield from _primitive_faults(hull, by_stage[Stage.geometry])
    if Stage.mesh in by_stage:
        yield from _payload_faults(by_stage.get(Stage.amplification), by_stage[Stage.mesh])
    yield from _root_signature_warnings(shaders)


def _signature_faults(boundary: Boundary) -> Iterator[Diagnostic]:
    producer, consumer = boundary.producer, boundary.consumer
    written, wanted = _rows(boundary.outputs), _rows(boundary.inputs)
    noun = "patch constant" if boundary.input_signature == PATCH_CONSTANTS else "input"
    for key, (port, row) in wanted.items():
        subject = f"the {consumer.stage.name} shader's {noun} {_spelled(port, row)}"
        if key in written:
            for here, there in _differences(boundary, port, row, *written[key]):
                yield _error(port, f"{subject} {here}, but {producer} {there}")
        elif not _is_generated(port, producer.stage):
            yield _error(port, f"{subject} is not an output of {producer}")
    for key, (port, row) in written.items() if consumer.stage is Stage.domain else ():
        if key not in wanted:
            message = f"the domain shader does not declare the {noun} {_spelled(port, row)}"
            yield _error(consumer, f"{message}; it must declare all that {producer} writes")


def _rows(ports: Iterable[Port]) -> dict[RowKey, tuple[Port, int]]:
    placed = [port for port in ports if port.element.is_allocated]
    return {key: (port, row) for port in placed for row, key in enumerate(port.keys)}


def _is_generated(port: Port, producer: Stage) -> bool:
    value = port.element.system_value
    if value is Semantic.PrimitiveID:
        return producer not in _MAKE_PRIMITIVES
    return port.shader.stage is Stage.pixel and value in _RASTERIZER_MAKES


def _differences(
    boundary: Boundary, taken: Port, row: int, given: Port, given_row: int
) -> Iterator[tuple[str, str]]:
    """Each as what holds of the input, and what the producer does instead."""
    ours, theirs = taken.element, given.element
    # A mesh shader's outputs are linked by name, and a domain shader repeats its hull shader's.
    takes_all = not boundary.is_by_register or boundary.consumer.stage is Stage.domain
    fits = ours.columns == theirs.columns if takes_all else ours.columns <= theirs.columns
    if not fits or _scalar_name(taken) != _scalar_name(given):
        yield f"has the type {_type_name(taken)}", f"writes it as {_type_name(given)}"
    if boundary.is_by_register:
        shift = ours.start_column - theirs.start_column
        is_inside = 0 <= shift <= max(theirs.columns - ours.columns, 0)
        if ours.start_row + row != theirs.start_row + given_row or not is_inside:
            yield f"is in {_place(taken, row)}", f"writes it to {_place(given, given_row)}"


def _scalar_name(port: Port) -> str:
    names = _TYPE_NAMES if has_native_16bit(port.shader.module) else _MIN_PRECISION_NAMES
    return names.get(port.element.component, port.element.component.name)


def _type_name(port: Port) -> str:
    return _scalar_name(port) + (str(port.element.columns) if port.element.columns > 1 else "")


def _place(port: Port, row: int) -> str:
    element = port.element
    columns = "xyzw"[element.start_column :][: element.columns]
    return f"register {element.start_row + row}.{columns}"


def _spelled(port: Port, row: int) -> str:
    element = port.element
    index = element.semantic_indices[row]
    is_alone = element.is_system_value and element.rows == 1 and index == 0
    return element.canonical_name + ("" if is_alone else str(index))


def _patch_faults(hull: Shader, domain: Shader) -> Iterator[Diagnostic]:
    made, taken = hull.entry.hull, domain.entry.domain
    if made.domain != taken.domain:
        message = f"the domain shader's domain is {taken.domain.name}"
        yield _error(domain, f"{message}, but that of {hull} is {made.domain.name}")
    # A shader without an OutputPatch states no count.
    if taken.input_points not in (0, made.output_points):
        message = f"the domain shader takes {taken.input_points} control points"
        yield _error(domain, f"{message}, but {hull} makes {made.output_points}")


def _primitive_faults(hull: Shader, geometry: Shader) -> Iterator[Diagnostic]:
    made, state = _TESSELLATED[hull.entry.hull.primitive], geometry.entry.geometry
    if state.primitive != made:
        is_patch = state.primitive not in list(InputPrimitive)
        taken = f"{state.input_vertices}-point patch" if is_patch else state.primitive.name
        message = f"the geometry shader's input primitive is {taken}"
        yield _error(geometry, f"{message}, but {hull} has the tessellator make {made.name}s")


def _payload_faults(amplification: Shader | None, mesh: Shader) -> Iterator[Diagnostic]:
    taken = mesh.entry.mesh.payload_bytes
    message = "the mesh shader takes " + (f"a payload of {taken} bytes" if taken else "no payload")
    if amplification is None:
        if taken:
            yield diagnose("warning", mesh.module, f"{message}, but no amplification shader runs")
    elif (sent := amplification.entry.amplification.payload_bytes) != taken:
        yield _error(mesh, f"{message}, but {amplification} sends {sent} bytes")


def _root_signature_warnings(shaders: list[Shader]) -> Iterator[Diagnostic]:
    """The program may pass a root signature of its own, which then counts instead."""
    stated = [(each, found) for each in shaders if (found := root_signature_of(each.module))]
    for shader, signature in stated[1:]:
        if signature != stated[0][1]:
            yield diagnose(
                "warning",
                shader.module,
                f"the {shader.stage.name} shader's root signature differs from that of "
                f"{stated[0][0]}, so the pipeline cannot take its root signature from them",
            )


def _error(place: Port | Shader, message: str) -> Diagnostic:
    if isinstance(place, Shader):
        return diagnose("error", place.module, message)
    return diagnose("error", place.element.node, message, place.shader.module)
