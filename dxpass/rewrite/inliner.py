"""Copies callees' bodies into a caller."""

from __future__ import annotations

from collections.abc import Mapping

from dxpass.ir.attributes import TypeAttribute
from dxpass.ir.builder import Builder
from dxpass.ir.constants import FALSE, i32, undef
from dxpass.ir.dominance import postorder, reverse_postorder
from dxpass.ir.instructions import Instruction
from dxpass.ir.layout import DataLayout
from dxpass.ir.metadata import MDNode
from dxpass.ir.module import Block, Function
from dxpass.ir.types import I32, VOID
from dxpass.ir.values import LocalValue, MetadataValue, Value

# What these say holds within one call only.
_PER_CALL_METADATA = ("noalias", "alias.scope")


def inline_calls(caller: Function, inlined: set[Function]) -> int:
    """Inline the calls of these functions, and those that this brings in. Returns how many."""
    original = list(caller.blocks)
    added_after: dict[Block, list[Block]] = {}
    pending = [inst for inst in caller.instructions() if inst.callee in inlined]
    count = 0
    # Last call first, so that splitting a block never moves an instruction twice.
    while pending:
        call = pending.pop()
        head, site = call.parent, _CallSite(call)
        if added := site.inline():
            added_after.setdefault(head, []).extend(reversed(added))
        pending += [copy for copy in site.copies if copy.callee in inlined]
        count += 1
    layout = postorder(reversed(original), lambda block: added_after.get(block, ()))
    caller.set_blocks(reversed(layout))
    # A block's first split took its terminator away, to the last of the blocks that follow it.
    for phi in [phi for block in caller.blocks for phi in block.phis()]:
        sources = [added_after[old][0] if old in added_after else old for old in phi.targets]
        phi.set_incoming(zip(phi.operands, sources))
    return count


class _CallSite:
    def __init__(self, call: Instruction) -> None:
        assert call.callee is not None
        self.call = call
        self.callee = call.callee
        self.copies: list[Instruction] = []
        self.values: dict[Value, Value] = {
            parameter: self._argument(index) for index, parameter in enumerate(self.callee.args)
        }
        self.locations: dict[MDNode, MDNode] = {}

    def inline(self) -> list[Block]:
        """Returns the new blocks, in the order in which they should follow the call's."""
        call, callee = self.call, self.callee
        end = callee.blocks[0].terminator
        if end.opcode == "ret":
            self._copy(callee.blocks[0].instructions()[:-1], Builder.before(call))
            call.replace_with(self._value(end.operands[0]) if end.operands else call)
            return []
        order = reverse_postorder(callee)
        reachable = set(order)
        add_block = call.function.add_block
        blocks = {old: add_block(old.name) for old in callee.blocks if old in reachable}
        head, tail = call.parent, self._split_at_call()
        returned = []
        for old in order:
            body, end = old.instructions(), old.terminator
            builder = Builder(blocks[old], like=call)
            if end.opcode == "ret":
                self._copy(body[:-1], builder)
                returned += [(self._value(value), blocks[old]) for value in end.operands]
                builder.jump(tail)
            else:
                self._copy(body, builder)
                blocks[old].terminator.set_targets([blocks[target] for target in end.targets])
        for old in order:
            for phi, copy in zip(old.phis(), blocks[old].phis()):
                copy.set_incoming(
                    (self._value(v), blocks[b]) for v, b in phi.incoming if b in blocks
                )
        Builder(head, like=call).jump(blocks[order[0]])
        if len(returned) > 1:
            call.replace_with(Builder.before(call).phi(call.type, returned))
        else:
            call.replace_with(returned[0][0] if returned else undef(call.type))
        return [*blocks.values(), tail]

    def _split_at_call(self) -> Block:
        """As `Block.split_before`, less its searches: `inline_calls` mends the layout and phis."""
        head, tail = self.call.parent, self.call.function.add_block()
        while (last := head.last) is not None and tail.first is not self.call:
            last.detach()
            tail.insert(last, tail.first)
        return tail

    def _argument(self, index: int) -> Value:
        """The argument, or for `byval` a copy that the callee is free to change."""
        call, value = self.call, self.call.operands[index]
        words = self.callee.attributes.param(index) + call.attributes.param(index)
        byval = next((word for word in words if word.startswith("byval")), None)
        if byval is None or not (isinstance(byval, TypeAttribute) or value.type.parts):
            return value
        type = byval.type if isinstance(byval, TypeAttribute) else value.type.parts[0]
        builder = Builder.before(call)
        layout = DataLayout.of(builder.module)
        copy = builder.alloca(type, layout.align_of(type))
        if builder.module.typed_pointers:
            builder.store(builder.load(type, value), copy)
        else:
            arguments = (copy, value, i32(layout.size_of(type)), FALSE)
            builder.intrinsic("llvm.memcpy", VOID, arguments, (copy.type, value.type, I32))
        return copy

    def _copy(self, body: list[Instruction], builder: Builder) -> None:
        """A phi's operands and a terminator's targets are left to set."""
        call, entry = self.call, self.call.function.blocks[0]
        for inst in body:
            if inst.intrinsic == "llvm.experimental.convergence.entry" and call.attributes.bundles:
                self.values[inst] = call.operands[-1]
                continue
            copy = inst.clone(() if inst.opcode == "phi" else map(self._value, inst.operands))
            if inst.metadata:
                copy.metadata = self._metadata(inst.metadata)
            if inst.opcode == "alloca" and not any(
                isinstance(v, LocalValue) for v in inst.operands
            ):
                copy.name = inst.name
                entry.insert(copy, entry.first)
            else:
                builder.insert(copy, inst.name)
            self.values[inst] = copy
            self.copies.append(copy)

    def _value(self, value: Value) -> Value:
        if isinstance(value, MetadataValue) and isinstance(value.content, Value):
            content = value.content
            if isinstance(content, LocalValue):
                content = self.values.get(content) or undef(content.type)
            return MetadataValue(content)
        return self.values.get(value, value)

    def _metadata(self, attached: Mapping[str, MDNode]) -> dict[str, MDNode]:
        kept = {kind: node for kind, node in attached.items() if kind not in _PER_CALL_METADATA}
        site = self.call.metadata.get("dbg")
        if site is None:
            return kept
        own = kept.pop("dbg", None)
        return {"dbg": site if own is None else self._inlined_at(own, site), **kept}

    def _inlined_at(self, location: MDNode, site: MDNode) -> MDNode:
        """`location`, with `site` added to the far end of its chain of calls."""
        chain: dict[MDNode, None] = {}
        link: object = location
        while isinstance(link, MDNode) and link not in self.locations and link not in chain:
            chain[link] = None
            link = link.get("inlinedAt")
        if site not in self.locations:
            # Two calls on one line are still two instances of the callee's variables.
            self.locations[site] = MDNode(site.operands, site.kind, site.fields, distinct=True)
        outer = self.locations.get(link) if isinstance(link, MDNode) else None
        outer = outer or self.locations[site]
        for node in reversed(chain):
            fields = {**dict(zip(node.fields, node.operands)), "inlinedAt": outer}
            outer = MDNode(fields.values(), node.kind, tuple(fields), node.distinct)
            self.locations[node] = outer
        return outer
