"""Reads YAML into nodes that know their line and key, so that errors can name both."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

import yaml

from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location, suggestion
from dxpass.ir.limits import MAX_NESTING

_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "on", "y"], True),
    **dict.fromkeys(["false", "no", "off", "n"], False),
}
_STRAY_CHARACTERS = {
    r"^ *(\t)": "indent with spaces, not tabs",
    r"(\xa0)": "this is a no-break space; use a plain one",
    r"^(```)": "remove the Markdown fence",
}


class Source:
    def __init__(self, text: str, origin: str) -> None:
        self.text, self.origin = text, origin

    def location(self, line: int, column: int) -> Location:
        """Both count from 0."""
        excerpt = "".join(self.text.split("\n")[line : line + 1])
        return Location(self.origin, line + 1, column + 1, None, excerpt)

    def error(self, line: int, column: int, message: str) -> DxpassError:
        return DxpassError([Diagnostic("error", message, self.location(line, column))])


class Node:
    """`content` is a scalar's text, or the children, which in a mapping are key, value, key..."""

    __slots__ = ("column", "content", "is_mapping", "key", "line", "source")

    def __init__(
        self, source: Source, event: yaml.Event, key: str, content: str | list[Node]
    ) -> None:
        mark = event.start_mark
        self.line, self.column = (mark.line, mark.column) if mark else (0, 0)
        self.source, self.key, self.content = source, key, content
        self.is_mapping = isinstance(event, yaml.MappingStartEvent)

    @property
    def location(self) -> Location:
        return self.source.location(self.line, self.column)

    def error(self, message: str) -> DxpassError:
        text = f"{self.key}: {message}" if self.key else message
        return self.source.error(self.line, self.column, text)

    def text(self) -> str:
        if not isinstance(self.content, str):
            raise self.error("expected a single value")
        return self.content

    def items(self) -> list[Node]:
        if self.content == "":
            return []
        if isinstance(self.content, str) or self.is_mapping:
            raise self.error("expected a list")
        return self.content

    def fields(self, required: str, optional: str = "") -> dict[str, Node]:
        """A mapping's values by key. The arguments are keys with spaces between."""
        if isinstance(self.content, str) or not self.is_mapping:
            raise self.error(f"expected keys such as '{(required or optional).split()[0]}'")
        found, known = {}, f"{required} {optional}".split()
        for key, value in zip(self.content[::2], self.content[1::2]):
            if key.text() not in known:
                raise key.error(f"unknown key '{key.text()}'{_offer(key.text(), known)}")
            if key.text() in found:
                raise key.error(f"the key '{key.text()}' is given twice")
            found[key.text()] = value
        for name in required.split():
            if name not in found:
                raise self.error(f"the key '{name}' is missing")
        return found

    def name(self, choices: Collection[str]) -> str:
        """Something that the file itself defines, such as a buffer."""
        if self.text() not in choices:
            raise self.error(f"there is no '{self.text()}'{_offer(self.text(), choices)}")
        return self.text()

    def new_name(self, taken: Collection[str]) -> str:
        if self.text() in taken:
            raise self.error(f"'{self.text()}' is defined twice")
        return self.text()

    def word(self, choices: Collection[str]) -> str:
        """One of the format's own words, in any case, as `choices` spells it."""
        if not self.text():
            raise self.error(f"the value is missing{_offer('', choices)}")
        by_lower_case = {choice.lower(): choice for choice in choices}
        return by_lower_case.get(self.text().lower()) or self.name(choices)

    def boolean(self) -> bool:
        if self.text().lower() not in _BOOLEANS:
            raise self.error(f"'{self.text()}' is not true or false")
        return _BOOLEANS[self.text().lower()]

    def integer(self, least: int = 0, most: int = 0xFFFFFFFF) -> int:
        """As in C, a leading 0 means octal."""
        text = self.text()
        digits = text.lstrip("-")
        try:
            value = int(text, 8 if digits.startswith("0") and digits.isdecimal() else 0)
        except ValueError:
            raise self.error(f"'{text}' is not an integer") from None
        if not least <= value <= most:
            raise self.error(f"{text} is not from {least} to {most}")
        return value

    def number(self) -> float:
        """As C's `strtod` reads it."""
        text = self.text()
        try:
            return float.fromhex(text) if "x" in text.lower() else float(text)
        except (ValueError, OverflowError):
            raise self.error(f"'{text}' is not a number") from None


def listed(fields: dict[str, Node], key: str) -> list[Node]:
    """The items of a list that may be left out."""
    return fields[key].items() if key in fields else []


def _offer(word: str, choices: Iterable[str]) -> str:
    known = list(choices)
    for choice in known:
        if choice.lower() == word.lower():
            return f"; did you mean '{choice}'?"
    return suggestion(word, known) or f"; the choices are: {', '.join(known) or 'none'}"


def read_yaml(text: str, origin: str) -> Node:
    """The first document. What follows it is not read."""
    source = Source(text, origin)
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    # LLVM's reader passes over empty entries in a list, and published tests have some.
    text = re.sub(r",(?=\s*,)", " ", text)
    try:
        return _compose(source, yaml.parse(text.encode("utf-8", "replace"), loader))
    except yaml.MarkedYAMLError as cause:
        line, column = (mark.line, mark.column) if (mark := cause.problem_mark) else (0, 0)
        raise _syntax_error(source, line, column, str(cause.problem)) from cause
    except yaml.YAMLError as cause:
        raise source.error(0, 0, "this is not YAML: it holds control characters") from cause


def _syntax_error(source: Source, line: int, column: int, problem: str) -> DxpassError:
    """The parser may notice a line late, and cannot name a cause that is hard to see."""
    lines = source.text.split("\n")
    for number in (line, line - 1):
        text = "".join(lines[number : number + 1]).partition("#")[0]
        for pattern, cause in _STRAY_CHARACTERS.items():
            if found := re.search(pattern, text):
                return source.error(number, found.start(1), f"this is not YAML: {cause}")
    return source.error(line, column, f"this is not YAML: {problem}")


def _compose(source: Source, events: Iterable[yaml.Event]) -> Node:
    open_nodes: list[tuple[Node, list[Node]]] = []
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            finished, _ = open_nodes.pop()
            if not open_nodes:
                return finished
        elif isinstance(event, yaml.NodeEvent):
            parent, siblings = open_nodes[-1] if open_nodes else (None, [])
            key = parent.key if parent else ""
            if parent and parent.is_mapping and len(siblings) % 2:
                key = siblings[-1].text()
            children: list[Node] = []
            node = Node(source, event, key, getattr(event, "value", children))
            siblings.append(node)
            if isinstance(event, yaml.AliasEvent):
                raise node.error("a pipeline file cannot use aliases")
            if isinstance(event, yaml.CollectionStartEvent):
                open_nodes.append((node, children))
            if len(open_nodes) > MAX_NESTING:
                raise node.error(f"this nests deeper than the limit of {MAX_NESTING}")
    raise source.error(0, 0, "expected a pipeline, with keys such as 'Shaders'")
