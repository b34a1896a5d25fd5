"""`!dx.viewIdState`: which outputs depend on each input, and which on SV_ViewID.

Scalars are numbered by their packed place: four times the register, plus the column.
"""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.records import ENTRY_POINTS, Record
from dxpass.dxil.model.stage_state import STREAM_COUNT
from dxpass.ir.constants import ConstantAggregate, const_aggregate, i32, int_value
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Module
from dxpass.ir.types import I32, array_type

VIEW_ID_STATE = "dx.viewIdState"
_WORD_BITS = 32


class DependencyTable(NamedTuple):
    """What one group of outputs depends on. A mask has a bit for each of its `scalars`.

    `from_inputs` has a mask for each input scalar, and `from_patch_constants` one for each of a
    domain shader's patch constants.
    """

    scalars: int
    from_view_id: int = 0
    from_inputs: tuple[int, ...] = ()
    from_patch_constants: tuple[int, ...] = ()


class Dependencies(NamedTuple):
    """A table for the outputs of each stream, then one for patch constants or primitives."""

    input_scalars: int
    tables: tuple[DependencyTable, ...]


def table_count(stage: Stage) -> int:
    return {Stage.geometry: STREAM_COUNT, Stage.hull: 2, Stage.mesh: 2}.get(stage, 1)


def stored_words(module: Module) -> list[int]:
    record = Record.named(module, VIEW_ID_STATE, 1)
    array = record.field(0) if record else None
    words = array.elements if isinstance(array, ConstantAggregate) else ()
    return [int_value(word) or 0 for word in words]


def stored_dependencies(module: Module, entry: EntryPoint) -> Dependencies:
    """As the module states them. Where the words run out, the tables end early."""
    words = iter(stored_words(module))
    inputs, tables = next(words, 0), []
    for _ in range(table_count(entry.stage)):
        scalars = next(words, 0)
        view = _masks(words, 1, scalars) if entry.flags & Flag.ViewID else ()
        table = DependencyTable(scalars, sum(view), _masks(words, inputs, scalars))
        if entry.stage is Stage.domain:
            table = table._replace(from_patch_constants=_masks(words, next(words, 0), scalars))
        tables.append(table)
    return Dependencies(inputs, tuple(tables))


def encoded(dependencies: Dependencies, entry: EntryPoint) -> list[int]:
    """The words of the metadata; none if all are 0. The entry's flags decide their layout."""
    words = [dependencies.input_scalars]
    for scalars, from_view_id, from_inputs, from_patch_constants in dependencies.tables:
        view = [from_view_id] if entry.flags & Flag.ViewID else []
        words += [scalars, *mask_words([*view, *from_inputs], scalars)]
        if entry.stage is Stage.domain:
            words += [len(from_patch_constants), *mask_words(from_patch_constants, scalars)]
    return words if any(words) else []


def store_words(module: Module, words: list[int]) -> None:
    if words == stored_words(module):
        return
    is_new = VIEW_ID_STATE not in module.named_metadata
    array = const_aggregate(array_type(I32, len(words)), map(i32, words))
    module.set_metadata(VIEW_ID_STATE, [MDNode([array])] if words else None)
    if is_new:
        # DXC lists the entry points after it.
        entries = module.named_metadata[ENTRY_POINTS]
        module.set_metadata(ENTRY_POINTS, None)
        module.set_metadata(ENTRY_POINTS, entries)


def words_per_mask(scalars: int) -> int:
    return -(-scalars // _WORD_BITS)


def mask_words(masks: Iterable[int], scalars: int) -> Iterator[int]:
    for mask in masks:
        for at in range(words_per_mask(scalars)):
            yield mask >> _WORD_BITS * at & 0xFFFFFFFF


def _masks(words: Iterator[int], count: int, scalars: int) -> tuple[int, ...]:
    size = words_per_mask(scalars)
    if size == 0:
        return ()
    taken = list(islice(words, min(count * size, 1 << 30)))
    data = b"".join([word.to_bytes(8, "little")[:4] for word in taken])
    starts = range(0, len(data), 4 * size)
    return tuple([int.from_bytes(data[at : at + 4 * size], "little") for at in starts])
