"""The facts about a module that many rules share. Each is worked out when it is first needed."""

from __future__ import annotations

from functools import cached_property

from dxpass.analysis.calls import reached_from
from dxpass.analysis.control_flow import dominators
from dxpass.core.context import Context
from dxpass.dxil.enums import ResourceClass, Stage
from dxpass.dxil.flags import Flag
from dxpass.dxil.model.entry_points import EntryPoint, entry_points, stored_flags
from dxpass.dxil.model.resources import Resource, read_resources
from dxpass.dxil.model.target import Target, Version, stated_dxil_version, target_of
from dxpass.dxil.model.validator_view import as_validated
from dxpass.dxil.operations.calls import op_of
from dxpass.dxil.operations.info import OpInfo
from dxpass.dxil.operations.table import Op
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function, Module
from dxpass.ir.values import Value
from dxpass.validate.op_calls import Call
from dxpass.validate.op_uses import OpUses
from dxpass.validate.views import View, annotated_view, created_resource, library_users, table_view

_NO_VIEW = View()


class Shader:
    """Reading a fact raises DxpassError if the metadata behind it is malformed.

    Rules read `module`. `stated` is the module as it was written.
    """

    def __init__(self, module: Module, cx: Context) -> None:
        self.stated = module
        self.module = as_validated(module)
        self.cx = cx
        self.layout = DataLayout.of(module)
        self._positions: dict[Instruction, int] = {}

    @cached_property
    def target(self) -> Target:
        return target_of(self.module)

    @cached_property
    def module_version(self) -> tuple[int, ...]:
        """What `!dx.version` says, which need not be what the shader model implies."""
        return stated_dxil_version(self.module)

    @property
    def is_debug(self) -> bool:
        """DXC's assembler writes such a module's metadata afresh, and drops what it cannot read."""
        return "llvm.dbg.cu" in self.module.named_metadata

    def is_dxil_at_least(self, version: Version) -> bool:
        """To DXC, a major version of 0 is newer than any other."""
        return self.module_version >= version or self.module_version[:1] == (0,)

    @cached_property
    def flags(self) -> int:
        return stored_flags(self.module)

    @cached_property
    def min_precision(self) -> bool:
        return not self.flags & Flag.NativeLowPrecisionMode

    @cached_property
    def entries(self) -> dict[Function, EntryPoint]:
        listed = entry_points(self.module)
        if self.target.is_library:
            listed = listed[1:]
        return {entry.function: entry for entry in listed if entry.function is not None}

    @cached_property
    def hull_shaders(self) -> dict[Function, list[EntryPoint]]:
        """For each patch-constant function, the entry points that name it."""
        found: dict[Function, list[EntryPoint]] = {}
        for entry in self.entries.values():
            if entry.stage is Stage.hull and (function := entry.hull.patch_constant_function):
                found.setdefault(function, []).append(entry)
        return found

    def stage_of(self, function: Function) -> Stage:
        if not self.target.is_library:
            return self.target.stage
        if function in self.entries:
            return self.entries[function].stage
        return Stage.hull if function in self.hull_shaders else Stage.library

    def entry_of(self, call: Call) -> EntryPoint | None:
        """The entry point whose signatures a call reads or writes."""
        function = call.inst.function
        return self.entries.get(function) or next(iter(self.hull_shaders.get(function, ())), None)

    @cached_property
    def called_from_outside(self) -> dict[Function, None]:
        """What the entry point or a library's exports reach; not a patch-constant function."""
        exports = [each for each in self.module.definitions() if each.linkage != "internal"]
        roots = exports if self.target.is_library else self.entries
        return dict.fromkeys(reached_from(roots, self.cx))

    def precedes(self, first: Instruction, second: Instruction) -> bool:
        """Whether every path to `second` runs `first` before it."""
        if first.block is not second.block:
            return self.cx.get(dominators, first.function).dominates(first.parent, second.parent)
        if first not in self._positions:
            self._positions.update((inst, at) for at, inst in enumerate(first.parent))
        return self._positions[first] < self._positions[second]

    @cached_property
    def uses(self) -> OpUses:
        return OpUses(self.module, self.target, self.stage_of, min_precision=self.min_precision)

    def calls(self, *ops: OpInfo) -> list[Call]:
        return [call for op in ops for call in self.uses.by_op.get(op, ())]

    def calls_in(self, function: Function | None, *ops: OpInfo) -> list[Call]:
        if len(ops) == 1:
            return self._calls_by_function.get((function, ops[0]), [])
        return [call for op in ops for call in self._calls_by_function.get((function, op), ())]

    @cached_property
    def _calls_by_function(self) -> dict[tuple[Function | None, OpInfo], list[Call]]:
        found: dict[tuple[Function | None, OpInfo], list[Call]] = {}
        for call in self.uses.sound:
            found.setdefault((call.inst.function, call.op), []).append(call)
        return found

    def makers(self, op: OpInfo) -> list[Instruction]:
        """The calls of a handle operation's function, whatever opcode they pass."""
        functions = [each for each, name in self.uses.recognized.items() if name == op.function]
        return [call for function in functions for call in function.calls()]

    @cached_property
    def resources(self) -> list[Resource]:
        return read_resources(self.module)

    @cached_property
    def table(self) -> list[list[Resource]]:
        """The resources of each class."""
        return [
            [resource for resource in self.resources if resource.resource_class is wanted]
            for wanted in ResourceClass
        ]

    def view(self, handle: Value) -> View:
        return self._views.get(handle, _NO_VIEW)

    def accessed(self, call: Call) -> View:
        """The view of a call's first handle."""
        for operand in call.inst.operands:
            if operand.type.text == HANDLE.text:
                return self.view(operand)
        return _NO_VIEW

    @cached_property
    def _views(self) -> dict[Value, View]:
        found: dict[Value, View] = {}
        if self.target.is_library:
            for resource in self.resources:
                made = [x for x in library_users(resource) if op_of(x) is Op.CreateHandleForLib]
                found.update(dict.fromkeys(made, table_view(resource)))
        else:
            for call in self.makers(Op.CreateHandle):
                if isinstance(selected := created_resource(call, self.table), Resource):
                    found[call] = table_view(selected)
        for call in self.makers(Op.AnnotateHandle):
            found[call] = annotated_view(call.operands[2])
        return found
