"""The names that DXC gives a library's functions."""

_MANGLED = "\x01?"


def unmangled(name: str) -> str:
    """`Shade` for `\\01?Shade@@YAXXZ`, as Direct3D takes it. Any other name stays as it is."""
    return name.removeprefix(_MANGLED).partition("@")[0] if name.startswith(_MANGLED) else name


def scope_of(name: str) -> str:
    """The namespaces and classes around a mangled name, innermost first, as in `Inner@Outer`."""
    return name.partition("@@")[0].partition("@")[2] if name.startswith(_MANGLED) else ""


def renamed(name: str, new: str) -> str:
    """The name with `new` in place of its unmangled part."""
    return name.replace(unmangled(name), new, 1) if not new.startswith(_MANGLED) else new
