"""Prepares a module that was made from others to ship as a compiler's output does."""

from collections.abc import Iterable

from dxpass.dxil.binary import Part
from dxpass.dxil.model.container_state import Reflection
from dxpass.dxil.model.reflection import set_reflection
from dxpass.dxil.model.stripping import has_debug_info, set_reflection_aside
from dxpass.formats.container.state import state_of_parts
from dxpass.ir.module import Module


def start_container(module: Module, parts: Iterable[Part], *, has_reflection: bool) -> None:
    """Its names and annotations move to the reflection, unless debug info keeps them in place."""
    module.container = state_of_parts(parts)._replace(has_reflection=has_reflection)
    if has_reflection:
        set_reflection(module, Reflection(has_instruction_counts=True))
    if not has_debug_info(module):
        set_reflection_aside(module)
