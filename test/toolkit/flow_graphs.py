"""Functions with random control flow."""

from hypothesis import strategies as st

import dxpass


@st.composite
def graphs(draw, most=9):
    """Each block's successors, by number. Nothing leads to block 0."""
    count = draw(st.integers(2, most))
    targets = st.lists(st.integers(1, count - 1), max_size=3)
    return [draw(targets.filter(bool)), *[draw(targets) for _ in range(count - 1)]]


def function_of(graph):
    lines = ["define void @f(i32 %x) {"]
    for number, targets in enumerate(graph):
        cases = " ".join(f"i32 {n}, label %b{to}" for n, to in enumerate(targets[1:]))
        end = f"switch i32 %x, label %b{targets[0]} [{cases}]" if targets else "ret void"
        lines += [f"b{number}:", end]
    return dxpass.parse("\n".join([*lines, "}"])).functions["f"]


def reached(starts, avoiding=None):
    found, pending = set(), list(starts)
    while pending:
        block = pending.pop()
        if block not in found and block is not avoiding:
            found.add(block)
            pending += block.successors
    return found
