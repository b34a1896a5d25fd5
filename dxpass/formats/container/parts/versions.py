"""The validator version that decides the form of each part."""

from dxpass.dxil.model.target import Version, target_of
from dxpass.ir.module import Module

UNVALIDATED = (0, 0)
_NEWEST = (1 << 32, 0)


def format_version(module: Module) -> Version:
    """The module's validator version. One that is not for validation gets the newest forms."""
    validator = target_of(module).validator
    return _NEWEST if validator[0] == UNVALIDATED[0] else validator
