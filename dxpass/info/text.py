"""A shader's summary, laid out for a terminal."""

import json
from collections.abc import Iterable, Iterator, Sequence

from dxpass.dxil.enums import ResourceClass
from dxpass.info.plain import Data
from dxpass.ir.text.spelling import printable

_CAUSES_SHOWN = 3
_SIGNATURES = {"inputs": "Inputs", "outputs": "Outputs", "patch_constants": "Patch constants"}
_MESH_SIGNATURES = {"outputs": "Vertex outputs", "patch_constants": "Primitive outputs"}
_TRAITS = ("counter", "comparison", "globally_coherent", "reorder_coherent", "rasterizer_ordered")
_REGISTER_LETTERS = {each.name.lower(): each.letter for each in ResourceClass}


def summary_lines(summary: Data) -> Iterator[str]:
    return map(printable, _lines(summary))


def _lines(summary: Data) -> Iterator[str]:
    yield from _heading(summary)
    for entry in summary["entry_points"]:
        yield from ("", f"Entry point {entry['name']} ({entry['stage']})", *_entry(entry))
    if exported := [each for each in summary["functions"] if each["stage"] == "library"]:
        rows = [(x["name"], x["lowest_shader_model"], ", ".join(x["features"])) for x in exported]
        yield from ("", "Functions", *table([("Name", "Lowest model", "Features"), *rows]))
    if summary["resources"]:
        titles = ("Name", "Register", "Count", "Kind", "Element")
        yield from ("", "Resources", *table([titles, *map(_resource, summary["resources"])]))
    for buffer in summary["constant_buffers"]:
        yield from ("", f"Constant buffer {_label(buffer)}")
        if buffer["offsets_inferred"]:
            yield "  No reflection: these offsets follow the packing rules and miss any packoffset"
        yield from _member_table(buffer)
    for buffer in summary["structured_buffers"]:
        if buffer["members"]:
            yield from ("", f"Structured buffer {_label(buffer)} of {buffer['type']['name']}")
            yield from _member_table(buffer)
    if summary["root_signature"]:
        yield from ("", "Root signature", *_root_signature(summary["root_signature"]))
    for subobject in summary["subobjects"]:
        yield from ("", f"Subobject {subobject['name']} ({subobject['kind']})")
        yield from _root_signature(subobject.get("root_signature"))
        yield from _fields(subobject, "name", "kind", "root_signature")
    yield from ("", "Required features" if summary["features"] else "No optional features needed")
    for feature in summary["features"]:
        yield from _feature(feature)


def _heading(summary: Data) -> Iterator[str]:
    lowest = summary["lowest_shader_model"]
    if lowest and lowest != summary["shader_model"]:
        lowest += f" (legalize with -shader-model={lowest})"
    facts = {
        "Stage:": summary["stage"],
        "Shader model:": summary["shader_model"],
        "Lowest model:": lowest,
        "Validator:": summary["validator_version"],
        "Flags:": f"0x{summary['flags']:08x}",
        "Parts:": ", ".join(f"{part['name']} ({part['size']})" for part in summary["parts"]),
        "Hash:": summary["hash"],
        "PDB:": summary["pdb_name"],
        "Sources:": ", ".join(summary["sources"]),
    }
    return (f"{title:15}{fact}" for title, fact in facts.items() if fact)


def _label(buffer: Data) -> str:
    return f"{buffer['name']} ({buffer['register']})" if buffer["name"] else str(buffer["register"])


def _member_table(buffer: Data) -> list[str]:
    return table([("Offset", "Size", "Member", ""), *_members(buffer["members"], "")])


def _root_signature(signature: Data | None) -> list[str]:
    return [f"  {line}" for line in signature["text"].split("\n")] if signature else []


def _fields(data: Data, *left_out: str) -> Iterator[str]:
    for key, value in data.items():
        if key not in left_out and value is not False and value not in (None, "", []):
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            yield f"  {key.replace('_', ' ').capitalize()}: {shown}"


def table(rows: Sequence[Sequence[object]]) -> list[str]:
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
    yield from _fields(entry["state"])
    for key, title in (_MESH_SIGNATURES if entry["stage"] == "mesh" else _SIGNATURES).items():
        if entry[key]:
            yield from table([(title, "Type", "Register", ""), *map(_element, entry[key])])


def _element(element: Data) -> tuple[str, ...]:
    first, count = element["first_component"], element["components"]
    register = "-" if first is None else f"{element['register']}.{'xyzw'[first : first + count]}"
    indices = ",".join(map(str, element["indices"]))
    remarks = ", ".join(filter(None, [element["interpolation"], "unused" * (not element["used"])]))
    return f"{element['name']}{indices}", f"{count} x {element['type']}", register, remarks


def _resource(resource: Data) -> tuple[object, ...]:
    register = f"{_REGISTER_LETTERS[resource['class']]}{resource['register']}"
    register += f":space{resource['space']}" if resource["space"] else ""
    traits = [trait.replace("_", " ") for trait in _TRAITS if resource[trait]]
    return (
        resource["name"] or "-",
        "unbound" if resource["register"] is None else register,
        resource["count"] or "unbounded",
        resource["kind"],
        ", ".join(filter(None, [resource["element"], *traits])),
    )


def _members(members: Iterable[Data], indent: str) -> Iterator[tuple[object, ...]]:
    for member in members:
        remark = "" if member.get("used", True) else "unused"
        yield member["offset"], member["size"], indent + member["declaration"], remark
        yield from _members(member["members"], indent + "  ")


def _feature(feature: Data) -> Iterator[str]:
    caveat = "" if feature["declared"] else " (only in native vectors, so not in the flags)"
    yield f"  {feature['name']}: {feature['description']}{caveat}"
    for cause in feature["causes"][:_CAUSES_SHOWN]:
        place = cause["source"] or (cause["line"] and f"line {cause['line']}")
        yield f"    {place}: {cause['text']}" if place else f"    {cause['text']}"
    if len(feature["causes"]) > _CAUSES_SHOWN:
        yield f"    and {len(feature['causes']) - _CAUSES_SHOWN} more; --json lists them"
