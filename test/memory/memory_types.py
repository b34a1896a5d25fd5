"""HLSL data types, and how each version of clang lays them out, independently of dxpass."""

from typing import NamedTuple

WIDTHS = {"i32": 4, "float": 4, "i64": 8, "double": 8, "i16": 2, "half": 2}
_BASE = "p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64"
DATA_LAYOUTS = {
    21: f"e-m:e-{_BASE}",
    22: f"e-m:e-{_BASE}-v48:16:16-v96:32:32-v192:64:64",
    23: f"e-m:e-ve-{_BASE}",
}


def round_up(size, unit):
    return -(-size // unit) * unit


class Data(NamedTuple):
    """`kind` is a scalar's name, `vector`, `array` or `struct`."""

    kind: str
    members: tuple = ()

    def subobjects(self, path=()):
        yield path, self
        for index, member in enumerate(self.members):
            yield from member.subobjects((*path, index))

    def leaves(self):
        return [(path, part.kind) for path, part in self.subobjects() if not part.members]


def random_type(rng, scalars, depth):
    kind = rng.choice(["scalar", "vector", "vector", *["array", "struct"] * 2 * (depth > 0)])
    if kind in ("scalar", "vector"):
        scalar = Data(rng.choice(scalars))
        return scalar if kind == "scalar" else Data(kind, (scalar,) * rng.choice([2, 3, 3, 4]))
    if kind == "array":
        return Data(kind, (random_type(rng, scalars, depth - 1),) * rng.randint(2, 3))
    return Data(kind, tuple(random_type(rng, scalars, depth - 1) for _ in range(rng.randint(1, 3))))


class Laid(NamedTuple):
    """A type's spelling and size, and each member's offset and index."""

    text: str
    size: int
    offsets: tuple = ()
    indices: tuple = ()


def in_memory(type, clang):
    """Clang 22 gives a three-lane member its 16 bytes by padding after it."""
    if not type.members:
        return Laid(type.kind, WIDTHS[type.kind])
    members = [in_memory(member, clang) for member in type.members]
    count, first = len(members), members[0]
    if type.kind != "struct":
        text = f"{count} x {first.text}"
        lanes = 4 if type.kind == "vector" and count == 3 and clang == 21 else count
        spelled = f"<{text}>" if type.kind == "vector" else f"[{text}]"
        return Laid(spelled, lanes * first.size, range(0, count * first.size, first.size), range(4))
    fields, offsets, indices, end = [], [], [], 0
    for member, laid in zip(type.members, members):
        if gap := round_up(end, _alignment(member)) - end:
            fields += _gap(gap)
        offsets.append(end + gap)
        indices.append(len(fields))
        fields.append(laid.text)
        end += gap + laid.size
        if clang == 22 and member.kind == "vector" and len(member.members) == 3:
            fields.append(f"[{laid.size // 3} x i8]")
            end += laid.size // 3
    if gap := round_up(end, _alignment(type)) - end:
        fields += _gap(gap)
    return Laid(f"<{{ {', '.join(fields)} }}>", end + gap, tuple(offsets), tuple(indices))


def _gap(size):
    """Six bytes in one array would be storage for bit-fields."""
    return [f"[{part} x i8]" for part in (size & 2, size & 4) if part]


def _alignment(type):
    return max(WIDTHS[kind] for _, kind in type.leaves())


def in_structured_buffer(type):
    return in_memory(type, 23)


def in_cbuffer(type):
    """Arrays and structs start a row, and a vector does not straddle two."""
    if type.kind not in ("array", "struct"):
        return in_memory(type, 23)
    members = [in_cbuffer(member) for member in type.members]
    fields, offsets, end = [], [], 0
    for member, laid in zip(type.members, members):
        start = round_up(end, _alignment(member))
        starts_row = "array" in (type.kind, member.kind) or member.kind == "struct"
        if starts_row or start % 16 + laid.size > 16:
            start = round_up(start, 16)
        fields += [f'target("dx.Padding", {start - end})'] * (start > end) + [laid.text]
        offsets.append(start)
        end = start + laid.size
    return Laid(f"<{{ {', '.join(fields)} }}>", end, tuple(offsets))


def old_cbuffer_text(type):
    """As clang 21 spells it, with `dx.Layout`."""
    if type.kind == "array":
        return f"[{len(type.members)} x {old_cbuffer_text(type.members[0])}]"
    if type.kind != "struct":
        return in_memory(type, 21).text
    laid, fields = in_cbuffer(type), ", ".join(map(old_cbuffer_text, type.members))
    numbers = ", ".join(map(str, (laid.size, *laid.offsets)))
    return f'target("dx.Layout", <{{ {fields} }}>, {numbers})'


def offset_of(type, path, lay_out):
    total = 0
    for index in path:
        total += lay_out(type).offsets[index]
        type = type.members[index]
    return total
