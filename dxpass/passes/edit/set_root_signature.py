"""Gives a shader the root signature in a file."""

from dxpass.analysis.calls import reached_from
from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.container_state import is_root_signature_only
from dxpass.dxil.model.entry_points import EntryPoint, entry_points
from dxpass.dxil.model.root_signature import storage
from dxpass.dxil.model.root_signature.description import MAX_WORDS, RootFlag, RootSignature
from dxpass.dxil.model.root_signature.serialized import VERSIONS
from dxpass.dxil.model.target import target_of, version_text
from dxpass.dxil.operations.families import RAY_STAGES
from dxpass.formats.container.root_signature_file import read_root_signature
from dxpass.formats.files import read_file
from dxpass.ir.diagnostics import error_at, error_in_file
from dxpass.ir.module import Module
from dxpass.validate.root_faults import coverage_faults, own_faults

_VERSIONS = {version_text(version): version for version in VERSIONS.values()}


@module_pass("set-root-signature")
def set_root_signature(
    module: Module, cx: Context, *, file: str = "", version: str = "", entry: str = ""
) -> None:
    """Replace the root signature: set-root-signature<file=FILE>.

    FILE is in HLSL's root signature language, or is a compiled root signature or a shader that has
    one. `version` is 1.0, 1.1 or 1.2, for the language. In a library, every entry point but the
    ray-tracing ones gets it, unless `entry` names one.
    """
    if not file:
        raise error_at(module, "name the file, as in set-root-signature<file=main.rs>")
    if version and version not in _VERSIONS:
        raise error_at(module, f"a root signature's version is 1.0, 1.1 or 1.2, not '{version}'")
    signature = read_root_signature(read_file(file), file, _VERSIONS.get(version))
    if version and signature.version != _VERSIONS[version]:
        found = version_text(signature.version)
        raise error_in_file(file, f"it was compiled as version {found}, not {version}")
    for fault in own_faults(signature):
        raise error_in_file(file, fault)
    if is_root_signature_only(module):
        storage.set_root_signature(module, signature)
        return
    if signature.flags & RootFlag.LOCAL_ROOT_SIGNATURE:
        raise error_in_file(file, "a local root signature can only be a library's subobject")
    if signature.words > MAX_WORDS:
        size = f"takes {signature.words} words, and Direct3D allows {MAX_WORDS}"
        cx.warning(module, f"the root signature in {file} {size}")
    owners = _owners(module, entry)
    for owner in owners:
        _check_coverage(module, cx, signature, owner)
    for owner in owners:
        storage.set_root_signature(module, signature, owner.name)


def _owners(module: Module, name: str) -> list[EntryPoint]:
    entries = [entry for entry in entry_points(module) if entry.function]
    if name:
        return [entry_points(module)[storage.entry_index(module, name)]]
    if owners := [entry for entry in entries if entry.stage not in RAY_STAGES]:
        return owners
    raise error_at(
        module,
        "no entry point here can have a root signature; ray-tracing shaders take subobjects",
    )


def _check_coverage(
    module: Module, cx: Context, signature: RootSignature, entry: EntryPoint
) -> None:
    handles = cx.get(resource_map, module)
    needed = handles.resources
    # In a library and in clang's IR, the table also has what this entry point never reaches.
    if target_of(module).is_library or not module.typed_pointers:
        reached = set(reached_from(entry.functions, cx))
        needed = [r for r in needed if any(use.function in reached for use in handles.uses(r))]
    for fault in coverage_faults(signature, entry.stage, needed):
        raise error_at(entry.function, fault)
