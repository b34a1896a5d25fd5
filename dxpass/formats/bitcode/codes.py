"""The numbers of LLVM 3.7 bitcode. In each tuple of words, a word's place is its number."""

from dxpass.ir import types

MAGIC = b"BC\xc0\xde"
# Version 1 counts an instruction's operands back from the instruction, modulo 2**32.
VERSION = 1
ID_MASK = (1 << 32) - 1
WORD_MASK = (1 << 64) - 1


class Entry:
    """What starts each item of a block. Higher numbers choose an abbreviation."""

    END, SUBBLOCK, DEFINE_ABBREVIATION, RECORD, FIRST_ABBREVIATION = range(5)


class Encoding:
    """How an abbreviation stores one operand."""

    LITERAL, FIXED, VBR, ARRAY, CHAR6, BLOB = range(6)


class BlockId:
    INFO = 0
    MODULE = 8
    ATTRIBUTE_LISTS = 9
    ATTRIBUTE_GROUPS = 10
    CONSTANTS = 11
    FUNCTION = 12
    IDENTIFICATION = 13
    SYMBOLS = 14
    METADATA = 15
    ATTACHMENTS = 16
    TYPES = 17


class ModuleCode:
    VERSION = 1
    TRIPLE = 2
    DATALAYOUT = 3
    ASSEMBLY = 4
    SECTION = 5
    VARIABLE = 7
    FUNCTION = 8
    ALIAS = 9


class AttributeCode:
    LIST = 2
    GROUP = 3


class SymbolCode:
    VALUE = 1
    BLOCK = 2


class TypeCode:
    COUNT = 1
    OPAQUE = 6
    INTEGER = 7
    POINTER = 8
    ARRAY = 11
    VECTOR = 12
    STRUCT = 18
    STRUCT_NAME = 19
    NAMED_STRUCT = 20
    FUNCTION = 21


class ConstantCode:
    SET_TYPE = 1
    NULL = 2
    UNDEF = 3
    INTEGER = 4
    WIDE_INTEGER = 5
    FLOAT = 6
    AGGREGATE = 7
    STRING = 8
    C_STRING = 9
    CAST = 11
    GEP = 12
    INBOUNDS_GEP = 20
    DATA = 22


class MetadataCode:
    STRING = 1
    VALUE = 2
    NODE = 3
    NAME = 4
    DISTINCT_NODE = 5
    KIND = 6
    NAMED_NODE = 10
    ATTACHMENT = 11


class FunctionCode:
    DECLARE_BLOCKS = 1
    BINARY = 2
    CAST = 3
    EXTRACT_ELEMENT = 6
    INSERT_ELEMENT = 7
    SHUFFLE = 8
    RETURN = 10
    BRANCH = 11
    SWITCH = 12
    UNREACHABLE = 15
    PHI = 16
    ALLOCA = 19
    LOAD = 20
    EXTRACT_VALUE = 26
    INSERT_VALUE = 27
    COMPARE = 28
    SELECT = 29
    SAME_LOCATION = 33
    CALL = 34
    LOCATION = 35
    FENCE = 36
    ATOMIC_RMW = 38
    ATOMIC_LOAD = 41
    GEP = 43
    STORE = 44
    ATOMIC_STORE = 45
    COMPARE_EXCHANGE = 46


PLAIN_TYPES = {
    2: types.VOID,
    3: types.FLOAT,
    4: types.DOUBLE,
    5: types.LABEL,
    10: types.HALF,
    16: types.METADATA,
}
CASTS = (
    *("trunc", "zext", "sext", "fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext"),
    *("ptrtoint", "inttoptr", "bitcast", "addrspacecast"),
)
INTEGER_BINARY = (
    *("add", "sub", "mul", "udiv", "sdiv", "urem", "srem"),
    *("shl", "lshr", "ashr", "and", "or", "xor"),
)
FLOAT_BINARY = {0: "fadd", 1: "fsub", 2: "fmul", 4: "fdiv", 6: "frem"}
FIRST_ICMP_PREDICATE = 32
ATOMIC_OPERATION_COUNT = 11

# The bits of each opcode's flags. `fast` implies the others of its kind.
FLAG_BITS = {
    **dict.fromkeys(("add", "sub", "mul", "shl"), (("nuw", 1), ("nsw", 2))),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), (("exact", 1),)),
    **dict.fromkeys(
        (*FLOAT_BINARY.values(), "fcmp"),
        (("fast", 31), ("nnan", 2), ("ninf", 4), ("nsz", 8), ("arcp", 16)),
    ),
}
CALL_TAIL, CALL_MUST_TAIL, CALL_EXPLICIT_TYPE = 1, 1 << 14, 1 << 15
ALLOCA_EXPLICIT_TYPE = 1 << 6
VARIABLE_CONSTANT, VARIABLE_EXPLICIT_TYPE = 1, 2

CONVENTIONS = {"": 0, "fastcc": 8, "coldcc": 9, "spir_func": 75, "spir_kernel": 76}
LINKAGES = {
    **{"external": 0, "appending": 2, "internal": 3, "extern_weak": 7, "common": 8, "private": 9},
    **{"available_externally": 12, "weak": 16, "weak_odr": 17, "linkonce": 18, "linkonce_odr": 19},
}
# Where a global's record keeps its qualifiers, in the order of the text.
_VISIBILITIES, _STORAGE_CLASSES = ("", "hidden", "protected"), ("", "dllimport", "dllexport")
VARIABLE_QUALIFIERS = {
    6: _VISIBILITIES,
    10: _STORAGE_CLASSES,
    7: ("", "thread_local"),
    8: ("", "unnamed_addr"),
    9: ("", "externally_initialized"),
}
FUNCTION_QUALIFIERS = {7: _VISIBILITIES, 11: _STORAGE_CLASSES, 9: ("", "unnamed_addr")}
FIXED_METADATA_KINDS = (
    *("dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope"),
    *("noalias", "nontemporal", "llvm.mem.parallel_loop_access", "nonnull", "dereferenceable"),
    "dereferenceable_or_null",
)


class FormatError(Exception):
    """Something that the format cannot hold. Whoever catches this knows the place."""


def encode_signed(number: int) -> int:
    """The magnitude, with the sign in the lowest bit. Minus zero stands for -2**63."""
    return number << 1 if number >= 0 else (-number << 1 | 1) & WORD_MASK


def decode_signed(stored: int) -> int:
    return -(stored >> 1 or 1 << 63) if stored & 1 else stored >> 1
