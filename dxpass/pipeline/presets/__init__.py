"""Pipelines that have a name of their own."""

from typing import NamedTuple

from dxpass.pipeline.presets.memory import LOWER_MEMORY
from dxpass.pipeline.presets.optimizer import OPTIMIZE


class Preset(NamedTuple):
    """`options` names those that it takes. They go where `pipeline` says `<{options}>`."""

    help: str
    pipeline: str
    options: tuple[str, ...] = ()

    def usage(self, name: str) -> str:
        return f"{name}<{';'.join(self.options)}>" if self.options else name


# Before shader model 6.7 a texel offset must be a constant, which may take unrolling its loop.
_FIX_OFFSETS = """
    when<variable-offsets>(
        when<locals>(promote-locals), simplify, loop-unroll<threshold=0;no-hints>,
        when<locals>(promote-locals, simplify)
    )
"""
_FROM_CLANG = f"""
    check-target, when<tokens>(lower-convergence), drop-hints,
    finalize-linkage, when<calls>(inline),
    {LOWER_MEMORY},
    when<signatures>(lower-signature-access), lower-intrinsics<emulate>,
    when<relabelled>(check-quads), split-vectors<no-lane-names>,
    legalize-instructions, legalize-integers,
    when<locals>(promote-locals), simplify, {_FIX_OFFSETS},
    legalize-instructions, when<loops>(legalize-loops),
    when<lifetimes>(legalize-lifetimes), when<root-signature>(embed-root-signature),
    emit-metadata, when<debug-info>(downgrade-debug-info), drop-unused, check-linkage,
    type-pointers, strip-modern, lower-resource-symbols, drop-unused,
    when<old-validator>(annotate-functions)
"""
# Legal DXIL must come back unchanged, so each repair waits for a sign that it is needed.
_FROM_DXIL = f"""
    {_FIX_OFFSETS}, retarget, when<relabelled>(check-quads),
    when<intrinsics>(drop-hints, lower-intrinsics<emulate>), scalarize-vectors,
    when<foreign-code>(legalize-instructions, legalize-integers),
    when<lifetimes>(legalize-lifetimes),
    when<changed>(simplify, legalize-instructions, drop-unused),
    when<loops>(legalize-loops), when<unused>(drop-unused), when<no-triple>(set-triple),
    when<old-validator>(annotate-functions)
"""

PRESETS: dict[str, Preset] = {
    "legalize": Preset(
        "All that it takes to give legal DXIL for the target. Legal DXIL comes back unchanged.",
        f"when<linalg>(check-linalg), when<dxil>({_FROM_DXIL}), when<modern>({_FROM_CLANG}), "
        "update-flags, require-valid",
    ),
    "default<O2>": Preset(
        "The optimizer. It legalizes clang's IR first, and leaves the flags and metadata current.",
        OPTIMIZE,
    ),
    "linalg-emulate": Preset(
        "Rewrite LinAlg and cooperative-vector operations to ordinary DXIL for shader model 6.6.",
        "lower-matrices<{options}>, when<word-views>(flatten-memory, merge-word-views), "
        "when<changed>(update-flags)",
        ("whole-bounds",),
    ),
    "scalarize-vectors": Preset(
        "Split the vectors that the target cannot keep: in buffer accesses, memory and values.",
        "legalize-buffer-ops, when<calls>(split-signatures), flatten-memory, split-vectors",
    ),
}
