"""What the numbers in cooperative-vector operations mean in LinAlg's terms."""

from dxpass.dxil.enums import ComponentType
from dxpass.dxil.linalg.components import COMPONENTS, Component
from dxpass.dxil.linalg.matrix_types import HOST_OUTER_PRODUCT_LAYOUT, Layout

_UNCHANGED = ("I16", "U16", "I32", "U32", "F16", "F32", "F8_E4M3FN", "F8_E5M2")

MEMORY_INTERPRETATIONS: dict[int, Component] = {
    **{ComponentType[name]: COMPONENTS[ComponentType[name]] for name in _UNCHANGED},
    # These two have swapped numbers since.
    19: COMPONENTS[ComponentType.U8],
    20: COMPONENTS[ComponentType.I8],
}
PACKED_INTERPRETATIONS: dict[int, Component] = {
    ComponentType.PackedS8x32: COMPONENTS[ComponentType.I8],
    ComponentType.PackedU8x32: COMPONENTS[ComponentType.U8],
}
INPUT_INTERPRETATIONS = MEMORY_INTERPRETATIONS | PACKED_INTERPRETATIONS

# By the layout operand, then the transpose operand.
COOPVEC_LAYOUTS: dict[int, tuple[Layout, ...]] = {
    0: (Layout.RowMajor,),
    1: (Layout.ColumnMajor,),
    2: (Layout.MulOptimal, Layout.MulOptimalTranspose),
    HOST_OUTER_PRODUCT_LAYOUT: (Layout.OuterProductOptimal, Layout.OuterProductOptimalTranspose),
}
