"""A container's parts, against the module in it."""

from __future__ import annotations

from collections import Counter
from itertools import zip_longest

from dxpass.dxil.binary import Layout, Part
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.container_state import parts_as_read
from dxpass.dxil.operations.families import PATCH_STAGES
from dxpass.formats.container.envelope import PROGRAM, encode_version
from dxpass.formats.container.identity import SHADER_HASH
from dxpass.formats.container.parts.derived_parts import derived_parts
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.layout import align_up
from dxpass.ir.module import Module
from dxpass.validate.rule import Faults, on_module
from dxpass.validate.rules.pipeline_state_rules import REBUILD
from dxpass.validate.shader import Shader

_ANYWHERE = ("SFI0", "DXIL", "ILDB", "ILDN", "HASH", "STAT", "RDEF", "PRIV")
_IN_LIBRARIES = (*_ANYWHERE, "RDAT", "VERS")
_IN_SHADERS = (*_ANYWHERE, "ISG1", "OSG1", "PSG1", "PSV0", "RTS0")
_COMPILER_VERSION = Layout("the compiler's version", "major:H minor:H flags commits text_size")


@on_module
def parts_belong_there(module: Module, shader: Shader) -> Faults:
    allowed = _IN_LIBRARIES if shader.target.is_library else _IN_SHADERS
    for name, count in Counter(part.name for part in parts_as_read(module)).items():
        if count > 1:
            yield "Container.PartRepeated", f"part {name} comes {count} times; keep one"
        if name not in allowed:
            yield "Container.PartInvalid", f"{shader.target.profile} has no part {name}; remove it"


@on_module
def fixed_parts_have_their_form(module: Module, shader: Shader) -> Faults:
    wanted = encode_version(shader.target.stage, shader.target.model)
    for part in parts_as_read(module):
        if part.name in ("DXIL", "ILDB") and (part.read(PROGRAM)["version"] ^ wanted) & 0xFF:
            message = f"the header of part {part.name} does not say {shader.target.profile}"
            yield "Sm.ProgramVersion", f"{message}; {REBUILD}"
        elif (part.name == "HASH" and len(part.data) != SHADER_HASH.size) or (
            part.name == "VERS" and not _is_compiler_version(part)
        ):
            yield "Container.PartInvalid", f"part {part.name} is malformed; remove it"


def _is_compiler_version(part: Part) -> bool:
    """One or two strings follow the header, each ended by a zero, then padding."""
    if len(part.data) < _COMPILER_VERSION.size:
        return False
    size, rest = part.read(_COMPILER_VERSION)["text_size"], part.data[_COMPILER_VERSION.size :]
    ends_in_zeros = not any(rest[max(size - 1, 0) :])
    return len(rest) == align_up(size, 4) and ends_in_zeros and rest[:size].count(0) <= 2


@on_module
def derived_parts_match(module: Module, shader: Shader) -> Faults:
    if not parts_as_read(module):
        return
    found_parts = {part.name: part for part in parts_as_read(module)}
    try:
        expected = derived_parts(module)
    except DxpassError as malformed:
        yield "Container.PartMatches", malformed.diagnostics[0].message
        return
    for name, data in expected.items():
        part = found_parts.get(name)
        if part is None:
            if name != "SFI0" or not shader.target.is_library:
                yield "Container.PartMissing", f"the container lacks part {name}; {REBUILD}"
        elif part.data != data and name != "PSV0":
            pairs = enumerate(zip_longest(part.data, data))
            at = next(at for at, (found, wanted) in pairs if found != wanted)
            message = f"part {name} differs from what the module implies, from byte {at}"
            yield "Container.PartMatches", f"{message}; {REBUILD}"
    if found_parts.get("PSG1") and shader.target.stage not in (*PATCH_STAGES, Stage.library):
        yield "Container.PartMatches", "this stage has no patch constants; remove part PSG1"
