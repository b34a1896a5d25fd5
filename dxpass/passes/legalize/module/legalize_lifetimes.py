"""Brings lifetime markers into the form that the shader model and validator accept."""

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.attributes import Attributes
from dxpass.ir.builder import Builder
from dxpass.ir.constants import ConstantExpr, ConstantInt, const_int, is_zero, undef, zero
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import GlobalVariable, Module
from dxpass.ir.types import I8, I64, VOID, PointerType, Type, function_type
from dxpass.ir.values import Value

_FIRST_MODEL_WITH_MARKERS = (6, 6)
_FIRST_VALIDATOR_WITH_UNDEF = (1, 6)
_ATTRIBUTES = Attributes(("nounwind",), params=((), ("nocapture",)))


@module_pass("legalize-lifetimes")
def legalize_lifetimes(module: Module, cx: Context, *, stores_only: bool = False) -> None:
    """Put lifetime markers in the form that the shader model and validator take.

    From 6.6 they stay, as LLVM 3.7 spells them; with `stores-only` they are then left as they
    are. Below 6.6 each becomes a store of `undef`, or of zero for validators before 1.6.
    """
    declarations = [f for f in module.functions.values() if f.intrinsic in LIFETIME_MARKERS]
    target = target_of(module)
    keep = target.model >= _FIRST_MODEL_WITH_MARKERS
    if not declarations or (keep and stores_only):
        return
    layout = DataLayout.of(module)
    legal_type = function_type(VOID, [I64, module.pointer_to(I8)])
    for declaration in declarations:
        name = declaration.intrinsic
        if keep and declaration.name == name and declaration.value_type is legal_type:
            if any(word.startswith("memory") for word in declaration.attributes.function):
                declaration.update(attributes=_ATTRIBUTES)
            continue
        markers = declaration.calls()
        module.rename(declaration, "")
        for marker in markers:
            pointer = marker.args[-1]
            assert isinstance(pointer.type, PointerType)
            base, type = _marked_object(pointer)
            builder = Builder.before(marker)
            size = _marked_size(marker, type, layout)
            if keep and size is not None and pointer.type.addrspace == 0:
                callee = module.declare(name, legal_type, _ATTRIBUTES)
                bytes_pointer = builder.cast("bitcast", pointer, legal_type.params[1])
                builder.call(callee, [const_int(I64, size), bytes_pointer])
                cx.count("markers kept")
            elif not keep and type is not None and size == layout.size_of(type):
                fill = undef if target.validator >= _FIRST_VALIDATOR_WITH_UNDEF else zero
                builder.store(fill(type), base, layout.align_of(type))
                cx.count("markers made stores")
            marker.erase()
            if pointer is not base:
                erase_if_dead(pointer)
        if not declaration.users:
            module.erase(declaration)


def _marked_object(pointer: Value) -> tuple[Value, Type | None]:
    """What lies behind the casts, and its type where that is known and may be overwritten."""
    seen = set()
    while isinstance(pointer, Instruction | ConstantExpr) and pointer not in seen:
        is_cast = pointer.opcode in ("bitcast", "getelementptr")
        if not is_cast or not all(map(is_zero, pointer.operands[1:])):
            break
        seen.add(pointer)
        pointer = pointer.operands[0]
    if isinstance(pointer, Instruction) and pointer.opcode == "alloca" and not pointer.operands:
        return pointer, pointer.value_type
    if isinstance(pointer, GlobalVariable):
        return pointer, None if pointer.initializer else pointer.value_type
    return pointer, None


def _marked_size(marker: Instruction, type: Type | None, layout: DataLayout) -> int | None:
    """A marker without a size, or with -1, covers the whole object."""
    size = marker.args[0]
    if isinstance(size, ConstantInt) and size.signed >= 0:
        return size.value
    return None if type is None else layout.size_of(type)
