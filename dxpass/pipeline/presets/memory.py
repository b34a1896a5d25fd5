"""The stretch of `legalize` that takes handles and pointers out of clang's IR."""

# Unoptimized IR is simplified early, so that a resource that only dead code uses takes no register.
LOWER_MEMORY = """
    when<modern>(lower-constructors, when<changed>(inline)),
    when<cbuffers>(record-cbuffer-layouts), forward-handles,
    when<locals>(promote-locals, simplify), when<handle-choices>(simplify), lower-pointer-access,
    drop-unused-handles, place-bindings, check-resources,
    flatten-memory, lower-load-status, lower-resource-ops
"""
