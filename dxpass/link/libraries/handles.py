"""Makes each handle straight from its resource, however it travelled to where it is used.

Once calls are inlined, a resource may pass through phis, selects and local arrays, which finished
DXIL does not allow. All the values that are connected in that way must stem from one resource, so
they can pass on just the index into it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dxpass.analysis.pointers import Step, base_of, derivation, gep_offset
from dxpass.dxil.handle_builder import annotated, bound_handle, library_handle
from dxpass.dxil.model.resources import Resource, declared_type, read_resources
from dxpass.dxil.model.target import target_of
from dxpass.dxil.operations.calls import Op, emit, op_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.dxil.operations.types import HANDLE
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Constant, i32, is_zero
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.dominance import erase_unreachable_blocks, reverse_postorder
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Global, GlobalVariable, Module
from dxpass.ir.types import I32, ArrayType, Type, array_type
from dxpass.ir.values import Value
from dxpass.link.libraries.handle_variables import NON_UNIFORM
from dxpass.link.libraries.symbols import display_name

_PASS_ON = (Op.CreateHandleForLib, Op.AnnotateHandle)


class _Web:
    """Connected values. `source` is a resource's global, or for a heap its samplerHeap operand."""

    def __init__(self, member: Value) -> None:
        self.members = [member]
        self.source: Value | None = None
        self.annotation: Value | None = None
        self.is_non_uniform = False


class Handles:
    """The handles of a module whose resources are globals."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._layout = DataLayout.of(module)
        self._resources = {each.variable: each for each in read_resources(module)}
        # Before shader model 6.6, a global holds the resource's struct and not a handle.
        self._types = {HANDLE, *[declared_type(each) for each in self._resources]}
        self._webs: dict[Value, _Web] = {}
        self._carriers: list[Instruction] = []
        # For each variable that holds handles, the one that holds their indices instead.
        self._tables: dict[Value, Instruction] = {}
        self._indices: dict[Value, tuple[Value, bool]] = {}
        for function in module.definitions():
            erase_unreachable_blocks(function)
            for block in reverse_postorder(function):
                self._carriers += filter(self._connect, block.instructions())
        carriers = set(self._carriers)
        self._uses = {
            inst: users
            for inst in self._carriers
            if (users := [user for user in inst.users if user not in carriers])
        }
        for inst, users in self._uses.items():
            if stray := next((user for user in users if op_of(user) is None), None):
                raise _untraceable(stray)
            if self._web(inst).source is None:
                raise error_at(users[0], "this uses a resource variable that was never set")

    def used_resources(self) -> list[Resource]:
        sources = {self._web(inst).source for inst in self._uses}
        return [resource for variable, resource in self._resources.items() if variable in sources]

    def rebuild(self, resources: Iterable[Resource]) -> None:
        """`resources` are the used ones, as they are to be bound."""
        table = {resource.variable: resource for resource in resources}
        phis = {
            inst: Builder.before(inst).phi(I32) for inst in self._carriers if inst.opcode == "phi"
        }
        for inst in self._carriers:
            self._pass_index(inst, phis)
        for old, phi in phis.items():
            phi.set_incoming((self._index(value)[0], block) for value, block in old.incoming)
        for inst, users in self._uses.items():
            handle = self._handle(inst, table)
            for user in users:
                user.set_operands([handle if each is inst else each for each in user.operands])
            inst.move_debug_uses(handle)
        operands = [operand for inst in self._carriers for operand in inst.operands]
        erase_all(self._carriers)
        for marker in self._module.intrinsic_calls(*LIFETIME_MARKERS):
            if base_of(marker.args[-1]) in self._resources:
                operands.append(marker.args[-1])
                marker.erase()
        erase_if_dead(*operands, *[index for index, _ in self._indices.values()])

    def _connect(self, inst: Instruction) -> bool:
        """Whether the instruction only makes a handle or passes one on."""
        op = op_of(inst)
        if inst.opcode == "store" and inst.operands[0].type in self._types:
            self._join(inst, self._holder(inst, inst.operands[1]), inst.operands[0])
        elif inst.type not in self._types:
            return False
        elif inst.opcode == "load":
            self._join(inst, self._holder(inst, inst.operands[0]))
        elif inst.opcode in ("phi", "select"):
            self._join(inst, *inst.operands[inst.opcode == "select" :])
        elif op in _PASS_ON:
            self._join(inst, inst.operands[1])
            if op is Op.AnnotateHandle:
                self._web(inst).annotation = inst.operands[2]
        elif op is Op.CreateHandleFromHeap:
            own = _Web(inst)
            own.source, own.is_non_uniform = inst.operands[2], not is_zero(inst.operands[3])
            self._merge(inst, self._web(inst), own)
        else:
            raise _untraceable(inst)
        return True

    def _holder(self, access: Instruction, pointer: Value) -> Value:
        """The resource's global, or the array of handles, that a pointer leads into."""
        base, steps = derivation(pointer, ("getelementptr",))
        if base in self._resources and access.opcode == "load":
            self._web(base).source = base
        elif not (isinstance(base, Instruction) and base.opcode == "alloca"):
            raise _untraceable(access)
        self._web(base).is_non_uniform |= _is_marked(steps)
        return base

    def _web(self, value: Value) -> _Web:
        return self._webs.get(value) or self._webs.setdefault(value, _Web(value))

    def _join(self, inst: Instruction, *others: Value) -> None:
        for other in others:
            if isinstance(other, Instruction | Global):
                self._merge(inst, self._web(inst), self._web(other))
            elif not isinstance(other, Constant):
                raise _untraceable(inst)

    def _merge(self, inst: Instruction, kept: _Web, other: _Web) -> None:
        if kept is other:
            return
        if kept.source and other.source and kept.source is not other.source:
            names = " or ".join(sorted(self._name(web.source) for web in (kept, other)))
            message = f"this may be {names}, but DXIL cannot choose among resources as it runs"
            raise error_at(inst, f"{message}; put them in one array and choose the index")
        if len(kept.members) < len(other.members):
            kept, other = other, kept
        kept.members += other.members
        kept.source = kept.source or other.source
        kept.annotation = kept.annotation or other.annotation
        kept.is_non_uniform |= other.is_non_uniform
        self._webs.update(dict.fromkeys(other.members, kept))

    def _name(self, source: Value | None) -> str:
        if isinstance(source, GlobalVariable):
            return f"'{self._resources[source].name}'"
        return "a descriptor from a heap"

    def _index(self, value: Value) -> tuple[Value, bool]:
        """The index and whether it is non-uniform. An undefined handle may as well be the first."""
        return self._indices.get(value, (i32(0), False))

    def _pass_index(self, inst: Instruction, phis: Mapping[Instruction, Instruction]) -> None:
        builder, operands = Builder.before(inst), inst.operands
        is_non_uniform = self._web(inst).is_non_uniform
        index: Value
        if inst.opcode in ("load", "store"):
            base, steps = derivation(operands[-1], ("getelementptr",))
            index = self._flat_index(builder, steps)
            if base in self._resources:
                is_non_uniform = _is_marked(steps)
            else:
                table = self._table(base)
                slot = builder.gep(table.value_type, table, [0, index])
                if inst.opcode == "store":
                    builder.store(self._index(operands[0])[0], slot, 4)
                    return
                index = builder.load(I32, slot, 4)
        elif inst.opcode == "phi":
            index = phis[inst]
        elif inst.opcode == "select":
            index = builder.select(operands[0], *[self._index(each)[0] for each in operands[1:]])
        elif op_of(inst) is Op.CreateHandleFromHeap:
            index, is_non_uniform = operands[1], not is_zero(operands[3])
        else:
            index, is_non_uniform = self._index(operands[1])
        self._indices[inst] = index, is_non_uniform

    def _flat_index(self, builder: Builder, steps: list[Step]) -> Value:
        index: Value = i32(0)
        for step in reversed(steps):
            assert step.value_type is not None
            indices = step.operands[1:]
            fixed, strides = gep_offset(step.value_type, indices, self._layout, _element_count)
            index = builder.offset(index, fixed)
            for position, stride in strides.items():
                part = builder.scale(builder.resize(indices[position], I32), stride)
                index = builder.offset(index, part)
        return index

    def _table(self, holder: Value) -> Instruction:
        assert isinstance(holder, Instruction)
        if holder not in self._tables:
            type = array_type(I32, _element_count(holder.value_type))
            self._tables[holder] = Builder.before(holder).alloca(type, 4)
        return self._tables[holder]

    def _handle(self, inst: Instruction, table: Mapping[GlobalVariable | None, Resource]) -> Value:
        builder, web, target = Builder.after(inst), self._web(inst), target_of(self._module)
        index, is_non_uniform = self._index(inst)
        # An annotation may add to the resource's declaration, as by a cast to globallycoherent.
        annotation = inst.operands[2] if op_of(inst) is Op.AnnotateHandle else None
        handle: Value
        if not isinstance(web.source, GlobalVariable):
            handle = emit(builder, Op.CreateHandleFromHeap, index, web.source, is_non_uniform)
            return emit(builder, Op.AnnotateHandle, handle, annotation or web.annotation)
        resource = table[web.source]
        if resource.size == 1:
            index, is_non_uniform = i32(0), False
        if target.is_library:
            handle = library_handle(builder, web.source, index, is_non_uniform)
        else:
            handle = bound_handle(builder, target.model, resource, index, is_non_uniform)
        if annotation and target.model >= Op.AnnotateHandle.min_model:
            return emit(builder, Op.AnnotateHandle, handle, annotation)
        return annotated(builder, target.model, handle, resource)


def _element_count(type: Type) -> int:
    return type.count * _element_count(type.element) if isinstance(type, ArrayType) else 1


def _is_marked(steps: list[Step]) -> bool:
    return any(isinstance(step, Instruction) and NON_UNIFORM in step.metadata for step in steps)


def _untraceable(inst: Instruction) -> DxpassError:
    if inst.callee is not None and not inst.callee.blocks and op_of(inst) is None:
        message = f"a resource passes to or from {display_name(inst.callee)}, which is not defined"
    else:
        message = f"cannot tell which resource this is in {display_name(inst.function)}"
        if inst.function.args:
            message += "; an exported function cannot take or return one, so leave it unexported"
    return error_at(inst, message)
