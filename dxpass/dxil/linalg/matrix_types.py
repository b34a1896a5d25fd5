"""LinAlg's matrix types, as `!dx.targetTypes` describes them, with their layouts and limits."""

from enum import IntEnum
from typing import NamedTuple

from dxpass.dxil.model.target_types import add_target_type, target_types
from dxpass.dxil.operations.types import HANDLE, LINALG_MATRIX_PREFIX
from dxpass.ir.module import Module
from dxpass.ir.types import StructType, Type, struct_type

LINALG_MODEL = (6, 10)
LINALG_VALIDATOR = (1, 10)
MATRIX_ALIGNMENT = 128
VECTOR_ALIGNMENT = 64
STRIDE_ALIGNMENT = 16


class Use(IntEnum):
    A = 0
    B = 1
    Accumulator = 2


class Scope(IntEnum):
    Thread = 0
    Wave = 1
    ThreadGroup = 2


class Layout(IntEnum):
    RowMajor = 0
    ColumnMajor = 1
    MulOptimal = 2
    MulOptimalTranspose = 3
    OuterProductOptimal = 4
    OuterProductOptimalTranspose = 5


SHARED_SCOPES = (Scope.Wave, Scope.ThreadGroup)
STRIDED_LAYOUTS = (Layout.RowMajor, Layout.ColumnMajor)
OUTER_PRODUCT_LAYOUTS = (Layout.OuterProductOptimal, Layout.OuterProductOptimalTranspose)
# The optimal layouts are opaque. dxpass takes them as tight rows, and so these as tight columns.
COLUMN_LAYOUTS = (
    Layout.ColumnMajor,
    Layout.MulOptimalTranspose,
    Layout.OuterProductOptimalTranspose,
)
# What the Direct3D host API and cooperative vectors call OuterProductOptimal.
HOST_OUTER_PRODUCT_LAYOUT = 3


class MatrixType(NamedTuple):
    """The fields are plain numbers, since a record may hold any."""

    component: int
    rows: int
    columns: int
    use: int
    scope: int

    @property
    def size(self) -> int:
        return self.rows * self.columns

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def k(self) -> int | None:
        """The dimension that a product sums over. An accumulator has none."""
        if self.use == Use.Accumulator:
            return None
        return self.columns if self.use == Use.A else self.rows

    def tight_stride(self, layout: int) -> int:
        """In elements."""
        return self.rows if layout in COLUMN_LAYOUTS else self.columns


def k_limits(scope: int) -> range:
    return range(1, 1025) if scope == Scope.ThreadGroup else range(4, 129)


def name_of(kind: type[IntEnum], number: int) -> str:
    """For messages, where the number may be no member."""
    return next((member.name for member in kind if member == number), str(number))


def is_matrix(type: Type) -> bool:
    return isinstance(type, StructType) and type.name.startswith(LINALG_MATRIX_PREFIX)


def read_matrix_types(module: Module) -> dict[Type, MatrixType]:
    return {type: MatrixType(*numbers) for type, numbers in target_types(module).items()}


def declare_matrix_type(module: Module, matrix: MatrixType) -> Type:
    """The IR type, which gets a record if it has none."""
    numbers = [int(field) for field in matrix]
    mangled = "".join(f"{letter}{number}" for letter, number in zip("CMNUS", numbers))
    type = struct_type(HANDLE.fields, LINALG_MATRIX_PREFIX + mangled)
    if type not in read_matrix_types(module):
        add_target_type(module, type, numbers)
    return type
