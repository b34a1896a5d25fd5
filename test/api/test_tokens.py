"""Cutting lines at their names, to reuse the phrases between, changes no token."""

from hypothesis import given, settings
from hypothesis import strategies as st

from dxpass.formats.text.tokens import line_tokens, tokenize

FRAGMENTS = [" %a", " %b.1", "%", " ", "\t", ",", ")", "(", '"', ";", ":", "-", "!", "c", "é"]
FRAGMENTS += ['target("dx.T",', " <4 x i32>", "uselistorder", " = add "]
LINES = st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(LINES, min_size=4, max_size=8))
def test_lines_give_the_tokens_that_each_gives_whole(lines):
    tokens, starts = tokenize(lines)
    by_line = [tokens[start:end] for start, end in zip(starts, [*starts[1:], len(tokens)])]
    assert by_line == [line_tokens(line) for line in lines]
