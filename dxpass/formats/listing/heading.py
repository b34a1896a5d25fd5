"""The text of a container's module, with comments as in DXC's listing."""

from collections.abc import Iterable, Iterator, Sequence

from dxpass.dxil.enums import ResourceKind, Semantic, Stage
from dxpass.dxil.flags import features_of
from dxpass.dxil.layout.cbuffer import LayoutReader, Member
from dxpass.dxil.model.container_state import container_of, is_root_signature_only
from dxpass.dxil.model.entry_points import entry_points, stored_flags
from dxpass.dxil.model.reflection import named_resources, type_annotations
from dxpass.dxil.model.root_signature.printer import versioned_text
from dxpass.dxil.model.root_signature.storage import root_signature_of
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import op_of
from dxpass.formats.listing.binding_table import BINDINGS_TITLE, COLUMN_TITLES, binding_row
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Module
from dxpass.ir.text.printer import module_text
from dxpass.ir.text.spelling import printable

_INTERPOLATIONS = (
    *("", "nointerpolation", "linear", "centroid", "noperspective", "centroid noperspective"),
    *("sample", "sample noperspective"),
)
_OFFSET_COLUMN = 50


def listing_text(module: Module) -> str:
    """A file that holds only a root signature is listed in HLSL's root signature language."""
    if is_root_signature_only(module) and (signature := root_signature_of(module)):
        return versioned_text(signature) + "\n"
    lines: list[str] = []
    for section in (_features, _signatures, _buffers, _bindings):
        try:
            lines += list(section(module))
        except DxpassError as error:
            # The text is how a user finds what is wrong with a module, so it must still print.
            lines += [f"Left out of this listing: {error.diagnostics[0].message}", ""]
    heading = "".join([f"; {printable(line)}".rstrip() + "\n" for line in lines])
    return heading + module_text(module, _operation_comment) + container_of(module).describe(module)


def _operation_comment(inst: Instruction) -> str:
    op = op_of(inst)
    return f"{op.name}({','.join(op.positions)})" if op else ""


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [[printable(str(cell)) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    lines = [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    ]
    return [title, "", *lines, ""]


def _features(module: Module) -> list[str]:
    names = [f"      {info.description}" for info in features_of(stored_flags(module))]
    # The shader-flags pass leaves a comment that lists them too.
    if not names or module.comments:
        return []
    return ["Note: shader requires additional functionality:", *names, ""]


def _signatures(module: Module) -> Iterator[str]:
    header = ("Name", "Index", "Mask", "Register", "SysValue", "Format", "Used", "InterpMode")
    for entry in entry_points(module):
        third = "Primitive" if entry.stage is Stage.mesh else "Patch Constant"
        owner = f" of {entry.name}" if target_of(module).is_library else ""
        for title, elements in zip(("Input", "Output", third), entry.signatures):
            if elements:
                rows = [row for element in elements for row in _element_rows(element)]
                yield from _table(f"{title} signature{owner}:", header, rows)


def _element_rows(element: SignatureElement) -> Iterator[Sequence[object]]:
    def letters(mask: int) -> str:
        mask <<= max(element.start_column, 0)
        return "".join([letter if mask >> at & 1 else " " for at, letter in enumerate("xyzw")])

    for row, index in enumerate(element.semantic_indices):
        yield (
            f"m{element.stream}:{element.name}" if element.stream else element.name,
            index,
            letters((1 << min(element.columns, 4)) - 1),
            element.start_row + row if element.start_row >= 0 else "N/A",
            "NONE" if element.semantic is Semantic.Arbitrary else element.semantic.name,
            element.component.name.lower(),
            letters(element.usage_mask),
            dict(enumerate(_INTERPOLATIONS)).get(element.interpolation, "invalid"),
        )


def _buffers(module: Module) -> Iterator[str]:
    resources = named_resources(module)
    buffers = [r for r in resources if r.kind in (ResourceKind.CBuffer, ResourceKind.TBuffer)]
    if buffers:
        layouts = LayoutReader(module, type_annotations(module))
        yield from ["Buffer Definitions:", ""]
        for buffer in buffers:
            yield f"{buffer.kind.name.lower()} {buffer.name or buffer.register} {{"
            if type := buffer.element_type:
                if not layouts.states_offsets(type):
                    yield "  // No reflection: these offsets assume that there was no packoffset."
                yield from _member_lines(layouts.members(type), 0, "  ", set())
            yield from ["}", ""]


def _member_lines(
    members: Iterable[Member], base: int, indent: str, shown: set[int]
) -> Iterator[str]:
    """A struct's members are listed where it first occurs."""
    for member in members:
        offset = base + member.offset
        yield f"{indent}{member.declaration};".ljust(_OFFSET_COLUMN) + f" ; Offset: {offset:4}"
        if id(member.members) not in shown:
            shown.add(id(member.members))
            yield from _member_lines(member.members, offset, indent + "    ", shown)


def _bindings(module: Module) -> list[str]:
    rows = [binding_row(resource) for resource in named_resources(module)]
    return _table(BINDINGS_TITLE, COLUMN_TITLES, rows) if rows else []
