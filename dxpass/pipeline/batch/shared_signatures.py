"""Notices when a batch gives different root signatures to shaders that shared one."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.dxil.model.root_signature.storage import all_root_signatures
from dxpass.ir.diagnostics import Diagnostic, DxpassError, Location
from dxpass.ir.module import Module
from dxpass.pipeline.manager import Observer

# A serialized root signature before the passes and after them.
Change = tuple[bytes, bytes]


class SignatureWatch(Observer):
    """Records in a worker what the passes do to one shader's root signatures."""

    def __init__(self) -> None:
        self.changes: tuple[Change, ...] = ()
        self._before: dict[str, bytes] = {}

    def start(self, cx: Context) -> None:
        self._before = _signatures(cx.module)

    def finish(self, cx: Context) -> None:
        after = _signatures(cx.module) if self._before else {}
        self.changes = tuple((old, after[key]) for key, old in self._before.items() if key in after)


def _signatures(module: Module) -> dict[str, bytes]:
    try:
        return {stored.label: bytes(stored.signature) for stored in all_root_signatures(module)}
    except DxpassError:
        # A malformed signature is for the passes and the validator to report.
        return {}


class SharedSignatures:
    """Compares each shader's changes with those of the shaders before it."""

    def __init__(self) -> None:
        self._first_to_give: dict[bytes, dict[bytes, str]] = {}

    def splits(self, path: str, changes: tuple[Change, ...]) -> list[Diagnostic]:
        """A warning if this shader is the first with a new version of a shared signature."""
        rivals = []
        for old, new in changes:
            versions = self._first_to_give.setdefault(old, {})
            other = next(iter(versions.values()), None)
            is_new = new not in versions
            versions.setdefault(new, path)
            if is_new and other is not None:
                rivals.append(other)
        return [Diagnostic("warning", _message(rivals[0]), Location(path))] if rivals else []


def _message(other: str) -> str:
    return (
        f"this splits a shared root signature: it was the same as that of {other}, and now "
        "differs; make the same edit to both, with rebind by register, run or space"
    )
