"""Compares default<O2> with DXC's -O3, by instructions in the code and by instructions run.

UNOPTIMIZED and OPTIMIZED hold the same shaders under the same names, compiled with -Od and with
-O3. Give one folder twice to see what the optimizer does to optimized code.
"""

from __future__ import annotations

import statistics
from pathlib import Path

import click
from bench_code_size import instruction_count

import dxpass

# Generated inputs can make a loop very long. Such a run is not counted.
_STEPS = 20_000
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def executed_ratio(reference: dxpass.Module, ours: dxpass.Module, trials: int) -> float | None:
    """Over all threads and the same generated inputs. None if the executor cannot run them."""
    try:
        runs = [
            dxpass.compare_runs(reference, ours, trial=trial, step_limit=_STEPS)
            for trial in range(trials)
        ]
    except dxpass.DxpassError:
        return None
    counts = [entry.instructions for run in runs for entry in run.entries]
    theirs, own = (sum(pair[side] for pair in counts) for side in (0, 1))
    return own / theirs if theirs and own else None


@click.command(help=__doc__)
@click.argument("unoptimized", type=_FOLDER)
@click.argument("optimized", type=_FOLDER)
@click.option("--trials", default=2, show_default=True, help="How many inputs to run each on.")
@click.option("--list-above", default=1.25, show_default=True, help="Name the ratios above this.")
def main(unoptimized: Path, optimized: Path, trials: int, list_above: float) -> None:
    optimize = dxpass.PassManager("default<O2>,validate")
    ratios: dict[str, dict[str, float]] = {"static": {}, "executed": {}}
    for path in sorted(unoptimized.glob("*.dxil")):
        module, reference = dxpass.load(path), dxpass.load(optimized / path.name)
        optimize.run(module)
        if size := instruction_count(reference):
            ratios["static"][path.stem] = instruction_count(module) / size
        if ratio := executed_ratio(reference, module, trials):
            ratios["executed"][path.stem] = ratio
    if not ratios["static"]:
        raise click.ClickException(f"nothing to measure in {unoptimized}")
    for kind, found in ratios.items():
        if not found:
            continue
        mean, worst = statistics.geometric_mean(found.values()), max(found.values())
        click.echo(
            f"{kind}: geometric mean {mean:.3f} of {len(found)} shaders; largest {worst:.3f}"
        )
        for name, ratio in found.items():
            if ratio > list_above:
                click.echo(f"  {ratio:6.3f} {name}")


if __name__ == "__main__":
    main()
