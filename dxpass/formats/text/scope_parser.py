"""Resolves the names inside a function, including those used before they are defined."""

from dxpass.formats.text.metadata_parser import MetadataParser
from dxpass.formats.text.tokens import name_of
from dxpass.ir.instructions import Instruction
from dxpass.ir.module import Block, Function
from dxpass.ir.text.spelling import spell_name
from dxpass.ir.types import LABEL, METADATA, Type
from dxpass.ir.values import LocalValue, MetadataValue, Value


def _canonical(token: str) -> str:
    """One spelling for `%x` and `%"x"`."""
    if '"' in token or not token.isascii() or "$" in token:
        return "%" + spell_name(name_of(token))
    return token


class ScopeParser(MetadataParser):
    function: Function

    def __init__(self, text: str, origin: str) -> None:
        super().__init__(text, origin)
        self.locals: dict[str, Value] = {}
        # Names that are used but not yet defined, and where each was first used.
        self._awaited: dict[str, int] = {}
        self._stand_ins: dict[Value, Value] = {}
        self._next_number = 0
        self._in_function = False

    def open_scope(self, function: Function) -> None:
        self.function = function
        self._next_number = 0
        self._in_function = True

    def close_scope(self) -> None:
        for token, pos in self._awaited.items():
            raise self.error(f"{token} is not defined in this function", pos)
        defined = self._stand_ins
        users: dict[Instruction, None] = {}
        for stand_in, value in defined.items():
            assert isinstance(stand_in, LocalValue)
            users.update(stand_in.users)
            stand_in.move_debug_uses(value)
        for user in users:
            user.set_operands([defined.get(operand, operand) for operand in user.operands])
        self.locals, self._stand_ins = {}, {}
        self._in_function = False

    def define(self, token: str, value: Value, pos: int) -> None:
        """Bind `%name`; or, for an empty token, the next number."""
        if value.type is LABEL and not isinstance(value, Block):
            raise self.error("only a block can have the type label", pos)
        name = token[1:]
        if name.isidentifier() and name.isascii():
            value.name = name
        elif not token or (name.isdigit() and name.isascii()):
            number = int(name[:18]) if token else self._next_number
            if number < self._next_number:
                raise self.error(f"{token} is out of order: the next is %{self._next_number}", pos)
            self._next_number = number + 1
            token = token or f"%{number}"
        else:
            value.name = name_of(token)
            token = _canonical(token)
        if token in self.locals:
            earlier = self.locals[token]
            if token not in self._awaited:
                raise self.error(f"{token} is defined twice", pos)
            used_at = self._awaited.pop(token)
            if earlier.type is not value.type:
                raise self.error(f"{token} is {value.type}, but is used as {earlier.type}", used_at)
            if earlier is not value:
                self._stand_ins[earlier] = value
        self.locals[token] = value

    def define_block(self, token: str, pos: int) -> Block:
        block = self.locals.get(_canonical(token) if token else f"%{self._next_number}")
        if not isinstance(block, Block):
            block = Block(self.function)
        self.define(token, block, pos)
        self.function.blocks.append(block)
        return block

    def value(self, type: Type) -> Value:
        token = self.tokens[self.pos]
        value = self.locals.get(token)
        if value is None:
            if type is METADATA:
                return self.wrapped_metadata()
            if token[0] != "%" or not self._in_function:
                return self.constant(type)
            name = _canonical(token)
            value = self.locals.get(name) or self._await(name, type)
        if value.type is not type:
            raise self.error(f"{token} is {value.type}, but is used as {type}")
        self.pos += 1
        return value

    def typed_value(self) -> Value:
        return self.familiar_value() or self.value(self.value_type())

    def familiar_value(self) -> Value | None:
        """Read a type and a value if each is one token that has been seen before, as most are."""
        pos = self.pos
        type, token = self.known_types.get(self.tokens[pos]), self.tokens[pos + 1]
        value = self.locals.get(token) or self.literals.get((type, token))
        if value is None or value.type is not type or type is LABEL:
            return None
        self.pos = pos + 2
        return value

    def block(self) -> Block:
        known = self.locals.get(self.tokens[self.pos])
        if isinstance(known, Block):
            self.pos += 1
            return known
        if self.tokens[self.pos][0] != "%":
            raise self.expected("a block's name")
        block = self.value(LABEL)
        assert isinstance(block, Block)
        return block

    def label(self) -> Block:
        self.expect("label")
        return self.block()

    def wrapped_metadata(self) -> Value:
        if self.peek() == "null":
            raise self.expected("metadata")
        content = self.metadata_operand()
        assert content is not None
        return MetadataValue(content)

    def _await(self, token: str, type: Type) -> Value:
        stand_in = Block(self.function) if type is LABEL else Instruction("freeze", type)
        self._awaited[token] = self.pos
        self.locals[token] = stand_in
        return stand_in
