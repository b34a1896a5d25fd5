"""Plans the signatures that are left on both sides of a boundary, and their registers."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.packing import COLUMN_COUNT, packed_signatures
from dxpass.dxil.model.signatures import SignatureElement, Signatures, row_count
from dxpass.dxil.operations.signature_access import STORES, Access
from dxpass.ir.diagnostics import DxpassError
from dxpass.link.stages.sequence import Boundary, Port, RowKey, Shader


class Piece(NamedTuple):
    """Some rows and columns of an old element, and the `element` that they become."""

    port: Port
    rows: range
    columns: tuple[int, ...]
    element: SignatureElement

    @property
    def keys(self) -> list[RowKey]:
        return self.port.keys[self.rows.start : self.rows.stop]


# The pieces that carry the same values, on both sides. They stay, go and move together.
Link = list[Piece]


def plan_boundary(
    boundary: Boundary, accesses: dict[Port, list[Access]], kept: Collection[Port]
) -> list[Piece] | None:
    """The pieces that stay, or None if all do. Ports in `kept` stay whole."""
    ports = [*boundary.outputs, *boundary.inputs]
    pieces = [piece for port in ports for piece in _pieces(port, accesses[port], port in kept)]
    unplaced = [piece for piece in pieces if not piece.element.is_allocated]
    links = []
    for link in _links(piece for piece in pieces if piece.element.is_allocated):
        live = {
            column + _origin(piece, boundary)
            for piece in link
            for column in _live_columns(piece, accesses[piece.port], piece.port in kept)
        }
        if narrowed := _narrowed(link, sorted(live), boundary):
            links.append(narrowed)
    if _scalars([*unplaced, *[piece for link in links for piece in link]]) == _scalars(pieces):
        return None
    if boundary.is_by_register:
        return unplaced + _packed(links, boundary.consumer, boundary.input_signature)
    sides: dict[tuple[Shader, int], list[Link]] = {}
    for piece in [piece for link in links for piece in link]:
        sides.setdefault(piece.port[:2], []).append([piece])
    return unplaced + [piece for side, own in sides.items() for piece in _packed(own, *side)]


def _pieces(port: Port, accesses: list[Access], is_kept: bool) -> list[Piece]:
    """An array or a matrix falls into rows, unless the code chooses a row as it runs."""
    element, columns = port.element, tuple(range(port.element.columns))
    if is_kept or any(access.row is None for access in accesses):
        return [Piece(port, range(element.rows), columns, element)]
    return [
        Piece(
            port,
            range(row, row + 1),
            columns,
            element._replace(rows=1, semantic_indices=(index,), start_row=element.start_row + row),
        )
        for row, index in enumerate(element.semantic_indices)
    ]


def _links(pieces: Iterable[Piece]) -> list[Link]:
    """One side may declare as an array what the other declares row by row."""
    links: list[Link] = []
    for piece in pieces:
        keys = set(piece.keys)
        met = [link for link in links if any(keys.intersection(each.keys) for each in link)]
        if not met:
            links.append([piece])
            continue
        met[0] += [*[each for link in met[1:] for each in link], piece]
        links = [link for link in links if all(link is not other for other in met[1:])]
    return links


def _live_columns(piece: Piece, accesses: list[Access], is_kept: bool) -> Iterable[int]:
    if is_kept:
        return piece.columns
    reads = [access for access in accesses if access.op not in STORES]
    return [read.column for read in reads if read.row is None or read.row in piece.rows]


def _origin(piece: Piece, boundary: Boundary) -> int:
    """Adding this to one of the piece's columns gives a number that both sides agree on."""
    return piece.element.start_column if boundary.is_by_register else 0


def _narrowed(link: Link, live: list[int], boundary: Boundary) -> Link:
    """The pieces with only the live columns, which close up within their old places."""
    narrowed = []
    for piece in link:
        origin = _origin(piece, boundary)
        if columns := tuple(column for column in piece.columns if column + origin in live):
            start = live[0] + live.index(columns[0] + origin) + piece.element.start_column - origin
            element = piece.element._replace(columns=len(columns), start_column=start)
            narrowed.append(piece._replace(columns=columns, element=element))
    return narrowed


def _scalars(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.rows) * len(piece.columns) for piece in pieces)


def _packed(links: list[Link], shader: Shader, signature: int) -> list[Piece]:
    """Pack each link as one element of this signature. The old places stay if they are better."""
    blocks = [_block(link) for link in links]
    modules = {piece.port.shader.module for link in links for piece in link}
    try:
        placed = packed_signatures(
            shader.module,
            shader.stage,
            Signatures(*[tuple(blocks) if at == signature else () for at in range(3)]),
            min_precision=not any(map(has_native_16bit, modules)),
            optimized=True,
        )[signature]
    except DxpassError:
        placed = None
    if placed is None or row_count(placed) > row_count(blocks):
        return [piece for link in links for piece in link]
    moved = []
    for link, old, new in zip(links, blocks, placed):
        for piece in link:
            element = piece.element._replace(
                start_row=piece.element.start_row + new.start_row - old.start_row,
                start_column=piece.element.start_column + new.start_column - old.start_column,
            )
            if new.columns < COLUMN_COUNT:
                # A register has one mode, and only the reader's mode has any effect.
                element = element._replace(interpolation=new.interpolation)
            moved.append(piece._replace(element=element))
    return moved


def _block(link: Link) -> SignatureElement:
    """An element that covers all the pieces. It is the reader's if there is a reader."""
    elements = [piece.element for piece in link]
    reader = link[-1].port.shader
    modes = {piece.element.interpolation for piece in link if piece.port.shader == reader}
    top, left = min(x.start_row for x in elements), min(x.start_column for x in elements)
    width = max(x.start_column + x.columns for x in elements) - left
    if len(modes) > 1:
        left, width = 0, COLUMN_COUNT
    height = row_count(elements) - top
    return elements[-1]._replace(start_row=top, start_column=left, rows=height, columns=width)
