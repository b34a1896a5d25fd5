"""Replaces phis and selects of pointers by choices among integers."""

from __future__ import annotations

from collections.abc import Iterable

from dxpass.analysis.handles import POINTER_INTRINSICS
from dxpass.analysis.pointers import base_of
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.constants import Undef, Zero, i32, undef
from dxpass.ir.diagnostics import error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.intrinsics import LIFETIME_MARKERS
from dxpass.ir.module import Module
from dxpass.ir.types import I32, PointerType, Type
from dxpass.ir.values import Value
from dxpass.passes.legalize.memory._storage.addresses import (
    CHOICES,
    COPIES,
    STEPS,
    Addresses,
    Uses,
    accessed_pointer,
    byte_step,
)
from dxpass.passes.legalize.memory._storage.offsets import Offset
from dxpass.passes.legalize.memory._storage.resource_roots import (
    call_again,
    is_target,
    resource_key,
)
from dxpass.rewrite.branching import fan_out

# Each pointer that a choice may give, with the number that its tag then has.
Options = list[tuple[int, Value]]
_MOST_SEPARATE_ORIGINS = 8


def options_of(choice: Instruction) -> tuple[Value, ...]:
    return choice.operands[1:] if choice.opcode == "select" else choice.operands


def twin_of(choice: Instruction, type: Type) -> Instruction:
    """A phi or select that chooses as this one does. Give it values with `fill_twin`."""
    builder = Builder.before(choice)
    if choice.opcode == "phi":
        return builder.phi(type)
    return builder.select(choice.operands[0], undef(type), undef(type))


def fill_twin(twin: Instruction, choice: Instruction, values: list[Value]) -> None:
    if choice.opcode == "phi":
        twin.set_incoming(zip(values, choice.targets))
    else:
        # A select may not have an undefined operand.
        defined = [value for value in values if not isinstance(value, Undef)] or values
        twin.set_operands([choice.operands[0], defined[0], defined[-1]])


def resolve_pointer_choices(module: Module, seeds: Iterable[Instruction]) -> list[Value]:
    """Remove these choices and all that they are linked to. Returns the roots that they had.

    A choice within one root becomes a choice of offset. Where the roots differ, each use is
    repeated for each root, under a switch.
    """
    web = _Web(Addresses(module), seeds)
    web.rebuild()
    return [root for root in web.roots if not isinstance(root, Zero)]


def _is_choice(value: Value) -> bool:
    return isinstance(value, Instruction) and value.opcode in CHOICES


def _varying_arguments(root: Value) -> tuple[Value, ...]:
    """A resource's pointer is made anew from the chosen handle and index."""
    if not isinstance(root, Instruction) or root.intrinsic not in POINTER_INTRINSICS:
        return ()
    return root.args[:1] if is_target(root.args[0].type, "dx.CBuffer") else root.args


def _origin_key(root: Value) -> object:
    varying = _varying_arguments(root)
    if not varying or not isinstance(root, Instruction):
        return root
    return root.callee, resource_key(varying[0]), root.args[len(varying) :]


class _Web:
    def __init__(self, addresses: Addresses, seeds: Iterable[Instruction]) -> None:
        self._addresses = addresses
        self._choices = postorder(seeds, self._neighbours)
        self._numbers: dict[Value, int] = {}
        self._examples: list[Value] = []
        self.roots: list[Value] = []
        # Roots that are the same variable or resource are one origin. Bit n stands for origin n.
        self._origins = self._find_origins()
        # Origins with the same leader share twins, and `_leading` has the leaders' bits.
        self._leaders = self._find_leaders()
        self._leading = self._spread({root: 1 << self._leader_of(root) for root in self.roots})
        # For each choice and leader: the twin that gives the offset, then those for arguments.
        self._twins: dict[tuple[Value, int], list[Instruction]] = {}
        self._tags: dict[Value, Instruction] = {}

    def _sources(self, choice: Instruction) -> list[Value]:
        return [self._addresses.trace(option)[0] for option in options_of(choice)]

    def _neighbours(self, choice: Instruction) -> list[Instruction]:
        near = [*self._sources(choice), *Uses(choice).ends]
        return [item for item in near if isinstance(item, Instruction) and _is_choice(item)]

    def _find_origins(self) -> dict[Value, int]:
        sources = {source: None for choice in self._choices for source in self._sources(choice)}
        self.roots = [each for each in sources if not (_is_choice(each) or isinstance(each, Undef))]
        numbers: dict[object, int] = {}
        for root in self.roots:
            self._numbers[root] = numbers.setdefault(_origin_key(root), len(self._examples))
            if self._numbers[root] == len(self._examples):
                self._examples.append(root)
        origins = self._spread({root: 1 << number for root, number in self._numbers.items()})
        for root in self.roots:
            if isinstance(root, Instruction) and root.opcode == "alloca":
                _hoist_alloca(root, (c for c in self._choices if origins[c] & origins[root]))
        return origins

    def _spread(self, bits: dict[Value, int]) -> dict[Value, int]:
        """Give each choice the bits of all the roots that reach it."""
        readers: dict[Value, list[Value]] = {}
        for choice in self._choices:
            bits[choice] = 0
            for source in self._sources(choice):
                readers.setdefault(source, []).append(choice)
        order = postorder(self.roots, lambda each: readers.get(each, ()))[::-1]
        # A further sweep is needed only for what goes round a loop.
        has_grown = True
        while has_grown:
            has_grown = False
            for source in order:
                for reader in readers.get(source, ()):
                    has_grown |= bits[source] & ~bits[reader] != 0
                    bits[reader] |= bits[source]
        return bits

    def _find_leaders(self) -> list[int]:
        """Twins for each origin keep its strides apart, but cost choices times origins.

        So among many variables, those that are entered at the same places share theirs.
        """
        if len(self._examples) <= _MOST_SEPARATE_ORIGINS:
            return list(range(len(self._examples)))
        places: dict[Value, set[tuple[int, int]]] = {}
        for option in [option for choice in self._choices for option in options_of(choice)]:
            root, offset = self._addresses.trace(option)
            places.setdefault(root, set()).add((offset.constant, offset.period))
        first: dict[object, int] = {}
        return [
            number
            if _varying_arguments(root)
            else first.setdefault(frozenset(places[root]), number)
            for number, root in enumerate(self._examples)
        ]

    def _leader_of(self, root: Value) -> int:
        return self._leaders[self._numbers[root]]

    def rebuild(self) -> None:
        for choice in self._choices:
            for number in _set_bits(self._leading[choice]):
                types = [I32, *[arg.type for arg in _varying_arguments(self._examples[number])]]
                self._twins[choice, number] = [twin_of(choice, type) for type in types]
            if self._origins[choice].bit_count() > 1:
                self._tags[choice] = twin_of(choice, I32)
        for choice in self._choices:
            self._fill(choice)
        # A choice that only other choices use needs no pointers of its own.
        options = {
            choice: [] if all(map(_is_choice, Uses(choice).ends)) else self._pointers(choice)
            for choice in self._choices
        }
        leftovers = [value for choice in self._choices for value in choice.operands]
        for choice in self._choices:
            choice.set_operands(())
        for choice, pointers in options.items():
            if len(pointers) > 1:
                leftovers += _repeat_uses(choice, self._tags[choice], pointers)
            else:
                choice.replace_uses_with(pointers[0][1] if pointers else undef(choice.type))
        erase_all(self._choices)
        self.roots += [self._addresses.trace(p)[0] for found in options.values() for _, p in found]
        erase_if_dead(*leftovers, *[p for found in options.values() for _, p in found])

    def _fill(self, choice: Instruction) -> None:
        traced = [self._addresses.trace(option) for option in options_of(choice)]
        leaders = _set_bits(self._leading[choice])
        if choice.opcode == "phi":
            by_block = {block: Builder.before(block.terminator) for block in choice.targets}
            sites = [by_block[block] for block in choice.targets]
        else:
            first = self._twins[choice, leaders[0]] if leaders else [choice]
            sites = [Builder.before(first[0])] * 2
        for number in leaders:
            twins = self._twins[choice, number]
            given = [self._given(*place, number, site) for place, site in zip(traced, sites)]
            for position, twin in enumerate(twins):
                fill_twin(twin, choice, [g[position] if g else undef(twin.type) for g in given])
        if choice in self._tags:
            fill_twin(self._tags[choice], choice, [self._tag(root) for root, _ in traced])

    def _given(self, root: Value, offset: Offset, number: int, site: Builder) -> list[Value]:
        """What one option gives the twins of a leader; nothing if it has another leader."""
        if not self._leading.get(root, 0) >> number & 1:
            return []
        if not _is_choice(root):
            return [_bytes(offset, site), *_varying_arguments(root)]
        base, *arguments = self._twins[root, number]
        return [_bytes(offset + Offset(0, ((base, 1),)), site), *arguments]

    def _tag(self, root: Value) -> Value:
        bits = self._origins.get(root, 0)
        return self._tags.get(root) or (i32(bits.bit_length() - 1) if bits else undef(I32))

    def _pointers(self, choice: Instruction) -> Options:
        site = Builder(choice.parent, Builder.after(choice).following, choice)
        found = []
        for number in _set_bits(self._origins[choice]):
            root = self._examples[number]
            offset, *arguments = self._twins[choice, self._leaders[number]]
            if arguments and isinstance(root, Instruction):
                root = site.insert(call_again(root, [*arguments, *root.args[len(arguments) :]]))
            pointer = byte_step(site, root, offset)
            assert isinstance(pointer.type, PointerType) and isinstance(choice.type, PointerType)
            moved = pointer.type.addrspace != choice.type.addrspace
            cast = "addrspacecast" if moved else "bitcast"
            found.append((number, site.cast(cast, pointer, choice.type)))
        return found


def _set_bits(bits: int) -> list[int]:
    return [number for number, digit in enumerate(bin(bits)[:1:-1]) if digit == "1"]


def _bytes(offset: Offset, site: Builder) -> Value:
    """Addresses do not wrap. Saying so lets the strides be found again."""
    before = site.following.prev if site.following else None
    value = offset.value(site)
    made = site.following.prev if site.following else None
    while made is not None and made is not before:
        if made.opcode in ("add", "mul"):
            made.flags = ("nsw",)
        made = made.prev
    return value


def _hoist_alloca(alloca: Instruction, choices: Iterable[Instruction]) -> None:
    """Move it to the entry block, which is wrong only if a loop can keep an earlier one alive."""
    block = alloca.parent
    repeats = block.users and block in postorder(block.successors, lambda each: each.successors)
    if repeats and any(choice.opcode == "phi" for choice in choices):
        raise error_at(
            alloca,
            "this alloca is in a loop, and a phi may carry its address into the next round; "
            "DXIL has one copy of each local variable",
        )
    entry = alloca.function.blocks[0]
    alloca.detach()
    entry.insert(alloca, entry.first)


def _repeat_uses(choice: Instruction, tag: Value, options: Options) -> list[Value]:
    """Returns the pointers that it makes, some of which may be unused."""
    steps = []
    made: list[Value] = []
    pending = [(choice, options)]
    while pending:
        pointer, options = pending.pop()
        for user in reversed(list(pointer.users)):
            if user.intrinsic in LIFETIME_MARKERS:
                user.erase()
                continue
            possible = options
            if accessed_pointer(user) is pointer or user.intrinsic in COPIES:
                # Nothing may be accessed through null.
                possible = [o for o in options if not isinstance(base_of(o[1]), Zero)] or options
            if len(possible) == 1:
                user.set_operands([possible[0][1] if x is pointer else x for x in user.operands])
                continue
            versions = [
                (number, user.clone([option if x is pointer else x for x in user.operands]))
                for number, option in possible
            ]
            if user.opcode in STEPS:
                made += [Builder.before(user).insert(version) for _, version in versions]
                pending.append((user, list(versions)))
                steps.append(user)
            else:
                fan_out(user, tag, versions)
    erase_all(steps)
    return made
