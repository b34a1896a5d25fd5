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


def subprogram_of(node: MDNode) -> MDNode | None:
    """The subprogram that a location or variable is in."""
    return next((scope for scope in chain(node, "scope") if scope.kind == "DISubprogram"), None)


def _outermost_subprogram(location: MDNode) -> MDNode | None:
    return subprogram_of(list(chain(location, "inlinedAt"))[-1])


class Owners:
    """`functions` gives each subprogram's function.

    clang's entry points have no subprogram, although the code inlined into them has locations.
    """

    def __init__(self, functions: Iterable[Function]) -> None:
        self.functions: dict[MDNode, Function] = {}
        self._subprograms: dict[Function, MDNode] = {}
        for function in functions:
            attached = function.metadata.get("dbg")
            if attached is not None and attached.kind == "DISubprogram":
                self._claim(attached, function)

    def anchor(self, function: Function, locations: Iterable[MDNode]) -> dict[MDNode, MDNode]:
        """Each location that has a subprogram, made to count as inlined if that is another's."""
        found = {location: _outermost_subprogram(location) for location in locations}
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
    for link in list(chain(location, "inlinedAt"))[::-1]:
        if link not in moved:
            fields = {**fields_of(link), "inlinedAt": site}
            moved[link] = MDNode(fields.values(), link.kind, tuple(fields), link.distinct)
        site = moved[link]
    return site
