"""Reductions that delete metadata, and what a container holds beside the code."""

from collections.abc import Sequence

from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Global, Module
from dxpass.pipeline.manager import PassManager
from dxpass.reduce.reduction import Reduction

_Attachment = tuple[Instruction | Global, str]


def _strip(name: str, option: str, *, dxil_only: bool = True) -> Reduction:
    def apply(module: Module, chosen: Sequence[str]) -> None:
        PassManager(f"strip<{option}>").run(module)

    return Reduction(
        name, lambda module: [] if dxil_only and not module.typed_pointers else [option], apply
    )


def _delete_named(module: Module, chosen: Sequence[str]) -> None:
    for name in chosen:
        module.set_metadata(name, None)


def _attachments(module: Module) -> list[_Attachment]:
    owners: list[Instruction | Global] = [*module.variables.values(), *module.functions.values()]
    owners += [inst for function in module.definitions() for inst in function.instructions()]
    return [(owner, kind) for owner in owners for kind in owner.metadata]


def _detach(module: Module, chosen: Sequence[_Attachment]) -> None:
    for owner, kind in chosen:
        owner.update(metadata={key: node for key, node in owner.metadata.items() if key != kind})


DEBUG_INFO = _strip("debug info", "debug", dxil_only=False)
REFLECTION = _strip("reflection", "reflection")
ROOT_SIGNATURE = _strip("root signature", "rootsignature")
NAMED = Reduction("named metadata", lambda module: list(module.named_metadata), _delete_named)
ATTACHMENTS = Reduction("attached metadata", _attachments, _detach)
