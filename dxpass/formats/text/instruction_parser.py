"""Parses function bodies. Type errors beyond a misused name are the verifier's to find."""

from collections.abc import Callable

from dxpass.formats.text.constant_parser import PARAMETER_ATTRIBUTES
from dxpass.formats.text.scope_parser import ScopeParser
from dxpass.formats.text.tokens import name_of
from dxpass.ir import opcodes, types
from dxpass.ir.attributes import Attributes
from dxpass.ir.builder import indexed_type
from dxpass.ir.constants import int_value
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import DEBUG_RECORDS, base_name, mangled_name
from dxpass.ir.module import Block, Function
from dxpass.ir.text.spelling import quote
from dxpass.ir.types import VOID, FunctionType, PointerType, TargetType, Type
from dxpass.ir.values import Value

CONVENTIONS = frozenset({"ccc", "fastcc", "coldcc", "spir_func", "spir_kernel"})
_PREDICATES = {
    "icmp": opcodes.ICMP_PREDICATES,
    "fcmp": opcodes.FCMP_PREDICATES,
    "atomicrmw": opcodes.ATOMIC_OPERATIONS,
}
_FOREIGN_OPCODES = frozenset(
    {"invoke", "indirectbr", "resume", "landingpad", "va_arg", "callbr", "catchswitch"}
)


class InstructionParser(ScopeParser):
    def __init__(self, text: str, origin: str) -> None:
        super().__init__(text, origin)
        self._callees: dict[str, Function] = {}
        self._overloads: dict[tuple[str, FunctionType], Function] = {}

    def body(self) -> None:
        """From after `{` to after `}`."""
        tokens, line_starts = self.tokens, self.line_starts
        line, last_line = self.line_of(self.pos), len(line_starts)
        block: Block | None = None
        while (token := tokens[self.pos]) != "}":
            start = self.pos
            if token[-1] == ":":
                if block is not None:
                    raise self.error("the block before this label must end in a branch or return")
                block = self.define_block("%" + self.take()[:-1], start)
                continue
            if block is None:
                block = self.define_block("", start)
            result = ""
            if token[0] == "%" and tokens[start + 1] == "=":
                result = token
                self.pos += 2
                token = tokens[self.pos]
            form = _FORMS.get(token)
            if form is None:
                if token in _FOREIGN_OPCODES:
                    raise self.error(f"'{token}' has no counterpart in DXIL")
                raise self.expected("an instruction")
            self.pos += 1
            inst = form(self, token)
            while line < last_line and line_starts[line] <= start:
                line += 1
            inst.line = line
            if tokens[self.pos] == ",":
                self._trailer(inst)
            if inst.type is not VOID:
                self.define(result, inst, start)
            elif result:
                raise self.error(f"this {inst.opcode} has no result to name", start)
            block.insert(inst)
            if inst.opcode in opcodes.TERMINATORS:
                block = None
        if block is not None or not self.function.blocks:
            raise self.error("the function must end in a branch or return")
        self.pos += 1

    def _trailer(self, inst: Instruction) -> None:
        attached = {}
        while self.accept(","):
            if inst.opcode in opcodes.ALIGNED and self.accept("align"):
                inst.align = self.alignment()
            else:
                kind, node = self.attachment()
                attached[kind] = node
        if attached:
            inst.metadata = attached

    def _operands(self, count: int) -> tuple[Value, ...]:
        values = [self.typed_value()] if count else []
        while len(values) < count:
            self.expect(",")
            values.append(self.typed_value())
        return tuple(values)

    def _more_operands(self) -> bool:
        """Step over a comma, unless what follows is an alignment or an attachment."""
        following = self.tokens[self.pos + 1]
        return following != "align" and following[0] != "!" and self.accept(",")

    def _predicate(self, opcode: str) -> str:
        if self.peek() not in _PREDICATES[opcode]:
            raise self.expected(f"one of {', '.join(_PREDICATES[opcode])}")
        return self.take()

    def _binary(self, opcode: str) -> Instruction:
        flags = self.flags()
        left = self.typed_value()
        self.expect(",")
        return Instruction(opcode, left.type, (left, self.value(left.type)), flags)

    def _compare(self, opcode: str) -> Instruction:
        flags, predicate = self.flags(), self._predicate(opcode)
        inst = self._binary(opcode)
        inst.type = types.shaped_like(inst.type, types.I1)
        inst.flags, inst.predicate = flags, predicate
        return inst

    def _cast(self, opcode: str) -> Instruction:
        flags, value = self.flags(), self.typed_value()
        self.expect("to")
        return Instruction(opcode, self.value_type(), (value,), flags)

    def _like_operand(self, opcode: str) -> Instruction:
        flags = self.flags()
        operands = self._operands(1 if opcode in ("fneg", "freeze") else 3)
        return Instruction(opcode, operands[opcode == "select"].type, operands, flags)

    def _extract_element(self, opcode: str) -> Instruction:
        operands = self._operands(2)
        return Instruction(opcode, operands[0].type.scalar, operands)

    def _shuffle(self, opcode: str) -> Instruction:
        left, _, mask = operands = self._operands(3)
        return Instruction(opcode, types.shaped_like(mask.type, left.type.scalar), operands)

    def _member(self, opcode: str) -> Instruction:
        operands = self._operands(1 if opcode == "extractvalue" else 2)
        type, indices = operands[0].type, []
        while self._more_operands():
            indices.append(self.count())
            if indices[-1] >= types.member_count(type):
                raise self.error(f"{type} has no member {indices[-1]}", self.pos - 1)
            type = types.member_type(type, indices[-1])
        inst = Instruction(opcode, type if opcode == "extractvalue" else operands[0].type, operands)
        inst.indices = tuple(indices)
        return inst

    def _phi(self, opcode: str) -> Instruction:
        flags, type = self.flags(), self.value_type()
        values: list[Value] = []
        blocks: list[Block] = []
        while self._more_operands() if values else self.peek() == "[":
            self.expect("[")
            values.append(self.value(type))
            self.expect(",")
            blocks.append(self.block())
            self.expect("]")
        inst = Instruction(opcode, type, tuple(values), flags)
        inst.targets = tuple(blocks)
        return inst

    def _alloca(self, opcode: str) -> Instruction:
        type = self.value_type()
        count = self._operands(self._more_operands())
        if count and count[0].type is types.I32 and int_value(count[0]) == 1:
            count = ()
        inst = Instruction(opcode, self.module.pointer_to(type), count)
        inst.value_type = type
        return inst

    def _load(self, opcode: str) -> Instruction:
        flags, type = self.flags(), self.value_type()
        self.expect(",")
        inst = Instruction(opcode, type, (self.typed_value(),), flags)
        if "atomic" in flags:
            inst.ordering = self._ordering(1)
        return inst

    def _memory_write(self, opcode: str) -> Instruction:
        flags = self.flags()
        predicate = self._predicate(opcode) if opcode == "atomicrmw" else ""
        operands = self._operands({"fence": 0, "cmpxchg": 3}.get(opcode, 2))
        type = operands[-1].type if predicate else VOID
        if opcode == "cmpxchg":
            type = types.struct_type((operands[-1].type, types.I1))
        inst = Instruction(opcode, type, operands, flags)
        inst.predicate = predicate
        if opcode != "store" or "atomic" in flags:
            inst.ordering = self._ordering(2 if opcode == "cmpxchg" else 1)
        return inst

    def _ordering(self, count: int) -> tuple[str, ...]:
        words = ["singlethread"] if self.accept("singlethread") else []
        if self.accept("syncscope"):
            self.expect("(")
            words.append(f"syncscope({quote(self.string())})")
            self.expect(")")
        for _ in range(count):
            if self.peek() not in opcodes.ORDERINGS:
                raise self.expected("a memory ordering such as 'seq_cst'")
            words.append(self.take())
        return tuple(words)

    def _gep(self, opcode: str) -> Instruction:
        start = self.pos - 1
        flags, source = self.flags(), self.value_type()
        self.expect(",")
        operands = [self.typed_value()]
        while self._more_operands():
            operands.append(self.typed_value())
        type = operands[0].type
        if isinstance(type, PointerType) and self.typed_pointers:
            try:
                type = types.pointer_type(indexed_type(source, operands[1:]), type.addrspace)
            except IndexError:
                raise self.error(f"the indices lead to no member of {source}", start) from None
        inst = Instruction(opcode, type, tuple(operands), flags)
        inst.value_type = source
        return inst

    def _branch(self, opcode: str) -> Instruction:
        if self.accept("label"):
            inst = Instruction(opcode, VOID)
            inst.set_targets((self.block(),))
            return inst
        inst = Instruction(opcode, VOID, (self.typed_value(),))
        self.expect(",")
        if_true = self.label()
        self.expect(",")
        inst.set_targets((if_true, self.label()))
        return inst

    def _switch(self, opcode: str) -> Instruction:
        operands: list[Value] = []
        targets: list[Block] = []
        while not operands or not self.accept("]"):
            operands.append(self.typed_value())
            self.expect(",")
            targets.append(self.label())
            if len(operands) == 1:
                self.expect("[")
        inst = Instruction(opcode, VOID, tuple(operands))
        inst.set_targets(targets)
        return inst

    def _return(self, opcode: str) -> Instruction:
        return Instruction(opcode, VOID, self._operands(not self.accept("void")))

    def convention(self) -> str:
        word = self.take() if self.peek() in CONVENTIONS else "ccc"
        return "" if word == "ccc" else word

    def _call(self, first: str) -> Instruction:
        tokens = self.tokens
        flags: tuple[str, ...] = ()
        if first != "call":
            self.expect("call")
            flags = (first,)
        convention = ""
        result_attributes: tuple[str, ...] = ()
        if tokens[self.pos] not in self.known_types:
            flags += self.flags()
            convention, result_attributes = self.convention(), self.parameter_attributes()
        type = self.type()
        callee_pos = self.pos
        if tokens[callee_pos][0] != "@":
            raise self.expected("a function's name (DXIL has no indirect calls)")
        self.pos += 1
        args, param_attributes = self._arguments()
        if isinstance(type, PointerType) and isinstance(type.pointee, FunctionType):
            type = type.pointee
        result = type.result if isinstance(type, FunctionType) else type
        callee = self._callee(callee_pos, result, args)
        function_attributes: tuple[str, ...] = ()
        if tokens[self.pos][0] != "%" and tokens[self.pos] not in _FORMS:
            function_attributes = self.function_attributes(_FORMS)
        bundles = self._bundles(args) if tokens[self.pos] == "[" else ()
        inst = Instruction("call", result, tuple(args), flags, callee)
        details = (function_attributes, result_attributes, param_attributes, convention, bundles)
        if any(details):
            inst.attributes = Attributes._make(details)
        return inst

    def _arguments(self) -> tuple[list[Value], tuple[tuple[str, ...], ...]]:
        self.expect("(")
        args: list[Value] = []
        attributes: list[tuple[str, ...]] = []
        while self.continues(")", not args):
            if value := self.familiar_value():
                args.append(value)
                continue
            type = self.type()
            token = self.tokens[self.pos]
            if token in PARAMETER_ATTRIBUTES or token[0] == '"':
                attributes += [()] * (len(args) - len(attributes))
                attributes.append(self.parameter_attributes())
            args.append(self.value(type))
        return args, tuple(attributes)

    def _bundles(self, operands: list[Value]) -> tuple[tuple[str, int], ...]:
        self.expect("[")
        bundles: list[tuple[str, int]] = []
        while self.continues("]", not bundles):
            tag = self.string()
            values, _ = self._arguments()
            bundles.append((tag, len(values)))
            operands += values
        return tuple(bundles)

    def _callee(self, pos: int, result: Type, args: list[Value]) -> Function:
        token = self.tokens[pos]
        found = self._callees.get(token) or self.module.functions.get(name_of(token))
        params = tuple([arg.type for arg in args])
        if found is not None:
            self._callees[token] = found
            type = found.value_type
            if not found.intrinsic or (type.result is result and type.params == params):
                return found
        base = base_name(name_of(token))
        if not base:
            raise self.error(f"{token} is not declared", pos)
        # Like opt, accept intrinsics that are undeclared or whose suffixes do not fit the call.
        type = types.function_type(result, params)
        if (base, type) not in self._overloads:
            name = name_of(token)
            if isinstance(result, TargetType):
                name = mangled_name(base, result)
            elif found is not None:
                name = mangled_name(base, *dict.fromkeys((result, *params)))
            self._overloads[base, type] = self.module.declare(name, type)
        return self._overloads[base, type]

    def _debug_record(self, keyword: str) -> Instruction:
        name = f"llvm.dbg.{keyword.removeprefix('#dbg_')}"
        self.expect("(")
        operands = []
        for _ in range(DEBUG_RECORDS[name]):
            operands.append(self.wrapped_metadata())
            self.expect(",")
        location = self.node()
        self.expect(")")
        type = types.function_type(VOID, [types.METADATA] * len(operands))
        inst = Instruction("call", VOID, tuple(operands), (), self.module.declare(name, type))
        inst.metadata = {"dbg": location}
        return inst


# Not bound to a parser: that cycle would keep its tokens in memory until the next collection.
_FORMS: dict[str, Callable[[InstructionParser, str], Instruction]] = {
    **dict.fromkeys(opcodes.BINARY, InstructionParser._binary),
    **dict.fromkeys(opcodes.CASTS, InstructionParser._cast),
    **dict.fromkeys(["call", *opcodes.CALL_MARKERS], InstructionParser._call),
    **dict.fromkeys(opcodes.COMPARES, InstructionParser._compare),
    **dict.fromkeys(["fneg", "freeze", "insertelement", "select"], InstructionParser._like_operand),
    **dict.fromkeys(["extractvalue", "insertvalue"], InstructionParser._member),
    **dict.fromkeys(["store", "atomicrmw", "cmpxchg", "fence"], InstructionParser._memory_write),
    **{
        f"#dbg_{name.rpartition('.')[2]}": InstructionParser._debug_record for name in DEBUG_RECORDS
    },
    "extractelement": InstructionParser._extract_element,
    "shufflevector": InstructionParser._shuffle,
    "phi": InstructionParser._phi,
    "alloca": InstructionParser._alloca,
    "load": InstructionParser._load,
    "getelementptr": InstructionParser._gep,
    "br": InstructionParser._branch,
    "switch": InstructionParser._switch,
    "ret": InstructionParser._return,
    "unreachable": lambda parser, opcode: Instruction(opcode, VOID),
}
