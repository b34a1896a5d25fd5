"""Cached, read-only facts about modules and functions. Get one with `cx.get(analysis, unit)`."""

from typing import TYPE_CHECKING

# Each of these two shares its name with its module, so it cannot be loaded lazily.
from dxpass.analysis.resource_map import resource_map as resource_map
from dxpass.analysis.shader_flags import shader_flags as shader_flags
from dxpass.lazy import lazy_exports

if TYPE_CHECKING:
    from dxpass.analysis.calls import call_graph as call_graph
    from dxpass.analysis.control_flow import block_order as block_order
    from dxpass.analysis.control_flow import cfg_graph as cfg_graph
    from dxpass.analysis.control_flow import control_dependence as control_dependence
    from dxpass.analysis.control_flow import dominators as dominators
    from dxpass.analysis.control_flow import post_dominators as post_dominators
    from dxpass.analysis.divergence import Scope as Scope
    from dxpass.analysis.divergence import Uniformity as Uniformity
    from dxpass.analysis.divergence import uniformity as uniformity
    from dxpass.analysis.loop_forest import Loop as Loop
    from dxpass.analysis.loop_forest import LoopForest as LoopForest
    from dxpass.analysis.loop_forest import loops as loops
    from dxpass.analysis.memory_effects import Effects as Effects
    from dxpass.analysis.memory_effects import Memory as Memory
    from dxpass.analysis.memory_effects import effects_of as effects_of
    from dxpass.analysis.shader_reflection import reflection as reflection
else:
    __all__, __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "analysis.calls": ["call_graph"],
            "analysis.control_flow": [
                *("block_order", "cfg_graph", "control_dependence"),
                *("dominators", "post_dominators"),
            ],
            "analysis.divergence": ["Scope", "Uniformity", "uniformity"],
            "analysis.loop_forest": ["Loop", "LoopForest", "loops"],
            "analysis.memory_effects": ["Effects", "Memory", "effects_of"],
            "analysis.resource_map": ["resource_map"],
            "analysis.shader_flags": ["shader_flags"],
            "analysis.shader_reflection": ["reflection"],
        },
    )
