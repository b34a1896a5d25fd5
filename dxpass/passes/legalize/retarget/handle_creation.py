"""Moves handle creation across shader model 6.6, which brought bindings and annotations."""

from __future__ import annotations

from dxpass.analysis.handles import HandleTracer
from dxpass.dxil.clang.handle_types import cbuffer_size
from dxpass.dxil.enums import ResourceKind
from dxpass.dxil.model.resource_writer import write_resources
from dxpass.dxil.model.resources import (
    Resource,
    binding_constant,
    declared_type,
    properties_constant,
)
from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.calls import Op, calls, emit, op_of
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.builder import Builder, indexed_type
from dxpass.ir.constants import Constant, ConstantExpr, const_expr
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import ArrayType, Type, array_type
from dxpass.ir.values import Value


def convert_handles(
    module: Module, target: Target, handles: HandleTracer, foreign: list[Resource]
) -> int:
    """Make every handle the way that the target does, and tell how many were changed.

    `foreign` has the resources whose globals must change type.
    """
    annotates = target.model >= Op.AnnotateHandle.min_model
    declarations = [each for name, each in module.functions.items() if "Handle" in name]
    makers = calls(module, Op.CreateHandle if annotates else Op.CreateHandleFromBinding)
    for call, resource in [(call, handles.resource_of(call)) for call in makers]:
        if resource is None:
            raise error_at(call, "no resource in !dx.resources has the binding of this handle")
        builder, place = Builder.before(call), call.operands[-2:]
        if annotates:
            made = emit(builder, Op.CreateHandleFromBinding, binding_constant(resource), *place)
            made = _annotate(builder, made, resource)
        else:
            made = emit(builder, Op.CreateHandle, resource.resource_class, resource.id, *place)
        made.update(name=call.name)
        call.replace_with(made)
    for call in [] if annotates else calls(module, Op.AnnotateHandle):
        call.replace_with(call.operands[1])
    _retype_symbols(module, handles.resources, set(foreign))
    module.erase_uncalled([each for each in declarations if each.name.startswith("dx.op.")])
    return len(makers) + len(foreign)


def _annotate(builder: Builder, handle: Value, resource: Resource) -> Instruction:
    if resource.kind is ResourceKind.TBuffer and resource.element_type is not None:
        resource = resource._replace(byte_size=cbuffer_size(resource.element_type))
    return emit(builder, Op.AnnotateHandle, handle, properties_constant(resource))


def _retype_symbols(module: Module, resources: list[Resource], foreign: set[Resource]) -> None:
    replacements: dict[Constant, Constant] = {}
    names: dict[GlobalVariable, str] = {}
    table = []
    for resource in resources:
        old, declared = resource.variable, declared_type(resource.symbol)
        if old and resource.symbol and declared and resource in foreign:
            if old in replacements:
                raise error_at(old, "two resources in !dx.resources share this global")
            element = declared if declared_type(old) is HANDLE else HANDLE
            new = module.add_variable(old.name, _holding(old.value_type, element))
            new.update(is_constant=old.is_constant, align=old.align, linkage=old.linkage)
            _move_users(old, new, resource)
            replacements[old], names[new] = new, old.name
            as_declared = const_expr("bitcast", resource.symbol.type, [new])
            resource = resource._replace(symbol=as_declared if element is HANDLE else new)
        table.append(resource)
    if replacements:
        write_resources(module, table)
        module.replace_globals(replacements)
    for new, name in names.items():
        module.erase(module.variables[name])
        module.rename(new, name)


def _holding(type: Type, element: Type) -> Type:
    """`type` with another element under its array dimensions."""
    if isinstance(type, ArrayType):
        return array_type(_holding(type.element, element), type.count)
    return element


def _move_users(old: GlobalVariable, new: GlobalVariable, resource: Resource) -> None:
    """Repeat each chain of indexing, load and handle creation on the new global."""
    pending = [(user, _moved_constant(user, new)) for user in old.users]
    doomed = []
    while pending:
        inst, pointer = pending.pop()
        doomed.append(inst)
        builder, source = (
            Builder.before(inst),
            pointer.type.parts[0] if pointer.type.parts else None,
        )
        if op_of(inst) is Op.CreateHandleForLib:
            made = emit(builder, Op.CreateHandleForLib, pointer)
            is_handle = pointer.type is HANDLE
            inst.replace_uses_with(_annotate(builder, made, resource) if is_handle else made)
            continue
        if inst.opcode == "getelementptr" and source is not None:
            made = builder.gep(source, pointer, inst.operands[1:], inst.flags)
        elif inst.opcode == "load" and source is not None:
            made = builder.load(source, pointer, inst.align)
        else:
            raise error_at(
                inst,
                f"cannot take this use of {resource.label} across shader model 6.6: a resource's "
                "global may only be indexed, loaded and passed to createHandleForLib",
            )
        made.update(metadata=inst.metadata, name=inst.name)
        pending += [(user, made) for user in inst.users]
    for inst in reversed(doomed):
        inst.erase()


def _moved_constant(user: Instruction, new: GlobalVariable) -> Value:
    def moved(pointer: Value) -> Constant:
        if not isinstance(pointer, ConstantExpr):
            return new
        base = moved(pointer.operands[0])
        if pointer.opcode != "getelementptr":
            raise error_at(user, "cannot take a cast of a resource across shader model 6.6")
        source, indices = base.type.parts[0], pointer.operands[1:]
        type = new.module.pointer_to(indexed_type(source, indices))
        return const_expr(pointer.opcode, type, [base, *indices], source, pointer.flags)

    return moved(user.operands[0])
