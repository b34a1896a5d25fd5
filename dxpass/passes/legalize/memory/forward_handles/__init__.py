"""Takes handles out of global variables."""

from __future__ import annotations

from collections.abc import Callable

from dxpass.core.context import Context
from dxpass.core.passes import module_pass
from dxpass.dxil.enums import CBUFFER_ADDRSPACE
from dxpass.dxil.model.entry_points import entry_functions
from dxpass.dxil.operations.effects import has_side_effects
from dxpass.ir.builder import Builder
from dxpass.ir.constants import (
    Constant,
    ConstantExpr,
    Undef,
    Zero,
    const_aggregate,
    constant_members,
    i32,
)
from dxpass.ir.diagnostics import error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.intrinsics import is_bookkeeping
from dxpass.ir.layout import DataLayout
from dxpass.ir.module import Function, GlobalVariable, Module
from dxpass.ir.types import ArrayType, array_type, pointer_type, scalar_bits
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.addresses import (
    Addresses,
    Uses,
    accessed_pointer,
    byte_step,
)
from dxpass.passes.legalize.memory._storage.cbuffer_storage import placed_members
from dxpass.passes.legalize.memory._storage.contents import holds_handles, leaf_types
from dxpass.passes.legalize.memory._storage.resource_roots import (
    binding_of,
    call_again,
    handle_locals,
    is_target,
)
from dxpass.rewrite.symbols import erase_symbols

_KEEP_ALIVE_LISTS = ("llvm.compiler.used", "llvm.used")


@module_pass("forward-handles", applies_to="modern")
def forward_handles(module: Module, cx: Context) -> None:
    """Bring the handles that global variables hold into each function that uses them.

    A resource's variable becomes a local one, for `promote-locals` to remove. A constant buffer's
    members become pointers from its handle.
    """
    holders = [v for v in module.variables.values() if holds_handles(v.value_type)]
    if holders:
        _remove_holders(module, cx, holders)
    copies = [
        (end, local.value_type)
        for local in handle_locals(module)
        for end in Uses(local).ends
        if end.opcode == "load" and scalar_bits(end.type)
    ]
    if copies:
        from dxpass.passes.legalize.memory.forward_handles.handle_copies import retype_handle_copies

        retype_handle_copies(module, copies)


def _remove_holders(module: Module, cx: Context, holders: list[GlobalVariable]) -> None:
    members = _forward_cbuffers(module, cx)
    entries = {function for function in entry_functions(module) if not function.users}
    if any(user.function not in entries for holder in holders for user in holder.users):
        # Unoptimized constructors reach their variable through `this`.
        from dxpass.rewrite.locals.promotion import promote_variables

        promote_variables(module, cx)
    holders = [holder for holder in holders if holder.name in module.variables]
    for holder in holders:
        _make_local(holder, entries)
    cx.count("handle variables removed", len(holders))
    gone = {*holders, *members}
    for name in _KEEP_ALIVE_LISTS:
        _filter_list(module, name, lambda item: item not in gone)
    erase_symbols(module, [*holders, *members])
    _drop_spent_constructors(module)


def _forward_cbuffers(module: Module, cx: Context) -> list[GlobalVariable]:
    """Returns the members' variables, now unused."""
    layout = DataLayout.of(module)
    spent: dict[GlobalVariable, None] = {}
    for node in module.named_metadata.get("hlsl.cbs", ()):
        holder, *members = node.operands or (None,)
        if holder is None:
            continue
        if not isinstance(holder, GlobalVariable) or not is_target(holder.value_type, "dx.CBuffer"):
            raise error_at(node, "an entry of !hlsl.cbs must start with a cbuffer handle", module)
        places = placed_members((*holder.value_type.parts, holder.value_type)[0], layout)
        handles: dict[Function, Value] = {}
        for position, member in enumerate(members):
            if not isinstance(member, GlobalVariable):
                continue
            if position >= len(places):
                raise error_at(member, f"@{holder.name} has no place for its member @{member.name}")
            if holds_handles(member.value_type):
                raise error_at(member, f"the cbuffer member @{member.name} holds a handle")
            spent[member] = None
            for function, users in _users_by_function(member).items():
                if function not in handles:
                    handles[function] = _handle_at_start(holder, function, users[0])
                site = _site_after(handles[function])
                _redirect(
                    site,
                    users,
                    member,
                    _member_pointer(site, handles[function], places[position][0]),
                )
    module.set_metadata("hlsl.cbs", None)
    cx.count("cbuffer members forwarded", len(spent))
    return list(spent)


def _site_after(value: Value) -> Builder:
    assert isinstance(value, Instruction)
    return Builder(value.parent, value.next, value)


def _fixed_binding(value: Value) -> Instruction | None:
    """A binding call that can be made anywhere."""
    binding = binding_of(value)
    return binding if binding and all(isinstance(arg, Constant) for arg in binding.args) else None


def _handle_at_start(holder: GlobalVariable, function: Function, reader: Instruction) -> Value:
    stored = [_fixed_binding(user.operands[0]) for user in holder.users if user.opcode == "store"]
    bindings = [binding for binding in stored if binding is not None]
    if not bindings or any(b is None or b.args != bindings[0].args for b in stored):
        raise error_at(reader, f"this reads the cbuffer @{holder.name}, which has no one binding")
    entry = function.blocks[0]
    handle = entry.insert(call_again(bindings[0], list(bindings[0].args)), entry.first)
    for binding in dict.fromkeys(bindings):
        if binding.function is function:
            handle.name = binding.name
            binding.replace_with(handle)
    return handle


def _member_pointer(site: Builder, handle: Value, offset: int) -> Value:
    type = pointer_type(None, CBUFFER_ADDRSPACE)
    if is_target(handle.type.parts[0], "dx.Layout"):
        args = [handle, i32(offset)]
        return site.intrinsic("llvm.dx.resource.getpointer", type, args, [type, handle.type])
    base = site.intrinsic("llvm.dx.resource.getbasepointer", type, [handle], [type, handle.type])
    return byte_step(site, base, i32(offset))


def _users_by_function(variable: GlobalVariable) -> dict[Function, list[Instruction]]:
    found: dict[Function, list[Instruction]] = {}
    for user in variable.users:
        found.setdefault(user.function, []).append(user)
    return found


def _redirect(site: Builder, users: list[Instruction], old: GlobalVariable, new: Value) -> None:
    """Constant expressions on `old` become instructions, at `site`."""
    if new.type is not old.type:
        new = site.cast("addrspacecast", new, old.type)

    def convert(value: Value) -> Value:
        if isinstance(value, ConstantExpr) and value.users is old.users:
            return site.once(value, lambda: expand(value))
        return new if value is old else value

    def expand(expression: ConstantExpr) -> Instruction:
        operands = tuple(map(convert, expression.operands))
        inst = Instruction(expression.opcode, expression.type, operands, expression.flags)
        inst.value_type = expression.value_type or inst.value_type
        return site.insert(inst)

    for user in users:
        user.set_operands([convert(operand) for operand in user.operands])


def _make_local(holder: GlobalVariable, entries: set[Function]) -> None:
    users = _users_by_function(holder)
    bindings = {} if entries.issuperset(users) else _shared_bindings(holder, entries)
    for function, own_users in users.items():
        entry = function.blocks[0]
        local = Builder.at_start(entry).alloca(holder.value_type, holder.align, holder.name)
        site = _site_after(local)
        start = holder.initializer
        if start and not isinstance(start, Undef) and any(map(scalar_bits, leaf_types(start.type))):
            site.store(start, local)
        for offset, binding in bindings.items():
            if binding.function is not function:
                handle = site.insert(call_again(binding, list(binding.args)))
                site.store(handle, byte_step(site, local, i32(offset)))
        _redirect(site, own_users, holder, local)


def _shared_bindings(holder: GlobalVariable, entries: set[Function]) -> dict[int, Instruction]:
    """The handle at each offset of a variable that outlives a function. It may be set only once."""
    addresses = Addresses(holder.module)
    bindings: dict[int, Instruction] = {}
    reads: list[Instruction] = []
    entry_writes: list[Instruction] = []
    for end in Uses(holder).ends:
        if end.opcode == "load" or (
            end.intrinsic == "llvm.memcpy" and addresses.trace(end.operands[0])[0] is not holder
        ):
            reads += [] if end.function in entries else [end]
            continue
        if _only_blanks(end):
            continue
        if end.function in entries:
            entry_writes.append(end)
            continue
        binding, pointer = _fixed_binding(end.operands[0]), accessed_pointer(end)
        offset = addresses.trace(pointer)[1] if pointer else None
        if (
            binding is None
            or offset is None
            or offset.terms
            or bindings.setdefault(offset.constant, binding).args != binding.args
        ):
            raise error_at(
                end,
                f"this may change the resource in @{holder.name} outside an entry point; "
                "DXIL cannot keep a handle in a global variable",
            )
    for write in entry_writes:
        if not _repeats_binding(write, bindings, addresses):
            _refuse_if_read(holder, write, reads, addresses)
    return bindings


def _only_blanks(write: Instruction) -> bool:
    """Whether it marks handles as unassigned, or is a constructor's clearing of the variable."""
    value = write.operands[0]
    if not isinstance(value, Zero):
        return isinstance(value, Undef)
    return not (write.function.calls() and any(map(scalar_bits, leaf_types(value.type))))


def _repeats_binding(
    write: Instruction, bindings: dict[int, Instruction], addresses: Addresses
) -> bool:
    binding, span = _fixed_binding(write.operands[0]), _bytes_of(write, addresses)
    shared = bindings.get(span.start) if span else None
    return binding is not None and shared is not None and shared.args == binding.args


def _bytes_of(access: Instruction, addresses: Addresses) -> range | None:
    """What a load or store at a constant offset covers."""
    if access.opcode not in ("load", "store"):
        return None
    offset = addresses.trace(access.operands[-1])[1]
    type = access.type if access.opcode == "load" else access.operands[0].type
    end = offset.constant + addresses.layout.size_of(type)
    return None if offset.terms else range(offset.constant, end)


def _refuse_if_read(
    holder: GlobalVariable, write: Instruction, reads: list[Instruction], addresses: Addresses
) -> None:
    """Each function gets a copy of its own, so a callee would not see an entry point's write."""
    written = _bytes_of(write, addresses)
    for read in reads:
        seen = _bytes_of(read, addresses)
        if written and seen and (written.stop <= seen.start or seen.stop <= written.start):
            continue
        callers = postorder([read.function], lambda each: [call.function for call in each.calls()])
        if write.function in callers:
            raise error_at(
                write,
                f"this changes @{holder.name}, which @{read.function.name} reads; DXIL cannot "
                "keep a handle in a global variable, so that function must be inlined",
            )


def _filter_list(module: Module, name: str, keep: Callable[[Constant], bool]) -> None:
    table = module.variables.get(name)
    if table is None or table.initializer is None or not isinstance(table.value_type, ArrayType):
        return
    kept = list(filter(keep, constant_members(table.initializer)))
    if not kept:
        module.erase(table)
    elif len(kept) < table.value_type.count:
        type = array_type(table.value_type.element, len(kept))
        table.update(value_type=type, initializer=const_aggregate(type, kept))


def _drop_spent_constructors(module: Module) -> None:
    _filter_list(
        module, "llvm.global_ctors", lambda row: not any(map(_is_spent, constant_members(row)))
    )


def _is_spent(constructor: Value) -> bool:
    """Whether a function does nothing but make handles and keep them to itself."""
    if not isinstance(constructor, Function) or not constructor.blocks:
        return False
    addresses = Addresses(constructor.module)
    for inst in constructor.instructions():
        if inst.opcode == "store":
            root = addresses.trace(inst.operands[1])[0]
            if not isinstance(root, Instruction) or root.opcode != "alloca":
                return False
        elif inst.opcode not in ("ret", "br") and _acts(inst):
            return False
    return True


def _acts(inst: Instruction) -> bool:
    return has_side_effects(inst) and not is_bookkeeping(inst.intrinsic) and not binding_of(inst)
