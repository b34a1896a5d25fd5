"""The instruction set, by family."""

INTEGER_BINARY = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
)
SHIFTS = ("shl", "lshr", "ashr")
DIVISIONS = ("udiv", "sdiv", "urem", "srem")
FLOAT_BINARY = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
BINARY = INTEGER_BINARY | FLOAT_BINARY
NUMERIC_CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
)
CASTS = NUMERIC_CASTS | {"bitcast", "addrspacecast", "ptrtoint", "inttoptr"}
COMPARES = frozenset({"icmp", "fcmp"})
TERMINATORS = frozenset({"ret", "br", "switch", "unreachable"})
ALIGNED = frozenset({"alloca", "load", "store", "atomicrmw", "cmpxchg"})
# These neither touch memory nor depend on where they stand.
PURE = (
    BINARY
    | CASTS
    | COMPARES
    | {"fneg", "freeze", "select", "getelementptr", "extractvalue", "insertvalue"}
    | {"extractelement", "insertelement", "shufflevector"}
)

# Each of these tuples is in the order of its bitcode numbers.
ICMP_PREDICATES = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
FCMP_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)
# The predicate of `icmp` that gives the opposite answer, and the one for exchanged operands.
INVERSE_PREDICATES = dict(
    zip(ICMP_PREDICATES, ("ne", "eq", "ule", "ult", "uge", "ugt", "sle", "slt", "sge", "sgt"))
)
SWAPPED_PREDICATES = dict(
    zip(ICMP_PREDICATES, ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"))
)
ATOMIC_OPERATIONS = (
    *("xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"),
    *("fadd", "fsub", "fmax", "fmin"),
)
ORDERINGS = ("", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")

FAST_MATH_FLAGS = frozenset({"fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"})
CALL_MARKERS = frozenset({"tail", "musttail", "notail"})
FLAGS = FAST_MATH_FLAGS | {
    *("nuw", "nsw", "nusw", "exact", "disjoint", "nneg", "samesign"),
    *("inbounds", "volatile", "weak", "atomic"),
}
