"""Cached, read-only facts about modules and functions. Get one with `cx.get(analysis, unit)`."""

from importlib import import_module
from typing import TYPE_CHECKING

from dxpass.analysis.resource_map import resource_map
from dxpass.analysis.shader_flags import shader_flags

__all__ = ["call_graph", "cfg_graph", "dominators", "reflection", "resource_map", "shader_flags"]
# These load on first use, since not every run needs them.
_MODULES = {
    "call_graph": "calls",
    "cfg_graph": "control_flow",
    "dominators": "control_flow",
    "reflection": "shader_reflection",
}

if TYPE_CHECKING:
    from dxpass.analysis.calls import call_graph
    from dxpass.analysis.control_flow import cfg_graph, dominators
    from dxpass.analysis.shader_reflection import reflection
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'dxpass.analysis' has no attribute '{name}'")
        return getattr(import_module(f"dxpass.analysis.{_MODULES[name]}"), name)
