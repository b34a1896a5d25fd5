"""What a set of shaders needs, and which of them need it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from dxpass.info.plain import Data
from dxpass.info.text import table
from dxpass.ir.text.spelling import printable

# For each group of the summary, the headings under which one shader is listed.
_GROUPS: dict[str, Callable[[Data], Iterable[str | None]]] = {
    "stages": lambda shader: [shader["stage"]],
    "shader_models": lambda shader: [shader["shader_model"]],
    "lowest_shader_models": lambda shader: [shader["lowest_shader_model"]],
    "features": lambda shader: [feature["name"] for feature in shader["features"]],
}


def set_summary(shaders: Sequence[Data]) -> Data:
    """Each shader is its description with a `path`."""
    summary: Data = {}
    for group, headings in _GROUPS.items():
        paths = defaultdict(list)
        for shader in shaders:
            for heading in filter(None, headings(shader)):
                paths[heading].append(shader["path"])
        summary[group] = {heading: paths[heading] for heading in sorted(paths, key=_order)}
    sharing = defaultdict(list)
    for shader in shaders:
        if signature := shader["root_signature"]:
            sharing[signature["version"], signature["text"]].append(shader["path"])
    summary["root_signatures"] = [
        {"version": version, "text": text, "shaders": paths}
        for (version, text), paths in sharing.items()
    ]
    return summary


def _order(heading: str) -> tuple[int, str]:
    """Shader model 6.10 comes after 6.9."""
    return len(heading) if heading[0].isdigit() else 0, heading


def set_lines(shaders: Sequence[Data], summary: Data, failures: int) -> Iterator[str]:
    rows = [
        (
            shader["path"],
            shader["stage"],
            shader["shader_model"] or "-",
            shader["lowest_shader_model"] or "-",
            ", ".join(feature["name"] for feature in shader["features"]) or "-",
        )
        for shader in shaders
    ]
    yield from table([("Shader", "Stage", "Model", "Lowest", "Features"), *rows])
    yield ""
    unread = f", and {failures} that could not be read" if failures else ""
    yield f"Shaders:          {len(shaders)}{unread}"
    for title, group in (
        ("Stages:", "stages"),
        ("Shader models:", "shader_models"),
        ("Lowest models:", "lowest_shader_models"),
    ):
        counts = [f"{heading} ({len(paths)})" for heading, paths in summary[group].items()]
        yield f"{title:18}{', '.join(counts)}".rstrip()
    yield f"Root signatures:  {len(summary['root_signatures'])}"
    for feature, paths in summary["features"].items():
        yield from ("", f"{feature} ({len(paths)})", *[f"  {printable(path)}" for path in paths])
    if not summary["features"]:
        yield from ("", "No optional features needed")
