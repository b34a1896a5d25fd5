"""Measures `dxpass-diff --run` on folders of compiled shaders.

    python tools/measure_diff.py FOLDER... [--changes N] [--every K] [--passes PIPELINE] [-v]

It gives three figures: the share of shaders that run, the false alarms after a pipeline that keeps
their meaning, and the share of single changed operations that are noticed.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import dxpass
from dxpass.analysis.calls import reached_from
from dxpass.analysis.pointers import base_of
from dxpass.dxil.model.entry_points import entry_points, exported_functions
from dxpass.dxil.operations.calls import Op, op_of
from dxpass.dxil.operations.effects import has_side_effects
from dxpass.formats.codec import EXTENSIONS
from dxpass.ir.constants import ConstantFloat, ConstantInt, const_number, i32
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.opcodes import BINARY, COMPARES, INVERSE_PREDICATES
from dxpass.ir.values import Value

# Within a ring, each operation turns into the next.
OPCODE_RINGS = (
    "add sub mul",
    "fadd fsub fmul fdiv",
    "and or xor",
    "shl lshr",
    "udiv urem",
    "sdiv srem",
)
OP_RINGS = (
    "Sin Cos Tan Atan Asin Acos",
    "Hcos Hsin Htan",
    "Exp Log Sqrt Rsqrt",
    "FAbs Saturate",
    "Round_ne Round_ni Round_pi Round_z Frc",
    "FMax FMin",
    "IMax IMin",
    "UMax UMin",
    "IsNaN IsFinite IsInf",
    "Countbits FirstbitLo FirstbitHi",
    "Ubfe UMad",
    "DerivCoarseX DerivCoarseY",
    "DerivFineX DerivFineY",
    "Dot4AddI8Packed Dot4AddU8Packed",
)


def successors(rings: tuple[str, ...]) -> dict[str, str]:
    lists = [ring.split() for ring in rings]
    return {old: new for names in lists for old, new in zip(names, [*names[1:], names[0]])}


NEXT_OPCODE = successors(OPCODE_RINGS) | {"ashr": "shl", "frem": "fdiv"}
NEXT_OP = successors(OP_RINGS)
OPPOSITE_FLOAT_TESTS = successors(
    ("oeq une", "olt uge", "ole ugt", "ogt ule", "oge ult", "one ueq")
)


def changes(inst: Instruction) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each way to change the instruction: its kind, and a function that does it."""
    operands, op = inst.operands, op_of(inst)
    if inst.opcode in NEXT_OPCODE:
        flags = inst.flags if inst.opcode.startswith("f") else ()
        yield "opcode", lambda: inst.update(opcode=NEXT_OPCODE[inst.opcode], flags=flags)
    if inst.opcode in COMPARES:
        table = OPPOSITE_FLOAT_TESTS if inst.opcode == "fcmp" else INVERSE_PREDICATES
        if inst.predicate in table:
            yield "comparison", lambda: inst.update(predicate=table[inst.predicate])
    if op and op.name in NEXT_OP:
        yield "DXIL operation", lambda: inst.set_operand(0, i32(getattr(Op, NEXT_OP[op.name]).code))
    if inst.opcode == "select":
        yield "select", lambda: inst.set_operands((operands[0], operands[2], operands[1]))
    last = operands[-1] if inst.opcode in BINARY else None
    if isinstance(last, ConstantInt | ConstantFloat):
        number = last.value ^ 1 if isinstance(last, ConstantInt) else 1.5 * last.value + 0.25
        yield "constant", lambda: inst.set_operand(1, const_number(last.type, number))


def live_instructions(module: Module) -> list[Instruction]:
    """Those that a branch or an effect depends on, in the functions that can run."""
    entries = [*entry_points(module), *exported_functions(module)]
    functions = reached_from(
        [f for each in entries for f in each.functions], dxpass.Context(module)
    )
    code = [inst for function in functions for inst in function.instructions()]
    stores: dict[Value, list[Value]] = {}
    roots: list[Value] = []
    for inst in code:
        base = base_of(inst.operands[1]) if inst.opcode == "store" else None
        if isinstance(base, Instruction) or (isinstance(base, GlobalVariable) and base.is_internal):
            stores.setdefault(base, []).append(inst)
        elif has_side_effects(inst) or inst is inst.parent.last:
            roots.append(inst)

    def needs(value: Value) -> list[Value]:
        operands = value.operands if isinstance(value, Instruction) else ()
        return [*operands, *stores.get(base_of(value), ())]

    live = set(postorder(roots, needs))
    return [inst for inst in code if inst in live]


def changed_copies(module: Module, count: int, seed: str) -> Iterator[tuple[str, str, Module]]:
    """Copies that each have one change, chosen evenly among the live instructions."""
    chance = random.Random(seed)
    places = [at for at, inst in enumerate(live_instructions(module)) if any(changes(inst))]
    for at in chance.sample(places, min(count, len(places))):
        copy = module.clone()
        inst = live_instructions(copy)[at]
        before, (kind, change) = repr(inst), chance.choice([*changes(inst)])
        change()
        yield kind, f"{before} => {inst!r}", copy


def outcome(result: dxpass.RunComparison) -> str:
    verdicts = {entry.verdict for entry in result.entries}
    return next(x for x in ("differ", "failed", "silent", "agree", "empty") if x in verdicts)


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "none"


class Figures:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.passes = dxpass.PassManager(options.passes)
        self.outcomes: Counter[str] = Counter()
        self.made: Counter[str] = Counter()
        self.noticed: Counter[str] = Counter()
        self.blocks = self.reached = 0
        self.seconds: list[float] = []

    def add(self, path: Path) -> None:
        module = dxpass.load(path)
        after = module.clone()
        self.passes.run(after)
        start = time.process_time()
        try:
            result = dxpass.compare_runs(module, after)
        except dxpass.DxpassError:
            self.outcomes["no code"] += 1
            return
        self.seconds.append(time.process_time() - start)
        self.outcomes[found := outcome(result)] += 1
        if found == "differ" or (found not in ("agree", "empty") and self.options.verbose):
            entry = next(each for each in result.entries if each.verdict == found)
            print(f"{path}: {entry}", flush=True)
        if found == "empty":
            return
        self.blocks += sum(entry.blocks[0] for entry in result.entries)
        self.reached += sum(entry.reached[0] for entry in result.entries)
        if found != "failed":
            self._change(path, module)

    def _change(self, path: Path, module: Module) -> None:
        for kind, text, copy in changed_copies(module, self.options.changes, path.name):
            self.made[kind] += 1
            if dxpass.compare_runs(module, copy).differences:
                self.noticed[kind] += 1
            elif self.options.verbose:
                print(f"{path}: missed {text}", flush=True)

    def print(self) -> None:
        counts, seconds = self.outcomes, sorted(self.seconds)
        total = counts.total()
        print(f"shaders: {total}; " + ", ".join(f"{n} {name}" for name, n in counts.most_common()))
        print(f"ran: {share(total - counts['failed'] - counts['no code'], total)}")
        writers = total - counts["empty"] - counts["no code"]
        print(f"compared, of those that can write: {share(counts['agree'], writers)}")
        print(f"false alarms after {self.options.passes}: {counts['differ']}")
        print(f"blocks reached: {share(self.reached, self.blocks)}")
        print(f"changes noticed: {share(self.noticed.total(), self.made.total())}")
        for kind, made in self.made.most_common():
            print(f"  {kind}: {share(self.noticed[kind], made)}")
        if seconds:
            median, most = seconds[len(seconds) // 2], seconds[-1]
            print(f"processor time of a comparison: median {median:.2f} s, at most {most:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--changes", type=int, default=2, help="changes to try in each shader")
    parser.add_argument("--every", type=int, default=1, help="take only one shader in so many")
    parser.add_argument("--first", type=int, default=0, help="the number of the first to take")
    parser.add_argument("--passes", default="simplify")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each miss and failure")
    options = parser.parse_args()
    paths = [
        path
        for folder in options.folders
        for path in sorted(folder.rglob("*"))
        if EXTENSIONS.get(path.suffix) == "obj"
    ]
    figures = Figures(options)
    for path in paths[options.first :: options.every]:
        figures.add(path)
    figures.print()


if __name__ == "__main__":
    main()
