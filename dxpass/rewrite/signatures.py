"""Keeps what the metadata says about a shader's inputs and outputs in step with its code."""

from dxpass.analysis.io_dependencies import io_dependencies
from dxpass.analysis.signature_usage import with_usage_masks
from dxpass.core.context import Context
from dxpass.dxil.enums import Stage
from dxpass.dxil.model.dependencies import encoded, store_words, stored_words
from dxpass.dxil.model.entry_edits import set_signatures
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.signatures import Signatures
from dxpass.dxil.model.target import Version, target_of
from dxpass.ir.module import Module

# The validators that first knew each record. Older ones reject it.
_FIRST_WITH_TABLES, _FIRST_WITH_USAGE = (1, 1), (1, 5)


def update_signatures(module: Module, cx: Context) -> None:
    """Recompute the signatures' usage masks and the dependency tables from the code, as DXC does.

    Call it after an edit of a graphics shader's signatures, or of the code that uses them. It
    leaves libraries alone: DXC fills in their masks only when it links them.
    """
    if entry := _graphics_entry(module):
        words = _wanted_words(module, entry, cx)
        set_signatures(module, entry, _wanted_signatures(module, entry))
        store_words(module, words)


def signatures_understate_the_code(module: Module, cx: Context) -> bool:
    """Whether the stored masks or tables miss something, or have a form that does not fit.

    One that claims too much is safe, so legal DXIL from another compiler need not change.
    """
    entry = _graphics_entry(module)
    if entry is None:
        return False
    knows_usage = _validator_knows(module, _FIRST_WITH_USAGE)
    for signature, wanted in zip(entry.signatures, _wanted_signatures(module, entry)):
        for old, new in zip(signature, wanted):
            if new.usage_mask & ~old.usage_mask or new.dynamic_mask & ~old.dynamic_mask:
                return True
            if old.usage_mask and not knows_usage:
                return True
    stored, words = stored_words(module), _wanted_words(module, entry, cx)
    return len(stored) != len(words) or any(new & ~old for old, new in zip(stored, words))


def _graphics_entry(module: Module) -> EntryPoint | None:
    if not module.typed_pointers or target_of(module).stage in (Stage.compute, Stage.library):
        return None
    return next(iter(entry_points(module)), None)


def _validator_knows(module: Module, first: Version) -> bool:
    return not (0, 0) < target_of(module).validator < first


def _wanted_signatures(module: Module, entry: EntryPoint) -> Signatures:
    used = with_usage_masks(entry)
    if _validator_knows(module, _FIRST_WITH_USAGE):
        return used
    return Signatures(*[tuple(x._replace(usage_mask=0) for x in signature) for signature in used])


def _wanted_words(module: Module, entry: EntryPoint, cx: Context) -> list[int]:
    if not _validator_knows(module, _FIRST_WITH_TABLES):
        return []
    dependencies = cx.get(io_dependencies, module)
    return encoded(dependencies, entry) if dependencies else []
