"""Cached, read-only facts about modules and functions. Get one with `cx.get(analysis, unit)`."""

from dxpass.analysis.calls import call_graph
from dxpass.analysis.control_flow import cfg_graph, dominators
from dxpass.analysis.resource_map import resource_map
from dxpass.analysis.shader_flags import shader_flags

__all__ = ["call_graph", "cfg_graph", "dominators", "resource_map", "shader_flags"]
