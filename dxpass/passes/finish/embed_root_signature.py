"""The pass `embed-root-signature`."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.entry_points import entry_functions
from dxpass.dxil.records import Record
from dxpass.dxil.target import target_of
from dxpass.ir.module import Module

_CLANG_METADATA = "dx.rootsignatures"


@module_pass("embed-root-signature")
def embed_root_signature(module: Module, cx: Context) -> None:
    """Serialize the entry point's root signature from clang's !dx.rootsignatures.

    The bytes go into !dx.rootSignature, which a container's writer moves to the RTS0 part.
    """
    nodes = module.named_metadata.get(_CLANG_METADATA)
    if nodes is None:
        return
    from dxpass.formats.container.root_signature import pack_root_signature, set_root_signature
    from dxpass.passes.finish.root_elements import check_coverage, read_root_signature

    entries = entry_functions(module)
    records = [Record(module, node, "a root signature", 3) for node in nodes]
    attached = [record for record in records if record.field(0) in entries]
    if attached and target_of(module).is_library:
        cx.warning(
            attached[0].node,
            "a library has no place for an entry point's root signature, so it is left out; "
            "declare a GlobalRootSignature subobject, or compile the entry point alone",
        )
    elif attached:
        signature = read_root_signature(attached[0])
        check_coverage(signature, attached[0], cx)
        if signature.version >= 3:
            cx.warning(
                attached[0].node,
                "a static sampler's flags need root signature 1.2, which Microsoft's validator "
                "refuses up to version 1.10",
            )
        set_root_signature(module, pack_root_signature(signature))
        cx.count("root signatures embedded")
    module.set_metadata(_CLANG_METADATA, None)
