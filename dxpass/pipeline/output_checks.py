"""Validates a module that is about to be written."""

from dxpass.core.context import Context
from dxpass.dxil.model.container_state import file_as_read
from dxpass.formats.container.envelope import SEAL
from dxpass.ir.diagnostics import Diagnostic, DxpassError
from dxpass.ir.module import Module

_REFUSAL = Diagnostic(
    "note", "the result is not valid DXIL, so it is not written; -disable-validation writes it"
)


def check_output(module: Module, filetype: str | None) -> list[Diagnostic]:
    """Raises DxpassError for invalid DXIL after `legalize`. Else the result is the warnings."""
    if not _needs_validation(module, filetype):
        return []
    cx = module.last_context
    if not (isinstance(cx, Context) and cx.module is module):
        cx = module.last_context = Context(module)
    errors = _errors(module, cx)
    if module.must_be_valid and any(error.code == "Meta.FlagsUsage" for error in errors):
        # Current flags are part of what `legalize` promises, also when a pass follows it.
        from dxpass.rewrite.stored_flags import refresh_flags

        refresh_flags(module, cx)
        errors = _errors(module, cx)
    if errors and module.must_be_valid:
        raise DxpassError([*errors, _REFUSAL])
    return [
        error._replace(
            severity="warning", message=f"the validator will reject this shader: {error.message}"
        )
        for error in errors
    ]


def _errors(module: Module, cx: Context) -> list[Diagnostic]:
    from dxpass.validate.validator import validation

    return [found for found in cx.get(validation, module) if found.severity == "error"]


def _needs_validation(module: Module, filetype: str | None) -> bool:
    if not module.typed_pointers:
        return False
    if data := file_as_read(module):
        # It is written back byte for byte, and whoever signed it has vouched for it.
        is_signed = any(data[len(b"DXBC") : SEAL.size])
        return module.must_be_valid and not is_signed
    return module.must_be_valid or filetype == "obj"
