"""The elements of a signature that the packing rules look at."""

from typing import NamedTuple

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.entry_points import EntryPoint
from dxpass.dxil.model.semantics import (
    OUTPUTS,
    Role,
)
from dxpass.dxil.model.signatures import SignatureElement
from dxpass.validate.shader import Shader


class Checked(NamedTuple):
    """The elements up to the first that repeats a semantic, which is `repeated`.

    What follows a repeat would only echo it. `streams` has all but the repeat, by stream.
    """

    elements: list[SignatureElement]
    streams: dict[int, list[SignatureElement]]
    repeated: SignatureElement | None


def indices_of(element: SignatureElement) -> tuple[int, ...]:
    """DXC gives index 0 to a system value that lists none."""
    if element.semantic_indices or element.role is Role.user:
        return element.semantic_indices
    return (0,)


def checked_elements(entry: EntryPoint, signature: int, shader: Shader) -> Checked:
    has_streams = shader.target.stage is Stage.geometry and signature == OUTPUTS
    found = Checked([], {}, None)
    seen: set[tuple[int, str, int]] = set()
    for element in entry.signatures[signature]:
        found.elements.append(element)
        stream = element.stream if has_streams and element.stream < 4 else 0
        keys = {(stream, element.canonical_name.upper(), index) for index in indices_of(element)}
        if len(keys) < len(indices_of(element)) or keys & seen:
            return found._replace(repeated=element)
        seen |= keys
        found.streams.setdefault(stream, []).append(element)
    return found
