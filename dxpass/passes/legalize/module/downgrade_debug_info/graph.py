"""Rewrites today's debug-info nodes as those of LLVM 3.7."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from dxpass.formats.bitcode import dwarf
from dxpass.formats.bitcode.codes import FormatError
from dxpass.formats.bitcode.debug_nodes import LAYOUTS, Flags, Link, decode_node, encode_node
from dxpass.ir.constants import Constant, ConstantFloat, ConstantInt
from dxpass.ir.diagnostics import error_at
from dxpass.ir.metadata import MDNode, MDOperand, MDWord
from dxpass.ir.module import Function, Module
from dxpass.ir.references import globals_in
from dxpass.ir.values import Value
from dxpass.passes.legalize.module.downgrade_debug_info.scopes import fields_of, is_kind

Fields = dict[str, MDOperand]
_TYPE_KINDS = ("DIBasicType", "DIDerivedType", "DICompositeType", "DISubroutineType")
_RENAMED_TAGS = {"DW_TAG_template_alias": "DW_TAG_typedef", "DW_TAG_variable": "DW_TAG_member"}
# A derived type with any other tag, such as `_Atomic`, gives way to its base.
_DERIVED_TAGS = frozenset(
    f"DW_TAG_{tag}"
    for tag in (
        *("typedef", "pointer_type", "ptr_to_member_type", "reference_type", "const_type"),
        *("rvalue_reference_type", "volatile_type", "restrict_type", "member", "inheritance"),
        *("friend", "template_alias", "variable"),
    )
)
_NEED_FILE = ("DW_TAG_class_type", "DW_TAG_union_type")
_SUBPROGRAM_FLAGS = {
    "DISPFlagLocalToUnit": ("isLocal", "true"),
    "DISPFlagDefinition": ("isDefinition", "true"),
    "DISPFlagOptimized": ("isOptimized", "true"),
    "DISPFlagVirtual": ("virtuality", "DW_VIRTUALITY_virtual"),
    "DISPFlagPureVirtual": ("virtuality", "DW_VIRTUALITY_pure_virtual"),
}
_EMISSION_KINDS = {"NoDebug": 0, "FullDebug": 1, "LineTablesOnly": 2, "DebugDirectivesOnly": 2}
_UNKNOWN_COUNT = -1


def _words(value: MDOperand) -> list[str]:
    return value.split(" | ") if isinstance(value, MDWord) else []


def _items(node: MDOperand) -> tuple[MDOperand, ...]:
    return node.operands if isinstance(node, MDNode) else ()


def _listed(items: Iterable[MDOperand], *kinds: str) -> MDNode | None:
    kept = [item for item in dict.fromkeys(items) if is_kind(item, *kinds)]
    return MDNode(kept) if kept else None


def is_erased(value: Value) -> bool:
    """Debug info does not keep a global alive, so it may name one that has left the module."""
    return any(
        symbol
        not in (symbol.module.variables.get(symbol.name), symbol.module.functions.get(symbol.name))
        for symbol in globals_in([value])
    )


def _counterpart(node: MDOperand) -> MDNode | None:
    """The node that 3.7 describes in this one's place, if any."""
    seen = set()
    while isinstance(node, MDNode) and node not in seen:
        seen.add(node)
        if node.kind == "DIGlobalVariableExpression":
            node = node.get("var")
        elif node.kind == "DIDerivedType" and node.get("tag") not in _DERIVED_TAGS:
            node = node.get("baseType")
        elif node.kind == "DIGlobalVariable" and not node.get("name"):
            return None
        else:
            return node if not node.kind or node.kind in LAYOUTS else None
    return None


class DebugGraph:
    """`convert` hands out nodes that stay empty until `finish`, because they form cycles.

    3.7 points from debug info to the code, so it takes each subprogram's function, each global's
    variable or value, and the variables in use by their subprogram.
    """

    def __init__(
        self,
        module: Module,
        subprograms: Iterable[MDNode],
        functions: Mapping[MDNode, Function],
        globals: Mapping[MDNode, Constant],
        variables: Mapping[MDNode, Iterable[MDNode]],
    ) -> None:
        self._module = module
        self._functions, self._globals, self._variables = functions, globals, variables
        self._units: dict[MDOperand, list[MDNode]] = defaultdict(list)
        for subprogram in subprograms:
            self._units[subprogram.get("unit")].append(subprogram)
        files = [unit.get("file") for unit in module.named_metadata["llvm.dbg.cu"]]
        self._main_file = next(iter(files), None)
        self._converted: dict[MDNode, MDNode] = {}
        self._unfilled: deque[MDNode] = deque()
        self._adapters: dict[str, Callable[[MDNode], Fields]] = {
            "DICompileUnit": self._unit,
            "DISubprogram": self._subprogram,
            "DIGlobalVariable": self._global_variable,
            "DILocalVariable": _local_variable,
            "DICompositeType": self._composite_type,
            "DIDerivedType": _derived_type,
            "DISubrange": _subrange,
        }

    def convert(self, item: MDOperand) -> MDNode | None:
        node = _counterpart(item)
        if node is None:
            return None
        if node not in self._converted:
            self._converted[node] = MDNode(distinct=node.distinct)
            self._converted[node].line = node.line
            self._unfilled.append(node)
        return self._converted[node]

    def finish(self) -> None:
        while self._unfilled:
            old = self._unfilled.popleft()
            if not old.kind:
                self._converted[old].operands = tuple(map(self._operand, old.operands))
                continue
            try:
                self._fill(self._converted[old], old)
            except FormatError as cause:
                raise error_at(old, f"invalid !{old.kind}: {cause}", self._module) from None

    def _operand(self, item: MDOperand) -> MDOperand:
        if isinstance(item, MDNode):
            return self.convert(item)
        if isinstance(item, Constant):
            return None if is_erased(item) else item
        return item if type(item) is str else None

    def _fill(self, new: MDNode, old: MDNode) -> None:
        """A trip through the bitcode record leaves exactly the fields that DXC would print."""
        given = fields_of(old)
        if old.kind in self._adapters:
            given |= self._adapters[old.kind](old)
        kept: Fields = {}
        for field in LAYOUTS[old.kind][1]:
            value = given.get(field.name)
            if isinstance(field, Link):
                value = self._operand(value)
            elif isinstance(field, Flags):
                value = sum({dwarf.FLAGS.get(word, 0) for word in _words(value)})
            # What 3.7 has no way to say, such as a size that is a variable, is left out.
            with suppress(FormatError):
                field.encode(value, lambda item: 1)
                kept[field.name] = value
        links: list[MDOperand] = [None]

        def id_of(item: MDOperand) -> int:
            links.append(item)
            return 0 if item is None else len(links) - 1

        record = encode_node(MDNode(kept.values(), old.kind, tuple(kept), old.distinct), id_of)
        decode_node(new, *record, links.__getitem__)

    def _unit(self, unit: MDNode) -> Fields:
        subprograms = self._units[unit]
        retained = [item for sub in subprograms for item in _items(sub.get("retainedNodes"))]
        language, emission = unit.get("language"), unit.get("emissionKind")
        return {
            "language": language if language in dwarf.LANGUAGES else MDWord("DW_LANG_C_plus_plus"),
            "emissionKind": _EMISSION_KINDS.get(str(emission)),
            "enums": _listed(_items(unit.get("enums")), "DICompositeType") or MDNode(),
            "retainedTypes": _listed(
                map(_counterpart, _items(unit.get("retainedTypes"))), *_TYPE_KINDS
            ),
            "subprograms": _listed(subprograms, "DISubprogram"),
            "globals": _listed(
                map(_counterpart, (*_items(unit.get("globals")), *retained)), "DIGlobalVariable"
            ),
            "imports": _listed((*_items(unit.get("imports")), *retained), "DIImportedEntity"),
        }

    def _subprogram(self, subprogram: MDNode) -> Fields:
        variables = (
            *_items(subprogram.get("retainedNodes")),
            *self._variables.get(subprogram, ()),
        )
        fields: Fields = {
            "isDefinition": MDWord("false"),
            "function": self._functions.get(subprogram),
            "variables": _listed(variables, "DILocalVariable"),
        }
        for flag in _words(subprogram.get("spFlags")):
            if flag in _SUBPROGRAM_FLAGS:
                name, word = _SUBPROGRAM_FLAGS[flag]
                fields[name] = MDWord(word)
        return fields

    def _global_variable(self, variable: MDNode) -> Fields:
        return {"variable": self._globals.get(variable)}

    def _composite_type(self, type: MDNode) -> Fields:
        elements = type.get("elements")
        kept = [item for item in _items(elements) if _counterpart(item)]
        return {
            "file": type.get("file")
            or (self._main_file if type.get("tag") in _NEED_FILE else None),
            "elements": elements and MDNode(kept),
            # 3.7 would expect every use of the type to go through this name.
            "identifier": None,
        }


def _local_variable(variable: MDNode) -> Fields:
    return {"tag": MDWord("DW_TAG_arg_variable" if variable.get("arg") else "DW_TAG_auto_variable")}


def _derived_type(type: MDNode) -> Fields:
    tag, extra = str(type.get("tag")), type.get("extraData")
    # In 3.7 a member's extra data is its constant value; today it can also be an offset.
    is_constant = "DIFlagStaticMember" in _words(type.get("flags"))
    keeps_extra = tag == "DW_TAG_ptr_to_member_type" or (
        is_constant and isinstance(extra, ConstantInt | ConstantFloat)
    )
    return {"tag": MDWord(_RENAMED_TAGS.get(tag, tag)), "extraData": extra if keeps_extra else None}


def _subrange(subrange: MDNode) -> Fields:
    count = subrange.get("count")
    return {"count": count if isinstance(count, int) else _UNKNOWN_COUNT}
