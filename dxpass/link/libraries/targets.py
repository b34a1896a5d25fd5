"""Works out what the result is compiled for, from what the libraries were."""

from __future__ import annotations

from collections.abc import Sequence

from dxpass.analysis.flags.rules import option_flags
from dxpass.analysis.required_model import required_model
from dxpass.core.context import Context
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.target import ANY_MODEL, Target, Version, version_text
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.layout import MIN_PRECISION_LAYOUT
from dxpass.ir.module import Module
from dxpass.ir.types import scalar_bits
from dxpass.link.libraries.library import Library

_DEFAULT_MODEL, _DEFAULT_VALIDATOR = (6, 6), (1, 8)
_ANY_LIBRARY_SETS = Flag.DisableOptimizations | Flag.DisableMathRefactoring


def default_model(libraries: Sequence[Library], linked: Module) -> Version:
    """The highest that a library names, or that the code of a `lib_6_x` needs."""
    stated = [each.target.model for each in libraries if each.target.model != ANY_MODEL]
    if len(stated) == len(libraries):
        return max(stated)
    needed = Context(linked).get(required_model, linked).lowest
    return max([*(stated or [_DEFAULT_MODEL]), needed])


def validator_for(libraries: Sequence[Library], target: Target, wanted: Version | None) -> Version:
    """The highest that a library names, or that the shader model needs."""
    if target.model == ANY_MODEL:
        return (0, 0)
    if wanted is None:
        stated = max(each.target.validator for each in libraries)
        return max(stated if any(stated) else _DEFAULT_VALIDATOR, target.dxil_version)
    if (0, 0) < wanted < target.dxil_version:
        raise DxpassError(
            f"validator {version_text(wanted)} does not know {target.profile}, which needs "
            f"{version_text(target.dxil_version)}"
        )
    return wanted


def has_min_precision(module: Module) -> bool:
    """The layout tells even where no flag does, as in a library without 16-bit values."""
    return module.datalayout == MIN_PRECISION_LAYOUT


def precision_leader(libraries: Sequence[Library]) -> Library:
    """The library that says whether 16-bit types are native. All that use any must agree."""
    if len({has_min_precision(each.module) for each in libraries}) == 1:
        return libraries[0]
    users = {has_min_precision(x.module): x for x in libraries if _has_16bit_values(x.module)}
    if len(users) > 1:
        raise error_at(
            users[True].module,
            f"this library has minimum-precision types, but {users[False]} has native 16-bit ones; "
            "compile both with -enable-16bit-types, or neither",
        )
    return next(iter(users.values()), libraries[0])


def _has_16bit_values(module: Module) -> bool:
    types = {function.type for function in module.functions.values()}
    used = [inst.type for function in module.definitions() for inst in function.instructions()]
    return any(scalar_bits(x) == 16 for x in postorder([*types, *used], lambda type: type.parts))


def merged_options(libraries: Sequence[Library], layout: str) -> int:
    """The flags for compiler options. A promise holds only if each library concerned makes it."""
    flags = Flag.AllResourcesBound | Flag.ResMayNotAlias
    if layout != MIN_PRECISION_LAYOUT:
        flags |= Flag.NativeLowPrecisionMode
    for library in libraries:
        own = option_flags(library.module)
        flags |= own & _ANY_LIBRARY_SETS
        if library.resources:
            flags &= own | ~Flag.AllResourcesBound
        if any(resource.is_uav for resource in library.resources.values()):
            # Before shader model 6.7, DXC takes it for granted without a flag.
            flags &= own | ~Flag.ResMayNotAlias if library.target.model >= (6, 7) else flags
    if not any(option_flags(each.module) & Flag.AllResourcesBound for each in libraries):
        flags &= ~Flag.AllResourcesBound
    return flags
