"""The names that DXC gives a library's functions."""

_MANGLED = "\x01?"


def unmangled(name: str) -> str:
    """`Shade` for `\\01?Shade@@YAXXZ`, as Direct3D takes it. Any other name stays as it is."""
    return name.removeprefix(_MANGLED).partition("@")[0] if name.startswith(_MANGLED) else name
