"""Global variables, and the declarations and parameters of functions."""

from __future__ import annotations

import re

from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE, Stage
from dxpass.ir.attributes import split_string_attribute
from dxpass.ir.constants import Constant, ConstantAggregate, ConstantExpr
from dxpass.ir.dominance import postorder
from dxpass.ir.intrinsics import is_debug_intrinsic
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import VOID, ArrayType, PointerType, StructType, Type
from dxpass.validate.op_calls import is_operation
from dxpass.validate.rule import Faults, on_function, on_module
from dxpass.validate.rules.code.type_rules import type_faults
from dxpass.validate.shader import Shader

_STAGES_WITH_PARAMETERS = (Stage.anyhit, Stage.closesthit, Stage.miss, Stage.callable)
_HELPER_LANE_VARIABLE = "dx.ishelper"
_STRING_ATTRIBUTES = {
    "fp32-denorm-mode": ("any", "ftz", "preserve"),
    "waveops-include-helper-lanes": None,
}
_OBJECT_NAME = (
    r"dx\.types\.|(?!.*_slice_type$)(class\.|struct\.)?("
    r"Sampler(Comparison)?State$|RaytracingAccelerationStructure$"
    r"|(Constant|Texture|AppendStructured|ConsumeStructured)Buffer<|FeedbackTexture2D(Array)?<"
    r"|(RW|RasterizerOrdered)?(ByteAddressBuffer$|(Structured)?Buffer<"
    r"|Texture([123]D|2DMS|Cube)(Array)?<)"
    r"|(Point|Line|Triangle)Stream<|EmptyNode(Input|Output|OutputArray)$|NodeOutput(Array)?<"
    r"|(RW)?(Dispatch|Group|Thread)Node(Input|Output)Records?<)"
)


@on_module
def variables_are_internal_and_used(module: Module, shader: Shader) -> Faults:
    symbols = [each.symbol for each in shader.resources] if shader.target.is_library else []
    # From 6.6 the global is a handle, and the record has a cast of it.
    has_casts = shader.target.model >= (6, 6)
    resources = set(postorder(filter(None, symbols), _parts) if has_casts else symbols)
    referenced = _referenced_by_constants(shader)
    for name, variable in module.variables.items():
        is_helper_flag = shader.target.is_library and name == _HELPER_LANE_VARIABLE
        if _is_storage(variable):
            for rule, message, *_ in type_faults(variable.value_type, shader):
                yield rule, message, variable
        if _is_storage(variable) or variable in resources or is_helper_flag:
            if not variable.users and variable not in referenced:
                yield "Decl.UsedInternal", f"nothing uses @{name}; remove it", variable
        elif any(variable in user.operands for user in variable.users):
            message = f"@{name} is used but has no storage; make it internal or group-shared"
            yield "Decl.NotUsedExternal", message, variable


def _is_storage(variable: GlobalVariable) -> bool:
    space = variable.type.addrspace
    return space == GROUPSHARED_ADDRSPACE or (space == 0 and variable.linkage == "internal")


def _parts(constant: Constant) -> tuple[Constant, ...]:
    if isinstance(constant, ConstantAggregate):
        return constant.elements
    return constant.operands if isinstance(constant, ConstantExpr) else ()


def _referenced_by_constants(shader: Shader) -> set[Constant]:
    casts = [x.symbol for x in shader.resources if isinstance(x.symbol, ConstantExpr)]
    initializers = [variable.initializer for variable in shader.module.variables.values()]
    return set(postorder(filter(None, [*casts, *initializers]), _parts))


@on_function
def declaration_is_a_called_operation(function: Function, shader: Shader) -> Faults:
    name = function.name
    is_marker = name.startswith("llvm.lifetime.") and shader.is_dxil_at_least((1, 6))
    if function.blocks or is_marker or is_debug_intrinsic(name):
        return
    if not is_operation(function) and not shader.target.is_library:
        yield "Decl.DxilFnExtern", f"@{name} is no DXIL operation; define it, or run legalize"
    elif not function.users:
        yield "Decl.UsedExternalFunction", f"nothing calls @{name}; remove its declaration"
    elif any(user.callee is None for user in function.users):
        yield "Decl.FnIsCalled", f"@{name} is used as a value; only call it"


@on_function
def shader_function_is_void(function: Function, shader: Shader) -> Faults:
    entry = shader.entries.get(function)
    if not function.blocks or not (entry or function in shader.hull_shaders):
        return
    if function.args and not (entry and entry.stage in _STAGES_WITH_PARAMETERS):
        yield (
            "Flow.FunctionCall",
            f"a shader of this stage takes no parameters; drop those of @{function.name}",
        )
    if function.value_type.result is not VOID:
        yield "Decl.ShaderReturnVoid", f"@{function.name} is a shader; make it return void"


@on_function
def parameters_are_plain(function: Function, shader: Shader) -> Faults:
    if not _is_users_own(function):
        return
    types = function.value_type.parts
    flat = shader.target.is_library or not function.blocks
    if not flat and any(isinstance(_pointed_to(type), StructType) for type in types[1:]):
        yield "Decl.FnFlattenParam", f"split the struct parameters of @{function.name}"
    nested = postorder(types, lambda type: type.parts)
    if any(isinstance(type, StructType) and re.match(_OBJECT_NAME, type.name) for type in nested):
        yield "Decl.ResourceInFnSig", f"@{function.name} passes a resource or object; inline it"


@on_function
def attributes_are_known(function: Function, shader: Shader) -> Faults:
    if not _is_users_own(function):
        return
    for kind in function.metadata:
        yield "Meta.Used", f"functions take no metadata; remove !{kind} from @{function.name}"
    for attribute in () if shader.target.is_library else function.attributes.function:
        if attribute.startswith('"'):
            key, value = split_string_attribute(attribute)
            allowed = _STRING_ATTRIBUTES.get(key, ())
            if allowed is not None and value not in allowed:
                yield (
                    "Decl.FnAttribute",
                    f"DXIL has no {attribute}; remove it from @{function.name}",
                )


def _is_users_own(function: Function) -> bool:
    return not (is_operation(function) or function.name.startswith("llvm."))


def _pointed_to(type: Type) -> Type:
    while isinstance(type, PointerType | ArrayType):
        type = type.parts[0]
    return type
