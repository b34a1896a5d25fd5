"""Removes the attributes and flags that LLVM 3.7 cannot represent."""

from functools import lru_cache

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import GROUPSHARED_ADDRSPACE
from dxpass.dxil.model.target import states_validator, target_of
from dxpass.dxil.operations.precision import is_fast
from dxpass.ir.attributes import NO_ATTRIBUTES, Attributes
from dxpass.ir.constants import (
    Constant,
    ConstantAggregate,
    ConstantExpr,
    Poison,
    const_aggregate,
    const_expr,
    undef,
)
from dxpass.ir.instructions import NO_METADATA
from dxpass.ir.inventory import inventory_of
from dxpass.ir.module import Function, Global, Module
from dxpass.ir.opcodes import FLOAT_BINARY
from dxpass.ir.values import MetadataValue, Value
from dxpass.passes.legalize.module.prune_metadata import prune_attachments, prune_module_flags

_FUNCTION_ATTRIBUTES = frozenset(
    {"alwaysinline", "argmemonly", "noduplicate", "noinline", "noreturn", "nounwind"}
    | {"readnone", "readonly"}
)
_STRING_ATTRIBUTES = ('"fp32-denorm-mode"', '"waveops-include-helper-lanes"')
_PARAMETER_ATTRIBUTES = frozenset(
    {"byval", "noalias", "nocapture", "nonnull", "readnone", "readonly", "signext", "sret"}
    | {"zeroext"}
)
_RESPELLED = {
    "memory(none)": "readnone",
    "memory(read)": "readonly",
    "captures(none)": "nocapture",
}
_FAST_MATH = ("nnan", "ninf", "nsz", "arcp")
_FLAGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(["add", "sub", "mul", "shl"], ("nuw", "nsw")),
    **dict.fromkeys(["udiv", "sdiv", "lshr", "ashr"], ("exact",)),
    **dict.fromkeys([*FLOAT_BINARY, "fcmp"], ("fast", *_FAST_MATH)),
    **dict.fromkeys(["load", "store", "atomicrmw", "cmpxchg"], ("volatile",)),
    "getelementptr": ("inbounds",),
}
_MAY_HOLD_POISON = (Poison, ConstantAggregate, ConstantExpr, MetadataValue)


@module_pass("strip-modern")
def strip_modern(module: Module, cx: Context) -> None:
    """Drop the attributes, flags, attachments and `poison` that LLVM 3.7 or the validator lacks.

    For validator version 0.0, experimental `"exp-*"` attributes stay.
    """
    experimental = states_validator(module) and target_of(module).validator == (0, 0)
    for variable in module.variables.values():
        _strip_symbol(variable)
        if variable.type.addrspace == GROUPSHARED_ADDRSPACE:
            # Groupshared memory starts undefined, whatever clang writes here.
            variable.update(linkage="external", initializer=None)
        elif variable.initializer is not None:
            linkage = "appending" if variable.linkage == "appending" else "internal"
            variable.update(linkage=linkage, initializer=_old_constant(variable.initializer))
    for function in module.functions.values():
        _strip_symbol(function)
        function.update(attributes=_old_attributes(function.attributes, experimental), align=0)
        _strip_code(function)
    prune_module_flags(module)


def _strip_symbol(symbol: Global) -> None:
    symbol.update(
        linkage="internal" if symbol.linkage == "private" else symbol.linkage,
        qualifiers=tuple(word for word in symbol.qualifiers if word == "unnamed_addr"),
        section="",
        metadata=NO_METADATA,
    )


def _strip_code(function: Function) -> None:
    """The caller has marked the function as changed, so plain fields are written directly."""
    found = inventory_of(function)
    may_hold_poison = {leaf for leaf in found.leaves() if isinstance(leaf, _MAY_HOLD_POISON)}
    for inst in found.instructions:
        if inst.flags:
            inst.flags = _old_flags(inst.opcode, inst.flags)
    for call in found.calls:
        if call.attributes is not NO_ATTRIBUTES and not call.attributes.bundles:
            call.attributes = _old_attributes(call.attributes, False)
    for inst in found.having("atomicrmw", "cmpxchg", "load", "store"):
        if inst.opcode in ("load", "store"):
            inst.ordering = ()
        else:
            inst.align, inst.ordering = 0, ("seq_cst",) * (len(inst.operands) - 1)
    for inst in found.with_metadata:
        prune_attachments(inst)
    for inst in found.instructions if may_hold_poison else ():
        if not may_hold_poison.isdisjoint(inst.operands):
            inst.set_operands(map(_old_value, inst.operands))


@lru_cache(maxsize=256)
def _old_flags(opcode: str, flags: tuple[str, ...]) -> tuple[str, ...]:
    """In 3.7, `fast` stands for reassociation together with all the other freedoms."""
    if is_fast(flags):
        flags = ("fast",)
    return tuple(flag for flag in _FLAGS.get(opcode, ()) if flag in flags)


@lru_cache(maxsize=256)
def _old_attributes(attributes: Attributes, experimental: bool) -> Attributes:
    def kept(words: tuple[str, ...], known: frozenset[str]) -> tuple[str, ...]:
        plain = {_RESPELLED.get(word, word.partition("(")[0]) for word in words}
        return tuple(sorted(plain & known))

    prefixes = (*_STRING_ATTRIBUTES, '"exp-') if experimental else _STRING_ATTRIBUTES
    strings = tuple(word for word in attributes.function if word.startswith(prefixes))
    params = tuple(kept(words, _PARAMETER_ATTRIBUTES) for words in attributes.params)
    return Attributes(
        kept(attributes.function, _FUNCTION_ATTRIBUTES) + strings,
        kept(attributes.result, _PARAMETER_ATTRIBUTES),
        params if any(params) else (),
        attributes.convention if attributes.convention == "fastcc" else "",
    )


def _old_value(value: Value) -> Value:
    if isinstance(value, MetadataValue) and isinstance(value.content, Constant):
        return MetadataValue(_old_constant(value.content))
    return _old_constant(value) if isinstance(value, Constant) else value


def _old_constant(constant: Constant) -> Constant:
    if isinstance(constant, ConstantAggregate):
        return const_aggregate(constant.type, map(_old_constant, constant.elements))
    if isinstance(constant, ConstantExpr):
        operands = [_old_constant(operand) for operand in constant.operands]
        flags = _old_flags(constant.opcode, constant.flags)
        return const_expr(constant.opcode, constant.type, operands, constant.value_type, flags)
    return undef(constant.type) if isinstance(constant, Poison) else constant
