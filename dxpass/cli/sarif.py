"""Writes diagnostics as a SARIF 2.1.0 log, which CI systems show beside the source."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

from dxpass import __version__
from dxpass.cli.streams import write_output
from dxpass.ir.diagnostics import Diagnostic, Location, own_line, without_repeats
from dxpass.ir.text.spelling import printable
from dxpass.validate.lint import RULES

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_Object = dict[str, object]


def write_sarif(path: str, diagnostics: Iterable[Diagnostic]) -> None:
    """What breaks a rule is a result. Other errors mean that a shader was not fully analysed."""
    found = without_repeats(diagnostics)
    failures = [each for each in found if each.severity == "error" and not each.code]
    results = [each for each in found if each.severity != "error" or each.code]
    rules = [
        {"id": code, **({"shortDescription": _text(RULES[code].summary)} if code in RULES else {})}
        for code in sorted({each.code for each in results if each.code})
    ]
    invocation = {
        "executionSuccessful": not failures,
        "toolExecutionNotifications": list(map(_notification, failures)),
    }
    run = {
        "tool": {"driver": {"name": "dxpass", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": list(map(_result, results)),
    }
    log = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    write_output(path, f"{json.dumps(log, indent=2)}\n".encode())


def _notification(diagnostic: Diagnostic) -> _Object:
    level = diagnostic.severity if diagnostic.severity in ("error", "warning") else "note"
    message = _text("\n".join(map(printable, [diagnostic.message, *diagnostic.notes])))
    place = _physical(diagnostic)
    return {"level": level, "message": message, "locations": [place] if place else []}


def _result(diagnostic: Diagnostic) -> _Object:
    related = [
        {"id": number, "message": _text(printable(note.message)), **_physical(note)}
        for number, note in enumerate(diagnostic.related)
    ]
    rule = {"ruleId": diagnostic.code} if diagnostic.code else {}
    return {**rule, **_notification(diagnostic), "relatedLocations": related}


def _text(text: str) -> _Object:
    """In a message, braces would mark a placeholder, and `](` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _physical(diagnostic: Diagnostic) -> _Object:
    place = diagnostic.location
    if diagnostic.source and place[:2] != own_line(diagnostic.source)[:2]:
        place = own_line(diagnostic.source)
    if not place.file:
        return {}
    found: _Object = {"artifactLocation": {"uri": _uri(place.file)}}
    if region := _region(place):
        found["region"] = region
    return {"physicalLocation": found}


def _region(place: Location) -> dict[str, int]:
    if place.offset is not None:
        return {"byteOffset": place.offset}
    column = {"startColumn": place.column} if place.column else {}
    return {"startLine": place.line, **column} if place.line else {}


def _uri(file: str) -> str:
    """A shader's debug info may have been made on another system, so either kind of path counts."""
    for path in (Path(file), PureWindowsPath(file)):
        if path.is_absolute():
            return path.as_uri()
    return quote(PureWindowsPath(file).as_posix(), errors="surrogateescape")
