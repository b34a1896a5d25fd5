"""The DWARF words that DXC knows in debug info, with their numbers."""


def _numbered(prefix: str, runs: dict[int, str]) -> dict[str, int]:
    """Each run lists words whose numbers follow one another, by the first of them."""
    return {
        prefix + word: number
        for first, words in runs.items()
        for number, word in enumerate(words.split(), first)
    }


TAGS = _numbered(
    "DW_TAG_",
    {
        0x01: "array_type class_type entry_point enumeration_type formal_parameter",
        0x08: "imported_declaration",
        0x0A: "label lexical_block",
        0x0D: "member",
        0x0F: "pointer_type reference_type compile_unit string_type structure_type",
        0x15: "subroutine_type typedef union_type unspecified_parameters variant common_block",
        0x1B: "common_inclusion inheritance inlined_subroutine module ptr_to_member_type set_type",
        0x21: "subrange_type with_stmt access_declaration base_type catch_block const_type",
        0x27: "constant enumerator file_type friend namelist namelist_item packed_type subprogram",
        0x2F: "template_type_parameter template_value_parameter thrown_type try_block",
        0x33: "variant_part variable volatile_type dwarf_procedure restrict_type interface_type",
        0x39: "namespace imported_module unspecified_type partial_unit imported_unit",
        0x3F: "condition shared_type type_unit rvalue_reference_type template_alias",
        0x44: "coarray_type generic_subrange dynamic_type",
        0x100: "auto_variable arg_variable",
        0x4106: "GNU_template_template_param GNU_template_parameter_pack GNU_formal_parameter_pack",
    },
)
LANGUAGES = _numbered(
    "DW_LANG_",
    {
        0x01: "C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java",
        0x0C: "C99 Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell",
        0x19: "C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14",
        0x22: "Fortran03 Fortran08",
    },
)
ENCODINGS = _numbered(
    "DW_ATE_",
    {
        0x01: "address boolean complex_float float signed signed_char unsigned unsigned_char",
        0x09: "imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed",
        0x0F: "decimal_float UTF",
    },
)
VIRTUALITIES = _numbered("DW_VIRTUALITY_", {0: "none virtual pure_virtual"})

# The lowest two bits of a node's flags are one number, and each higher bit is a flag.
ACCESS_MASK = 3
FLAGS = _numbered("DIFlag", {1: "Private Protected Public"}) | {
    word: 1 << bit
    for word, bit in _numbered(
        "DIFlag",
        {
            2: "FwdDecl AppleBlock BlockByrefStruct Virtual Artificial Explicit Prototyped",
            9: "ObjcClassComplete ObjectPointer Vector StaticMember",
            13: "LValueReference RValueReference",
        },
    ).items()
}

# Each operation of an expression: its number, and how many arguments follow it.
OPERATIONS = {"DW_OP_deref": (0x06, 0), "DW_OP_plus": (0x22, 1), "DW_OP_bit_piece": (0x9D, 2)}
