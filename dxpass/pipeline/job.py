"""A description of what to do to each shader, small enough to send to another process."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from dxpass.dxil.model.target import (
    Version,
    parse_triple,
    remember_written_model,
    set_shader_model,
    set_validator_version,
    version_text,
)
from dxpass.formats.codec import FILETYPES, decode, encode_with_pdb, pdb_for
from dxpass.formats.files import PdbFile
from dxpass.ir.diagnostics import Diagnostic, DxpassError, raise_warnings
from dxpass.ir.module import Module
from dxpass.pipeline.manager import Observer, PassCrash, PassManager
from dxpass.pipeline.output_checks import check_output


class Job(NamedTuple):
    """`filetype` is `asm`, `bc` or `obj`; None writes nothing. An unset target is the module's.

    `warnings_as_errors` is `-Werror`, and `validate=False` is `-disable-validation`. `pdb` and
    `write_pdb` are the folders of `--pdb` and `--write-pdb`.
    """

    pipeline: str
    filetype: str | None = "obj"
    plugins: tuple[str, ...] = ()
    triple: str = ""
    shader_model: Version | None = None
    validator_version: Version | None = None
    warnings_as_errors: bool = False
    validate: bool = True
    pdb: str = ""
    write_pdb: str = ""

    def manager(self) -> PassManager:
        if self.filetype is not None and self.filetype not in FILETYPES:
            raise ValueError(f"the filetype {self.filetype!r} is not one of {', '.join(FILETYPES)}")
        if self.triple and parse_triple(self.triple) is None:
            raise ValueError(f"{self.triple!r} is not like dxil-pc-shadermodel6.6-compute")
        return PassManager(self.pipeline, plugins=self.plugins)

    def apply(
        self,
        manager: PassManager,
        module: Module,
        path: str,
        write: Callable[[str], object],
        observers: Sequence[Observer] = (),
    ) -> list[Diagnostic]:
        """Run the manager on the module from `path`, and check the result. Gives the warnings."""
        self._relabel(module)
        try:
            cx = manager.run(module, observers=observers, write=write)
        except PassCrash as crash:
            crash.diagnostics.append(Diagnostic("note", f"to reproduce: {self.command(path)}"))
            raise
        warnings = cx.diagnostics
        try:
            if self.validate:
                warnings = warnings + check_output(module, self.filetype)
        except DxpassError as error:
            error.diagnostics[:0] = warnings
            raise
        if self.warnings_as_errors:
            raise_warnings(warnings)
        return warnings

    def _relabel(self, module: Module) -> None:
        stated = parse_triple(self.triple)
        if stated and module.typed_pointers:
            set_shader_model(module, stated[1], stated[0])
        elif stated:
            remember_written_model(module)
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
            ("pdb", self.pdb),
            ("shader-model", self.shader_model and version_text(self.shader_model)),
            ("validator-version", self.validator_version and version_text(self.validator_version)),
        ):
            if value:
                words.append(f"-{option}={value}")
        if self.warnings_as_errors:
            words.append("-Werror")
        if not self.validate:
            words.append("-disable-validation")
        words.append("-disable-output")
        words += ["--", path] if path.startswith("-") and path != "-" else [path]
        return " ".join(map(quoted_for_windows if os.name == "nt" else shlex.quote, words))


class Shader(NamedTuple):
    """One input, as it is read before a job runs. Diagnostics call it `origin`."""

    path: str
    origin: str
    data: bytes
    pdb: PdbFile | None = None


class Result(NamedTuple):
    """`data` is None if the job writes nothing."""

    data: bytes | None
    pdb: PdbFile | None
    warnings: list[Diagnostic]


def shader_for(job: Job, path: str, data: bytes, origin: str) -> Shader:
    """With its PDB. One that merely lies beside the shader must not change what is written."""
    nearby = path != "-" and (job.filetype is None or bool(job.write_pdb))
    return Shader(path, origin, data, pdb_for(path, data, job.pdb, nearby=nearby))


def transform(
    job: Job,
    manager: PassManager,
    shader: Shader,
    write: Callable[[str], object],
    observers: Sequence[Observer] = (),
) -> Result:
    warnings: list[Diagnostic] = []
    data = pdb = None
    try:
        module = decode(shader.data, shader.origin, warnings.append, shader.pdb)
        warnings += job.apply(manager, module, shader.path, write, observers)
        if job.filetype is not None:
            data, pdb = encode_with_pdb(module, job.filetype, job.write_pdb, warnings.append)
    except DxpassError as error:
        error.diagnostics[:0] = warnings
        raise
    if job.warnings_as_errors:
        raise_warnings(warnings)
    return Result(data, pdb, warnings)


def quoted_for_windows(word: str) -> str:
    """Its shells read `<` and `;` as their own, and PowerShell splits an option at `,` and `.`."""
    return word if word.replace("-", "").isalnum() else f'"{word}"'
