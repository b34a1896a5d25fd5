"""Computes a module's shader flags, with the cause of each."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeAlias

from dxpass.analysis.flags.operations import CLAMPED_SAMPLES, CallRules, Facts
from dxpass.analysis.flags.types import Scan, scan_function
from dxpass.analysis.handles import HandleTracer
from dxpass.dxil.enums import Semantic, Stage
from dxpass.dxil.flags import FUNCTION_ONLY_FLAGS, OPTION_FLAGS, Flag
from dxpass.dxil.model.entry_points import (
    EntryPoint,
    entry_points,
    has_native_16bit,
    stored_flags,
    stored_flags_or_none,
)
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.target import NEWEST_MODEL, Target, Version, module_flag, target_of
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.families import COMPONENTS_OF_16_BITS
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Function, Module

if TYPE_CHECKING:
    from dxpass.ir.text.printer import Printer

# A string says which compiler option it was.
Cause: TypeAlias = Instruction | Resource | SignatureElement | str
Causes: TypeAlias = Iterator[tuple[int, Cause]]

_GEOMETRY_PIPELINE = (Stage.vertex, Stage.hull, Stage.domain, Stage.geometry)
_MESH_PIPELINE = (Stage.mesh, Stage.amplification)
_ARRAY_INDICES = (Semantic.ViewportArrayIndex, Semantic.RenderTargetArrayIndex)
_INPUT_FLAGS = {Semantic.ShadingRate: Flag.ShadingRate, Semantic.Barycentrics: Flag.Barycentrics}
_PIXEL_OUTPUT_FLAGS = {
    Semantic.StencilRef: Flag.StencilRef,
    Semantic.InnerCoverage: Flag.InnerCoverage,
}
# Older validators do not know these, and reject a module that sets them.
_FIRST_VALIDATOR: dict[int, Version] = {FUNCTION_ONLY_FLAGS: (1, 8), Flag.SamplerFeedback: (1, 9)}
_SMALL_UAV_COUNT = 8
# DXC counts these for the module but for no function.
_MODULE_ONLY = (
    Flag.EarlyDepthStencil
    | Flag.Raytracing_1_1
    | Flag.ROVs
    | Flag.Max64UAVs
    | Flag.UAVsAtEveryStage
    | Flag.RawAndStructuredBuffers
)


class ShaderFlags:
    """`mask` is what the module stores, and `causes` has each of its bits with what set it.

    `of_function` is the module-wide flags plus a function's own and its callees'. `own` is DXC's
    view of a function alone. `undeclarable` has features used only inside native vectors.
    """

    def __init__(
        self,
        module: Module,
        handles: HandleTracer,
        scan: Callable[[Function], Scan] = scan_function,
    ) -> None:
        self._module = module
        self._facts = Facts(_target_for_flags(module), handles)
        self._rules = CallRules()
        self._entries = {entry.function: entry for entry in entry_points(module)}
        options = option_flags(module)
        self._allowed = self._allowed_flags(options)
        self.causes: dict[int, list[Cause]] = {}
        self.undeclarable: dict[int, list[Cause]] = {}
        self.own: dict[Function, int] = {}
        shared = self._record(self.causes, self._module_wide(options))
        self.mask = shared
        for function in module.definitions():
            found = self._scan(function, scan)
            own = self._record(self.causes, self._in_function(function, found))
            self.own[function] = own | shared & ~_MODULE_ONLY
            self._record(self.undeclarable, iter(found.hidden))
        self.of_function = self._with_callees(shared)
        for flags in self.of_function.values():
            self.mask |= flags & ~FUNCTION_ONLY_FLAGS
        if self.mask & Flag.DerivativesInMeshAndAmpShaders:
            self.causes.setdefault(
                Flag.DerivativesInMeshAndAmpShaders, self.causes.get(Flag.UsesDerivatives, [])
            )
        self.causes = {bit: self.causes[bit] for bit in sorted(self.causes) if self.mask & bit}
        self.undeclarable = {b: c for b, c in self.undeclarable.items() if not self.mask & b}

    def _allowed_flags(self, options: int) -> int:
        target = self._facts.target
        banned = sum(flag for flag, first in _FIRST_VALIDATOR.items() if target.validator < first)
        banned |= Flag.Barycentrics * ((1, 0) <= target.validator < (1, 6))
        no_aliasing = options & Flag.ResMayNotAlias and target.dxil_version >= (1, 7)
        return ~(banned if no_aliasing else banned | Flag.ResMayNotAlias)

    def _record(self, table: dict[int, list[Cause]], found: Causes) -> int:
        mask = 0
        for flags, cause in found:
            flags &= self._allowed
            mask |= flags
            while flags:
                table.setdefault(flags & -flags, []).append(cause)
                flags &= flags - 1
        return mask

    def _scan(self, function: Function, scan: Callable[[Function], Scan]) -> Scan:
        if self._module.typed_pointers:
            return scan(function)
        return scan_function(function, vectors_count=not self._facts.target.has_native_vectors)

    def _module_wide(self, options: int) -> Causes:
        target, resources = self._facts.target, self._facts.handles.resources
        yield options & ~Flag.ResMayNotAlias, "a compiler option"
        if target.is_library and (1, 5) <= target.validator < (1, 8):
            yield stored_flags(self._module) & Flag.Raytracing_1_1, "the mask that was stored"
        uavs = [resource for resource in resources if resource.is_uav]
        slots = sum(uav.size for uav in uavs) if target.validator >= (1, 6) else len(uavs)
        flags = Flag.Max64UAVs * (slots > _SMALL_UAV_COUNT)
        if target.validator >= (1, 8):
            flags |= Flag.UAVsAtEveryStage * (target.stage in _GEOMETRY_PIPELINE)
        else:
            flags |= Flag.UAVsAtEveryStage * (target.stage not in (Stage.compute, Stage.pixel))
            flags |= Flag.ResMayNotAlias
        for uav in uavs:
            multisampled = uav.kind.is_multisampled and target.validator < (1, 8)
            yield flags | Flag.ROVs * uav.rasterizer_ordered, uav
            yield Flag.WriteableMSAATextures * multisampled, uav
        for resource in resources:
            yield Flag.RawAndStructuredBuffers * resource.kind.is_raw_or_structured, resource

    def _in_function(self, function: Function, scan: Scan) -> Causes:
        facts = self._facts
        yield from scan.causes
        entry = self._entries.get(function)
        in_mesh = (
            entry is not None and entry.stage in _MESH_PIPELINE and not facts.target.is_library
        )
        last_sample: list[tuple[int, Cause]] = []
        for call in scan.calls:
            if op := op_of(call):
                flags = self._rules.flags(call, op, facts)
                if facts.target.validator < (1, 8) and op is not Op.TextureStoreSample:
                    # These validators go by the resource table, which has no heap handles.
                    flags &= ~Flag.WriteableMSAATextures
            elif call.intrinsic:
                from dxpass.analysis.flags.intrinsics import intrinsic_flags

                flags = intrinsic_flags(call, facts)
            else:
                continue
            if op in CLAMPED_SAMPLES:
                last_sample = [(flags & Flag.SampleCmpGradientOrBias, call)]
            if in_mesh and flags & Flag.UsesDerivatives:
                flags |= Flag.DerivativesInMeshAndAmpShaders
            if flags:
                yield flags & ~Flag.SampleCmpGradientOrBias, call
        yield from last_sample
        if entry is not None:
            yield from self._signature_flags(entry)

    def _signature_flags(self, entry: EntryPoint) -> Causes:
        stage, validator = entry.stage, self._facts.target.validator
        reads_index = stage is Stage.geometry or (
            stage in (Stage.hull, Stage.domain) and not (1, 0) <= validator < (1, 4)
        )
        writes_index = stage in (Stage.vertex, Stage.hull, Stage.domain)
        output_flags = _PIXEL_OUTPUT_FLAGS if stage is Stage.pixel else {}
        for elements, counts_index, table in (
            (entry.signatures.inputs, reads_index, _INPUT_FLAGS),
            (entry.signatures.outputs, writes_index, {Semantic.ShadingRate: Flag.ShadingRate}),
            (entry.signatures.outputs, False, output_flags),
        ):
            for element in elements:
                if counts_index and element.semantic in _ARRAY_INDICES:
                    yield Flag.ViewportAndRTArrayIndex, element
                yield table.get(element.semantic, 0), element
        if not self._module.typed_pointers:
            # LLVM counts an element that takes a register before any instruction moves it.
            for element in (*entry.signatures.inputs, *entry.signatures.outputs):
                if element.start_row >= 0 and element.component in COMPONENTS_OF_16_BITS:
                    yield Flag.LowPrecisionPresent, element

    def _with_callees(self, shared: int) -> dict[Function, int]:
        start = shared & ~Flag.RawAndStructuredBuffers
        flags = {function: start | own for function, own in self.own.items()}
        handles = self._facts.handles
        for resource in handles.resources:
            for handle in handles.handles(resource) if resource.kind.is_raw_or_structured else ():
                if isinstance(handle, Instruction) and handle.callee and not handle.callee.blocks:
                    flags[handle.function] |= Flag.RawAndStructuredBuffers
        return inherit_from_callees(flags, self._entries)


def _target_for_flags(module: Module) -> Target:
    """To DXC, validator 0.0 means the newest. To LLVM it is below every threshold."""
    target = target_of(module)
    unvalidated = module.typed_pointers and target.validator == (0, 0)
    return target._replace(validator=(1, NEWEST_MODEL[1])) if unvalidated else target


def inherit_from_callees(
    own: dict[Function, int], entries: dict[Function | None, EntryPoint]
) -> dict[Function, int]:
    """Add the flags of each function's callees to its own.

    A function is visited again only when its mask gains a bit, so this takes linear time even
    with recursion.
    """
    flags = dict(own)
    pending = list(flags)
    while pending:
        callee = pending.pop()
        for call in callee.calls():
            if flags[callee] & ~flags[call.function]:
                flags[call.function] |= flags[callee]
                pending.append(call.function)
    for function, entry in entries.items():
        if function in flags and entry.stage in _MESH_PIPELINE:
            assert function is not None
            if flags[function] & Flag.UsesDerivatives:
                flags[function] |= Flag.DerivativesInMeshAndAmpShaders
    return flags


def option_flags(module: Module) -> int:
    """The flags that record compiler options. ResMayNotAlias means that it may be set."""
    if module.typed_pointers:
        stated = stored_flags_or_none(module)
        # DXC takes a module that stores no mask at all for one with the default options.
        return Flag.ResMayNotAlias if stated is None else stated & OPTION_FLAGS
    entries = [entry.function for entry in entry_points(module) if entry.function]
    unoptimized = [function for function in entries if "optnone" in function.attributes.function]
    for function in entries if unoptimized else ():
        if "optnone" not in function.attributes.function:
            raise error_at(
                function,
                f"@{unoptimized[0].name} is optnone and @{function.name} is not, but one flag "
                "speaks for all entry points; mark them alike",
            )
    return (
        Flag.DisableOptimizations
        * bool(unoptimized or module_flag(module, "dx.disable_optimizations"))
        | Flag.AllResourcesBound * bool(module_flag(module, "dx.allresourcesbound"))
        | Flag.NativeLowPrecisionMode * has_native_16bit(module)
        | Flag.ResMayNotAlias * (not module_flag(module, "dx.resmayalias"))
    )


def function_flags(module: Module) -> dict[Function, int]:
    """DXC's mask for each function, as a library's runtime data stores it."""
    own = ShaderFlags(module, HandleTracer(module)).own
    if _target_for_flags(module).validator < (1, 8):
        return own
    return inherit_from_callees(own, {entry.function: entry for entry in entry_points(module)})


def cause_text(cause: Cause, printer: Printer) -> str:
    if isinstance(cause, Instruction):
        return " ".join(printer.instruction_text(cause).split("\n"))
    if isinstance(cause, Resource):
        return f"the resource {cause.label}"
    return cause if isinstance(cause, str) else f"the signature element {cause.name}"
