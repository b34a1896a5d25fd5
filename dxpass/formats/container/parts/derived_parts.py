"""The parts that follow from the module. Microsoft's validator builds them too, and compares."""

from dxpass.dxil.binary import Layout
from dxpass.dxil.enums import Stage
from dxpass.dxil.flags import feature_mask
from dxpass.dxil.model.container_state import container_of
from dxpass.dxil.model.entry_points import entry_points, stored_flags
from dxpass.dxil.model.target import target_of
from dxpass.formats.container.parts.pipeline_state import pipeline_state_part
from dxpass.formats.container.parts.signature_parts import same_signature, signature_parts
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module

DERIVED_PARTS = ("SFI0", "ISG1", "OSG1", "PSG1", "PSV0", "RDAT")
_FEATURES = Layout("the feature mask", "mask:Q")
# PSV0 counts these in one byte.
_MAX_COUNT = 255


def derived_parts(module: Module) -> dict[str, bytes]:
    """SFI0, and RDAT for a library or the signatures and PSV0 for any other shader."""
    target, entries = target_of(module), entry_points(module)
    if target.stage is Stage.invalid or not entries:
        missing = "!dx.shaderModel" if entries else "!dx.entryPoints"
        raise error_at(
            module, f"a container needs a valid {missing}; without one, write text or bitcode"
        )
    parts = {"SFI0": _FEATURES.pack(mask=feature_mask(stored_flags(module)))}
    if target.is_library:
        from dxpass.formats.container.parts.runtime_data import runtime_data_part

        return parts | {"RDAT": runtime_data_part(module)}
    for elements in entries[0].signatures:
        if len(elements) > _MAX_COUNT or any(
            len(e.semantic_indices) > _MAX_COUNT for e in elements
        ):
            message = f"a container cannot hold a signature of over {_MAX_COUNT} elements or rows"
            raise error_at(elements[0].node, message, module)
    for name, built in signature_parts(module, entries[0]).items():
        old = container_of(module).part(name)
        parts[name] = old.data if old and same_signature(old, built) else built
    return parts | {"PSV0": pipeline_state_part(module, entries[0])}
