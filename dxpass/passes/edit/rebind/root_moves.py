"""Makes root signatures follow resources that move.

Each descriptor keeps its root parameter and its place in its table, so the application binds
exactly as before.
"""

from collections.abc import Iterator

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.resources import UNBOUNDED, Resource
from dxpass.dxil.model.target import target_of
from dxpass.formats.container.binary import Fields, Part
from dxpass.formats.container.parts.subobjects import set_subobject_root_signatures, subobjects_of
from dxpass.formats.container.root_bindings import RootBinding, first_clash, root_bindings
from dxpass.formats.container.root_signature import (
    APPEND,
    embedded_root_signature,
    pack_root_signature,
    set_root_signature,
    unpack_root_signature,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

# Each resource as it was, and as it will be.
Moves = dict[Resource, Resource]


def move_root_bindings(module: Module, moves: Moves) -> None:
    """In the embedded root signature, or in those among a library's subobjects."""
    if part := embedded_root_signature(module):
        advice = "choose other registers, or run strip<rootsignature> first"
        set_root_signature(module, _updated(module, part, moves, "the root signature", advice))
    changed = {}
    for index, subobject in enumerate(subobjects_of(module)):
        if data := subobject.root_signature:
            what = f"the {subobject.kind_name} '{subobject.name}'"
            part = Part(what, data, module.origin)
            changed[index] = _updated(module, part, moves, what, "choose other registers")
    if changed:
        set_subobject_root_signatures(module, changed)


def _updated(module: Module, part: Part, moves: Moves, what: str, advice: str) -> bytes:
    signature = unpack_root_signature(part)
    stage = target_of(module).stage
    pieces: dict[int, list[Fields]] = {}
    visible = [
        b for b in root_bindings(signature) if stage is Stage.library or b.is_visible_to(stage)
    ]
    for binding in visible:
        if inside := [old for old in moves if binding.covers(old)]:
            pieces[id(binding.element)] = list(_split(binding, inside, moves))
    for old, new in moves.items():
        # A resource that this signature does not bind must not land on another's descriptor.
        if old.lower_bound != UNBOUNDED and not any(b.covers(old) for b in visible):
            for binding in visible:
                if binding.covers(new) and id(binding.element) not in pieces:
                    raise error_at(
                        module,
                        f"cannot move {old.label}: in {what}, {binding} already binds "
                        f"{new.register}; {advice}",
                    )
    if not pieces:
        return part.data

    def replaced(elements: list[Fields]) -> list[Fields]:
        return [new for old in elements for new in pieces.get(id(old), [old])]

    for parameter in signature.parameters:
        if "ranges" in parameter:
            parameter["ranges"] = replaced(parameter["ranges"])
    signature = signature._replace(
        parameters=replaced(signature.parameters), samplers=replaced(signature.samplers)
    )
    if clash := first_clash(signature):
        raise error_at(
            module,
            f"cannot update {what}: {clash[0]} and {clash[1]} would bind the same register; "
            f"{advice}",
        )
    return pack_root_signature(signature)


def _split(binding: RootBinding, inside: list[Resource], moves: Moves) -> Iterator[Fields]:
    """The binding in runs, of which some have moved. Each starts where the one before ends."""
    whole = binding.registers
    runs: list[Resource] = []
    start = whole.lower_bound
    for old in sorted(inside, key=lambda resource: resource.lower_bound):
        runs += [whole._replace(lower_bound=start, size=old.lower_bound - start), moves[old]]
        start = old.upper_bound + 1
    if start <= whole.upper_bound:
        size = UNBOUNDED if whole.size == UNBOUNDED else whole.upper_bound + 1 - start
        runs.append(whole._replace(lower_bound=start, size=size))
    for position, run in enumerate(run for run in runs if run.size):
        place = {"register": run.lower_bound, "space": run.space, "count": run.size}
        yield binding.element | place | ({"offset": APPEND} if position else {})
