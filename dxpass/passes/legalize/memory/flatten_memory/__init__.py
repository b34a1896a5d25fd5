"""Chooses the variables that need another form. `flattening` gives it to them."""

from __future__ import annotations

from collections.abc import Iterator

from dxpass.analysis.pointers import derivation
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.model.target import Target, target_of
from dxpass.dxil.vector_forms import has_native_form, may_carry
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import instructions_in
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import ArrayType, PointerType, Type, innermost, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.contents import leaf_types

_VARIABLE_SPACES = (0, GROUPSHARED_ADDRSPACE)


@module_pass("flatten-memory")
def flatten_memory(module: Module, cx: Context, *, casts: bool = False) -> None:
    """Turn local, static and groupshared variables into scalars and one-dimensional arrays.

    Byte offsets, block copies, accesses of another type and choices among pointers become plain
    element accesses. From shader model 6.9, vectors stay whole. A variable that is passed to a
    function keeps its members, and legal DXIL is left alone. `casts` also rewrites the accesses
    that view a variable as a struct or vector, as inlined library functions view matrices.
    """
    functions = module.definitions()
    variables: list[GlobalVariable | Instruction] = [
        *filter(_is_data, module.variables.values()),
        *instructions_in(module, "alloca"),
    ]
    roots: list[Value] = []
    if module.typed_pointers:
        target = target_of(module)
        roots += [variable for variable in variables if not _is_legal(variable.value_type, target)]
        if casts and not target.is_library:
            viewed = {base for function in functions for base in _viewed_as_aggregates(function)}
            roots += [each for each in variables if each in viewed and each not in roots]
    else:
        _refuse_pointer_tables(module)
        arguments = [arg for function in functions for arg in function.args]
        roots += [*variables, *[arg for arg in arguments if isinstance(arg.type, PointerType)]]
    if roots:
        from dxpass.passes.legalize.memory.flatten_memory.flattening import Flattening

        Flattening(module, cx).run(roots)


def _viewed_as_aggregates(function: Function) -> Iterator[Value]:
    for inst in function.instructions():
        if inst.opcode in ("load", "store"):
            base, steps = derivation(inst.operands[-1])
            casts = [step for step in steps if step.opcode == "bitcast"]
            if any(innermost(x.type.parts[0]).parts for c in casts for x in (c, c.operands[0])):
                yield base


def _refuse_pointer_tables(module: Module) -> None:
    """An address in an initializer would outlive the variable that it points into."""
    for variable in module.variables.values():
        if variable.users and any(
            isinstance(t, PointerType) for t in leaf_types(variable.value_type)
        ):
            message = f"@{variable.name} holds a pointer, which DXIL cannot keep in memory"
            raise error_at(variable, message)


def _is_data(variable: GlobalVariable) -> bool:
    """Whether the shader keeps numbers in it. Resources and their names are for other passes."""
    space, module = variable.type.addrspace, variable.module
    if space not in _VARIABLE_SPACES or variable.name.startswith(("llvm.", "dx.")):
        return False
    if not space and variable.initializer is None:
        return False
    is_name = all(".resource.handlefrom" in user.intrinsic for user in variable.users)
    if is_name and (variable.users or module.typed_pointers):
        return False
    return all(map(scalar_bits, leaf_types(variable.value_type)))


def _is_legal(type: Type, target: Target) -> bool:
    if isinstance(type, ArrayType) and isinstance(type.element, ArrayType):
        return False
    return all(
        has_native_form(leaf, target) or (target.is_library and may_carry(leaf, target))
        for leaf in leaf_types(type)
    )
