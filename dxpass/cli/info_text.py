"""A shader's summary, laid out for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from dxpass.cli.summary import Data
from dxpass.dxil.enums import ResourceClass
from dxpass.ir.text.spelling import printable

_CAUSES_SHOWN = 3
_SIGNATURES = {"inputs": "Inputs", "outputs": "Outputs", "patch_constants": "Patch constants"}
_MESH_SIGNATURES = {"outputs": "Vertex outputs", "patch_constants": "Primitive outputs"}
_REGISTER_LETTERS = {each.name.lower(): each.letter for each in ResourceClass}


def summary_lines(summary: Data) -> Iterator[str]:
    return map(printable, _lines(summary))


def _lines(summary: Data) -> Iterator[str]:
    yield f"Stage:         {summary['stage']}"
    yield f"Shader model:  {summary['shader_model']}"
    lowest = summary["lowest_shader_model"]
    how = "" if lowest == summary["shader_model"] else f" (legalize with -shader-model={lowest})"
    yield f"Lowest model:  {lowest}{how}"
    yield f"Validator:     {summary['validator_version']}"
    yield f"Flags:         0x{summary['flags']:08x}"
    if summary["parts"]:
        yield "Parts:         " + ", ".join(f"{p['name']} ({p['size']})" for p in summary["parts"])
    for entry in summary["entry_points"]:
        yield from ("", f"Entry point {entry['name']} ({entry['stage']})", *_entry(entry))
    if summary["resources"]:
        titles = ("Name", "Register", "Count", "Kind", "Element")
        yield from ("", "Resources", *_table([titles, *map(_resource, summary["resources"])]))
    for buffer in summary["constant_buffers"]:
        label = f"{buffer['name']} ({buffer['register']})" if buffer["name"] else buffer["register"]
        yield from ("", f"Constant buffer {label}")
        if buffer["offsets_inferred"]:
            yield "  No reflection: these offsets follow the packing rules and miss any packoffset"
        yield from _table([("Offset", "Size", "Member"), *_members(buffer["members"], "")])
    yield from ("", "Required features" if summary["features"] else "No optional features needed")
    for feature in summary["features"]:
        yield from _feature(feature)


def _table(rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in cells]


def _entry(entry: Data) -> Iterator[str]:
    if entry["thread_group_size"]:
        yield f"  Thread group: {' x '.join(map(str, entry['thread_group_size']))}"
    if entry["wave_size"]:
        least, most, preferred = entry["wave_size"]
        sizes = f"{least} to {most}" if most else least
        yield f"  Wave size: {sizes}, best {preferred}" if preferred else f"  Wave size: {sizes}"
    for key, title in (_MESH_SIGNATURES if entry["stage"] == "mesh" else _SIGNATURES).items():
        if entry[key]:
            yield from _table([(title, "Type", "Register"), *map(_element, entry[key])])


def _element(element: Data) -> tuple[str, str, str]:
    first, count = element["first_component"], element["components"]
    register = "-" if first is None else f"{element['register']}.{'xyzw'[first : first + count]}"
    indices = ",".join(map(str, element["indices"]))
    return f"{element['name']}{indices}", f"{count} x {element['type']}", register


def _resource(resource: Data) -> tuple[object, ...]:
    register = f"{_REGISTER_LETTERS[resource['class']]}{resource['register']}"
    register += f":space{resource['space']}" if resource["space"] else ""
    return (
        resource["name"] or "-",
        "unbound" if resource["register"] is None else register,
        resource["count"] or "unbounded",
        resource["kind"],
        resource["element"] + ", counter" * resource["counter"],
    )


def _members(members: Iterable[Data], indent: str) -> Iterator[tuple[object, ...]]:
    for member in members:
        yield member["offset"], member["size"], indent + member["declaration"]
        yield from _members(member["members"], indent + "  ")


def _feature(feature: Data) -> Iterator[str]:
    caveat = "" if feature["declared"] else " (only in native vectors, so not in the flags)"
    yield f"  {feature['name']}: {feature['description']}{caveat}"
    for cause in feature["causes"][:_CAUSES_SHOWN]:
        place = cause["source"] or (cause["line"] and f"line {cause['line']}")
        yield f"    {place}: {cause['text']}" if place else f"    {cause['text']}"
    if len(feature["causes"]) > _CAUSES_SHOWN:
        yield f"    and {len(feature['causes']) - _CAUSES_SHOWN} more; --json lists them"
