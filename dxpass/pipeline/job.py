"""A description of what to do to each shader, small enough to send to another process."""

from __future__ import annotations

import os
from typing import NamedTuple

from dxpass.dxil.target import (
    Version,
    parse_triple,
    set_shader_model,
    set_validator_version,
    version_text,
)
from dxpass.ir.module import Module
from dxpass.pipeline.manager import PassManager


class Job(NamedTuple):
    """`filetype` is `asm`, `bc` or `obj`; None writes nothing. An unset target is the module's."""

    pipeline: str
    filetype: str | None = "obj"
    plugins: tuple[str, ...] = ()
    triple: str = ""
    shader_model: Version | None = None
    validator_version: Version | None = None

    def manager(self) -> PassManager:
        return PassManager(self.pipeline, plugins=self.plugins)

    def retarget(self, module: Module) -> None:
        stated = parse_triple(self.triple)
        if stated and module.typed_pointers:
            set_shader_model(module, stated[1], stated[0])
        elif stated:
            module.update(triple=self.triple)
        if self.shader_model:
            set_shader_model(module, self.shader_model)
        if self.validator_version:
            set_validator_version(module, self.validator_version)

    def command(self, path: str) -> str:
        """The `dxpass-opt` command that runs this job on one file, quoted for this system."""
        import shlex
        import subprocess

        words = ["dxpass-opt", *[f"-load-pass-plugin={plugin}" for plugin in self.plugins]]
        for option, value in (
            ("passes", self.pipeline),
            ("mtriple", self.triple),
            ("shader-model", self.shader_model and version_text(self.shader_model)),
            ("validator-version", self.validator_version and version_text(self.validator_version)),
        ):
            if value:
                words.append(f"-{option}={value}")
        words += ["-disable-output", *["--"] * (path.startswith("-") and path != "-"), path]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
