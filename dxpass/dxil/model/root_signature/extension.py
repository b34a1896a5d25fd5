"""Makes root signatures bind a resource that is new to the shader."""

from dxpass.dxil.enums import Stage
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.root_signature.bindings import (
    DENYING_FLAGS,
    first_clash,
    is_addressable,
    root_bindings,
)
from dxpass.dxil.model.root_signature.description import (
    MAX_WORDS,
    DescriptorRange,
    DescriptorTable,
    RootDescriptor,
    RootParameter,
    RootSignature,
)
from dxpass.dxil.model.root_signature.storage import StoredSignature, edit_root_signatures
from dxpass.ir.diagnostics import error_at
from dxpass.ir.module import Module


def bind_in_root_signatures(module: Module, resource: Resource) -> None:
    """Append a parameter, so that the application's existing arguments keep their indices.

    Every stage sees it, so shaders that share a signature still do after the same addition.
    A library's local signatures are left alone: its global ones bind the resource.
    """

    def extended(stored: StoredSignature) -> RootSignature:
        signature = stored.signature
        if stored.is_local:
            return signature
        if not _is_bound(signature, stored.stage, resource):
            parameter = _parameter(resource, MAX_WORDS - signature.words)
            signature = signature._replace(parameters=(*signature.parameters, parameter))
            problem = f"{stored.label} cannot also bind {resource.label}"
            if clash := first_clash(signature):
                other = clash[1] if clash[0].element in _elements(parameter) else clash[0]
                raise error_at(module, f"{problem}: {other} is in the way; choose another register")
            if signature.words > MAX_WORDS:
                raise error_at(module, f"{problem}: it already fills all {MAX_WORDS} words")
        return signature._replace(flags=signature.flags & ~int(DENYING_FLAGS.get(stored.stage, 0)))

    edit_root_signatures(module, extended)


def _is_bound(signature: RootSignature, stage: Stage, resource: Resource) -> bool:
    return any(
        binding.is_visible_to(stage)
        and binding.covers(resource)
        and (is_addressable(resource) or not isinstance(binding.element, RootDescriptor))
        for binding in root_bindings(signature)
    )


def _parameter(resource: Resource, free_words: int) -> RootParameter:
    """A root descriptor needs no heap, but takes two words where a table takes one."""
    kind, register = resource.resource_class, resource.lower_bound
    if is_addressable(resource) and resource.size == 1 and free_words >= 2:
        return RootDescriptor(kind, register, resource.space)
    return DescriptorTable((DescriptorRange(kind, register, resource.size, resource.space),))


def _elements(parameter: RootParameter) -> tuple[object, ...]:
    return parameter.ranges if isinstance(parameter, DescriptorTable) else (parameter,)
