"""The values of the operation table's last two columns."""

from enum import Enum, Flag, auto


class Trait(Flag):
    """What sets an operation apart. Test for one with `Trait.wave in op.traits`, or by its name."""

    none = 0
    wave = auto()
    # It takes derivatives across the quad, as `Sample` does. With `deriv`, they are its result.
    gradient = auto()
    deriv = auto()
    convergent = auto()
    barrier = auto()
    feedback = auto()
    # Its opcode belonged to a preview, and is reserved now.
    retired = auto()

    def __contains__(self, other: "Trait | str") -> bool:
        wanted = (Trait[other] if isinstance(other, str) else other)._value_
        return self._value_ & wanted == wanted


class Varies(Enum):
    """How an operation's result may differ between the threads that run it together."""

    # Only as its operands do.
    OPERANDS = auto()
    # As its operands do, and also from one group, wave, quad or lane to the next.
    GROUP = auto()
    WAVE = auto()
    QUAD = auto()
    LANE = auto()
    # The shape of the group decides, or the input's interpolation, or the resource's class.
    THREAD_ID = auto()
    INPUT = auto()
    MEMORY = auto()
    # One result for the wave. It depends on which lanes are active, even for a uniform operand.
    WAVE_TOTAL = auto()
    # One result for the wave or quad, which is as uniform as the operand if that is more so.
    WAVE_PICK = auto()
    QUAD_PICK = auto()
    # One result for the wave or quad, if its last operand names the same lane throughout.
    WAVE_READ = auto()
    QUAD_READ = auto()
    # It may differ in every lane, though nothing says that it does.
    UNKNOWN = auto()
