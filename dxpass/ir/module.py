"""Modules, which own functions, which own blocks, which link instructions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeVar

from dxpass.ir.attributes import NO_ATTRIBUTES, Attributes
from dxpass.ir.constants import Constant, map_constant
from dxpass.ir.instructions import NO_METADATA, Instruction, erase_all
from dxpass.ir.intrinsics import base_name
from dxpass.ir.inventory import Inventory, inventory_of
from dxpass.ir.metadata import MDNode, map_values
from dxpass.ir.opcodes import TERMINATORS
from dxpass.ir.types import LABEL, METADATA, FunctionType, PointerType, Type, pointer_type
from dxpass.ir.values import Argument, MetadataValue, Value


class Block(Value):
    """A basic block. Iterate over it for its instructions. Its `users` are the branches to it."""

    __slots__ = ("first", "function", "last")

    def __init__(self, function: Function, name: str = "") -> None:
        super().__init__(LABEL, name)
        self.function = function
        self.first: Instruction | None = None
        self.last: Instruction | None = None

    def __iter__(self) -> Iterator[Instruction]:
        """The instructions that are here now, passing over those that leave meanwhile."""
        return (inst for inst in self.instructions() if inst.block is self)

    def instructions(self) -> list[Instruction]:
        """A snapshot of its instructions."""
        found = []
        inst = self.first
        while inst is not None:
            found.append(inst)
            inst = inst.next
        return found

    def phis(self) -> list[Instruction]:
        """The phis at its top."""
        found = []
        inst = self.first
        while inst is not None and inst.opcode == "phi":
            found.append(inst)
            inst = inst.next
        return found

    @property
    def terminator(self) -> Instruction:
        """The branch or return that ends it."""
        assert self.last is not None and self.last.opcode in TERMINATORS, "unfinished block"
        return self.last

    @property
    def successors(self) -> tuple[Block, ...]:
        """One entry for each edge."""
        last = self.last
        assert last is not None and last.opcode in TERMINATORS, "unfinished block"
        return last.targets

    @property
    def predecessors(self) -> list[Block]:
        """Each block that leads here, once."""
        return [user.block for user in self.users if user.block is not None]

    def insert(self, inst: Instruction, before: Instruction | None = None) -> Instruction:
        """Add an unattached instruction, at the end unless `before` is given."""
        previous = self.last if before is None else before.prev
        inst.block = self
        inst.prev = previous
        inst.next = before
        if previous is None:
            self.first = inst
        else:
            previous.next = inst
        if before is None:
            self.last = inst
        else:
            before.prev = inst
        # This is `inst.touch()`, written out because nothing runs more often.
        function = self.function
        module = function.module
        function.version += 1
        module.version += 1
        if module._last_edited is not function:
            module._note_edit(function, inst)
        if before is None and inst.opcode in TERMINATORS:
            function.cfg_version += 1
        return inst

    def rename_predecessor(self, old: Block, new: Block) -> None:
        """Tell this block's phis that what came from `old` now comes from `new`."""
        for phi in self.phis():
            phi.set_incoming([(v, new if source is old else source) for v, source in phi.incoming])

    def split_before(self, inst: Instruction, name: str = "") -> Block:
        """Move `inst` and all after it to a new block. This one is left without a terminator."""
        tail = self.function.add_block(name, after=self)
        tail._take(inst, None)
        for successor in dict.fromkeys(tail.successors):
            successor.rename_predecessor(self, tail)
        return tail

    def split_off_head(self, inst: Instruction) -> Block:
        """Move all before `inst` to a new block without a terminator, and return that.

        The new block takes this one's name and predecessors. Unlike `split_before`, cutting one
        block many times from top to bottom moves no instruction twice.
        """
        function = self.function
        head = Block(function, self.name)
        self.name = ""
        function.blocks.insert(function._position_of(self), head)
        head._take(self.first, inst)
        for branch in list(self.users):
            branch.set_targets([head if target is self else target for target in branch.targets])
        function.touch_cfg()
        return head

    def _take(self, first: Instruction | None, end: Instruction | None) -> None:
        while first is not None and first is not end:
            moved, first = first, first.next
            moved.detach()
            self.insert(moved)


class Global(Constant):
    """A function or global variable. `value_type` is what its pointer points to.

    `qualifiers` holds words such as `hidden`, `dso_local` and `unnamed_addr`.
    """

    __slots__ = ("align", "line", "linkage", "metadata", "module", "qualifiers", "section")
    type: PointerType

    def __init__(self, module: Module, name: str, type: PointerType) -> None:
        super().__init__(type)
        self.name = name
        self.users = {}
        self.module = module
        self.linkage = "external"
        self.qualifiers: tuple[str, ...] = ()
        self.align = 0
        self.section = ""
        self.metadata: Mapping[str, MDNode] = NO_METADATA
        self.line = 0

    @property
    def is_internal(self) -> bool:
        """Whether its linkage hides it from other modules."""
        return self.linkage in ("internal", "private")

    def touch(self) -> None:
        """Record a change, which invalidates the analyses that could have read it."""
        self.module.touch_metadata()

    def update(self, **fields: object) -> None:
        """Set plain fields, as in `update(linkage="internal")`."""
        assert "name" not in fields, "use Module.rename"
        for field, value in fields.items():
            setattr(self, field, value)
        self.touch()
        self.module.touch_metadata()

    def replace_uses_with(self, new: Value) -> None:
        """Covers instructions only. `Module.replace_globals` covers metadata and initializers."""
        assert isinstance(new, Constant)
        for user in list(self.users):
            if user.callee is self and isinstance(new, Function):
                user.set_callee(new)
            user.set_operands(
                map_constant(old, lambda leaf: new if leaf is self else leaf)
                if isinstance(old, Constant)
                else old
                for old in user.operands
            )


class GlobalVariable(Global):
    """A variable of the module. Its value is its address, and `value_type` is what it holds."""

    __slots__ = ("initializer", "is_constant", "value_type")

    def __init__(self, module: Module, name: str, value_type: Type, addrspace: int) -> None:
        super().__init__(module, name, module.pointer_to(value_type, addrspace))
        self.value_type = value_type
        self.initializer: Constant | None = None
        self.is_constant = False


class Function(Global):
    """A function, which is a declaration while it has no `blocks`. `str` gives its text.

    `args` are its parameters, and its `users` include its calls.
    """

    __slots__ = (
        "_inventory",
        "_last_position",
        "args",
        "attributes",
        "blocks",
        "cfg_version",
        "intrinsic",
        "value_type",
        "version",
    )

    def __init__(self, module: Module, name: str, value_type: FunctionType) -> None:
        super().__init__(module, name, module.pointer_to(value_type))
        self.value_type = value_type
        self.intrinsic = base_name(name)
        self.attributes = NO_ATTRIBUTES
        self.args = [Argument(type, self, index) for index, type in enumerate(value_type.params)]
        self.blocks: list[Block] = []
        self.version = 0
        self.cfg_version = 0
        self._inventory: Inventory | None = None
        self._last_position = 0

    def __str__(self) -> str:
        from dxpass.ir.text.printer import Printer

        return Printer(self.module).function_text(self)

    def touch(self) -> None:
        """Record a change, which invalidates the analyses that could have read it."""
        self.version += 1
        self.module.version += 1
        if self.module._last_edited is not self:
            self.module._note_edit(self, None)

    def update(self, **fields: object) -> None:
        """Set plain fields, as in `update(linkage="internal")`."""
        kept = self._inventory
        is_current = kept is not None and kept.version == self.version
        super().update(**fields)
        if kept and is_current:
            kept.version = self.version

    def touch_cfg(self) -> None:
        """Record a change of blocks or edges."""
        self.cfg_version += 1
        self.touch()

    def instructions(self) -> list[Instruction]:
        """A snapshot in layout order. One that is erased later has `block` None."""
        return inventory_of(self).instructions.copy()

    def calls(self) -> list[Instruction]:
        """The calls of this function."""
        return [user for user in self.users if user.callee is self]

    def add_block(self, name: str = "", after: Block | None = None) -> Block:
        """Add an empty block, at the end unless `after` is given."""
        block = Block(self, name)
        self.blocks.insert(self._position_of(after) + 1 if after else len(self.blocks), block)
        self.touch_cfg()
        return block

    def _position_of(self, block: Block) -> int:
        """Search outwards from the last answer, since one edit is mostly near the one before."""
        reach = 8
        while True:
            start = max(0, self._last_position - reach)
            window = self.blocks[start : self._last_position + reach]
            if block in window or len(window) == len(self.blocks):
                self._last_position = start + window.index(block)
                return self._last_position
            reach *= 4

    def set_blocks(self, blocks: Iterable[Block]) -> None:
        """Reorder the blocks, or adopt another function's."""
        self.blocks = list(blocks)
        for block in self.blocks:
            block.function = self
        self.touch_cfg()

    def erase_blocks(self, blocks: Iterable[Block]) -> None:
        """Delete blocks that no other block branches to, and their entries in phis."""
        doomed = dict.fromkeys(blocks)
        left = {to: None for block in doomed if block.last for to in block.last.targets}
        for phi in [phi for block in left if block not in doomed for phi in block.phis()]:
            phi.set_incoming([pair for pair in phi.incoming if pair[1] not in doomed])
        erase_all([inst for block in doomed for inst in block.instructions()])
        self.set_blocks([block for block in self.blocks if block not in doomed])


def _may_take_metadata(function: Function) -> bool:
    return METADATA in function.value_type.params or function.value_type.variadic


G = TypeVar("G", bound=Global)


class SideState(Protocol):
    """What a file held besides the module. It is immutable, so copies of the module share it."""

    @property
    def describe(self) -> Callable[[Module], str]:
        """Gives the comments that carry the state at the end of the module's text."""


class Module:
    """A shader or a library. `str` gives its text.

    `typed_pointers` tells the dialects apart: DXIL (LLVM 3.7) has them, modern IR does not.

    `functions`, `variables` and `named_metadata` are by name, in order. Change them through the
    methods here. `version` rises with every change, and `metadata_version` with every change
    that is not one of code: of metadata, variables, the target, or a function's attributes.
    """

    def __init__(self, *, typed_pointers: bool, origin: str = "<module>") -> None:
        self.typed_pointers = typed_pointers
        self.triple = ""
        self.datalayout = ""
        self.source_filename = ""
        self.functions: dict[str, Function] = {}
        self.variables: dict[str, GlobalVariable] = {}
        self.named_metadata: dict[str, tuple[MDNode, ...]] = {}
        # Comments that head the text, by the name of the pass that left them.
        self.comments: dict[str, str] = {}
        # Where the module was read from, and its text if it was text, for diagnostics.
        self.origin = origin
        self.source_lines: list[str] = []
        # What else its container held, if it came in one. The container format owns this.
        self.container: SideState | None = None
        # Set by `legalize`: from then on it is an error to write the module if it is invalid.
        self.must_be_valid = False
        # The shader model that the code was written for, while its label says another.
        self.relabelled_from: tuple[int, int] | None = None
        # The Context of the latest run, whose cached analyses make that validation cheaper.
        self.last_context: object = None
        # By the name of a table in the metadata: what it was last decoded from, and its records.
        self.decoded: dict[str, tuple[object, list[Any]]] = {}
        self.version = 0
        self.metadata_version = 0
        self._next_suffix: dict[str, int] = {}
        # Functions by their latest run of edits, each with the version at which that began.
        self._edited: dict[Function, int] = {}
        self._last_edited: Function | None = None
        self._edit_listener: Callable[[Instruction], object] | None = None

    def clone(self) -> Module:
        """An independent copy. What else the module's container held comes along."""
        from dxpass.ir.clone import clone_module

        return clone_module(self)

    def __deepcopy__(self, memo: object) -> Module:
        return self.clone()

    def touch_metadata(self) -> None:
        """Record a change outside the code, which invalidates the analyses that could read it."""
        self.version += 1
        self.metadata_version += 1

    def functions_edited_since(self, version: int) -> list[Function]:
        """Those whose code has changed since `version`, and at most one more."""
        found = []
        for function, began in reversed(self._edited.items()):
            found.append(function)
            if began <= version:
                break
        return found

    def _note_edit(self, function: Function, inst: Instruction | None) -> None:
        self._edited.pop(function, None)
        self._edited[function] = self.version
        if self._edit_listener is None:
            self._last_edited = function
        elif inst is not None:
            self._edit_listener(inst)

    def _watch_edits(self, listener: Callable[[Instruction], object] | None) -> None:
        """Call `listener` with each instruction that is added or changed, until it is None."""
        self._edit_listener, self._last_edited = listener, None

    def __str__(self) -> str:
        from dxpass.ir.text.printer import module_text

        return module_text(self) + (self.container.describe(self) if self.container else "")

    def update(self, **fields: object) -> None:
        """Set plain fields, as in `update(triple="dxil-ms-dx")`."""
        for field, value in fields.items():
            if getattr(self, field) != value:
                setattr(self, field, value)
                self.touch_metadata()

    def pointer_to(self, pointee: Type, addrspace: int = 0) -> PointerType:
        """The pointer type in this module's dialect."""
        return pointer_type(pointee if self.typed_pointers else None, addrspace)

    def definitions(self) -> list[Function]:
        """The functions that have a body."""
        return [function for function in self.functions.values() if function.blocks]

    def intrinsic_calls(self, *names: str) -> list[Instruction]:
        """The calls of every overload of these intrinsics."""
        found = [function for function in self.functions.values() if function.intrinsic in names]
        return [call for function in found for call in function.calls()]

    def unique_name(self, wanted: str) -> str:
        """`wanted`, with a suffix if it is taken. Nameless globals get names of digits."""
        name = wanted
        while not name or name in self.functions or name in self.variables:
            suffix = self._next_suffix.get(wanted, 1 if wanted else 0)
            self._next_suffix[wanted] = suffix + 1
            name = f"{wanted}.{suffix}" if wanted else str(suffix)
        return name

    def add_function(
        self, name: str, type: FunctionType, attributes: Attributes = NO_ATTRIBUTES
    ) -> Function:
        """Add a declaration. Blocks make it a definition. A name that is taken gets a suffix."""
        function = Function(self, self.unique_name(name), type)
        function.attributes = attributes
        self.functions[function.name] = function
        self.version += 1
        return function

    def declare(
        self, name: str, type: FunctionType, attributes: Attributes = NO_ATTRIBUTES
    ) -> Function:
        """The function of this name and type, added if it is missing."""
        found = self.functions.get(name)
        if found is not None and found.value_type is type:
            return found
        return self.add_function(name, type, attributes)

    def add_variable(self, name: str, value_type: Type, addrspace: int = 0) -> GlobalVariable:
        """Add a global variable. A name that is taken gets a suffix."""
        variable = GlobalVariable(self, self.unique_name(name), value_type, addrspace)
        self.variables[variable.name] = variable
        self.touch_metadata()
        return variable

    def erase(self, symbol: Global) -> None:
        """Delete an unused global. If metadata names it, call `replace_globals` first."""
        # The declarations of operations come and go with every edit of code.
        if not (isinstance(symbol, Function) and symbol.name.startswith(("dx.op.", "llvm."))):
            self.touch_metadata()
        if isinstance(symbol, Function) and symbol.blocks:
            symbol.erase_blocks(symbol.blocks)
        assert not symbol.users, f"erasing @{symbol.name}, which is still used"
        del (self.functions if isinstance(symbol, Function) else self.variables)[symbol.name]
        self.version += 1

    def erase_uncalled(self, functions: Iterable[Function | None]) -> None:
        """Delete those of these declarations that have lost their last call, as DXIL requires."""
        for function in functions:
            is_listed = function is not None and self.functions.get(function.name) is function
            if function and is_listed and not (function.users or function.blocks):
                self.erase(function)

    def rename(self, symbol: Global, name: str) -> None:
        """Give a global another name, which moves it to the end of its list."""
        if isinstance(symbol, Function):
            self._rename(self.functions, symbol, name)
            symbol.intrinsic = base_name(symbol.name)
        elif isinstance(symbol, GlobalVariable):
            self._rename(self.variables, symbol, name)

    def _rename(self, table: dict[str, G], symbol: G, name: str) -> None:
        del table[symbol.name]
        symbol.name = self.unique_name(name)
        table[symbol.name] = symbol
        symbol.update()

    def set_metadata(self, name: str, nodes: Iterable[MDNode] | None) -> None:
        """Set named metadata, or with None remove it."""
        if nodes is not None:
            self.named_metadata[name] = tuple(nodes)
        elif self.named_metadata.pop(name, None) is None:
            return
        self.touch_metadata()

    def metadata_roots(self) -> Iterator[MDNode]:
        """Every node that something other than a node refers to, in the order LLVM numbers them."""
        for variable in self.variables.values():
            yield from variable.metadata.values()
        for nodes in self.named_metadata.values():
            yield from nodes
        takers = {f for f in self.functions.values() if f.intrinsic and _may_take_metadata(f)}
        for function in self.functions.values():
            yield from function.metadata.values()
            code = inventory_of(function)
            for inst in code.instructions if takers else code.with_metadata:
                if inst.callee in takers:
                    for operand in inst.operands:
                        if isinstance(operand, MetadataValue) and type(operand.content) is MDNode:
                            yield operand.content
                if inst.metadata:
                    yield from inst.metadata.values()

    def replace_globals(self, replacements: Mapping[Constant, Constant]) -> None:
        """Redirect globals everywhere, metadata included. It walks the module: batch the calls."""

        def change(value: Value) -> Value:
            if not isinstance(value, Constant):
                return value
            return map_constant(value, lambda leaf: replacements.get(leaf, leaf))

        for old, new in replacements.items():
            old.replace_uses_with(new)
        for variable in self.variables.values():
            if variable.initializer is not None:
                variable.update(initializer=change(variable.initializer))
        for call in self.intrinsic_calls("llvm.dbg.value", "llvm.dbg.declare"):
            for operand in call.operands:
                if isinstance(operand, MetadataValue) and isinstance(operand.content, Constant):
                    operand.wrap(change(operand.content))
        map_values(self.metadata_roots(), change)
        self.touch_metadata()
