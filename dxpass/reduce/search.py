"""Delta debugging: try each reduction on ever shorter runs of its targets."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dxpass.formats.codec import decode, encode
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.module import Module
from dxpass.ir.verifier import verify
from dxpass.pipeline.manager import PassManager
from dxpass.reduce import blocks, instructions, metadata, symbols
from dxpass.reduce.reduction import Reduction

# Those that can remove the most at once come first.
_CODE = (
    *(metadata.DEBUG_INFO, symbols.ENTRY_POINTS, symbols.FUNCTIONS, blocks.UNREACHABLE),
    *(instructions.INSTRUCTIONS, blocks.SHORTEST_WAYS, blocks.JUMPS, blocks.RETURNS),
    *(blocks.FIRST_WAYS, blocks.LAST_WAYS, blocks.CASES, instructions.CHAINS),
    *(symbols.RESOURCES, symbols.INITIALIZERS, symbols.GLOBALS),
)
# These wait until the others are stuck, since those need the tables and the handles intact.
_REST = (
    *(metadata.ATTACHMENTS, metadata.REFLECTION, metadata.ROOT_SIGNATURE),
    *(instructions.HANDLES, metadata.NAMED),
)


class Candidate(NamedTuple):
    """A module, and the file that the test sees for it."""

    module: Module
    data: bytes


class Reducer:
    """`judge` takes up to `width` files, and says for each whether it is still interesting.

    The result does not depend on `width`: of a group, the first that is interesting wins.
    `on_improved` hears of each new best, and of the reduction that found it.
    """

    def __init__(
        self,
        start: Candidate,
        filetype: str,
        judge: Callable[[Sequence[bytes]], Sequence[bool]],
        on_improved: Callable[[Candidate, str], object],
        *,
        width: int = 1,
        keep_valid: bool = False,
    ) -> None:
        self.best = start
        self._filetype = filetype
        self._judge = judge
        self._on_improved = on_improved
        self._width = width
        self._keep_valid = keep_valid
        # Every file that has been the best or has failed. None is worth trying again.
        self._settled = {_digest(start.data)}

    def run(self) -> None:
        """Reduce until no single target of any reduction can go."""
        while self._round(_CODE) or self._round(_REST):
            pass

    def _round(self, reductions: Sequence[Reduction]) -> bool:
        """Every reduction has its coarse cuts before any has its fine ones.

        Fine cuts take a test for each target, so the module should be small by then.
        """
        before, parts = self.best, 1
        while True:
            longest = 0
            for reduction in reductions:
                size = math.ceil(self._count(reduction) / parts)
                self._sweep(reduction, size)
                longest = max(longest, size)
            if longest <= 1:
                break
            parts *= 2
        return self.best is not before

    def _count(self, reduction: Reduction) -> int:
        try:
            return len(reduction.targets(self.best.module))
        except DxpassError:
            # The tables that it reads are malformed or gone.
            return 0

    def _sweep(self, reduction: Reduction, size: int) -> None:
        """From the end backwards, so that users go before what they use, and indices hold."""
        end = self._count(reduction)
        while end:
            group: list[tuple[int, Candidate]] = []
            while end and len(group) < self._width:
                start = max(0, end - size)
                if candidate := self._candidate(reduction, slice(start, end)):
                    group.append((start, candidate))
                end = start
            verdicts = self._judge([candidate.data for _, candidate in group])
            for (start, candidate), is_interesting in zip(group, verdicts):
                self._settled.add(_digest(candidate.data))
                if is_interesting:
                    self.best = candidate
                    self._on_improved(candidate, reduction.name)
                    end = min(start, self._count(reduction))
                    break

    def _candidate(self, reduction: Reduction, run: slice) -> Candidate | None:
        """None if the change leaves nothing new that is sound and can be written and read."""
        module = self.best.module.clone()
        version = module.version
        try:
            reduction.apply(module, reduction.targets(module)[run])
            if module.version == version:
                return None
            verify(module)
            if self._keep_valid:
                _tidy(module)
            data = encode(module, self._filetype)
            if self._keep_valid:
                # The file is what must be valid, with the parts that the writer derives.
                check_valid(decode(data, module.origin, lambda warning: None))
        except DxpassError:
            return None
        is_new = data.strip() and _digest(data) not in self._settled
        return Candidate(module, data) if is_new else None


def _tidy(module: Module) -> None:
    """Less code needs fewer declarations and flags, and the validator allows no extra ones."""
    symbols.delete_unused_globals(module)
    PassManager("update-flags").run(module)


def check_valid(module: Module) -> None:
    PassManager("validate").run(module)


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
