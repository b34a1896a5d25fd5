"""Runs a function that a library exports, as if some shader had called it."""

from __future__ import annotations

from dxpass.execute.engine.lanes import Array, Lanes, is_object
from dxpass.execute.engine.threads import Threads
from dxpass.execute.engine.variables import Variable
from dxpass.execute.stages.rays.single import RayStage
from dxpass.execute.stages.registers import Values
from dxpass.ir.diagnostics import error_at
from dxpass.ir.dominance import postorder
from dxpass.ir.module import Function
from dxpass.ir.types import PointerType, Type

RESULT = "result"


def passed_types(function: Function) -> dict[str, Type]:
    """Each parameter's type, or what it points to. Raises if one is more than numbers."""
    found = {}
    for at, type in enumerate([*function.value_type.params, function.value_type.result]):
        is_parameter = at < len(function.value_type.params)
        if is_parameter and isinstance(type, PointerType) and type.pointee:
            type = type.pointee
        for part in postorder([type], lambda each: () if is_object(each) else each.parts):
            if is_object(part) or isinstance(part, PointerType):
                message = f"the executor cannot pass a {part} to or from @{function.name}"
                raise error_at(function, message)
        if is_parameter:
            found[f"arg{at}"] = type
    return found


class FunctionStage(RayStage):
    """An invocation is a call. It has what a ray shader has around it, since it may be part of one.

    The inputs are `arg0`, `arg1` and so on, with members by number. The outputs are the `result`,
    and each argument that is passed by pointer.
    """

    noun = "call"

    def _parameter_types(self) -> dict[str, Type]:
        return passed_types(self.runner.function)

    def _call(self, threads: Threads, arguments: list[Array]) -> Values:
        function, variables = self.runner.function, threads.variables
        given: list[Lanes] = []
        pointers = {}
        for (name, struct), rows, argument in zip(
            self.parameters.items(), arguments, function.args
        ):
            if isinstance(argument.type, PointerType):
                variable = Variable(name, "thread", struct.size, 1, threads.pad(rows))
                pointers[name] = variables.add(variable)
            given.append(pointers[name] if name in pointers else struct.as_lanes(threads.pad(rows)))
        result = self.runner.call(threads, function, given)
        outputs: Values = {}
        for name, pointer in pointers.items():
            outputs |= self.parameters[name].unpacked(variables.contents(pointer))
        if result is not None:
            struct = self._struct(function.value_type.result, RESULT)
            rows = struct.as_rows(result, threads.count)
            outputs |= struct.unpacked(rows)
        return outputs
