"""Turns `dxpass-opt`'s options into observers."""

import os
import sys
from typing import Any

from dxpass.cli.command import GENERATED_INPUTS
from dxpass.ir.diagnostics import suggestion
from dxpass.pipeline import observers
from dxpass.pipeline.grammar import PipelineError
from dxpass.pipeline.manager import Observer
from dxpass.pipeline.registry import Registry
from dxpass.pipeline.steps import known_names


def observers_for(options: dict[str, Any]) -> list[Observer]:
    """Later ones stand closer to the pass, so the timer comes last."""
    found: list[Observer] = []
    if options["opt_bisect_limit"] is not None:
        found.append(observers.Bisect(options["opt_bisect_limit"]))
    if options["debug_pass_manager"]:
        found.append(observers.DebugPassManager())
    if options["verify_behavior"] == GENERATED_INPUTS:
        from dxpass.pipeline.generated_behavior import VerifyGeneratedBehavior

        found.append(VerifyGeneratedBehavior())
    elif options["verify_behavior"]:
        from dxpass.pipeline.behavior import VerifyBehavior

        found.append(VerifyBehavior(options["verify_behavior"]))
    before, after = _pass_names(options, "print_before"), _pass_names(options, "print_after")
    if before or after:
        found.append(observers.PrintAround(before, after))
    if (style := options["print_changed"]) is not None:
        colour = "cdiff" in style or (sys.stderr.isatty() and not os.environ.get("NO_COLOR"))
        found.append(
            observers.PrintChanged(diff="diff" in style, quiet="quiet" in style, colour=colour)
        )
    if options["verify_each"]:
        found.append(observers.VerifyEach())
    if options["stats"]:
        found.append(observers.PrintStatistics())
    if options["time_passes"]:
        found.append(observers.TimePasses())
    return found


def _pass_names(options: dict[str, Any], option: str) -> set[str]:
    names = {name for listed in options[option] for name in listed.split(",")}
    if names:
        registry = Registry()
        for plugin in options["load_pass_plugin"]:
            registry.add(plugin)
        known = known_names(registry)
        for name in sorted(names.difference(known)):
            spelled = option.replace("_", "-")
            raise PipelineError(f"unknown pass '{name}' in -{spelled}{suggestion(name, known)}")
    return names | {"*"} if options[f"{option}_all"] else names
