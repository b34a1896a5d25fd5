"""Parses types."""

from dxpass.formats.text.tokens import END, TokenStream, name_of, split_compound
from dxpass.ir import types
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.limits import MAX_ADDRSPACE, MAX_INTEGER_BITS, MAX_NESTING, MAX_VECTOR_LANES
from dxpass.ir.types import FloatType, IntType, PointerType, StructType, Type

_KEYWORD_TYPES = (
    *(types.VOID, types.LABEL, types.METADATA, types.TOKEN, types.PTR),
    *(types.HALF, types.FLOAT, types.DOUBLE, types.I1, types.I8, types.I16, types.I32, types.I64),
)
_SUFFIXES = frozenset({"*", "addrspace", "("})


class TypeParser(TokenStream):
    def __init__(self, text: str, origin: str) -> None:
        super().__init__(text, origin)
        self.typed_pointers = "ptr" not in self.tokens and (
            "*" in self.tokens or '"dxil-ms-dx"' in self.tokens
        )
        self.known_types: dict[str, Type] = {type.text: type for type in _KEYWORD_TYPES}
        # Where each named type's body starts. It is read when it is first needed.
        self.type_bodies: dict[str, int] = {}
        self.type_ends: dict[str, int] = {}
        self._named: dict[str, Type | None] = {}

    def starts_type(self) -> bool:
        token = self.tokens[self.pos]
        return (
            token in self.known_types
            or token[0] in "%<[{"
            or token.startswith("target")
            or (token[0] == "i" and token[1:].isdigit())
        )

    def type(self) -> Type:
        type = self.known_types.get(self.tokens[self.pos])
        if type is None:
            self.descend()
            type = self._base_type()
            self.ascend()
        else:
            self.pos += 1
            if self.tokens[self.pos] not in _SUFFIXES:
                return type
        while type.depth <= MAX_NESTING:
            if self.tokens[self.pos] not in _SUFFIXES:
                return type
            type = self._function_type(type) if self.peek() == "(" else self._pointer(type)
        raise self.too_deep()

    def value_type(self) -> Type:
        start = self.pos
        type = self.type()
        if not types.is_first_class(type):
            raise self.error(f"no value can have the type {type}", start)
        return type

    def addrspace(self) -> int:
        if not self.accept("addrspace"):
            return 0
        self.expect("(")
        space = self.count(MAX_ADDRSPACE, "an address space")
        self.expect(")")
        return space

    def named_type(self, name: str) -> Type:
        if name in self._named:
            found = self._named[name]
            if found is None:
                raise self.error(f"the type %{name} contains itself, which DXIL cannot express")
            return found
        if name not in self.type_bodies:
            raise self.error(f"the type %{name} is not defined")
        self._named[name] = None
        resume, self.pos = self.pos, self.type_bodies[name]
        if self.accept("opaque"):
            type: Type = types.struct_type((), name, opaque=True)
        else:
            type = self.value_type()
        if isinstance(type, StructType) and not type.name:
            fields = type.fields
            if name.startswith("dx.types.") and fields == (types.PTR,):
                fields = (types.pointer_type(types.I8),)
            type = types.struct_type(fields, name, packed=type.packed)
        self.type_ends[name], self.pos = self.pos, resume
        self._named[name] = type
        return type

    def _pointer(self, pointee: Type) -> Type:
        space = self.addrspace()
        if pointee is types.PTR and self.peek() != "*":
            return types.pointer_type(None, space)
        if not self.typed_pointers and self.peek() == "*":
            raise self.error("typed pointers cannot be mixed with 'ptr' in one module")
        if pointee in (types.VOID, types.LABEL, types.METADATA):
            raise self.error(f"there is no pointer to {pointee}; use i8*")
        self.expect("*")
        return types.pointer_type(pointee, space)

    def _function_type(self, result: Type) -> Type:
        self.descend()
        self.expect("(")
        params: list[Type] = []
        variadic = False
        while self.continues(")", not params and not variadic):
            if self.accept("..."):
                variadic = True
            else:
                params.append(self.type())
        self.ascend()
        return types.function_type(result, params, variadic)

    def _base_type(self) -> Type:
        token = self.peek()
        if token == "{" or (token == "<" and self.tokens[self.pos + 1] == "{"):
            return self._struct()
        if token in ("[", "<"):
            return self._sequence()
        if token == "target":
            return self._target()
        if token[0] == "%":
            type = self.named_type(name_of(token))
        elif token[0] == "<" or token.startswith("target("):
            type = self._compound(token)
        elif token[0] == "i" and token[1:].isascii() and token[1:].isdigit():
            if len(token) > 8 or not 0 < int(token[1:]) <= MAX_INTEGER_BITS:
                raise self.error(f"an integer has 1 to {MAX_INTEGER_BITS} bits")
            type = types.int_type(int(token[1:]))
        else:
            raise self.expected("a type")
        self.pos += 1
        self.known_types[token] = type
        return type

    def _compound(self, token: str) -> Type:
        """Read a type that is one token, by putting its parts past the end for a moment."""
        resume, start = self.pos, len(self.tokens)
        self.tokens += [*split_compound(token), END, END]
        self.pos = start
        try:
            return self._base_type()
        except DxpassError as error:
            raise self.error(error.diagnostics[0].message, resume) from None
        finally:
            del self.tokens[start:]
            self.pos = resume

    def _struct(self) -> Type:
        packed = self.accept("<")
        self.expect("{")
        fields: list[Type] = []
        while self.continues("}", not fields):
            fields.append(self.value_type())
        if packed:
            self.expect(">")
        return types.struct_type(fields, packed=packed)

    def _sequence(self) -> Type:
        start = self.pos
        is_array = self.take() == "["
        count = self.count() if is_array else self.count(MAX_VECTOR_LANES, "a vector's length")
        self.expect("x")
        element = self.value_type()
        self.expect("]" if is_array else ">")
        if is_array:
            return types.array_type(element, count)
        if not count or not isinstance(element, IntType | FloatType | PointerType):
            raise self.error("a vector holds one or more numbers or pointers", start)
        return types.vector_type(element, count)

    def _target(self) -> Type:
        self.expect("target")
        self.expect("(")
        name = self.string()
        parameters: list[Type] = []
        ints: list[int] = []
        while self.continues(")", False):
            if ints or self.peek().isdigit():
                ints.append(self.count((1 << 32) - 1))
            else:
                parameters.append(self.type())
        return types.target_type(name, parameters, ints)
