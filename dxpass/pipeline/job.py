"""A description of what to do to each shader, small enough to send to another process."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dxpass.dxil.model.target import (
    Version,
    parse_triple,
    set_shader_model,
    set_validator_version,
    version_text,
)
from dxpass.ir.diagnostics import Diagnostic
from dxpass.ir.module import Module
from dxpass.pipeline.manager import Observer, PassCrash, PassManager

# These leave no step out, so the main job is spared the checks for one.
_COMPLETE_PIPELINES = ("legalize", "legalize,shader-flags")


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

    def apply(
        self,
        manager: PassManager,
        module: Module,
        path: str,
        write: Callable[[str], object],
        observers: Sequence[Observer] = (),
    ) -> list[Diagnostic]:
        """Run the job's manager on the module from `path`. The result is the warnings."""
        version_as_read = module.version
        self._relabel(module)
        try:
            cx = manager.run(module, observers=observers, write=write)
        except PassCrash as crash:
            crash.diagnostics.append(Diagnostic("note", f"to reproduce: {self.command(path)}"))
            raise
        is_new_container = self.filetype == "obj" and module.version != version_as_read
        if is_new_container and module.typed_pointers and self.pipeline not in _COMPLETE_PIPELINES:
            from dxpass.pipeline.output_checks import warn_of_omissions

            warn_of_omissions(module, cx)
        return cx.diagnostics

    def _relabel(self, module: Module) -> None:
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
        return " ".join(map(quoted_for_windows if os.name == "nt" else shlex.quote, words))


def quoted_for_windows(word: str) -> str:
    """Its shells read `<` and `;` as their own, and PowerShell splits an option at `,` and `.`."""
    return word if word.replace("-", "").isalnum() else f'"{word}"'
