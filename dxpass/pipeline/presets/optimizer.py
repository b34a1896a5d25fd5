"""The passes of `default<O2>`.

Only flatten-branches can make a thread run more instructions, so it is kept from optimized code,
whose compiler has chosen its branches already.
"""

_PROMOTE = "when<locals>(promote-locals, when<changed>(simplify<no-speculate>))"
_TABLES = "when<locals>(constant-tables)"
_BRANCHES = "hoist-common, when<unoptimized>(flatten-branches)"
_VALUES = "forward-memory, propagate-constants, combine, fold-known-bits, reassociate"

# Unrolling makes indices constant, which frees arrays, whose values may bound further loops.
# thread-jumps removes the empty preheaders, so it comes after licm.
OPTIMIZE = f"""
    when<clang>(legalize), when<calls>(inline),
    when<locals>(promote-locals), simplify<no-speculate>, {_BRANCHES},
    when<loops>(loop-rotate, propagate-constants, loop-unroll<no-warnings>),
    {_PROMOTE}, {_TABLES}, {_VALUES}, {_PROMOTE},
    when<loops>(loop-unroll, when<changed>({_PROMOTE}, {_TABLES})),
    when<loops>(loop-deletion, licm<no-speculate>),
    {_BRANCHES}, thread-jumps, {_VALUES}, sink,
    drop-unused<resources>, when<dxil>(update-flags<optimized>)
"""
