"""A container's parts, against the module in it."""

from __future__ import annotations

from collections import Counter

from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.records import Record
from dxpass.formats.container.binary import Layout, Part
from dxpass.formats.container.contents import container_of, is_as_read
from dxpass.formats.container.derived_parts import derived_parts
from dxpass.formats.container.envelope import PROGRAM, encode_version
from dxpass.formats.container.writer import SHADER_HASH
from dxpass.ir.constants import ConstantAggregate, int_value
from dxpass.ir.layout import align_up
from dxpass.ir.module import Module
from dxpass.validate.rule import Faults, on_module
from dxpass.validate.semantics import elements_of
from dxpass.validate.shader import Shader

_ANYWHERE = ("SFI0", "DXIL", "ILDB", "ILDN", "HASH", "STAT", "RDEF", "PRIV")
_IN_LIBRARIES = (*_ANYWHERE, "RDAT", "VERS")
_IN_SHADERS = (*_ANYWHERE, "ISG1", "OSG1", "PSG1", "PSV0", "RTS0")
_COMPILER_VERSION = Layout("the compiler's version", "major:H minor:H flags commits text_size")
_PATCH_STAGES = (Stage.hull, Stage.domain, Stage.mesh)
_OUTPUT_GROUPS = {Stage.geometry: 4, Stage.hull: 2, Stage.mesh: 2}
_REBUILD = "disassemble the container and write it again"


def _parts(module: Module) -> list[Part]:
    """None once a pass has changed the module: writing it then builds the parts afresh."""
    return container_of(module).parts if is_as_read(module) else []


@on_module
def parts_belong_there(module: Module, shader: Shader) -> Faults:
    allowed = _IN_LIBRARIES if shader.target.is_library else _IN_SHADERS
    for name, count in Counter(part.name for part in _parts(module)).items():
        if count > 1:
            yield "Container.PartRepeated", f"part {name} comes {count} times; keep one"
        if name not in allowed:
            yield "Container.PartInvalid", f"{shader.target.profile} has no part {name}; remove it"


@on_module
def fixed_parts_have_their_form(module: Module, shader: Shader) -> Faults:
    wanted = encode_version(shader.target.stage, shader.target.model)
    for part in _parts(module):
        if part.name in ("DXIL", "ILDB") and (part.read(PROGRAM)["version"] ^ wanted) & 0xFF:
            message = f"the header of part {part.name} does not say {shader.target.profile}"
            yield "Sm.ProgramVersion", f"{message}; {_REBUILD}"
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
    if not _parts(module):
        return
    container, expected = container_of(module), derived_parts(module)
    for name, data in expected.items():
        part = container.part(name)
        if part is None:
            yield "Container.PartMissing", f"the container lacks part {name}; {_REBUILD}"
        elif part.data != data:
            yield from _mismatch(part, data)
    if container.part("PSG1") and shader.target.stage not in (*_PATCH_STAGES, Stage.library):
        yield "Container.PartMatches", "this stage has no patch constants; remove part PSG1"


def _mismatch(part: Part, expected: bytes) -> Faults:
    common = min(len(part.data), len(expected))
    at = next((at for at in range(common) if part.data[at] != expected[at]), common)
    message = f"part {part.name} differs from what the module implies, from byte {at}; {_REBUILD}"
    if part.name == "PSV0":
        yield "Container.ContentMatches", "PSV0 describes another pipeline state than the module's"
    yield "Container.PartMatches", message


@on_module
def semantic_indices_fit_the_pipeline_state(module: Module, shader: Shader) -> Faults:
    """PSV0 takes one index for each row, from a table that the elements share."""
    if shader.target.is_library or shader.target.validator < (1, 1):
        return
    (entry,) = shader.entries.values()
    elements = [x for kind in range(len(entry.signatures)) for x in elements_of(entry, kind)]
    table: list[int] = []
    starts = []
    for element in elements:
        rows, indices = element.stated.rows, list(element.indices)
        runs = range(len(table) - rows + 1) if rows <= len(indices) else ()
        start = next((at for at in runs if table[at : at + rows] == indices[:rows]), len(table))
        table += indices * (start == len(table))
        starts.append(start)
    used = {at for x, start in zip(elements, starts) for at in range(start, start + x.stated.rows)}
    for element, start in zip(elements, starts):
        rows, count = element.stated.rows, len(element.indices)
        if rows != count:
            overruns = start + rows > len(table)
            name = "Container.ContentInvalid" if overruns else "Container.ContentMatches"
            message = f"'{element.name}' has {rows} rows but {count} semantic indices; match them"
            yield name, message, element.node
            yield "Container.PartMatches", "no valid PSV0 part can be built for these signatures"
            if not used.issuperset(range(len(table))):
                yield "Container.UnusedItemInTable", "PSV0 would hold indices that no row uses"


@on_module
def view_id_state_is_whole(module: Module, shader: Shader) -> Faults:
    """It has a count of input scalars, then for each group of outputs a count and its masks."""
    record, stage = Record.named(module, "dx.viewIdState", 1), shader.target.stage
    state = record.field(0) if record else None
    if record is None or not isinstance(state, ConstantAggregate) or stage is Stage.library:
        return
    words = [int_value(word) or 0 for word in state.elements]
    masks = words[0] + bool(shader.flags & Flag.ViewID)
    end = 1
    for _ in range(_OUTPUT_GROUPS.get(stage, 1)):
        outputs = words[end] if end < len(words) else 0
        end += 1 + masks * align_up(outputs, 32) // 32
    if end > len(words):
        message = f"its counts call for {end} words of !dx.viewIdState, not {len(words)}; fix them"
        yield "Container.ContentMatches", message, record.node
        yield "Container.PartMatches", "no valid PSV0 part can be built for this state"
