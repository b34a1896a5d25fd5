"""Gives every pointer its pointee, which turns modern IR into LLVM 3.7's dialect."""

from __future__ import annotations

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.entry_points import has_native_16bit
from dxpass.dxil.model.target import DXIL_TRIPLE, states_shader_model, target_of, write_versions
from dxpass.ir.builder import Builder, indexed_type
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    Undef,
    const_aggregate,
    const_expr,
    i32,
    is_zero,
    undef,
    zero,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.inventory import inventory_of
from dxpass.ir.layout import MIN_PRECISION_LAYOUT, NATIVE_16BIT_LAYOUT
from dxpass.ir.metadata import map_values
from dxpass.ir.module import Function, Global, Module
from dxpass.ir.types import (
    I8,
    ArrayType,
    PointerType,
    StructType,
    Type,
    array_type,
    function_type,
    innermost,
    member_count,
    member_type,
    pointer_type,
    struct_type,
)
from dxpass.ir.values import MetadataValue, Value
from dxpass.passes.legalize.memory._storage.contents import leaf_types
from dxpass.passes.legalize.memory._storage.pointees import Pointees, accessed_type


@module_pass("type-pointers", applies_to="modern")
def type_pointers(module: Module, cx: Context) -> None:
    """Give pointers their pointee types, and the module DXIL's triple and data layout.

    A parameter's pointee comes from its attributes, its uses or its callers. Run `flatten-memory`
    first: byte offsets mean something else under DXIL's layout.
    """
    target = target_of(module)
    layout = NATIVE_16BIT_LAYOUT if has_native_16bit(module) else MIN_PRECISION_LAYOUT
    users = [
        inst
        for function in module.definitions()
        if any(isinstance(type, PointerType) for type in inventory_of(function).types())
        for inst in function.instructions()
        if _touches_pointers(inst)
    ]
    pointees = Pointees()
    results = [(inst, pointees.typed(inst)) for inst in users if _is_opaque(inst.type)]
    signatures = [
        (function, [pointees.typed(arg) for arg in function.args], pointees.result_of(function))
        for function in module.functions.values()
    ]

    if not states_shader_model(module) and target.model != (0, 0):
        write_versions(module, target)
    module.update(typed_pointers=True, triple=DXIL_TRIPLE, datalayout=layout)
    for function, params, result in signatures:
        _retype_function(function, params, result)
    _retype_variables(module)
    for inst, type in results:
        inst.type = type
    for inst in users:
        _fit_operands(inst, cx)
    map_values(module.metadata_roots(), _typed_value)
    for call in module.intrinsic_calls("llvm.dbg.value", "llvm.dbg.declare"):
        for operand in call.operands:
            if isinstance(operand, MetadataValue) and isinstance(operand.content, Constant):
                operand.wrap(_typed_constant(operand.content))


def _is_opaque(type: Type) -> bool:
    return isinstance(type, PointerType) and type.pointee is None


def _touches_pointers(inst: Instruction) -> bool:
    for value in inst.operands:
        if value.type.__class__ is PointerType:
            return True
    return inst.type.__class__ is PointerType


def _retype_function(function: Function, params: list[Type], result: Type) -> None:
    for arg, type in zip(function.args, params):
        arg.type = type
    signature = function_type(result, params, function.value_type.variadic)
    function.update(value_type=signature, type=pointer_type(signature))


def _retype_variables(module: Module) -> None:
    for variable in module.variables.values():
        variable.update(type=pointer_type(variable.value_type, variable.type.addrspace))
    for variable in module.variables.values():
        if _holds_pointers(variable.value_type):
            if variable.users or variable.initializer is None:
                message = f"@{variable.name} holds a pointer, which DXIL cannot keep in memory"
                raise error_at(variable, message)
            table = _typed_constant(variable.initializer)
            pointer = pointer_type(table.type, variable.type.addrspace)
            variable.update(initializer=table, value_type=table.type, type=pointer)


def _holds_pointers(type: Type) -> bool:
    return any(map(_is_opaque, leaf_types(type)))


def _typed_value(value: Value) -> Value:
    return _typed_constant(value) if isinstance(value, Constant) else value


def _typed_constant(constant: Constant) -> Constant:
    if isinstance(constant, Global) or not _holds_pointers(constant.type):
        return constant
    if isinstance(constant, ConstantExpr):
        return _typed_expression(constant)
    if not isinstance(constant, ConstantAggregate):
        type = _with_byte_pointers(constant.type)
        return undef(type) if isinstance(constant, Undef) else zero(type)
    members = [_typed_constant(member) for member in constant.elements]
    if isinstance(constant.type, StructType):
        fields = [member.type for member in members]
        return const_aggregate(struct_type(fields, packed=constant.type.packed), members)
    element = members[0].type
    if any(member.type is not element for member in members):
        element = _with_byte_pointers(constant.elements[0].type)
        members = [_fit_constant(member, element) for member in members]
    return const_aggregate(array_type(element, len(members)), members)


def _with_byte_pointers(type: Type) -> Type:
    if isinstance(type, PointerType):
        return pointer_type(type.pointee or I8, type.addrspace)
    if isinstance(type, ArrayType):
        return array_type(_with_byte_pointers(type.element), type.count)
    if isinstance(type, StructType) and _holds_pointers(type):
        return struct_type(map(_with_byte_pointers, type.fields), packed=type.packed)
    return type


def _typed_expression(expression: ConstantExpr) -> Constant:
    assert isinstance(expression.type, PointerType)
    space = expression.type.addrspace
    base, *indices = expression.operands
    base = _typed_constant(base)
    if expression.value_type is None:
        pointee = base.type.pointee if isinstance(base.type, PointerType) else I8
        return const_expr(expression.opcode, pointer_type(pointee, space), [base])
    base = _fit_constant(base, pointer_type(expression.value_type, space))
    type = pointer_type(indexed_type(expression.value_type, indices), space)
    flags = ("inbounds",) if "inbounds" in expression.flags else ()
    return const_expr("getelementptr", type, [base, *indices], expression.value_type, flags)


def _leading_member_path(source: Type, wanted: Type) -> list[Constant]:
    """The zero indices that turn a `source` pointer into a `wanted` one; empty if none do."""
    assert isinstance(source, PointerType) and isinstance(wanted, PointerType)
    path: list[Constant] = [i32(0)]
    type = source.pointee
    while type is not None and type is not wanted.pointee:
        type = member_type(type, 0) if member_count(type) else None
        path.append(i32(0))
    return path if type is not None and wanted.pointee is not I8 else []


def _fit_constant(constant: Constant, wanted: Type) -> Constant:
    if constant.type is wanted:
        return constant
    if not isinstance(constant, Global | ConstantExpr):
        return undef(wanted) if isinstance(constant, Undef) else zero(wanted)
    if path := _leading_member_path(constant.type, wanted):
        source = constant.type.parts[0]
        return const_expr("getelementptr", wanted, [constant, *path], source, ("inbounds",))
    return const_expr("bitcast", wanted, [constant])


def _wanted_type(inst: Instruction, index: int) -> Type:
    """The type that a pointer operand must have."""
    given = inst.operands[index].type
    assert isinstance(given, PointerType)
    if pointee := accessed_type(inst, index):
        return pointer_type(pointee, given.addrspace)
    if inst.callee is not None and index < len(inst.callee.args):
        return inst.callee.args[index].type
    if inst.opcode in ("phi", "select"):
        return inst.type
    if inst.opcode == "ret":
        return inst.function.value_type.result
    return _typed_value(inst.operands[0 if inst.opcode == "icmp" else index]).type


def _counts_bytes(value: Value) -> bool:
    if not isinstance(value, Instruction | ConstantExpr) or value.value_type is None:
        return False
    is_step = value.opcode == "getelementptr" and not all(map(is_zero, value.operands[1:]))
    return is_step and innermost(value.value_type) is I8


def _fit_operands(inst: Instruction, cx: Context) -> None:
    if inst.opcode in ("alloca", "load", "store", "insertvalue", "extractvalue"):
        held = inst.operands[0].type if inst.opcode == "store" else inst.type
        held = inst.value_type if inst.opcode == "alloca" else held
        if isinstance(held, PointerType) or _holds_pointers(held) or "value" in inst.opcode:
            cx.error(inst, f"this {inst.opcode} keeps a pointer in memory, which DXIL cannot do")
            return
    if any(map(_counts_bytes, (inst, *inst.operands))):
        cx.error(inst, "DXIL has no byte offsets; flatten-memory removes those into variables")
        return
    operands = list(inst.operands)
    edge_values: dict[object, Value] = {}
    for index, value in enumerate(operands):
        if not isinstance(value.type, PointerType):
            continue
        wanted = _wanted_type(inst, index)
        if isinstance(value, Constant):
            operands[index] = _fit_constant(_typed_constant(value), wanted)
        elif value.type is not wanted:
            place = inst.targets[index].terminator if inst.opcode == "phi" else inst
            if (place, value, wanted) not in edge_values:
                edge_values[place, value, wanted] = _fit(Builder.before(place), value, wanted)
                cx.count("pointers converted")
            operands[index] = edge_values[place, value, wanted]
    inst.set_operands(operands)


def _fit(builder: Builder, pointer: Value, wanted: Type) -> Value:
    if path := _leading_member_path(pointer.type, wanted):
        return builder.gep(pointer.type.parts[0], pointer, path, ("inbounds",))
    return builder.cast("bitcast", pointer, wanted)
