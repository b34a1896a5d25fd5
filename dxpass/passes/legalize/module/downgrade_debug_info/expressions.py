"""Rewrites today's `DIExpression` with the three operations of LLVM 3.7."""

from dxpass.ir.metadata import MDNode, MDOperand, MDWord

_DEREF, _PLUS, _PIECE = MDWord("DW_OP_deref"), MDWord("DW_OP_plus"), MDWord("DW_OP_bit_piece")


def downgrade_expression(expression: MDNode) -> tuple[MDNode, bool]:
    """The expression, and whether it means the same. If not, only its piece is left."""
    match expression.operands:
        case [*rest, "DW_OP_LLVM_fragment", int(offset), int(size)]:
            piece: list[MDOperand] = [_PIECE, offset, size]
        case operands:
            rest, piece = list(operands), []
    steps = _steps(rest)
    return MDNode([*(steps or ()), *piece], "DIExpression"), steps is not None


def _steps(rest: list[MDOperand]) -> list[MDOperand] | None:
    steps: list[MDOperand] = []
    while rest:
        match rest:
            case ["DW_OP_deref", *rest]:
                steps.append(_DEREF)
            case ["DW_OP_plus_uconst", int(offset), *rest]:
                steps += (_PLUS, offset)
            case ["DW_OP_constu", _, "DW_OP_swap", "DW_OP_xderef", *rest]:
                pass  # This only names the address space.
            case ["DW_OP_stack_value"] if not steps:
                break
            case _:
                return None
    return steps


def constant_bits(expression: MDNode) -> int | None:
    """What an expression that is just a number holds."""
    match expression.operands:
        case ["DW_OP_constu" | "DW_OP_consts", int(bits), "DW_OP_stack_value"]:
            return bits
    return None
