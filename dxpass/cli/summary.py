"""A description of a compiled shader in plain data, as `dxpass-info --json` prints it."""

import re
from collections.abc import Iterable
from typing import Any

from dxpass.analysis.flags.rules import Cause, cause_text
from dxpass.analysis.required_model import required_model
from dxpass.analysis.shader_flags import shader_flags
from dxpass.analysis.shader_reflection import reflection
from dxpass.core.context import Context
from dxpass.core.passes import analysis_pass
from dxpass.dxil.flags import FlagInfo, features_of
from dxpass.dxil.layout.cbuffer import Member
from dxpass.dxil.mangling import unmangled
from dxpass.dxil.model.container_state import parts_of
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.target import target_of, version_text
from dxpass.ir.diagnostics import source_position
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.printer import Printer

Data = dict[str, Any]


@analysis_pass
def summary(module: Module, cx: Context) -> Data:
    """Target, entry points, resources, layouts, parts and features, in JSON's types."""
    target = target_of(module)
    flags, reflected = cx.get(shader_flags, module), cx.get(reflection, module)
    printer = Printer(module)
    hidden = sum(flags.undeclarable)
    causes = flags.undeclarable | flags.causes
    return {
        "stage": target.stage.name,
        "shader_model": version_text(target.model),
        "validator_version": version_text(target.validator),
        "lowest_shader_model": version_text(cx.get(required_model, module).lowest),
        "flags": flags.mask,
        "entry_points": [_entry(each) for each in entry_points(module) if each.function],
        "resources": [_resource(each) for each in reflected.resources],
        "constant_buffers": [
            {
                "name": buffer.resource.name,
                "register": buffer.resource.register,
                "size": buffer.resource.byte_size,
                "offsets_inferred": buffer.offsets_are_inferred,
                "members": _members(buffer.members, 0),
            }
            for buffer in reflected.constant_buffers
        ],
        "parts": [{"name": part.name, "size": len(part.data)} for part in parts_of(module)],
        "features": [
            _feature(info, not hidden & info.mask, causes.get(info.mask, []), printer)
            for info in features_of(flags.mask | hidden)
        ],
    }


def _entry(entry: EntryPoint) -> Data:
    return {
        "name": unmangled(entry.name),
        "symbol": entry.name,
        "stage": entry.stage.name,
        "thread_group_size": list(entry.num_threads) or None,
        "wave_size": list(entry.wave_size) or None,
        **{
            name: [_element(element) for element in elements]
            for name, elements in entry.signatures._asdict().items()
        },
    }


def _element(element: SignatureElement) -> Data:
    return {
        "name": element.name,
        "indices": list(element.semantic_indices),
        "system_value": element.semantic.name if element.semantic else None,
        "type": element.component.name.lower(),
        "components": element.columns,
        "register": None if element.start_row < 0 else element.start_row,
        "first_component": None if element.start_column < 0 else element.start_column,
    }


def _resource(resource: Resource) -> Data:
    placed = resource.lower_bound != UNBOUNDED
    return {
        "name": resource.name,
        "class": resource.resource_class.name.lower(),
        "space": resource.space if placed else None,
        "register": resource.lower_bound if placed else None,
        "count": None if resource.size == UNBOUNDED else resource.size,
        "kind": resource.kind.name,
        "element": resource.element_text,
        "counter": resource.has_counter,
    }


def _members(members: Iterable[Member], base: int) -> list[Data]:
    return [
        {
            "name": member.name,
            "declaration": member.declaration,
            "offset": base + member.offset,
            "size": member.size,
            "members": _members(member.members, base + member.offset),
        }
        for member in members
    ]


def _feature(info: FlagInfo, declared: bool, causes: list[Cause], printer: Printer) -> Data:
    return {
        "name": info.key,
        "description": info.description,
        "declared": declared,
        "causes": [_cause(cause, printer) for cause in causes],
    }


def _cause(cause: Cause, printer: Printer) -> Data:
    inst = cause if isinstance(cause, Instruction) else None
    return {
        # The number of a debug location means nothing here, and `source` has its content.
        "text": re.sub(r", !dbg !\d+", "", cause_text(cause, printer)),
        "function": inst and unmangled(inst.function.name),
        "line": (inst and inst.line) or None,
        "source": (inst and source_position(inst)) or None,
    }
