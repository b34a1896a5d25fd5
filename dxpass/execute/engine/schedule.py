"""The order in which blocks run, which decides where divergent threads meet again.

The earliest block that has threads waiting runs next. A loop's blocks stand together, before its
exits, and its header has a second place at the end: there threads wait for the next iteration.
"""

from __future__ import annotations

from dxpass.ir.dominance import reverse_postorder
from dxpass.ir.module import Block, Function


class Schedule:
    """`is_structured` is false if a loop has a second entry."""

    def __init__(self, function: Function) -> None:
        blocks = reverse_postorder(function)
        self._rank = rank = {block: index for index, block in enumerate(blocks)}
        self._header: dict[Block, Block] = {}
        self._outermost: dict[Block, Block] = {}
        self.is_structured = True
        headers = [block for block in reversed(blocks) if self._collect_loop(block)]
        inside: dict[Block | None, list[Block]] = {None: [], **{header: [] for header in headers}}
        for block in blocks:
            inside[self._header.get(block)].append(block)
        self.order: list[Block] = []
        self._start: dict[Block, int] = {}
        self._repeat: dict[Block, int] = {}
        pending = inside[None][::-1]
        while pending:
            block = pending.pop()
            if block in self._start:
                self._repeat[block] = len(self.order)
            else:
                self._start[block] = len(self.order)
                if block in inside:
                    pending += [block, *inside[block][::-1]]
            self.order.append(block)
        self.is_structured &= all(
            self.position(source, target) > self._start[source]
            for source in rank
            for target in source.successors
        )

    def position(self, source: Block, target: Block) -> int:
        """Where threads wait after taking an edge."""
        return self._repeat[target] if self._contains(target, source) else self._start[target]

    def can_rerun_before(self, block: Block, user: Block) -> bool:
        """Whether some threads may run `block` again while others still wait to reach `user`."""
        loop = block if block in self._repeat else self._header.get(block)
        if user not in self._start:
            return False
        return not self.is_structured or (loop is not None and not self._contains(loop, user))

    def _contains(self, header: Block, block: Block) -> bool:
        return self._start[header] <= self._start[block] < self._repeat.get(header, 0)

    def _collect_loop(self, header: Block) -> bool:
        """Inner loops are found first, and then stand for all their blocks."""
        rank = self._rank
        pending = [source for source in header.predecessors if rank.get(source, -1) >= rank[header]]
        is_loop = bool(pending)
        while pending:
            block = self._representative(pending.pop())
            if rank[block] < rank[header]:
                self.is_structured = False
            elif block is not header:
                self._header[block] = self._outermost[block] = header
                pending += [source for source in block.predecessors if source in rank]
        return is_loop

    def _representative(self, block: Block) -> Block:
        path = []
        while block in self._outermost:
            path.append(block)
            block = self._outermost[block]
        self._outermost.update(dict.fromkeys(path, block))
        return block
