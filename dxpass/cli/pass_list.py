"""The text of `-print-passes`."""

from collections.abc import Iterable

from dxpass.core.passes import Pass
from dxpass.pipeline.llvm_names import LLVM_NAMES
from dxpass.pipeline.options import declared_options, takes_any_setting
from dxpass.pipeline.presets import PRESETS
from dxpass.pipeline.registry import Registry


def usage(definition: Pass) -> str:
    """A pass's name with its options, as a pipeline spells them."""
    options = [
        name if isinstance(default, bool) else f"{name}={default}"
        for name, default in declared_options(definition).items()
    ]
    if takes_any_setting(definition):
        options.append("KEY=VALUE;...")
    return f"{definition.name}<{';'.join(options)}>" if options else definition.name


def pass_list(plugins: Iterable[str]) -> str:
    registry = Registry()
    for plugin in plugins:
        registry.add(plugin)
    passes = registry.all().values()
    sections = {
        "Pipelines": {preset.usage(name): preset.help for name, preset in PRESETS.items()},
        "Module passes": {usage(each): each.help for each in passes if not each.per_function},
        "Function passes": {usage(each): each.help for each in passes if each.per_function},
        "LLVM's names": LLVM_NAMES,
    }
    lines = []
    for title, entries in sections.items():
        lines.append(f"{title}:")
        lines += [f"  {name:<34} {text.partition(chr(10))[0]}" for name, text in entries.items()]
    return "".join(f"{line.rstrip()}\n" for line in lines)
