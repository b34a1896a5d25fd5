"""Binds what a pipeline file describes, runs its shaders on it, and checks the results."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dxpass.dxil.enums import ResourceClass, Stage
from dxpass.dxil.model.root_signature.bindings import registers_of
from dxpass.dxil.model.root_signature.description import (
    APPEND,
    DescriptorRange,
    DescriptorTable,
    RootSignature,
)
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.execute.debug.trace import Recorder
from dxpass.execute.harness.buffers import Buffer
from dxpass.execute.harness.descriptors import Binding
from dxpass.execute.harness.draw_run import run_draw
from dxpass.execute.harness.pipeline_file import PipelineFile
from dxpass.execute.harness.results import differences
from dxpass.execute.harness.shaders import load_shaders
from dxpass.execute.options import Options
from dxpass.execute.resources.static_samplers import static_samplers
from dxpass.execute.resources.views import Bindable, Bindings, Slot, new_counter
from dxpass.execute.stages.alone import prepare_stage
from dxpass.execute.stages.compute import dispatch
from dxpass.execute.stages.rays.pipeline import dispatch_rays
from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.ir.module import Module


class PipelineRun(NamedTuple):
    """The buffers after a run. `mismatches` has an error for each of the `Results` that failed."""

    buffers: dict[str, Buffer]
    warnings: list[Diagnostic]
    mismatches: list[Diagnostic]

    def check(self) -> None:
        if self.mismatches:
            raise DxpassError(self.warnings + self.mismatches)


def run_file(
    modules: Module | Sequence[Module], file: PipelineFile, options: Options
) -> PipelineRun:
    """Run DXIL on copies of the file's buffers. There is a module for each of its `Shaders`."""
    shaders = load_shaders(file.shaders, [modules] if isinstance(modules, Module) else modules)
    binder = _Binder(file)
    # The stages of a draw share one root signature, which any of them may carry.
    signed = [shader for shader in shaders if root_signature_of(shader[0])]
    module, entry = (signed or shaders)[0]
    bindings = binder.bind(module)
    if file.ray_tracing:
        pipeline = file.ray_tracing.pipeline(shaders)
        warnings = dispatch_rays(pipeline, bindings, file.groups, options).warnings
    elif file.drawing:
        samplers = static_samplers(module)
        traced = _traced_stage(options, [entry.stage for _, entry in shaders])
        stages = [
            prepare_stage(
                module,
                entry,
                samplers | bindings,
                options if entry.stage is traced else options._replace(trace=None),
            )
            for module, entry in shaders
        ]
        run_draw(stages, file.drawing, file.groups, binder.buffers)
        warnings = [warning for stage in stages for warning in stage.runner.report().warnings]
    else:
        warnings = dispatch(module, bindings, file.groups, options, entry.name).warnings
    mismatches = []
    for name, rule, actual, expected, location in file.results:
        found, wanted = binder.buffers[actual], binder.buffers[expected]
        if any(buffer.size < buffer.data[0].nbytes for buffer in (found, wanted)) and rule.is_exact:
            found, wanted = found.as_bytes(), wanted.as_bytes()
        if lines := differences(found, wanted.data, rule):
            message = f"the result '{name}' failed: '{actual}' differs from '{expected}'"
            mismatches.append(Diagnostic("error", message, location, notes=tuple(lines)))
    return PipelineRun(binder.buffers, warnings, mismatches)


def _traced_stage(options: Options, stages: list[Stage]) -> Stage | None:
    """Unless the trace names one, it is the pixel shader, or else the first that the file lists."""
    if options.trace is None:
        return None
    named = Recorder(options.trace).stage
    return named if named is not None else Stage.pixel if Stage.pixel in stages else stages[0]


class _Binder:
    def __init__(self, file: PipelineFile) -> None:
        self._file = file
        self.buffers = {name: buffer.copy() for name, buffer in file.buffers.items()}

    def bind(self, module: Module) -> Bindings:
        bindings: Bindings = {}
        for binding in [binding for listed in self._file.sets for binding in listed]:
            assert binding.slot is not None
            for offset, member in enumerate(self._members(binding)):
                slot = binding.slot.after(offset)
                if bindings.setdefault(slot, member) is not member:
                    raise binding.node.error(f"{slot} is bound twice")
        if self._file.root_parameters:
            signature = root_signature_of(module)
            if signature is None:
                raise self._file.root_parameters[0][0].error(
                    "the shader has no root signature; DXC's listings leave it out, so run the "
                    "container"
                )
            bindings.update(self._by_signature(signature))
        return bindings

    def _members(self, binding: Binding) -> list[Bindable]:
        if binding.structures:
            return [*binding.structures]
        if binding.resource_class is ResourceClass.Sampler:
            return [self._file.samplers[binding.name]]
        buffer = self.buffers[binding.name]
        if binding.has_counter and not buffer.counters:
            buffer.counters.extend(new_counter() for _ in buffer.data)
        members: list[Bindable] = []
        for index in range(len(buffer.data)):
            view = buffer.view(index, texture=binding.is_texture)
            view.mapped_bytes = binding.mapped_bytes
            view.counter = buffer.counters[index] if binding.has_counter else None
            members.append(view)
        return members

    def _by_signature(self, signature: RootSignature) -> Iterator[tuple[Slot, Bindable]]:
        """The file's root parameters go to the signature's, in order."""
        for index, (node, given) in enumerate(self._file.root_parameters):
            if index >= len(signature.parameters):
                raise node.error(f"the shader's root signature has only {index} parameters")
            parameter = signature.parameters[index]
            wanted = (
                None
                if isinstance(parameter, DescriptorTable)
                else registers_of(parameter).resource_class
            )
            if wanted != (given.resource_class if isinstance(given, Binding) else None):
                kind = "a descriptor table" if wanted is None else f"a {wanted.name}"
                raise node.error(f"parameter {index} of the shader's root signature is {kind}")
            if isinstance(parameter, DescriptorTable) and isinstance(given, list):
                yield from self._table(parameter.ranges, given)
            elif not isinstance(parameter, DescriptorTable) and isinstance(given, Binding):
                slot = Slot(given.resource_class, parameter.space, parameter.register)
                yield slot, self._members(given)[0]

    def _table(
        self, ranges: tuple[DescriptorRange, ...], listed: list[Binding]
    ) -> Iterator[tuple[Slot, Bindable]]:
        table = [(item.resource_class, member) for item in listed for member in self._members(item)]
        end = 0
        for span in ranges:
            start = end if span.offset == APPEND else span.offset
            end = start + span.size
            for register, (resource_class, member) in enumerate(table[start:end], span.register):
                if resource_class == span.resource_class:
                    yield Slot(resource_class, span.space, register), member
