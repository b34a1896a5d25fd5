"""Turns `<x;no-y;n=1>` into a pass's keyword arguments."""

from dxpass.core.passes import Pass
from dxpass.ir.diagnostics import suggestion
from dxpass.pipeline.grammar import PipelineError


def declared_options(definition: Pass) -> dict[str, object]:
    """Each option as it is spelled in a pipeline, with its default."""
    defaults = definition.run.__kwdefaults__ or {}
    return {name.replace("_", "-"): default for name, default in defaults.items()}


def takes_any_setting(definition: Pass) -> bool:
    from inspect import CO_VARKEYWORDS

    return bool(definition.run.__code__.co_flags & CO_VARKEYWORDS)


def parse_options(definition: Pass, text: str) -> dict[str, object]:
    declared = declared_options(definition)
    values: dict[str, object] = {}
    for item in filter(None, map(str.strip, text.split(";"))):
        key, equals, given = map(str.strip, item.partition("="))
        value: object
        # A value may hold commas, as a vector's does, but none that another setting follows.
        if "," in key or "=" in given.partition(",")[2]:
            raise PipelineError(f"separate the options of '{definition.name}' with ';', not ','")
        switch = key if key in declared else key.removeprefix("no-")
        if isinstance(declared.get(switch), bool) and not equals:
            name, value = switch.replace("-", "_"), switch == key
        elif key in declared:
            name, value = key.replace("-", "_"), _convert(definition, key, given, declared[key])
        elif takes_any_setting(definition):
            name, value = key, given
        else:
            known = suggestion(key, declared) or f"; it has {', '.join(declared) or 'none'}"
            raise PipelineError(f"the pass '{definition.name}' has no option '{key}'{known}")
        if name in values:
            raise PipelineError(f"'{key}' is given twice to the pass '{definition.name}'")
        values[name] = value
    return values


def _convert(definition: Pass, key: str, given: str, default: object) -> object:
    try:
        if isinstance(default, bool):
            return {"true": True, "1": True, "false": False, "0": False}[given]
        if isinstance(default, int):
            return int(given, 0)
        return float(given) if isinstance(default, float) else given
    except (KeyError, ValueError):
        wanted = "true or false" if isinstance(default, bool) else "a number"
        raise PipelineError(
            f"the option '{key}' of '{definition.name}' takes {wanted}, not '{given}'"
        ) from None
