"""Turns clang's description of a root signature into the bytes that Direct3D reads."""

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.clang.root_signatures import drop_clang_root_signatures, has_clang_root_signatures
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.model.root_signature.storage import has_room_on_entries, set_root_signature
from dxpass.dxil.model.target import target_of
from dxpass.ir.module import Module


@module_pass("embed-root-signature")
def embed_root_signature(module: Module, cx: Context) -> None:
    """Serialize the entry point's root signature from clang's !dx.rootsignatures.

    The bytes go into !dx.rootSignature, which a container's writer moves to the RTS0 part. A
    library's are only checked here: emit-metadata stores each with its entry point.
    """
    if not has_clang_root_signatures(module):
        return
    from dxpass.validate.root_faults import coverage_faults, sound_clang_signatures

    target, stated = target_of(module), sound_clang_signatures(module)
    attached = [stated[entry] for entry in entry_functions(module) if entry in stated]
    if target.is_library and has_room_on_entries(module):
        return
    for signature, node in attached[:1]:
        if target.is_library:
            cx.warning(
                node,
                "a library's entry point can keep its root signature from validator 1.7 on, so it "
                "is left out; raise -validator-version, or compile the entry point alone",
            )
            continue
        handles = cx.get(resource_map, module)
        used = list(filter(handles.uses, handles.resources))
        for fault in coverage_faults(signature, target.stage, used):
            cx.error(node, fault)
        if signature.version >= (1, 2):
            cx.warning(
                node,
                "a static sampler's flags need root signature 1.2, which Microsoft's validator "
                "refuses up to version 1.10",
            )
        set_root_signature(module, signature)
        cx.count("root signatures embedded")
    drop_clang_root_signatures(module)
