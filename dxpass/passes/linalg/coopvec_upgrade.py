"""The coopvec-upgrade pass."""

from __future__ import annotations

from dxpass.analysis.resource_map import resource_map
from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import ResourceClass, ResourceKind
from dxpass.dxil.linalg.matrix_types import (
    LINALG_MODEL,
    LINALG_VALIDATOR,
    STRIDED_LAYOUTS,
    Scope,
    k_limits,
)
from dxpass.dxil.linalg.ops import COOPVEC_OPS, matrix_op_functions
from dxpass.dxil.model.resources import Resource
from dxpass.dxil.model.target import set_shader_model, set_validator_version, target_of
from dxpass.dxil.operations.calls import Op
from dxpass.ir.constants import int_value
from dxpass.ir.module import Module
from dxpass.passes.linalg._coopvec_translation import Translation
from dxpass.validate.linalg.meaning import checked_calls

_K_LIMITS = k_limits(Scope.Thread)


@module_pass("coopvec-upgrade")
def coopvec_upgrade(
    module: Module, cx: Context, *, split: bool = False, whole_bounds: bool = False
) -> None:
    """Rewrite cooperative-vector operations to LinAlg, for shader model 6.10.

    The validator version rises with the shader model. A product that LinAlg cannot express is an
    error; linalg-emulate takes those too.

    With split, a row- or column-major product whose K is too large becomes a chain of products,
    which rounds each partial sum. With whole-bounds, an access that is partly out of bounds stays
    wholly void; that asks buffers for their size, so none may be a root descriptor.
    """
    calls = checked_calls(module, cx)
    translations = [
        Translation(call, op, whole_bounds=whole_bounds, piece=_K_LIMITS[-1] * split)
        for call, op in calls.items()
        if op in COOPVEC_OPS
    ]
    if not translations:
        return
    resources = cx.get(resource_map, module)
    for old in translations:
        if old.op in (Op.MatVecMul, Op.MatVecMulAdd):
            _check_product(old, resources.properties_of(old.arg("matrixBuffer")), cx)
        if old.op is not Op.VectorAccumulate and old.layout not in STRIDED_LAYOUTS:
            _warn_of_opaque_layout(old, cx)
    cx.raise_errors()
    for old in translations:
        old.run()
    cx.count("operations upgraded", len(translations))
    module.erase_uncalled(matrix_op_functions(module))
    target = target_of(module)
    set_shader_model(module, max(target.model, LINALG_MODEL))
    set_validator_version(module, max(target.validator, LINALG_VALIDATOR))


def _check_product(old: Translation, buffer: Resource | None, cx: Context) -> None:
    refusal = f"this {old.op} cannot be upgraded"
    depth, least, most = old.number("matrixK"), _K_LIMITS[0], _K_LIMITS[-1]
    splits = old.layout in STRIDED_LAYOUTS and (depth % most or most) >= least
    if depth not in _K_LIMITS and not (splits and old.piece):
        cause = f"its K is {depth}, and LinAlg allows {least} to {most}"
        advice = "use coopvec-upgrade<split>" if splits else "reshape the matrix"
        cx.error(old.call, f"{refusal}: {cause}; {advice}, or use linalg-emulate")
    elif depth > most:
        cx.warning(old.call, f"K is split into pieces of {most}, and each partial sum is rounded")
    found = buffer and (buffer.resource_class, buffer.kind)
    if found != (ResourceClass.SRV, ResourceKind.RawBuffer):
        cause = "LinAlg loads such a matrix only from an SRV, not from a UAV"
        cx.error(old.call, f"{refusal}: {cause}; bind a ByteAddressBuffer, or use linalg-emulate")


def _warn_of_opaque_layout(old: Translation, cx: Context) -> None:
    cx.warning(
        old.call,
        f"the {old.layout.name} layout is opaque and may differ under LinAlg; "
        "convert the matrix data again with the LinAlg host API",
    )
    if int_value(old.arg("matrixStride")) != 0:
        cx.warning(old.call, f"the {old.layout.name} layout has no stride, so this one becomes 0")
