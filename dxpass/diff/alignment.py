"""Pairs the items of two sequences, in order."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence

Keys = Sequence[Hashable]
Pairs = list[tuple[int, int]]
# The table of one longest common subsequence has a bit for each pair of items.
_MOST_PAIRS = 1 << 28


def align(levels: Sequence[tuple[Keys, Keys]]) -> Pairs:
    """The indices of the items that belong together.

    Each level has a key for each item of either sequence, the most telling level first. As in
    patience diff, a key that is unique on both sides pins a pair down. A later level fills the gaps
    that the earlier ones left, and the last one pairs all that it can.
    """
    left_size, right_size = map(len, levels[0])
    pairs: Pairs = []
    for level, (left, right) in enumerate(levels, 1):
        for find in (_common_ends, _unique_pairs if level < len(levels) else _longest_common):
            found: Pairs = []
            for (a, b), (a_end, b_end) in zip(
                [(-1, -1), *pairs], [*pairs, (left_size, right_size)]
            ):
                if a + 1 < a_end and b + 1 < b_end:
                    inside = find(left[a + 1 : a_end], right[b + 1 : b_end])
                    found += [(a + 1 + x, b + 1 + y) for x, y in inside]
            pairs = sorted(pairs + found)
    return pairs


def _common_ends(left: Keys, right: Keys) -> Pairs:
    size = min(len(left), len(right))
    head = next((n for n in range(size) if left[n] != right[n]), size)
    tail = next((n for n in range(size - head) if left[~n] != right[~n]), size - head)
    ends = zip(range(len(left) - tail, len(left)), range(len(right) - tail, len(right)))
    return [*[(n, n) for n in range(head)], *ends]


def _unique_pairs(left: Keys, right: Keys) -> Pairs:
    """Of the keys that each side has once, the most that are in the same order on both."""
    in_left, in_right = Counter(left), Counter(right)
    places = {key: y for y, key in enumerate(right)}
    unique = [(x, places[key]) for x, key in enumerate(left) if in_left[key] == in_right[key] == 1]
    # For each length, the pair that ends the best chain of that length.
    ends: Pairs = []
    previous = {}
    for pair in unique:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        if length:
            previous[pair] = ends[length - 1]
        ends[length : length + 1] = [pair]
    chain = ends[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain


def _longest_common(left: Keys, right: Keys) -> Pairs:
    """A longest common subsequence. difflib's is not the longest, and is slow on repetitive code.

    A row of the usual table is one integer, with a zero bit where the length steps up.
    """
    if len(left) * len(right) > _MOST_PAIRS:
        a, b = len(left) // 2, len(right) // 2
        rest = _longest_common(left[a:], right[b:])
        return _longest_common(left[:a], right[:b]) + [(a + x, b + y) for x, y in rest]
    places: dict[Hashable, int] = {}
    for y, key in enumerate(right):
        places[key] = places.get(key, 0) | 1 << y
    full = (1 << len(right)) - 1
    rows = [full]
    for key in left:
        hits = rows[-1] & places.get(key, 0)
        rows.append((rows[-1] + hits | rows[-1] - hits) & full)
    pairs = []
    x, y = len(left), len(right)
    while x and y:
        if left[x - 1] == right[y - 1]:
            x, y = x - 1, y - 1
            pairs.append((x, y))
        elif rows[x] >> y - 1 & 1:
            y -= 1
        else:
            x -= 1
    return pairs
