"""Types. They are immutable and interned: get them from the functions here, compare with `is`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dxpass.ir.interning import Interner
from dxpass.ir.text.spelling import quote, spell_name


class Type:
    """A type. Equal types are one object, so compare them with `is`.

    `scalar` is a vector's element and any other type itself; `lanes` is 0 for non-vectors.
    """

    __slots__ = ("__weakref__", "depth", "has_named_struct", "lanes", "parts", "scalar", "text")

    def __init__(self, text: str, parts: tuple[Type, ...] = ()) -> None:
        self.text = text
        self.parts = parts
        self.scalar: Type = self
        self.lanes = 0
        self.depth: int = 1
        self.has_named_struct: bool = False
        for part in parts:
            if part.depth >= self.depth:
                self.depth = part.depth + 1
            self.has_named_struct |= part.has_named_struct

    def __repr__(self) -> str:
        return self.text


class IntType(Type):
    __slots__ = ("bits", "mask")

    def __init__(self, bits: int) -> None:
        super().__init__(f"i{bits}")
        self.bits = bits
        self.mask = (1 << bits) - 1


class FloatType(Type):
    __slots__ = ("bits", "fraction_bits")

    def __init__(self, text: str, bits: int, fraction_bits: int) -> None:
        super().__init__(text)
        self.bits = bits
        self.fraction_bits = fraction_bits


class PointerType(Type):
    """Opaque, as in modern IR, when `pointee` is None."""

    __slots__ = ("addrspace", "pointee")

    def __init__(self, pointee: Type | None, addrspace: int) -> None:
        space = f" addrspace({addrspace})" if addrspace else ""
        if pointee is None:
            super().__init__(f"ptr{space}")
        else:
            super().__init__(f"{pointee.text}{space}*", (pointee,))
        self.pointee = pointee
        self.addrspace = addrspace


class VectorType(Type):
    """`count` lanes of the scalar type `element`."""

    __slots__ = ("count", "element")

    def __init__(self, element: Type, count: int) -> None:
        super().__init__(f"<{count} x {element.text}>", (element,))
        self.element = self.scalar = element
        self.count = self.lanes = count


class ArrayType(Type):
    """`count` values of the type `element`."""

    __slots__ = ("count", "element")

    def __init__(self, element: Type, count: int) -> None:
        super().__init__(f"[{count} x {element.text}]", (element,))
        self.element = element
        self.count = count


class StructType(Type):
    """Literal when `name` is empty. A name of digits is LLVM's numbered, nameless struct."""

    __slots__ = ("body", "fields", "name", "opaque", "packed")

    def __init__(self, fields: tuple[Type, ...], name: str, packed: bool, opaque: bool) -> None:
        body = "{ " + ", ".join([field.text for field in fields]) + " }" if fields else "{}"
        self.body = "opaque" if opaque else f"<{body}>" if packed else body
        spelled = name if name.isascii() and name.isdigit() else spell_name(name)
        super().__init__(f"%{spelled}" if name else self.body, fields)
        self.fields = fields
        self.name = name
        self.packed = packed
        self.opaque = opaque
        self.has_named_struct |= bool(name)


class FunctionType(Type):
    __slots__ = ("params", "result", "variadic")

    def __init__(self, result: Type, params: tuple[Type, ...], variadic: bool) -> None:
        listed = ", ".join([param.text for param in params] + ["..."] * variadic)
        super().__init__(f"{result.text} ({listed})", (result, *params))
        self.result = result
        self.params = params
        self.variadic = variadic


class TargetType(Type):
    """Modern IR's `target("dx.RawBuffer", float, 1, 0)`."""

    __slots__ = ("ints", "name", "types")

    def __init__(self, name: str, types: tuple[Type, ...], ints: tuple[int, ...]) -> None:
        super().__init__(f"target({', '.join([quote(name), *map(str, types + ints)])})", types)
        self.name = name
        self.types = types
        self.ints = ints


_interned = Interner().get


def int_type(bits: int) -> IntType:
    made: IntType = _interned(IntType, bits)
    return made


def pointer_type(pointee: Type | None, addrspace: int = 0) -> PointerType:
    made: PointerType = _interned(PointerType, pointee, addrspace)
    return made


def vector_type(element: Type, count: int) -> VectorType:
    """`<count x element>`."""
    made: VectorType = _interned(VectorType, element, count)
    return made


def array_type(element: Type, count: int) -> ArrayType:
    """`[count x element]`."""
    made: ArrayType = _interned(ArrayType, element, count)
    return made


def struct_type(
    fields: Iterable[Type], name: str = "", *, packed: bool = False, opaque: bool = False
) -> StructType:
    """Named structs are interned too. One module must not use two of the same name."""
    made: StructType = _interned(StructType, tuple(fields), name, packed, opaque)
    return made


def function_type(result: Type, params: Iterable[Type], variadic: bool = False) -> FunctionType:
    """The type of a function with this result and these parameters."""
    made: FunctionType = _interned(FunctionType, result, tuple(params), variadic)
    return made


def target_type(name: str, types: Iterable[Type] = (), ints: Iterable[int] = ()) -> TargetType:
    made: TargetType = _interned(TargetType, name, tuple(types), tuple(ints))
    return made


VOID, LABEL, METADATA, TOKEN = Type("void"), Type("label"), Type("metadata"), Type("token")
I1, I8, I16, I32, I64 = (int_type(bits) for bits in (1, 8, 16, 32, 64))
HALF = FloatType("half", 16, 10)
FLOAT = FloatType("float", 32, 23)
DOUBLE = FloatType("double", 64, 52)
PTR = pointer_type(None)


def shaped_like(shape: Type, element: Type) -> Type:
    """`element`, as a vector of the same length if `shape` is a vector."""
    return vector_type(element, shape.lanes) if shape.lanes else element


def scalar_bits(type: Type) -> int:
    """The width of a number or of a vector's element; 0 for anything else."""
    scalar = type.scalar
    return scalar.bits if isinstance(scalar, (IntType, FloatType)) else 0


def member_count(type: Type) -> int:
    """How many members a struct, array or vector has; 0 for anything else."""
    if isinstance(type, StructType):
        return len(type.fields)
    return type.count if isinstance(type, (ArrayType, VectorType)) else 0


def member_type(type: Type, index: int) -> Type:
    """Raises IndexError if a struct has no such member or the type has no members."""
    if isinstance(type, StructType) and index >= 0:
        return type.fields[index]
    if isinstance(type, (ArrayType, VectorType)):
        return type.element
    raise IndexError(index)


def innermost(type: Type) -> Type:
    """What nested arrays hold; any other type itself."""
    while isinstance(type, ArrayType):
        type = type.element
    return type


def rename_structs(type: Type, names: Mapping[str, str], done: dict[Type, Type]) -> Type:
    """`type` with the structs in it renamed. `done` keeps the answers, as types share parts."""
    if not type.has_named_struct:
        return type
    if type not in done:
        parts = [rename_structs(part, names, done) for part in type.parts]
        if isinstance(type, StructType):
            name = names.get(type.name, type.name)
            done[type] = struct_type(parts, name, packed=type.packed, opaque=type.opaque)
        elif isinstance(type, PointerType):
            done[type] = pointer_type(parts[0], type.addrspace)
        elif isinstance(type, FunctionType):
            done[type] = function_type(parts[0], parts[1:], type.variadic)
        elif isinstance(type, TargetType):
            done[type] = target_type(type.name, parts, type.ints)
        else:
            done[type] = (vector_type if type.lanes else array_type)(parts[0], member_count(type))
    return done[type]


def is_first_class(type: Type) -> bool:
    """Whether a value, a member or a variable can have this type."""
    return not (type in (VOID, LABEL, METADATA) or isinstance(type, FunctionType))
