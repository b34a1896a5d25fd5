"""The order in which blocks run, which decides where divergent threads meet again.

The earliest block that has threads waiting runs next. A loop's blocks stand together, before its
exits, and its header has a second place at the end: there threads wait for the next iteration.
"""

from __future__ import annotations

from dxpass.analysis.loop_forest import Loop, LoopForest
from dxpass.ir.module import Block


class Schedule:
    def __init__(self, forest: LoopForest) -> None:
        self._forest = forest
        self.order: list[Block] = []
        self._start: dict[Block, int] = {}
        self._repeat: dict[Block, int] = {}
        open_loops: list[Loop] = []
        for block in (*forest.order, None):
            while open_loops and block not in open_loops[-1]:
                header = open_loops.pop().header
                self._repeat[header] = len(self.order)
                self.order.append(header)
            if block is None:
                break
            if (loop := forest.loop_of(block)) is not None and loop.header is block:
                open_loops.append(loop)
            self._start[block] = len(self.order)
            self.order.append(block)

    def position(self, source: Block, target: Block) -> int:
        """Where threads wait after taking an edge."""
        loop = self._forest.loop_of(target)
        is_back_edge = loop is not None and loop.header is target and source in loop
        return self._repeat[target] if is_back_edge else self._start[target]

    def can_rerun_before(self, block: Block, user: Block) -> bool:
        """Whether some threads may run `block` again while others still wait to reach `user`."""
        if user not in self._start:
            return False
        loop = self._forest.loop_of(block)
        return not self._forest.is_reducible or (loop is not None and user not in loop)
