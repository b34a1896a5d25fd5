"""Downgrades debug info where the code holds it: attachments, intrinsics and module flags."""

from collections import defaultdict

from dxpass.core.context import Context
from dxpass.ir import constants, types
from dxpass.ir.attributes import Attributes
from dxpass.ir.constants import Constant, Undef
from dxpass.ir.instructions import NO_METADATA, Instruction
from dxpass.ir.intrinsics import DEBUG_RECORDS
from dxpass.ir.metadata import MDNode, MDOperand, md_tuple, reachable_nodes
from dxpass.ir.module import Function, Module
from dxpass.ir.types import I32, I64, METADATA, VOID, FloatType, IntType, PointerType, Type
from dxpass.ir.values import MetadataValue, Value
from dxpass.passes.legalize.module.downgrade_debug_info.expressions import (
    constant_bits,
    downgrade_expression,
)
from dxpass.passes.legalize.module.downgrade_debug_info.graph import DebugGraph, is_erased
from dxpass.passes.legalize.module.downgrade_debug_info.scopes import (
    Owners,
    Scopes,
    chain,
    is_kind,
)

_DECLARE, _VALUE = "llvm.dbg.declare", "llvm.dbg.value"
_SIGNATURES = {_DECLARE: (METADATA,) * 3, _VALUE: (METADATA, I64, METADATA, METADATA)}
_INTRINSIC_ATTRIBUTES = Attributes(("nounwind", "readnone"))
_MODULE_FLAGS = {"Dwarf Version": 4, "Debug Info Version": 3}
_WARN_ON_MISMATCH = 2
_FLOAT_TYPES = {type.bits: type for type in (types.HALF, types.FLOAT, types.DOUBLE)}


def downgrade_module(module: Module, cx: Context) -> None:
    scopes = Scopes()
    owners = Owners(module.definitions(), scopes)
    bodies = {function: function.instructions() for function in module.definitions()}
    locations = {
        function: owners.anchor(function, _locations(body)) for function, body in bodies.items()
    }
    nodes = list(reachable_nodes([*module.metadata_roots(), *owners.functions]))
    variables: dict[MDNode, list[MDNode]] = defaultdict(list)
    for node in nodes:
        if node.kind == "DILocalVariable" and (subprogram := scopes.subprogram_of(node)):
            variables[subprogram].append(node)
    subprograms = [node for node in nodes if node.kind == "DISubprogram"]
    graph = DebugGraph(
        module, subprograms, owners.functions, _global_values(module, nodes), variables
    )

    _replace_records(module, graph, scopes, cx)
    for function in bodies:
        _convert_attachments(function, locations[function], graph)
    for symbol in (*module.variables.values(), *module.functions.values()):
        if "dbg" in symbol.metadata:
            symbol.update(metadata={k: node for k, node in symbol.metadata.items() if k != "dbg"})
    units = filter(None, map(graph.convert, module.named_metadata["llvm.dbg.cu"]))
    module.set_metadata("llvm.dbg.cu", units)
    graph.finish()
    _set_module_flags(module)


def _locations(body: list[Instruction]) -> list[MDNode]:
    attached = {inst.metadata["dbg"]: None for inst in body if "dbg" in inst.metadata}
    return [node for node in attached if node.kind == "DILocation"]


def _global_values(module: Module, nodes: list[MDNode]) -> dict[MDNode, Constant]:
    """For each described global, the variable that holds it whole, or its constant value."""
    holders = {v.metadata["dbg"]: v for v in module.variables.values() if "dbg" in v.metadata}
    values: dict[MDNode, Constant] = {}
    for node in nodes:
        if node.kind != "DIGlobalVariableExpression":
            continue
        variable, expression = node.get("var"), node.get("expr")
        if not isinstance(variable, MDNode) or not isinstance(expression, MDNode):
            continue
        downgraded, same = downgrade_expression(expression)
        bits, type = constant_bits(expression), _scalar_type(variable.get("type"))
        if node in holders and same and not downgraded.operands:
            values[variable] = holders[node]
        elif bits is not None and isinstance(type, FloatType):
            values[variable] = constants.float_from_bits(type, bits % (1 << type.bits))
        elif bits is not None and type is not None:
            values[variable] = constants.const_int(type, bits)
    return values


def _scalar_type(described: MDOperand) -> Type | None:
    for type in chain(described, "baseType"):
        size = type.get("size")
        if type.get("encoding") == "DW_ATE_float":
            return _FLOAT_TYPES.get(size) if isinstance(size, int) else None
        if isinstance(size, int) and size:
            return types.int_type(size) if size in (8, 16, 32, 64) else None
    return None


def _replace_records(module: Module, graph: DebugGraph, scopes: Scopes, cx: Context) -> None:
    """The old declarations go first, because the new ones take their names."""
    replacements = []
    for call in module.intrinsic_calls(*DEBUG_RECORDS):
        name = _DECLARE if call.intrinsic == _DECLARE else _VALUE
        operands = _record_operands(call, graph, scopes, cx)
        if operands:
            new = Instruction("call", VOID, operands)
            new.metadata, new.line = {"dbg": call.metadata["dbg"]}, call.line
            replacements.append((call.parent.insert(new, call), name))
        call.erase()
    module.erase_uncalled([f for f in module.functions.values() if f.intrinsic in DEBUG_RECORDS])
    for call, name in replacements:
        type = types.function_type(VOID, _SIGNATURES[name])
        call.set_callee(module.declare(name, type, _INTRINSIC_ATTRIBUTES))


def _record_operands(
    call: Instruction, graph: DebugGraph, scopes: Scopes, cx: Context
) -> tuple[Value, ...]:
    """The arguments in 3.7; none if the record is dropped. `llvm.dbg.assign` gives its value."""
    contents = [arg.content for arg in call.operands if isinstance(arg, MetadataValue)]
    location = call.metadata.get("dbg")
    match contents:
        case [subject, MDNode(kind="DILocalVariable") as variable, MDNode() as expression, *_]:
            home = location and scopes.subprogram_of(location)
        case _:
            return ()
    if home is None or home is not scopes.subprogram_of(variable):
        return ()
    expression, same = downgrade_expression(expression)
    if not (same and isinstance(subject, Value) and _is_describable(subject)):
        cx.count("variable locations lost", not isinstance(subject, Undef))
        if call.intrinsic == _DECLARE:
            return ()
        type = subject.type if isinstance(subject, Value) else I32
        subject = constants.undef(type if isinstance(type, IntType | FloatType) else I32)
    converted = graph.convert(variable)
    assert converted is not None
    offset = () if call.intrinsic == _DECLARE else (constants.const_int(I64, 0),)
    return MetadataValue(subject), *offset, MetadataValue(converted), MetadataValue(expression)


def _is_describable(value: Value) -> bool:
    """Not poison, not an erased global, and not of a type that only modern IR has."""
    if isinstance(value, Undef) or is_erased(value):
        return False
    pending = [value.type]
    while pending:
        type = pending.pop()
        if isinstance(type, types.TargetType) or type is types.TOKEN:
            return False
        pending += () if isinstance(type, PointerType) else set(type.parts)
    return True


def _convert_attachments(
    function: Function, locations: dict[MDNode, MDNode], graph: DebugGraph
) -> None:
    loops: dict[MDNode, MDNode] = {}
    for inst in function.instructions():
        if not inst.metadata:
            continue
        attached = {}
        for kind, node in inst.metadata.items():
            if kind == "dbg":
                if location := graph.convert(locations.get(node)):
                    attached[kind] = location
            elif kind == "llvm.loop":
                attached[kind] = loops.setdefault(node, _without_locations(node))
            elif not node.kind:
                attached[kind] = node
        inst.update(metadata=attached or NO_METADATA)


def _without_locations(loop: MDNode) -> MDNode:
    new = MDNode(distinct=loop.distinct)
    new.operands = tuple(
        new if item is loop else item for item in loop.operands if not is_kind(item, "DILocation")
    )
    return new


def _set_module_flags(module: Module) -> None:
    others = [
        flag
        for flag in module.named_metadata.get("llvm.module.flags", ())
        if _MODULE_FLAGS.keys().isdisjoint(flag.operands[1:2])
    ]
    ours = [md_tuple(_WARN_ON_MISMATCH, name, value) for name, value in _MODULE_FLAGS.items()]
    module.set_metadata("llvm.module.flags", ours + others)
