"""Makes root signatures follow registers that move.

Each descriptor keeps its root parameter and its place in its table, so the application binds
exactly as before.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.root_signature.bindings import (
    RootBinding,
    RootElement,
    first_clash,
    registers_of,
    root_bindings,
)
from dxpass.dxil.model.root_signature.description import (
    APPEND,
    DescriptorRange,
    DescriptorTable,
    RootConstants,
    RootDescriptor,
    RootParameter,
    RootSignature,
    StaticSampler,
)
from dxpass.dxil.model.root_signature.storage import StoredSignature, edit_root_signatures
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module
from dxpass.passes.edit.rebind.moves import Plan

_Single = TypeVar("_Single", RootConstants, RootDescriptor, StaticSampler)


def move_root_bindings(module: Module, plan: Plan) -> None:
    """In each of the module's root signatures, or in none if one cannot follow."""

    def moved(stored: StoredSignature) -> RootSignature:
        signature = _Mover(module, plan, stored.stage).signature(stored.signature)
        advice = "choose other registers"
        if stored.subobject is None:
            advice += ", or run strip<rootsignature> first"
        if signature != stored.signature and (clash := first_clash(signature)):
            raise error_at(
                module,
                f"cannot update {stored.label}: {clash[0]} and {clash[1]} would bind the same "
                f"register; {advice}",
            )
        before, after = _visible(stored.signature, stored.stage), _visible(signature, stored.stage)
        # A resource that this signature does not bind must not land on another's descriptor.
        for old, new in plan.resources.items():
            if old.lower_bound != UNBOUNDED and not any(b.covers(old) for b in before):
                for binding in [binding for binding in after if binding.covers(new)]:
                    raise error_at(
                        module,
                        f"cannot move {old.label}: in {stored.label}, {binding} already binds "
                        f"{new.register}; {advice}",
                    )
        return signature

    edit_root_signatures(module, moved)


def _visible(signature: RootSignature, stage: Stage) -> list[RootBinding]:
    return [binding for binding in root_bindings(signature) if binding.is_visible_to(stage)]


class _Mover:
    def __init__(self, module: Module, plan: Plan, stage: Stage) -> None:
        self._module, self._plan, self._stage = module, plan, stage

    def signature(self, signature: RootSignature) -> RootSignature:
        return signature._replace(
            parameters=tuple(map(self._parameter, signature.parameters)),
            samplers=tuple(self._single(sampler) for sampler in signature.samplers),
        )

    def _parameter(self, parameter: RootParameter) -> RootParameter:
        if isinstance(parameter, DescriptorTable):
            rows = [new for old in parameter.ranges for new in self._split(old, parameter)]
            return parameter._replace(ranges=tuple(rows))
        # Each kind has its own call, so that mypy can tell that it gives that kind back.
        if isinstance(parameter, RootConstants):
            return self._single(parameter)
        return self._single(parameter)

    def _single(self, element: _Single) -> _Single:
        [run] = self._runs(element, element.visibility)
        return element._replace(register=run.lower_bound, space=run.space)

    def _split(self, row: DescriptorRange, table: DescriptorTable) -> Iterator[DescriptorRange]:
        """One range for each run. In the table, each starts where the one before ends."""
        offset = row.offset
        for run in self._runs(row, table.visibility) if row.size else [registers_of(row)]:
            yield row._replace(
                register=run.lower_bound, space=run.space, size=run.size, offset=offset
            )
            offset = APPEND

    def _runs(self, element: RootElement, visibility: int) -> list[Resource]:
        """The element's registers at their new places, in as few runs as keep their order."""
        whole = registers_of(element)
        is_visible = RootBinding(whole, visibility, element).is_visible_to(self._stage)
        moves = [
            move
            for move in self._plan.moves
            if move.touches(whole) and (is_visible or not move.is_by_name)
        ]
        first, end = whole.lower_bound, whole.upper_bound + 1
        cuts = {first, end}
        cuts.update(at for move in moves for at in (move.first, move.last + 1) if first < at < end)
        runs: list[Resource] = []
        for start, stop in pairwise(sorted(cuts)):
            is_endless = whole.size == UNBOUNDED and stop == end
            run = whole._replace(lower_bound=start, size=UNBOUNDED if is_endless else stop - start)
            run = self._plan.placed(self._module, run, moves)
            last = runs[-1] if runs else None
            if last and (last.space, last.upper_bound + 1) == (run.space, run.lower_bound):
                runs[-1] = last._replace(size=UNBOUNDED if is_endless else last.size + run.size)
            else:
                runs.append(run)
        return runs
