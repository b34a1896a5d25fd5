"""Parses a whole module. Statements are read kind by kind, so their order does not matter."""

import re
from collections.abc import Callable
from typing import TypeVar

from dxpass.formats.text.instruction_parser import InstructionParser
from dxpass.formats.text.tokens import name_of
from dxpass.ir import types
from dxpass.ir.attributes import Attributes
from dxpass.ir.diagnostics import DxpassError
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Function, Global, GlobalVariable, Module
from dxpass.ir.types import Type
from dxpass.ir.verifier import verify

T = TypeVar("T")
_LINKAGES = frozenset(
    {"private", "internal", "available_externally", "linkonce", "weak", "common", "appending"}
    | {"extern_weak", "linkonce_odr", "weak_odr", "external"}
)
_QUALIFIERS = frozenset(
    {"dso_local", "dso_preemptable", "default", "hidden", "protected", "dllimport", "dllexport"}
    | {"thread_local", "unnamed_addr", "local_unnamed_addr", "externally_initialized"}
)
_PLACEMENTS = frozenset({"section", "align", "comdat"})
_KEYWORD_STATEMENTS = frozenset({"define", "declare", "attributes", "source_filename"})
_TARGET_FIELDS = ("triple", "datalayout")
_HLSL_SIGNS = (
    r"(?m)^\s*(#\s*(include|define|pragma)|\[(numthreads|shader|RootSignature)\s*\(|cbuffer\s"
    r"|struct\s+\w+\s*\{|(RW)?(Texture\w+|\w*Buffer)\b)|:\s*(SV_\w+|register\s*\()"
    r"|^\s*(void|float\d?|u?int\d?)\s+\w+\s*\("
)


def parse_module(text: str, origin: str) -> Module:
    """Parse and verify text of either dialect."""
    module = ModuleParser(text, origin).parse()
    verify(module)
    return module


class ModuleParser(InstructionParser):
    def parse(self) -> Module:
        starts = self._statement_starts()
        self._ends = dict(zip(starts, [*starts[1:], self.end]))
        # Initializers and bodies wait until every global is declared.
        later: list[tuple[int, int, Callable[[], None]]] = []
        if self.end and starts[:1] != [0]:
            raise self._not_ir()
        by_sigil: dict[str, list[int]] = {}
        for start in starts:
            by_sigil.setdefault(self.tokens[start][0], []).append(start)
        for start in by_sigil.get("%", ()):
            self._announce(self.type_bodies, name_of(self.tokens[start]), start + 3, start)
        for start in by_sigil.get("!", ()):
            if self.tokens[start][1:].isdigit():
                self._announce(self.nodes, self.tokens[start], MDNode(), start)
        for sigil, read in (
            ("%", self._type_definition),
            ("a", self._attribute_group),
            ("t", self._target_line),
            ("s", self._target_line),
            ("$", self._comdat),
            ("@", self._variable),
            ("d", self._function),
            ("!", self._metadata),
        ):
            for start in by_sigil.get(sigil, ()):
                self.pos = start
                if rest := read():
                    later.append((start, self.pos, rest))
                else:
                    self._finish(start)
        for start, resume, rest in later:
            self.pos = resume
            rest()
            self._finish(start)
        return self.module

    def _statement_starts(self) -> list[int]:
        tokens = self.tokens
        starts = []
        for start in self.line_starts:
            first, second = tokens[start], tokens[start + 1]
            if second == "=" and first[0] in "%@!$":
                if first[0] != "%" or tokens[start + 2] == "type":
                    starts.append(start)
            elif first in _KEYWORD_STATEMENTS or (first == "target" and second in _TARGET_FIELDS):
                starts.append(start)
        # An empty line starts where the next one does.
        return list(dict.fromkeys(starts))

    def _not_ir(self) -> DxpassError:
        if re.search(_HLSL_SIGNS, "\n".join(line[:200].strip() for line in self.lines[:2000])):
            return self.error(
                "this looks like HLSL source, not IR; compile it first, with 'dxc -T PROFILE -Fo "
                "out.dxil' or 'clang -cc1 -triple dxil-pc-shadermodel6.6-compute -emit-llvm'"
            )
        return self.expected("a definition, a declaration or a 'target' line")

    def _finish(self, start: int) -> None:
        if self.pos != self._ends[start]:
            raise self.expected("the end of the statement")

    def _announce(self, table: dict[str, T], key: str, value: T, pos: int) -> None:
        if key in table:
            raise self.error(f"{self.tokens[pos]} is defined twice", pos)
        table[key] = value

    def _type_definition(self) -> None:
        name = name_of(self.peek())
        self.named_type(name)
        self.pos = self.type_ends[name]

    def _attribute_group(self) -> None:
        self.expect("attributes")
        name = self.take()
        self.expect("=")
        self.expect("{")
        found = []
        while not self.accept("}"):
            found.append(self.attribute())
        self.attribute_groups[name] = self.attribute_groups.get(name, ()) + tuple(found)

    def _target_line(self) -> None:
        self.accept("target")
        field = self.take()
        self.expect("=")
        setattr(self.module, field, self.string())

    def _comdat(self) -> None:
        """Comdats guide a native linker and mean nothing in DXIL."""
        self.pos += 2
        self.expect("comdat")
        self.take()

    def _global_name(self) -> str:
        if self.peek()[0] != "@" or not name_of(self.peek()):
            raise self.expected("a name that starts with @")
        name = name_of(self.peek())
        if name in self.module.variables or name in self.module.functions:
            raise self.error(f"{self.peek()} is defined twice")
        self.pos += 1
        return name

    def _linkage(self) -> str:
        return self.take() if self.peek() in _LINKAGES else ""

    def _qualifiers(self) -> tuple[str, ...]:
        found = []
        while self.peek() in _QUALIFIERS:
            found.append(self.take())
        return tuple(word for word in found if word not in ("default", "dso_preemptable"))

    def _placement_or_attachment(self, symbol: Global) -> None:
        if self.accept("section"):
            symbol.section = self.string()
        elif self.accept("align"):
            symbol.align = self.alignment()
        elif self.accept("comdat"):
            if self.accept("("):
                self.take()
                self.expect(")")
        else:
            kind, node = self.attachment()
            symbol.metadata = {**symbol.metadata, kind: node}

    def _variable(self) -> Callable[[], None]:
        line, name = self.line_of(self.pos), self._global_name()
        self.expect("=")
        linkage, qualifiers, space = self._linkage(), self._qualifiers(), self.addrspace()
        qualifiers += self._qualifiers()
        if self.peek() not in ("global", "constant"):
            raise self.expected("'global' or 'constant'")
        is_constant = self.take() == "constant"
        variable = self.module.add_variable(name, self.value_type(), space)
        variable.linkage, variable.qualifiers = linkage or "external", qualifiers
        variable.is_constant, variable.line = is_constant, line
        return lambda: self._variable_rest(variable, linkage not in ("external", "extern_weak"))

    def _variable_rest(self, variable: GlobalVariable, initialized: bool) -> None:
        if initialized:
            variable.initializer = self.constant(variable.value_type)
        while self.accept(","):
            self._placement_or_attachment(variable)

    def _function(self) -> Callable[[], None] | None:
        line = self.line_of(self.pos)
        defined = self.take() == "define"
        attached = {}
        while self.peek()[0] == "!":
            kind, node = self.attachment()
            attached[kind] = node
        linkage, qualifiers, convention = self._linkage(), self._qualifiers(), self.convention()
        result_attributes, result = self.parameter_attributes(), self.type()
        if result is not types.VOID and not types.is_first_class(result):
            raise self.error(f"a function cannot return {result}", self.pos - 1)
        name = self._global_name()
        self.expect("(")
        params: list[Type] = []
        param_attributes, name_positions = [], []
        variadic = False
        while not variadic and self.continues(")", not params):
            if variadic := self.accept("..."):
                self.expect(")")
                continue
            params.append(self.type() if self.peek() == "metadata" else self.value_type())
            param_attributes.append(self.parameter_attributes())
            name_positions.append(self.pos)
            self.pos += self.peek()[0] == "%"
        qualifiers += self._qualifiers()
        attributes = Attributes(
            self.function_attributes(_PLACEMENTS),
            result_attributes,
            tuple(param_attributes) if any(param_attributes) else (),
            convention,
        )
        type = types.function_type(result, params, variadic)
        function = self.module.add_function(name, type, attributes)
        function.linkage, function.qualifiers = linkage or "external", qualifiers
        function.metadata, function.line = attached, line
        while self.peek() in _PLACEMENTS or (defined and self.peek()[0] == "!"):
            self._placement_or_attachment(function)
        return (lambda: self._definition(function, name_positions)) if defined else None

    def _definition(self, function: Function, name_positions: list[int]) -> None:
        self.open_scope(function)
        for arg, pos in zip(function.args, name_positions):
            self.define(self.tokens[pos] if self.tokens[pos][0] == "%" else "", arg, pos)
        self.expect("{")
        self.body()
        self.close_scope()

    def _metadata(self) -> None:
        token = self.take()
        self.expect("=")
        if token in self.nodes:
            self.fill_node(self.nodes[token])
            return
        self.expect("!")
        self.expect("{")
        nodes: list[MDNode] = []
        while self.continues("}", not nodes):
            nodes.append(self.node())
        name = name_of(token)
        self.module.set_metadata(name, (*self.module.named_metadata.get(name, ()), *nodes))
