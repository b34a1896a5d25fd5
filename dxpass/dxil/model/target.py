"""What a module is compiled for: its stage, shader model and validator version."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from dxpass.dxil.enums import PROFILE_PREFIXES, Stage
from dxpass.dxil.model.records import Record
from dxpass.ir.constants import int_value
from dxpass.ir.metadata import MDNode, md_tuple
from dxpass.ir.module import Module

Version = tuple[int, int]
DXIL_TRIPLE = "dxil-ms-dx"
OLDEST_MODEL = (6, 0)
NEWEST_MODEL = (6, 10)
NEWEST_RELEASED_MODEL = (6, 9)
# `lib_6_x` is for linking only, and names no shader model and no validator.
ANY_MODEL = (6, 15)
# The shader model that brought each stage that 6.0 lacks.
STAGE_MODELS: dict[Stage, Version] = {
    **{stage: (6, 3) for stage in Stage if Stage.library <= stage <= Stage.callable},
    **{Stage.mesh: (6, 5), Stage.amplification: (6, 5), Stage.node: (6, 8)},
}
_STAGES_BY_PREFIX = {prefix: stage for stage, prefix in PROFILE_PREFIXES.items()}
_TRIPLE = re.compile(r"-shadermodel(\d{0,3})\.?(\d{0,3})(?:-(\w+))?$")


class Target(NamedTuple):
    """A version that the module does not state is (0, 0), below every threshold."""

    stage: Stage
    model: Version
    validator: Version

    @property
    def dxil_version(self) -> Version:
        """A library for any model, `lib_6_x`, has the newest."""
        return (1, min(self.model[1], NEWEST_MODEL[1]) if self.model[0] == 6 else 0)

    @property
    def is_library(self) -> bool:
        return self.stage is Stage.library

    @property
    def has_native_vectors(self) -> bool:
        return self.model >= (6, 9)

    @property
    def profile(self) -> str:
        """As in `cs_6_6`."""
        return f"{PROFILE_PREFIXES.get(self.stage, 'invalid')}_{self.model[0]}_{self.model[1]}"


def version_text(version: Version) -> str:
    return f"{version[0]}.{version[1]}"


@lru_cache(maxsize=16)
def parse_triple(triple: str) -> tuple[Stage, Version] | None:
    """The stage and shader model in `dxil-pc-shadermodel6.6-compute`."""
    found = _TRIPLE.search(triple)
    if found is None:
        return None
    stage = Stage.__members__.get(found[3] or "", Stage.invalid)
    return stage, (int(found[1] or 0), int(found[2] or 0))


def target_of(module: Module) -> Target:
    """From the triple in modern IR, from `!dx.shaderModel` in DXIL. It is cheap: do not cache."""
    stated = parse_triple(module.triple)
    if stated is None and (record := Record.named(module, "dx.shaderModel", 3)):
        stage = _STAGES_BY_PREFIX.get(record.text(0), Stage.invalid)
        stated = stage, (record.number(1), record.number(2))
    record = Record.named(module, "dx.valver", 2)
    # DXC reads DXIL without a validator version as 1.0; LLVM reads its own IR as 0.
    validator = (record.number(0), record.number(1)) if record else (int(module.typed_pointers), 0)
    return Target(*(stated or (Stage.invalid, (0, 0))), validator)


def set_shader_model(module: Module, model: Version, stage: Stage | None = None) -> None:
    """Relabel the module. It takes `legalize` to make the code fit."""
    target = target_of(module)
    wanted = target._replace(model=model, stage=target.stage if stage is None else stage)
    if wanted == target:
        return
    remember_written_model(module)
    if not module.typed_pointers:
        dxil, model_text = version_text(wanted.dxil_version), version_text(model)
        module.update(triple=f"dxilv{dxil}-unknown-shadermodel{model_text}-{wanted.stage.name}")
    elif parse_triple(module.triple):
        # A triple that names a shader model would overrule the metadata.
        module.update(triple=DXIL_TRIPLE)
    if module.typed_pointers or states_shader_model(module):
        write_versions(module, wanted)


def remember_written_model(module: Module) -> None:
    """Call it before changing the label, since the meaning of some operations depends on it."""
    model = target_of(module).model
    if module.relabelled_from is None and model >= OLDEST_MODEL:
        module.relabelled_from = model


def written_model(module: Module) -> Version:
    """The shader model that gives the code its meaning, whatever the label says now."""
    return module.relabelled_from or target_of(module).model


def stated_dxil_version(module: Module) -> tuple[int, ...]:
    record = Record.named(module, "dx.version")
    return record.numbers() if record else ()


def states_shader_model(module: Module) -> bool:
    """In metadata, as DXIL must."""
    return "dx.shaderModel" in module.named_metadata


def states_validator(module: Module) -> bool:
    return "dx.valver" in module.named_metadata


def write_versions(module: Module, target: Target) -> None:
    prefix = PROFILE_PREFIXES.get(target.stage, "invalid")
    module.set_metadata("dx.shaderModel", [md_tuple(prefix, *target.model)])
    module.set_metadata("dx.version", [md_tuple(*target.dxil_version)])


def set_validator_version(module: Module, version: Version) -> None:
    """Set the version of the validator that the module is written for, as in `(1, 8)`."""
    if not states_validator(module) or target_of(module).validator != version:
        module.set_metadata("dx.valver", [md_tuple(*version)])


def module_flag(module: Module, name: str) -> int:
    """An integer in `!llvm.module.flags`; 0 if it is absent."""
    nodes: tuple[MDNode, ...] = module.named_metadata.get("llvm.module.flags", ())
    values = [node.operands[2] for node in nodes if node.operands[1:-1] == (name,)]
    return (int_value(values[0]) or 0) if values else 0
