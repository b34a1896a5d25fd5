"""Ties each function to one subprogram, which all of its locations must lead back to."""

from collections.abc import Iterable, Iterator

from dxpass.ir.metadata import MDNode, MDOperand, MDWord
from dxpass.ir.module import Function


def debug_node(kind: str, distinct: bool = False, **fields: MDOperand) -> MDNode:
    return MDNode(fields.values(), kind, tuple(fields), distinct)


def fields_of(node: MDNode) -> dict[str, MDOperand]:
    return dict(zip(node.fields, node.operands))


def is_kind(item: object, *kinds: str) -> bool:
    return isinstance(item, MDNode) and item.kind in kinds


def chain(node: MDOperand, field: str) -> Iterator[MDNode]:
    """`node` and those that `field` leads to, each once."""
    seen = set()
    while isinstance(node, MDNode) and node not in seen:
        seen.add(node)
        yield node
        node = node.get(field)


class Scopes:
    """Follows chains of scopes and of inlined calls. They may be long, so each link counts once."""

    def __init__(self) -> None:
        self._subprograms: dict[MDNode, MDNode | None] = {}
        self._outermost: dict[MDNode, MDNode] = {}

    def subprogram_of(self, node: MDNode) -> MDNode | None:
        """The subprogram that a location or variable is in."""
        passed, found = [], None
        for scope in chain(node, "scope"):
            if scope.kind == "DISubprogram" or scope in self._subprograms:
                found = self._subprograms.get(scope, scope)
                break
            passed.append(scope)
        self._subprograms.update(dict.fromkeys(passed, found))
        return found

    def outermost_subprogram(self, location: MDNode) -> MDNode | None:
        passed = []
        for link in chain(location, "inlinedAt"):
            passed.append(link)
            if link in self._outermost:
                break
        found = self._outermost.get(passed[-1], passed[-1])
        self._outermost.update(dict.fromkeys(passed, found))
        return self.subprogram_of(found)


class Owners:
    """`functions` gives each subprogram's function.

    clang's entry points have no subprogram, although the code inlined into them has locations.
    """

    def __init__(self, functions: Iterable[Function], scopes: Scopes) -> None:
        self._scopes = scopes
        self.functions: dict[MDNode, Function] = {}
        self._subprograms: dict[Function, MDNode] = {}
        for function in functions:
            attached = function.metadata.get("dbg")
            if attached is not None and attached.kind == "DISubprogram":
                self._claim(attached, function)

    def anchor(self, function: Function, locations: Iterable[MDNode]) -> dict[MDNode, MDNode]:
        """Each location that has a subprogram, made to count as inlined if that is another's."""
        found = {location: self._scopes.outermost_subprogram(location) for location in locations}
        homes = {location: home for location, home in found.items() if home is not None}
        if not homes:
            return {}
        own = self._subprograms.get(function) or self._adopt(function, list(homes.values()))
        site = debug_node("DILocation", line=own.get("line") or 0, scope=own)
        moved: dict[MDNode, MDNode] = {}
        return {
            location: location if home is own else _inlined(location, site, moved)
            for location, home in homes.items()
        }

    def _claim(self, subprogram: MDNode, function: Function) -> None:
        if self.functions.setdefault(subprogram, function) is function:
            self._subprograms[function] = subprogram

    def _adopt(self, function: Function, homes: list[MDNode]) -> MDNode:
        """The source function of the same name, or else a made-up one."""
        free = (h for h in homes if h.get("name") == function.name and h not in self.functions)
        file = homes[-1].get("file")
        own = next(free, None) or debug_node(
            "DISubprogram",
            distinct=True,
            name=function.name,
            scope=file,
            file=file,
            type=debug_node("DISubroutineType", types=MDNode([None])),
            flags=MDWord("DIFlagArtificial"),
            spFlags=MDWord("DISPFlagDefinition"),
            unit=homes[-1].get("unit"),
        )
        self._claim(own, function)
        return own


def _inlined(location: MDNode, site: MDNode, moved: dict[MDNode, MDNode]) -> MDNode:
    links = []
    for link in chain(location, "inlinedAt"):
        links.append(link)
        if link in moved:
            break
    for link in reversed(links):
        if link not in moved:
            fields = {**fields_of(link), "inlinedAt": site}
            moved[link] = MDNode(fields.values(), link.kind, tuple(fields), link.distinct)
        site = moved[link]
    return site
