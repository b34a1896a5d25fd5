"""Resolves pipeline text into the steps to run."""

from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeAlias

from dxpass.core.passes import Pass
from dxpass.ir.diagnostics import suggestion
from dxpass.pipeline.conditions import CONDITIONS
from dxpass.pipeline.grammar import Element, PipelineError, parse_pipeline
from dxpass.pipeline.llvm_names import LLVM_NAMES, LOOP_ADAPTORS
from dxpass.pipeline.options import parse_options
from dxpass.pipeline.presets import PRESETS
from dxpass.pipeline.registry import Registry


class PassStep(NamedTuple):
    """`text` is the pass as written, with its options."""

    name: str
    text: str
    definition: Pass
    options: dict[str, object]


class FunctionSteps(NamedTuple):
    """Each function goes through all of these before the next one does."""

    steps: list[PassStep]


class Group:
    """A preset, one of LLVM's names or a `when`. Its passes are imported on first use."""

    def __init__(
        self, name: str, elements: list[Element], registry: Registry, condition: str = ""
    ) -> None:
        self.name = self.text = name
        self.condition = condition
        self._elements = elements
        self._registry = registry

    @cached_property
    def steps(self) -> "list[Step]":
        return resolve(self._elements, self._registry, lazily=True)


Step: TypeAlias = PassStep | FunctionSteps | Group


def resolve(elements: Iterable[Element], registry: Registry, *, lazily: bool = False) -> list[Step]:
    """Neighbouring function passes nest together. `lazily` trusts the names inside a `when`."""
    steps: list[Step] = []
    for element in elements:
        if element.children is not None:
            steps += _nested(element, element.children, registry, lazily)
            continue
        step = _single(element, registry)
        if isinstance(step, Group) or not step.definition.per_function:
            steps.append(step)
        elif steps and isinstance(steps[-1], FunctionSteps):
            steps[-1].steps.append(step)
        else:
            steps.append(FunctionSteps([step]))
    return steps


def pipeline_text(steps: Iterable[Step]) -> str:
    """Text that resolves to the same steps, with presets spelled out."""
    parts = []
    for step in steps:
        if isinstance(step, PassStep):
            parts.append(step.text)
        elif isinstance(step, FunctionSteps):
            parts.append(f"function({pipeline_text(step.steps)})")
        elif inner := pipeline_text(step.steps):
            # Some of LLVM's names stand for no pass, and the grammar has no empty list.
            parts.append(f"when<{step.condition}>({inner})" if step.condition else inner)
    return ",".join(parts)


def known_names(registry: Registry) -> list[str]:
    return [*registry.all(), *PRESETS, *LLVM_NAMES]


def _single(element: Element, registry: Registry) -> PassStep | Group:
    head = element.head
    preset = PRESETS.get(head) or PRESETS.get(element.name)
    if preset is not None and (preset.options or head in PRESETS):
        elements = parse_pipeline(preset.pipeline.replace("{options}", element.options))
        if element.options:
            # A wrong option is reported before any pass runs.
            resolve(elements, registry, lazily=True)
        return Group(head if head in PRESETS else element.name, elements, registry)
    if head in LLVM_NAMES:
        return Group(head, parse_pipeline(LLVM_NAMES[head]), registry)
    for installed in (False, True):
        if definition := registry.find(head, installed=installed):
            return PassStep(head, head, definition, {})
        if definition := registry.find(element.name, installed=installed):
            options = parse_options(definition, element.options)
            return PassStep(element.name, head, definition, options)
    if element.name in PRESETS or element.name in LLVM_NAMES:
        raise PipelineError(f"the pass '{element.name}' has no options")
    raise PipelineError(f"unknown pass '{head}'{suggestion(head, known_names(registry))}")


def _nested(
    element: Element, children: list[Element], registry: Registry, lazily: bool
) -> list[Step]:
    if element.name == "when":
        if element.options not in CONDITIONS:
            raise PipelineError(f"'when' takes one of: {', '.join(CONDITIONS)}")
        if not lazily:
            resolve(children, registry)
        return [Group("", children, registry, element.options)]
    if element.head not in ("module", "function", *LOOP_ADAPTORS):
        raise PipelineError(
            f"'{element.head}' takes no nested passes; 'module', 'function' and 'when' do"
        )
    steps = resolve(children, registry, lazily=lazily)
    if element.name == "module":
        return steps
    # Some of LLVM's function passes, such as sroa, are module passes here. They run in between.
    nested: list[Step] = []
    for is_llvm_name, run in groupby(steps, _is_llvm_name):
        found = list(run)
        nested += found if is_llvm_name else [FunctionSteps(_function_passes(found))]
    return nested


def _is_llvm_name(step: Step) -> bool:
    return isinstance(step, Group) and step.name in LLVM_NAMES


def _function_passes(steps: Iterable[Step]) -> list[PassStep]:
    found: list[PassStep] = []
    for step in steps:
        if isinstance(step, FunctionSteps):
            found += step.steps
        elif isinstance(step, Group) and not step.condition:
            found += _function_passes(step.steps)
        else:
            name = step.name or "when"
            raise PipelineError(f"'{name}' works on a whole module: move it out of function(...)")
    return found
