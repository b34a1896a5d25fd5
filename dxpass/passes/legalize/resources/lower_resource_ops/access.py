"""One call of a resource intrinsic, on its way to becoming DXIL operations."""

from collections.abc import Sequence

from dxpass.dxil.model.target import Target
from dxpass.dxil.operations.effects import erase_if_dead
from dxpass.ir.builder import Builder
from dxpass.ir.diagnostics import DxpassError, error_at
from dxpass.ir.instructions import Instruction, erase_all
from dxpass.ir.types import I1, I32, VOID, StructType, Type
from dxpass.ir.values import Value
from dxpass.passes.legalize.resources._lanes import forward_lanes, lanes_of
from dxpass.passes.legalize.resources._raw_access import all_mapped
from dxpass.passes.legalize.resources.lower_resource_ops.handle_lowering import HandleLowering

PREFIX = "llvm.dx.resource."


class Access:
    """`args` are the call's arguments after the handle."""

    def __init__(self, call: Instruction, target: Target, handles: HandleLowering) -> None:
        self.call = call
        self.name = call.intrinsic.removeprefix(PREFIX)
        self.target = target
        self.handles = handles
        self.builder = Builder.before(call)
        if not call.args:
            raise self.error("takes a handle")
        self.handle, self.resource = handles.lower(call.args[0], call)
        self.args = call.args[1:]

    def error(self, complaint: str) -> DxpassError:
        return error_at(self.call, f"{self.call.intrinsic} {complaint}")

    def take(self, count: int) -> Sequence[Value]:
        if len(self.args) != count:
            raise self.error(f"takes {count + 1} arguments, not {len(self.args) + 1}")
        return self.args

    def require(self, fits: bool, *, writes: bool = False) -> None:
        """Refuse a resource that does not fit the operation."""
        if not fits or (writes and not self.resource.is_uav):
            what = f"{self.resource.resource_class.name} of kind {self.resource.kind.name}"
            raise self.error(f"does not apply to a {what}")

    def word(self, value: Value) -> Value:
        if value.type is not I32:
            raise self.error(f"takes an i32 where it is given {value.type}")
        return value

    def spread(self, value: Value, slots: int, element: Type = I32) -> list[Value | None]:
        """A scalar's or vector's lanes, then `undef` for the slots that are left."""
        if value.type.scalar is not element or value.type.lanes > slots:
            raise self.error(f"takes up to {slots} of {element} where it is given {value.type}")
        lanes = lanes_of(self.builder, value)
        return [*lanes, *[None] * (slots - len(lanes))]

    def loaded_type(self) -> Type:
        """The T of a result `{ T, i1 }`."""
        type = self.call.type
        if not isinstance(type, StructType) or type.fields[1:] != (I1,):
            raise self.error(f"gives a value and an i1 status, not {type}")
        return type.fields[0]

    def finish(self, result: Value | None = None) -> None:
        if (result.type if result else VOID) is not self.call.type:
            raise self.error(f"cannot give {self.call.type}")
        if result is not None:
            result.name = self.call.name if isinstance(result, Instruction) else result.name
            self.call.replace_uses_with(result)
        self._erase(result)

    def finish_load(self, value: Value, pieces: Sequence[Instruction]) -> None:
        """The status is checked only where it is used, and then for every piece."""
        users = list(self.call.users)
        erase_all(user for user in users if user.indices == (1,) and not user.users)
        wanted = any(user.block is not None and user.indices != (0,) for user in users)
        self.finish_members([value, all_mapped(self.builder, pieces)] if wanted else [value])

    def finish_members(self, members: Sequence[Value]) -> None:
        """Replace a struct result by its members."""
        for user in list(self.call.users):
            if user.opcode == "extractvalue" and len(user.indices) == 1:
                user.replace_with(members[user.indices[0]])
        if self.call.users:
            whole: Value = self.builder.unspecified(self.call.type)
            for index, member in enumerate(members):
                whole = self.builder.insert_value(whole, member, index)
            self.call.replace_uses_with(whole)
        self._erase(members[0])

    def _erase(self, result: Value | None) -> None:
        self.call.erase()
        if isinstance(result, Instruction) and result.opcode == "insertelement":
            forward_lanes(result)
        erase_if_dead(*[arg for arg in self.args if arg.type.lanes])
