"""Compares the size of what `legalize` makes from clang's IR with DXC's code for the same source.

Each folder under KERNELS, by default `tools/kernels`, holds a `dxc.dxil` and some `clang*.ll`.
"""

from __future__ import annotations

import statistics
from pathlib import Path

import click

import dxpass
from dxpass.dxil.model.target import set_shader_model, target_of


def instruction_count(module: dxpass.Module) -> int:
    """Debug intrinsics are not code."""
    return sum(
        not inst.intrinsic.startswith("llvm.dbg.")
        for function in module.definitions()
        for inst in function.instructions()
    )


@click.command(help=__doc__)
@click.argument(
    "kernels",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=Path(__file__).with_name("kernels"),
)
@click.option("--limit", default=1.25, show_default=True, help="Fail above this geometric mean.")
@click.option("--same-model", is_flag=True, help="Legalize for DXC's shader model, not clang's.")
def main(kernels: Path, limit: float, same_model: bool) -> None:
    legalize = dxpass.PassManager("legalize")
    ratios, failed = [], 0
    for path in sorted(kernels.glob("*/clang*.ll")):
        name = path.relative_to(kernels).as_posix()
        try:
            module, reference = dxpass.load(path), dxpass.load(path.with_name("dxc.dxil"))
            if same_model:
                set_shader_model(module, target_of(reference).model)
            legalize.run(module)
        except dxpass.DxpassError as error:
            click.echo(f"{name}: {error}", err=True)
            failed += 1
            continue
        ours, theirs = instruction_count(module), instruction_count(reference)
        ratios.append(ours / theirs)
        click.echo(f"{name:48} {ours:6} {theirs:6} {ratios[-1]:6.2f}")
    if not ratios:
        raise click.ClickException(f"nothing to measure in {kernels}")
    mean = statistics.geometric_mean(ratios)
    click.echo(f"geometric mean {mean:.3f} over {len(ratios)} files; largest {max(ratios):.2f}")
    if failed or mean > limit:
        raise click.ClickException(f"{failed} files failed" if failed else f"that is above {limit}")


if __name__ == "__main__":
    main()
