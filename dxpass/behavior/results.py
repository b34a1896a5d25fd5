"""What a comparison by running has found."""

from __future__ import annotations

from typing import Literal, NamedTuple

from dxpass.execute.debug.trace import Trace
from dxpass.ir.diagnostics import Diagnostic


class RunDifference(NamedTuple):
    """One number that two shaders left differently, or a fault of the second alone.

    `expected` is the first shader's value and `found` the second's, as text. `thread` names the
    thread that wrote it, and `ids` are what `trace=` takes to follow it. `others` counts
    the further numbers of that output that differ. `fault` is the error that stopped the second.
    """

    entry: str
    output: str
    thread: str
    ids: tuple[int, ...]
    expected: str
    found: str
    trial: int
    others: int = 0
    fault: Diagnostic | None = None

    def __str__(self) -> str:
        if self.fault:
            return f"A runs to its end, but B does not:\n{self.fault}"
        thread = f", in {self.thread}" if self.thread else ""
        more = f" (and {self.others} more of this output)" if self.others else ""
        return f"{self.output}{thread}: A gives {self.expected}, B gives {self.found}{more}"


class EntryComparison(NamedTuple):
    """The outcome for one entry point or exported function.

    `verdict` is `agree`, `differ`, `failed` if no trial could run, or `silent` if nothing was
    written. It is `empty` where neither shader has an instruction that could write.
    `reached` and `blocks` count the blocks of both shaders, and `trials` those that were compared.
    `instructions` counts each one that either shader ran in them, once for every thread.
    `traces` has the traced thread's values in each shader, if that was asked for.
    """

    name: str
    verdict: Literal["agree", "differ", "failed", "silent", "empty"]
    trials: int = 0
    reached: tuple[int, int] = (0, 0)
    blocks: tuple[int, int] = (0, 0)
    instructions: tuple[int, int] = (0, 0)
    differences: tuple[RunDifference, ...] = ()
    errors: tuple[Diagnostic, ...] = ()
    traces: tuple[Trace, ...] = ()

    def __str__(self) -> str:
        shares = [
            f"{reached} of {blocks} blocks of {side} ({reached / blocks:.0%})"
            for reached, blocks, side in zip(self.reached, self.blocks, "AB")
            if blocks
        ]
        count = f"{self.trials} trial{'s' * (self.trials != 1)}"
        reach = f"{count} reached {' and '.join(shares)}" if self.trials else ""
        head = {
            "agree": "the results agree",
            "differ": "the results differ",
            "failed": "not compared, because a shader could not run",
            "silent": "not compared, because nothing was written",
            "empty": "not compared, because there is no code that writes",
        }[self.verdict]
        lines = [f"{self.name}: {head}{'; ' * bool(reach)}{reach}"]
        return "\n".join([*lines, *map(str, self.differences), *map(str, self.errors)])


class RunComparison(NamedTuple):
    """What `compare_runs` found. It is true only if the shaders agree, and prints as a report.

    `notes` say which resources were paired although their registers differ.
    """

    entries: tuple[EntryComparison, ...]
    seed: int
    notes: tuple[str, ...] = ()

    @property
    def agrees(self) -> bool:
        """Whether both shaders ran, wrote something, and wrote the same."""
        verdicts = {entry.verdict for entry in self.entries}
        return verdicts - {"empty"} == {"agree"}

    @property
    def differences(self) -> list[RunDifference]:
        """Those of every entry point. There are none if the shaders agree, or could not run."""
        return [each for entry in self.entries for each in entry.differences]

    def __bool__(self) -> bool:
        return self.agrees

    def __str__(self) -> str:
        return "\n".join([*[f"note: {note}" for note in self.notes], *map(str, self.entries)])
