"""The text of modules and functions: modern IR as LLVM prints it, DXIL as DXC does."""

import re
from collections.abc import Callable

from dxpass.ir.diagnostics import error_at
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import DEBUG_RECORDS
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Block, Function, Global, GlobalVariable, Module
from dxpass.ir.text.instruction_printer import InstructionPrinter
from dxpass.ir.text.numbering import named_structs, number_metadata
from dxpass.ir.text.operand_printer import MODERN_INLINE_KINDS, OperandPrinter
from dxpass.ir.text.spelling import printable, quote, spell_metadata_name

# Gives the comment to put after an instruction, or an empty string.
Annotator = Callable[[Instruction], str]
_COMMENT_COLUMN = 50


def module_text(module: Module, annotate: Annotator | None = None) -> str:
    return Printer(module, annotate).module_text()


def instruction_text(inst: Instruction) -> str:
    """For messages. It names the whole function's values: for many, keep one `Printer`."""
    if inst.block is None:
        return f"<detached {inst.opcode}>"
    return Printer(inst.function.module, numbered_metadata=False).instruction_text(inst)


class Printer:
    """Valid for as long as the module does not change."""

    def __init__(
        self, module: Module, annotate: Annotator | None = None, numbered_metadata: bool = True
    ) -> None:
        self._module = module
        self._modern = not module.typed_pointers
        self._annotate = annotate
        inline = MODERN_INLINE_KINDS if self._modern else frozenset()
        self._names = OperandPrinter(
            module, number_metadata(module, inline) if numbered_metadata else {}
        )
        self._instructions = InstructionPrinter(self._names)
        self._entered: set[Function] = set()
        self._functions = [
            function
            for function in module.functions.values()
            if not (self._modern and function.intrinsic in DEBUG_RECORDS)
        ]
        for function in self._functions:
            if function.attributes.function:
                self._instructions.group(function.attributes.function)

    def module_text(self) -> str:
        module = self._module
        sections = [
            self._heading(),
            self._struct_definitions(),
            [self._variable(variable) for variable in module.variables.values()],
            *[[self.function_text(function)] for function in self._functions],
            [
                f"attributes #{number} = {{ {' '.join(group)} }}"
                for group, number in self._instructions.attribute_groups.items()
            ],
            [
                f"!{spell_metadata_name(name)} = {self._names.node_body(MDNode(nodes))}"
                for name, nodes in module.named_metadata.items()
            ],
            self._nodes(),
        ]
        return "\n\n".join(["\n".join(lines) for lines in sections if lines]) + "\n"

    def instruction_text(self, inst: Instruction) -> str:
        self._enter(inst.function)
        return self._instructions.text(inst)

    def block_name(self, block: Block) -> str:
        self._enter(block.function)
        return self._names[block]

    def function_text(self, function: Function) -> str:
        self._enter(function)
        plain = [word for word in function.attributes.function if not word.startswith('"')]
        lines = [f"; Function Attrs: {' '.join(plain)}"] if plain else []
        lines.append(self._signature(function))
        text = self._annotated_text if self._annotate else self._instructions.text
        order = {block: index for index, block in enumerate(function.blocks)}
        for block in function.blocks:
            lines += self._label(block, order)
            if block.first is not None:
                lines.append("  " + "\n  ".join(map(text, block.instructions())))
        return "\n".join([*lines, "}"] if function.blocks else lines)

    def _annotated_text(self, inst: Instruction) -> str:
        text, comment = self._instructions.text(inst), self._annotate and self._annotate(inst)
        return f"{text}  ; {comment}" if comment else text

    def _enter(self, function: Function) -> None:
        if function not in self._entered:
            self._entered.add(function)
            self._names.enter(function)

    def _heading(self) -> list[str]:
        module = self._module
        lines = [
            f"; {printable(line)}".rstrip()
            for comment in module.comments.values()
            for line in comment.splitlines()
        ]
        for label, value in (
            ("source_filename", module.source_filename if self._modern else ""),
            ("target datalayout", module.datalayout),
            ("target triple", module.triple),
        ):
            if value:
                lines.append(f"{label} = {quote(value)}")
        return lines

    def _struct_definitions(self) -> list[str]:
        bodies: dict[str, str] = {}
        structs = named_structs(self._module)
        numbered = sorted((s for s in structs if s.name.isdecimal()), key=lambda s: int(s.name))
        for type in numbered + [s for s in structs if not s.name.isdecimal()]:
            # DXIL's handle types hold an `i8*` in both dialects, so that each is one type.
            body = re.sub(r"\bi8\*", "ptr", type.body) if self._modern else type.body
            if bodies.setdefault(type.text, body) != body:
                raise error_at(self._module, f"two different types are named {type.text}")
        return [f"{name} = type {body}" for name, body in bodies.items()]

    def _placement(self, symbol: Global) -> list[str]:
        section = [f"section {quote(symbol.section)}"] if symbol.section else []
        return [*section, f"align {symbol.align}"] if symbol.align else section

    def _variable(self, variable: GlobalVariable) -> str:
        words = [self._names[variable], "="]
        if variable.linkage != "external" or variable.initializer is None:
            words.append(variable.linkage)
        words += variable.qualifiers
        if variable.type.addrspace:
            words.append(f"addrspace({variable.type.addrspace})")
        words += ["constant" if variable.is_constant else "global", variable.value_type.text]
        if variable.initializer is not None:
            words.append(self._names[variable.initializer])
        attachments = self._instructions.attachments(variable.metadata)
        return ", ".join([" ".join(words), *self._placement(variable), *attachments])

    def _signature(self, function: Function) -> str:
        attributes, defined = function.attributes, bool(function.blocks)
        params = []
        for arg in function.args:
            name = [self._names[arg]] if defined and (arg.name or self._modern) else []
            params.append(" ".join([arg.type.text, *attributes.param(arg.index), *name]))
        params += ["..."] * function.value_type.variadic
        attachments = self._instructions.attachments(function.metadata)
        words = ["define"] if defined else ["declare", *attachments]
        words.append("" if function.linkage == "external" else function.linkage)
        words += [word for word in function.qualifiers if not word.endswith("unnamed_addr")]
        words += [attributes.convention, *attributes.result, function.value_type.result.text]
        words.append(f"{self._names[function]}({', '.join(params)})")
        words += [word for word in function.qualifiers if word.endswith("unnamed_addr")]
        if attributes.function:
            words.append(self._instructions.group(attributes.function))
        words += self._placement(function)
        if defined:
            words += [*attachments, "{"]
        return " ".join(filter(None, words))

    def _label(self, block: Block, order: dict[Block, int]) -> list[str]:
        name = self._names[block][1:]
        label = f"{name}:" if block.name or self._modern else f"; <label>:{name}"
        if order[block] == 0:
            return [label] if block.name else []
        sources = block.predecessors
        if len(sources) > 1:
            sources.sort(key=lambda source: -order.get(source, 0))
        listed = ", ".join(map(self._names.__getitem__, sources))
        comment = f"; preds = {listed}" if sources else "; No predecessors!"
        return ["", f"{label.ljust(_COMMENT_COLUMN - 1)} {comment}"]

    def _nodes(self) -> list[str]:
        lines: list[str] = []
        for node, number in self._names.node_numbers.items():
            if number == len(lines):
                distinct = "distinct " if node.distinct else ""
                lines.append(f"!{number} = {distinct}{self._names.node_body(node)}")
        return lines
